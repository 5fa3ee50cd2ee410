"""Summaries that show whether samples are comparable."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from dependence.errors import InputError


class Components(NamedTuple):
    """The samples' scores in columns PC1, PC2…, and the share of variance along each."""

    scores: pd.DataFrame
    explained: pd.Series


def sample_quantiles(
    matrix: pd.DataFrame, levels: Sequence[float] = (0.05, 0.25, 0.5, 0.75, 0.95)
) -> pd.DataFrame:
    """A row for each sample and a column for each level, over the sample's finite values."""
    result = np.full((matrix.shape[1], len(levels)), np.nan)
    for at, values in enumerate(matrix.to_numpy(np.float64).T):
        if len(finite := np.sort(values[np.isfinite(values)])):
            positions = np.multiply(levels, len(finite) - 1)
            result[at] = np.interp(positions, np.arange(len(finite)), finite)
    return pd.DataFrame(result, matrix.columns, list(levels))


def pca(matrix: pd.DataFrame, *, components: int = 2, features: int = 2000) -> Components:
    """Principal components of the samples, from the most variable features, centred only.

    A missing value stands at its feature's mean. Components past the data's rank are zero.
    """
    from scipy.linalg import eigh

    values = matrix.to_numpy(np.float64)
    is_known = np.isfinite(values)
    centred = np.where(is_known, values, 0)
    centred -= centred.sum(axis=1, keepdims=True) / np.maximum(is_known.sum(axis=1), 1)[:, None]
    centred *= is_known
    spread = np.einsum("ij,ij->i", centred, centred)
    if not spread.any():
        raise InputError("No feature varies between the samples, so there are no components.")
    top = centred[np.argsort(-spread, kind="stable")[:features]]

    # Both products have the same eigenvalues, and the smaller is cheaper.
    is_tall = len(top) >= top.shape[1]
    product = top.T @ top if is_tall else top @ top.T
    found = min(components, len(product))
    variances, vectors = eigh(product, subset_by_index=(len(product) - found, len(product) - 1))
    variances, vectors = np.maximum(variances[::-1], 0), vectors[:, ::-1]
    scores = vectors * np.sqrt(variances) if is_tall else top.T @ vectors
    # An eigenvector's sign is arbitrary; fixing it keeps the picture from flipping.
    scores *= np.sign(scores[np.abs(scores).argmax(axis=0), range(found)])
    names = [f"PC{number + 1}" for number in range(components)]
    return Components(
        pd.DataFrame(scores, matrix.columns, names[:found]).reindex(columns=names, fill_value=0.0),
        pd.Series(variances / product.trace(), names[:found]).reindex(names, fill_value=0.0),
    )
