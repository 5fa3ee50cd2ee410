"""The engine's shortcuts against the long way round."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import dependence as dep
from benchmarks.large_matrices import both_tails
from benchmarks.workloads import unrelated_distances, workload
from dependence.methods.matrices import Comparison
from dependence.null import rank_steps, sources, spectral
from dependence.null.counting import count_reaching, crossed
from dependence.null.moments import moments, skewness_terms
from dependence.null.walk import shuffles
from tests import naive


@pytest.mark.parametrize("tied", range(1, 7))
def test_xi_against_every_order(tied):
    x = np.maximum(np.arange(7.0), tied - 1)
    orders = np.array(list(permutations(range(7))), float)
    steps = np.abs(np.diff(orders[:, tied:])).sum(axis=1)
    steps += np.abs(orders[:, :tied, None] - orders[:, None, :tied]).sum(axis=(1, 2)) / tied
    steps += np.abs(orders[:, :tied] - orders[:, tied, None]).mean(axis=1)
    for row in (0, 1, 777, 2500, 4321):
        found = dep.xi(x, orders[row])
        assert found.statistic == pytest.approx(naive.xi(x, orders[row]), abs=1e-12)
        assert found.pvalue == pytest.approx((steps <= steps[row] + 1e-9).mean())
        assert found.pvalue_source == sources.EXACT


@given(st.integers(4, 30), st.data())
def test_rank_steps_have_the_known_moments(n, data):
    tied = data.draw(st.integers(1, n - 1))
    least, ways = rank_steps._ways(n, tied)
    xi = 1 - 3 * (least + np.arange(len(ways))) / tied / (n**2 - 1)
    null = dep.xi(np.maximum(np.arange(n), tied - 1), np.arange(n), permutations=0).null
    assert np.average(xi, weights=ways) == pytest.approx(0, abs=1e-10)
    assert np.average(xi**2, weights=ways) == pytest.approx(null.variance)


def test_xi_in_a_screen_of_genes_with_and_without_an_exact_null():
    matrix, target = workload(12, 24, "missing", "numeric")
    matrix.iloc[4:8], matrix.iloc[8:] = matrix.iloc[4:8].T.rank().clip(9).T, matrix.iloc[8:].round()
    found = dep.screen(matrix, target, methods="xi").runs["xi"].outcome
    alone = [dep.xi(gene, target) for _, gene in matrix.iterrows()]
    assert found.statistic == pytest.approx([own.statistic for own in alone])
    assert found.pvalue[:8] == pytest.approx([own.pvalue for own in alone[:8]])
    assert np.log(found.pvalue[8:]) == pytest.approx(np.log([o.pvalue for o in alone[8:]]), abs=0.5)


@pytest.mark.parametrize("method", ["grv", "mantel"])
@pytest.mark.parametrize("n", [9, 300])
def test_crossed_values(method, n):
    rng = np.random.default_rng(0)
    dx, dy = (dep.distance(rng.integers(3, size=(n, k)), "manhattan") for k in (2, 6))
    problem = Comparison.of(method, dx, dy, None, 0).problem()
    a, b = problem.a.expanded(), problem.b.expanded()
    of_a, of_b = (shuffles(problem.bounds, count, rng) for count in (3, 4))
    expected = [[(a[np.ix_(s, s)] * b[np.ix_(t, t)]).sum() for t in of_b] for s in of_a]
    assert crossed(problem, of_a, of_b) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("count", [1, 2, 3, 19, 100, 999, 1_200_000])
def test_a_crossed_count_has_just_the_permutations_asked_for(count):
    problem = Comparison.of("mantel", *unrelated_distances(6, "normal"), None, 0).problem()

    def reaching(slack, *shares):
        return sum(count_reaching(lambda: problem, slack, count, own, (0,)) for own in shares)

    assert reaching(np.inf, np.s_[:]) == count
    assert reaching(1e-9, np.s_[:]) == reaching(1e-9, np.s_[::2], np.s_[1::2])


def test_a_crossed_count_is_as_precise_as_a_plain_one():
    dx, dy = unrelated_distances(8, "normal")
    truth = dep.mantel(dx, dy).pvalue
    counts = [200 * dep.mantel(dx, dy, permutations=199, seed=s).pvalue - 1 for s in range(600)]
    assert np.mean(counts) == pytest.approx(199 * truth, abs=1.0)
    assert np.var(counts) == pytest.approx(199 * truth * (1 - truth), rel=0.25)


def test_crossed_pvalues_are_uniform_under_the_null():
    rng, strata = np.random.default_rng(0), np.arange(14) % 2
    pvalues = []
    for seed in range(1000):
        tables = rng.normal(size=(2, 14, 2)) + 3 * strata[:, None]
        dx, dy = (dep.distance(table, "euclidean") for table in tables)
        pvalues.append(dep.mantel(dx, dy, permutations=9, strata=strata, seed=seed).pvalue)
    assert stats.chisquare(np.bincount(np.rint(10 * np.array(pvalues)).astype(int))[1:])[1] > 0.01


@pytest.mark.parametrize("method", ["grv", "mantel"])
def test_eigenvectors_keep_the_moments(method):
    comparison = Comparison.of(method, *unrelated_distances(400, "populations"), None, 0)
    test, rng = comparison.summary[0], np.random.default_rng(0)
    null, terms = moments(test.a, test.b), skewness_terms(test.a, test.b)[:, 0]
    space = spectral.Spectral.of(comparison.problem(), 3.0, sd := null.variance[0] ** 0.5, terms)
    places, values = space.walk(space.shuffles(8000, rng), -np.inf, 1, 20, rng)
    assert (values.mean() / sd, values.std() / sd) == pytest.approx((0, 1), abs=0.04)
    assert stats.skew(values) == pytest.approx(null.skewness[0], abs=0.1)
    # The walk's running total is that of the place where it stops.
    assert space.walk(places, -np.inf, 1, 0, rng)[1] == pytest.approx(values, abs=1e-9 * sd)


@pytest.mark.parametrize(("kind", "method"), [("skewed", "grv"), ("populations", "mantel")])
def test_eigenvectors_keep_the_tail(kind, method):
    exact, found = both_tails(400, kind, method, climbs=3)
    assert found == pytest.approx(exact, abs=np.log(1.5))


@pytest.mark.parametrize("name", ["dcor", "hsic"])
def test_eigenvectors_keep_a_genes_pvalue(name, monkeypatch):
    rng = np.random.default_rng(0)
    x, noise = rng.normal(size=(2, 500))
    found = getattr(dep, name)(x, 0.3 * x + noise).pvalue
    monkeypatch.setattr(spectral, "_FEWEST_SAMPLES", np.inf)
    exact = getattr(dep, name)(x, 0.3 * x + noise).pvalue
    assert found != exact < 1e-4
    assert 1 / 1.5 < found / exact < 1.5
