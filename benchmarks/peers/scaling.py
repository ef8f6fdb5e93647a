"""How whole fits scale with threads, rows and time. The data are simulated."""

import time
from pathlib import Path

import numpy as np
from harness import Setup, heading, memory, row
from laws import Law

LAW = Law("large", "2.7*a*c/(1.3 + f)", list("abcdefghj"), np.tile([0.5, 3.0], (9, 1)))


def table(setup: Setup, rows: int) -> Path:
    return setup.table("large.csv", LAW.names, *LAW.simulate(rows, 0.01, 1))


def threads(setup: Setup) -> None:
    """By the clock, for the whole process. Two separate runs at once, on one thread each, show what
    the machine allows. Its speed drifts, so the three take turns, and figures are medians."""
    fit = (table(setup, 200), "--evaluations", 10_000 if setup.quick else 40_000, "--threads")

    def pair() -> float:
        began = time.monotonic()
        for process in [setup.start(*fit, 1), setup.start(*fit, 1)]:
            process.wait()
        return time.monotonic() - began

    one, two, both = np.transpose(
        [
            [setup.fit(*fit, 1).seconds, setup.fit(*fit, 2).seconds, pair()]
            for _ in range(1 if setup.quick else 9)
        ]
    )
    heading("seconds on one thread", "on two", "ratio", "ratio for two separate runs")
    row(*map(np.median, [one, two, one / two, 2 * one / both]))


def rows(setup: Setup) -> None:
    """A formula's time is taken twice: in the search, and for one fit on all rows."""
    heading(
        *("rows of 10 columns", "found", "seconds to read", "seconds after that", "MB"),
        *("ms a formula: in the search", "on all rows"),
    )
    setup.file("formulas.txt").write_text(f"{LAW.formula}\n1.0*exp(0.1*a) + 0.5*c\n")
    for count in (2000, 20_000) if setup.quick else (10_000, 100_000, 1_000_000):
        data = table(setup, count)
        fit = setup.fit(data, "--time", 1 if setup.quick else 10, "--threads", setup.threads)
        each = setup.workload("fit", data, setup.file("formulas.txt"))["seconds"][0] / 2
        reading = setup.workload("read", data)["seconds"][0]
        found = "yes" if LAW.matches(fit.formula) else fit.formula
        seconds = fit.seconds - reading
        searching = seconds / fit.result["diagnostics"]["evaluations"]
        row(f"{count:,}", found, reading, seconds, fit.megabytes, 1e3 * searching, 1e3 * each)


def long_run(setup: Setup) -> None:
    """On one thread, and on noise, so that every formula is worth keeping."""
    x, _ = LAW.sample(200, 1)
    data = setup.table("noise.csv", LAW.names, x, np.random.default_rng(2).normal(size=len(x)))
    step = 1 if setup.quick else 60
    process = setup.start(data, "--time", 10 * step + 1, "--threads", 1)
    sizes = []
    for _ in range(10):
        time.sleep(step)
        sizes.append(f"{memory(process.pid, 'VmRSS'):.0f}")
    process.wait()
    heading("seconds", *(str(step * i) for i in range(1, 11)))
    row("resident MB", *sizes)
