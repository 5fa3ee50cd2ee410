"""Tests that see only ranks, so that all the features of a screen can share one null."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from dependence.compiled import Floats, Integers, kernel
from dependence.methods.batch import Batch
from dependence.methods.method import Outcome, Parameter
from dependence.null.sources import Pvalues
from dependence.runner import Runner

SHARED_PERMUTATIONS = Parameter(
    "permutations",
    "How many random permutations make the null. Empty scales it with the number of features.",
    None,
    1,
    100_000_000,
)

_CELLS_PER_JOB = 100_000


@dataclass(frozen=True, kw_only=True)
class RankTest(ABC):
    """Large values of `statistics` are evidence.

    A lone feature is permuted as it is. In a screen, a feature's tied and missing samples take
    random places in its order: that gives every feature the null of an untied one, exactly.
    """

    permutations: int | None = None

    cost: ClassVar[float]
    fewest_permutations: ClassVar[int]
    permutations_per_feature: ClassVar[float]

    @abstractmethod
    def statistics(self, x_group: Integers, y_group: Integers, counts: Integers) -> Floats:
        """The statistic of each row, whose samples are in ascending order of `x_group`."""

    def run(self, batch: Batch, runner: Runner) -> Outcome:
        targets, target_of = np.unique(_groups(batch.y()), axis=0, return_inverse=True)
        permutations = self.permutations or max(
            self.fewest_permutations, int(self.permutations_per_feature * len(batch) / len(targets))
        )
        if batch.focus is not None and self.permutations is None:
            permutations = min(permutations, int(100 / batch.focus))
        measuring, *permuting = runner.parts([len(batch)] + [permutations] * len(targets))
        observed, compared, log_least = batch.in_chunks(self._measure, measuring, self.cost)
        x_group = batch.ordered().only(0).x_group[0] if batch.alone else np.arange(batch.n)
        size = max(1, int(_CELLS_PER_JOB / (batch.n * self.cost)))
        blocks = [
            (start, min(size, permutations - start)) for start in range(0, permutations, size)
        ]
        reaching = np.empty(len(batch))
        for index, (target, share) in enumerate(zip(targets, permuting, strict=True)):
            work = partial(self._permuted, x_group, target, batch.seed)
            null = np.sort(np.concatenate(share.map(work, blocks)))
            mine = np.broadcast_to(target_of == index, len(batch))
            reaching[mine] = permutations - np.searchsorted(null, compared[mine] - 1e-11)
        detail = "" if batch.alone else " (one set for all features, with ties in random order)"
        pvalues = Pvalues.counted(reaching, permutations, detail).at_least(np.exp(log_least))
        return Outcome.of(observed, pvalues)

    def _measure(self, batch: Batch) -> Floats:
        """The statistic, the value to compare with the null, and the least possible log p."""
        rows = batch.ordered()
        observed = self.statistics(rows.x_group, rows.y_group, rows.n)
        compared = observed.copy()
        irregular = np.flatnonzero(rows.x_group.max(axis=1) < batch.n - 1)
        if len(irregular) and not batch.alone:
            targets, seeds = _groups(batch.y()), batch.seeds(rows.key)
            untied = _untied(rows.x_group, rows.sample, rows.n, targets, seeds)
            compared[irregular] = self._against(np.arange(batch.n), untied[irregular])
        least = rows.bounds()[0]
        return np.array([observed, compared, least])

    def _permuted(
        self, x_group: Integers, target: Integers, seed: int, block: tuple[int, int]
    ) -> Floats:
        start, count = block
        shuffled = np.tile(target, (count, 1))
        np.random.default_rng([seed, start]).permuted(shuffled, axis=1, out=shuffled)
        return self._against(x_group, shuffled)

    def _against(self, x_group: Integers, targets: Integers) -> Floats:
        count, n = targets.shape
        return self.statistics(np.tile(x_group, (count, 1)), targets, np.full(count, n))


def _groups(ascending: Floats) -> Integers:
    return np.cumsum(np.diff(ascending, prepend=ascending[:, :1]) > 0, axis=1)


@kernel
def _untied(
    x_group: Integers, sample: Integers, counts: Integers, targets: Integers, seeds: Integers
) -> Integers:
    """The whole target in each feature's order, with tied and missing samples placed at random."""
    untied = np.empty(x_group.shape, np.int64)
    for row, n in enumerate(counts):
        np.random.seed(seeds[row])
        order, is_missing, first = untied[row], np.ones(x_group.shape[1], np.bool_), 0
        for i in range(n):
            first = first if x_group[row, i] == x_group[row, first] else i
            place = first + int(np.random.random() * (i - first + 1))
            order[i], order[place] = order[place], sample[row, i]
            is_missing[sample[row, i]] = False
        for column in range(len(order)):
            if is_missing[column]:
                place = int(np.random.random() * (n + 1))
                for i in range(n, place, -1):
                    order[i] = order[i - 1]
                order[place], n = column, n + 1
        for i, column in enumerate(order):
            order[i] = targets[min(row, len(targets) - 1), column]
    return untied
