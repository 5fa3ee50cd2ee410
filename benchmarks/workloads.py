"""Simulated inputs that the benchmarks share."""

import numpy as np
import pandas as pd

from dependence.simulate.cohort import kidney_cohort

PAPER_GENES, PAPER_SAMPLES, PAPER_CONTROLS = 20_531, 604, 72
GENE_KINDS = ("dense", "skewed", "rounded", "sparse", "missing")
TARGET_KINDS = ("binary", "classes", "numeric")


def workload(
    genes: int, samples: int, gene_kind: str = "dense", target_kind: str = "binary", seed: int = 1
) -> tuple[pd.DataFrame, pd.Series]:
    """The kidney-like cohort, in which half the genes are associated, in one of its guises."""
    controls = max(round(samples * PAPER_CONTROLS / PAPER_SAMPLES), min(samples // 2, 10))
    matrix, sheet, _ = kidney_cohort(genes, samples, controls, seed=seed)
    rng, group = np.random.default_rng(seed), sheet["group"]
    if gene_kind in ("skewed", "sparse"):
        matrix = 2 ** (2 * matrix - 12)
    if gene_kind == "rounded":
        matrix = matrix.round(2)
    if gene_kind == "sparse":
        matrix = matrix.mask(rng.random(matrix.shape) < 0.7, 0.0)
    if gene_kind == "missing":
        matrix = matrix.mask(rng.random(matrix.shape) < 0.05)
    if target_kind == "classes":
        return matrix, group.where(group == "normal", rng.choice(["LumA", "Basal"], samples))
    if target_kind == "numeric":
        return matrix, 3.0 * (group == "tumour") + rng.standard_normal(samples)
    return matrix, group
