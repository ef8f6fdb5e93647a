"""Measures sympost beside its peers, and prints tables. Start it with ./run peers [PART...]."""

import argparse
import importlib
import os
import shutil
import subprocess
from pathlib import Path

# Each part's module and function. A module is imported, with its peers, only when it is needed.
PARTS = {
    "recovery": ("recovery", "run"),
    "curves": ("curves", "run"),
    "intervals": ("intervals", "run"),
    "groups": ("experiments", "groups"),
    "estimates": ("experiments", "estimates"),
    "planning": ("experiments", "planning"),
    "templates": ("experiments", "templates"),
    "evaluation": ("formulas", "evaluation"),
    "fitting": ("formulas", "fitting"),
    "networks": ("networks", "run"),
    "generations": ("generations", "run"),
    "threads": ("scaling", "threads"),
    "rows": ("scaling", "rows"),
    "memory": ("scaling", "long_run"),
    "compiling": ("compiling", "run"),
    "baselines": ("baselines", "run"),
    "stan": ("samplers", "run"),
    "regression": ("regression", "run"),
    "systems": ("systems", "recovery"),
    "system-rows": ("systems", "rows"),
    "system-coverage": ("systems", "coverage"),
}

TOOLS = ["sympost", "sympost-soon", "sympost-units", "operon", "pysr", "gplearn"]
SYSTEM_TOOLS = ["sympost", "pysindy", "pysindy-weak"]


def main() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy is imported
    from harness import ROOT, Contest, Setup

    choices = [*PARTS, "exchange"]
    parser = argparse.ArgumentParser(prog="./run peers", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of: {', '.join(choices)}")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--quick", action="store_true", help="show that it works, not its figures")
    parser.add_argument("--threads", type=int, default=2, help="in recovery and rows")
    terms = parser.add_argument_group("recovery and systems")
    terms.add_argument("--laws", type=Path, help="default: standard.tsv, or systems.tsv")
    terms.add_argument("--data", type=Path, help="a folder with NAME.csv for each law")
    terms.add_argument("--tools", help=f"some of {','.join(TOOLS)}, or of {','.join(SYSTEM_TOOLS)}")
    terms.add_argument("--seconds", type=int, default=10, help="for each tool and law")
    terms.add_argument(
        "--noise", type=float, help="of the target's spread (0.01), or of each state (0.05)"
    )
    terms.add_argument("--seed", type=int, default=1, help="of the data and of every tool")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(choices):
        parser.error(f"there is no part {', '.join(unknown)}")
    if given.seconds < 1:
        parser.error("--seconds must be at least 1")
    seconds = 1 if given.quick else given.seconds

    def setup_of(part: str) -> Setup:
        laws, known, noise = (
            ("systems.tsv", SYSTEM_TOOLS, 0.05)
            if part.startswith("system")
            else ("standard.tsv", TOOLS, 0.01)
        )
        left_out = {"sympost-units", *([] if shutil.which("micromamba") else ["pysr"])}
        usable = [tool for tool in known if tool not in left_out]
        tools = given.tools.split(",") if given.tools else usable
        if unknown := set(tools) - {*TOOLS, *SYSTEM_TOOLS}:
            parser.error(f"there is no tool {', '.join(unknown)}")
        contest = Contest(
            given.laws or ROOT / "benchmarks/problems" / laws,
            given.data,
            [tool for tool in tools if tool in known],
            seconds,
            noise if given.noise is None else given.noise,
            given.seed,
        )
        return Setup(given.build, contest, given.threads, given.quick)

    for part in given.parts or choices:
        setup = setup_of(part)
        print(f"\n## {part}", flush=True)
        if part == "exchange":
            subprocess.check_call([setup.build / "sympost-bench", part, *["--quick"] * setup.quick])
        else:
            module, function = PARTS[part]
            getattr(importlib.import_module(module), function)(setup)


if __name__ == "__main__":
    main()
