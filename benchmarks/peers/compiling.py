"""The processor time to compile programs that use parts of the library, beside plain Eigen."""

import os
import resource
import subprocess

from harness import ROOT, Setup, heading, row

PROGRAMS = {
    "plain Eigen: a Gaussian process by hand": "benchmarks/peers/units/plain_eigen.cpp",
    "`GaussianProcess`": "benchmarks/peers/units/gaussian_process.cpp",
    "`HMC` with R-hat and ESS": "examples/library/custom_potential.cpp",
    "a caller of a fit that is compiled elsewhere": "examples/project/main.cpp",
    "`sympost.hpp` and a whole fit": "examples/library/first_fit.cpp",
}


def run(setup: Setup) -> None:
    command = [os.environ.get("CXX", "g++"), "-std=c++20", "-O2", "-fopenmp", "-c"]
    command += [f"-I{ROOT}/include", "-I/usr/include/eigen3", "-o", str(setup.file("unit.o"))]
    heading("program", "seconds", "ratio")
    times = []
    for name, path in list(PROGRAMS.items())[: 2 if setup.quick else None]:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run([*command, ROOT / path], check=True)
        times.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
        row(name, times[-1], times[-1] / times[0])
