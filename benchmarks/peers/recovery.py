"""Laws recovered from 200 simulated rows with noise, in equal time on equal threads."""

import json
import re
import shutil
import subprocess
import time
from collections import Counter
from pathlib import Path

import numpy as np
from gplearn.genetic import SymbolicRegressor as Gplearn
from harness import Array, Contest, Setup, heading, row
from laws import Law, read_laws
from pyoperon.sklearn import SymbolicRegressor as Operon

ROWS = 200
LEAST_NOISE = 1e-6  # Operon divides by the level that it is told

SOON = 0.1  # seconds
PYSR = ["pysr=0.16.8", "julia=1.9", "scikit-learn<1.6"]  # these need no Julia registry

GPLEARN_FUNCTIONS = {
    "add": "({} + {})".format,
    "sub": "({} - {})".format,
    "mul": "({}*{})".format,
    "div": "({}/{})".format,
    "sqrt": "sqrt(Abs({}))".format,
    "log": "log(Abs({}))".format,
    "sin": "sin({})".format,
    "cos": "cos({})".format,
}


def operon(law: Law, x: Array, y: Array, contest: Contest, threads: int) -> list[str]:
    """Its choice, and then its Pareto front. It is told the noise level, to choose by."""
    model = Operon(
        allowed_symbols="add,sub,mul,div,exp,log,sin,cos,sqrt,square,pow,constant,variable",
        objectives=["r2", "length"],
        optimizer_iterations=5,
        max_length=30,
        tournament_size=3,
        generations=10**6,
        max_evaluations=10**12,
        uncertainty=[max(contest.noise, LEAST_NOISE) * y.std()],
        max_time=contest.seconds,
        n_threads=threads,
        random_state=contest.seed,
    ).fit(x, y)
    trees = [model.model_, *(entry["tree"] for entry in model.pareto_front_)]
    return [model.get_model_string(tree, 16, law.names).replace("^", "**") for tree in trees]


def gplearn(law: Law, x: Array, y: Array, contest: Contest, threads: int) -> str:
    """Its penalty on length is in the target's unit, so it gets a target of unit spread."""
    model = Gplearn(
        function_set=list(GPLEARN_FUNCTIONS),
        n_jobs=threads,
        warm_start=True,
        random_state=contest.seed,
    )
    began, generations = time.monotonic(), 0
    while time.monotonic() - began < contest.seconds:
        generations += 1
        model.set_params(generations=generations).fit(x, y / y.std())
    stack: list[str] = []
    for node in reversed(model._program.program):
        if isinstance(node, int):
            stack.append(law.names[node])
        elif isinstance(node, float):
            stack.append(f"({node})")
        else:
            stack.append(GPLEARN_FUNCTIONS[node.name](*[stack.pop() for _ in range(node.arity)]))
    return f"{y.std()}*{stack[0]}"


def run_pysr(setup: Setup, tables: list[Path]) -> None:
    """All in one process, so that Julia compiles once."""
    place, contest = setup.build / "pysr", setup.contest
    if not place.exists():
        subprocess.check_call(
            ["micromamba", "create", "-yq", "-p", place, "-c", "conda-forge", *PYSR]
        )
    worker = Path(__file__).with_name("pysr_worker.py")
    words = [worker, contest.seconds, setup.threads, contest.seed, *tables]
    command = ["micromamba", "run", "-p", place, "python", "-W", "ignore", *words]
    subprocess.check_call(list(map(str, command)), stdin=subprocess.DEVNULL)


def table_of(law: Law, setup: Setup) -> Path:
    contest, name = setup.contest, f"law-{law.name}.csv"
    if contest.data:
        return Path(shutil.copy(contest.data / f"{law.name}.csv", setup.file(name)))
    return setup.table(name, law.names, *law.simulate(ROWS, contest.noise, contest.seed))


def ask(tool: str, law: Law, data: Path, setup: Setup) -> dict[str, list[str]]:
    """The tool's columns of the table, each with the formulas of which any may be the law."""
    contest = setup.contest
    table = np.loadtxt(data, delimiter=",", skiprows=1)
    task = (law, table[:, :-1], table[:, -1], contest, setup.threads)
    if tool == "operon":
        choice, *front = operon(*task)
        return {"Operon": [choice], "Operon's whole front": front}
    if tool == "gplearn":
        return {"gplearn": [gplearn(*task)]}
    if tool == "pysr":
        texts = json.loads(data.with_suffix(".json").read_text())
        choice, *front = (re.sub(r"\bx(\d+)", lambda x: law.names[int(x[1])], t) for t in texts)
        return {"PySR": [choice], "PySR's whole front": front}
    seconds = SOON if tool == "sympost-soon" else contest.seconds
    units = ["--units", law.units] if tool == "sympost-units" else []
    work = ["--time", seconds, "--threads", setup.threads, "--seed", contest.seed]
    fit = setup.fit(data, *work, *units)
    return {f"sympost in {seconds} s{' with units' if units else ''}": [fit.formula]}


def run(setup: Setup) -> None:
    contest = setup.contest
    laws = read_laws(contest.laws)[: 2 if setup.quick else None]
    totals: Counter[str] = Counter()
    answers: dict[str, dict[str, list[str]]] = {}
    tables = [table_of(law, setup) for law in laws]
    if "pysr" in contest.tools:
        run_pysr(setup, tables)
    for law, data in zip(laws, tables, strict=True):
        answers[law.name] = {}
        for tool in contest.tools:
            answers[law.name] |= ask(tool, law, data, setup)
        hits = {tool: any(map(law.matches, texts)) for tool, texts in answers[law.name].items()}
        if not totals:
            heading("law", *hits)
        totals.update({tool: int(hit) for tool, hit in hits.items()})
        row(law.name, *("found" if hit else "-" for hit in hits.values()))
        setup.file("formulas.json").write_text(json.dumps(answers, indent=1))
    row(f"of {len(laws)}, in {contest.seconds} s", *totals.values())
