"""A result file in memory, and the commands that work from it."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _tables
from ._program import Outcome, flags, run


class Result:
    def __init__(self, text: bytes) -> None:
        self.text = text
        self.fields: dict[str, Any] = json.loads(text)
        self.categories = [own["name"] for own in self.fields.get("categories", [])]
        self.inputs: list[str] = self.fields.pop("predictive")["inputs"] + self.categories

    def frame(self, data: Any) -> Any:
        """New rows for a result of fit or score."""
        return _tables.to_frame(data, self.inputs, optional=len(self.categories))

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
        return run([*arguments, *flags(options)], files)

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return Result, (self.text,)
