"""Permutations that stay within strata.

Both matrices are centred within the strata, so that what the strata explain drops out. The mean
and the variance of T are then exact. Its skewness, which only guides the engine, is that of an
unstratified stand-in in which each sample counts as much as the target varies in its stratum.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dependence.compiled import Floats, Integers, summing_kernel
from dependence.null.enumeration import table_bounds
from dependence.null.forms import Form, LowRank, Problem
from dependence.null.moments import Shape, variance_of

_ROWS_FOR_TRIANGLES, _WORK_FOR_TRIANGLES = 24, 8_000_000


def _bounds(strata: Integers) -> Integers:
    """Where each stratum starts, and where the last ends, in ascending `strata`."""
    return np.flatnonzero(np.diff(strata, prepend=-1, append=strata[-1] + 1))


def restrict(problem: Problem, strata: Integers) -> Problem:
    """The problem with its samples listed by stratum, and A centred within each.

    Centring commutes with these permutations, so B needs none for T to be that of both centred.
    """
    order = np.lexsort((problem.b.groups, strata))
    a, bounds = problem.a.reordered(order), _bounds(strata[order])
    if not a.hollow:
        a = Form(np.arange(len(order)), _centred(a, bounds))
    return Problem(a, problem.b.reordered(order), bounds)


def _centred(form: Form, bounds: Integers) -> Floats:
    between = np.ascontiguousarray(form.between)
    return _centre_blocks(between, form.groups, form.diagonal, bounds)


@dataclass(frozen=True, eq=False)
class Blocks:
    """A matrix that is centred within strata, summed block by block."""

    between: Floats  # strata × strata: squared norms, with zero on the diagonal
    level: Floats  # for each stratum's own block, as in `Shape`
    aa: Floats
    pp: Floats

    @classmethod
    def of(cls, matrix: Floats, bounds: Integers) -> "Blocks":
        sizes, starts, diagonal = np.diff(bounds), bounds[:-1], np.diagonal(matrix)
        between, trace = _block_squares(matrix, bounds), np.add.reduceat(diagonal, starts)
        level = trace / np.sqrt(np.maximum(sizes - 1, 1))
        spread = np.add.reduceat((diagonal - np.repeat(trace / sizes, sizes)) ** 2, starts)
        aa = spread * _over(sizes, sizes - 2)
        pp = np.maximum(np.diagonal(between) - level**2 - aa, 0.0)
        np.fill_diagonal(between, 0.0)
        return cls(between, level, aa, pp)

    @property
    def norm(self) -> float:
        return float(np.sqrt(self.between.sum() + (self.level**2 + self.aa + self.pp).sum()))


class TargetSide(NamedTuple):
    """What `shapes` needs of B. Features with no missing values share it."""

    blocks: Blocks
    shape: Shape
    weights: Floats  # for each stratum, in proportion to the variance of the target in it

    @classmethod
    def of(cls, b: Form | LowRank, bounds: Integers) -> "TargetSide":
        sizes, matrix = np.diff(bounds), _centred(b.dense(), bounds)
        blocks = Blocks.of(matrix, bounds)
        rows = blocks.between.sum(axis=1) + blocks.level**2 + blocks.aa + blocks.pp
        weights = _over(rows, sizes - 1)
        weights = _over(weights, weights.max()) * (weights > 1e-20 * weights.max())
        return cls(blocks, _stand_in(matrix, bounds, blocks, (weights > 0) * 1.0), weights)


def shapes(problem: Problem, target: TargetSide) -> tuple[Shape, Shape, Floats]:
    """Two shapes that give the stratified mean and variance, and the product of the true norms."""
    assert problem.strata is not None
    sizes, a, b = (
        np.diff(problem.strata),
        Blocks.of(problem.a.between, problem.strata),
        target.blocks,
    )
    per = _over(np.ones(len(sizes)), sizes - 1)
    variance = 2 * per @ (a.between * b.between) @ per + per @ (a.aa * b.aa)
    variance += 2 * _over(a.pp * b.pp, sizes * (sizes - 3)).sum()
    norms = np.array([a.norm * b.norm])
    variance *= variance > 1e-24 * norms[0] ** 2
    shape = _stand_in(problem.a.between, problem.strata, a, target.weights)
    shape = shape.times(np.sqrt(_over(variance, variance_of(shape, target.shape))))
    level_b = np.array([np.linalg.norm(b.level)])
    level_a = _over(a.level @ b.level, level_b)
    return shape._replace(level=level_a), target.shape._replace(level=level_b), norms


def _stand_in(matrix: Floats, bounds: Integers, blocks: Blocks, weights: Floats) -> Shape:
    """The shape of the matrix without its constant part, with its samples weighted."""
    sizes = np.diff(bounds)
    constant = _over(blocks.level, np.sqrt(sizes - 1.0))
    scaled = _weighted(matrix, bounds, constant, np.sqrt(weights))
    if len(scaled) < 4:
        scaled = np.pad(scaled, (0, 4 - len(scaled)))
    form = Form(np.arange(len(scaled)), scaled)
    rows = max(_ROWS_FOR_TRIANGLES, _WORK_FOR_TRIANGLES // len(scaled) ** 2)
    return form.sampled_shape(max(1, len(scaled) // rows))


def log_least(a_groups: Integers, b_groups: Integers, strata: Integers) -> float:
    """No p-value is below the chance of the observed tables of all the strata."""
    order = np.lexsort((b_groups, a_groups, strata))
    bounds = _bounds(strata[order])
    sizes = np.diff(bounds)
    stratum = np.repeat(np.arange(len(sizes)), sizes)
    place = np.arange(len(order)) - bounds[stratum]
    tables = np.zeros((2, len(sizes), sizes.max()), np.int64)
    for table, groups in zip(tables, (a_groups, b_groups), strict=True):
        dense = np.unique(stratum * len(order) + groups[order], return_inverse=True)[1]
        table[stratum, place] = dense - np.minimum.reduceat(dense, bounds[:-1])[stratum]
    # Two groups can change places and leave T as it is, if no stratum holds more of one.
    ones = tables[1].sum(axis=1)
    mirrored = b_groups.max() == 1 and ((2 * ones == sizes) | (ones == 0)).all()
    chance = table_bounds(tables[0], tables[1], sizes, False)[0].sum()
    return min(float(chance + np.log(2) * mirrored), 0.0)


def _over(top: Floats | Integers, bottom: Floats | Integers) -> Floats:
    """top / bottom, and zero where a stratum is too small to have the part in question."""
    return top / np.where(bottom > 0, bottom, np.inf)


@summing_kernel
def _centre_blocks(between: Floats, groups: Integers, diagonal: Floats, bounds: Integers) -> Floats:
    n, ends = len(groups), bounds.astype(np.uint64)
    matrix, means, columns = np.empty((n, n)), np.empty(n), groups.astype(np.uint32)
    for s in range(len(ends) - 1):
        means[:] = 0.0
        for i in range(ends[s], ends[s + 1]):
            for j in range(n):
                matrix[i, j] = between[columns[i], columns[j]]
            matrix[i, i] = diagonal[groups[i]]
            for t in range(len(ends) - 1):
                total = 0.0
                for j in range(ends[t], ends[t + 1]):
                    total += matrix[i, j]
                total /= ends[t + 1] - ends[t]
                for j in range(ends[t], ends[t + 1]):
                    matrix[i, j] -= total
                    means[j] += matrix[i, j]
        means /= ends[s + 1] - ends[s]
        for i in range(ends[s], ends[s + 1]):
            for j in range(n):
                matrix[i, j] -= means[j]
    return matrix


@summing_kernel
def _block_squares(matrix: Floats, bounds: Integers) -> Floats:
    ends = bounds.astype(np.uint64)
    squares, columns = np.zeros((len(ends) - 1, len(ends) - 1)), np.empty(len(matrix))
    for s in range(len(squares)):
        columns[:] = 0.0
        for i in range(ends[s], ends[s + 1]):
            for j in range(len(matrix)):
                columns[j] += matrix[i, j] * matrix[i, j]
        for t in range(len(squares)):
            for j in range(ends[t], ends[t + 1]):
                squares[s, t] += columns[j]
    return squares


@summing_kernel
def _weighted(matrix: Floats, bounds: Integers, constant: Floats, weights: Floats) -> Floats:
    """Take `constant` times the centring matrix from each stratum's block, weight the rows and
    the columns, and leave out the strata that have no weight."""
    kept, scale, count = np.empty(len(matrix), np.uint32), np.empty(len(matrix)), 0
    for s in range(len(weights)):
        for i in range(bounds[s], bounds[s + 1] if weights[s] > 0 else 0):
            kept[count], scale[count] = i, weights[s]
            count += 1
    scaled, first = np.empty((count, count)), 0
    for s in range(len(weights)):
        size = bounds[s + 1] - bounds[s] if weights[s] > 0 else 0
        for i in range(first, first + size):
            for j in range(count):
                scaled[i, j] = matrix[kept[i], kept[j]] * scale[j] * weights[s]
            for j in range(np.uint64(first), np.uint64(first + size)):
                scaled[i, j] += constant[s] / size * weights[s] ** 2
            scaled[i, i] -= constant[s] * weights[s] ** 2
        first += size
    return scaled
