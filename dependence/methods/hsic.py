"""The Hilbert-Schmidt independence criterion, unbiased and scaled to a correlation."""

from dataclasses import dataclass

import numpy as np

from dependence.compiled import Floats, Integers
from dependence.methods.batch import Batch, Ordered
from dependence.methods.gaussian_sums import products_and_sums, width_of
from dependence.methods.method import ANY_TARGET, MOST_SAMPLES_FOR_MATRICES, PERMUTATIONS, Method
from dependence.methods.quadratic import Measured, Quadratic
from dependence.methods.target_forms import distinct, product_form, product_shape
from dependence.null.forms import Form, Problem
from dependence.null.moments import Sums
from dependence.null.scale import Scale


@dataclass(frozen=True, kw_only=True)
class Hsic(Quadratic):
    """A and B are U-centred Gaussian kernels. For groups, any kernel gives their indicators."""

    def problem(self, row: Ordered, batch: Batch) -> Problem:
        a = _gaussian(row.x_group[0], row.x[0], row.x[0])
        if batch.kind != "numeric":
            return Problem(a, product_form(row, batch.classes))
        return Problem(a, _gaussian(row.y_group[0], row.y[0], row.y_sorted[0]))

    def measure(self, rows: Ordered, batch: Batch) -> Measured:
        is_numeric = batch.kind == "numeric"
        values, (x_sums, y_sums) = products_and_sums(
            rows.x, rows.pairings(), rows.y_group, rows.n, batch.classes, is_numeric
        )
        a = Sums(*x_sums.T).u_centred()
        b = Sums(*y_sums.T).u_centred() if is_numeric else product_shape(rows, batch.classes)
        return Measured(values, a, b, np.sqrt(a.pp * b.pp))

    def scale(self, measured: Measured) -> Scale:
        return Scale.correlation(measured.norms)


def _gaussian(groups: Integers, values: Floats, ascending: Floats) -> Form:
    levels = distinct(groups, values)
    between = (levels - levels[:, None]) / width_of(ascending)
    between *= between
    between *= -0.5
    # Far pairs stop short of the subnormal numbers, on which matrix products crawl.
    return Form(groups, np.exp(np.maximum(between, -100.0, out=between), out=between)).u_centred()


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
    cost=1.5,
)
