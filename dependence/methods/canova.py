"""CANOVA: the target's variance among samples that are neighbours in the feature's order."""

from dataclasses import dataclass

import numpy as np

from dependence.compiled import Floats
from dependence.methods.adjacency import adjacency_form, adjacency_shape, squared_steps
from dependence.methods.batch import Batch, Ordered
from dependence.methods.chain import Chain
from dependence.methods.method import (
    ANY_TARGET,
    MOST_SAMPLES_FOR_MATRICES,
    PERMUTATIONS,
    Method,
    Parameter,
)
from dependence.methods.quadratic import Measured
from dependence.methods.target_forms import product_form, product_shape
from dependence.null.forms import Problem


@dataclass(frozen=True, kw_only=True)
class Canova(Chain):
    """W = Σ (y[i] − y[j])² over 0 < i − j < k. Small is evidence, so T = −W."""

    def problem(self, row: Ordered, batch: Batch) -> Problem:
        return Problem(adjacency_form(row, self.k), product_form(row, batch.classes))

    def from_changes(self, changes: Floats, rows: Ordered) -> Floats:
        lower, upper = rows.y_sorted[:, 0], rows.y_sorted[np.arange(len(rows.n)), rows.n - 1]
        return changes * (upper - lower) ** 2

    def measure(self, rows: Ordered, batch: Batch) -> Measured:
        steps = squared_steps(rows.x_group, rows.pairings(), rows.n, batch.classes, self.k)
        a, b = adjacency_shape(rows, self.k), product_shape(rows, batch.classes)
        return Measured.of(-steps, a, b)


METHOD = Method(
    name="canova",
    label="CANOVA",
    description="Do next-door samples share their target? Finds very fast oscillations.",
    statistic="W",
    targets=ANY_TARGET,
    citation="Wang et al. (2015), Efficient test for nonlinear dependence of two continuous "
    "variables. BMC Bioinformatics 16, 260.",
    make=Canova,
    honours_strata=True,
    parameters=(
        Parameter("k", "Samples fewer than k places apart are neighbours.", 2, 2, 200),
        PERMUTATIONS,
    ),
    most_samples=MOST_SAMPLES_FOR_MATRICES,
    cost=0.05,
)
