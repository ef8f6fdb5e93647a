"""A result file in memory, and the commands that work from it."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _tables
from ._program import Outcome, flags, run, warn


def _loosely(level: str) -> float | str:
    try:
        return float(_tables.TRUTHS.get(level.lower(), level))
    except ValueError:
        return level


class Result:
    def __init__(
        self, text: bytes, columns: Sequence[str] = (), reading: Mapping[str, Any] | None = None
    ) -> None:
        """A file holds neither the `columns` that the fit was given, in their order, nor the
        options by which it was `reading` them."""
        self.text = text
        self.columns = list(columns)
        self.reading = dict(reading or {})
        self.fields: dict[str, Any] = json.loads(text)
        self.levels = {own["name"]: own["levels"] for own in self.fields.get("categories", [])}
        self.categories = list(self.levels)
        self.inputs: list[str] = self.fields.pop("predictive")["inputs"] + self.categories

    def frame(self, data: Any) -> Any:
        """New rows for a result of fit or score, with each level spelled as the fit's."""
        frame = _tables.to_frame(data, *self.columns_of(data))
        for name in self.categories:
            if list(frame.columns).count(name) == 1:
                frame[name] = self.known_levels(name, frame[name])
        return frame

    def columns_of(self, data: Any) -> tuple[list[str], int]:
        """An array has the columns that the fit had, or else only its inputs."""
        width = 0 if _tables.has_names(data) else np.shape(data)[1] if np.ndim(data) == 2 else 1
        numbered = [f"x{j + 1}" for j in range(width)]
        if not self.columns and set(self.inputs) <= set(numbered):
            return numbered, 0
        if width == len(self.columns):
            return self.columns, 0
        return self.inputs, len(self.categories)

    def known_levels(self, category: str, values: Any) -> NDArray[np.object_]:
        """Warns of those that the fit did not have, and leaves them as they are."""
        import pandas as pd

        exact = {level: level for level in self.levels[category]}
        loose = {_loosely(level): level for level in exact}
        codes, distinct = pd.Series(np.asarray(values, dtype=object).ravel()).factorize()
        texts = [_tables.text_of(value).strip() for value in distinct]
        found = [exact.get(text, loose.get(_loosely(text))) for text in texts]
        if new := [text for text, level in zip(texts, found) if level is None]:
            warn(
                f"'{category}' had no level {', '.join(new[:5])} in the fit, so that counts as new"
            )
        spelled = [text if level is None else level for text, level in zip(texts, found)]
        return np.array([*spelled, None], dtype=object)[codes].reshape(np.shape(values))

    def run(self, command: str, options: Mapping[str, Any], rows: Any = None) -> Outcome:
        """`rows` is a path or a frame."""
        arguments, files = [command, "<result>"], {"<result>": self.text}
        if _tables.is_path(rows):
            arguments.append(_tables.path_argument(rows))
        elif rows is not None:
            arguments.append("<data>")
            counted = rows.copy(deep=False)  # a row with nothing in it would be lost at either end
            _tables.add_column(counted, "<row>", np.arange(len(rows)))
            files["<data>"] = _tables.to_csv(counted)
            options = {**self.reading, **options}
        return run([*arguments, *flags(options)], files)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return Result, (self.text, self.columns, self.reading)
