"""The tests of T = Σ A[i,j]·B[i,j], with A from the feature and B from the target."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np

from dependence.compiled import Floats
from dependence.methods.batch import Batch, Ordered, join
from dependence.methods.method import Outcome
from dependence.methods.target_forms import distinct
from dependence.null import coarse, strata
from dependence.null.forms import Build, Problem
from dependence.null.moments import Shape
from dependence.null.pvalues import Engine, Tests
from dependence.null.scale import Scale
from dependence.null.walk import Terms, evaluate, pairings, summit
from dependence.runner import Runner

_COST_WITH_STRATA = 6.0
_MOST_TARGET_LEVELS = 500


class Measured(NamedTuple):
    values: Floats  # 3 × features: T for each of `Ordered.pairings`
    a: Shape
    b: Shape
    norms: Floats  # the largest that T could be, for the statistics that are correlations

    @classmethod
    def of(cls, values: Floats, a: Shape, b: Shape) -> "Measured":
        return cls(values, a, b, a.norm * b.norm)


@dataclass(frozen=True, kw_only=True)
class Quadratic(ABC):
    """A method says what A and B are. The null engine gives the p-value."""

    permutations: int | None = None

    cost: ClassVar[float] = 1.0
    lattice: ClassVar[bool] = False  # whether A joins next-door samples, so T moves in steps

    @abstractmethod
    def problem(self, row: Ordered, batch: Batch) -> Problem:
        """The two matrices of one feature."""

    def ordered(self, batch: Batch) -> Ordered:
        return batch.ordered()

    def measure(self, rows: Ordered, batch: Batch) -> Measured:
        """T and the matrices' shapes for each feature. A method overrides this with a shortcut."""
        problems = (self.problem(rows.only(index), batch) for index in range(len(rows.n)))
        return join([_measured(problem) for problem in problems])

    def scale(self, measured: Measured) -> Scale:
        """From T to the statistic. By default that is −T, a sum of squares."""
        return Scale.of(np.full(len(measured.norms), -1.0))

    def bounds(self, rows: Ordered) -> Floats:
        return rows.bounds()

    def smooth_to(self, rows: Ordered, batch: Batch) -> Floats:
        """For each feature: a depth, −log p, down to which Pearson III is known to hold."""
        return np.zeros(len(rows.n))

    def run(self, batch: Batch, runner: Runner) -> Outcome:
        measuring, refining = runner.parts([3, 1])
        cost = self.cost if batch.strata is None else self.cost + _COST_WITH_STRATA
        if cost > 1:  # each feature's matrices are built
            measuring = measuring.holding(3 * 8 * batch.n**2)
        tests, scale, smooth_to = batch.in_chunks(self._survey, measuring, cost)
        engine = Engine(
            tests,
            lambda row: partial(self.build, batch.take([row])),
            batch.seed,
            outliner=lambda row: self.outlines(batch.take([row]), tests.log_least[row]),
            lattice=self.lattice,
            smooth_to=smooth_to,
            alone=batch.alone,
            focus=batch.focus,
        )
        return Outcome.of(scale.apply(tests.observed), engine.pvalues(refining, self.permutations))

    def build(self, batch: Batch) -> Problem:
        """The matrices of a batch of one feature."""
        return self._restricted(self.ordered(batch).only(0), batch)

    def outlines(self, batch: Batch, log_least: float) -> tuple[Build, ...]:
        """For a batch of one feature: builders of its matrices from ever less rounded values."""
        if batch.strata is not None:
            return ()
        levels = coarse.levels_to_try(batch.n, log_least, batch.alone)
        return tuple(partial(self._outline, batch, *own) for own in self.roundings(batch, levels))

    def roundings(self, batch: Batch, levels: list[int]) -> list[tuple[int, int]]:
        """To how many values the feature and the target may be rounded, at each of `levels`."""
        return [(own, max(batch.classes, min(own, _MOST_TARGET_LEVELS))) for own in levels]

    def _outline(self, batch: Batch, x_levels: int, y_levels: int) -> Problem:
        row = self.ordered(batch).only(0)
        x_group, y_group = (
            coarse.merged(groups[0], distinct(groups[0], values[0]), most)[None]
            for groups, values, most in (
                (row.x_group, row.x, x_levels),
                (row.y_group, row.y, y_levels),
            )
        )
        return self.problem(row._replace(x_group=x_group, y_group=y_group), batch)

    def summarise(self, batch: Batch) -> tuple[Tests, Scale]:
        return self._survey(batch)[:2]

    def _survey(self, batch: Batch) -> tuple[Tests, Scale, Floats]:
        rows = self.ordered(batch)
        if batch.strata is None:
            measured, (log_least, log_tables) = self.measure(rows, batch), self.bounds(rows)
        else:
            measured, log_least = self._measure_within_strata(rows, batch)
            log_tables = np.full(len(batch), np.inf)
        values, a, b, _ = measured
        tests = Tests(values[0], values[1:], a, b, log_least, log_tables, rows.key)
        return tests, self.scale(measured), self.smooth_to(rows, batch) * (batch.strata is None)

    def _restricted(self, row: Ordered, batch: Batch) -> Problem:
        problem = self.problem(row, batch)
        if batch.strata is None:
            return problem
        return strata.restrict(problem, batch.strata[row.sample[0]])

    def _measure_within_strata(self, rows: Ordered, batch: Batch) -> tuple[Measured, Floats]:
        assert batch.strata is not None
        # What depends on the target alone is worked out once.
        found, whole_target, untied_least = [], None, None
        for index, count in enumerate(rows.n):
            row = rows.only(index)
            problem, own = self._restricted(row, batch), batch.strata[row.sample[0]]
            assert problem.strata is not None
            target = whole_target if count == batch.n else None
            target = target or strata.TargetSide.of(problem.b, problem.strata)
            whole_target = target if count == batch.n else whole_target
            # Within each stratum, the samples from the lowest value of the feature to the highest.
            order = np.lexsort((row.y_group[0], own))
            rising = np.lexsort((order, own[order]))
            falling = np.lexsort((-order, own[order]))
            arrangements = np.array([np.arange(count), rising, falling], dtype=np.uint16)
            terms = Terms.of(problem)
            values = evaluate(terms, arrangements)[:, None]
            # In small strata, neither monotone pairing need be near the end of the tail.
            values[1 + values[1:].argmax()] = summit(terms, arrangements[values.argmax()])[1]
            is_untied = row.x_group[0, -1] == batch.n - 1
            least = untied_least if is_untied else None
            least = least or strata.log_least(row.x_group[0], row.y_group[0], own)
            untied_least = least if is_untied else untied_least
            found.append((Measured(values, *strata.shapes(problem, target)), np.array([least])))
        return join(found)


def _measured(problem: Problem) -> Measured:
    values = evaluate(Terms.of(problem), pairings(problem))[:, None]
    return Measured.of(values, problem.a.shape, problem.b.shape)
