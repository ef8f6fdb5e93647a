"""Running the program's commands in this process, with keywords for their flags."""

import os
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._progress import Callback, Progress

# Any other keyword is its flag's name, and a list gives the flag once for each item.
RENAMED = {"seconds": "time", "formulas": "formula", "equations": "equation", "guesses": "guess"}
YES_OR_NO = {"header", "comments", "packed-dates"}
GIVEN_ONCE = {"operators"}
RANGES = {"area", "within"}

BAD_INPUT = 2  # the program's exit status


class SympostWarning(UserWarning):
    """A reason to doubt a result, which the program would print as a warning."""


class Outcome(NamedTuple):
    output: str
    notes: list[str]
    products: dict[str, _core.Product]


def is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, (str, bytes, Mapping))


def _word(value: Any) -> str:
    if isinstance(value, (bytes, os.PathLike)):
        return os.fsdecode(value)
    if is_list(value):
        return ":".join("" if part is None else _word(part) for part in value)
    return str(value)


def _values(flag: str, value: Any) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{name}={_word(item)}" for name, item in value.items()]
    items = list(value) if is_list(value) else [value]
    if flag in RANGES and len(items) == 2 and not any(":" in _word(item) for item in items):
        return [_word(items)]
    words = [_word(item) for item in items]
    return [",".join(words)] if flag in GIVEN_ONCE else words


def flags(keywords: Mapping[str, Any]) -> Iterator[str]:
    for keyword, value in keywords.items():
        flag = RENAMED.get(keyword, keyword).rstrip("_").replace("_", "-")
        if isinstance(value, (bool, np.bool_)):
            if flag in YES_OR_NO:
                yield f"--{flag}={'yes' if value else 'no'}"
            elif value:
                yield f"--{flag}=yes"
        elif value is not None:
            for word in _values(flag, value):
                yield from [f"--{flag}={word}"] if word else [f"--{flag}", ""]


def warn(message: str) -> None:
    """Names the first line outside this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, SympostWarning, stacklevel=level)


def _text(raw: bytes) -> str:
    return raw.decode(errors="replace")


def run(
    arguments: Iterable[str],
    files: Mapping[str, bytes] | None = None,
    progress: Callback | None = None,
    expected: str | None = None,
) -> Outcome:
    """`files` stand in for those of their names. A warning with the `expected` words is not given."""

    def show(stage: str, fraction: float, done: int, note: bytes) -> object:
        return progress(Progress(stage, fraction, done, _text(note))) if progress else None

    words = [os.fsencode(word) for word in arguments]
    if any(b"\0" in word for word in words):
        raise ValueError("an argument holds a null character")
    status, output, messages, products = _core.run(words, dict(files or {}), show)
    told: dict[str, list[str]] = {"note": [], "warning": [], "error": []}
    for kind, text in messages:
        told[kind].append(_text(text))
    for warning in told["warning"]:
        if expected is None or expected not in warning:
            warn(warning)
    if status != 0:
        raise (ValueError if status == BAD_INPUT else RuntimeError)("\n".join(told["error"]))
    return Outcome(_text(output), told["note"], products)
