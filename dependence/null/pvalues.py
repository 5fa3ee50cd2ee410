"""Permutation p-values, each by the cheapest route that is accurate for it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from dependence.compiled import Flags, Floats, Integers
from dependence.null import enumeration, pearson3, sharing, sources
from dependence.null.forms import Problem
from dependence.null.moments import Shape, moments, skewness_terms
from dependence.null.sharing import DECISIVE_DEPTH, Likeness
from dependence.null.sources import Pvalues
from dependence.null.splitting import Effort, Ladder, log_tails
from dependence.null.walk import Terms, evaluate, identity, shuffles
from dependence.runner import Runner

Build = Callable[[], Problem]

# Pearson III is trusted above these p-values, for a smooth null and for a lumpy one.
_SMOOTH_DOWN_TO, _LUMPY_DOWN_TO = 0.02, 0.6
_MOST_SKEWNESS_FROM_LUMPS = 0.35

# Nulls with this few tables are listed: always; in place of sampling; and for a lone test.
_HANDFUL, _FEW, _FEW_ALONE = math.log(3e3), math.log(2e5), math.log(3e6)

_ALONE = Effort(0.09, 0.003, careful_to=40.0, walkers=3.0, fewest_climbs=4, most_climbs=12)
_NEAR = Effort(0.17, 0.007, careful_to=DECISIVE_DEPTH, walkers=1.0, fewest_climbs=4, most_climbs=40)
_FAR = Effort(np.inf, 0.0, careful_to=12.0, walkers=0.6, fewest_climbs=1, most_climbs=1)

_FOCUS_WIDTH = math.log(4)
_PERMUTATIONS_PER_BLOCK = 128


class Tests(NamedTuple):
    """What the engine knows of each test before it builds any matrix."""

    observed: Floats
    ends: Floats  # 2 × tests: T for the two monotone pairings; NaN if the samples have no order
    a: Shape
    b: Shape
    log_least: Floats  # no p-value can be smaller
    log_tables: Floats  # the null has no more values than this
    key: Integers  # seeds this test's sampling

    def slack(self) -> Floats:
        """Values of T this close are equal up to rounding."""
        return 1e-9 * np.sqrt(moments(self.a, self.b).variance) + 1e-13 * self.a.norm * self.b.norm

    def pearson3(self) -> Floats:
        null = moments(self.a, self.b)
        tail = pearson3.tail(null.standardise(self.observed), null.skewness)
        return np.where(self.constant(), 1.0, tail)

    def constant(self) -> Flags:
        return np.sqrt(moments(self.a, self.b).variance) <= 1e-11 * self.a.norm * self.b.norm


@dataclass(frozen=True)
class Engine:
    """Finds the p-values of `tests`. `builder(i)` gives a builder of test i's matrices."""

    tests: Tests
    builder: Callable[[int], Build]
    seed: int
    lattice: bool = False  # whether T moves in whole steps, which no smooth curve follows
    alone: bool = False  # whether to spend what one test deserves, rather than one of thousands
    focus: float | None = None  # if set, only whether p is below this level needs to be right

    def pvalues(self, runner: Runner, permutations: int | None = None) -> Pvalues:
        """With `permutations`, a plain count of that many; with 0, the Pearson III curve."""
        tests = self.tests
        if permutations:
            return self._count(permutations, runner)
        found = Pvalues.of(tests.pearson3(), sources.PEARSON3)
        varies = ~tests.constant()
        found.source[~varies] = sources.CONSTANT
        if permutations is None:
            doubtful = found.pvalue < np.where(self._lumpy(), _LUMPY_DOWN_TO, _SMOOTH_DOWN_TO)
            if self.focus is not None:
                doubtful &= np.abs(np.log(found.pvalue / self.focus)) < _FOCUS_WIDTH
            few = tests.log_tables <= (_FEW_ALONE if self.alone else _FEW)
            listed = varies & ((tests.log_tables <= _HANDFUL) | (doubtful & few))
            sampled = varies & doubtful & ~listed
            listing, sampling = runner.parts([listed.sum() + 1.0, sampled.sum() + 1.0])
            self._list(np.flatnonzero(listed), found, listing)
            self._sample(np.flatnonzero(sampled), found, sampling)
        return found.at_least(np.exp(tests.log_least))

    def _lumpy(self) -> Flags:
        """Whether a few samples weigh enough to bend the null away from a Pearson III curve."""
        a, b = self.tests.a, self.tests.b
        singles = a.aa * b.aa / (a.n - 1) / np.maximum(moments(a, b).variance, 1e-300)
        lumps = np.abs(skewness_terms(a, b)[:4]).sum(axis=0) + singles
        return (lumps > _MOST_SKEWNESS_FROM_LUMPS) | (a.n < 20) | self.lattice

    def _list(self, which: Integers, found: Pvalues, runner: Runner) -> None:
        slack, log_tables = self.tests.slack(), self.tests.log_tables
        jobs = [partial(_exact_tail, self.builder(i), log_tables[i], slack[i]) for i in which]
        found.pvalue[which] = runner.run(jobs, together=16)
        found.source[which] = sources.EXACT

    def _sample(self, waiting: Integers, found: Pvalues, runner: Runner) -> None:
        """Sample leaders' tails. A test that its leader did not fit goes into the next round."""
        tests, null = self.tests, moments(self.tests.a, self.tests.b)
        likeness = Likeness.of(tests.a, tests.b, null, tests.observed, tests.ends)
        z, sd, slack = null.standardise(tests.observed), np.sqrt(null.variance), tests.slack()
        # Pearson III overstates the depth, so it calls a test far only by a wide margin.
        depth = np.minimum(-np.log(found.pvalue), -tests.log_least)
        near = depth < (1.6 * DECISIVE_DEPTH)
        depth[near] = np.minimum(depth[near], DECISIVE_DEPTH - 1)
        slope = 2.4 * depth + 2
        while len(waiting):
            now, runner = runner.parts([3, 1])
            parties, jobs, doubts = [], [], []
            radii = sharing.radius(depth, slope) * ~sharing.too_coarse(depth, tests.log_least)
            for part in (waiting[near[waiting]], waiting[~near[waiting]]):
                parties += likeness.gather(part, radii[part])
            for party in parties:
                i = party[0]
                points, doubt = likeness.translate(party)
                offsets = np.where(doubt > 0, points - z[i], z[party] - z[i]) * sd[i]
                doubts.append(doubt)
                effort = self._effort(len(party), near[i], depth[i])
                # A lone test is sampled in two halves, to use a second core.
                for half in range(1 + self.alone):
                    seed = (self.seed, int(tests.key[i]), half)
                    jobs.append(partial(_tails, self.builder(i), offsets, slack[i], effort, seed))
            answers = now.run(jobs)
            if self.alone:
                answers = [np.logaddexp(*answers) - math.log(2)]
            again = []
            for party, doubt, (log_p, above, below) in zip(parties, doubts, answers, strict=True):
                found.pvalue[party] = np.exp(log_p)
                found.source[party] = np.where(doubt > 0, sources.SHARED, sources.SAMPLED)
                depth[party] = np.minimum(-log_p, -tests.log_least[party])
                error = (above - below) / 2
                too_light = ~near[party] & (depth[party] < DECISIVE_DEPTH + 3)
                near[party] |= too_light
                slope[party] = np.maximum(error / np.maximum(doubt, 1e-9), 2.4 * depth[party] + 2)
                unfit = error > sharing.allowed_error(depth[party])
                unfit |= (doubt > 0) & sharing.too_coarse(depth[party], tests.log_least[party])
                again.append(party[too_light | unfit])
            waiting = np.concatenate(again)

    def _effort(self, members: int, near: bool, depth: float) -> Effort:
        if self.alone:
            return _ALONE if near or depth < 100 else replace(_FAR, walkers=2.0)
        # A leader's sampling error is shared by all its members, so a large party earns more.
        if near:
            return replace(_NEAR, error=max(0.04, _NEAR.error / members**0.2))
        return replace(_FAR, walkers=_FAR.walkers * min(members**0.3, 4.0))

    def _count(self, permutations: int, runner: Runner) -> Pvalues:
        slack, size = self.tests.slack(), _PERMUTATIONS_PER_BLOCK
        blocks = [
            (start, min(size, permutations - start)) for start in range(0, permutations, size)
        ]
        shares = [blocks[::2], blocks[1::2]] if self.alone else [blocks]
        jobs = [
            partial(_count_reaching, self.builder(i), slack[i], share, (self.seed, int(key)))
            for i, key in enumerate(self.tests.key)
            for share in shares
        ]
        reaching = np.reshape(runner.run(jobs), (-1, len(shares))).sum(axis=1)
        return Pvalues.counted(reaching, permutations).at_least(np.exp(self.tests.log_least))


def _observed(terms: Terms) -> float:
    return evaluate(terms, identity(len(terms.b_groups)))[0]


def _exact_tail(build: Build, log_tables: float, slack: float) -> float:
    values, chances, observed = enumeration.distribution(build(), log_tables)
    reaching = values >= observed - slack
    return 1.0 if reaching.all() else float(chances[reaching].sum())


def _tails(
    build: Build, offsets: Floats, slack: float, effort: Effort, seed: tuple[int, ...]
) -> Floats:
    """log P(T ≥ observed + offset). The first row of offsets sets how hard to try."""
    ladder = Ladder.of(build(), slack)
    thresholds = _observed(ladder.terms) + offsets
    return log_tails(ladder, thresholds, effort, np.random.default_rng(seed))


def _count_reaching(
    build: Build, slack: float, blocks: list[tuple[int, int]], seed: tuple[int, ...]
) -> int:
    terms = Terms.of(build())
    threshold, reaching = _observed(terms) - slack, 0
    for start, count in blocks:
        arrangements = shuffles(terms, count, np.random.default_rng([*seed, start]))
        reaching += int((evaluate(terms, arrangements) >= threshold).sum())
    return reaching
