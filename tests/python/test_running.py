"""A fit among threads, signals and processes."""

import multiprocessing
import os
import signal
import threading
import time

import numpy as np
import pytest
from joblib import Parallel, delayed

import sympost

X = np.linspace(1, 5, 20)
Y = np.sqrt(X) + 0.01 * np.sin(40 * X)
LONG = 100  # seconds, which no test waits for


def leader(seed: int) -> str:
    return sympost.fit(X, Y, evaluations=200, seed=seed, threads=2).best.text


def test_ctrl_c_from_another_thread_returns_what_was_found() -> None:
    searching = threading.Event()

    def interrupt() -> None:
        searching.wait()
        time.sleep(0.05)
        os.kill(os.getpid(), signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    found = sympost.fit(X, Y, seconds=LONG, progress=lambda _: searching.set())
    assert found.diagnostics["interrupted"]
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


def test_other_threads_run_during_a_fit() -> None:
    """`score` never calls back into Python, and here it waits for a file that Python writes."""
    os.mkfifo("rows.csv")

    def write() -> None:
        with open("rows.csv", "w") as pipe:
            time.sleep(0.05)
            pipe.write("x,y\n1,2\n2,4.1\n3,5.9\n")

    threading.Thread(target=write, daemon=True).start()
    assert sympost.score("rows.csv", "a*x").diagnostics["rows"] == 3


def test_a_progress_function_stops_a_fit_or_fails_it() -> None:
    assert sympost.fit(X, Y, seconds=LONG, progress=lambda _: False).diagnostics["interrupted"]
    with pytest.raises(ZeroDivisionError):
        sympost.fit(X, Y, seconds=LONG, progress=lambda _: 1 / 0)


def test_progress_on_a_terminal(
    capsys: pytest.CaptureFixture[str], monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr("sympost._progress.QUIET_SECONDS", 0)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    leader(1)
    shown = capsys.readouterr().err
    assert shown.startswith("\rsearching") and shown.endswith("\r\033[K")


def test_forks_and_threads_agree() -> None:
    expected = [leader(1), leader(2)]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(leader, [1, 2]).get(LONG) == expected
    assert Parallel(2, prefer="threads")(delayed(leader)(seed) for seed in [1, 2]) == expected
