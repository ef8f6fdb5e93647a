"""Groups, templates, `estimate` and `next`, on simulated experiments."""

import csv
import json
import resource
import subprocess
from typing import Any

import numpy as np
import sympy
from harness import Array, Setup, heading, row
from laws import Law, read_laws

NOISE = 0.05  # of the target's standard deviation
SIZES = [5, 6, 7, 8, 9, 10, 12, 14, 17, 22, 29, 38, 50, 65, 85, 110]


def call(setup: Setup, *arguments: object) -> str:
    command = [str(word) for word in (setup.build / "sympost", *arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def fit(setup: Setup, names: list[str], x: Array, y: Array, proposals: int, *flags: str) -> Any:
    """The first formula. The result stays in result.json."""
    data, result = setup.table("experiment.csv", names, x, y), setup.file("result.json")
    work = ["--evaluations", proposals, "--threads", setup.threads, "--seed", setup.contest.seed]
    call(setup, "fit", data, "--json", result, *work, *flags)
    return json.loads(result.read_text())["formulas"][0]


def groups(setup: Setup) -> None:
    random = np.random.default_rng(setup.contest.seed)
    heading("groups of 8 rows", "processor seconds for 5,000 proposals", "first formula")
    for count in (10, 100) if setup.quick else (10, 100, 1000):
        x, group = np.tile(np.geomspace(0.3, 30, 8), count), np.repeat(np.arange(count), 8)
        y = random.normal(10, 2, count)[group] * x / (3 + x) + random.normal(0, 0.2, len(x))
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        first = fit(setup, ["x", "run"], np.c_[x, group], y, 5000, "--group", "run")
        row(count, resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before, first["form"])


def true_quantities(law: Law) -> dict[str, float]:
    x = np.linspace(*law.ranges[0], 100_001)
    y = sympy.lambdify(law.names, law.parse(law.formula))(x)
    sides = np.sign(y - (y[0] + y[-1]) / 2)
    truths = {"area": np.trapezoid(y, x), "slope": np.gradient(y, x)[50_000]}
    if abs(y[-1] - y[0]) > np.ptp(y) / 2:
        truths["where"] = x[np.argmax(sides != sides[0])]
    if y.max() > max(y[0], y[-1]) + np.ptp(y) / 10:
        truths |= {"peak": x[y.argmax()], "peak_height": y.max()}
    return truths


def estimates(setup: Setup) -> None:
    random = np.random.default_rng(setup.contest.seed)
    held: dict[str, list[bool]] = {}
    laws = [law for law in read_laws(setup.contest.laws) if len(law.names) == 1]
    for law in laws[: 1 if setup.quick else None]:
        (low, high), truths = law.ranges[0], true_quantities(law)
        for rows in (12, 12, 30, 30):
            x = np.linspace(low, high, rows)
            y = sympy.lambdify(law.names, law.parse(law.formula))(x)
            fit(setup, law.names, x, y + random.normal(0, NOISE * y.std(), rows), 10_000)
            asked = ["--where=50%", "--peak", f"--area={low}:{high}", f"--slope={(low + high) / 2}"]
            printed = call(setup, "estimate", setup.file("result.json"), *asked)
            for line in csv.DictReader(printed.splitlines()):
                if (name := line["quantity"]) in truths:
                    lower, upper = (float(line[end] or "nan") for end in ("lower", "upper"))
                    # A line's half-way point is certain, and the truth's grid is not exact.
                    slack = 2e-5 * (high - low) * (name == "where")
                    held.setdefault(name, []).append(lower - slack <= truths[name] <= upper + slack)
    heading("quantity", "experiments", "90% intervals that hold the truth")
    for name, hits in [*held.items(), ("all", sum(held.values(), []))]:
        row(name, len(hits), float(np.mean(hits)))


def halving(rows: int) -> Array:
    """Shares of a range, of which any first few are about evenly spaced (van der Corput)."""
    later = [int(f"{i:b}"[::-1], 2) / 2 ** i.bit_length() for i in range(1, rows - 1)]
    return np.array([0, 1, *later])


def rows_needed(setup: Setup, law: Law, design: str) -> int:
    """Until the law is first with 90%, or else the last size. All designs begin with the same
    measurements. With several inputs, random rows stand in for even ones."""
    random = np.random.default_rng([setup.contest.seed, *law.name.encode()])
    curve = sympy.lambdify(law.names, law.parse(law.formula))

    def even(rows: int) -> Array:
        return np.linspace(*law.ranges.T, rows) if len(law.names) == 1 else law.sample(rows, 1)[0]

    def measure(x: Array) -> Array:
        return np.asarray(curve(*x.T) + random.normal(0, sigma, len(x)))

    def further(have: int, size: int) -> Array:
        if design == "next":
            offered = setup.table("offered.csv", law.names, even(200), np.zeros(len(even(200))))
            plan = call(setup, "next", setup.file("result.json"), offered, "--count", size - have)
            return np.loadtxt(plan.splitlines()[1:], delimiter=",", ndmin=2)[:, :-1]
        if len(law.names) > 1:
            return even(size)[have:]
        return np.asarray(law.ranges[0, 0] + np.ptp(law.ranges) * halving(size)[have:, None])

    sigma = NOISE * curve(*even(200).T).std()
    x = even(SIZES[0])
    y = measure(x)
    for size in SIZES:
        if size > len(y) and design == "afresh":
            x = even(size)
            y = measure(x)
        elif size > len(y):
            more = further(len(y), size)
            x, y = np.r_[x, more], np.r_[y, measure(more)]
        first = fit(setup, law.names, x, y, 5000, "--linearise")
        if first["probability"] >= 0.9 and law.matches(first["formula"]):
            break
    return size


def planning(setup: Setup) -> None:
    heading("law", "rows, even and afresh", "rows, halving the gaps", "rows, by next")
    needs = []
    for law in read_laws(setup.contest.laws)[: 1 if setup.quick else None]:
        needs.append([rows_needed(setup, law, design) for design in ("afresh", "halving", "next")])
        row(law.name, *needs[-1])
    even, planned = np.array(needs)[:, :2], np.array(needs)[:, 2:]
    row("next over that, median", *np.median(planned / even, axis=0), "")
    row("geometric mean", *np.exp(np.log(planned / even).mean(axis=0)), "")


def true_template(law: Law) -> str | None:
    """The law with a hole for the part that is nearest to half of it, and free constants."""
    whole = law.parse(law.formula)
    parts = [p for p in sympy.preorder_traversal(whole) if p.free_symbols and p.args and p != whole]
    if not parts:
        return None
    part = min(parts, key=lambda p: abs(p.count_ops() - whole.count_ops() / 2))
    if whole.count(part) > 1:
        return None
    hole = sympy.Function("hole")(*sorted(part.free_symbols, key=str))
    frame = whole.xreplace({part: hole})
    names = {n: sympy.Symbol(f"free{k}") for k, n in enumerate(sorted(frame.atoms(sympy.Float)))}
    return str(frame.xreplace(names))


def templates(setup: Setup) -> None:
    outcomes = []
    for law in read_laws(setup.contest.laws)[: 3 if setup.quick else None]:
        if (template := true_template(law)) is None:
            continue
        x, y = law.simulate(200, setup.contest.noise, setup.contest.seed)
        found = [
            law.matches(fit(setup, law.names, x, y, 20_000, *flags)["formula"])
            for flags in ([], [f"--template={template}"])
        ]
        if not found[1]:
            print(f"{'lost' if found[0] else 'missed'} with {template}: {law.name}", flush=True)
        outcomes.append(tuple(found))
    heading("at 20,000 proposals", "laws", "found with a template")
    for name, plain in (("found without", True), ("missed without", False)):
        row(name, sum(first == plain for first, _ in outcomes), outcomes.count((plain, True)))
