"""The target's matrix B = F·Fᵀ, where F is the target itself or its class indicators."""

import numpy as np

from dependence.compiled import Floats, Integers, summing_kernel
from dependence.methods.batch import Ordered
from dependence.null.forms import LowRank
from dependence.null.moments import SUM_COUNT, Shape, Sums


def distinct(groups: Integers, values: Floats) -> Floats:
    """The value of each group."""
    found = np.empty(groups.max() + 1)
    found[groups] = values
    return found


def product_form(row: Ordered, classes: int) -> LowRank:
    groups = row.y_group[0]
    if classes:
        return LowRank(groups, np.eye(groups.max() + 1))
    return LowRank(groups, distinct(groups, row.y[0])[:, None])


def number_shape(ascending: Floats, counts: Integers) -> Shape:
    return Sums(*_number_sums(ascending, counts)).with_balancing_diagonal()


def product_shape(rows: Ordered, classes: int) -> Shape:
    if not classes:
        return number_shape(rows.y_sorted, rows.n)
    shape = Sums(*_class_sums(rows.y_group, rows.n, classes)).double_centred()
    # The indicators' products have ones on the diagonal, which the sums leave out.
    return shape._replace(level=shape.level + np.sqrt(shape.n - 1))


@summing_kernel
def _number_sums(y: Floats, counts: Integers) -> Floats:
    """`Sums` for X[i,j] = y[i]·y[j], with y centred."""
    sums = np.empty((SUM_COUNT, len(y)))
    for row, n in enumerate(counts):
        shifted = y[row, :n] - y[row, n // 2]
        shifted -= shifted.sum() / n
        s2 = (shifted * shifted).sum()
        s3 = s4 = s6 = rho2 = rho3 = rho_squares = rho_y = rho_y2 = 0.0
        for value in shifted:
            square = value * value
            rho = s2 / n - square
            s3 += square * value
            s4 += square * square
            s6 += square * square * square
            rho2 += rho * rho
            rho3 += rho * rho * rho
            rho_squares += rho * square * (s2 - square)
            rho_y += rho * value
            rho_y2 += rho * rho * square
        triangles = s2**3 - 3 * s2 * s4 + 2 * s6
        found = (-s2, rho2, rho3, s2**2 - s4, s3**2 - s6, triangles, rho_squares, rho_y**2 - rho_y2)
        for field, value in enumerate((float(n), *found)):
            sums[field, row] = value
    return sums


@summing_kernel
def _class_sums(groups: Integers, counts: Integers, classes: int) -> Floats:
    """`Sums` for X[i,j] = 1 where two samples share a class."""
    sums = np.empty((SUM_COUNT, len(groups)))
    for row, n in enumerate(counts):
        sizes = np.zeros(classes)
        for i in range(n):
            sizes[groups[row, i]] += 1
        pairs = (sizes * (sizes - 1)).sum()
        rho2 = rho3 = triangles = rho_rho = 0.0
        for size in sizes:
            rho = size - 1 - pairs / n
            rho2 += size * rho**2
            rho3 += size * rho**3
            triangles += size * (size - 1) * (size - 2)
            rho_rho += size * (size - 1) * rho**2
        found = (float(n), pairs, rho2, rho3, pairs, pairs, triangles, rho2, rho_rho)
        for field, value in enumerate(found):
            sums[field, row] = value
    return sums
