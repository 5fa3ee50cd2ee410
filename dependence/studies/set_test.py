"""GRV for one gene set, over a grid of distances."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from dependence.caching import cached_property
from dependence.compiled import Flags, Floats, Integers
from dependence.distances import Block
from dependence.errors import InputError
from dependence.methods.batch import join
from dependence.methods.matrices import Comparison, Side
from dependence.null import cauchy
from dependence.null.moments import moments
from dependence.null.pvalues import Engine
from dependence.runner import Runner

_CAUCHY_EXCESS = 0.45

# Above this the Pearson III values settle a set. Below, its smallest p-values are refined until
# they carry this share of the combination; far below, where only log p matters, one is enough.
_SETTLED, _SHARE, _FAR = 0.1, 0.6, 1e-12


class Grid(NamedTuple):
    """First-block distances in rows, second-block ones in columns. NaN where one is undefined."""

    statistic: Floats
    pvalue: Floats
    refined: Flags
    combined: float
    largest: float
    note: str


@dataclass(frozen=True, eq=False)
class SetTest:
    blocks: tuple[Floats, Floats]  # samples × features
    distances: tuple[tuple[str, ...], tuple[str, ...]]
    codes: Integers | None  # the samples' strata
    seed: int

    @cached_property
    def _blocks(self) -> list[Block]:
        return [Block(values) for values in self.blocks]

    def distance(self, block: int, name: str) -> Floats:
        return self._blocks[block].distance(name)

    def comparison(self, first: str, second: str) -> Comparison:
        a, b = (Side.of(self.distance(*chosen), "grv") for chosen in enumerate((first, second)))
        return Comparison("grv", a, b, self.codes, self.seed)

    def run(self) -> Grid:
        (rows, row_notes), (columns, column_notes) = self._sides(0), self._sides(1)
        shape = tuple(map(len, self.distances))
        statistic, pvalue, refined = (
            np.full(shape, np.nan),
            np.full(shape, np.nan),
            np.zeros(shape, bool),
        )
        note = " ".join(dict.fromkeys(row_notes + column_notes))
        if not rows or not columns:
            return Grid(statistic, pvalue, refined, np.nan, np.nan, note)
        cells = [(i, j) for i in rows for j in columns]
        tests = [Comparison("grv", rows[i], columns[j], self.codes, self.seed) for i, j in cells]
        summary, scale = join([test.summary for test in tests])
        where = tuple(np.array(cells).T)
        curve = summary.pearson3(moments(summary.a, summary.b))
        rough = np.maximum(curve, np.exp(summary.log_least))
        statistic[where] = scale.apply(summary.observed)
        pvalue[where], refined[where] = self._refine(tests, rough, where[1])
        combined = cauchy.combine(pvalue[where][:, None], _CAUCHY_EXCESS)[0]
        return Grid(statistic, pvalue, refined, combined, np.nanmax(pvalue), note)

    def _sides(self, block: int) -> tuple[dict[int, Side], list[str]]:
        sides, notes, by_name = {}, [], {}
        for place, name in enumerate(self.distances[block]):
            name = "simple_matching" if name == "hamman" else name  # the very same GRV
            try:
                if name not in by_name:
                    by_name[name] = Side.of(self.distance(block, name), "grv")
                sides[place] = by_name[name]
            except InputError as reason:
                notes.append(str(reason))
        return sides, notes

    def _refine(
        self, tests: list[Comparison], rough: Floats, columns: Integers
    ) -> tuple[Floats, Flags]:
        """Sample the tails that decide the two combined p-values.

        Tests that share their second distance have much the same tail, so one test's correction
        to log p serves its whole column, and is the first guess for the other columns.
        """
        pvalue, own, covered = rough.copy(), np.zeros(len(rough), bool), np.zeros(len(rough), bool)

        def refine(index: int) -> None:
            test = tests[index]
            engine = Engine(test.summary[0], lambda _: test.problem, self.seed)
            found, column = engine.pvalues(Runner()).pvalue[0], columns == columns[index]
            power = np.log(found) / min(np.log(rough[index]), -1e-9)
            # The error of Pearson III grows with depth, so shallower tests get less of it.
            depth = np.minimum(np.log(rough) / min(np.log(rough[index]), -1e-9), 1.0)
            moved = ~own & (column | ~covered)
            pvalue[moved] = np.maximum(rough ** (1 + (power - 1) * depth), 1e-300)[moved]
            pvalue[index], own[index], covered[column] = found, True, True

        while len(pvalue) / (1 / pvalue).sum() < _SETTLED:
            weights = pvalue.min() / pvalue
            enough = 1e-9 if pvalue.min() < _FAR else _SHARE
            if weights[covered].sum() >= enough * weights.sum():
                break
            refine(int(np.where(covered, np.inf, pvalue).argmin()))
        while pvalue.max() < _SETTLED and not own[pvalue.argmax()]:
            refine(int(pvalue.argmax()))
            if covered[pvalue.argmax()]:
                break
        return pvalue, own


def contributions(values: pd.DataFrame, other: Side, codes: Integers | None = None) -> pd.Series:
    """The RV coefficient of each column of `values` alone with the other block, largest first.

    `codes` numbers the samples' strata, within which the columns are centred.
    """
    means = values.mean() if codes is None else values.groupby(codes).transform("mean")
    centred = (values - means).fillna(0.0).to_numpy()
    inner = np.einsum("if,if->f", centred, other.form.between @ centred)
    norms = np.maximum((centred**2).sum(axis=0), 1e-300) * other.form.shape.norm
    return pd.Series(inner / norms, values.columns).sort_values(ascending=False)
