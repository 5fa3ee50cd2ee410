"""A smaller problem with nearly the same null, for sampling when there are thousands of samples.

Where a matrix's rows change slowly, runs of them can be merged into groups, and a few eigenvectors
can stand for B. What this drops is fine detail, which adds a little noise to T and leaves the
shape of its tail alone.
"""

import numpy as np

from dependence.null.forms import Form, LowRank, Problem
from dependence.null.moments import Moments, moments

_FEWEST_SAMPLES = 1500
_GROUP_COUNTS = (128, 400, 1200, 2000)
_VARIANCE_KEPT, _SPECTRUM_KEPT = 0.97, 0.997


def coarsened(problem: Problem, variance: float) -> tuple[Problem, Moments] | None:
    """The smallest stand-in that keeps nearly all of T's variance, and its moments."""
    if len(problem.a.groups) < _FEWEST_SAMPLES or problem.strata is not None or problem.a.hollow:
        return None
    b = problem.b if isinstance(problem.b, LowRank) else _factored(_merged(problem.b, 400))
    for count in _GROUP_COUNTS:
        a = _merged(problem.a, count)
        null = moments(a.shape, b.shape)
        if abs(null.variance[0] / variance - 1) <= 1 - _VARIANCE_KEPT:
            return Problem(a, b), null
    return None


def _merged(form: Form, count: int) -> Form:
    """About `count` groups, each of which spans an equal length of the path from row to row."""
    between, sizes = form.between, form.sizes
    if len(sizes) <= count:
        return form
    probes = between[:: max(1, len(sizes) // 500)]
    path = np.append(0.0, np.linalg.norm(np.diff(probes, axis=1), axis=0).cumsum())
    _, starts, merged = np.unique(path * count // path[-1], return_index=True, return_inverse=True)
    runs = [slice(*ends) for ends in zip(starts, [*starts[1:], None], strict=True)]
    sums = np.add.reduceat(
        np.array([sizes[run] @ between[run] for run in runs]) * sizes, starts, axis=1
    )
    # A sample is not its own partner.
    totals = np.add.reduceat(sizes, starts)
    sums -= np.diag(np.add.reduceat(sizes * np.diagonal(between), starts))
    pairs = np.outer(totals, totals) - np.diag(totals)
    return Form(merged[form.groups], sums / np.maximum(pairs, 1))


def _factored(form: Form) -> LowRank:
    roots = np.sqrt(form.sizes)
    whole = form.between * np.outer(roots, roots) + np.diag(
        form.diagonal - np.diagonal(form.between)
    )
    values, vectors = (part[..., ::-1] for part in np.linalg.eigh(whole))
    squares = np.maximum(values, 0.0) ** 2
    rank = 1 + np.searchsorted(squares.cumsum(), _SPECTRUM_KEPT * squares.sum())
    return LowRank(form.groups, vectors[:, :rank] * squares[:rank] ** 0.25 / roots[:, None])
