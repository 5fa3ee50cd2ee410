"""Strata and covariates, from their names in a sample sheet. Each comes with its note."""

from collections.abc import Sequence

import pandas as pd

from dependence.data import column_type
from dependence.data.names import Finder
from dependence.data.wording import listed, some
from dependence.errors import InputError
from dependence.studies.covariates import regress_out


def sheet_column(samples: pd.DataFrame, name: str) -> pd.Series:
    if not (found := Finder(samples.columns).exactly(name)):
        columns = f"It has: {some(samples.columns, 12)}" if samples.size else "No sheet was given"
        raise InputError(f"The sample sheet has no column named {name}. {columns}.")
    return samples[found[0]]


def strata_column(samples: pd.DataFrame, name: str | None) -> tuple[pd.Series | None, list[str]]:
    if not name:
        return None, []
    strata = sheet_column(samples, name)
    return strata, [f"Samples were permuted only within each {strata.name}."]


def without_covariates(
    matrix: pd.DataFrame, samples: pd.DataFrame, names: Sequence[str], seed: int
) -> tuple[pd.DataFrame, list[str]]:
    if not names:
        return matrix, []
    columns = [sheet_column(samples, name) for name in names]
    for column in columns:
        if column_type(column) != "numeric":
            raise InputError(f"A covariate must be a number. Use {column.name} as strata instead.")
    covariates = pd.concat(columns, axis=1)
    note = f"The linear effect of {listed(covariates)} was taken out of each feature."
    return regress_out(matrix, covariates, seed=seed), [note]
