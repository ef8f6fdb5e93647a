"""The systems that PySINDy finds under each of many settings."""

import itertools
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pysindy
import sklearn
from harness import Array

DEGREES = (1, 2, 3, 4, 5)  # beyond 3, only while the library stays small
MOST_TERMS = 40
WINDOWS = (7, 15)  # of the Savitzky-Golay filter, in rows
HALF_WIDTHS = (0.04, 0.1)  # of the weak form's test functions, as shares of the span
TEST_FUNCTIONS = 200
THRESHOLDS = np.logspace(-4, 1.5, 23)  # on the coefficients
SHARES = np.logspace(-2.5, 0, 11)  # on normalised terms, as shares of the smallest rate's norm

warnings.filterwarnings("ignore", module="pysindy")  # of axes, and of thresholds that leave no term


def library(states: int) -> Any:
    """Polynomials, sines and cosines, and a sine times a cosine."""
    waves = pysindy.CustomLibrary(
        [lambda a: np.sin(a) * np.cos(a)], [lambda a: f"sin({a}) cos({a})"]
    )
    if states > 1:
        waves += pysindy.CustomLibrary(
            [lambda a, b: np.sin(a) * np.cos(b), lambda a, b: np.cos(a) * np.sin(b)],
            [lambda a, b: f"sin({a}) cos({b})", lambda a, b: f"cos({a}) sin({b})"],
        )
    return pysindy.PolynomialLibrary(max(DEGREES)) + pysindy.FourierLibrary() + waves


def selections(names: list[str]) -> Iterator[tuple[str, list[int]]]:
    """The libraries to try: each degree alone, and the lower ones with waves and their products."""
    waves = [name.count("(") for name in names]
    degrees = [
        sum(int(factor.partition("^")[2] or 1) for factor in name.split() if factor != "1")
        for name in names
    ]
    for degree, most_waves in [*((d, 0) for d in DEGREES), (1, 1), (2, 1), (0, 2), (1, 2)]:
        chosen = [
            j for j, w in enumerate(waves) if (w <= most_waves if w else degrees[j] <= degree)
        ]
        if degree <= 3 or len(chosen) <= MOST_TERMS:
            yield f"degree {degree}, waves {most_waves}", chosen


def regressions(times: Array, x: Array, weak: bool, seed: int) -> Iterator[tuple[Array, Array]]:
    """The library's terms, and the rates that they are to explain."""
    if weak:
        for share in HALF_WIDTHS:
            np.random.seed(seed)  # from which PySINDy places the test functions
            integrals = pysindy.WeakPDELibrary(
                library(x.shape[1]),
                spatiotemporal_grid=times,
                K=TEST_FUNCTIONS,
                H_xt=share * np.ptp(times),
            )
            yield np.asarray(integrals.fit_transform(x)), integrals.convert_u_dot_integral(x)
        return
    for window in WINDOWS:
        smoother = pysindy.SmoothedFiniteDifference(smoother_kws={"window_length": window})
        rates = np.asarray(smoother(x, times))
        yield np.asarray(library(x.shape[1]).fit_transform(smoother.smoothed_x_)), rates


def candidates(
    times: Array, x: Array, weak: bool, seed: int
) -> Iterator[tuple[str, dict[str, Array]]]:
    """For each threshold, a name for all other settings, and the terms as Python, each with its
    coefficient in every equation."""
    names = library(x.shape[1]).fit(x).get_feature_names()
    texts = [name.replace("(1 ", "(").replace(" ", "*").replace("^", "**") for name in names]
    for (window, (terms, rates)), (name, chosen) in itertools.product(
        enumerate(regressions(times, x, weak, seed)), selections(names)
    ):
        shares = SHARES * np.linalg.norm(rates, axis=0).min()
        for normalize, thresholds in ((False, THRESHOLDS), (True, shares)):
            for threshold in thresholds:
                optimizer = pysindy.STLSQ(threshold, alpha=1e-6, normalize_columns=normalize)
                with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
                    found = np.asarray(optimizer.fit(terms[:, chosen], rates).coef_)
                if not found.any(axis=1).all():
                    break  # an equation has no term left
                yield (
                    f"{name}, window {window}, normalised {normalize}",
                    {texts[j]: column for j, column in zip(chosen, found.T, strict=True)},
                )
