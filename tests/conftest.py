import os

import pytest

from benchmarks import driving
from dependence.simulate.cohort import kidney_cohort

HOSTILE = ["=1+1", "<b>x</b>", "![](x)", "HLA-A*02:01", ":smile:", "'''\\"]


@pytest.fixture
def cohort(tmp_path):
    """Files of a small simulated cohort. Its strongest genes have names that are not plain."""
    matrix, samples, _ = kidney_cohort(120, 60, 24, seed=4)
    matrix.iloc[: len(HOSTILE)] += 9.0 * (samples.group == "tumour").to_numpy()
    matrix.index = [*HOSTILE, *matrix.index[len(HOSTILE) :]]
    samples = samples.assign(age=[20 + 7 * i % 50 for i in range(60)], batch=[1, 2, 3] * 20)
    matrix.round(3).rename_axis("gene").to_csv(tmp_path / "matrix.tsv.gz", sep="\t")
    samples.to_csv(tmp_path / "samples.csv")
    return tmp_path / "matrix.tsv.gz", tmp_path / "samples.csv"


@pytest.fixture(scope="module")
def browser():
    if not driving.find_chromium():
        leave = pytest.fail if os.environ.get("CI") else pytest.skip
        leave("Browser tests need Chromium or Chrome on the PATH, or its path in CHROMIUM.")
    with driving.chromium() as launched:
        yield launched
