"""Laws recovered from 200 simulated rows with 1% of noise, in equal time on equal threads."""

import json
import time
from collections import Counter

import numpy as np
from gplearn.genetic import SymbolicRegressor as Gplearn
from harness import Array, Setup, heading, row
from laws import Law, read_laws
from pyoperon.sklearn import SymbolicRegressor as Operon

NOISE = 0.01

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


def operon(law: Law, x: Array, y: Array, seconds: int, threads: int) -> list[str]:
    """Its choice, and then its Pareto front. It is told the noise level, to choose by."""
    model = Operon(
        allowed_symbols="add,sub,mul,div,exp,log,sin,cos,sqrt,square,pow,constant,variable",
        objectives=["r2", "length"],
        optimizer_iterations=5,
        max_length=30,
        tournament_size=3,
        generations=10**6,
        max_evaluations=10**12,
        uncertainty=[NOISE * y.std()],
        max_time=seconds,
        n_threads=threads,
        random_state=1,
    ).fit(x, y)
    trees = [model.model_, *(entry["tree"] for entry in model.pareto_front_)]
    return [model.get_model_string(tree, 16, law.names).replace("^", "**") for tree in trees]


def gplearn(law: Law, x: Array, y: Array, seconds: int, threads: int) -> str:
    """Its penalty on length is in the target's unit, so it gets a target of unit spread."""
    model = Gplearn(
        function_set=list(GPLEARN_FUNCTIONS), n_jobs=threads, warm_start=True, random_state=1
    )
    began, generations = time.monotonic(), 0
    while time.monotonic() - began < seconds:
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


def run(setup: Setup) -> None:
    laws, seconds = (read_laws(setup.laws)[:2], 1) if setup.quick else (read_laws(setup.laws), 10)
    totals: Counter[str] = Counter()
    answers = {}
    for law in laws:
        if setup.data:
            data = setup.data / f"{law.name}.csv"
        else:
            data = setup.table("law.csv", law.names, *law.simulate(200, NOISE, 1))
        table = np.loadtxt(data, delimiter=",", skiprows=1)
        task = (law, table[:, :-1], table[:, -1], seconds, setup.threads)
        ours = [setup.fit(data, "--time", t, "--threads", setup.threads) for t in (seconds, 1)]
        choice, *front = operon(*task)
        answers[law.name] = {
            "sympost": [ours[0].formula],
            "sympost in 1 s": [ours[1].formula],
            "Operon": [choice],
            "Operon's whole front": front,
            "gplearn": [gplearn(*task)],
        }
        hits = {tool: any(map(law.matches, texts)) for tool, texts in answers[law.name].items()}
        if not totals:
            heading("law", *hits)
        totals.update({tool: int(hit) for tool, hit in hits.items()})
        row(law.name, *("found" if hit else "-" for hit in hits.values()))
        setup.file("formulas.json").write_text(json.dumps(answers, indent=1))
    row(f"of {len(laws)}, in {seconds} s", *totals.values())
