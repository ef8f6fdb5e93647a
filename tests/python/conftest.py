import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pytest

import sympost

ROOT = Path(__file__).parents[2]


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("filterwarnings", "ignore::sympost.SympostWarning")


@pytest.fixture(scope="session")
def data() -> Path:
    return ROOT / "examples/data"


@pytest.fixture(autouse=True)
def own_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def program() -> Callable[..., str]:
    """Runs the program of the same build, and gives what it prints."""

    def run(*arguments: object) -> str:
        words = [os.environ["SYMPOST_PROGRAM"], *map(str, arguments)]
        return subprocess.run(words, check=True, capture_output=True, text=True).stdout

    return run


@pytest.fixture(scope="session")
def doses(data: Path) -> pd.DataFrame:
    return pd.read_csv(data / "dose_response.csv")


@pytest.fixture(scope="session")
def posterior(doses: pd.DataFrame) -> sympost.Posterior:
    return sympost.fit(doses, "response", evaluations=300, seed=3)
