"""Differential equations from one simulated trajectory: forms found, time, and intervals."""

import csv
import json
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from harness import Array, Fit, Setup, heading, row
from odes import POINTS, System, read_systems

COLUMNS = {"sympost": "sympost", "pysindy": "PySINDy", "pysindy-weak": "PySINDy, weak form"}
TIMED_SYSTEMS = 3
NEW_TIMES = 200


def systems_of(setup: Setup) -> list[System]:
    return read_systems(setup.contest.laws)[: 2 if setup.quick else None]


def table(setup: Setup, name: str, names: list[str], values: Array) -> Path:
    np.savetxt(setup.file(name), values, "%.10g", ",", header=",".join(names), comments="")
    return setup.file(name)


def dynamics(setup: Setup, system: System, *budget: str | int, points: int = POINTS) -> Fit:
    contest = setup.contest
    rows = np.column_stack(system.simulate(contest.noise, contest.seed, points))
    data = table(setup, "trajectory.csv", ["t", *system.states], rows)
    budget = budget or ("--time", contest.seconds, "--threads", setup.threads)
    return setup.fit(data, "--along", "t", "--seed", contest.seed, *budget, command="dynamics")


def ask_sympost(setup: Setup, system: System) -> dict[str, Any]:
    """Its first system."""
    first = dynamics(setup, system).result["formulas"][0]
    rates = [first["equations"][state] for state in system.states]
    found = all(map(system.has_form, range(len(rates)), rates))
    return {"rates": rates, "found": ["default"] if found else []}


def ask_pysindy(setup: Setup, system: System, weak: bool) -> dict[str, Any]:
    """The settings under which any threshold gives the true form, which no user could know."""
    from sparse_dynamics import candidates

    verdicts: dict[tuple[int, frozenset[str]], bool] = {}

    def written(terms: dict[str, Array], state: int) -> str:
        return " + ".join(f"{k[state]:.9e}*{term}" for term, k in terms.items() if k[state])

    def holds(terms: dict[str, Array], state: int) -> bool:
        key = (state, frozenset(term for term, k in terms.items() if k[state]))
        if key not in verdicts:
            verdicts[key] = system.has_form(state, written(terms, state))
        return verdicts[key]

    contest, states = setup.contest, range(len(system.rates))
    found: set[str] = set()
    for setting, terms in candidates(
        *system.simulate(contest.noise, contest.seed), weak, contest.seed
    ):
        if setting not in found and all(holds(terms, state) for state in states):
            found.add(setting)
    return {"found": sorted(found)}


def answer(setup: Setup, system: System, tool: str) -> list[str] | None:
    """Runs a tool of --tools, and stores its answer. For any other it is the stored answer to the
    same question, if there is one."""
    contest, path = setup.contest, setup.file(f"systems-{tool}.json")
    stored = json.loads(path.read_text()) if path.exists() else {}
    question = [system.name, system.rates, system.starts[0].tolist(), system.span]
    question += [contest.noise, contest.seed]
    if tool == "sympost":
        question += [contest.seconds, setup.threads]
    key = json.dumps(question)
    if tool in contest.tools:
        stored[key] = (
            ask_sympost(setup, system)
            if tool == "sympost"
            else ask_pysindy(setup, system, weak=tool == "pysindy-weak")
        )
        path.write_text(json.dumps(stored, indent=1))
    return stored[key]["found"] if key in stored else None


def recovery(setup: Setup) -> None:
    heading("system", *COLUMNS.values())
    answers: dict[str, list[list[str] | None]] = {tool: [] for tool in COLUMNS}
    for system in systems_of(setup):
        for tool, found in answers.items():
            found.append(answer(setup, system, tool))
        last = (found[-1] for found in answers.values())
        row(system.name, *("not run" if hit is None else "found" if hit else "-" for hit in last))
    counts = [Counter(name for hit in found for name in hit or []) for found in answers.values()]
    row("found with the best library and window", *(max(c.values(), default=0) for c in counts))
    row("with those, too, chosen for each", *(sum(map(bool, f)) for f in answers.values()))


def rows(setup: Setup) -> None:
    """The whole process on one thread. The count is fixed, since the first systems cost most."""
    budget = ("--evaluations", 20 if setup.quick else 150, "--threads", 1)
    counts = (150, 1500) if setup.quick else (150, 1500, 15_000)
    heading("ms a system", *(f"{count:,} rows" for count in counts), "largest ratio")
    systems = systems_of(setup)
    for place in np.unique(np.linspace(0, len(systems) - 1, TIMED_SYSTEMS, dtype=int)):
        fits = [dynamics(setup, systems[place], *budget, points=count) for count in counts]
        each = np.array([fit.seconds / fit.result["diagnostics"]["evaluations"] for fit in fits])
        row(systems[place].name, *1e3 * each, max(each[1:] / each[:-1]))


def held(setup: Setup, system: System, start: int) -> list[float]:
    """The shares of new measurements, and of the true curve, inside the last fit's 90% intervals.
    An interval that is missing holds nothing."""
    contest = setup.contest
    random = np.random.default_rng([contest.seed, start, *system.name.encode()])
    times = np.r_[system.span[0], np.sort(random.uniform(*system.span, NEW_TIMES))]
    truth = system.path(times, start)[1:].ravel()
    measured = truth * random.normal(1, contest.noise, truth.shape)
    command: list[str | Path] = [setup.build / "sympost", "predict", setup.file("result.json")]
    command.append(table(setup, "times.csv", ["t"], times))
    if start > 0:
        values = zip(system.states, system.starts[start], strict=True)
        command += ["--from", ",".join(f"{state}={value}" for state, value in values)]
    text = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)
    lines = list(csv.DictReader(text.splitlines()))[len(system.states) :]

    def inside(values: Array, prefix: str) -> float:
        lower, upper = (
            np.array([float(line[prefix + end] or "nan") for line in lines])
            for end in ("lower", "upper")
        )
        return float(np.mean((lower <= values) & (values <= upper)))

    return [inside(measured, ""), inside(truth, "curve_")]


def coverage(setup: Setup) -> None:
    """At random times: on the trajectory that was measured, and from a start that was not."""
    heading("system", "new measurements", "the curve", "from a new start: measurements", "curve")
    shares = []
    for system in systems_of(setup):
        dynamics(setup, system)
        shares.append([*held(setup, system, 0), *held(setup, system, 1)])
        row(system.name, *shares[-1])
    row("mean", *np.mean(shares, axis=0))
