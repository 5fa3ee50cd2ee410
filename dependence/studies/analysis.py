"""From a loaded data set to a finished screen. The dashboard, the command line and the exported
scripts all come this way."""

import platform
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from dependence import __version__
from dependence.data import Loaded, transform, value_kind
from dependence.errors import InputError
from dependence.methods.inputs import Target, encode_target
from dependence.methods.method import NO_STRATA
from dependence.methods.table import METHODS
from dependence.null.strata import log_least
from dependence.studies.adjustments import sheet_column, strata_column, without_covariates
from dependence.studies.patterns import patterns
from dependence.studies.screen import BONFERRONI, Methods, Run, Screen, choose_methods, screen
from dependence.studies.thresholds import Threshold


def current_versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "scipy", "numba", "pandas")}
    return {"Dependence": __version__, "Python": platform.python_version(), **libraries}


@dataclass(frozen=True)
class Design:
    """What is tested against what. All names but the transform's are columns of the sheet."""

    target: str
    target_is_feature: bool = False  # the target names a row of the matrix instead
    transform: str = "auto"
    covariates: tuple[str, ...] = ()
    strata: str | None = None
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Prepared:
    """The values that the tests see."""

    data: Loaded
    design: Design
    matrix: pd.DataFrame
    target: pd.Series
    strata: pd.Series | None
    notes: tuple[str, ...]

    @classmethod
    def of(cls, data: Loaded, design: Design) -> "Prepared":
        raw, samples = data.dataset.matrix, data.dataset.samples
        if not design.target_is_feature:
            target = sheet_column(samples, design.target)
        elif design.target not in raw.index:
            raise InputError(f"There is no feature named {design.target} to be the target.")
        else:
            is_counts = design.transform in ("auto", "thin") and value_kind(raw) == "counts"
            target = (transform(raw, "log-cpm").matrix if is_counts else raw).loc[design.target]
        covariates = [sheet_column(samples, name).name for name in design.covariates]
        if not design.target_is_feature and target.name in covariates:
            raise InputError(f"{target.name} cannot be both the target and a covariate.")
        strata, within = strata_column(samples, design.strata)
        matrix, _, note = transform(raw, design.transform, target=target, seed=design.seed)
        matrix, removed = without_covariates(matrix, samples, design.covariates, design.seed)
        if design.target_is_feature:
            target, matrix = matrix.loc[design.target], matrix.drop(design.target)
        return cls(data, design, matrix, target, strata, (note, *removed, *within))

    @cached_property
    def encoded(self) -> Target:
        """The target, with samples that have no stratum marked as missing."""
        target = self.target if self.strata is None else self.target.where(self.strata.notna())
        return encode_target(target, str(self.target.name))

    @cached_property
    def least_pvalue(self) -> float:
        """No permutation test of these samples can give less, whatever the feature."""
        known = ~np.isnan(self.encoded.values)
        groups = np.unique(self.encoded.values[known], return_inverse=True)[1]
        codes = (
            np.zeros_like(groups) if self.strata is None else pd.factorize(self.strata[known])[0]
        )
        return float(np.exp(log_least(np.arange(len(groups)), groups, codes)))

    def screen(self, methods: Methods, target: pd.Series | None = None, **options: Any) -> Screen:
        target, seed = self.target if target is None else target, self.design.seed
        return screen(
            self.matrix, target, methods=methods, strata=self.strata, seed=seed, **options
        )

    def analyse(self, methods: Methods, **options: Any) -> "Analysis":
        """Screen every feature, and describe its pattern. `options` are those of `screen`."""
        chosen = [method for method, _ in choose_methods(methods)]
        if self.strata is not None and not any(method.honours_strata for method in chosen):
            able = ", ".join(name for name, method in METHODS.items() if method.honours_strata)
            raise InputError(f"{chosen[0].label} {NO_STRATA}. These methods can: {able}.")
        found = self.screen(methods, **options)
        return Analysis(self, found, patterns(self.matrix, self.target, strata=self.strata))

    def shuffled_target(self) -> pd.Series:
        """The target dealt out at random, within any strata, so that nothing depends on it."""
        target = self.target[~np.isnan(self.encoded.values)].sort_index()
        codes = np.zeros(len(target), int)
        if self.strata is not None:
            codes = pd.factorize(self.strata[target.index])[0]
        draws = np.random.default_rng([self.design.seed, 1]).random(len(target))
        dealt = target.iloc[np.lexsort((draws, codes))]
        return dealt.set_axis(target.index[np.argsort(codes, kind="stable")])


@dataclass(frozen=True, eq=False)
class Analysis:
    prepared: Prepared
    screen: Screen
    patterns: pd.DataFrame
    shuffled: Mapping[str, Run] = field(default_factory=dict)  # the runs on a shuffled target
    threshold: Threshold = BONFERRONI
    versions: Mapping[str, str] = field(default_factory=current_versions)

    @cached_property
    def hits(self) -> pd.DataFrame:
        """Whether each feature passes the threshold, with a column for each method."""
        passing = {name: self.screen.hits(name, self.threshold) for name in self.screen.runs}
        return pd.DataFrame(passing, self.screen.features)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The screen's table, with the pattern of each feature that some method found."""
        described = self.patterns.where(self.hits.any(axis=1), axis=0)
        return pd.concat([self.screen.table, described], axis=1)

    def at(self, threshold: Threshold) -> "Analysis":
        return self if threshold == self.threshold else replace(self, threshold=threshold)

    def lacks(self, methods: Methods, shortlist: Iterable[str] | None = None) -> dict[str, Any]:
        """Those of the methods that have not been run with these parameters on these features."""
        wanted = slice(None) if shortlist is None else self.screen.features.isin(list(shortlist))
        return {
            method.name: params
            for method, params in choose_methods(methods)
            if (run := self.screen.runs.get(method.name)) is None
            or run.params != params
            or run.left_out[wanted].any()
        }

    def extended(self, methods: Methods, **options: Any) -> "Analysis":
        """This analysis with more methods. Only those that it lacks are run."""
        if not (new := self.lacks(methods, options.get("shortlist"))):
            return self
        runs = {**self.screen.runs, **self.prepared.screen(new, **options).runs}
        shuffled = {name: run for name, run in self.shuffled.items() if name not in new}
        return replace(self, screen=replace(self.screen, runs=runs), shuffled=shuffled)

    def keeping(self, methods: Iterable[str]) -> "Analysis":
        runs = {name: self.screen.runs[name] for name in methods if name in self.screen.runs}
        shuffled = {name: run for name, run in self.shuffled.items() if name in runs}
        return replace(self, screen=replace(self.screen, runs=runs), shuffled=shuffled)

    def with_shuffled(self, **options: Any) -> "Analysis":
        """Run the methods again on a shuffled target, where every hit is false.

        A shortlist was picked for the real target, so methods that ran on one are left out.
        """
        methods = {name: run.params for name, run in self.screen.runs.items() if run.is_complete}
        found = self.prepared.screen(methods, self.prepared.shuffled_target(), **options)
        return replace(self, shuffled=found.runs)
