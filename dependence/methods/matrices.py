"""GRV and Mantel: do two distance matrices over the same samples agree?"""

from contextlib import nullcontext
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from dependence.caching import cached_property
from dependence.compiled import Floats, Integers, kernel
from dependence.errors import InputError
from dependence.methods.inputs import as_numbers, pair_up, stratum_codes
from dependence.methods.method import (
    FEWEST_SAMPLES,
    MOST_SAMPLES_FOR_MATRICES,
    PERMUTATIONS,
    SEED,
    size_objection,
)
from dependence.methods.result import Result
from dependence.null import strata
from dependence.null.enumeration import table_bounds
from dependence.null.forms import Form, Problem
from dependence.null.picture import NullPicture
from dependence.null.pvalues import Engine, Tests
from dependence.null.scale import Null, Scale
from dependence.runner import Runner, open_runner

GRV_CITATION = (
    "Minas, Curry and Montana (2013), A distance-based test of association between paired "
    "heterogeneous genomic data. Bioinformatics 29, 2555."
)
_PERMUTATIONS_WITHOUT_MOMENTS = 9_999
_WORTH_THREADS = 5e6
_NAMES = ("the first matrix", "the second matrix")


@dataclass(frozen=True, eq=False)
class Side:
    """One distance matrix, centred for a test."""

    form: Form
    twin_of: Integers  # for each sample, the first one that is indistinguishable from it

    @classmethod
    def of(cls, distances: Floats, method: str) -> "Side":
        n = len(distances)
        largest, smallest, twin_of = _survey(distances)
        if largest - smallest <= 1e-9 * largest:
            raise InputError("All the distances are equal, which leaves nothing to test.")
        scaled = distances / largest
        if method == "mantel":
            scaled -= scaled.sum() / (n * (n - 1))
            form = Form(np.arange(n), scaled, hollow=True)
        else:
            scaled *= scaled
            scaled *= -0.5
            form = Form(np.arange(n), scaled).double_centred()
        return cls(form, twin_of)

    @cached_property
    def groups(self) -> Integers:
        return np.unique(self.twin_of, return_inverse=True)[1]

    def grouped(self, order: Integers) -> Form:
        """The form with twins merged, and the samples in the given order."""
        _, first, groups = np.unique(self.twin_of[order], return_index=True, return_inverse=True)
        kept = order[np.sort(first)]
        between = self.form.between.take(kept, axis=0).take(kept, axis=1)
        return Form(np.argsort(np.argsort(first))[groups], between, self.form.hollow)


@kernel
def _survey(distances: Floats) -> tuple[float, float, Integers]:
    n = len(distances)
    largest, smallest, twin_of = 0.0, np.inf, np.arange(n)
    for i in range(n):
        for j in range(i):
            largest, smallest = max(largest, distances[i, j]), min(smallest, distances[i, j])
            if distances[i, j] == 0 and twin_of[i] == i:
                k = 0
                while k < n and distances[i, k] == distances[j, k]:
                    k += 1
                twin_of[i] = twin_of[j] if k == n else i
    return largest, smallest, twin_of


def problem_of(a: Side, b: Side, codes: Integers | None = None) -> Problem:
    """The samples are put in an order that follows from the data alone."""
    a, b = sorted((a, b), key=lambda side: -side.groups.max())
    leverages = [side.form.leverage / max(side.form.leverage.max(), 1e-300) for side in (a, b)]
    order = np.lexsort(np.round(leverages, 9))
    problem = Problem(a.grouped(order), b.grouped(order))
    return problem if codes is None else strata.restrict(problem, codes[order])


def summarise(a: Side, b: Side, codes: Integers | None) -> tuple[Tests, Scale]:
    """What the engine needs to know of one test. `codes` numbers the samples' strata."""
    x, y = a.form, b.form
    if codes is None or x.hollow:
        # `between` holds the centred matrix, except on the diagonal of a hollow one.
        observed = np.vdot(x.between, y.between) + x.diagonal @ y.diagonal
        observed -= np.diagonal(x.between) @ np.diagonal(y.between)
        shape_a, shape_b, norms = x.shape, y.shape, x.shape.norm * y.shape.norm
    else:
        problem = strata.restrict(Problem(x, y), codes)
        observed = np.sum(problem.a.between * problem.b.dense().expanded(), axis=(0, 1))
        target = strata.TargetSide.of(problem.b, problem.bounds)
        shape_a, shape_b, norms = strata.shapes(problem, target)
    if codes is None:
        order = np.lexsort((b.groups, a.groups))[None]
        bounds = table_bounds(a.groups[order], b.groups[order], np.array([order.size]), True)
    else:
        bounds = np.array([[strata.log_least(a.groups, b.groups, codes)], [np.inf]])
    no_order, key = np.full((2, 1), np.nan), np.zeros(1, np.int64)
    tests = Tests(np.array([observed]), no_order, shape_a, shape_b, bounds[0], bounds[1], key)
    return tests, Scale.correlation(norms)


@dataclass(frozen=True, eq=False)
class Comparison:
    """One test of two distance matrices."""

    method: str
    a: Side
    b: Side
    codes: Integers | None
    seed: int

    @classmethod
    def of(cls, method: str, dx: Any, dy: Any, labels: Any, seed: int) -> "Comparison":
        matrices, codes = matched_distances(dx, dy, labels)
        a, b = (Side.of(matrix, method) for matrix in matrices)
        return cls(method, a, b, codes, SEED.checked(seed))

    def problem(self) -> Problem:
        return problem_of(self.a, self.b, self.codes)

    @cached_property
    def summary(self) -> tuple[Tests, Scale]:
        return summarise(self.a, self.b, self.codes)

    @property
    def has_moments(self) -> bool:
        """Mantel's matrices are not centred, so within strata their moments are not known here."""
        return self.codes is None or self.method == "grv"

    def picture(self) -> NullPicture:
        return NullPicture(self.problem(), *self.summary, self.seed, self.has_moments)

    def centred_pairs(self, most: int = 5000) -> tuple[Floats, Floats]:
        """The two centred entries that the test multiplies, for up to `most` pairs of samples."""
        a, b = self.a.form, self.b.form
        if self.codes is not None:
            a, b = (strata.restrict(Problem(form, form), self.codes).a for form in (a, b))
        before = np.arange(len(a.groups)).cumsum()  # the pairs up to the end of each row
        kept = np.random.default_rng(0).choice(before[-1], min(most, before[-1]), replace=False)
        rows = np.searchsorted(before, kept, side="right")
        x, y = (f.between[f.groups[rows], f.groups[kept - before[rows - 1]]] for f in (a, b))
        return x, y

    def result(self, permutations: int | None = None) -> Result:
        permutations = PERMUTATIONS.checked(permutations)
        if not self.has_moments:
            permutations = permutations or _PERMUTATIONS_WITHOUT_MOMENTS
        n = len(self.a.twin_of)
        is_quick = permutations is not None and permutations * n**2 < _WORTH_THREADS
        with nullcontext(Runner()) if is_quick else open_runner() as runner:
            runner.map(attrgetter("form.shape"), (self.a, self.b))  # both at once; they are kept
            tests, scale = self.summary
            engine = Engine(tests, lambda _: self.problem, self.seed, alone=True)
            pvalue, source, _ = engine.pvalues(runner, permutations)
        return Result(
            method=self.method,
            statistic=float(np.clip(scale.apply(tests.observed)[0], -1.0, 1.0)),
            pvalue=float(pvalue[0]),
            pvalue_source=source[0],
            n=n,
            params={"permutations": permutations, "seed": self.seed},
            null=Null.of(tests, scale, self.problem) if self.has_moments else None,
        )


def matched_distances(dx: Any, dy: Any, labels: Any) -> tuple[list[Floats], Integers | None]:
    """Both matrices, checked, over the samples they share and in one order; and their strata."""
    (x, x_ids), (y, y_ids) = _checked(dx, _NAMES[0]), _checked(dy, _NAMES[1])
    match = pair_up(x_ids, y_ids, (len(x), len(y)), _NAMES)
    codes = stratum_codes(labels, x_ids, len(x))[match.left]
    placed = codes >= 0
    if placed.sum() < FEWEST_SAMPLES:
        raise InputError(
            f"The two matrices share {placed.sum()} samples; a test needs {FEWEST_SAMPLES}."
        )
    matrices = [
        matrix if np.array_equal(kept, np.arange(len(matrix))) else matrix[np.ix_(kept, kept)]
        for matrix, kept in ((x, match.left[placed]), (y, match.right[placed]))
    ]
    return matrices, None if labels is None else checked_strata(codes[placed])


def checked_strata(codes: Integers) -> Integers:
    if np.bincount(codes).max() < 2:
        raise InputError("Each stratum holds one sample, so there is nothing to permute.")
    return codes


def _checked(matrix: Any, name: str) -> tuple[Floats, pd.Index | None]:
    name, ids = name.capitalize(), None
    shape = getattr(matrix, "shape", None) or as_numbers(matrix, name).shape
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(
            f"{name} is {' × '.join(map(str, shape))}, not square. For a table of measurements, "
            "call dependence.distance(table, name) first."
        )
    if objection := size_objection("This test", shape[0], MOST_SAMPLES_FOR_MATRICES):
        raise InputError(objection)
    if isinstance(matrix, pd.DataFrame):
        ids = matrix.index
        if not ids.equals(matrix.columns):
            match = pair_up(ids, matrix.columns, shape, ("its rows", "its columns"))
            if len(match.left) < len(ids):
                raise InputError(f"{name} does not name the same samples in rows and in columns.")
            matrix = matrix.iloc[:, match.right]
    values = as_numbers(matrix, name)
    values = np.array(values.T if values.flags.f_contiguous else values, order="C")
    if fault := _fault(values):
        raise InputError(f"{name} is not a distance matrix: {_FAULTS[fault - 1]}.")
    return values, ids


_FAULTS = (
    "it has missing, infinite or negative values",
    "its diagonal is not zero (for similarities, use 1 − similarity)",
    "it is not symmetric",
)


@kernel
def _fault(values: Floats) -> int:
    """Which of `_FAULTS` applies, from 1. If none does, rounding noise is tidied away."""
    largest = 0.0
    for value in values.ravel():
        if not -1e-9 <= value < np.inf:
            return 1
        largest = max(largest, value)
    for i in range(len(values)):
        if values[i, i] > 1e-6 * largest:
            return 2
        values[i, i] = 0.0
        for j in range(i):
            if abs(values[i, j] - values[j, i]) > 1e-5 * largest:
                return 3
            values[i, j] = values[j, i] = (values[i, j] + values[j, i]) / 2
    return 0
