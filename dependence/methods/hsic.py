"""The Hilbert-Schmidt independence criterion, unbiased and scaled to a correlation."""

from dataclasses import dataclass

import numpy as np

from dependence.compiled import Floats, Integers, kernel
from dependence.methods.batch import Batch, Ordered
from dependence.methods.method import ANY_TARGET, MOST_SAMPLES_FOR_MATRICES, PERMUTATIONS, Method
from dependence.methods.quadratic import Measured, Quadratic
from dependence.methods.target_forms import distinct, product_form
from dependence.null.forms import Form, Problem
from dependence.null.scale import Scale


@dataclass(frozen=True, kw_only=True)
class Hsic(Quadratic):
    """A and B are U-centred Gaussian kernels. For groups, any kernel gives their indicators."""

    cost = 20.0

    def problem(self, row: Ordered, batch: Batch) -> Problem:
        a = _gaussian(row.x_group[0], row.x[0], row.x[0])
        if batch.kind != "numeric":
            return Problem(a, product_form(row, batch.classes))
        return Problem(a, _gaussian(row.y_group[0], row.y[0], row.y_sorted[0]))

    def measure(self, rows: Ordered, batch: Batch) -> Measured:
        measured = super().measure(rows, batch)
        return measured._replace(norms=np.sqrt(measured.a.pp * measured.b.pp))

    def scale(self, measured: Measured) -> Scale:
        return Scale.correlation(measured.norms)


def _gaussian(groups: Integers, values: Floats, ascending: Floats) -> Form:
    """The kernel whose width is the median of the non-zero distances."""
    sizes, n = np.bincount(groups), len(groups)
    tied = int((sizes * (sizes - 1) // 2).sum())
    apart = n * (n - 1) // 2 - tied
    width = np.mean([_distance_of_rank(ascending, tied + (apart + k) // 2) for k in (1, 2)])
    levels = distinct(groups, values)
    between = (levels - levels[:, None]) / width
    between *= between
    between *= -0.5
    # Far pairs stop short of the subnormal numbers, on which matrix products crawl.
    return Form(groups, np.exp(np.maximum(between, -100.0, out=between), out=between)).u_centred()


@kernel
def _distance_of_rank(x: Floats, rank: int) -> float:
    """The rank-th smallest distance among sorted values, by bisection."""
    low, high = 0.0, x[-1] - x[0]
    while low < high:
        middle = low + (high - low) / 2
        middle = middle if middle < high else low
        count, first, within, beyond = 0, 0, 0.0, high
        for i in range(len(x)):
            while x[i] - x[first] > middle:
                first += 1
            count += i - first
            within = max(within, x[i] - x[first])
            if first:
                beyond = min(beyond, x[i] - x[first - 1])
        low, high = (low, within) if count >= rank else (beyond, high)
    return low


METHOD = Method(
    name="hsic",
    label="HSIC",
    description="A kernel test: strong on broad curves and on differences in spread.",
    statistic="HSIC",
    targets=ANY_TARGET,
    citation="Gretton et al. (2005), Measuring statistical dependence with Hilbert-Schmidt norms. "
    "Algorithmic Learning Theory, 63.",
    make=Hsic,
    honours_strata=True,
    parameters=(PERMUTATIONS,),
    most_samples=MOST_SAMPLES_FOR_MATRICES,
    cost=20.0,
    growth=2.5,
)
