import numpy as np
import pytest

import dependence as dep
from benchmarks.workloads import patterned


@pytest.mark.parametrize("kind", ["binary", "numeric"])
def test_significant_genes_get_their_planted_pattern(kind):
    matrix, target, truth = patterned(600, 160, kind, np.random.default_rng(5))
    hits = dep.screen(matrix, target, methods="bnnpt").hits("bnnpt")
    assert hits.sum() > 300
    assert (dep.patterns(matrix, target).pattern == truth)[hits].mean() >= 0.9


def test_effects_are_in_their_stated_units():
    rng, y = np.random.default_rng(0), np.arange(4000) % 2
    noise = rng.normal(size=4000)
    found = dep.patterns(np.array([noise + 2 * y, noise * (1 + 2 * y), 0 * noise]), y)
    assert found.pattern.tolist() == ["higher", "more variable", "other"]
    assert found.effect[:2].tolist() == pytest.approx([2, 3], rel=0.06)
