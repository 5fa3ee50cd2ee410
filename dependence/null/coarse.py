"""A smaller problem with nearly the same null, for sampling when there are many samples.

Where a matrix changes slowly with the values, these can be rounded to a few levels, and a few
eigenvectors can stand for B. What this drops is fine detail, which adds a little noise to T and
leaves the shape of its tail alone.
"""

from collections.abc import Iterable

import numpy as np

from dependence.compiled import Floats, Integers
from dependence.null.forms import Build, Form, LowRank, Problem
from dependence.null.moments import Moments, moments
from dependence.null.sharing import LEAST_SKEWNESS

_FEWEST_SAMPLES, _FEWEST_SAMPLES_ALONE = 300, 1500
_LEVELS = (48, 160, 500, 1600)
# A tail that ends sooner than this rests on single samples, which rounding would merge.
_SHORTEST_TAIL = 100.0
_FAINT = 2e-4
_SPECTRUM_LOST = 0.003
_VARIANCE_ERROR, _SKEWNESS_ERROR = 0.025, 0.03


def levels_to_try(samples: int, log_least: float, alone: bool) -> list[int]:
    fewest = _FEWEST_SAMPLES_ALONE if alone else _FEWEST_SAMPLES
    if samples < fewest or log_least > -_SHORTEST_TAIL:
        return []
    return [levels for levels in _LEVELS if 3 * levels <= samples]


def merged(groups: Integers, values: Floats, levels: int) -> Integers:
    """At most `levels` groups, none of which spans many samples or much of the range.

    `values` holds the value of each group, in ascending order.
    """
    if len(values) <= levels:
        return groups
    # A large tie cannot be split, so it counts only for enough to stand alone.
    sizes = np.minimum(np.bincount(groups), 4 * len(groups) / levels)
    place = (sizes.cumsum() - sizes / 2) / sizes.sum() + (values - values[0]) / np.ptp(values)
    return np.unique(place * levels // 2, return_inverse=True)[1][groups]


def stand_in(
    outlines: Iterable[Build], variance: float, skewness: float
) -> tuple[Problem, Moments] | None:
    """The first of `outlines` whose null has nearly this variance and skewness, and its moments."""
    for attempt, outline in enumerate(outlines):
        problem = outline()
        b = problem.b
        b = _factored(b, _SPECTRUM_LOST / 16**attempt) if isinstance(b, Form) else b
        problem = Problem(_banded(problem.a), b)
        null = moments(problem.a.shape, problem.b.shape)
        if (
            abs(null.variance[0] / variance - 1) <= _VARIANCE_ERROR
            and abs(max(null.skewness[0], LEAST_SKEWNESS) / skewness - 1) <= _SKEWNESS_ERROR
        ):
            return problem, null
    return None


def _banded(form: Form) -> Form:
    """Without its faintest entries, which a walk can then skip."""
    size = np.abs(form.between)
    return Form(form.groups, form.between * (size > _FAINT * np.median(size.max(axis=1))))


def _factored(form: Form, lost: float) -> LowRank:
    roots = np.sqrt(form.sizes)
    values, vectors = np.linalg.eigh(form.between * np.outer(roots, roots))
    values, vectors = values[::-1], vectors[:, ::-1]
    squares = np.maximum(values, 0.0) ** 2
    rank = 1 + np.searchsorted(squares.cumsum(), (1 - lost) * squares.sum())
    return LowRank(form.groups, vectors[:, :rank] * squares[:rank] ** 0.25 / roots[:, None])
