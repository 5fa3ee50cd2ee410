"""Chatterjee's xi, as the mean over the orders of tied values."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from dependence.compiled import Floats, Integers, kernel
from dependence.methods.adjacency import adjacency_form, adjacency_shape
from dependence.methods.batch import Batch, Ordered
from dependence.methods.chain import Chain
from dependence.methods.distance_sums import closeness_form, closeness_shape
from dependence.methods.method import (
    MOST_SAMPLES_FOR_MATRICES,
    ORDERED_TARGET,
    PERMUTATIONS,
    Method,
    Outcome,
)
from dependence.methods.quadratic import Measured
from dependence.methods.ranks import ranks
from dependence.methods.target_forms import distinct
from dependence.null import rank_steps, sources
from dependence.null.forms import LowRank, Problem
from dependence.null.scale import Scale
from dependence.null.sources import Pvalues
from dependence.runner import Runner


@dataclass(frozen=True, kw_only=True)
class Xi(Chain):
    """T = −2·Σ |r[i+1] − r[i]|, for the target's ranks r in the feature's order.

    Xi is one less that sum over its mean under permutation.
    """

    cost = 0.5

    def problem(self, row: Ordered, batch: Batch) -> Problem:
        groups = row.y_group[0]
        levels = distinct(groups, ranks(row.y_group, row.n, 1.0)[0])
        if len(levels) == 2:
            factor = np.array([[0.0], [np.sqrt(2 * (levels[1] - levels[0]))]])
            return Problem(adjacency_form(row, 2), LowRank(groups, factor))
        return Problem(adjacency_form(row, 2), closeness_form(groups, levels))

    def roundings(self, batch: Batch, levels: list[int]) -> list[tuple[int, int]]:
        """A numeric target can still be rounded."""
        return [(batch.n, own) for own in levels[:1] if batch.kind == "numeric"]

    def exactly(self, batch: Batch, runner: Runner) -> Outcome | None:
        if batch.kind != "numeric" or batch.n > rank_steps.MOST_SAMPLES:
            return super().exactly(batch, runner)
        measuring, counting = runner.parts([1, 1])
        steps, n, tied = batch.in_chunks(_steps_and_ties, measuring)
        designs = (n * batch.n + tied) * ((tied > 0) & rank_steps.is_quick(n, tied))
        parties = [np.flatnonzero(designs == design) for design in np.unique(designs) if design]
        jobs = [
            partial(rank_steps.chances_of_as_few, n[p[0]], tied[p[0]], steps[p]) for p in parties
        ]
        pvalues = np.full(len(batch), np.nan)
        for party, chances in zip(parties, counting.run(jobs, together=3), strict=True):
            pvalues[party] = chances
        return Outcome.of(1 - 3 * steps / (n**2 - 1), Pvalues.of(pvalues, sources.EXACT))

    def compared(self, target: Floats) -> Floats:
        return np.array([np.searchsorted(row, row, side="right") for row in target])

    def from_changes(self, changes: Floats, rows: Ordered) -> Floats:
        ones = rows.y_group.sum(axis=1)
        return 1 - changes * rows.n / (2 * ones * (rows.n - ones))

    def measure(self, rows: Ordered, batch: Batch) -> Measured:
        values, rising = _steps(rows.x_group, rows.y_group, rows.n)
        a, b = adjacency_shape(rows, 2), closeness_shape(rising, rows.n)
        return Measured.of(-2 * values, a, b)

    def scale(self, measured: Measured) -> Scale:
        mean = measured.a.level * measured.b.level
        return Scale.of(-1 / np.where(mean < 0, mean, -np.inf), offset=1.0)


def _steps_and_ties(batch: Batch) -> tuple[Floats, Integers, Integers]:
    """For each feature: its sum of rank steps, its samples, and how many share its lowest value.

    The last is 0 if there is any other tie, in the feature or in the target.
    """
    rows, each = batch.ordered(), np.arange(len(batch))
    tied = rows.n - rows.x_group[each, rows.n - 1]
    is_plain = (rows.x_group[each, tied - 1] == 0) & (rows.y_group.max(axis=1) == rows.n - 1)
    return _steps(rows.x_group, rows.y_group, rows.n)[0][0], rows.n, tied * is_plain


@kernel
def _steps(x_group: Integers, y_group: Integers, counts: Integers) -> tuple[Floats, Floats]:
    """The mean sum of rank steps for each pairing and row, and the target's ranks in order."""
    values, rising = np.empty((3, len(counts))), np.zeros(x_group.shape)
    paired = np.empty((3, x_group.shape[1]))
    for row, n in enumerate(counts):
        rank, starts = np.zeros(n, np.int64), np.full(x_group[row, n - 1] + 3, n)
        for i in range(n - 1, -1, -1):
            rank[y_group[row, i]] += 1
            starts[x_group[row, i]] = i
        below = 0
        for group in range(n):
            for i in range(below, below + rank[group]):
                rising[row, i] = below + rank[group]
            rank[group] = below = below + rank[group]
        for i in range(n):
            a = x_group[row, i]
            paired[0, i], paired[1, i] = rank[y_group[row, i]], rising[row, i]
            paired[2, i] = rising[row, n - starts[a + 1] + i - starts[a]]
        for pairing in range(3):
            r, total = paired[pairing], 0.0  # ascending within each tie
            for a in range(len(starts) - 2):
                first, second, end = starts[a], starts[a + 1], starts[a + 2]
                size, others = second - first, end - second
                if size == 1 and others == 1:
                    total += abs(r[second] - r[first])
                    continue
                # size − 1 steps within the tie, and one to the next, each between a random pair.
                j, below_sum, whole = second, 0.0, r[second:end].sum()
                for i in range(first, second):
                    total += 2 * r[i] * (2 * (i - first) - size + 1) / size
                    while j < end and r[j] < r[i]:
                        j, below_sum = j + 1, below_sum + r[j]
                    across = whole - 2 * below_sum + r[i] * (2 * (j - second) - others)
                    total += across / (size * max(others, 1))
            values[pairing, row] = total
    return values, rising


METHOD = Method(
    name="xi",
    label="Chatterjee's xi",
    description="How nearly the target is a function of the feature, from 0 to 1.",
    statistic="ξ",
    targets=ORDERED_TARGET,
    citation="Chatterjee (2021), A new coefficient of correlation. J Am Stat Assoc 116, 2009.",
    make=Xi,
    honours_strata=True,
    parameters=(PERMUTATIONS,),
    most_samples=MOST_SAMPLES_FOR_MATRICES,
    cost=0.05,
)
