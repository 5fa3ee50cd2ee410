"""Find the genes and pathways that a correlation misses."""

from importlib import import_module
from typing import Any

from dependence.errors import Cancelled, InputError

__version__ = "0.1.0"

# Public names load on first use, so that `dependence --help` need not wait for numba and pandas.
_HOMES = {
    "single": "bnnpt canova combined dcor grv hhg hoeffding hsic kendall knnauc ks logistic mantel "
    "mic pearson spearman xi",
    "distances": "distance",
    "cluster": "connect",
    "records.analysis_file": "open_analysis save_analysis",
    "records.tables": "write_table",
    "methods.result": "Result",
    "simulate.shapes": "Scenario",
    "studies.analysis": "Analysis Design Prepared",
    "studies.canberra": "compare_cohorts",
    "studies.covariates": "regress_out",
    "studies.pathways": "Pathways pathways",
    "studies.patterns": "patterns",
    "studies.power": "matrix_power power samples_needed",
    "studies.screen": "Screen screen",
    "studies.thresholds": "Threshold",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}

__all__ = ["Cancelled", "InputError", *_HOME_OF]


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'dependence' has no attribute {name!r}")
    return getattr(import_module(f"dependence.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
