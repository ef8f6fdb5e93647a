"""sympost as an estimator of scikit-learn."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _tables
from ._commands import search
from ._posterior import Posterior
from ._program import is_list, warn

ONE_SD = math.erf(1 / math.sqrt(2))
# Error bars are never narrowed. So weights become bars far below any scatter, as this share of the
# target's, and the fit estimates the one factor that widens them.
LEAST_SCATTER = 1e-6
WIDENED = "what the error bars say"
# In scikit-learn, a row is a row and a number a number.
LITERALLY = {
    "count_copies": True,
    "keep_summaries": True,
    "keep_fill_values": True,
    "packed_dates": False,
}


class SymbolicRegressor(RegressorMixin, BaseEstimator):
    """Predicts by averaging over the formulas that could be behind the data.

    The parameters are keywords of `sympost.fit`, and `options` holds any others. A whole
    `random_state` is the seed. After a fit, `posterior_` has the formulas.
    """

    def __init__(
        self,
        *,
        seconds: float | None = None,
        evaluations: int | None = None,
        noise: str | None = None,
        operators: str | Sequence[str] | None = None,
        max_rules: int | None = None,
        grammar: str | os.PathLike[str] | None = None,
        catalogue: str | os.PathLike[str] | None = None,
        template: str | None = None,
        threads: int | None = None,
        progress: bool | None = False,
        random_state: int | np.random.RandomState | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.seconds = seconds
        self.evaluations = evaluations
        self.noise = noise
        self.operators = operators
        self.max_rules = max_rules
        self.grammar = grammar
        self.catalogue = catalogue
        self.template = template
        self.threads = threads
        self.progress = progress
        self.random_state = random_state
        self.options = options

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _frame(self, X: Any, fitting: bool) -> pd.DataFrame:
        """A frame keeps its text and dates."""
        rows = validate_data(
            self,
            X,
            reset=fitting,
            skip_check_array=isinstance(X, pd.DataFrame),
            ensure_all_finite="allow-nan",
            ensure_min_samples=2 if fitting else 1,
        )
        frame = _tables.to_frame(rows)
        numbered = [f"x{j + 1}" for j in range(self.n_features_in_)]
        frame.columns = list(getattr(self, "feature_names_in_", numbered))
        return frame

    def fit(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> SymbolicRegressor:
        """A weight is a relative precision: the row's noise has a variance in proportion to 1/w."""
        if y is None:
            raise ValueError("SymbolicRegressor requires y to be passed, but the target y is None")
        frame = self._frame(X, fitting=True)
        values = check_array(column_or_1d(y, warn=True), ensure_2d=False, input_name="y")
        check_consistent_length(frame, values)
        name = getattr(y, "name", None)
        name = None if name in frame.columns else name
        target = pd.Series(values, frame.index, dtype=np.float64, name=name)

        options = self.get_params(deep=False)
        seed, others = options.pop("random_state"), options.pop("options") or {}
        if not isinstance(seed, (int, np.integer)):
            seed = check_random_state(seed).randint(2**31)
        options = {**LITERALLY, **options, "seed": seed, **others}
        if is_list(options.get("group")):
            raise ValueError("group must name a column of X, so that predict has it too")
        expected = None
        if sample_weight is not None:
            weights = _checked_weights(sample_weight, len(frame))
            kept = weights > 0
            frame, target, weights = frame[kept], target[kept], weights[kept]
            if np.ptp(weights) > 0:
                options["sigma"], expected = _error_bars(weights, target, options), WIDENED
        progress = options.pop("progress")
        found = Posterior._from_outcome(
            *search("fit", frame, {**options, "target": target}, progress, expected)
        )
        told = found.diagnostics["warnings"]
        told[:] = [text for text in told if expected is None or expected not in text]
        self.posterior_ = found
        if found.diagnostics["interrupted"]:  # or a search over parameters would go on
            raise KeyboardInterrupt
        if left_out := [name for name in frame.columns if name not in found.inputs]:
            warn(f"the fit leaves out {', '.join(left_out)}; print(posterior_) says why")
        return self

    def predict(
        self, X: Any, return_std: bool = False
    ) -> NDArray[np.float64] | tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The mean, and with `return_std` half the width of a new measurement's 68% interval."""
        check_is_fitted(self, "posterior_")
        rows = self.posterior_.predict(self._frame(X, fitting=False), level=ONE_SD)
        mean = np.array(rows["mean"], dtype=np.float64)
        if not return_std:
            return mean
        return mean, np.array(rows["upper"] - rows["lower"], dtype=np.float64) / 2


def _checked_weights(sample_weight: ArrayLike, rows: int) -> NDArray[np.float64]:
    given = np.full(rows, sample_weight) if np.isscalar(sample_weight) else sample_weight
    weights = check_array(given, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, but there are {rows} rows")
    if weights.min() < 0 or weights.max() == 0:
        raise ValueError("sample_weight must not be negative, nor all weights zero")
    return weights


def _error_bars(
    weights: NDArray[np.float64], target: pd.Series, options: Mapping[str, Any]
) -> NDArray[np.float64]:
    bars = any(options.get(name) is not None for name in ("sigma", "sigma_column", "trials"))
    if bars or options["noise"] not in (None, "auto"):
        raise ValueError("sample_weight needs the default noise, without error bars or trials")
    return LEAST_SCATTER * (target.std() or 1) * np.sqrt(np.median(weights) / weights)
