"""SymbolicRegressor in scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler
from sklearn.utils.estimator_checks import check_estimator

import sympost
from sympost import SymbolicRegressor


def test_check_estimator() -> None:
    quick = {"islands": 1, "linearise": True}
    check_estimator(
        SymbolicRegressor(evaluations=100, operators="+,*", threads=1, options=quick),
        on_skip=None,
        expected_failed_checks={
            "check_sample_weight_equivalence_on_dense_data": "a weight is a precision, not a count"
        },
    )


def test_a_grid_search_in_other_processes() -> None:
    x = np.random.default_rng(1).uniform(1, 9, (30, 1))
    y = np.sin(x[:, 0]) + np.random.default_rng(2).normal(0, 0.01, 30)
    model = SymbolicRegressor(evaluations=500, catalogue="none", random_state=1, threads=1)
    choices = {"symbolicregressor__operators": ["+,-", "+,*,sin"]}
    search = GridSearchCV(make_pipeline(MaxAbsScaler(), model), choices, cv=2, n_jobs=2)
    with parallel_config(backend="multiprocessing"):  # loky would import everything again
        search.fit(x, y)
    assert search.best_index_ == 1 and search.best_score_ > 0.99


def test_frames_keep_their_categories(posterior: sympost.Posterior, doses: pd.DataFrame) -> None:
    inputs = doses.drop(columns="response")
    model = SymbolicRegressor(evaluations=300, random_state=3).fit(inputs, doses["response"])
    assert model.posterior_.best.text == posterior.best.text
    mean, sd = model.predict(inputs, return_std=True)
    assert np.std((doses["response"] - mean) / sd) == pytest.approx(1, abs=0.15)


def test_weights_are_relative_precisions() -> None:
    x = np.linspace(1, 5, 60)
    sd = np.tile([0.01, 0.01, 3], 20)
    y = 2 * x**2 + sd * np.random.default_rng(1).normal(size=60)
    weights = sd**-2
    y[0], weights[0] = 1e6, 0
    for scale in [1, 1e-9]:
        model = SymbolicRegressor(evaluations=500, random_state=1)
        mean, spread = model.fit(x[:, None], y, scale * weights).predict([[3]], return_std=True)
        assert mean == pytest.approx(18, abs=0.01)
        assert spread == pytest.approx(0.01, rel=0.3)
        assert model.posterior_.best.size <= 5
