"""Bayesian symbolic regression: which formulas could be behind these data?

    posterior = sympost.fit(frame, target="y", seconds=3)

Keywords follow the flags of the program, which `sympost fit --help` lists.
"""

from typing import TYPE_CHECKING

from ._commands import dynamics, fit, load, score
from ._formulas import Constant, Formula, System
from ._posterior import Posterior, SystemPosterior
from ._program import SympostWarning
from ._progress import Progress

__all__ = [
    "Constant",
    "Formula",
    "Posterior",
    "Progress",
    "SymbolicRegressor",
    "SympostWarning",
    "System",
    "SystemPosterior",
    "dynamics",
    "fit",
    "load",
    "score",
]

if TYPE_CHECKING:
    from ._estimator import SymbolicRegressor

    __version__: str
else:

    def __getattr__(name: str) -> object:
        """What is slow to import waits until it is used."""
        if name == "SymbolicRegressor":
            from ._estimator import SymbolicRegressor

            return SymbolicRegressor
        if name == "__version__":
            from ._program import run

            return run(["--version"]).output.split()[1].rstrip(",")
        raise AttributeError(f"module 'sympost' has no attribute {name!r}")
