"""The Heller-Heller-Gorfine test.

Each pair (i, j) draws a ball around i that reaches j, on both axes, and sorts the other samples
into a 2 × 2 table by the balls they fall in. The statistic is the sum of the tables' χ².
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dependence.compiled import Floats, Integers, kernel, summing_kernel
from dependence.methods.batch import Batch, Ordered, join
from dependence.methods.method import ANY_TARGET, Method, Outcome, Parameter
from dependence.null.sources import Pvalues
from dependence.runner import Runner

Places = NDArray[np.uint16]

# Besag and Clifford's rule: stop once this many permutations have reached the observed value.
_ENOUGH = 10
_DEFAULT_PERMUTATIONS, _DEFAULT_PERMUTATIONS_ALONE = 199, 999


@dataclass(frozen=True, kw_only=True)
class Hhg:
    permutations: int | None

    def run(self, batch: Batch, runner: Runner) -> Outcome:
        return batch.in_chunks(self._test, runner, cost=batch.n / 4)

    def _test(self, batch: Batch) -> Outcome:
        rows = batch.ordered()
        return join([self._test_one(rows.only(i), batch) for i in range(len(batch))])

    def _test_one(self, row: Ordered, batch: Batch) -> Outcome:
        most = self.permutations
        most = most or (_DEFAULT_PERMUTATIONS_ALONE if batch.alone else _DEFAULT_PERMUTATIONS)
        nearest, inside = _balls(row.x[0], row.slack()[0])
        if batch.kind == "numeric":
            y_nearest, y_inside = _balls(row.y_sorted[0], row._replace(x=row.y_sorted).slack()[0])
            y_ball = np.zeros((len(nearest), len(nearest)), np.uint16)
            np.put_along_axis(y_ball, y_nearest, y_inside, axis=1)
            target = np.argsort(np.argsort(row.y_group[0], kind="stable"))

            def statistic(target: Integers) -> float:
                return _against_numbers(nearest, inside, y_ball, target)
        else:
            target = row.y_group[0].copy()

            def statistic(target: Integers) -> float:
                return _against_groups(nearest, inside, target)

        observed, rng = statistic(target), batch.rng(row.key[0])
        enough = most + 1 if self.permutations else _ENOUGH * (5 if batch.alone else 1)
        reaching = tried = 0
        while tried < most and reaching < enough:
            reaching += statistic(rng.permutation(target)) >= observed * (1 - 1e-11)
            tried += 1
        pvalues = Pvalues.counted(np.array([reaching]), most)
        if reaching == enough:
            pvalues.pvalue[0] = reaching / tried
            pvalues.source[0] = f"random permutations, until {enough} reached the observed value"
        return Outcome.of(np.array([observed]), pvalues)


@kernel
def _balls(x: Floats, slack: Floats) -> tuple[Places, Places]:
    """For each sample of sorted x: the others from near to far, and how many more are as near."""
    n = len(x)
    nearest, inside = np.empty((n, n - 1), np.uint16), np.empty((n, n - 1), np.uint16)
    distance = np.empty(n)
    for i in range(n):
        low, high = i - 1, i + 1
        for k in range(n - 1):
            if high == n or (low >= 0 and x[i] - x[low] <= x[high] - x[i]):
                nearest[i, k], distance[k], low = low, x[i] - x[low], low - 1
            else:
                nearest[i, k], distance[k], high = high, x[high] - x[i], high + 1
        inside[i, n - 2] = n - 2
        for k in range(n - 3, -1, -1):
            inside[i, k] = inside[i, k + 1] if distance[k + 1] - distance[k] <= slack[i] else k
    return nearest, inside


@kernel
def _margin_weights(n: int) -> Floats:
    """1 / (inside × outside) for each count inside a ball; 0 where a table has an empty margin."""
    weights = np.zeros(n)
    for inside in range(1, n - 2):
        weights[inside] = 1 / (inside * (n - 2 - inside))
    return weights


@summing_kernel
def _against_groups(nearest: Places, inside: Places, labels: Integers) -> float:
    """A ball that reaches another group holds everything, so only pairs within a group count."""
    n = len(labels)
    weights, sizes, total = _margin_weights(n), np.zeros(n, np.int64), 0.0
    for label in labels:
        sizes[label] += 1
    alike, reached = np.empty(n, np.int32), np.empty(n, np.uint16)
    for i in range(n):
        own, count, terms = labels[i], np.uint64(0), 0.0
        for k in range(n - 1):
            reached[count] = inside[i, k]
            count += np.uint64(labels[nearest[i, k]] == own)
            alike[k] = count
        for j in range(count):
            ball = reached[j]
            terms += weights[ball] * ((n - 2.0) * (alike[ball] - 1) - ball * (count - 1.0)) ** 2
        total += terms * weights[max(sizes[own] - 2, 0)]
    return (n - 2) * total


@kernel
def _against_numbers(nearest: Places, inside: Places, y_ball: Places, places: Integers) -> float:
    n = len(places)
    weights, total = _margin_weights(n), 0.0
    # Counts of the target balls entered so far, in blocks, as running totals that vectorise.
    within, blocks = np.empty((n // 32 + 1, 32), np.int16), np.empty(n // 32 + 1, np.int16)
    for i in range(n):
        within[:], blocks[:], entered, own = 0, 0, 0, y_ball[places[i]]
        for k in range(n - 1):
            x_ball = inside[i, k]
            while entered <= x_ball:
                ball = own[places[nearest[i, entered]]]
                for place in range(32):
                    within[ball >> 5, place] += place >= (ball & 31)
                for block in range(len(blocks)):
                    blocks[block] += block > (ball >> 5)
                entered += 1
            ball = own[places[nearest[i, k]]]
            both = blocks[ball >> 5] + within[ball >> 5, ball & 31] - 1
            total += weights[x_ball] * weights[ball] * ((n - 2.0) * both - 1.0 * x_ball * ball) ** 2
    return (n - 2) * total


METHOD = Method(
    name="hhg",
    label="HHG",
    description="Compares distances around every sample: finds any shape, but is slow.",
    statistic="HHG",
    targets=ANY_TARGET,
    citation="Heller, Heller and Gorfine (2013), A consistent multivariate test of association "
    "based on ranks of distances. Biometrika 100, 503.",
    make=Hhg,
    parameters=(
        Parameter(
            "permutations",
            "Empty tries up to 199 (999 for one feature), and stops early where there is nothing.",
            None,
            1,
            100_000_000,
        ),
    ),
    most_samples=10_000,
    cost=40.0,
    growth=2.0,
)
