"""Generations of grammatical evolution, 500 by 40,000 simulated rows, on one thread."""

import time

import numpy as np
from harness import Setup, heading, row


def compare(setup: Setup, precision: str, workload: str) -> None:
    """NumPy only evaluates the phenotypes that were new, and takes their errors, as PonyGE2 does."""
    x = np.random.default_rng(1).uniform(-5, 5, (400 if setup.quick else 40_000, 2))
    y = (x[:, 0] ** 2 + 3 * x[:, 1] ** 2 + x[:, 0] * x[:, 1]) / 125
    files = setup.table("landscape.csv", ["x0", "x1"], x, y), setup.file("phenotypes.txt")
    portable = setup.workload(workload, *files, portable=True)
    scope = {
        "np": np,
        "x": x.T.copy(),
        "psqrt": lambda a: np.sqrt(np.abs(a)),
        "plog": lambda a: np.log(1 + np.abs(a)),
        "aq": lambda a, b: a / np.sqrt(1 + np.square(np.float64(b))),
    }
    # After one large array, the C library keeps freed memory, which halves NumPy's time.
    np.empty(3_000_000).fill(0)
    turns = []  # because a shared machine's speed drifts
    for _ in range(1 if setup.quick else 3):
        ours = setup.workload(workload, *files)
        phenotypes = files[1].read_text().splitlines()
        began = time.process_time()
        with np.errstate(all="ignore"):
            errors = np.array([np.mean(np.square(eval(text, scope) - y)) for text in phenotypes])
        turns.append((ours["seconds"].mean(), (time.process_time() - began) / len(ours["seconds"])))
    agreeing = np.isclose(errors, ours["errors"], rtol=1e-4)[np.isfinite(errors)].mean()
    (own, peer), plain = np.median(turns, axis=0), portable["seconds"].mean()
    row(
        precision,
        1e3 * own,
        f"{1e3 * peer:.0f}",
        peer / own,
        f"{1e3 * plain:.0f}",
        f"{agreeing:.1%}",
    )


def run(setup: Setup) -> None:
    """NumPy computes in double precision in both rows, as it does in PonyGE2."""
    heading("ms a generation", "sympost", "NumPy", "ratio", "portable", "errors that agree")
    compare(setup, "double", "generations")
    compare(setup, "single", "float_generations")
