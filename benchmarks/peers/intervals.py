"""The intervals and the evidence of `score` on few simulated rows, beside quadrature."""

import json
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy
from harness import Array, Setup, heading, row
from scipy import special, stats


@dataclass(frozen=True)
class Shape:
    formula: str
    truth: dict[str, float]  # the linear constants are a and c
    low: float
    high: float
    rows: int
    growth: str = ""  # the argument of its exp, and
    exponent: str = ""  # its exponent, which have a price unless they have a prior
    denominator: str = ""


SHAPES = [
    Shape("a*(1 - exp(-k*x))", {"a": 20, "k": 0.5}, 1, 7, 6, growth="k*x"),
    Shape("a*x/(k + x)", {"a": 10, "k": 2}, 0.5, 8, 7, denominator="k + x"),
    Shape("a*exp(-k*x)", {"a": 5, "k": 0.9}, 0.5, 4, 6, growth="k*x"),
    Shape("a*x**k", {"a": 2, "k": 1.8}, 1, 5, 6, exponent="k"),
    Shape("a/(1 + k*x)", {"a": 4, "k": 0.8}, 0.2, 6, 8, denominator="1 + k*x"),
    Shape("a*exp(-k/x)", {"a": 50, "k": 6}, 2, 6, 7, growth="k/x"),
    Shape("a*exp(-k*x) + c", {"a": 6, "k": 0.8, "c": 2}, 0, 6, 9, growth="k*x"),
    Shape("a/(1 + exp(-k*(x - m)))", {"a": 9, "k": 1.2, "m": 4}, 0, 9, 10, growth="k*x"),
    Shape("a*x**m*exp(-k*x)", {"a": 5, "k": 0.9, "m": 1.5}, 0.3, 7, 10, "k*x", "m"),
    Shape("a*exp(-m*exp(-k*x))", {"a": 8, "k": 0.8, "m": 4}, 0, 8, 10, "k*x; m*exp(-k*x)"),
]
NOISE = 0.06  # of the curve's range
PRIOR_WIDTH = 1.0  # of a lognormal, whose centre misses the truth by half as much
POINTS = {1: 1201, 2: 141}  # along each of so many nonlinear constants
LINEAR_POINTS = {1: 61, 2: 41}


class Quadrature:
    """Sums the posterior over a grid. With `centres`, the noise is known and each constant has a
    lognormal prior. Without, they have Jeffreys' and the noise level is integrated out."""

    def __init__(self, shape: Shape, x: Array, y: Array, sigma: float, centres: Array | None):
        self.shape, self.x, self.y, self.sigma, self.centres = shape, x, y, sigma, centres
        self.names = list(shape.truth)
        self.linear = [k for k, name in enumerate(self.names) if name in "ac"]
        self.others = [k for k, name in enumerate(self.names) if name not in "ac"]
        self.curve = self.compiled(shape.formula)
        self.slopes = [self.compiled(sympy.diff(shape.formula, name)) for name in self.names]

    def compiled(self, text: Any) -> Callable[[Array], Array]:
        """From points by constants to points by rows."""
        function = sympy.lambdify(["x", *self.names], sympy.sympify(text))
        return lambda at: function(self.x, *at.T[..., None]) + np.zeros((len(at), len(self.x)))

    def jacobian(self, at: Array, constants: Any) -> Array:
        return np.stack([self.slopes[k](at) for k in constants], -1)

    def log_price(self, at: Array) -> Array:
        total = np.zeros(len(at))
        if self.shape.denominator:
            values = self.compiled(self.shape.denominator)(at)
            total[values.min(1) < 0] = -np.inf  # beyond a pole lies another mode
        if self.centres is not None:
            return total
        for text in filter(None, self.shape.growth.split(";")):
            total -= np.log(np.hypot(1, np.ptp(self.compiled(text)(at), axis=1) / 10))
        if self.shape.exponent:
            total -= np.log1p((at[:, self.names.index(self.shape.exponent)] / 3) ** 2)
        return total

    def log_density(self, at: Array) -> Array:
        if self.centres is None:
            slopes = self.jacobian(at, range(len(self.names)))
            total = np.linalg.slogdet(slopes.transpose(0, 2, 1) @ slopes)[1] / 2
            total -= len(self.y) / 2 * np.log(((self.y - self.curve(at)) ** 2).sum(1))
        else:
            total = stats.norm.logpdf(self.y, self.curve(at), self.sigma).sum(1)
            total += stats.lognorm.logpdf(at, PRIOR_WIDTH, scale=self.centres).sum(1)
        return np.asarray(np.nan_to_num(total + self.log_price(at), nan=-np.inf, neginf=-np.inf))

    def nodes(self, fit: Array, sd: Array) -> tuple[Array, Array]:
        """The grid, and each node's log volume. The linear constants follow their best values."""
        steps, log_volumes = stretched_grid(len(self.others), POINTS[len(self.others)], 5)
        at = np.tile(fit, (len(steps), 1))
        at[:, self.others] += steps * sd[self.others]
        basis = self.jacobian(at, self.linear)
        sound = np.isfinite((basis**2).sum((1, 2)))
        at, (q, r) = at[sound], np.linalg.qr(basis[sound])
        log_volumes = log_volumes[sound] + np.log(sd[self.others]).sum()
        inverse = np.linalg.pinv(r)
        offsets, log_shares = stretched_grid(len(self.linear), LINEAR_POINTS[len(self.linear)], 3)
        projected = (self.y @ q)[:, None] + self.sigma * offsets
        at = np.repeat(at[:, None], len(offsets), 1)
        at[..., self.linear] = projected @ inverse.transpose(0, 2, 1)
        log_volumes += np.linalg.slogdet(self.sigma * inverse)[1]
        return at.reshape(-1, len(fit)), (log_volumes[:, None] + log_shares).ravel()

    def integrate(self, fit: Array, sd: Array) -> tuple[Array, float]:
        """The 95% intervals, and the logarithm of the integral."""
        at, log_volumes = self.nodes(fit, sd)
        logs = log_volumes + np.concatenate([self.log_density(p) for p in np.array_split(at, 20)])
        total = special.logsumexp(logs)
        ends = []
        for values in at.T:
            levels, places = np.unique(values, return_inverse=True)
            mass = np.bincount(places, np.exp(logs - total))
            ends.append(np.interp([0.025, 0.975], np.cumsum(mass) - mass / 2, levels))
        return np.array(ends), float(total)

    def log_linear_integral(self, fit: Array) -> float:
        """Under Jeffreys' prior, of the formula linearised at the fit."""
        rows, count = len(self.y), len(fit)
        squares = ((self.y - self.curve(fit[None])) ** 2).sum()
        ratio = special.gammaln((rows - count) / 2) - special.gammaln(rows / 2)
        log_volume = ratio + count / 2 * np.log(np.pi) - (rows - count) / 2 * np.log(squares)
        return float(log_volume + self.log_price(fit[None])[0])


def stretched_grid(dimensions: int, points: int, reach: float) -> tuple[Array, Array]:
    axis = np.linspace(-reach, reach, points)
    grid = np.stack(np.meshgrid(*[axis] * dimensions), -1).reshape(-1, dimensions)
    return np.sinh(grid), np.log(np.cosh(grid) * (axis[1] - axis[0])).sum(1)


def compare(setup: Setup, shape: Shape, priors: bool, random: np.random.Generator) -> list[float]:
    """The worst end's error over the width, and the evidence's; then the same if linearised."""
    x = np.linspace(shape.low, shape.high, shape.rows)
    truth = np.array(list(shape.truth.values()), float)
    clean = sympy.lambdify(["x", *shape.truth], shape.formula)(x, *truth)
    sigma = NOISE * np.ptp(clean)
    y = clean + sigma * random.standard_normal(len(x))
    centres = truth * np.exp(random.standard_normal(len(truth)) * PRIOR_WIDTH / 2)
    command = [setup.build / "sympost", "score", setup.table("few.csv", ["x"], x, y)]
    command += ["--formula", shape.formula, "--json", "-", "--sigma", sigma][: 6 if priors else 4]
    for name, centre in zip(shape.truth, centres[: len(truth) * priors]):
        command += ["--prior", f"{name}=lognormal({np.log(centre)},{PRIOR_WIDTH})"]

    def scored(*flags: str) -> tuple[Array, float]:
        done = subprocess.run([*map(str, command), *flags], capture_output=True, check=True)
        first = json.loads(done.stdout)["formulas"][0]
        named = {constant["name"]: constant for constant in first["constants"]}
        table = [[named[n][key] for key in ("value", "sd", "lower", "upper")] for n in shape.truth]
        return np.array(table, float), first["log_evidence"]

    results = [scored(), scored("--linearise")]
    (fit, sd, _, _), linearised = results[1][0].T, results[1][1]
    quadrature = Quadrature(shape, x, y, sigma, centres if priors else None)
    ends, evidence = quadrature.integrate(fit, sd)
    if not priors:  # the g-prior's price sets the height of Jeffreys' prior
        evidence += linearised - quadrature.log_linear_integral(fit)
    widths = np.diff(ends)
    return [
        float(np.max(abs(error)))
        for table, log_evidence in results
        for error in ((table[:, 2:] - ends) / widths, np.array(log_evidence - evidence))
    ]


def run(setup: Setup) -> None:
    np.seterr(all="ignore")
    random = np.random.default_rng(setup.contest.seed)
    heading("formula", "priors", "worst end / width", "evidence", "linearised: end", "evidence")
    errors = []
    for shape in SHAPES[: 1 if setup.quick else None]:
        for priors in (True, False):
            errors.append(compare(setup, shape, priors, random))
            row(shape.formula, "lognormal" if priors else "default", *errors[-1])
    row("worst", "", *map(float, np.max(errors, 0)))
