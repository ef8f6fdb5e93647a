"""Simulates data for the scripts beside it, and reads what the program writes."""

import csv
import json
import math
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np


def simulate(
    path: str, names: Sequence[str], row: Callable[[random.Random], Sequence[Any]], rows: int = 40
) -> None:
    generator = random.Random(1)
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([names, *(row(generator) for _ in range(rows))])


def load(path: str) -> Any:
    return json.loads(Path(path).read_text(encoding="utf-8"))


def best(path: str) -> Any:
    return load(path)["formulas"][0]


def constants(path: str) -> Any:
    return {constant["name"]: constant for constant in best(path)["constants"]}


def table(path: str) -> list[dict[str, float]]:
    """A CSV file's rows, with NaN for an empty cell."""
    with open(path, newline="", encoding="utf-8") as file:
        rows = csv.DictReader(line for line in file if not line.startswith("#"))
        return [{name: float(cell or "nan") for name, cell in row.items()} for row in rows]


def value(formula: str, **inputs: float) -> float:
    """With IEEE arithmetic, in which 1/(1 + 2/x) is 0 at x = 0."""
    numbers = {name: np.float64(number) for name, number in inputs.items()}
    with np.errstate(divide="ignore"):
        return float(eval(formula, {**vars(math), **numbers}))


def rmse(formula: str, path: str, target: str) -> float:
    rows = table(path)
    return math.sqrt(sum((value(formula, **row) - row[target]) ** 2 for row in rows) / len(rows))


def near(a: float, b: float, share: float = 1e-9) -> None:
    assert abs(a - b) <= share * abs(b), f"{a} is not {b}"


def same_answer(first: str, second: str) -> None:
    a, b = load(first), load(second)
    assert a["formulas"] == b["formulas"], f"{first} and {second} differ"
    assert a["diagnostics"]["by_engine"] == b["diagnostics"]["by_engine"]
