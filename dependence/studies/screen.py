"""Every feature of a matrix against one target."""

import threading
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dependence.compiled import Flags, Floats, Integers
from dependence.errors import InputError
from dependence.methods.batch import Batch
from dependence.methods.inputs import (
    OBSTACLES,
    Target,
    as_numbers,
    as_series,
    census,
    encode_target,
    pair_up,
    stratum_codes,
    with_strata,
)
from dependence.methods.method import NO_STRATA, SEED, Method, Outcome
from dependence.methods.table import METHODS, method_named
from dependence.runner import Progress, Runner, open_runner
from dependence.studies.thresholds import Threshold, benjamini_hochberg

Methods = str | Iterable[str] | Mapping[str, Mapping[str, Any] | None]

DEFAULT_METHODS = ("bnnpt", "pearson")
BONFERRONI = Threshold()


@dataclass(frozen=True, eq=False)
class Run:
    """One method's part of a screen."""

    outcome: Outcome
    params: Mapping[str, Any]
    seconds: float
    left_out: Flags  # features that could be tested, but were not on the shortlist

    @property
    def is_complete(self) -> bool:
        return not self.left_out.any() and not np.isnan(self.outcome.pvalue).all()

    @cached_property
    def family(self) -> Floats:
        """The p-values that a correction counts. A shortlist may have been picked from these very
        data, so the features that it left out count as tests that found nothing."""
        return np.where(self.left_out, 1.0, self.outcome.pvalue)


@dataclass(frozen=True, eq=False)
class Screen:
    features: pd.Index
    counts: Integers  # the samples used for each feature
    obstacles: Integers  # for each feature, its entry in `OBSTACLES`
    samples: int  # the samples that have a target
    seed: int
    notes: tuple[str, ...]  # how the samples were matched
    runs: Mapping[str, Run]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each feature: n, each method's statistic, p and q, and a note."""
        columns: dict[str, Any] = {"n": self.counts}
        notes = OBSTACLES[self.obstacles]
        tested = self.obstacles == 0
        notes[~tested] = "skipped: " + notes[~tested]
        for row in np.flatnonzero(tested & (self.counts < self.samples)):
            notes[row] = f"{self.samples - self.counts[row]} missing or infinite, left out"
        for name, run in self.runs.items():
            statistic, pvalue, source, resolution = run.outcome
            columns[f"{name}_statistic"], columns[f"{name}_p"] = statistic, pvalue
            columns[f"{name}_q"] = np.where(run.left_out, np.nan, benjamini_hochberg(run.family))
            for row in np.flatnonzero(tested & ~(pvalue > resolution)):
                reason = source[row] if np.isnan(pvalue[row]) else "p is at its floor"
                notes[row] += f"{'; ' if notes[row] else ''}{METHODS[name].label} {reason}"
        return pd.DataFrame({**columns, "note": notes}, index=self.features)

    def hits(self, method: str, threshold: Threshold = BONFERRONI) -> Flags:
        """Which features pass, by Bonferroni at 0.05 unless another threshold is given."""
        return threshold.passes(self.runs[method].family)

    def undecided(self, method: str, threshold: Threshold = BONFERRONI) -> Flags:
        """Which features might pass if the method's permutations could resolve the threshold."""
        _, pvalue, _, resolution = self.runs[method].outcome
        return (pvalue <= resolution) & ~self.hits(method, threshold)


def screen(
    matrix: Any,
    target: Any,
    *,
    methods: Methods = DEFAULT_METHODS,
    strata: Any = None,
    shortlist: Iterable[Any] | None = None,
    seed: int = 0,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> Screen:
    """Test each row of `matrix` against `target`, with samples matched by ID.

    `methods` lists names, or maps each name to its parameters. With `strata`, a label for each
    sample, permutations stay within each label. With `shortlist`, only those features are tested,
    and corrections still count them all. `progress` is called with the share done.
    Setting `cancel` ends the run with `Cancelled`.
    """
    chosen = choose_methods(methods)
    batch, features, _, notes = batch_of(matrix, target, strata, SEED.checked(seed))
    for method, _ in chosen:
        if objection := method.objection(batch.kind, batch.n):
            raise InputError(objection)
    listed = None if shortlist is None else features.isin(list(shortlist))
    if listed is not None and not listed.any():
        raise InputError("The shortlist names none of the matrix's features.")
    with open_runner(workers, executor, progress, cancel) as runner:
        counts, obstacles, runs = run_methods(batch, chosen, runner, listed)
    return Screen(features, counts, obstacles, batch.n, batch.seed, notes, runs)


def choose_methods(methods: Methods) -> list[tuple[Method, dict[str, Any]]]:
    """Each method with all its parameters, checked."""
    if not isinstance(methods, Mapping):
        methods = dict.fromkeys([methods] if isinstance(methods, str) else methods)
    if not methods:
        raise InputError("Choose at least one method.")
    named = [(method_named(name), given or {}) for name, given in methods.items()]
    return [(method, method.settings(given)) for method, given in named]


def run_methods(
    batch: Batch,
    chosen: list[tuple[Method, dict[str, Any]]],
    runner: Runner,
    listed: Flags | None = None,
) -> tuple[Integers, Integers, dict[str, Run]]:
    """Each feature's sample count and obstacle, and each method's run."""
    checking, *parts = runner.parts([0.02] + [method.cost for method, _ in chosen])
    counts, obstacles = batch.in_chunks(census, checking, cost=0.3)
    runs = {}
    for (method, params), part in zip(chosen, parts, strict=True):
        start = time.perf_counter()
        fits = batch.strata is None or method.honours_strata
        reason = f"needs {method.fewest_samples} samples" if fits else NO_STRATA
        outcome = Outcome.blank(len(batch), reason)
        outcome.source[obstacles > 0] = OBSTACLES[obstacles[obstacles > 0]]
        able = (obstacles == 0) & (counts >= method.fewest_samples) & fits
        left_out = np.zeros_like(able) if listed is None else able & ~listed
        outcome.source[left_out] = "was run on a shortlist without it"
        able &= ~left_out
        if able.any():
            outcome.fill(able, method.make(**params).run(batch.take(able), part))
        runs[method.name] = Run(outcome, params, time.perf_counter() - start, left_out)
        part.finish()
    return counts, obstacles, runs


def batch_of(
    matrix: Any, target: Any, strata: Any, seed: int
) -> tuple[Batch, pd.Index, Target, tuple[str, ...]]:
    labelled = isinstance(matrix, pd.DataFrame)
    values = as_numbers(matrix, "The matrix")
    if values.ndim != 2 or not values.size:
        raise InputError("The matrix needs features in rows and samples in columns, and has none.")
    if not values.flags.forc:
        values = np.ascontiguousarray(values)
    target_ids = target.index if isinstance(target, pd.Series) else None
    target = as_series(target, "The target")
    ids = matrix.columns if labelled else pd.RangeIndex(values.shape[1])
    sizes, names = (len(ids), len(target)), ("the matrix's columns", "the target")
    match = pair_up(ids if labelled else None, target_ids, sizes, names)
    codes = stratum_codes(strata, ids if labelled else None, len(ids))
    placed = codes[match.left] >= 0
    columns, encoded = match.left[placed], encode_target(target.iloc[match.right[placed]])
    # Samples go in order of target and then of ID, so sums round the same way for any input order.
    order = np.lexsort((ids.astype(str).to_numpy(str)[columns], encoded.values))
    order = order[~np.isnan(encoded.values[order])]
    rows, y = np.arange(len(values)), encoded.values[None, order]
    batch = Batch(values, rows, columns[order], y, encoded.kind, seed)
    if strata is not None:
        batch = with_strata(batch, codes[columns[order]])
    features = matrix.index if labelled else pd.RangeIndex(len(values))
    return batch, features.rename("feature"), encoded, match.notes
