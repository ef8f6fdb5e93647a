"""HMC beside CmdStan, both at their defaults and from the same starts. ArviZ judges both."""

import json
import os
import resource
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import arviz
import numpy as np
from harness import ROOT, Array, Setup, heading, row
from moments import Moments, reference
from scipy import stats

CHAINS, DRAWS, STAN_WARM_UP = 4, 1000, 1000
MIXED = 1.05  # a bound on the worst R-hat of all runs


@dataclass(frozen=True)
class Run:
    draws: Array  # [chain, draw, dimension]
    gradients: float  # after warm-up
    all_gradients: float
    seconds: float  # of the processor, with warm-up
    divergences: float


class Tally:
    """One sampler's runs on one posterior."""

    def __init__(self, runs: list[Run], truth: Moments) -> None:
        def each(function: str, draws: Array, **options: str) -> Array:
            dataset = arviz.convert_to_dataset(draws)
            return np.asarray(getattr(arviz, function)(dataset, **options)["x"])

        # The least of all coordinates' bulk and tail sizes, summed over the runs.
        effective = sum(
            min(each("ess", run.draws, method=part).min() for part in ("bulk", "tail"))
            for run in runs
        )
        self.per_gradient = effective / sum(run.gradients for run in runs)
        self.per_any_gradient = effective / sum(run.all_gradients for run in runs)
        self.per_second = effective / sum(run.seconds for run in runs)
        self.r_hat = max(each("rhat", run.draws).max() for run in runs)
        self.divergences = sum(run.divergences for run in runs) / len(runs)
        # The worst error of any mean or variance in all runs together, in standard errors.
        mean, variance = truth
        pooled = (np.concatenate([run.draws for run in runs]) - mean) / np.sqrt(variance)
        self.error = max(
            (np.abs(values.mean(axis=(0, 1))) / each("mcse", values)).max()
            for values in (pooled, pooled**2 - 1)
        )


def build_stan(setup: Setup, cmdstan: str) -> Path:
    source = ROOT / "benchmarks/peers/posteriors.stan"
    copy = setup.file(source.name).resolve()
    if not copy.exists() or copy.read_text() != source.read_text():
        shutil.copy(source, copy)
    program = copy.with_suffix("")
    subprocess.check_call(["make", "-s", "-C", cmdstan, program], stdout=subprocess.DEVNULL)
    return program


def run_stan(setup: Setup, program: Path, metric: str, seed: int) -> Run:
    command: list[str | Path] = [program, "sample", "save_warmup=1", f"num_chains={CHAINS}"]
    command += ["algorithm=hmc", f"metric={metric}", "random", f"seed={seed}"]
    command += ["data", f"file={setup.file('data.json')}", f"init={setup.file('start.json')}"]
    command += ["output", f"file={setup.file('stan.csv')}", "sig_figs=12", "refresh=0"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    subprocess.run(command, check=True, capture_output=True)
    seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
    files = [setup.file(f"stan_{chain + 1}.csv") for chain in range(CHAINS)]
    table = np.array([np.loadtxt(file, delimiter=",", comments=["#", "lp__"]) for file in files])
    steps, divergent, first_parameter = 4, 5, 7  # columns
    kept = table[:, STAN_WARM_UP:]
    return Run(
        kept[..., first_parameter:],
        kept[..., steps].sum(),
        table[..., steps].sum(),
        seconds,
        kept[..., divergent].sum(),
    )


def run_ours(setup: Setup, number: int, seed: int) -> Run:
    ours = setup.workload("hmc", str(number), str(seed))
    totals = (ours[key][0] for key in ("gradients", "all_gradients", "seconds", "divergences"))
    return Run(ours["draws"].reshape(CHAINS, DRAWS, -1), *totals)


def run(setup: Setup) -> None:
    if "CMDSTAN" not in os.environ:
        print("Set CMDSTAN to CmdStan's folder, as activating conda-forge's cmdstan does.")
        return
    program = build_stan(setup, os.environ["CMDSTAN"])
    given = setup.workload("posteriors")
    names = [key.removesuffix(".start") for key in given if key.endswith(".start")]
    seeds = [setup.contest.seed + i for i in range(1 if setup.quick else 5)]
    print("\nEach cell has sympost, Stan, and Stan with a dense metric.")
    measures = {
        "per_gradient": "effective draws a gradient",
        "per_any_gradient": "with warm-up",
        "per_second": "a second",
    }
    heading("posterior", *measures.values(), "worst error", "worst R-hat", "divergences a run")
    tallies = []
    for number, name in enumerate(names):
        start = given[f"{name}.start"]
        y = given.get(f"{name}.y", np.zeros(1))
        inputs = given.get(f"{name}.inputs", y).reshape(len(y), -1)
        noise = given.get(f"{name}.noise", [1.0])[0]
        low, high = given[f"{name}.ranges"].reshape(-1, 2).T
        data = {"which": number + 1, "D": len(start), "N": len(y), "K": inputs.shape[1]}
        arrays = {"inputs": inputs, "y": y, "noise": noise, "low": low, "high": high}
        setup.file("data.json").write_text(json.dumps(data | arrays, default=np.ndarray.tolist))
        setup.file("start.json").write_text(json.dumps({"b": start.tolist()}))
        truth = reference(name, inputs, y, noise)
        three = [Tally([run_ours(setup, number, seed) for seed in seeds], truth)]
        for metric in ("diag_e", "dense_e"):
            three.append(Tally([run_stan(setup, program, metric, seed) for seed in seeds], truth))
        tallies.append(three)
        cells = [
            " / ".join(f"{getattr(tally, field):.4g}" for tally in three)
            for field in (*measures, "error", "r_hat", "divergences")
        ]
        row(name, *cells)

    heading("sympost's ratio, as a geometric mean", "posteriors", *measures.values())
    mixed = [three for three in tallies if three[1].r_hat < MIXED]
    for where, chosen in (("", tallies), (", where Stan mixes", mixed)):
        for label, peer in (("to Stan", 1), ("to Stan with a dense metric", 2)):
            ratios = [[getattr(t[0], m) / getattr(t[peer], m) for m in measures] for t in chosen]
            row(label + where, len(chosen), *stats.gmean(ratios))
