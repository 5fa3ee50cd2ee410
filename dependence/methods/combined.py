"""Combined: one p-value for any shape. This test is this project's own addition."""

from dataclasses import dataclass, replace

import numpy as np

from dependence.compiled import Floats
from dependence.methods.batch import Batch, Ordered
from dependence.methods.bnnpt import Bnnpt
from dependence.methods.method import ANY_TARGET, MOST_SAMPLES_FOR_MATRICES, Method, Outcome
from dependence.methods.quadratic import Measured, Quadratic
from dependence.methods.ranks import ranks
from dependence.methods.target_forms import distinct, product_form, product_shape
from dependence.null import cauchy
from dependence.null.forms import LowRank, Problem, number_shape
from dependence.null.scale import Scale
from dependence.null.sources import Pvalues
from dependence.runner import Runner


@dataclass(frozen=True, kw_only=True)
class RankTrend(Quadratic):
    """Spearman's ρ² with a permutation p-value, which holds on sparse features where the textbook
    one does not. For several groups it is the Kruskal-Wallis test, weighted by group size."""

    def problem(self, row: Ordered, batch: Batch) -> Problem:
        row = _ranked(row, batch)
        a = LowRank(row.x_group[0], distinct(row.x_group[0], row.x[0])[:, None])
        return Problem(a.dense(), product_form(row, batch.classes))

    def measure(self, rows: Ordered, batch: Batch) -> Measured:
        rows = _ranked(rows, batch)
        centred = np.nan_to_num(rows.x - (rows.n[:, None] + 1) / 2)
        pairings = rows.pairings()
        columns = (pairings == label for label in range(batch.classes))
        values: Floats = sum(  # type: ignore[assignment]
            np.einsum("prn,rn->pr", column, centred) ** 2
            for column in (columns if batch.classes else [pairings])
        )
        a, b = number_shape(rows.x, rows.n), product_shape(rows, batch.classes)
        return Measured.of(values, a, b)

    def scale(self, measured: Measured) -> Scale:
        return Scale.correlation(measured.norms)


def _ranked(rows: Ordered, batch: Batch) -> Ordered:
    rows = rows._replace(x=ranks(rows.x_group, rows.n, 0.5))
    if batch.kind != "numeric":
        return rows
    y = ranks(rows.y_group, rows.n, 0.5)
    return rows._replace(y=y, y_sorted=np.sort(y))


_CAUCHY_EXCESS = 0.12
# SE is not reported here, and with many samples a p-value does not need all its digits.
_MANY_SAMPLES, _LEFT_OUT = 300, 1e-4


class Combined:
    def run(self, batch: Batch, runner: Runner) -> Outcome:
        bnnpt = Bnnpt(left_out=_LEFT_OUT) if batch.n >= _MANY_SAMPLES else Bnnpt()
        # One test for trends, and BNNPT at two scales: for curves, and for fine ripples.
        tests = (RankTrend(), bnnpt, replace(bnnpt, mtry_factor=3))
        shares = zip(tests, runner.parts([1, 3, 2]), strict=True)
        parts = np.array([test.run(batch, share).pvalue for test, share in shares])
        pvalue = cauchy.combine(parts, _CAUCHY_EXCESS)
        source = "the Cauchy combination of permutation tests: a trend, and BNNPT at two scales"
        return Outcome.of(-np.log10(pvalue), Pvalues.of(pvalue, source))


METHOD = Method(
    name="combined",
    label="Combined",
    description="This project's addition, for when you don't want to choose: nearly as good as "
    "the best test, whatever the shape.",
    statistic="−log₁₀ p",
    targets=ANY_TARGET,
    citation="This project's combination of Spearman's test and BNNPT, after Liu and Xie (2020), "
    "Cauchy combination test. J Am Stat Assoc 115, 393.",
    make=Combined,
    honours_strata=True,
    most_samples=MOST_SAMPLES_FOR_MATRICES,
    cost=1.2,
    growth=1.5,
)
