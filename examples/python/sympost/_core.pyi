from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

class Product:
    """Makes the bytes that a flag such as --json would write."""

    def __call__(self) -> bytes: ...

def run(
    arguments: Sequence[bytes],
    files: Mapping[str, bytes],
    show: Callable[[str, float, int, bytes], object],
    /,
) -> tuple[int, bytes, list[tuple[str, bytes]], dict[str, Product]]:
    """Runs a command, and gives its exit status, output, messages by kind, and products."""

def run_program(arguments: Sequence[bytes], /) -> int:
    """Runs a command on this process's streams and signals."""

def csv_text(
    header: str, columns: Sequence[NDArray[np.float64] | Sequence[str]], rows: int, /
) -> bytes:
    """The header and the rows. Fields of text are quoted already."""

def formula_table(result: bytes, top: int, /) -> str:
    """The leading formulas of a result file, as HTML."""
