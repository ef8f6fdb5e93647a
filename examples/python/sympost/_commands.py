"""From data or a result file to a posterior."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _tables
from ._posterior import Posterior, SystemPosterior, from_text
from ._program import Outcome, flags, is_list, run
from ._progress import Callback, watching
from ._tables import Data

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

# The keywords that take a column's values too, with the flag that names it and a name for it.
COLUMNS = {
    "sigma": ("sigma_column", "sigma"),
    "group": ("group", "group"),
    "trials": ("trials", "trials"),
    "along": ("along", "t"),
    "target": ("target", "y"),
}
READING = ("packed_dates", "keep_fill_values")


def _add_columns(frame: Any, options: dict[str, Any]) -> None:
    """Those that keywords give as values. The keywords then name them."""
    for keyword, (flag, name) in COLUMNS.items():
        if is_list(options.get(keyword)):
            options[flag] = _tables.add_column(frame, name, options.pop(keyword))


def search(
    command: str,
    data: Data,
    options: dict[str, Any],
    progress: bool | Callback | None,
    expected: str | None = None,
) -> tuple[Outcome, list[str], dict[str, Any]]:
    """Also gives a frame's own columns but the target, and the options that say what they mean."""
    files = {}
    columns: list[str] = []
    if _tables.is_path(data):
        for keyword in COLUMNS:
            if is_list(options.get(keyword)):
                raise ValueError(f"with a file, {keyword} cannot be an array")
        source = _tables.path_argument(data)
    else:
        source = "<data>"
        frame = _tables.to_frame(data)
        columns = list(frame.columns)
        _add_columns(frame, options)
        target = options.get("target") or (columns and command != "dynamics" and columns[-1])
        columns = [name for name in columns if name != target]
        files[source] = _tables.to_csv(frame)
    if options.get("test") is not None and not _tables.is_path(options["test"]):
        files["<test>"] = _tables.to_csv(_tables.to_frame(options["test"]))
        options["test"] = "<test>"
    if "help" in options:
        raise ValueError(f"help is no option; run 'sympost {command} --help'")
    with watching(progress) as show:
        outcome = run([command, source, *flags(options)], files, show, expected)
    return outcome, columns, {name: options[name] for name in READING if name in options}


def fit(
    data: Data,
    target: str | ArrayLike | None = None,
    *,
    seconds: float | None = None,
    evaluations: int | None = None,
    seed: int | None = None,
    progress: bool | Callback | None = None,
    **options: Any,
) -> Posterior:
    """Finds the formulas that could be behind a frame, an array or a file.

    `target` is a column's name or its values; by default it is the last column. The search stops
    after `seconds` (10), or after `evaluations`, with which one `seed` gives one answer. On Ctrl-C
    it returns what it has found. Other keywords are the flags of `sympost fit`.
    """
    options.update(target=target, seconds=seconds, evaluations=evaluations, seed=seed)
    return Posterior._from_outcome(*search("fit", data, options, progress))


def score(
    data: Data,
    formulas: str | Iterable[str] = (),
    *,
    target: str | ArrayLike | None = None,
    **options: Any,
) -> Posterior:
    """Fits and compares formulas such as "a*x/(b + x)", or models of the catalogue by name.

    Other keywords are the flags of `sympost score`.
    """
    options.update(target=target, formulas=formulas)
    return Posterior._from_outcome(*search("score", data, options, False))


def dynamics(
    data: Data,
    along: str | ArrayLike,
    *,
    seconds: float | None = None,
    evaluations: int | None = None,
    seed: int | None = None,
    progress: bool | Callback | None = None,
    **options: Any,
) -> SystemPosterior:
    """Finds the differential equations behind a time series. `along` is the time.

    It stops as `fit` does. Other keywords are the flags of `sympost dynamics`.
    """
    options.update(along=along, seconds=seconds, evaluations=evaluations, seed=seed)
    return SystemPosterior._from_outcome(*search("dynamics", data, options, progress))


def load(path: str | os.PathLike[str]) -> Posterior | SystemPosterior:
    """Reads a result that `save` or the program's --json wrote."""
    return from_text(Path(path).read_bytes(), os.fspath(path))
