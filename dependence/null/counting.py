"""Count the random permutations that reach the observed T."""

import math
from itertools import pairwise

import numpy as np

from dependence.compiled import Floats, kernel
from dependence.null.forms import Build, Form, Problem
from dependence.null.walk import Arrangements, Terms, evaluate, identity, shuffles

_PERMUTATIONS_PER_BLOCK = 100
_MOST_ROWS_PER_BLOCK, _MOST_COLUMNS = 500, 1000
_ENTRIES_AT_ONCE, _FEWEST_ENTRIES_EACH = 80_000, 512


def count_reaching(
    build: Build, slack: float, permutations: int, share: slice, seed: tuple[int, ...]
) -> int:
    """The count for a `share` of the blocks of permutations. Any split gives the same total."""
    problem = build()
    if isinstance(problem.b, Form):
        return _count_crossed(problem, slack, permutations, share, seed)
    terms, reaching = Terms.of(problem), 0
    threshold = terms.observed - slack
    for start in range(0, permutations, _PERMUTATIONS_PER_BLOCK)[share]:
        count = min(_PERMUTATIONS_PER_BLOCK, permutations - start)
        arrangements = shuffles(problem.bounds, count, np.random.default_rng([*seed, start]))
        reaching += int((evaluate(terms, arrangements) >= threshold).sum())
    return reaching


def _count_crossed(
    problem: Problem, slack: float, permutations: int, share: slice, seed: tuple[int, ...]
) -> int:
    """Each shuffle of A meets each shuffle of B, so a few dozen make a thousand permutations.

    Any two cells of that grid are independent, so the count is as precise as a plain one. The
    observed data take the first cell, which under the null is like any other, so p stays exact.
    """
    rng, unmoved = np.random.default_rng(seed), identity(len(problem.a.groups))
    width = min(math.isqrt(permutations) + 1, _MOST_COLUMNS)
    height = math.ceil((permutations + 1) / width)
    spare = rng.choice(width * height - 1, width * height - 1 - permutations, replace=False)
    uncounted = np.append(1 + spare, 0)
    columns = np.vstack([unmoved, shuffles(problem.bounds, width - 1, rng)])
    step, reaching = min(math.ceil(height / 2), _MOST_ROWS_PER_BLOCK), 0
    for start in range(0, height, step)[share]:
        count = min(step, height - start) - (start == 0)
        rows = shuffles(problem.bounds, count, np.random.default_rng([*seed, 1 + start]))
        values = crossed(problem, np.vstack([unmoved, rows]), columns)
        reaches = (values[start > 0 :] >= values[0, 0] - slack).ravel()
        own = uncounted - start * width
        reaches[own[(own >= 0) & (own < len(reaches))]] = False
        reaching += int(reaches.sum())
    return reaching


def crossed(problem: Problem, of_a: Arrangements, of_b: Arrangements) -> Floats:
    """T for each order of A's samples against each order of B's, as one matrix product."""
    forms, n = (problem.a, problem.b.dense()), len(problem.a.groups)
    groups = [
        form.groups[own].astype(np.uint16) for form, own in zip(forms, (of_a, of_b), strict=True)
    ]
    values = forms[0].diagonal[groups[0]] @ forms[1].diagonal[groups[1]].T
    # The triangles go in bands of equal area, each small enough to stay in the cache.
    each = max(_ENTRIES_AT_ONCE // (len(of_a) + len(of_b)), _FEWEST_ENTRIES_EACH)
    edges = np.unique(np.rint(n * np.linspace(0, 1, 2 + n * n // (2 * each)) ** 0.5).astype(int))
    betweens = [np.ascontiguousarray(form.between) for form in forms]
    for first, end in pairwise(edges):
        a, b = (_band(*own, first, end) for own in zip(betweens, groups, strict=True))
        values += 2 * (a @ b.T)
    return values


@kernel
def _band(between: Floats, groups: Arrangements, first: int, end: int) -> Floats:
    """For each order of the samples: the entries left of the diagonal, in a span of rows."""
    band = np.empty((len(groups), (end * (end - 1) - first * (first - 1)) // 2))
    for order, at in enumerate(groups):
        filled = 0
        for i in range(first, end):
            row, entries = between[at[i]], band[order, filled:]
            for k in range(i):
                entries[k] = row[at[k]]
            filled += i
    return band
