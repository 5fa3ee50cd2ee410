"""Turn what users pass into checked arrays, matched by sample ID."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dependence.compiled import Floats, Integers, kernel
from dependence.data.matching import Match, match_ids
from dependence.errors import InputError
from dependence.methods.batch import ROUNDING, Batch, Kind
from dependence.methods.method import FEWEST_SAMPLES

MOST_CLASSES = 100

# Sixth powers of values outside this range would overflow or vanish.
SMALLEST_SPREAD, LARGEST_SIZE = 1e-22, 1e22


@dataclass(frozen=True, eq=False)
class Target:
    values: Floats  # numbers, or the position of each sample's label; NaN where missing
    kind: Kind
    labels: tuple[str, ...]  # the groups in order; empty for a number


def as_series(values: Any, name: str) -> pd.Series:
    if isinstance(values, pd.Series):
        return values
    try:
        return pd.Series(values)
    except (ValueError, TypeError):
        raise InputError(f"{name} must be one column of values, a value for each sample.") from None


def as_numbers(values: Any, name: str) -> Floats:
    """A float64 array, with NaN for what is missing."""
    try:
        if np.iscomplexobj(values):
            raise TypeError("complex numbers have no order")
        if isinstance(values, pd.DataFrame | pd.Series):
            plain = all(isinstance(t, np.dtype) and t.kind in "biuf" for t in set(_dtypes(values)))
            return values.to_numpy(float) if plain else values.astype("Float64").to_numpy(float)
        return np.asarray(values, dtype=float)
    except (ValueError, TypeError) as error:
        raise InputError(f"{name} must hold only numbers ({error}).") from None


def _dtypes(values: pd.DataFrame | pd.Series) -> Any:
    return values.dtypes if isinstance(values, pd.DataFrame) else [values.dtype]


def encode_target(target: pd.Series, name: str = "The target") -> Target:
    """Numbers stay numbers. Text and categories are groups, and never become a scale."""
    target = target.infer_objects()
    if target.dtype.kind in "mMc":
        raise InputError(f"{name} must be groups or numbers. Give dates as days from a start.")
    if pd.api.types.is_numeric_dtype(target) and not pd.api.types.is_bool_dtype(target):
        values = as_numbers(target, name)
        values = np.where(np.isfinite(values), values, np.nan)
        levels = np.unique(values[~np.isnan(values)])
        labels = tuple(f"{level:g}" for level in levels) if len(levels) == 2 else ()
        kind: Kind = "binary" if labels else "numeric"
    else:
        named = target if target.dtype != object else target.map(str, na_action="ignore")
        codes, levels = pd.factorize(named, sort=True)
        values, labels = np.where(codes < 0, np.nan, codes), tuple(map(str, levels))
        kind = "binary" if len(labels) == 2 else "classes"
    present = int((~np.isnan(values)).sum())
    if present < FEWEST_SAMPLES:
        raise InputError(f"{name} has {present} values; a test needs at least {FEWEST_SAMPLES}.")
    if len(levels) < 2 or (not labels and np.ptp(levels) <= ROUNDING * np.abs(levels).max()):
        raise InputError(f"{name} is the same in every sample, so nothing can depend on it.")
    if len(labels) > min(MOST_CLASSES, present - 1):
        raise InputError(
            f"{name} has {len(labels):,} different labels among {present:,} samples, so it looks "
            f"like an ID. Choose a column of numbers, or of up to {MOST_CLASSES} groups."
        )
    if np.nanmax(np.abs(values)) > LARGEST_SIZE or np.nanstd(values) < SMALLEST_SPREAD:
        raise InputError(f"{name} has values too large or too small to work with. Rescale it.")
    return Target(values, kind, labels)


def pair_up(left: Any, right: Any, sizes: tuple[int, int], names: tuple[str, str]) -> Match:
    """Match two indexes by ID. If either is None, the samples pair up by position."""
    if left is not None and right is not None:
        return match_ids(left, right, names=names)
    if sizes[0] != sizes[1]:
        raise InputError(
            f"There are {sizes[0]:,} samples in {names[0]} and {sizes[1]:,} in {names[1]}, and "
            "no IDs to match them by."
        )
    return Match(np.arange(sizes[0]), np.arange(sizes[0]))


def stratum_codes(strata: Any, ids: Any, size: int) -> Integers:
    """A number for the stratum of each of `size` samples, or −1 where it has none."""
    if strata is None:
        return np.zeros(size, np.int64)
    own_ids = strata.index if isinstance(strata, pd.Series) else None
    labels = as_series(strata, "The strata").map(str, na_action="ignore").astype(object)
    match = pair_up(ids, own_ids, (size, len(labels)), ("the data", "the strata"))
    codes = np.full(size, -1, np.int64)
    codes[match.left] = pd.factorize(labels.iloc[match.right], sort=True)[0]
    return codes


def with_strata(batch: Batch, codes: Integers) -> Batch:
    if len(set(zip(codes, batch.target[0], strict=True))) == len(set(codes)):
        raise InputError(
            "The target is the same throughout each stratum, so the two are wholly confounded: no "
            "test can tell them apart. Choose other strata, or none."
        )
    return replace(batch, strata=codes)


def census(batch: Batch) -> Integers:
    """For each feature: its number of values, and the index of its `OBSTACLES` entry."""
    return _census(batch.x(), batch.y())


OBSTACLES = np.array(
    [
        "",
        f"fewer than {FEWEST_SAMPLES} samples have a value",
        "it is constant: the same in every sample",
        "the target is the same in all the samples that have a value",
        "its values are too large or too small to work with",
    ],
    dtype=object,
)


@kernel
def _census(x: Floats, y: Floats) -> Integers:
    found = np.zeros((2, len(x)), np.int64)
    for row in range(len(x)):
        own_y, n, low, high = y[min(row, len(y) - 1)], 0, np.inf, -np.inf
        first, last = 0.0, 0.0
        for i in range(x.shape[1]):
            value = x[row, i]
            if value == value:
                first, last = first if n else own_y[i], own_y[i]
                n, low, high = n + 1, min(low, value), max(high, value)
        size, found[0, row] = max(abs(low), abs(high)), n
        if n < FEWEST_SAMPLES:
            found[1, row] = 1
        elif high - low <= ROUNDING * size:
            found[1, row] = 2
        elif first == last:
            found[1, row] = 3
        elif size > LARGEST_SIZE or high - low < SMALLEST_SPREAD:
            found[1, row] = 4
    return found
