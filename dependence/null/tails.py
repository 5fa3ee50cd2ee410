"""The engine's jobs. Each builds one problem on a worker, and measures its tail."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist

from dependence.compiled import Flags, Floats
from dependence.null import enumeration, pearson3
from dependence.null.coarse import stand_in
from dependence.null.forms import Build, LowRank, Problem
from dependence.null.sharing import LEAST_SKEWNESS
from dependence.null.spectral import Spectral
from dependence.null.splitting import Effort, Ladder, log_tails

_FAR_DEPTH, _AGREEMENT, _SLOW_DESCENT = 25.0, 0.92, 8

_MOST_GROUPS_WITH_STEPS = 100
_SHARES_OF_A_STEP = np.array([0.125, 0.375, 0.625, 0.875])


class Request(NamedTuple):
    """The points of a leader's tail that its party needs, with a column for each member."""

    offsets: Floats  # from the leader's observed T. The first row sets how hard to try.
    slack: float
    z: float  # the leader's standardised T, and its null's SD and skewness
    sd: float
    skewness_terms: Floats
    stepped: Flags  # members whose T moves in whole steps, at other places than the leader's
    is_rugged: bool = True  # whether T may have low peaks on which walkers get stuck
    outlines: tuple[Build, ...] = ()  # smaller problems that may do, from the smallest up

    @property
    def skewness(self) -> float:
        return max(self.skewness_terms.sum(), LEAST_SKEWNESS)


def exact_tails(build: Build, log_tables: float, offsets: Floats) -> Floats:
    """P(T ≥ observed + offset)."""
    values, chances, observed = enumeration.distribution(build(), log_tables)
    order = np.argsort(offsets)
    passed = np.searchsorted(observed + offsets[order], values, side="right")
    tails = np.cumsum(np.bincount(passed, chances, len(offsets) + 1)[::-1])[::-1]
    return (tails[1:] / tails[0])[np.argsort(order)]


def sampled_tails(
    build: Build, request: Request, effort: Effort, seed: tuple[int, ...]
) -> tuple[Floats, Flags]:
    """log P(T ≥ observed + offset), and which members lay beyond the climb's reach."""
    problem, null = stand_in(request.outlines, request.sd**2, request.skewness) or (build(), None)
    # The mean over shifts of up to one step interpolates between the leader's own steps.
    shifts = _SHARES_OF_A_STEP * _step(problem) if request.stepped.any() else np.zeros(1)
    shifted = request.offsets[..., None] - request.stepped[:, None] * shifts
    offsets = shifted.reshape(len(shifted), -1)
    if null is not None:
        # The dropped noise matters fully near the mean and not at all far out, so meet half way.
        shrink = (null.variance[0] / request.sd**2) ** 0.25
        request, offsets = request._replace(sd=request.sd * shrink), offsets * shrink
    ladder, rng = _ladder(problem, request), np.random.default_rng(seed)
    observed = ladder.space.observed if null is None else null.mean[0] + request.z * request.sd
    rates = _rates(request, offsets)
    if rates[0].max() <= ladder.reach:
        found = log_tails(ladder, observed + offsets, effort, rng)
        if request.is_rugged:
            found = _confirmed(found, ladder, observed, request._replace(offsets=offsets), rng)
    else:
        # Beyond its reach, log p goes on as a straight line in the Pearson III rate.
        grid = (np.geomspace(1.0, 1e5, 4000) - request.z) * request.sd
        ends = np.interp([ladder.reach / 2, ladder.reach], _rates(request, grid), grid)
        asked = np.hstack([np.minimum(offsets, ends[1]), np.tile(ends, (len(offsets), 1))])
        found = log_tails(ladder, observed + asked, effort, rng)
        slope = (found[0, -1] - found[0, -2]) / (ladder.reach / 2)
        found = found[:, :-2] + slope * np.maximum(rates - ladder.reach, 0.0)
    beyond = _rates(request, request.offsets[0]) > ladder.reach
    return found.reshape(shifted.shape).mean(axis=2), beyond


def _ladder(problem: Problem, request: Request) -> Ladder:
    if not (request.is_rugged and Spectral.suits(problem, request.skewness_terms)):
        return Ladder.of(problem, request.slack)
    space = Spectral.of(problem, request.z, request.sd, request.skewness_terms)
    return Ladder.of(problem, request.slack, space)


def _confirmed(
    found: Floats, ladder: Ladder, observed: float, request: Request, rng: np.random.Generator
) -> Floats:
    """Where the samples form clusters, all the walkers can end on a low peak, and make log p far
    too small. So a value beyond the Pearson III one is checked from the high peaks down."""
    scores, thresholds = request.z + request.offsets[0] / request.sd, observed + request.offsets
    expected = np.log(pearson3.tail(scores, np.array(request.skewness)))
    doubted = (found[0] < np.minimum(expected - 2, -_FAR_DEPTH)) & (expected > -690)
    if not doubted.any():
        return found
    mean = observed - request.z * request.sd
    for peak in ladder.space.peaks():
        # A quick descent lags, which makes p too large, so it only calls for a slow one.
        for walkers in (ladder, ladder.slowed(_SLOW_DESCENT)):
            other = np.maximum(found, walkers.descend(peak, thresholds, mean, rng))
            if not (missed := doubted & (other[0] > _AGREEMENT * found[0])).any():
                break
        found = np.where(missed, other, found)
    return found


def _rates(request: Request, offsets: Floats) -> Floats:
    return pearson3.rate(request.z + offsets / request.sd, request.skewness)


def _step(problem: Problem) -> float:
    """What T loses when a sample comes to stand between two neighbours of the nearest group."""
    if not isinstance(problem.b, LowRank) or len(problem.b.factor) > _MOST_GROUPS_WITH_STEPS:
        return 0.0
    return float(2 * pdist(problem.b.factor, "sqeuclidean").min())
