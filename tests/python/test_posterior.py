"""What a posterior gives."""

import io
import json
import pickle
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sympy
from scipy.integrate import solve_ivp

import sympost

Program = Callable[..., str]


def test_commands_agree_with_the_program(posterior: sympost.Posterior, program: Program) -> None:
    posterior.save("result.json")
    grid = {"dose": (0.1, 10, 5), "treatment": "control"}
    rows = "--grid dose=0.1:10:5,treatment=control"
    for frame, command in [
        (posterior.predict(grid=grid, level=0.5), f"predict result.json {rows} --level 0.5"),
        (posterior.next(grid=grid, count=2), f"next result.json {rows} --count 2"),
        (
            posterior.estimate(where="50%", area=(1, 2)),
            "estimate result.json --where 50% --area 1:2",
        ),
    ]:
        pd.testing.assert_frame_equal(frame, pd.read_csv(io.StringIO(program(*command.split()))))


def test_predictions_line_up_with_the_rows(posterior: sympost.Posterior) -> None:
    rows = pd.DataFrame({"dose": [np.nan, 2, 2, np.nan]}, index=list("wxyz"))
    assert posterior.predict(rows)["mean"].isna().to_dict() == rows["dose"].isna().to_dict()
    both = posterior.predict({"dose": [2, 2], "treatment": ["control", "new"]})
    known, new = both["upper"] - both["lower"]
    assert new > 2 * known
    assert both.attrs["notes"]


def test_formulas_are_callable(posterior: sympost.Posterior, doses: pd.DataFrame) -> None:
    best = posterior.best
    assert np.sqrt(np.mean((best(doses) - doses["response"]) ** 2)) == pytest.approx(best.rmse)
    assert best(doses["dose"], treatment=doses["treatment"]) == pytest.approx(best(doses))
    typical = {name: constant.value for name, constant in best.constants.items()}
    assert best(dose=2.0) == pytest.approx(float(best.to_sympy().subs({"dose": 2, **typical})))
    with pytest.raises(ValueError, match="needs the input 'dose'"):
        best(treatment="control")


def test_sympy_takes_any_names() -> None:
    names = ["I", "lambda", "T (K)", "exp", "β", "S"]
    frame = pd.DataFrame(np.random.default_rng(1).uniform(1, 2, (30, 6)), columns=names)
    long = "+".join(f"sin({k}*S)" for k in range(2, 14))
    formula = f"a*x[0]*x[1]/x[2] + max(x[3], 1.5) - pdiv(abs(x[4]), 20 + {long})*pi"
    best = sympost.score(frame, formula, target=np.arange(30)).best
    expression = best.to_sympy()
    assert {symbol.name for symbol in expression.free_symbols} == set(names)
    value = expression.subs({sympy.Symbol(name): frame[name][0] for name in names})
    assert float(value) == pytest.approx(best(frame)[0])
    assert sympy.Symbol("a") in best.to_sympy(values=False).free_symbols


def test_pickles_and_files(posterior: sympost.Posterior, doses: pd.DataFrame) -> None:
    values = posterior.best(doses)
    copy = pickle.loads(pickle.dumps(posterior))
    assert np.array_equal(copy.draws, posterior.draws)
    assert (copy.figure, str(copy)) == (posterior.figure, str(posterior))
    posterior.save("result.json")
    loaded = sympost.load("result.json")
    assert isinstance(loaded, sympost.Posterior)
    for other in [copy, loaded]:
        assert other.predict(doses).equals(posterior.predict(doses))
        assert np.array_equal(other.best(doses), values)
    assert "<math" in loaded._repr_html_()
    with pytest.raises(ValueError, match="holds no draws"):
        loaded.draws


def test_old_and_broken_files(data: Path) -> None:
    old = data.parents[1] / "tests/fixtures/result_1_fit.json"
    assert sympost.load(old).best.text == json.loads(old.read_text())["formulas"][0]["formula"]
    Path("cut.json").write_bytes(old.read_bytes()[:100])
    with pytest.raises(ValueError, match="cut.json"):
        sympost.load("cut.json")


def test_draws(posterior: sympost.Posterior) -> None:
    for draws, constant in zip(posterior.draws.T, posterior.best.constants.values(), strict=True):
        assert constant.lower < np.median(draws) < constant.upper


def test_arviz(posterior: sympost.Posterior) -> None:
    arviz = pytest.importorskip("arviz")
    summary = arviz.summary(posterior.to_arviz(), kind="stats", round_to="none")
    assert list(summary.index) == list(posterior.best.constants)
    assert summary["mean"].to_numpy() == pytest.approx(posterior.draws.mean(axis=(0, 1)))


def test_names_are_escaped_in_html() -> None:
    x = np.arange(1.0, 9)
    page = sympost.score({"<b>x": x, "<b>y": x + np.sin(x)}, "a*x[0]")._repr_html_()
    assert "<math" in page and "<svg" in page and "<b>" not in page


def test_systems(data: Path) -> None:
    found = sympost.dynamics(
        data / "reaction.csv", "time", states="A", group="run", equations="A=-k*A**2"
    )
    found = pickle.loads(pickle.dumps(found))
    k = found.best.constants["k"].value
    assert found.best.to_sympy(values=False) == {"A": sympy.sympify("-k*A**2")}
    exact = pytest.approx(7 / (1 + 70 * k), rel=1e-2)
    assert solve_ivp(found.best, (0, 10), [7]).y[0, -1] == exact
    assert found.predict([0, 10], from_={"A": 7})["mean"].iloc[-1] == exact
    page = found._repr_html_()
    assert "<math" in page and "<svg" in page
