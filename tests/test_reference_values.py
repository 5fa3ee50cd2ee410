"""Values from R, Weka, minepy and enumeration, on synthetic inputs."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dependence as dep

REFERENCE = Path(__file__).parent / "reference"
PAIRS = pd.read_csv(REFERENCE / "pairs.csv")
BLOCKS = pd.read_csv(REFERENCE / "blocks.csv")
VALUES = list(pd.read_csv(REFERENCE / "values.tsv", sep="\t").itertuples(index=False))
TAILS = json.loads((REFERENCE / "tails.json").read_text())


def result_for(row):
    test = getattr(dep, row.method)
    if row.method in ("grv", "mantel"):
        snps, genes = BLOCKS.filter(like="snp"), BLOCKS.filter(like="gene")
        return test(dep.distance(snps, row.x), dep.distance(genes, row.y), permutations=9)
    options = {"train": PAIRS["train"] == 1} if row.method == "knnauc" else {"permutations": 9}
    if row.method == "canova":
        options["k"] = int(row.quantity[-1])
    return test(PAIRS[row.x], PAIRS[row.y], **options)


@pytest.mark.parametrize("row", VALUES, ids=lambda row: "-".join(row[:4]))
def test_value(row):
    result = result_for(row)
    if row.quantity.startswith("statistic"):
        found = result.statistic
    elif row.quantity in result.details:
        found = result.details[row.quantity]
    else:
        found = getattr(result.null, row.quantity.removeprefix("null_"))
    assert found == pytest.approx(row.value, rel=1e-6)


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("case", TAILS, ids=lambda case: case["name"])
def test_tail(case, seed):
    x, y = np.array(case["x"]), np.array(case["y"])
    if case["method"] == "grv":
        x, y = dep.distance(x, "ibs"), dep.distance(y, "euclidean")
    result = getattr(dep, case["method"])(x, y, seed=seed)
    assert 1 / 1.5 < result.pvalue / case["pvalue"] < 1.5
    assert result.null.pearson3_pvalue == pytest.approx(case["pearson3_pvalue"], rel=1e-3)
