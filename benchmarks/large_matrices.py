"""How far the walk on eigenvectors is from the exact walk, for GRV and Mantel on many samples."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np

from benchmarks.markdown import print_rows
from benchmarks.timing import Row
from benchmarks.workloads import DISTANCE_KINDS, unrelated_distances
from dependence.compiled import Floats
from dependence.methods.matrices import Comparison
from dependence.null import pearson3
from dependence.null.moments import moments, skewness_terms
from dependence.null.spectral import Spectral
from dependence.null.splitting import Effort, Ladder, log_tails
from dependence.runner import open_runner

_DEPTHS = (4.0, 9.0, 14.0, 18.4)  # by Pearson III, as −log p


def both_tails(samples: int, kind: str, method: str, climbs: int = 16) -> list[Floats]:
    """log p at each of the depths: by the exact walk, and on eigenvectors if that walk is used."""
    first, second = unrelated_distances(samples, kind)
    comparison = Comparison.of(method, first, second, None, 0)
    problem, test = comparison.problem(), comparison.summary[0]
    null, terms = moments(test.a, test.b), skewness_terms(test.a, test.b)[:, 0]
    z, sd, scores = (
        null.standardise(test.observed)[0],
        null.variance[0] ** 0.5,
        np.arange(0, 60, 0.01),
    )
    offsets = (np.interp(_DEPTHS, -np.log(pearson3.tail(scores, null.skewness)), scores) - z) * sd
    spaces = [None, Spectral.of(problem, z, sd, terms)][: 1 + Spectral.suits(problem, terms)]
    effort, rng = Effort(0.0, 0.0, 30.0, 3.0, climbs, climbs), np.random.default_rng(0)
    ladders = (Ladder.of(problem, test.slack()[0], space) for space in spaces)
    return [log_tails(own, own.space.observed + offsets[None], effort, rng)[0] for own in ladders]


def rows() -> Iterator[Row]:
    for samples, kind in product((450, 1000), DISTANCE_KINDS):
        with open_runner() as runner:
            tests = ("grv", "mantel")
            found = runner.run([partial(both_tails, samples, kind, method) for method in tests])
        factors = [
            f"{np.exp(np.ptp(own, axis=0).max()):.2f}" if own[1:] else "exact walk" for own in found
        ]
        yield {"n": samples, "Data": kind, "GRV": factors[0], "Mantel": factors[1]}


if __name__ == "__main__":
    print_rows(rows())
