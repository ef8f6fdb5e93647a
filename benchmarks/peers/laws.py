"""Known laws, simulated measurements of them, and whether a tool's formula is the law."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import sympy
from harness import Array
from scipy.optimize import leastsq


@dataclass(frozen=True)
class Law:
    name: str
    formula: str
    names: list[str]
    ranges: Array  # a row of low and high for each input
    units: str = "none"  # as --units takes them

    def parse(self, text: str) -> sympy.Expr:
        return sympy.sympify(text, {name: sympy.Symbol(name) for name in self.names})

    def sample(self, rows: int, seed: int, stretch: float = 1) -> tuple[Array, Array]:
        """Without noise. `stretch` widens each range upwards."""
        low, high = self.ranges.T
        x = np.random.default_rng(seed).uniform(low, low + stretch * (high - low), (rows, len(low)))
        with np.errstate(all="ignore"):
            y = sympy.lambdify(self.names, self.parse(self.formula))(*x.T)
        return x[np.isfinite(y)], y[np.isfinite(y)]

    def simulate(self, rows: int, noise: float, seed: int) -> tuple[Array, Array]:
        x, y = self.sample(rows, seed)
        return x, y + np.random.default_rng([seed, 1]).normal(0, noise * y.std(), len(y))

    def matches(self, text: str) -> bool:
        """Whether new values of the formula's decimal numbers make it the law, to six digits and
        also beyond the data. It may have spare terms, up to three times the law's size."""
        return self.refit(text) is not None

    def refit(self, text: str) -> Array | None:
        """If it matches: the factors on the whole formula and on each decimal number."""
        found, truth = self.parse(text), self.parse(self.formula)
        if found.count_ops() > 3 * truth.count_ops() + 5 or found.has(sympy.zoo, sympy.nan):
            return None
        numbers = sorted(found.atoms(sympy.Float))
        factors = [sympy.Dummy() for _ in range(len(numbers) + 1)]
        scaled = found.xreplace({n: n * f for n, f in zip(numbers, factors[1:], strict=True)})
        curve = sympy.lambdify([*map(sympy.Symbol, self.names), *factors], factors[0] * scaled)

        def misfit(values: Array, x: Array, y: Array) -> Array:
            errors = np.real((curve(*x.T, *values) - y) / y.std())
            return np.clip(np.nan_to_num(errors, nan=1e3), -1e3, 1e3)

        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            start, exact = np.ones(len(factors)), self.sample(300, 101)
            best = leastsq(misfit, start, exact, ftol=1e-14, xtol=1e-14, maxfev=3000)[0]
            errors = misfit(best, *self.sample(300, 102, stretch=1.25))
            # Not their spread, which is zero if all are clipped or undefined.
            return np.asarray(best) if np.sqrt(np.mean(errors**2)) < 1e-6 else None


def read_laws(path: Path) -> list[Law]:
    """A header, and then lines of `name <tab> formula <tab> x:low:high y:low:high ... [<tab> units]`."""
    laws = []
    for line in path.read_text().splitlines()[1:]:
        name, formula, inputs, *units = line.split("\t")[:4]
        fields = np.array([field.split(":") for field in inputs.split()])
        ranges = fields[:, 1:].astype(float)
        laws.append(Law(name, formula, fields[:, 0].tolist(), ranges, *units))
    return laws
