"""The processor time to compile programs that use the library, and to rebuild after an edit."""

import os
import resource
import shutil
import subprocess
import time
from pathlib import Path

from harness import ROOT, Setup, heading, row

UNITS = "benchmarks/peers/units"
COMPILED = ["-DSYMPOST_COMPILED", "-DEIGEN_MAX_ALIGN_BYTES=64", "-DEIGEN_MAX_STATIC_ALIGN_BYTES=64"]
PROGRAMS = [
    ("three lines of Eigen", f"{UNITS}/three_lines.cpp", []),
    ("`api.hpp` and a fit, with `sympost::compiled`", f"{UNITS}/compiled_fit.cpp", COMPILED),
    ("plain Eigen: a Gaussian process by hand", f"{UNITS}/plain_eigen.cpp", []),
    ("`GaussianProcess`", f"{UNITS}/gaussian_process.cpp", []),
    ("`HMC` with R-hat and ESS", "examples/library/custom_potential.cpp", []),
    ("header-only: a caller of a fit that is in another file", "examples/project/main.cpp", []),
    ("header-only: `sympost.hpp` and a fit", "examples/library/first_fit.cpp", []),
]
EDITED = ["search/island.hpp", "search/search.hpp"]


def processor_seconds(*command: str | Path) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def compile_programs(setup: Setup) -> None:
    command = [os.environ.get("CXX", "g++"), "-std=c++20", "-O2", "-fopenmp", "-c"]
    command += [f"-I{ROOT}/include", "-I/usr/include/eigen3", "-o", str(setup.file("unit.o"))]
    heading("program", "seconds", "ratio")
    times = []
    for name, path, flags in PROGRAMS[: 2 if setup.quick else None]:
        times.append(processor_seconds(*command, *flags, ROOT / path))
        row(name, times[-1], times[-1] / times[0])


def rebuild_program(setup: Setup) -> None:
    """Works on a copy, so that no other build sees its headers change."""
    source = setup.file("rebuilt")
    shutil.rmtree(source, ignore_errors=True)
    for folder in "cmake", "examples", "include":
        shutil.copytree(ROOT / folder, source / folder)
    shutil.copy(ROOT / "CMakeLists.txt", source)
    options = ["-GNinja", "-DSYMPOST_BUILD_TESTS=OFF", "-DSYMPOST_BUILD_BENCHMARKS=OFF"]
    processor_seconds("cmake", "-S", source, "-B", source / "build", *options)
    heading("building the program", "seconds", "processor seconds")
    for header in [None, *EDITED]:
        if header:
            (source / "include/sympost" / header).touch()
        start = time.monotonic()
        used = processor_seconds(
            "ninja", "-C", source / "build", f"-j{setup.threads}", "sympost-program"
        )
        name = f"after an edit of `{header}`" if header else "from nothing"
        row(name, time.monotonic() - start, used)


def run(setup: Setup) -> None:
    compile_programs(setup)
    if not setup.quick:
        rebuild_program(setup)
