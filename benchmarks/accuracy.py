"""How far a screen's p-values are from the truth, for genes spread over the whole range.

The truth for a gene is its own tail, sampled with far more effort and with nothing shared.
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd

import dependence as dep
from benchmarks.workloads import workload
from dependence.methods.pair import Pair
from dependence.methods.quadratic import Quadratic
from dependence.methods.table import METHODS
from dependence.null import sources
from dependence.null.splitting import Ladder
from dependence.null.walk import identity
from dependence.runner import open_runner

SETTINGS = [
    (604, "dense", "binary"),
    (604, "skewed", "binary"),
    (604, "sparse", "binary"),
    (604, "missing", "binary"),
    (604, "dense", "numeric"),
    (604, "sparse", "numeric"),
    (400, "skewed", "classes"),
    (144, "rounded", "classes"),
    (144, "skewed", "numeric"),
    (144, "missing", "numeric"),
    (40, "dense", "binary"),
]
LOG_DECISIVE = np.log(1e-8)


def true_log_pvalue(gene: pd.Series, target: pd.Series, method: str) -> float:
    pair = Pair.of(gene, target)
    test = pair.prepare(METHODS[method])
    assert isinstance(test, Quadratic)
    summary = test.summarise(pair.batch)[0]
    ladder = Ladder.of(test.build(pair.batch), summary.slack()[0])
    observed, rng = np.array([ladder.space.observed]), np.random.default_rng(1)
    estimate, end = ladder.climb(observed, 64, np.inf, rng)
    if estimate[0] > 1.5 * LOG_DECISIVE:
        estimate, end = ladder.climb(observed, 2500, np.inf, rng)
    found = max(estimate[0] if np.isfinite(estimate[0]) else end, summary.log_least[0])
    if found < 1.5 * LOG_DECISIVE and not test.lattice:  # even this climb can miss the gene's peak
        mean = (summary.a.level * summary.b.level)[0]
        for walkers in (ladder, ladder.slowed(24)):  # a quick descent lags, so a slow one decides
            descent = walkers.descend(identity(pair.batch.n)[0], observed, mean, rng)[0]
            if descent < 0.95 * found:
                return found
        return descent
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", default=["bnnpt", "dcor", "hsic", "xi"])
    parser.add_argument("--genes", type=int, default=3000, help="genes in each screen")
    parser.add_argument("--checked", type=int, default=20, help="genes checked in each range")
    options = parser.parse_args()
    print(
        "| Method | n | Genes | Target | Worst factor, 0.05 to 1e-8 | Worst error of log p below |"
    )
    print("|---|---|---|---|---|---|")
    for samples, gene_kind, target_kind in SETTINGS:
        matrix, target = workload(options.genes, samples, gene_kind, target_kind)
        for method in (name for name in options.methods if target_kind in METHODS[name].targets):
            _, pvalues, source, _ = dep.screen(matrix, target, methods=method).runs[method].outcome
            # The tests check exact p-values, for which sampling would be the worse judge.
            found = pd.Series(np.log(pvalues), matrix.index)[source != sources.EXACT]
            if not (found < np.log(0.05)).any():
                continue
            ranges = (found.between(LOG_DECISIVE, np.log(0.05)), found < LOG_DECISIVE)
            chosen = pd.concat([_evenly(found[inside], options.checked) for inside in ranges])
            with open_runner() as runner:
                work = partial(true_log_pvalue, target=target, method=method)
                truth = np.array(runner.map(work, [matrix.loc[gene] for gene in chosen.index]))
            error, near = np.abs(chosen.to_numpy() - truth), truth >= LOG_DECISIVE
            far = f"{(error / -truth)[~near].max():.0%}" if not near.all() else "none so small"
            factor = f"{np.exp(error[near].max()):.2f}"
            print(
                f"| {method} | {samples} | {gene_kind} | {target_kind} | {factor} | {far} |",
                flush=True,
            )


def _evenly(values: pd.Series, count: int) -> pd.Series:
    """The values nearest to evenly spaced points over their range."""
    points = np.linspace(values.min(), values.max(), count if len(values) else 0)
    return values.iloc[sorted({int(np.argmin(np.abs(values - point))) for point in points})]


if __name__ == "__main__":
    main()
