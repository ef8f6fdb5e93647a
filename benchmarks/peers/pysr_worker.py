"""Fits tables with PySR, in the environment that recovery.py makes for it.

    pysr_worker.py SECONDS THREADS SEED TABLE...

Beside each table it writes a JSON list: PySR's choice, and then its Pareto front.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from pysr import PySRRegressor


def formulas(table: Path, seconds: float, threads: int, seed: int) -> list[str]:
    rows = np.loadtxt(table, delimiter=",", skiprows=1)
    with tempfile.TemporaryDirectory() as folder:
        model = PySRRegressor(
            binary_operators=["+", "-", "*", "/", "^"],
            unary_operators=["exp", "log", "sin", "cos", "sqrt", "square"],
            constraints={"^": (-1, 1)},
            maxsize=30,
            niterations=10**6,
            timeout_in_seconds=seconds,
            procs=threads,
            random_state=seed,
            equation_file=f"{folder}/front.csv",
            update=False,
            progress=False,
            verbosity=0,
        ).fit(rows[:, :-1], rows[:, -1])
    return [str(formula) for formula in [model.sympy(), *model.equations_["sympy_format"]]]


if __name__ == "__main__":
    seconds, threads, seed = map(int, sys.argv[1:4])
    tables = list(map(Path, sys.argv[4:]))
    for _ in range(2):  # Julia compiles, outside the time
        formulas(tables[0], 10, threads, seed)
    for table in tables:
        table.with_suffix(".json").write_text(json.dumps(formulas(table, seconds, threads, seed)))
