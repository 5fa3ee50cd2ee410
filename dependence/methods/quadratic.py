"""The tests whose statistic is T = Σ A[i,j]·B[i,j], with A from the feature and B from the target."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np

from dependence.compiled import Floats
from dependence.methods.batch import Batch, Ordered, join
from dependence.methods.method import Outcome
from dependence.null.enumeration import table_bounds
from dependence.null.forms import Problem
from dependence.null.moments import Shape
from dependence.null.pvalues import Engine, Tests
from dependence.null.scale import Scale
from dependence.null.walk import Terms, evaluate
from dependence.runner import Runner


class Measured(NamedTuple):
    values: Floats  # 3 × features: T for each of `Ordered.pairings`
    a: Shape
    b: Shape
    scale: Scale


@dataclass(frozen=True, kw_only=True)
class Quadratic(ABC):
    """A method says what A and B are. The null engine gives the p-value."""

    permutations: int | None = None

    cost: ClassVar[float] = 1.0
    lattice: ClassVar[bool] = False

    @abstractmethod
    def problem(self, row: Ordered, batch: Batch) -> Problem:
        """The two matrices of one feature."""

    @abstractmethod
    def measure(self, rows: Ordered, batch: Batch) -> Measured:
        """T and the matrices' shapes for each feature, by any shortcut that avoids building them."""

    def run(self, batch: Batch, runner: Runner) -> Outcome:
        measuring, refining = runner.parts([3, 2])
        tests, scale = batch.in_chunks(self.summarise, measuring, self.cost)
        engine = Engine(
            tests,
            lambda row: partial(self.build, batch.take([row])),
            batch.seed,
            lattice=self.lattice,
            alone=batch.alone,
        )
        return Outcome.of(scale.apply(tests.observed), engine.pvalues(refining, self.permutations))

    def summarise(self, batch: Batch) -> tuple[Tests, Scale]:
        rows = batch.ordered()
        values, a, b, scale = self.measure(rows, batch)
        log_least, log_tables = self.bounds(rows)
        return Tests(values[0], values[1:], a, b, log_least, log_tables, rows.key), scale

    def bounds(self, rows: Ordered) -> Floats:
        return table_bounds(rows.x_group, rows.y_group, rows.count)

    def build(self, batch: Batch) -> Problem:
        return self.problem(batch.ordered().only(0), batch)

    def measure_problems(self, rows: Ordered, batch: Batch) -> tuple[Floats, Shape, Shape]:
        """The way with no shortcut: build each feature's matrices and read them."""
        measured = []
        for index in range(len(rows.count)):
            row = rows.only(index)
            problem = self.problem(row, batch)
            observed = np.arange(row.count[0])
            rising = np.argsort(np.argsort(row.y_group[0], kind="stable"))
            pairings = np.array([observed, rising, observed[-1] - rising], dtype=np.uint16)
            values = evaluate(Terms.of(problem), pairings)[:, None]
            measured.append((values, problem.a.shape, problem.b.shape))
        return join(measured)
