"""Showing how far a search has come."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any, NamedTuple


class Progress(NamedTuple):
    """What a `progress` function is given. It stops the search by returning False."""

    stage: str
    fraction: float
    done: int
    note: str

    def __str__(self) -> str:
        return f"{self.stage} {self.fraction:4.0%}  {self.done} done  {self.note}"


Callback = Callable[[Progress], object]
QUIET_SECONDS = 0.3  # a quicker search shows nothing


def _in_notebook() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


class _TerminalLine:
    def show(self, text: str) -> None:
        from shutil import get_terminal_size

        line = text[: get_terminal_size().columns - 1]
        print(f"\r{line}\033[K", end="", file=sys.stderr, flush=True)


class _NotebookLine:
    handle: Any = None

    def show(self, text: str) -> None:
        from IPython.display import display

        content = {"text/plain": text}
        if self.handle is None:
            self.handle = display(content, raw=True, display_id=True)
        else:
            self.handle.update(content, raw=True)


@contextmanager
def watching(progress: bool | Callback | None) -> Iterator[Callback | None]:
    """The function that the keyword `progress` stands for. Its line is erased at the end."""
    if callable(progress):
        yield progress
        return
    if progress is None:
        progress = _in_notebook() or (sys.stderr is not None and sys.stderr.isatty())
    line = _NotebookLine() if _in_notebook() else _TerminalLine()
    begin = monotonic() + QUIET_SECONDS
    drawn = False

    def show(state: Progress) -> None:
        nonlocal drawn
        if monotonic() >= begin:
            drawn = True
            line.show(str(state))

    try:
        yield show if progress else None
    finally:
        if drawn:
            line.show("")
