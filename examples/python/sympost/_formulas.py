"""One formula, or one system of equations, of a posterior."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from . import _tables
from ._result import Result

if TYPE_CHECKING:
    import sympy
    from numpy.typing import ArrayLike, NDArray


class Constant(NamedTuple):
    """With its standard error and 95% interval, which are NaN where the data do not fix it."""

    value: float
    sd: float
    lower: float
    upper: float
    groups: dict[str, Constant]  # by level, if it differs
    unit: str | None  # where the columns' units decide it


def _number(value: float | None) -> float:
    return math.nan if value is None else value


def _constant(entry: dict[str, Any], unit: str | None = None) -> Constant:
    unit = entry.get("unit") or unit
    value, sd, lower, upper = (_number(entry[key]) for key in Constant._fields[:4])
    groups = {level: _constant(own, unit) for level, own in entry.get("groups", {}).items()}
    return Constant(value, sd, lower, upper, groups, unit)


class _Fitted:
    def __init__(self, result: Result, rank: int) -> None:
        self._result = result
        self.rank = rank
        entry = result.fields["formulas"][rank - 1]
        self.fields: dict[str, Any] = entry  # all that the result file says of it
        self.text: str = entry["formula"]
        self.form: str = entry["form"]
        self.probability: float = entry["probability"]
        self.log_evidence = _number(entry["log_evidence"])
        self.size: int = entry["size"]
        self.constants = {own["name"]: _constant(own) for own in entry["constants"]}

    def export(self, language: Literal["python", "cpp", "latex"]) -> str:
        """As `sympost export` writes it."""
        return self._result.run("export", {"as": language, "rank": self.rank}).output

    @cached_property
    def _module(self) -> dict[str, Any]:
        names: dict[str, Any] = {}
        exec(self.export("python"), names)
        return names

    def _sympy(self, text: str) -> sympy.Expr:
        from ._symbolic import to_sympy

        return to_sympy(text, self._result.fields["variables"])

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_module"}

    def _differing(self) -> str:
        names = [name for name, constant in self.constants.items() if constant.groups]
        return f" (with the typical {', '.join(names)} of the levels)" if names else ""

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.probability:.1%}: {self.text}{self._differing()}>"

    def _repr_latex_(self) -> str:
        lines = [line for line in self.export("latex").splitlines() if not line.startswith("%")]
        return f"$\\displaystyle {' '.join(lines).strip()}${self._differing()}"


class Formula(_Fitted):
    """`text` has the constants' values, and `form` their names. `name` is that of a known model."""

    def __init__(self, result: Result, rank: int) -> None:
        super().__init__(result, rank)
        self.name: str | None = self.fields.get("name")
        self.rmse = _number(self.fields["rmse"])

    def __call__(self, /, *arrays: Any, **named: ArrayLike) -> NDArray[np.float64]:
        """Its values on a frame, on a matrix of rows by inputs, or on an array for each input.

        Those come in the order of the posterior's `inputs`, or by name. One that the formula does
        not use may be left out, and so may a category, which then has its typical constants.
        """
        inputs = self._result.inputs
        if len(arrays) == 1 and (_tables.has_names(arrays[0]) or np.ndim(arrays[0]) == 2):
            frame = _tables.to_frame(arrays[0], *self._result.columns_of(arrays[0]))
            given = {name: frame[name] for name in inputs if name in frame.columns}
        elif len(arrays) <= len(inputs):
            given = dict(zip(inputs, arrays))
        else:
            raise ValueError(f"there are {len(arrays)} arrays for the inputs {', '.join(inputs)}")
        aliases = self._result.fields["variables"]
        for name, values in named.items():
            if aliases.get(name, name) not in inputs:
                raise ValueError(f"'{name}' is not an input; the result has {', '.join(inputs)}")
            given[aliases.get(name, name)] = values
        used = {aliases.get(name, name) for name in re.findall(r"\b[A-Za-z_]\w*", self.form)}
        packed_dates = bool(self._result.reading.get("packed_dates"))
        arguments: list[Any] = []
        for name in inputs:
            if name in self._result.categories:
                arguments.append(
                    self._result.known_levels(name, given[name]) if name in given else None
                )
            elif name in given:
                arguments.append(_tables.numbers(given[name], packed_dates))
            elif name in used:
                raise ValueError(f"the formula needs the input '{name}'")
            else:
                arguments.append(math.nan)
        shape = np.broadcast_shapes(*(np.shape(values) for values in given.values()))
        with np.errstate(all="ignore"):
            return self._module["formula"](*arguments) + np.zeros(shape)

    def to_sympy(self, values: bool = True) -> sympy.Expr:
        """With a symbol named after each column, and after each constant unless `values`.

        A constant that differs by level has no one value, and stays a symbol.
        """
        if values and not self._differing():
            return self._sympy(self.text)
        shared = {name: k.value for name, k in self.constants.items() if values and not k.groups}
        return self._sympy(self.form).subs(shared)

    def _sympy_(self) -> sympy.Expr:
        return self.to_sympy()


class System(_Fitted):
    """`equations` has each state's derivative with the constants' values, and `forms` without."""

    def __init__(self, result: Result, rank: int) -> None:
        super().__init__(result, rank)
        self.equations: dict[str, str] = self.fields["equations"]
        self.forms: dict[str, str] = self.fields["forms"]

    def __call__(
        self, time: float, state: ArrayLike, *inputs: float | Callable[[float], float]
    ) -> NDArray[np.float64]:
        """The derivatives, as SciPy's `solve_ivp` asks for them."""
        return np.array(np.broadcast_arrays(*self._module["rates"](time, state, *inputs)))

    def to_sympy(self, values: bool = True) -> dict[str, sympy.Expr]:
        """Each state's derivative, as `Formula.to_sympy` gives a formula."""
        texts = self.equations if values else self.forms
        return {state: self._sympy(text) for state, text in texts.items()}
