"""The one table of methods. The pickers, the command line and the reports are built from it."""

from dependence.errors import InputError
from dependence.methods import (
    bnnpt,
    canova,
    combined,
    correlations,
    dcor,
    hhg,
    hoeffding,
    hsic,
    knnauc,
    ks,
    logistic,
    mic,
    xi,
)
from dependence.methods.method import Method

METHODS = {
    method.name: method
    for method in (
        bnnpt.METHOD,
        knnauc.METHOD,
        combined.METHOD,
        correlations.PEARSON,
        correlations.SPEARMAN,
        correlations.KENDALL,
        dcor.METHOD,
        canova.METHOD,
        hoeffding.METHOD,
        mic.METHOD,
        hsic.METHOD,
        hhg.METHOD,
        xi.METHOD,
        ks.METHOD,
        logistic.METHOD,
        bnnpt.REVERSED,
    )
}


def method_named(name: object) -> Method:
    key = str(name).strip().lower()
    if key not in METHODS:
        raise InputError(f"There is no method called {name!r}. Choose from {', '.join(METHODS)}.")
    return METHODS[key]
