"""One feature, looked at closely: its points, its tests, and what they rest on."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from dependence.compiled import Floats
from dependence.data.wording import listed, pvalue_text
from dependence.errors import InputError
from dependence.methods.bnnpt import Bnnpt
from dependence.methods.inputs import Target, encode_target
from dependence.methods.knnauc import Knnauc, Splits
from dependence.methods.pair import Pair
from dependence.methods.table import METHODS
from dependence.runner import open_runner
from dependence.studies.analysis import Prepared
from dependence.studies.patterns import patterns, sentence
from dependence.studies.screen import choose_methods, run_methods

_FEW_IN_A_GROUP = 4


@dataclass(frozen=True, eq=False)
class Gene:
    """`x`, `y` and `strata` cover the same samples, in the same order."""

    x: pd.Series
    y: pd.Series
    target: Target
    strata: pd.Series | None = None
    seed: int = 0

    @classmethod
    def of(cls, prepared: Prepared, name: str) -> "Gene":
        """`name` is a feature, or else a numeric column of the sheet."""
        matrix = prepared.matrix
        x = matrix.loc[name] if name in matrix.index else prepared.data.dataset.samples[name]
        return cls(x, prepared.target, prepared.encoded, prepared.strata, prepared.design.seed)

    @classmethod
    def of_values(cls, x: Floats, y: Any) -> "Gene":
        target = pd.Series(y, name="y")
        return cls(pd.Series(x, name="x"), target, encode_target(target))

    @property
    def name(self) -> str:
        return str(self.x.name)

    @cached_property
    def points(self) -> pd.DataFrame:
        """The samples that have both values. For groups, `y` is the position of the label."""
        both = pd.DataFrame({"x": self.x.to_numpy(float), "y": self.target.values}, self.x.index)
        return both[np.isfinite(both.to_numpy()).all(axis=1)]

    @cached_property
    def pair(self) -> Pair:
        return Pair.of(self.x, self.y, self.seed, self.strata)

    @property
    def is_testable(self) -> bool:
        try:
            return self.pair is not None
        except InputError:
            return False

    def flipped(self) -> "Gene":
        """For a numeric target: the same samples with the target across and the gene upward."""
        x = self.y.where(~np.isnan(self.target.values))
        return replace(self, x=x, y=self.x, target=Target(self.x.to_numpy(float), "numeric", ()))

    def description(self) -> str:
        found = patterns(self.x.to_frame().T, self.y, strata=self.strata).iloc[0]
        pattern, group, effect = found
        return sentence(self.name, pattern, group, effect, self.target, str(self.y.name))

    def weights(self, mtry: int | None = None) -> tuple[Floats, Floats, Floats]:
        """The points in ascending order of x, and the weight that BNNPT has each give to each."""
        row = self.pair.batch.ordered().only(0)
        return row.x[0], row.y[0], Bnnpt(mtry=mtry).weights(row, self.pair.batch)

    def fitted(self) -> tuple[Floats, Floats]:
        """BNNPT's prediction of the target at each distinct x."""
        x, y, weights = self.weights()
        fit = pd.Series(weights @ y).groupby(x).mean()
        return fit.index.to_numpy(), fit.to_numpy()

    def splits(self, **params: Any) -> Splits:
        """knnAUC's splits, with the samples in ascending order of x."""
        test, batch = self.pair.prepare(METHODS["knnauc"], **params), self.pair.batch
        assert isinstance(test, Knnauc)
        return test.classify(batch.ordered(), batch)

    def roc_curves(self, **params: Any) -> list[tuple[Floats, Floats]]:
        """For each of knnAUC's splits, the false and the true positive rates."""
        splits = self.splits(**params)
        return [_roc_curve(scores, splits.positive[0]) for scores in splits.scores[0]]

    def fragility(self, method: str) -> str | None:
        """A warning, if one or two samples hold over half of the evidence, measured as log p."""
        batch, (x, y) = self.pair.batch, (self.pair.batch.x()[0], self.pair.batch.y()[0])
        suspects = set(np.argsort(x)[[0, 1, -2, -1]])
        if batch.kind == "numeric":
            suspects |= {0, 1, batch.n - 2, batch.n - 1}
        else:
            suspects |= set(
                np.flatnonzero(np.bincount(_codes(y))[_codes(y)] <= _FEW_IN_A_GROUP)[:6]
            )
        drops = [drop for size in (0, 1, 2) for drop in combinations(sorted(suspects), size)]
        values = np.tile(x, (len(drops), 1))
        for row, drop in enumerate(drops):
            values[row, list(drop)] = np.nan
        # Only a large change matters here, so the Pearson III curve will do.
        rough = {"permutations": 0} if METHODS[method].has_null_curve else {}
        masked = replace(batch, values=values, rows=np.arange(len(drops)), alone=False)
        with open_runner() as runner:
            runs = run_methods(masked, choose_methods({method: rough}), runner)[2]
        pvalue = np.nan_to_num(runs[method].outcome.pvalue, nan=1.0)
        lost = (pvalue > max(np.sqrt(pvalue[0]), 0.001)) & (pvalue[0] < 0.01)
        if not lost.any():
            return None
        worst = min(np.flatnonzero(lost).tolist(), key=lambda row: (len(drops[row]), -pvalue[row]))
        names = [str(self.x.index[self.pair.positions[place]]) for place in drops[worst]]
        return (
            f"{METHODS[method].label}'s result rests on {listed(names)}: without "
            f"{'it' if len(names) == 1 else 'them'}, p is about {pvalue_text(pvalue[worst])}."
        )


def _codes(values: Floats) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def _roc_curve(scores: Floats, positive: np.ndarray) -> tuple[Floats, Floats]:
    """Infinite scores mark the training samples."""
    held_out = np.isfinite(scores)
    level, labels = _codes(-scores[held_out]), positive[held_out]
    false, true = (np.append(0.0, np.bincount(level, own).cumsum()) for own in (~labels, labels))
    return false / false[-1], true / true[-1]
