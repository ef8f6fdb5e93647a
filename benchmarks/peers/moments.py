"""The standard posteriors' means and variances, in closed form or by numerical integration."""

from collections.abc import Callable

import numpy as np
from harness import Array
from scipy import optimize, special, stats

Moments = tuple[Array, Array]


def weighted(points: Array, log_weights: Array, variances: Array | float = 0.0) -> Moments:
    """Of a mixture whose parts have these means, a row each, and these variances."""
    weights = special.softmax(log_weights)
    mean = weights @ points
    return mean, weights @ ((points - mean) ** 2 + variances)


def grid(first: Array, second: Array) -> Array:
    return np.stack(np.meshgrid(first, second), axis=-1).reshape(-1, 2)


def schools(errors: Array, y: Array) -> Moments:
    """Given the mean and the spread, the schools' own coordinates are Gaussian."""
    top = grid(np.linspace(-20, 30, 300), np.linspace(-20, 6, 600))
    mu, tau = top[:, :1], np.exp(top[:, 1:])
    total = errors**2 + tau**2
    log_density = stats.norm.logpdf(y, mu, np.sqrt(total)).sum(axis=1)
    log_density += (np.log(tau / (25 + tau**2)) - mu**2 / 50)[:, 0]
    means = np.c_[top, tau * (y - mu) / total]
    return weighted(means, log_density, np.c_[0 * top, errors**2 / total])


def ridge(shapes: Array, points: Array, y: Array, noise: float) -> Moments:
    """Of a factor with a flat prior times a shape, which is given for each point of a grid."""
    squares = (shapes**2).sum(axis=1)
    factor = shapes @ y / squares
    misfit = ((factor[:, None] * shapes - y) ** 2).sum(axis=1) / noise**2
    variances = np.c_[noise**2 / squares, 0 * points]
    return weighted(np.c_[factor, points], -(misfit + np.log(squares)) / 2, variances)


def importance(log_density: Callable[[Array], Array], dimension: int) -> Moments:
    """A million draws from a Student's t around the mode."""
    mode = optimize.minimize(lambda b: -log_density(b[None])[0], np.zeros(dimension))
    mean, covariance = mode.x, mode.hess_inv
    for size in (50_000, 1_000_000):
        proposal = stats.multivariate_t(mean, (covariance + covariance.T) / 2, df=10, seed=1)
        points = proposal.rvs(size)
        values = np.concatenate([log_density(part) for part in np.split(points, 50)])
        log_weights = values - proposal.logpdf(points)
        mean, variances = weighted(points, log_weights)
        covariance = np.cov(points.T, aweights=special.softmax(log_weights))
    return mean, variances


def reference(name: str, inputs: Array, y: Array, noise: float) -> Moments:
    x = inputs[:, 0]
    if name == "schools":
        return schools(x, y)
    if name == "logistic":

        def log_density(b: Array) -> Array:
            logits = b @ inputs.T
            return (y * logits - np.logaddexp(0, logits)).sum(axis=1) - (b**2).sum(axis=1) / 50

        return importance(log_density, inputs.shape[1])
    if name == "Misra1a":
        rates = np.linspace(4.8e-4, 6.2e-4, 2000)[:, None]
        return ridge(1 - np.exp(-rates * x), rates, y, noise)
    if name == "MGH10":
        points = grid(np.linspace(6000, 6360, 400), np.linspace(339, 351.5, 2500))
        return ridge(np.exp(points[:, :1] / (x + points[:, 1:])), points, y, noise)
    if name == "BOD":
        points = grid(np.arange(0.05, 60, 0.1), np.exp(np.linspace(-6, 6, 800)))
        curves = points[:, :1] * (1 - np.exp(-points[:, 1:] * x))
        misfit = ((curves - y) ** 2).sum(axis=1) / noise**2
        return weighted(points, -(misfit + (np.log(points[:, 1]) + 1) ** 2) / 2)
    variances = {
        "funnel": np.r_[9, np.full(9, np.exp(4.5))],
        "ill-conditioned": x**2,
        "banana": np.array([1, 0.75]),
        "Student": np.full(6, 10 / 8),
    }[name]
    return 0 * variances, variances
