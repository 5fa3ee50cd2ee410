"""Regress numeric covariates out of features."""

import zlib

import numpy as np
import pandas as pd

from dependence.compiled import Floats
from dependence.errors import InputError
from dependence.methods.inputs import as_numbers, pair_up
from dependence.methods.method import FEWEST_SAMPLES

# A feature's lowest value is a floor, such as "not detected", when it is this much more common
# than the next one.
_FLOOR_RATIO = 3


def regress_out(matrix: pd.DataFrame, covariates: pd.DataFrame, *, seed: int = 0) -> pd.DataFrame:
    """Each row of `matrix` less its linear fit on `covariates`, which has a row for each sample.

    The rows keep their means. Samples that lack a covariate become missing.

    Subtracting a fit from tied values would line them up by the covariate, and these tests would
    see that as a pattern. So values at a feature's floor stay as they are, and other ties are
    first spread at random over the gap that rounding closed.
    """
    covariates = pd.DataFrame(covariates)
    names = ("the matrix's columns", "the covariates")
    match = pair_up(matrix.columns, covariates.index, (0, 0), names)
    design = as_numbers(covariates.iloc[match.right], "A covariate")
    known = np.isfinite(design).all(axis=1)
    columns, design = match.left[known], design[known]
    order = np.argsort(matrix.columns[columns].astype(str), kind="stable")
    columns, design = columns[order], design[order]
    if len(design) < design.shape[1] + FEWEST_SAMPLES:
        raise InputError(f"Only {len(design)} samples have every covariate, which is too few.")
    design = (design - design.mean(axis=0)) / np.where(
        np.ptp(design, axis=0), design.std(axis=0), 1
    )

    values, adjusted = as_numbers(matrix, "The matrix"), np.full(matrix.shape, np.nan)
    whole_fit = np.linalg.pinv(design)
    for row in range(len(values)):
        x = values[row, columns]
        free = _loosen_ties(x, seed)
        if free.all():
            x -= design @ (whole_fit @ (x - x.mean()))
        elif free.sum() >= design.shape[1] + FEWEST_SAMPLES:
            part = design[free] - design[free].mean(axis=0)
            x[free] -= part @ np.linalg.lstsq(part, x[free] - x[free].mean())[0]
        elif np.isfinite(x).sum() == free.sum():
            x[:] = np.nan  # too few values to fit, and no floor to stand on
        # A feature that the covariates explain wholly leaves nothing but rounding error.
        if free.all() and np.ptp(x) < 1e-9 * np.ptp(values[row, columns]):
            x[:] = x.mean()
        adjusted[row, columns] = x
    return pd.DataFrame(adjusted, matrix.index, matrix.columns, copy=False)


def _loosen_ties(x: Floats, seed: int) -> np.ndarray:
    """Spread the ties of `x` in place. Returns which values take part in the fit."""
    free = np.isfinite(x)
    levels, counts = np.unique(x[free], return_counts=True)
    if len(levels) < 2:
        return np.zeros_like(free)
    if counts[0] > _FLOOR_RATIO * counts[1]:
        free &= x > levels[0]
        levels, counts = levels[1:], counts[1:]
    if counts.max() > 1 and len(levels) > 1:
        rng = np.random.default_rng([seed, zlib.crc32(x.tobytes())])
        step = np.diff(levels).min() if counts.max() < 4 else np.median(np.diff(levels))
        x[free] += step * (rng.random(free.sum()) - 0.5)
    return free
