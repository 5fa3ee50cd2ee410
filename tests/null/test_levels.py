"""A small, seeded version of `python -m benchmarks.calibration`."""

import numpy as np
import pytest
from scipy import stats

import dependence as dep
from benchmarks.calibration import ALLOWED, null_matrix, null_target
from dependence.methods.table import METHODS


def check_level(pvalues):
    pvalues = pvalues.dropna()
    for level, factor in ALLOWED.items():
        assert (pvalues <= level).sum() <= stats.binom.isf(0.001, len(pvalues), level * factor)
    assert (pvalues <= 0.05).mean() > 0.005  # ties make a test cautious, but not mute


@pytest.mark.parametrize("target", ["balanced", "imbalanced", "continuous"])
@pytest.mark.parametrize("genes", ["continuous", "skewed", "sparse", "real"])
def test_main_methods(genes, target):
    rng = np.random.default_rng(0)
    matrix = null_matrix(genes, 3000, 80, rng)
    methods = ["bnnpt", "dcor"] + ["knnauc"] * (target != "continuous")
    table = dep.screen(matrix, null_target(target, 80, rng), methods=methods).table
    for name in methods:
        check_level(table[f"{name}_p"])


@pytest.mark.parametrize(
    "name",
    [
        name
        for name, method in METHODS.items()
        if not method.textbook and "binary" in method.targets
    ],
)
def test_sparse_genes_with_samples_sorted_by_group(name):
    rng = np.random.default_rng(1)
    matrix = rng.poisson(2, (1500, 60)) * (rng.random((1500, 60)) < 0.2)
    check_level(dep.screen(matrix, np.arange(60) < 24, methods=name).table[f"{name}_p"])
