"""Permutation p-values, each by the cheapest route that is accurate for it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from dependence.caching import cached_property
from dependence.compiled import Flags, Floats, Integers
from dependence.null import pearson3, sharing, sources
from dependence.null.counting import count_reaching
from dependence.null.forms import Build
from dependence.null.moments import Moments, Shape, moments, skewness_terms, variance_of
from dependence.null.sharing import DECISIVE_DEPTH, Likeness
from dependence.null.sources import Pvalues
from dependence.null.splitting import Effort
from dependence.null.tails import Request, exact_tails, sampled_tails
from dependence.runner import Runner

# Pearson III is trusted above these p-values, for a smooth null and for a lumpy one.
_SMOOTH_DOWN_TO, _LUMPY_DOWN_TO = 0.02, 0.6
_MOST_SKEWNESS_FROM_LUMPS = 0.35

# Nulls with this few tables are listed: always; in place of sampling; and for a lone test.
_HANDFUL, _FEW, _FEW_ALONE = math.log(3e3), math.log(2e5), math.log(3e6)

_ALONE = Effort(0.09, 0.003, careful_to=40.0, walkers=3.0, fewest_climbs=4, most_climbs=12)
_NEAR = Effort(0.17, 0.007, careful_to=DECISIVE_DEPTH, walkers=1.0, fewest_climbs=4, most_climbs=40)
_FAR = Effort(np.inf, 0.0, careful_to=12.0, walkers=0.6, fewest_climbs=1, most_climbs=1)

# In a screen, a null is worth listing below this p-value; above it, a shared curve will do.
_WORTH_LISTING = 0.1

_FOCUS_WIDTH = math.log(4)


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
        return 1e-9 * np.sqrt(variance_of(self.a, self.b)) + 1e-13 * self.a.norm * self.b.norm

    def pearson3(self, null: Moments) -> Floats:
        tail = pearson3.tail(null.standardise(self.observed), null.skewness)
        return np.where(self.constant(), 1.0, tail)

    def constant(self) -> Flags:
        return np.sqrt(variance_of(self.a, self.b)) <= 1e-11 * self.a.norm * self.b.norm


@dataclass(frozen=True)
class Engine:
    """Finds the p-values of `tests`. `builder(i)` gives a builder of test i's matrices."""

    tests: Tests
    builder: Callable[[int], Build]
    seed: int
    outliner: Callable[[int], tuple[Build, ...]] = lambda _: ()  # builders of smaller stand-ins
    lattice: bool = False  # whether T moves in whole steps, which no smooth curve follows
    smooth_to: Floats | float = 0.0  # a depth, −log p, down to which Pearson III is known to hold
    alone: bool = False  # whether to spend what one test deserves, rather than one of thousands
    focus: float | None = None  # if set, only whether p is below this level needs to be right

    def pvalues(self, runner: Runner, permutations: int | None = None) -> Pvalues:
        """With `permutations`, a plain count of that many; with 0, the Pearson III curve."""
        tests = self.tests
        if permutations:
            return self._count(permutations, runner)
        found = Pvalues.of(tests.pearson3(self._null), sources.PEARSON3)
        varies = ~tests.constant()
        found.source[~varies] = sources.CONSTANT
        if permutations is None:
            doubtful = found.pvalue < np.where(self._lumpy(), _LUMPY_DOWN_TO, _SMOOTH_DOWN_TO)
            doubtful &= -np.log(found.pvalue) > self.smooth_to
            if self.focus is not None:
                doubtful &= np.abs(np.log(found.pvalue / self.focus)) < _FOCUS_WIDTH
            few = tests.log_tables <= (_FEW_ALONE if self.alone else _FEW)
            few &= self.alone | (found.pvalue < _WORTH_LISTING)
            listed = varies & (
                (tests.log_tables <= (_FEW if self.alone else _HANDFUL)) | (doubtful & few)
            )
            sampled = varies & doubtful & ~listed
            runner = runner.holding(3 * 8 * tests.a.n.max() ** 2)
            listing, sampling = runner.parts([listed.sum() + 1.0, sampled.sum() + 1.0])
            if listed.any():
                self._list(np.flatnonzero(listed), found, listing)
            if sampled.any():
                self._sample(np.flatnonzero(sampled), found, sampling)
        return found.at_least(np.exp(tests.log_least))

    @cached_property
    def _skewness_terms(self) -> Floats:
        return skewness_terms(self.tests.a, self.tests.b)

    @cached_property
    def _null(self) -> Moments:
        return moments(self.tests.a, self.tests.b)

    @cached_property
    def _likeness(self) -> Likeness:
        tests = self.tests
        return Likeness.of(
            tests.a, tests.b, self._null, self._skewness_terms, tests.observed, tests.ends
        )

    @cached_property
    def _standardised(self) -> tuple[Floats, Floats, Floats]:
        """Each observed T as a z score, its null's standard deviation, and its slack."""
        z = self._null.standardise(self.tests.observed)
        return z, np.sqrt(self._null.variance), self.tests.slack()

    def _lumpy(self) -> Flags:
        """Whether a few samples weigh enough to bend the null away from a Pearson III curve."""
        a, b = self.tests.a, self.tests.b
        singles = a.aa * b.aa / (a.n - 1) / np.maximum(variance_of(a, b), 1e-300)
        lumps = np.abs(self._skewness_terms[:4]).sum(axis=0) + singles
        return (lumps > _MOST_SKEWNESS_FROM_LUMPS) | (a.n < 20) | self.lattice

    def _list(self, which: Integers, found: Pvalues, runner: Runner) -> None:
        z, sd, slack = self._standardised
        parties, jobs = self._likeness.twins(which), []
        for party in parties:
            i = party[0]
            offsets = (z[party] - z[i]) * sd[i] - slack[i]
            jobs.append(partial(exact_tails, self.builder(i), self.tests.log_tables[i], offsets))
        for party, pvalues in zip(parties, runner.run(jobs, together=16), strict=True):
            found.pvalue[party], found.source[party] = pvalues, sources.EXACT

    def _sample(self, waiting: Integers, found: Pvalues, runner: Runner) -> None:
        """Sample leaders' tails. A test that its leader did not fit goes into the next round."""
        tests, likeness = self.tests, self._likeness
        z, sd, slack = self._standardised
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
                standard = (z[i], sd[i], self._skewness_terms[:, i])
                stepped = (doubt > 0) & self.lattice
                request = Request(
                    offsets, slack[i], *standard, stepped, not self.lattice, self.outliner(i)
                )
                effort = self._effort(len(party), near[i], depth[i])
                # A lone test is sampled in two halves, to use a second core.
                for half in range(1 + self.alone):
                    seed = (self.seed, int(tests.key[i]), half)
                    jobs.append(partial(sampled_tails, self.builder(i), request, effort, seed))
            answers = now.run(jobs)
            if self.alone:
                answers = [
                    (np.logaddexp(answers[0][0], answers[1][0]) - math.log(2), answers[0][1])
                ]
            again = []
            for party, doubt, (tails, beyond) in zip(parties, doubts, answers, strict=True):
                log_p, above, below = tails
                found.pvalue[party] = np.exp(log_p)
                found.source[party] = np.where(doubt > 0, sources.SHARED, sources.SAMPLED)
                found.source[party[beyond]] = sources.EXTENDED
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
            # A null that moves in steps is cautious already, which leaves room for more error.
            return replace(
                _NEAR, error=max(0.1 if self.lattice else 0.05, _NEAR.error / members**0.2)
            )
        return replace(_FAR, walkers=_FAR.walkers * min(members**0.3, 2.0))

    def _count(self, permutations: int, runner: Runner) -> Pvalues:
        slack = self.tests.slack()
        shares = [np.s_[::2], np.s_[1::2]] if self.alone else [np.s_[:]]
        jobs = [
            partial(count_reaching, self.builder(i), slack[i], permutations, share, seed)
            for i, seed in enumerate((self.seed, int(key)) for key in self.tests.key)
            for share in shares
        ]
        reaching = np.reshape(runner.run(jobs), (-1, len(shares))).sum(axis=1)
        return Pvalues.counted(reaching, permutations).at_least(np.exp(self.tests.log_least))
