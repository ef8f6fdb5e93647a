"""Evaluating and fitting the same random formulas on the same simulated rows, on one thread."""

import time
import warnings
from pathlib import Path

import numpy as np
import pyoperon as op
from bingo.symbolic_regression import AGraph
from bingo.symbolic_regression.agraph.agraph import AGraph as ParsedGraph
from harness import Array, Setup, heading, row, seconds_per_call
from numpy.typing import NDArray
from pysips.laplace_nmll import LaplaceNmll

NAMES = ["X1", "X2", "X3"]
FUNCTIONS = ["exp", "log", "sin", "cos", "sqrt"]
NODES = 21


def draw(nodes: int, share_of_functions: float, random: np.random.Generator) -> str:
    if nodes == 1:
        return f"{random.uniform(0.5, 2):.3f}" if random.random() < 0.3 else random.choice(NAMES)
    if nodes == 2 or random.random() < share_of_functions:
        return f"{random.choice(FUNCTIONS)}({draw(nodes - 1, share_of_functions, random)})"
    left = int(random.choice(np.arange(1, nodes - 1, 2)))
    parts = [draw(size, share_of_functions, random) for size in (left, nodes - 1 - left)]
    return f"({parts[0]} {random.choice(list('+-*/'))} {parts[1]})"


class Task:
    """Formulas that hold a constant and stay moderate on the inputs' range."""

    def __init__(self, setup: Setup, rows: int, count: int, share_of_functions: float) -> None:
        random = np.random.default_rng(1)
        self.x = random.uniform(0.5, 3, (rows, 3))
        self.y = self.x[:, 0] * self.x[:, 1] / (1 + self.x[:, 2]) + random.normal(0, 0.01, rows)
        scope = {name: getattr(np, name) for name in FUNCTIONS}
        scope |= dict(zip(NAMES, random.uniform(0.5, 3, (3, 2000)), strict=True))
        self.texts: list[str] = []
        while len(self.texts) < (10 if setup.quick else count):
            text = draw(NODES, share_of_functions, random)
            with np.errstate(all="ignore"):
                values = eval(text, scope) if "X" in text and "." in text else np.inf
            if np.all(np.abs(values) < 1e3):
                self.texts.append(text)
        self.files: list[Path] = [setup.table("rows.csv", NAMES, self.x, self.y)]
        self.files.append(setup.file("formulas.txt"))
        self.files[1].write_text("\n".join(self.texts))

        self.dataset = op.Dataset(np.asfortranarray(np.c_[self.x, self.y]))
        self.range = op.Range(0, rows)
        self.hashes = {variable.Name: variable.Hash for variable in self.dataset.Variables}
        self.trees = [op.InfixParser.Parse(text, self.hashes) for text in self.texts]

    def well_conditioned(self) -> NDArray[np.bool_]:
        """Whether single precision can give a formula's first value, unlike a large angle's sine."""
        scope = {name: getattr(np, name) for name in FUNCTIONS}
        scope |= dict(zip(NAMES, np.outer(self.x[0], [1, 1 + 1e-7]), strict=True))
        with np.errstate(all="ignore"):
            return np.array([np.isclose(*eval(text, scope), 1e-3, 1e-3) for text in self.texts])


def operon_evaluation(task: Task) -> tuple[float, Array]:
    """The quicker of its two ways, and each formula's value on the first row."""
    table = op.DispatchTable()
    out = np.zeros(len(task.trees) * len(task.y), np.float32)

    def one_by_one() -> None:
        for tree in task.trees:
            op.Evaluate(table, tree, task.dataset, task.range)

    def together() -> None:
        op.EvaluateTrees(task.trees, task.dataset, task.range, out, 1)

    seconds = min(seconds_per_call(one_by_one, 0.5), seconds_per_call(together, 0.5))
    return seconds, out[:: len(task.y)].astype(float)


def evaluation(setup: Setup) -> None:
    heading("10⁹ nodes a second", "float", "Operon", "ratio", "portable", "double", "of the limit")
    limit = setup.workload("limits")["sums"][0]
    for kind, share in ("+ − × ÷", 0.0), ("with functions", 0.3):
        for rows, count in (200, 1000), (100_000, 50):
            task = Task(setup, rows, count, share)
            ours = setup.workload("evaluate", *task.files)
            portable = setup.workload("evaluate", *task.files, portable=True)
            seconds, values = operon_evaluation(task)
            for result in ours, portable:
                error = np.abs(result["first_values"] - values) / (1 + np.abs(values))
                assert np.all(error[task.well_conditioned()] < 1e-2), "the tools' values differ"
            nodes = 1e-9 * NODES * rows * len(task.texts)
            rate = nodes / ours["float"][0]
            others = [nodes / portable["float"][0], nodes / ours["double"][0]]
            near = f"{rate * (NODES // 2) / NODES / (1e-9 * limit):.0%}" if share == 0 else ""
            row(
                f"{kind}, {rows:,} rows",
                rate,
                nodes / seconds,
                rate * seconds / nodes,
                *others,
                near,
            )
    print(f"\nThis core adds {limit:.3g} pairs of floats a second, within its first-level cache.")


def operon_fits(task: Task) -> tuple[float, Array]:
    """Its default Levenberg-Marquardt, on the formula's constants and not on variables' weights."""
    problem = op.Problem(task.dataset)
    problem.TrainingRange = problem.TestRange = task.range
    problem.Target = next(each for each in task.dataset.Variables if each.Name == "X4")
    problem.InputHashes = [task.hashes[name] for name in NAMES]
    table, random = op.DispatchTable(), op.RandomGenerator(1)
    optimizer = op.LMOptimizer(table, problem)
    improve = op.CoefficientOptimizer(optimizer)
    trees = []
    for tree in task.trees:
        nodes = tree.Nodes
        for node in nodes:
            node.Optimize = node.IsConstant
        trees.append(op.Tree(nodes).UpdateNodes())
    seconds = seconds_per_call(lambda: [improve(random, tree) for tree in trees], 1)
    curves = [op.Evaluate(improve(random, tree)[0], task.dataset, task.range) for tree in trees]
    return seconds / len(trees), np.sum((np.array(curves) - task.y) ** 2, axis=1)


def pysips_fits(task: Task) -> float:
    score = LaplaceNmll(task.x, task.y)
    texts = [text.replace("X3", "X0").replace("X", "X_") for text in task.texts[:200]]
    graphs = [AGraph() for _ in texts]  # the compiled kind, which reads no text
    for graph, text in zip(graphs, texts, strict=True):
        graph.command_array = ParsedGraph(equation=text).command_array
    began = time.process_time()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for graph in graphs:
            score(graph)
    return (time.process_time() - began) / len(graphs)


def fitting(setup: Setup) -> None:
    """The tools take turns, because a shared machine's speed drifts. Figures are medians."""
    task = Task(setup, 200, 1000, 0.3)
    turns = []
    for _ in range(1 if setup.quick else 5):
        portable = setup.workload("fit", *task.files, portable=True)
        seconds, rss = operon_fits(task)
        ours = setup.workload("fit", *task.files)
        own = [result["seconds"][0] / len(task.texts) for result in (ours, portable)]
        turns.append([*own, seconds, pysips_fits(task)])
    times = np.median(turns, axis=0)
    heading("fits a second, 200 rows", "rate", "sympost's ratio")
    for name, each in zip(["sympost", "portable", "Operon", "PySIPS"], times, strict=True):
        row(name, f"{1 / each:,.0f}", each / times[0])
    closer, further = np.mean(ours["rss"] < 0.99 * rss), np.mean(ours["rss"] > 1.01 * rss)
    print(
        f"\nOur RSS is over 1% below Operon's in {closer:.0%} of fits, and above in {further:.0%}."
    )
