"""Pearson, Spearman and Kendall, with their textbook p-values."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import special

from dependence.compiled import Floats, Integers, kernel, summing_kernel
from dependence.methods.batch import Batch
from dependence.methods.method import ORDERED_TARGET, Method, Outcome, Test
from dependence.methods.ranks import lower_left_counts, ranks
from dependence.null.sources import Pvalues
from dependence.runner import Runner

# SciPy counts Kendall's null exactly up to this many untied samples.
_MOST_FOR_EXACT_KENDALL = 33


@dataclass(frozen=True)
class Correlation:
    on_ranks: bool

    def run(self, batch: Batch, runner: Runner) -> Outcome:
        return batch.in_chunks(self._test, runner, cost=1 if self.on_ranks else 0.3)

    def _test(self, batch: Batch) -> Outcome:
        if self.on_ranks:
            rows = batch.ordered()
            x, y = ranks(rows.x_group, rows.n, 0.5), ranks(rows.y_group, rows.n, 0.5)
        else:
            x, y = batch.x(), batch.y()
        r, n = _correlate(x, y)
        pvalue = special.betainc(n / 2 - 1, 0.5, (1 - r) * (1 + r))
        return Outcome.of(r, Pvalues.of(pvalue, "textbook: the t distribution"))


@summing_kernel
def _correlate(x: Floats, y: Floats) -> Floats:
    """For each row, r and n. NaN in x marks a missing sample."""
    found = np.empty((2, len(x)))
    for row in range(len(x)):
        own_x, own_y = x[row], y[min(row, len(y) - 1)]
        n = mean_x = mean_y = xx = xy = yy = 0.0
        for i in range(len(own_x)):
            present = own_x[i] == own_x[i]
            n += 1.0 if present else 0.0
            mean_x += own_x[i] if present else 0.0
            mean_y += own_y[i] if present else 0.0
        mean_x, mean_y = mean_x / n, mean_y / n
        for i in range(len(own_x)):
            present = own_x[i] == own_x[i]
            dx, dy = own_x[i] - mean_x if present else 0.0, own_y[i] - mean_y if present else 0.0
            xx, xy, yy = xx + dx * dx, xy + dx * dy, yy + dy * dy
        found[0, row], found[1, row] = min(max(xy / np.sqrt(xx) / np.sqrt(yy), -1.0), 1.0), n
    return found


class Kendall:
    def run(self, batch: Batch, runner: Runner) -> Outcome:
        return batch.in_chunks(self._test, runner)

    def _test(self, batch: Batch) -> Outcome:
        rows = batch.ordered()
        n = rows.n.astype(float)
        # A pair adds 1 to the counts if it is concordant and ½ if it is tied, so doubling them and
        # taking the pairs away leaves concordant less discordant.
        pairs = n * (n - 1) / 2
        lower_left = lower_left_counts(rows.x_group, rows.y_group, rows.n).sum(axis=1)
        excess = 2 * lower_left - pairs
        (x2, x3, x5), (y2, y3, y5) = (_ties(g, rows.n) for g in (rows.x_group, rows.y_group))
        tau = np.clip(excess / np.sqrt((pairs - x2) * (pairs - y2)), -1.0, 1.0)
        variance = (2 * pairs * (2 * n + 5) - x5 - y5) / 18
        variance += x2 * y2 / pairs + x3 * y3 / (18 * pairs * (n - 2))
        pvalue = 2 * special.ndtr(-np.abs(excess) / np.sqrt(variance))
        discordant = ((pairs - np.abs(excess)) / 2).astype(int)
        exact = (x2 + y2 == 0) & ((n <= _MOST_FOR_EXACT_KENDALL) | (discordant <= 1))
        for row in np.flatnonzero(exact):
            pvalue[row] = 2 * _inversions_cdf(rows.n[row])[discordant[row]]
        sources = np.where(exact, "textbook: exact", "textbook: the normal approximation")
        return Outcome.of(tau, Pvalues.of(pvalue, sources))


@kernel
def _ties(groups: Integers, counts: Integers) -> Floats:
    """The three sums over tie sizes in the variance of Kendall's statistic."""
    sums = np.zeros((3, len(groups)))
    for row, n in enumerate(counts):
        sizes = np.zeros(n)
        for i in range(n):
            sizes[groups[row, i]] += 1
        for size in sizes:
            sums[0, row] += size * (size - 1) / 2
            sums[1, row] += size * (size - 1) * (size - 2)
            sums[2, row] += size * (size - 1) * (2 * size + 5)
    return sums


@lru_cache(maxsize=64)
def _inversions_cdf(n: int) -> Floats:
    """The start of the distribution of inversions in a random permutation, as far as it is used."""
    chances = np.ones(1)
    for size in range(2, n + 1):
        kept = None if n <= _MOST_FOR_EXACT_KENDALL else 2
        chances = np.convolve(chances, np.full(size, 1 / size)[:kept])[:kept]
    return np.cumsum(chances)


def _textbook(name: str, statistic: str, description: str, citation: str, test: Test) -> Method:
    return Method(
        name=name,
        label=name.capitalize(),
        description=description,
        statistic=statistic,
        targets=ORDERED_TARGET,
        citation=citation,
        make=lambda: test,
        textbook=True,
        cost=0.03,
    )


PEARSON = _textbook(
    "pearson",
    "r",
    "The ordinary correlation: the best test for a straight line or a shift in the mean.",
    "Pearson (1895), Note on regression and inheritance in the case of two parents. "
    "Proc R Soc Lond 58, 240.",
    Correlation(on_ranks=False),
)
SPEARMAN = _textbook(
    "spearman",
    "ρ",
    "The correlation of ranks: finds any steady rise or fall, and resists outliers.",
    "Spearman (1904), The proof and measurement of association between two things. "
    "Am J Psychol 15, 72.",
    Correlation(on_ranks=True),
)
KENDALL = _textbook(
    "kendall",
    "τ",
    "Counts the pairs of samples that agree in order: finds any steady rise or fall.",
    "Kendall (1938), A new measure of rank correlation. Biometrika 30, 81.",
    Kendall(),
)
