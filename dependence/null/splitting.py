"""Small tail probabilities by multilevel splitting.

A rare event is reached through a ladder of common ones. Walkers explore the permutations whose T
lies above a level; the best fifth of the places they visit set the next level and seed the next
walkers. The product of the shares kept is the probability of the last level.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from dependence.compiled import Floats
from dependence.null.forms import Problem
from dependence.null.spectral import Spectral
from dependence.null.walk import Swaps

_KEPT = 0.2
_WORK = 4.5e8  # depth × swaps tried on a walk × the cost of a swap
_OVERHEAD = 300  # a swap costs this much even if it changes almost nothing
_STOPS = 16  # places recorded on each walk
_SETTLING, _DESCENT = 10, 1.2  # on the way down: places not counted, and the step in log p
_PATIENCE = 40  # walks from one level before its walkers count as trapped


@dataclass(frozen=True)
class Ladder:
    """One problem, ready to be climbed any number of times."""

    space: Swaps | Spectral
    stride: int  # swaps tried between two recorded places
    slack: float  # values of T this close are ties

    @classmethod
    def of(cls, problem: Problem, slack: float, space: Spectral | None = None) -> "Ladder":
        n = len(problem.a.groups)
        movable = n - max(problem.a.sizes.max(), problem.b.sizes.max())
        return cls(space or Swaps.of(problem), math.ceil((movable + 96) / _STOPS), slack)

    @property
    def reach(self) -> float:
        """The depth, by Pearson III, beyond which a climb would take many seconds."""
        return max(65.0, _WORK / (self.stride * _STOPS * (_OVERHEAD + self.space.swap_cost)))

    def slowed(self, factor: int) -> "Ladder":
        return replace(self, stride=factor * self.stride)

    def climb(
        self, thresholds: Floats, walkers: int, careful_to: float, rng: np.random.Generator
    ) -> tuple[Floats, float]:
        """Estimate log P(T ≥ threshold) for each threshold, or −∞ where it was not reached.

        Also returns the log probability of the last level. Below a log probability of
        −`careful_to`, the walkers thin out.
        """
        thresholds = thresholds - self.slack
        estimates = np.full(thresholds.shape, -np.inf)
        starts = self.space.shuffles(walkers, rng)
        level, log_chance, fewest = -np.inf, 0.0, max(6, walkers // 2 if walkers > 30 else 0)
        while log_chance > -700:
            visited, values, next_level = self._explore(starts, level, thresholds.max(), rng)
            ordered = np.sort(values)
            here = (thresholds >= level) & (thresholds <= next_level) & (thresholds < ordered[-1])
            reaching = len(values) - np.searchsorted(ordered, thresholds[here])
            estimates[here] = log_chance + np.log(reaching / len(values))
            kept = np.flatnonzero(values > next_level)
            if next_level >= thresholds.max() or not len(kept):
                break
            level, log_chance = next_level, log_chance + math.log(len(kept) / len(values))
            count = max(fewest, int(walkers / max(1.0, -log_chance / careful_to) ** 4))
            evenly = (np.arange(count) + rng.random()) * len(kept) / count
            starts = visited[kept[evenly.astype(int)]]
        return estimates, log_chance

    def descend(
        self, start: np.ndarray, thresholds: Floats, mean: float, rng: np.random.Generator
    ) -> Floats:
        """Estimate the same from the other end, with walkers that come down from `start`.

        They cannot miss its peak, as a climb can. If they lag, p comes out too large.
        Thresholds above `start` get −∞.
        """
        starts = np.repeat(start[None], max(12, 320 // self.stride), axis=0)
        height = self.space.walk(starts[:1], -np.inf, 1, 0, rng)[1][0]
        if height < thresholds.min() - self.slack:
            return np.full(thresholds.shape, -np.inf)
        top = min(height, thresholds.max()) - self.slack
        levels, log_shares, step, stops = [top], [], (top - mean) / 1000, _SETTLING + _STOPS
        while levels[-1] > -np.inf:
            level = levels[-1] - step if levels[-1] > mean and len(levels) < 1500 else -np.inf
            visited, values = self.space.walk(starts, level, stops, self.stride, rng)
            above = values.reshape(-1, stops)[:, _SETTLING:] > levels[-1]
            log_shares.append(math.log(np.clip(above.mean(), 0.5 / above.size, 0.999)))
            levels.append(level)
            starts = visited[stops - 1 :: stops].copy()
            step *= np.clip(_DESCENT / -log_shares[-1], 0.3, 2.0) ** 0.5
        chances = np.cumsum(log_shares[::-1])
        return np.interp(thresholds - 2 * self.slack, levels[-2::-1], chances, right=-np.inf)

    def _explore(
        self, starts: np.ndarray, level: float, goal: float, rng: np.random.Generator
    ) -> tuple[np.ndarray, Floats, float]:
        """Walk above `level` until enough places lie above a next one."""
        places, values = [], np.empty(0)
        for _ in range(_PATIENCE):
            visited, found = self.space.walk(starts, level, _STOPS, self.stride, rng)
            places.append(visited)
            values = np.concatenate([values, found])
            next_level = min(self._next_level(values), goal)
            if (values > next_level).sum() >= len(found) * _KEPT / 4:
                break
            starts = np.ascontiguousarray(visited[_STOPS - 1 :: _STOPS])
        return (np.concatenate(places) if len(places) > 1 else places[0]), values, next_level

    def _next_level(self, values: Floats) -> float:
        """A level that keeps about the best fifth. It never cuts through tied values."""
        rank = int(len(values) * (1 - _KEPT))
        cut = np.partition(values, rank)[rank]
        if (values > cut - self.slack).mean() < 0.8:
            return cut - self.slack
        return cut + self.slack


@dataclass(frozen=True)
class Effort:
    """How hard to try: climbs are repeated until their mean is this precise."""

    error: float  # relative standard error of a p-value
    error_per_depth: float  # or this much for each unit of −log p, if that is more
    careful_to: float  # −log p down to which that error is sought
    walkers: float  # as a multiple of the usual number
    fewest_climbs: int
    most_climbs: int


def log_tails(
    ladder: Ladder, thresholds: Floats, effort: Effort, rng: np.random.Generator
) -> Floats:
    """log P(T ≥ threshold) for each threshold. The precision is judged on their first row."""
    # Short walks are cheap and tell less, so there are more of them.
    walkers = int(effort.walkers * max(24, 640 / ladder.stride))
    estimates, ends = [], []
    for count in range(1, effort.most_climbs + 1):
        estimate, end = ladder.climb(thresholds, walkers, effort.careful_to, rng)
        estimates.append(estimate)
        ends.append(end)
        mean = np.logaddexp.reduce(estimates, axis=0) - math.log(count)
        # Where every climb was trapped, the last level is a safe upper bound.
        mean = np.where(np.isfinite(mean), mean, np.median(ends))
        careful = mean[0] > -effort.careful_to
        if count >= max(effort.fewest_climbs, 2):
            ratios = np.exp(np.array(estimates)[:, 0, careful] - mean[0, careful])
            errors = np.sqrt(((ratios - 1) ** 2).sum(axis=0) / (count * (count - 1)))
            if (
                errors <= np.maximum(effort.error, -mean[0, careful] * effort.error_per_depth)
            ).all():
                break
        elif (mean[0] < -1.5 * effort.careful_to).all():
            break
    return np.minimum(mean, 0.0)
