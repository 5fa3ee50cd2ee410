"""CANOVA: the target's variance among samples that are neighbours in the feature's order."""

from dataclasses import dataclass

from dependence.compiled import Floats
from dependence.methods.adjacency import (
    adjacency_form,
    adjacency_shape,
    smooth_depth,
    squared_steps,
)
from dependence.methods.batch import Batch, Ordered
from dependence.methods.method import (
    ANY_TARGET,
    MOST_SAMPLES_FOR_MATRICES,
    PERMUTATIONS,
    Method,
    Parameter,
)
from dependence.methods.quadratic import Measured, Quadratic
from dependence.methods.target_forms import product_form, product_shape
from dependence.null.forms import Problem
from dependence.null.runs import runs_pvalues
from dependence.null.tails import Build


@dataclass(frozen=True, kw_only=True)
class Canova(Quadratic):
    """W = Σ (y[i] − y[j])² over 0 < i − j < k. Small is evidence, so T = −W."""

    k: int
    lattice = True

    def problem(self, row: Ordered, batch: Batch) -> Problem:
        return Problem(adjacency_form(row, self.k), product_form(row, batch.classes))

    def outlines(self, batch: Batch, log_least: float) -> tuple[Build, ...]:
        return ()

    def smooth_to(self, rows: Ordered, batch: Batch) -> Floats:
        return smooth_depth(rows, batch.y(), batch) * (self.k == 2)

    def exact(self, rows: Ordered) -> Floats:
        if self.k > 2:
            return super().exact(rows)
        return runs_pvalues(rows.x_group, rows.y_group, rows.n)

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
    cost=0.2,
)
