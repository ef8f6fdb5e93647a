"""Standard curve shapes in random units, fitted without starts by `score`, SciPy and lmfit."""

import csv
import json
import subprocess
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import lmfit
import numpy as np
from harness import ROOT, Array, Setup, heading, row
from scipy import optimize, special

FUNCTIONS: dict[str, Any] = {
    **{name: getattr(np, name) for name in "exp log sqrt sin cos tanh abs pi".split()},
    "atan": np.arctan,
    "erf": special.erf,
}
DRAWS = 10  # of each shape
SAME_SQUARES = 1e-3  # the share by which a fit's sum of squares may exceed the least that is known


@dataclass(frozen=True)
class Case:
    formula: str
    truth: dict[str, float]
    x: Array
    y: Array

    def curve(self, x: Array, *values: float) -> Array:
        names = dict(zip(self.truth, values), x=x)
        return np.asarray(eval(self.formula, FUNCTIONS, names))

    def squares(self, curve: Array) -> float:
        return float(np.nan_to_num(np.sum((self.y - curve) ** 2), nan=np.inf))


def simulate(shape: dict[str, str], random: np.random.Generator) -> Case:
    """In the table, X and Y are the units and O is the origin; u(a, b) draws evenly, g(a, b) with
    an even logarithm, and s() a sign."""
    unit, height = 10 ** random.uniform(-6, 6, 2)
    shifted = shape["x"] == "shifted" and random.random() < 0.5
    origin = unit * 10 ** random.uniform(0, 4) * shifted
    names: dict[str, Any] = {
        "X": unit,
        "Y": height,
        "O": origin,
        "u": random.uniform,
        "g": lambda low, high: low * (high / low) ** random.random(),
        "s": lambda: random.choice([-1, 1]),
    }
    truth = {}
    for item in shape["constants"].split(", "):
        name, value = item.split("=")
        names[name] = truth[name] = float(eval(value, FUNCTIONS, names))
    steps = np.linspace(0.01, 1, random.integers(60, 200))
    x = origin + unit * {"decades": 1e3 ** (steps - 1), "narrow": 1 + steps / 2}.get(
        shape["x"], steps
    )
    clean = Case(shape["formula"], truth, x, x).curve(x, *truth.values())
    noise = clean.std() * 10 ** random.uniform(-2.5, -1) * random.standard_normal(len(x))
    return Case(shape["formula"], truth, x, clean + noise)


def from_truth(case: Case) -> Array:
    """The reference: a descent from the constants that made the data."""
    truth = np.array(list(case.truth.values()))
    fit = optimize.least_squares(
        lambda change: (case.curve(case.x, *truth * (1 + change)) - case.y) / case.y.std(),
        np.zeros(len(truth)),
        method="lm",
    )
    return case.curve(case.x, *truth * (1 + fit.x))


def by_sympost(setup: Setup, case: Case) -> Array:
    data = setup.table("curve.csv", ["x"], case.x, case.y)
    command = [setup.build / "sympost", "score", data, "--formula", case.formula, "--json", "-"]
    printed = subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout
    return np.asarray(eval(json.loads(printed)["formulas"][0]["formula"], FUNCTIONS, {"x": case.x}))


def by_scipy(case: Case) -> Array:
    """From ones, which are its default."""
    values = optimize.curve_fit(case.curve, case.x, case.y, np.ones(len(case.truth)), maxfev=10_000)
    return case.curve(case.x, *values[0])


def by_lmfit(name: str, case: Case) -> Array:
    model = eval(name, vars(lmfit.models).copy())
    return np.asarray(model.fit(case.y, model.guess(case.y, x=case.x), x=case.x).best_fit)


def attempt(case: Case, fit: Callable[[Case], Array]) -> tuple[float, float]:
    """The sum of squares, and the seconds."""
    began = time.monotonic()
    try:
        squares = case.squares(fit(case))
    except (RuntimeError, ValueError, np.linalg.LinAlgError, subprocess.CalledProcessError):
        squares = np.inf
    return squares, time.monotonic() - began


def shapes() -> list[dict[str, str]]:
    lines = (ROOT / "benchmarks/problems/curves.tsv").read_text().splitlines()
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def compare(setup: Setup, shape: dict[str, str], case: Case) -> dict[str, tuple[bool, float]]:
    """For each tool, whether it reached the optimum, and its seconds."""
    fits = {
        "sympost": attempt(case, lambda c: by_sympost(setup, c)),
        "SciPy": attempt(case, by_scipy),
    }
    if shape["lmfit"]:
        fits["lmfit"] = attempt(case, lambda c: by_lmfit(shape["lmfit"], c))
    least = min(attempt(case, from_truth)[0], *(squares for squares, _ in fits.values()))
    return {tool: (fit[0] <= least * (1 + SAME_SQUARES), fit[1]) for tool, fit in fits.items()}


def run(setup: Setup) -> None:
    warnings.simplefilter("ignore")
    random = np.random.default_rng(setup.contest.seed)
    results = []
    for shape in shapes():
        for _ in range(1 if setup.quick else DRAWS):
            results.append(compare(setup, shape, simulate(shape, random)))
            if not results[-1]["sympost"][0]:
                print(f"sympost missed one: {shape['name']}", flush=True)
    heading("tool", "optima, all shapes", "optima, shapes that lmfit has", "median seconds")
    for tool in ("sympost", "SciPy", "lmfit"):
        groups = [[r[tool] for r in results if name in r] for name in (tool, "lmfit")]
        counts = [f"{sum(reached for reached, _ in group)} of {len(group)}" for group in groups]
        row(tool, *counts, float(np.median([seconds for _, seconds in groups[0]])))
