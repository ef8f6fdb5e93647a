"""New rows mean what the fit's rows meant."""

import numpy as np
import pandas as pd
import pytest

import sympost

X = np.linspace(1, 10, 30)
Y = 2 * X + 1 + np.random.default_rng(0).normal(0, 0.1, 30)
OFFSETS = np.tile([0, 9], 15)


@pytest.mark.parametrize(
    "levels", [pd.date_range("2020-01-01", periods=2), ["a ", " b"], [True, False], [1, 2]]
)
def test_a_formula_finds_each_level(levels: list[object]) -> None:
    frame = pd.DataFrame({"g": list(levels) * 15, "x": X, "y": Y + OFFSETS})
    found = sympost.score(frame, "k*x + c", group="g")
    assert found.best(frame) == pytest.approx(frame.y, abs=0.4)
    assert found.predict(frame)["mean"].to_numpy() == pytest.approx(frame.y, abs=0.4)
    assert {str(symbol) for symbol in found.best.to_sympy().free_symbols} == {"x", "c"}
    with pytest.warns(sympost.SympostWarning, match="no level other"):
        found.best(1, g="other")


@pytest.mark.parametrize(
    "times",
    [
        pd.date_range("2020-01-01", periods=30).date,
        pd.period_range("2020-01-01", periods=30, freq="D"),
        pd.to_timedelta(24 * np.arange(30), unit="h"),
        20240101 + np.arange(30),
    ],
)
def test_times_count_in_days(times: object) -> None:
    frame = pd.DataFrame({"t": times, "y": Y})
    found = sympost.score(frame, "k*t + c", packed_dates=True)
    assert found.best.constants["k"].value == pytest.approx(18 / 29, rel=0.02)
    assert found.best(frame) == pytest.approx(Y, abs=0.4)
    assert found.predict(frame)["mean"].to_numpy() == pytest.approx(Y, abs=0.4)


def test_an_array_has_the_columns_of_the_fit() -> None:
    frame = pd.DataFrame({"run": OFFSETS, "x": X, "y": Y + OFFSETS})
    found = sympost.score(frame, "k*x + c", group="run")
    rows = frame[["run", "x"]].to_numpy()
    assert found.predict(rows)["mean"].to_numpy() == pytest.approx(frame.y, abs=0.4)
    with pytest.raises(ValueError, match="but found 3"):
        sympost.score(X, "k*x1 + c", target=Y).predict([[1, 2, 3]])


def test_a_target_neither_leaks_nor_slips() -> None:
    frame = pd.DataFrame({"x": X, "y": Y})
    with pytest.raises(ValueError, match="another column called 'y'"):
        sympost.fit(frame, np.log(frame.y))
    with pytest.raises(ValueError, match="another order"):
        sympost.fit(frame[["x"]], frame.y[::-1])


def test_the_estimator_takes_a_fill_value_for_a_number() -> None:
    model = sympost.SymbolicRegressor(evaluations=200, random_state=1).fit(X[:, None], Y)
    assert np.isfinite(model.predict([[-999], [1]])).all()
