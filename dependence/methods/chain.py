"""What CANOVA and xi share: T adds a term for each link in a chain of next-door samples."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from dependence.compiled import Floats
from dependence.methods.batch import Batch, Ordered
from dependence.methods.method import Outcome
from dependence.methods.quadratic import Quadratic
from dependence.null import sources
from dependence.null.enumeration import log_factorials
from dependence.null.runs import changes_and_pvalues
from dependence.null.sources import Pvalues
from dependence.runner import Runner

_FEWEST_TERMS, _FEWEST_TERMS_IN_A_SCREEN = 120, 24
_FEWEST_FOR_STEPS = 3000  # with two groups T moves in whole steps, which fade only slowly


@dataclass(frozen=True, kw_only=True)
class Chain(Quadratic):
    k: int = 2  # samples fewer than k places apart are linked

    lattice = True

    @abstractmethod
    def from_changes(self, changes: Floats, rows: Ordered) -> Floats:
        """The statistic for two groups, from how often the group changes along the chain."""

    def compared(self, target: Floats) -> Floats:
        """The values whose differences make the terms, for each row of an ascending target."""
        return target

    def run(self, batch: Batch, runner: Runner) -> Outcome:
        is_plain = self.k == 2 and self.permutations is None and batch.strata is None
        counting, rest = runner.parts([1, 3])
        if not is_plain or (outcome := self.exactly(batch, counting)) is None:
            return super().run(batch, runner)
        if (others := np.isnan(outcome.pvalue)).any():
            outcome.fill(others, super().run(batch.take(others), rest))
        return outcome

    def exactly(self, batch: Batch, runner: Runner) -> Outcome | None:
        """The outcome from a null in closed form, with no p-value for a feature that lacks one."""
        return batch.in_chunks(self._as_runs_test, runner) if batch.kind == "binary" else None

    def _as_runs_test(self, batch: Batch) -> Outcome:
        rows, log_factorial = batch.ordered(), log_factorials(batch.n)
        changes, pvalues = changes_and_pvalues(rows.x_group, rows.y_group, rows.n, log_factorial)
        return Outcome.of(self.from_changes(changes, rows), Pvalues.of(pvalues, sources.EXACT))

    def roundings(self, batch: Batch, levels: list[int]) -> list[tuple[int, int]]:
        return []  # rounding the feature would break the chain

    def smooth_to(self, rows: Ordered, batch: Batch) -> Floats:
        """With many distinct values and no heavy tail in the target, T is nearly normal."""
        is_stepped = batch.kind == "binary" and batch.n < _FEWEST_FOR_STEPS
        if batch.kind == "classes" or is_stepped or self.k > 2:
            return np.zeros(len(rows.n))
        target = self.compared(batch.y())
        centred = target - target.mean(axis=1, keepdims=True)
        kurtosis = (centred**4).mean(axis=1) / (centred**2).mean(axis=1) ** 2
        terms = rows.x_group.max(axis=1) / kurtosis**2
        # With fewer terms, the curve is still within a factor of about 1.5 down to this depth.
        roughly = 2 * np.sqrt(terms) * (terms >= _FEWEST_TERMS_IN_A_SCREEN)
        is_enough = batch.kind == "numeric" and not batch.alone
        return np.where(terms >= _FEWEST_TERMS, terms, roughly * is_enough)
