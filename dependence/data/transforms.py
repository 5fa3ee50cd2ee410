"""The transforms that can stand between a file and a test."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from dependence.data import depth
from dependence.data.matching import match_ids, unique_ids
from dependence.data.wording import counted, some
from dependence.errors import InputError


class Transformed(NamedTuple):
    """The new matrix, with the old one's labels; the transform applied; and a sentence on it."""

    matrix: pd.DataFrame
    name: str
    note: str


@dataclass(frozen=True)
class Transform:
    label: str
    help: str
    apply: Callable[[pd.DataFrame, pd.Series | None, int], Transformed]


def transform(
    matrix: pd.DataFrame, name: str = "auto", *, target: pd.Series | None = None, seed: int = 0
) -> Transformed:
    """Apply one of ``TRANSFORMS`` to a matrix with features in rows.

    ``target``, matched by sample ID, lets "auto" see whether sequencing depth goes with it.
    """
    if name not in TRANSFORMS:
        raise InputError(f"There is no transform {name}. Choose from: {', '.join(TRANSFORMS)}.")
    try:
        numbers = matrix.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The matrix must hold only numbers: {error}") from error
    return TRANSFORMS[name].apply(numbers, target, seed)


def _auto(matrix: pd.DataFrame, target: pd.Series | None, seed: int) -> Transformed:
    kind = depth.value_kind(matrix)
    if kind != "counts":
        seen = "look like genotypes" if kind == "genotypes" else "do not look like raw counts"
        return Transformed(matrix, "none", f"The values {seen}, and are used as they are.")
    counts = _Counts(matrix, target)
    reason = "These look like raw counts."
    if counts.target is not None and any(
        depth.tracks_target(measure[counts.target.index], counts.target)
        for measure in (counts.totals, counts.depths)
    ):
        result, reason = counts.thin(seed), f"{reason} Sequencing depth goes with the target."
    else:
        result = counts.log_cpm()
    return result._replace(note=f"{reason} {result.note}")


def _none(matrix: pd.DataFrame, target: pd.Series | None, seed: int) -> Transformed:
    return Transformed(matrix, "none", "The values are used as they are.")


def _log2(matrix: pd.DataFrame, target: pd.Series | None, seed: int) -> Transformed:
    _refuse_negatives(matrix)
    return Transformed(_log2_plus_one(matrix), "log2", "Each value x became log2(x + 1).")


def _ranks(matrix: pd.DataFrame, target: pd.Series | None, seed: int) -> Transformed:
    note = "Each feature's values became their ranks among the samples, with ties kept."
    return Transformed(matrix.rank(axis=1), "ranks", note)


def _log2_plus_one(values: pd.DataFrame) -> pd.DataFrame:
    return np.log1p(values) / np.log(2)


def _refuse_negatives(matrix: pd.DataFrame) -> None:
    if (matrix.to_numpy() < 0).any():
        raise InputError(
            "This transform cannot take negative values. The data may already be on a log "
            "scale: choose the transform none."
        )


class _Counts:
    """Counts sorted by ID, so that neither sums nor draws depend on the order they came in."""

    def __init__(self, matrix: pd.DataFrame, target: pd.Series | None) -> None:
        _refuse_negatives(matrix)
        values = matrix.to_numpy()
        if not (values > 0).any() or (values >= 2**53).any():
            raise InputError("This transform needs finite counts, with some above zero.")
        samples = np.array(unique_ids(matrix.columns, "the data"))
        self.matrix = matrix
        self.order = np.ix_(matrix.index.astype("str").argsort(kind="stable"), samples.argsort())
        self.values = np.asfortranarray(values[self.order])
        self.totals = pd.Series(np.nansum(self.values, axis=0), np.sort(samples))
        self.depths = pd.Series(depth.effective_depths(self.values), self.totals.index)
        self.target = None
        if target is not None:
            match = match_ids(self.totals.index, target.index, names=("the data", "the target"))
            self.target = target.iloc[match.right].set_axis(self.totals.index[match.left]).dropna()

    def log_cpm(self) -> Transformed:
        note = "Each count became log2(counts per million + 1)."
        shares = self.values / self.totals.where(self.totals > 0).to_numpy()
        return self._result(shares, "log-cpm", note, self.totals == 0, "with no reads")

    def thin(self, seed: int) -> Transformed:
        common = depth.common_depth(self.depths, self.target)
        note = (
            f"Reads were dropped at random until every sample had about {common:,.0f}, "
            "and each count then became log2(counts per million + 1)."
        )
        # One divisor for all: each sample's own total would split equal counts by sample.
        shares = depth.thinned(self.values, self.depths, common, seed) / common
        return self._result(shares, "thin", note, self.depths < common, "with too few reads")

    def _result(
        self, shares: depth.Floats, name: str, note: str, is_left_out: pd.Series, why: str
    ) -> Transformed:
        if len(left_out := is_left_out.index[is_left_out]):
            note += (
                f" Treated {counted(len(left_out), 'sample')} {why} as missing: {some(left_out)}."
            )
        values = np.empty(shares.shape)
        values[self.order] = shares * 1e6
        restored = pd.DataFrame(values, self.matrix.index, self.matrix.columns, copy=False)
        return Transformed(_log2_plus_one(restored), name, note)


def _log_cpm(matrix: pd.DataFrame, target: pd.Series | None, seed: int) -> Transformed:
    return _Counts(matrix, None).log_cpm()


def _thin(matrix: pd.DataFrame, target: pd.Series | None, seed: int) -> Transformed:
    if depth.value_kind(matrix) != "counts" and (matrix % 1 > 0).any(axis=None):
        raise InputError(
            "Thinning drops reads, so it needs raw counts. These are not whole numbers."
        )
    return _Counts(matrix, target).thin(seed)


TRANSFORMS = {
    "auto": Transform(
        "Automatic",
        "Raw counts become log-CPM, thinned first if depth goes with the target; the rest is kept.",
        _auto,
    ),
    "none": Transform("None", "Use the values as they are.", _none),
    "log2": Transform("Log2", "log2(x + 1), for intensities, TPM or FPKM.", _log2),
    "log-cpm": Transform(
        "Log-CPM", "log2(counts per million + 1), for counts of similar depth.", _log_cpm
    ),
    "ranks": Transform("Ranks", "Rank each feature across the samples, to tame outliers.", _ranks),
    "thin": Transform(
        "Thin to equal depth", "Drop reads at random until depths agree, then take log-CPM.", _thin
    ),
}
