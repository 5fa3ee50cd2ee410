"""One test's null, drawn out for a reader."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dependence.compiled import Floats
from dependence.null import pearson3
from dependence.null.counting import crossed
from dependence.null.forms import Build, Form, Problem
from dependence.null.moments import moments, skewness_terms
from dependence.null.pvalues import Tests
from dependence.null.scale import Scale
from dependence.null.splitting import Effort
from dependence.null.tails import Request, sampled_tails
from dependence.null.walk import Arrangements, Terms, evaluate, shuffles

_EFFORT = Effort(np.inf, 0.0, careful_to=25.0, walkers=2.0, fewest_climbs=2, most_climbs=2)
_DEEPEST = 1e-60  # by Pearson III; the picture of the tail stops here
_TAIL_POINTS = 40


class Tail(NamedTuple):
    statistic: Floats
    permutations: Floats
    pearson3: Floats


@dataclass(frozen=True, eq=False)
class NullPicture:
    problem: Problem
    test: Tests
    scale: Scale
    seed: int
    has_moments: bool = True
    outlines: tuple[Build, ...] = ()

    @property
    def observed(self) -> float:
        return float(self.scale.apply(self.test.observed)[0])

    @property
    def small_is_evidence(self) -> bool:
        return bool(self.scale.slope[0] < 0)

    def arrangements(self, count: int) -> Arrangements:
        """Random permutations. A larger count starts with the same ones."""
        return shuffles(self.problem.bounds, count, np.random.default_rng(self.seed))

    def draws(self, count: int | None = None) -> Floats:
        """The statistic of each of those permutations, or of as many others as are quick."""
        quick = int(np.clip(1e9 / len(self.problem.a.groups) ** 2, 200, 2000))
        if count is None and isinstance(self.problem.b, Form):
            of_a, of_b = np.split(self.arrangements(20 * math.ceil(quick**0.5 / 10)), 2)
            return self.scale.apply(crossed(self.problem, of_a, of_b).ravel())
        values = evaluate(Terms.of(self.problem), self.arrangements(count or quick))
        return self.scale.apply(values)

    def pearson3_tail(self, statistics: Floats) -> Floats:
        null = moments(self.test.a, self.test.b)
        return pearson3.tail(null.standardise(self.scale.invert(statistics)), null.skewness)

    def tail(self) -> Tail:
        """The p-value of each statistic from the null's mean out to the observed one, or beyond
        if that is close in."""
        null = moments(self.test.a, self.test.b)
        z = np.linspace(0.0, 200.0, 2001)
        reach = z[pearson3.tail(z, null.skewness) >= _DEEPEST][-1]
        observed, sd = null.standardise(self.test.observed)[0], np.sqrt(null.variance[0])
        z = np.linspace(0.0, np.clip(observed, min(4.0, reach), reach), _TAIL_POINTS)
        values = null.mean + z * sd
        offsets, stepped = (z[None] - observed) * sd, np.zeros(len(z), bool)
        standard = (observed, sd, skewness_terms(self.test.a, self.test.b)[:, 0])
        request = Request(offsets, self.test.slack()[0], *standard, stepped, outlines=self.outlines)
        found = np.exp(sampled_tails(lambda: self.problem, request, _EFFORT, (self.seed,))[0][0])
        found = np.maximum(found, np.exp(self.test.log_least) * (z <= observed))
        return Tail(self.scale.apply(values), found, pearson3.tail(z, null.skewness))
