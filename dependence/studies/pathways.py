"""The pathway study: do two blocks of features agree, gene set by gene set?"""

import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dependence.compiled import Floats, Integers
from dependence.data.wording import counted, some
from dependence.distances import DISTANCES, distance_named, quick_genotype_objection
from dependence.errors import InputError
from dependence.methods.inputs import as_numbers, pair_up, stratum_codes
from dependence.methods.matrices import checked_strata
from dependence.methods.method import (
    FEWEST_SAMPLES,
    MOST_SAMPLES_FOR_MATRICES,
    SEED,
    size_objection,
)
from dependence.runner import Progress, Runner, open_runner
from dependence.studies.covariates import regress_out
from dependence.studies.set_test import Grid, SetTest
from dependence.studies.thresholds import benjamini_hochberg

GENOTYPE_DISTANCES = tuple(name for name, found in DISTANCES.items() if found.for_genotypes)
EXPRESSION_DISTANCES = tuple(name for name in DISTANCES if name not in (*GENOTYPE_DISTANCES, "nmi"))
SMALLEST_SET, LARGEST_SET = 5, 200
_NAMED_ALIKE = "are they named alike?"

# A full grid holds sixteen n × n matrices on each worker.
MOST_SAMPLES = MOST_SAMPLES_FOR_MATRICES // 2
_WORKING_MATRICES = 3  # what a set holds besides one for each distance


@dataclass(frozen=True, eq=False)
class Members:
    """One set's rows of the two matrices. They are copied out only when a worker needs them."""

    matrices: tuple[Floats, Floats]
    rows: tuple[Integers, Integers]
    columns: tuple[Integers, Integers]
    settings: SetTest  # with no blocks yet

    def __reduce__(self) -> tuple[Any, ...]:
        """A remote worker is sent this set alone."""
        return SetTest, (self.test().blocks, *(getattr(self.settings, f) for f in _SETTINGS))

    def test(self) -> SetTest:
        blocks = []
        for matrix, rows, columns, names in zip(
            self.matrices, self.rows, self.columns, self.settings.distances, strict=True
        ):
            block = np.ascontiguousarray(matrix[np.ix_(rows, columns)].T)
            missing = ~np.isfinite(block)
            if missing.any() and names[0] not in GENOTYPE_DISTANCES:
                means = np.where(missing, 0, block).sum(axis=0) / np.maximum(
                    (~missing).sum(axis=0), 1
                )
                block = np.where(missing, means, block)
            blocks.append(block)
        return replace(self.settings, blocks=(blocks[0], blocks[1]))

    def run(self) -> Grid:
        return self.test().run()


_SETTINGS = ("distances", "codes", "seed")


def _run(members: Members | SetTest) -> Grid:
    return members.run()


@dataclass(frozen=True, eq=False)
class Pathways:
    members: Mapping[str, Members]
    grids: Mapping[str, Grid]
    features: tuple[pd.Index, pd.Index]
    samples: pd.Index
    distances: tuple[tuple[str, ...], tuple[str, ...]]
    notes: tuple[str, ...]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each set, best first. `p` says "for some distance", `max_p` "for all"."""
        grids = self.grids.values()
        pvalue, largest = (
            np.array([getattr(g, f) for g in grids]) for f in ("combined", "largest")
        )
        columns = {
            "snps": [len(members.rows[0]) for members in self.members.values()],
            "genes": [len(members.rows[1]) for members in self.members.values()],
            "tests": [int(np.isfinite(grid.pvalue).sum()) for grid in grids],
            "p": pvalue,
            "q": benjamini_hochberg(pvalue),
            "max_p": largest,
            "max_q": benjamini_hochberg(largest),
            "note": [grid.note for grid in grids],
        }
        table = pd.DataFrame(columns, pd.Index(list(self.grids), name="gene_set"))
        return table.sort_values(["p", "gene_set"])

    @property
    def warnings(self) -> list[str]:
        return [note for note in self.notes if note.endswith(_NAMED_ALIKE)]

    def run(self, runner: Runner) -> "Pathways":
        matrices = sum(map(len, self.distances)) + _WORKING_MATRICES
        runner = runner.holding(matrices * 8 * len(self.samples) ** 2)
        grids = runner.map(_run, list(self.members.values()))
        return replace(self, grids=dict(zip(self.members, grids, strict=True)))

    def grid(self, name: str, field: str = "pvalue") -> pd.DataFrame:
        """One set's `pvalue`, `statistic` or `refined` for each pair of distances."""
        return pd.DataFrame(getattr(self.grids[name], field), *map(list, self.distances))

    def block(self, name: str, which: int) -> pd.DataFrame:
        """One set's values in the first or the second block, with samples in rows."""
        members = self.members[name]
        features = self.features[which][members.rows[which]]
        return pd.DataFrame(members.test().blocks[which], self.samples, features)


def pathways(
    genotypes: pd.DataFrame,
    expression: pd.DataFrame,
    snp_map: pd.DataFrame | None,
    gene_sets: Mapping[str, Iterable[str]],
    *,
    genotype_distances: Sequence[str] | None = None,
    expression_distances: Sequence[str] | None = None,
    min_size: int = SMALLEST_SET,
    max_size: int = LARGEST_SET,
    strata: pd.Series | None = None,
    covariates: pd.DataFrame | None = None,
    seed: int = 0,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> Pathways:
    """Test each gene set with GRV, for every pair of distances.

    Both matrices have features in rows. `snp_map` has two columns, a feature of the first matrix
    and its gene; with None, that matrix's rows are genes too. The first matrix need not hold
    genotypes: if it does not, its default distances are the expression ones.
    """
    if covariates is not None:
        expression = regress_out(expression, covariates, seed=seed)
    choices, sizes = (genotype_distances, expression_distances), (min_size, max_size)
    planned = plan(genotypes, expression, snp_map, gene_sets, choices, sizes, strata, seed)
    with open_runner(workers, executor, progress, cancel) as runner:
        return planned.run(runner)


def plan(
    genotypes: pd.DataFrame,
    expression: pd.DataFrame,
    snp_map: pd.DataFrame | None,
    gene_sets: Mapping[str, Iterable[str]],
    choices: tuple[Sequence[str] | None, Sequence[str] | None],
    sizes: tuple[int, int],
    strata: pd.Series | None,
    seed: int,
) -> Pathways:
    """The sets that will be tested, with no results yet."""
    if not isinstance(genotypes, pd.DataFrame) or not isinstance(expression, pd.DataFrame):
        raise InputError("Both matrices must be DataFrames, with features in rows.")
    if not 1 <= sizes[0] <= sizes[1]:
        raise InputError("The smallest size of a set must be at least 1, and at most the largest.")
    values = as_numbers(genotypes, "The genotypes"), as_numbers(expression, "The expression")
    distances = _distances(values[0], *choices)
    columns, codes, notes = _samples(genotypes, expression, values, strata)
    rows, dropped = _set_rows(genotypes.index, expression.index, snp_map, gene_sets, *sizes)
    settings = SetTest((np.empty(0), np.empty(0)), distances, codes, SEED.checked(seed))
    members = {name: Members(values, own, columns, settings) for name, own in rows.items()}
    features, samples = (genotypes.index, expression.index), genotypes.columns[columns[0]]
    return Pathways(members, {}, features, samples, distances, (*notes, *dropped))


def _distances(
    first: Floats, for_first: Sequence[str] | None, for_second: Sequence[str] | None
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    objection = quick_genotype_objection(first)
    if for_first is None:
        for_first = EXPRESSION_DISTANCES if objection else GENOTYPE_DISTANCES
    if for_second is None:
        for_second = EXPRESSION_DISTANCES
    chosen = [
        tuple(
            dict.fromkeys(
                str(name).strip().lower() for name in ([names] if isinstance(names, str) else names)
            )
        )
        for names in (for_first, for_second)
    ]
    for names in chosen:
        if not [distance_named(name) for name in names]:
            raise InputError("Choose at least one distance for each block.")
    for name in set(chosen[0]) & set(GENOTYPE_DISTANCES) if objection else ():
        raise InputError(f"The {DISTANCES[name].label} distance {objection}.")
    return chosen[0], chosen[1]


def _samples(
    first: pd.DataFrame, second: pd.DataFrame, values: tuple[Floats, Floats], strata: Any
) -> tuple[tuple[Integers, Integers], Integers | None, list[str]]:
    """The columns of each matrix that hold the shared samples, in order of ID; and their strata."""
    match = pair_up(first.columns, second.columns, (0, 0), ("the genotypes", "the expression"))
    codes = stratum_codes(strata, first.columns, first.shape[1])[match.left]
    measured = [np.asarray(~np.isnan(matrix).all(axis=0)) for matrix in values]
    kept = np.flatnonzero((codes >= 0) & measured[0][match.left] & measured[1][match.right])
    kept = kept[np.argsort(first.columns[match.left[kept]].astype(str), kind="stable")]
    if len(kept) < FEWEST_SAMPLES:
        raise InputError(f"The two matrices share {len(kept)} usable samples, which is too few.")
    if objection := size_objection("The pathway study", len(kept), MOST_SAMPLES):
        raise InputError(objection)
    notes = [f"Used the {len(kept):,} samples that are in both matrices.", *match.notes]
    codes_or_none = None if strata is None else checked_strata(codes[kept])
    return (match.left[kept], match.right[kept]), codes_or_none, notes


def _key(name: object) -> str:
    return str(name).strip().casefold()


def _rows_by_name(names: pd.Index) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, name in enumerate(names):
        rows[_key(name)].append(row)
    return dict(rows)


def _set_rows(
    first: pd.Index,
    second: pd.Index,
    snp_map: pd.DataFrame | None,
    gene_sets: Mapping[str, Iterable[str]],
    smallest: int,
    largest: int,
) -> tuple[dict[str, tuple[Integers, Integers]], list[str]]:
    """Each kept set's rows in the two matrices, in order of name; and notes on the rest."""
    sets = {str(name): list(genes) for name, genes in gene_sets.items()}
    by_gene = [_rows_by_name(first), _rows_by_name(second)]
    named = list(dict.fromkeys(gene for genes in sets.values() for gene in genes))
    notes = _overlap("genes", ("the gene sets", named), ("the expression", list(second)))
    if snp_map is None:
        notes += _overlap("genes", ("the gene sets", named), ("the first matrix", list(first)))
    else:
        snps, genes = (list(snp_map.iloc[:, column]) for column in range(2))
        notes += _overlap("SNPs", ("the SNP map", snps), ("the genotypes", list(first)))
        notes += _overlap("genes", ("the gene sets", named), ("the SNP map", genes))
        by_snp, by_gene[0] = by_gene[0], defaultdict(list)
        for snp, gene in zip(snps, genes, strict=True):
            by_gene[0][_key(gene)] += by_snp.get(_key(snp), [])
    kept, small, large = {}, 0, 0
    for name, genes in sets.items():
        found = [{row for gene in genes for row in rows.get(_key(gene), [])} for rows in by_gene]
        if min(map(len, found)) < smallest:
            small += 1
        elif max(map(len, found)) > largest:
            large += 1
        else:
            a, b = (
                np.array(sorted(rows, key=lambda row, ids=ids: str(ids[row])))  # type: ignore[misc]
                for rows, ids in zip(found, (first, second), strict=True)
            )
            kept[name] = (a, b)
    dropped = f"{small:,} have fewer than {smallest} features on a side"
    dropped += f", and {large:,} more than {largest}"
    if not kept:
        notes += ["If the first block holds SNPs, add the SNP-to-gene table."] * (snp_map is None)
        raise InputError(" ".join([f"No gene set can be tested: {dropped}.", *notes]))
    tested = f"Tested {len(kept):,} of {counted(len(sets), 'gene set')}"
    return kept, [f"{tested}: {dropped}." if small or large else f"{tested}.", *notes]


def _overlap(what: str, one: tuple[str, list[Any]], other: tuple[str, list[Any]]) -> list[str]:
    """A note, with a few names from each side, if two files hardly share any."""
    keys = [set(map(_key, names)) for _, names in (one, other)]
    shared = len(keys[0] & keys[1])
    if shared > 0.1 * min(map(len, keys)):
        return []
    shown = [f"{where} ({some(dict.fromkeys(names), 3)})" for where, names in (one, other)]
    return [f"Only {shared:,} {what} are in both {shown[0]} and {shown[1]}: {_NAMED_ALIKE}"]
