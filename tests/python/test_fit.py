"""Data and keywords reach the program's commands as files and flags would."""

import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest

import sympost

Program = Callable[..., str]
X = np.linspace(1, 5, 20)
Y = 3 * X + 1 + 0.05 * np.sin(40 * X)


def without_source(path: str) -> Any:
    result = json.loads(Path(path).read_text())
    del result["command"], result["diagnostics"]["notes"]
    return result


def test_a_frame_gives_the_programs_result(doses: pd.DataFrame, program: Program) -> None:
    frame = doses.astype({"treatment": "category", "response": "Float64"})
    frame.loc[3, "dose"] = np.nan
    frame.loc[30, "response"] = pd.NA
    frame.loc[50, "treatment"] = None
    frame.to_csv("data.csv", index=False)
    program("fit", "data.csv", "--evaluations", 300, "--seed", 5, "--json", "program.json")
    found = sympost.fit(frame, evaluations=300, seed=5)
    found.save("python.json")
    assert without_source("python.json") == without_source("program.json")
    assert found.inputs == ["dose", "treatment"]
    assert found.diagnostics["rows"] == len(doses) - 2


def test_dynamics_gives_the_programs_result(data: Path, program: Program) -> None:
    frame = pd.read_csv(data / "reaction.csv", comment="#").drop(columns=["B", "C"])
    frame.to_csv("data.csv", index=False)
    flags = "--along time --group run --evaluations 100 --json program.json"
    program("dynamics", "data.csv", *flags.split())
    sympost.dynamics(frame, "time", group="run", evaluations=100).save("python.json")
    assert without_source("python.json") == without_source("program.json")


def test_keywords_become_flags(data: Path) -> None:
    found = sympost.score(
        data / "sorption.csv",
        ["Q*K*c/(1 + K*c)", "-a*c"],
        bound={"K": (0, None)},
        start={"Q": 400},
        inputs=("c",),
        operators=["+", "-", "*", "/"],
        constant_scales="none",
        comments=True,
        linearise=True,
        count_copies=False,
        figure=Path("figure.svg"),
    )
    for flag in ["--bound K=0:", "--start Q=400", "--comments yes", "--linearise", "'+,-,*,/'"]:
        assert flag in found.fields["command"]
    assert "--count-copies" not in found.fields["command"]
    assert found.best.constants["Q"].value == pytest.approx(420, rel=0.05)
    assert Path("figure.svg").read_text() == found.figure


def test_arrays_and_test_data() -> None:
    matrix = np.column_stack([np.ones(20), X])[::-1]
    found = sympost.score(matrix, "a*x2 + b", target=Y[::-1], sigma=np.full(20, 0.04))
    assert found.fields["noise"]["known"]
    assert found.best(matrix) == pytest.approx(Y[::-1], abs=0.1)
    assert found.predict(matrix)["mean"].to_numpy() == pytest.approx(Y[::-1], abs=0.1)
    tested = sympost.score({"x": X, "y": Y}, "a*x + b", test={"x": [9, 10], "y": [29, 32]})
    assert tested.fields["test"]["rmse"] == pytest.approx(1, abs=0.1)


def test_an_array_has_a_column_for_each_input() -> None:
    found = sympost.score({"u": X, "v": X**2, "y": Y}, "a*u + b*v")
    assert found.predict([[2, 4]])["mean"][0] == pytest.approx(7, abs=0.5)
    with pytest.raises(ValueError, match="expected columns for u, v, but found 1"):
        found.predict([2, 4])


def test_a_column_given_as_the_target_is_no_input() -> None:
    frame = pd.DataFrame({"y": Y, "x": X})
    assert sympost.fit(frame, frame["y"], evaluations=20).inputs == ["x"]


def test_numbers_cross_exactly() -> None:
    x = np.exp(np.linspace(-300, 40, 20))
    found = sympost.score({"x": x, "y": Y}, "a*log(x) + b")
    found.save("result.json")
    ranges = json.loads(Path("result.json").read_text())["predictive"]["input_ranges"]
    assert ranges == [[x[0], x[-1]]]


def test_dates_and_awkward_levels() -> None:
    days = pd.date_range("2024-01-01", periods=20, freq="12h")
    levels = ['a, "b"', "#c"] * 10
    frame = pd.DataFrame({"site": levels, "day": days, "y": Y + np.tile([0, 5], 10)})
    found = sympost.score(frame, "a*(day - 19723) + b", group="site")
    assert list(found.best.constants["b"].groups) == levels[:2]
    assert found.best(frame) == pytest.approx(frame["y"].to_numpy(), abs=0.1)
    assert found.predict(frame)[["site", "day"]].equals(frame[["site", "day"]])


@pytest.mark.parametrize(
    "arguments, keywords, message",
    [
        (({"x": X, "y": Y}, "z"), {}, "'z'"),
        (({"x": X, "y": Y},), {"noice": "auto"}, "did you mean '--noise'"),
        (({"x": X, "y": Y},), {"seconds": -1}, "--time: expected a positive number"),
        (({"x": X, "y": Y},), {"template": ""}, "--template: the value is empty"),
        (({"x": [1, 2, np.inf], "y": [1, 2, 3]},), {}, "<data>, line 4"),
        (("absent.csv",), {}, "absent.csv: cannot be read"),
        ((pd.DataFrame(),), {}, "<data>"),
        ((X, Y[1:]), {}, "one value for each of 20 rows"),
        ((np.ones((3, 3, 3)),), {}, "3 dimensions"),
    ],
)
def test_bad_input(arguments: Any, keywords: Any, message: str) -> None:
    with pytest.raises(ValueError, match=message):
        sympost.fit(*arguments, **keywords)


def test_warnings_name_the_caller(capfd: pytest.CaptureFixture[str]) -> None:
    with pytest.warns(sympost.SympostWarning, match="too short") as caught:
        sympost.fit(X, Y, evaluations=20)
    assert caught[0].filename == __file__
    assert capfd.readouterr() == ("", "")


def test_the_command_and_a_light_import(program: Program) -> None:
    command = [sys.executable, "-X", "importtime", "-m", "sympost"]
    done = subprocess.run([*command, "catalogue"], capture_output=True, text=True, check=True)
    assert done.stdout == program("catalogue")
    assert not any(name in done.stderr for name in ["pandas", "sklearn", "sympy"])
    assert subprocess.run([*command, "fit"], capture_output=True).returncode == 2
    assert sympost.__version__ in program("--version")
