"""From two loaded blocks to GRV beside Mantel, or to a finished pathway study."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from dependence.data import transform
from dependence.data.blocks import Blocks, PathwayInputs
from dependence.data.wording import counted
from dependence.distances import distance, quick_genotype_objection
from dependence.errors import InputError
from dependence.methods.matrices import Comparison
from dependence.runner import open_runner
from dependence.studies.adjustments import strata_column, without_covariates
from dependence.studies.analysis import current_versions
from dependence.studies.pathways import LARGEST_SET, SMALLEST_SET, Pathways, plan
from dependence.studies.thresholds import Threshold


@dataclass(frozen=True)
class BlockDesign:
    """`distances` holds names for each block. None leaves the choice to the data."""

    distances: tuple[tuple[str, ...] | None, tuple[str, ...] | None] = (None, None)
    transform: str = "auto"
    covariates: tuple[str, ...] = ()
    strata: str | None = None
    sizes: tuple[int, int] = (SMALLEST_SET, LARGEST_SET)
    seed: int = 0


def holds_genotypes(matrix: pd.DataFrame) -> bool:
    return quick_genotype_objection(matrix.to_numpy(float)) is None


def usual_distance(matrix: pd.DataFrame) -> str:
    return "ibs" if holds_genotypes(matrix) else "euclidean"


def adjusted(blocks: Blocks, design: BlockDesign) -> tuple[Blocks, pd.Series | None]:
    """The blocks as they are tested, and the strata. Genotypes and distances stay as they are."""
    matrices, notes = list(blocks.matrices), []
    measured = [
        b for b in (0, 1) if not (blocks.holds_distances(b) or holds_genotypes(matrices[b]))
    ]
    if design.covariates and not measured:
        raise InputError(
            "Covariates can be taken out of measurements, not of genotypes or distances."
        )
    for block in measured:
        matrices[block], _, note = transform(matrices[block], design.transform, seed=design.seed)
        matrices[block], removed = without_covariates(
            matrices[block], blocks.samples, design.covariates, design.seed
        )
        notes.append(" ".join([f"For {blocks.names[block]}:", note, *removed]))
    strata, within = strata_column(blocks.samples, design.strata)
    notes += within
    return replace(blocks, matrices=(matrices[0], matrices[1]), notes=tuple(notes)), strata


def compare_blocks(blocks: Blocks, design: BlockDesign) -> tuple[dict[str, Comparison], list[str]]:
    """GRV and Mantel, ready to run on the first distance of each block; and notes."""
    blocks, strata = adjusted(blocks, design)
    notes, found = list(blocks.notes), []
    for block, (matrix, names) in enumerate(zip(blocks.matrices, design.distances, strict=True)):
        if blocks.holds_distances(block):
            found.append(matrix)
            continue
        name = names[0] if names else usual_distance(matrix)
        table = matrix.replace([np.inf, -np.inf], np.nan).T.dropna(how="all")
        if not holds_genotypes(matrix) and (missing := int(table.isna().sum().sum())):
            table = table.dropna(axis=1, how="all").fillna(table.mean())
            gaps = counted(missing, "missing value")
            notes.append(f"For {blocks.names[block]}: {gaps} took the mean of the feature.")
        found.append(distance(table, name))
    first, second = found
    tests = {m: Comparison.of(m, first, second, strata, design.seed) for m in ("grv", "mantel")}
    return tests, notes


def planned_study(inputs: PathwayInputs, design: BlockDesign) -> Pathways:
    blocks, strata = adjusted(inputs.blocks, design)
    sets = inputs.snp_map, inputs.gene_sets
    planned = plan(*blocks.matrices, *sets, design.distances, design.sizes, strata, design.seed)
    return replace(planned, notes=(*planned.notes, *blocks.notes))


@dataclass(frozen=True, eq=False)
class PathwayStudy:
    inputs: PathwayInputs
    design: BlockDesign
    result: Pathways
    threshold: Threshold = field(default_factory=lambda: Threshold("fdr"))
    versions: Mapping[str, str] = field(default_factory=current_versions)

    @classmethod
    def run(cls, inputs: PathwayInputs, design: BlockDesign, **options: Any) -> "PathwayStudy":
        """`options` say where the work runs, as for `pathways`."""
        planned = planned_study(inputs, design)
        with open_runner(**options) as runner:
            return cls(inputs, design, planned.run(runner))

    @property
    def table(self) -> pd.DataFrame:
        return self.result.table

    def headline(self) -> str:
        some, every = (
            self.threshold.passes(self.table[p].to_numpy()).sum() for p in ("p", "max_p")
        )
        text = f"The two blocks agree in {some:,} of {counted(len(self.table), 'gene set')}"
        if self.table["tests"].max() <= 1:
            return f"{text}, at {self.threshold}."
        text += f" for some pair of distances, and in {every:,} for every pair"
        return f"{text}, at {self.threshold}."

    def halves(self, **options: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The tables of two random halves of the cohort."""
        first, second = self.inputs.blocks.matrices
        ids = np.random.default_rng(self.design.seed).permutation(self.result.samples.to_numpy())
        tables = []
        with open_runner(**options) as runner:
            for half, part in zip(np.array_split(ids, 2), runner.parts([1, 1]), strict=True):
                blocks = replace(self.inputs.blocks, matrices=(first[half], second))
                planned = planned_study(replace(self.inputs, blocks=blocks), self.design)
                tables.append(planned.run(part).table)
        return tables[0], tables[1]
