"""Which tests can share one tail curve.

Two nulls of like shape have nearly the same tail once both are put on a common scale. One test,
the leader, is sampled, and those near it read their p-values from its curve. The weights here were
fitted to sampled tails of simulated features; `benchmarks/accuracy.py` checks the outcome.
"""

from dataclasses import dataclass

import numpy as np

from dependence.compiled import Flags, Floats, Integers
from dependence.null.moments import Moments, Shape

# A screen's p-values are held to a factor of 2 down to about exp(−21), and to 15% of log p below.
DECISIVE_DEPTH = 21.0
LEAST_SKEWNESS = 0.05  # a null with less is taken to have this much, when tails are compared

_ALIKE = 1e-7  # profiles this close belong to the very same null
_UNEXPLAINED = 0.003  # how far scores differ, relatively, between nulls with equal profiles
# A far score within this share of `low` may lie on the other side of the leader's cliff.
_CLIFF_WIDTH, _CLIFFS_BEYOND = 0.1, 7.0
_SAFETY = 2.2  # the error that is guarded against, in standard deviations


@dataclass(frozen=True)
class Likeness:
    """The tests' nulls, described so that they can be compared."""

    skewness: Floats
    score: Floats  # the observed value as a normal score
    top: Floats  # the score of the most extreme pairing, where the tail ends
    low: Floats  # that of the other monotone pairing, past which the tail can fall off a cliff
    profile: Floats  # tests × traits; a distance here is a relative difference in score

    @classmethod
    def of(
        cls, a: Shape, b: Shape, null: Moments, terms: Floats, observed: Floats, ends: Floats
    ) -> "Likeness":
        """`terms` are those of the skewness. `ends` holds T for the two monotone pairings."""
        skewness = np.maximum(null.skewness, LEAST_SKEWNESS)
        low, top = np.maximum(_score(null.standardise(np.sort(ends, axis=0)), skewness), 0.1)
        clumping = [m.ppp / np.maximum(m.aa + m.pp, 1e-200) ** 1.5 for m in (a, b)]
        traits = [
            *(terms * np.array([[0.1], [0.1], [0.2], [0.3], [0.04]])),
            clumping[0],
            0.5 * clumping[1],
            0.2 * np.log(top),
            0.05 * low / top,
            0.03 * np.log(a.n),
        ]
        return cls(
            skewness, _score(null.standardise(observed), skewness), top, low, np.array(traits).T
        )

    def twins(self, tests: Integers) -> list[Integers]:
        """Split tests into parties that have the very same null, each in order of score."""
        tests = tests[np.argsort(self.score[tests], kind="stable")]
        party = np.unique(np.round(self.profile[tests], 9) + 0.0, axis=0, return_inverse=True)[1]
        starts = np.cumsum(np.bincount(party))[:-1]
        return np.split(tests[np.argsort(party, kind="stable")], starts)

    def gather(self, tests: Integers, radii: Floats) -> list[Integers]:
        """Split tests into parties, each with its leader first and all within their radii of it."""
        # The most exacting tests lead. Nothing in this order depends on the order of the input.
        order = np.lexsort((*self.profile[tests].T, self.score[tests], radii))
        tests, limits, profile = tests[order], (radii[order] + _ALIKE) ** 2, self.profile
        parties = []
        while len(tests):
            near = ((profile[tests] - profile[tests[0]]) ** 2).sum(axis=1) <= limits
            near[0] = True
            parties.append(tests[near])
            tests, limits = tests[~near], limits[~near]
        return parties

    def translate(self, party: Integers) -> tuple[Floats, Floats]:
        """Where each member falls on the leader's standardised scale.

        Returns three rows (the best guess, and the ends of its uncertainty) and that uncertainty
        as a share of the score.
        """
        leader, score, top = party[0], self.score[party], self.top[party]
        # Near its end a tail is set by where it ends, so the two ends are lined up.
        stretch = (self.top[leader] / top) ** np.clip(score / top, 0.0, 1.0) ** 3
        distance = np.linalg.norm(self.profile[party] - self.profile[leader], axis=1)
        doubt = _SAFETY * np.hypot(distance, _UNEXPLAINED) * (distance > _ALIKE)
        at_cliff = (abs(score / self.low[party] - 1) < _CLIFF_WIDTH) & (score > _CLIFFS_BEYOND)
        shift = doubt * np.maximum(np.abs(score), 1.0)
        shift += at_cliff * (doubt > 0) * np.abs(self.low[party] * stretch - self.low[leader])
        scores = score * stretch + shift * np.array([[0.0], [-1.0], [1.0]])
        skewness = self.skewness[leader]
        return 2 / skewness * ((1 + skewness * scores / 6) ** 3 - 1), doubt


def _score(z: Floats, skewness: Floats) -> Floats:
    """The Wilson-Hilferty normal score of a Pearson III value."""
    return 6 / skewness * (np.cbrt(1 + skewness * z / 2) - 1)


def allowed_error(depth: Floats) -> Floats:
    """How far sharing may move log p, at a depth of −log p."""
    return np.where(depth < DECISIVE_DEPTH, np.minimum(0.1 + 0.04 * depth, 0.55), 0.13 * depth)


def too_coarse(depth: Floats, log_least: Floats) -> Flags:
    """Whether a decisive p-value rests on so few arrangements that only its own null will do."""
    return (depth < DECISIVE_DEPTH + 2) & (depth > -0.6 * log_least)


def radius(depth: Floats, slope: Floats) -> Floats:
    """The distance within which a leader will do, if log p falls by `slope` per unit log score."""
    allowed = 0.8 * allowed_error(depth) / (_SAFETY * slope)
    return np.sqrt(np.maximum(allowed**2 - _UNEXPLAINED**2, 0.0))
