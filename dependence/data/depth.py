"""Recognise raw counts, and take sequencing depth out of them."""

import hashlib
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
ValueKind = Literal["counts", "genotypes", "measurements"]

# Fewer features than this say little about depth, and scores or ratings seldom pass this value.
_LEAST_FEATURES = 10
_LEAST_TOP_COUNT = 11
# A sample this many times shallower than the shallow quarter of any group sets no common depth.
_SHALLOW_FACTOR = 3
_TRACKING_LEVEL = 0.05


def value_kind(matrix: pd.DataFrame) -> ValueKind:
    """Whether a matrix holds raw counts, allele counts (0, 1, 2), or anything else."""
    values = matrix.to_numpy(np.float64)
    if not values.size or not np.fmin.reduce(values, axis=None) >= 0:
        return "measurements"
    top = np.fmax.reduce(values, axis=None)
    positive = np.count_nonzero(values > 0)
    fractional = np.count_nonzero(values > np.floor(values))
    if top <= 2 and not fractional:
        return "genotypes"
    # RSEM and Salmon share out some reads, so a part of their counts are fractions.
    is_whole = (
        top >= _LEAST_TOP_COUNT if not fractional else top >= 1000 and 2 * fractional < positive
    )
    return (
        "counts" if is_whole and top < 2**53 and len(values) >= _LEAST_FEATURES else "measurements"
    )


def effective_depths(counts: Floats) -> Floats:
    """Total counts, corrected by the median ratio of well-read genes.

    Otherwise a few abundant genes that differ between groups would shift all the others.
    """
    totals = np.nansum(counts, axis=0)
    is_read = totals > 0
    shares = counts[:, is_read] / totals[is_read]
    usual = shares.mean(axis=1)
    # The median of small counts is biased, and more so in shallow samples.
    is_steady = (usual * np.quantile(totals[is_read], 0.1) >= 20) & (
        (shares > 0).mean(axis=1) > 0.9
    )
    if is_steady.sum() >= 50:
        ratios = np.median(shares[is_steady] / usual[is_steady, None], axis=0)
        if (ratios > 0).any():
            totals[is_read] *= ratios / np.median(ratios[ratios > 0])
    return totals


def _quantile_bins(values: pd.Series, bins: int) -> pd.Series:
    return (values.rank() - 0.5) * bins // len(values)


def groups_of(target: pd.Series) -> pd.Series:
    """A target's classes, or its quarters when it is a measurement."""
    is_measured = pd.api.types.is_numeric_dtype(target) and target.nunique() > 4
    return _quantile_bins(target, 4) if is_measured else target.astype("str")


def tracks_target(depths: pd.Series, target: pd.Series) -> bool:
    """Whether depth differs with the target in level, spread or shape.

    The bar is low on purpose: needless thinning costs some reads, but a miss costs the level.
    """
    from scipy import stats

    groups = groups_of(target)
    if groups.nunique() < 2 or depths.nunique() < 2:
        return False
    ranks = depths.rank()
    table = pd.crosstab(_quantile_bins(depths, round(len(depths) ** 0.5)), groups)
    pvalues = [stats.chi2_contingency(table).pvalue]
    for scores in (ranks, (ranks - ranks.mean()).abs()):
        if scores.nunique() > 1:
            pvalues.append(stats.kruskal(*(own for _, own in scores.groupby(groups))).pvalue)
    if pd.api.types.is_numeric_dtype(target):
        pvalues.append(stats.spearmanr(ranks, target.rank()).pvalue)
    return any(pvalue < _TRACKING_LEVEL for pvalue in pvalues)


def common_depth(depths: pd.Series, target: pd.Series | None) -> float:
    """The lowest depth that is not an outlier. A whole group is never an outlier."""
    if target is not None and depths[target.index].any():
        depths = depths[target.index]
    else:
        target = pd.Series("all", depths.index)
    depths = depths[depths > 0]
    shallow = depths.groupby(groups_of(target)).quantile(0.25, interpolation="higher").min()
    return float(depths[depths >= shallow / _SHALLOW_FACTOR].min())


def thinned(counts: Floats, depths: pd.Series, depth: float, seed: int) -> Floats:
    """Keep each read with the chance that brings its sample to ``depth``; shallower are missing."""
    result = np.full(counts.shape, np.nan, order="F")
    for at, (sample, own) in enumerate(depths.items()):
        if own >= depth:
            # Seeding by ID gives a sample the same draw wherever it stands.
            digest = hashlib.sha256(f"{seed} {sample}".encode()).digest()
            random = np.random.default_rng(int.from_bytes(digest))
            is_known = ~np.isnan(counts[:, at])
            reads = np.rint(counts[is_known, at]).astype(np.int64)
            result[is_known, at] = random.binomial(reads, depth / own)
    return result
