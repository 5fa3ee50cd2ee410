"""The target's matrix B = F·Fᵀ, where F is the target itself or its class indicators."""

import numpy as np

from dependence.compiled import Floats, Integers, summing_kernel
from dependence.methods.batch import Ordered
from dependence.null.forms import LowRank, number_shape
from dependence.null.moments import SUM_COUNT, Shape, Sums


def distinct(groups: Integers, values: Floats) -> Floats:
    """The mean value of each group, which for a tie is its very value."""
    found = np.empty(groups.max() + 1)
    found[groups] = values
    return found + np.bincount(groups, values - found[groups]) / np.bincount(groups)


def product_form(row: Ordered, classes: int) -> LowRank:
    groups = row.y_group[0]
    if classes:
        return LowRank(groups, np.eye(groups.max() + 1))
    return LowRank(groups, distinct(groups, row.y[0])[:, None])


def product_shape(rows: Ordered, classes: int) -> Shape:
    if not classes:
        return number_shape(rows.y_sorted, rows.n)
    shape = Sums(*_class_sums(rows.y_group, rows.n, classes)).double_centred()
    # The indicators' products have ones on the diagonal, which the sums leave out.
    return shape._replace(level=shape.level + np.sqrt(shape.n - 1))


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
