"""Checks the engines `sindy` and `genetic` against PySINDy and gplearn on simulated data."""

import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pysindy
from gplearn.genetic import SymbolicRegressor
from harness import Array, Setup
from scipy.stats import mannwhitneyu

GENERATIONS = 10  # of 1000 programs

PROBLEMS: dict[str, Callable[[Array, Array], Array]] = {
    "a**2 - b**2 + b - 1": lambda a, b: a**2 - b**2 + b - 1,
    "2.5*a**3 - 1.3*a*b + 0.4": lambda a, b: 2.5 * a**3 - 1.3 * a * b + 0.4,
    "sin(3*a) + b/(2 + a)": lambda a, b: np.sin(3 * a) + b / (2 + a),
}


def simulate(problem: str) -> tuple[Array, Array]:
    random = np.random.default_rng(1)
    x = random.uniform(-1, 1, (200, 2))
    return x, PROBLEMS[problem](x[:, 0], x[:, 1]) + 0.02 * random.normal(size=200)


def fit(setup: Setup, x: Array, y: Array, *options: str) -> dict[str, Any]:
    return setup.fit(setup.table("pair.csv", ["a", "b"], x, y), "--threads", 1, *options).result


def stlsq(x: Array, y: Array, threshold: float, ridge: float, normalize: bool) -> Array:
    terms = np.asarray(pysindy.PolynomialLibrary(degree=3).fit_transform(x))
    optimizer = pysindy.STLSQ(threshold=threshold, alpha=ridge, normalize_columns=normalize)
    return np.asarray(optimizer.fit(terms, y).coef_).ravel()


def print_certified_values() -> None:
    """For tests/baselines/sindy_test.cpp, whose data needs no random numbers."""
    i = np.arange(600.0)
    x = np.c_[2 * np.sin(1.3 * i), 1 + np.cos(0.7 * i)]
    a, b = x.T
    y = 1.5 - 2 * a * b + 0.3 * b**3 + 0.4 * np.sin(2 * a) + 0.05 * np.sin(i * i)
    for settings in [(0.1, 0.05, False), (0.35, 20.0, False), (2.0, 0.0, True), (5.0, 0.05, True)]:
        print(settings, stlsq(x, y, *settings).tolist())


def check_sindy(setup: Setup) -> bool:
    """Our most probable formula must be on PySINDy's path over the same thresholds."""
    print("| data | terms | largest relative difference in a coefficient |\n|---|---|---|")
    passed = True
    for problem in PROBLEMS:
        x, y = simulate(problem)
        best = fit(setup, x, y, "--engine", "sindy", "--library", "degree=3")["formulas"][0]
        ours = np.sort(np.abs([constant["value"] for constant in best["constants"]]))
        difference = np.inf
        for threshold in np.linalg.norm(y) * 10 ** (-np.arange(129) / 16):
            theirs = np.abs(stlsq(x, y, threshold, 1e-10, True))
            if np.count_nonzero(theirs) == len(ours):
                difference = min(difference, np.abs(np.sort(theirs[theirs > 0]) / ours - 1).max())
        print(f"| `{problem}` | {len(ours)} | {difference:.0e} |")
        passed = passed and difference < 1e-9
    return passed


def run_gplearn(x: Array, y: Array, seed: int) -> tuple[float, float]:
    """The error and length of the run's best program."""
    details = SymbolicRegressor(generations=GENERATIONS, random_state=seed).fit(x, y).run_details_
    error, length = min(zip(details["best_fitness"], details["best_length"], strict=True))
    return float(error), float(length)


def run_genetic(setup: Setup, x: Array, y: Array, seed: int) -> tuple[float, float]:
    options = ["--engine", "genetic", "--evaluations", f"{GENERATIONS}000", "--seed", str(seed)]
    result = fit(setup, x, y, *options)
    return result["best_individual_error"], result["best_individual_length"]


def quartiles(values: Array) -> str:
    low, median, high = np.quantile(values, [0.25, 0.5, 0.75])
    return f"{median:.3g} ({low:.3g} to {high:.3g})"


def check_genetic(setup: Setup, seeds: int) -> bool:
    """Both with gplearn's default operators. A rank test must not tell their errors apart."""
    print("\n| data | MAE: genetic | gplearn | p | length: genetic | gplearn |")
    print("|---|---|---|---|---|---|")
    passed = True
    began = time.process_time()
    for problem in PROBLEMS:
        x, y = simulate(problem)
        ours = np.array([run_genetic(setup, x, y, seed) for seed in range(1, seeds + 1)])
        theirs = np.array([run_gplearn(x, y, seed) for seed in range(1, seeds + 1)])
        p = mannwhitneyu(ours[:, 0], theirs[:, 0]).pvalue
        cells = [quartiles(ours[:, 0]), quartiles(theirs[:, 0]), f"{p:.2f}"]
        cells += [quartiles(ours[:, 1]), quartiles(theirs[:, 1])]
        print(f"| `{problem}` | {' | '.join(cells)} |", flush=True)
        passed = passed and p > 0.01 / len(PROBLEMS)
    seconds = (time.process_time() - began) / (seeds * len(PROBLEMS))
    print(f"\nA run of gplearn took {seconds:.1f} s of processor time.")
    return passed


def run(setup: Setup) -> None:
    warnings.filterwarnings("ignore", message="Sparsity parameter is too big")
    print_certified_values()
    if not all([check_sindy(setup), check_genetic(setup, 2 if setup.quick else 12)]):
        raise SystemExit("an engine differs from its peer")
