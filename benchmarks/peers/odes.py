"""Known systems of differential equations, their simulated trajectories, and the judge of forms."""

import csv
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import sympy
from harness import Array
from laws import Law
from scipy.integrate import solve_ivp

POINTS = 150
SPARE = 1e-4  # a constant that must shrink by this factor is not part of the law


@dataclass(frozen=True)
class System:
    name: str
    rates: list[str]
    starts: list[Array]  # the first is measured
    span: tuple[float, float]

    @property
    def states(self) -> list[str]:
        return [f"x{i}" for i in range(len(self.rates))]

    def path(self, times: Array, start: int = 0) -> Array:
        """Times by states, without noise."""
        rates = sympy.lambdify([self.states], sympy.sympify(self.rates))
        tolerances = {"rtol": 1e-8, "atol": 1e-10}
        found = solve_ivp(
            lambda _, x: rates(x), self.span, self.starts[start], "LSODA", times, **tolerances
        )
        if not found.success:
            raise ArithmeticError(f"{self.name}: {found.message}")
        return np.asarray(found.y.T)

    def simulate(self, noise: float, seed: int, points: int = POINTS) -> tuple[Array, Array]:
        """Even times, and the states with noise in proportion to each value."""
        times = np.linspace(*self.span, points)
        random = np.random.default_rng([seed, *self.name.encode()])
        return times, self.path(times) * random.normal(1, noise, (len(self.rates), points)).T

    @cached_property
    def laws(self) -> list[Law]:
        """Each equation, over the ranges that the states cover from all starts."""
        times = np.linspace(*self.span, POINTS)
        seen = np.vstack([self.path(times, start) for start in range(len(self.starts))])
        ranges = np.c_[seen.min(0), seen.max(0)]
        return [Law(self.name, rate, self.states, ranges) for rate in self.rates]

    def has_form(self, state: int, text: str) -> bool:
        """Whether new values of the decimal numbers make it the state's equation, with no term to
        spare. Else a whole library of terms would count."""
        factors = self.laws[state].refit(text)
        return factors is not None and bool(np.all(np.abs(factors) > SPARE))


def read_systems(path: Path) -> list[System]:
    """Tab-separated, with a header: `name`; `rhs`, the rates of x0, x1, ... with | between them;
    `initial1` and `initial2`, two starts; and `span`, as first:last."""
    systems = []
    for line in csv.DictReader(path.read_text().splitlines(), delimiter="\t"):
        first, last = map(float, line["span"].split(":"))
        starts = [np.array(line[key].split(), float) for key in ("initial1", "initial2")]
        rates = [text.strip() for text in line["rhs"].split("|")]
        systems.append(System(line["name"], rates, starts, (first, last)))
    return systems
