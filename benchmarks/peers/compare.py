"""Measures sympost beside its peers, and prints tables. Start it with ./run peers [PART...]."""

import argparse
import importlib
import os
import subprocess
from pathlib import Path

# Each part's module and function. A module is imported, with its peers, only when it is needed.
PARTS = {
    "recovery": ("recovery", "run"),
    "evaluation": ("formulas", "evaluation"),
    "fitting": ("formulas", "fitting"),
    "networks": ("networks", "run"),
    "generations": ("generations", "run"),
    "threads": ("scaling", "threads"),
    "rows": ("scaling", "rows"),
    "memory": ("scaling", "long_run"),
    "compiling": ("compiling", "run"),
    "baselines": ("baselines", "run"),
}


def main() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy is imported
    from harness import ROOT, Setup

    choices = [*PARTS, "exchange"]
    parser = argparse.ArgumentParser(prog="./run peers", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of: {', '.join(choices)}")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--laws", type=Path, default=ROOT / "benchmarks/problems/textbook.tsv")
    parser.add_argument("--data", type=Path, help="a folder with NAME.csv for each law")
    parser.add_argument("--threads", type=int, default=2, help="for each tool, in recovery")
    parser.add_argument("--quick", action="store_true", help="show that it works, not its figures")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(choices):
        parser.error(f"there is no part {', '.join(unknown)}")
    setup = Setup(given.build, given.laws, given.data, given.threads, given.quick)
    for part in given.parts or choices:
        print(f"\n## {part}", flush=True)
        if part == "exchange":
            subprocess.check_call([setup.build / "sympost-bench", part, *["--quick"] * setup.quick])
        else:
            module, function = PARTS[part]
            getattr(importlib.import_module(module), function)(setup)


if __name__ == "__main__":
    main()
