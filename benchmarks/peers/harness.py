"""What the comparisons share: our programs, timing, and tables."""

import json
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Fit:
    result: dict[str, Any]
    seconds: float  # of the whole process, by the clock
    megabytes: float  # its peak of resident memory

    @property
    def formula(self) -> str:
        return str(self.result["formulas"][0]["formula"])


@dataclass(frozen=True)
class Contest:
    """The terms on which tools recover laws."""

    laws: Path
    data: Path | None  # a folder with NAME.csv for each law, in place of simulated rows
    tools: list[str]
    seconds: int
    noise: float  # as a share of the target's standard deviation, or of each state's value
    seed: int


@dataclass(frozen=True)
class Setup:
    build: Path
    contest: Contest
    threads: int
    quick: bool

    def file(self, name: str) -> Path:
        (self.build / "peers").mkdir(exist_ok=True)
        return self.build / "peers" / name

    def table(self, name: str, names: Sequence[str], x: Array, y: Array) -> Path:
        header = ",".join([*names, "y"])
        np.savetxt(
            self.file(name),
            np.c_[x, y],
            "%.17g" if len(y) < 10_000 else "%.7g",
            ",",
            header=header,
            comments="",
        )
        return self.file(name)

    def workload(self, *arguments: str | Path, portable: bool = False) -> dict[str, Array]:
        """The lines of `name number...` that a program under workloads/ prints."""
        program = self.build / ("sympost-workloads" + "-portable" * portable)
        lines = subprocess.check_output([program, *arguments], text=True).splitlines()
        return {name: np.array(rest, float) for name, *rest in map(str.split, lines)}

    def start(
        self, data: Path, *options: str | float, command: str = "fit"
    ) -> "subprocess.Popen[bytes]":
        self.file("result.json").unlink(missing_ok=True)
        words = [
            self.build / "sympost",
            command,
            data,
            "--json",
            self.file("result.json"),
            *options,
        ]
        quiet = subprocess.DEVNULL
        return subprocess.Popen(list(map(str, words)), stdout=quiet, stderr=quiet)

    def fit(self, data: Path, *options: str | float, command: str = "fit") -> Fit:
        began = time.monotonic()
        process = self.start(data, *options, command=command)
        peak = 0.0
        while process.poll() is None:
            peak = max(peak, memory(process.pid, "VmHWM"))
            time.sleep(0.01)
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        seconds = time.monotonic() - began
        return Fit(json.loads(self.file("result.json").read_text()), seconds, peak)


def memory(process: int, field: str) -> float:
    """In MB, from Linux's status file. A child's rusage would include this process's own peak."""
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return sum(float(line.split()[1]) * 1024e-6 for line in lines if line.startswith(field))


def seconds_per_call(work: Callable[[], object], budget: float) -> float:
    """As in timing.hpp: the processor time of one call, in the best of five spells."""
    work()
    best = np.inf
    for _ in range(5):
        began, calls = time.process_time(), 0
        while time.process_time() - began < budget / 5:
            work()
            calls += 1
        best = min(best, (time.process_time() - began) / calls)
    return best


def row(*cells: object) -> None:
    texts = [f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("|", " | ".join(texts), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
