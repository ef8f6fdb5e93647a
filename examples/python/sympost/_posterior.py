"""What a fit returns."""

from __future__ import annotations

import html
import io
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from . import _core, _tables
from ._formulas import Formula, System
from ._program import Outcome, run, warn
from ._result import Result
from ._tables import Data

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import NDArray

SHOWN_FORMULAS = 5
Self = TypeVar("Self", bound="_Posterior")


class _Posterior:
    def __init__(self, result: Result) -> None:
        self._result = result
        self._summary = ""
        self._products: dict[str, Callable[[], bytes] | bytes] = {}
        self.fields = result.fields  # those of the result file
        self.diagnostics: dict[str, Any] = result.fields["diagnostics"]
        self.inputs = result.inputs
        self.input_probabilities: dict[str, float] = result.fields["inputs"]

    @classmethod
    def _from_outcome(
        cls: type[Self], outcome: Outcome, columns: list[str], reading: dict[str, Any]
    ) -> Self:
        posterior = cls(Result(outcome.products.pop("json")(), columns, reading))
        posterior._summary = outcome.output
        posterior._products.update(outcome.products)
        return posterior

    def _product(self, name: str) -> bytes:
        if name not in self._products:
            raise ValueError(f"a result file holds no {name}; pickle the posterior to keep it all")
        product = self._products[name]
        made = self._products[name] = product() if callable(product) else product
        return made

    def _figures(self) -> list[str]:
        return [self._product("figure").decode(errors="replace")]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file that --json would, for `sympost.load` and the program."""
        Path(path).write_bytes(self._result.text)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_products": {name: self._product(name) for name in self._products}}

    def __repr__(self) -> str:
        leaders = self.fields["formulas"][:SHOWN_FORMULAS]
        lines = [f"{own['probability']:7.1%}  {own['formula']}" for own in leaders]
        return "\n".join([type(self).__name__, *lines])

    def __str__(self) -> str:
        return self._summary or repr(self)

    def _repr_html_(self) -> str:
        parts = [_core.formula_table(self._result.text, SHOWN_FORMULAS)]
        parts += [f"<p>Warning: {html.escape(text)}</p>" for text in self.diagnostics["warnings"]]
        parts += [f"<p>Note: {html.escape(text)}</p>" for text in self.diagnostics["notes"]]
        for figure in self._figures() if self._products else []:
            parts.append(f"<div style='display: inline-block; background: #fff'>{figure}</div>")
        return "\n".join(parts)


class Posterior(_Posterior):
    """The formulas that could be behind the data, the most probable first.

    Printing it gives the program's summary. A frame that it returns has the program's notes in
    `attrs["notes"]`.
    """

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.target: str = self.fields["target"]
        self.formulas = [Formula(result, k + 1) for k in range(len(self.fields["formulas"]))]
        self.best = self.formulas[0]

    def _rows(self, data: Data | None) -> Any:
        keep = data is None or _tables.is_path(data)
        return data if keep else self._result.frame(data)

    def predict(
        self, data: Data | None = None, *, level: float | None = None, **options: Any
    ) -> pd.DataFrame:
        """Averages over formulas and constants, on these rows or on `grid={"x": (0, 10, 101)}`.

        `lower` and `upper` hold a new measurement with the probability `level` (0.9), and
        `curve_lower` and `curve_upper` the curve. A frame's index is kept.
        """
        rows = self._rows(data)
        outcome = self._result.run("predict", {"level": level, **options}, rows)
        frame = _tables.from_csv(outcome.output, outcome.notes, self._result.categories)
        if hasattr(rows, "columns"):
            given = _tables.to_frame(data) if _tables.has_names(data) else rows
            frame.index = given.index
            for name in frame.columns[: frame.columns.get_loc("mean")]:
                if list(given.columns).count(name) == 1:  # dates, for one, as they were given
                    frame[name] = given[name].array
            for name in self._result.categories:
                if name not in given.columns:
                    warn(f"there is no column '{name}', so the rows count as a new level")
        return frame

    def estimate(self, **options: Any) -> pd.DataFrame:
        """Reads numbers from the curve: `where="50%"`, `peak=True`, `area=(0, 1)`, `slope=2`."""
        outcome = self._result.run("estimate", options)
        return _tables.from_csv(outcome.output, outcome.notes, ["group"])

    def next(
        self, data: Data | None = None, *, count: int | None = None, **options: Any
    ) -> pd.DataFrame:
        """Of these rows or a `grid`, the `count` that would best tell the formulas apart."""
        outcome = self._result.run("next", {"count": count, **options}, self._rows(data))
        return _tables.from_csv(outcome.output, outcome.notes, self._result.categories)

    @property
    def figure(self) -> str:
        """The main plot, as SVG."""
        return self._figures()[0]

    @property
    def draws(self) -> NDArray[np.float64]:
        """Of the first formula's constants, as [chain, draw, constant]."""
        return np.load(io.BytesIO(self._product("draws")))

    def to_arviz(self) -> Any:
        """Those draws by name, as ArviZ's InferenceData, or from its version 1 a DataTree."""
        import arviz

        named = dict(zip(self.best.constants, np.moveaxis(self.draws, 2, 0)))
        if arviz.__version__.startswith("0."):
            return arviz.from_dict(posterior=named)
        return arviz.from_dict({"posterior": named})


class SystemPosterior(_Posterior):
    """The systems of differential equations that could be behind a time series."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.along: str = self.fields["along"]
        self.states: list[str] = self.fields["states"]
        self.formulas = [System(result, k + 1) for k in range(len(self.fields["formulas"]))]
        self.best = self.formulas[0]

    def predict(
        self, data: Data | None = None, *, level: float | None = None, **options: Any
    ) -> pd.DataFrame:
        """A row for each time and state: at these times, on a `grid`, or at those of the data.

        `from_={"hare": 30, "lynx": 4}` gives another start.
        """
        if data is not None and not _tables.is_path(data):
            data = _tables.to_frame(data, [self.along, *self.inputs], optional=len(self.inputs))
        outcome = self._result.run("predict", {"level": level, **options}, data)
        return _tables.from_csv(outcome.output, outcome.notes, ["state", self.fields["group"]])

    def _figures(self) -> list[str]:
        report = self._product("report").decode(errors="replace")
        return re.findall("<figure>(.*?)<figcaption>", report, re.DOTALL)[: len(self.states)]


def from_text(text: bytes, source: str) -> Posterior | SystemPosterior:
    run(["export", "--as=latex", "--", source], {source: text})  # refuses what it cannot read
    try:
        result = Result(text)
        return SystemPosterior(result) if "along" in result.fields else Posterior(result)
    except (LookupError, TypeError) as error:
        raise ValueError(f"{source}: is not a whole result ({error})") from error
