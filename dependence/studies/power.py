"""Power and false-positive rates by simulation, on the same kernels as the screen."""

import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from dependence.compiled import Floats
from dependence.distances import Block
from dependence.errors import InputError
from dependence.methods.batch import Batch, join
from dependence.methods.matrices import Comparison, Side
from dependence.methods.method import SEED, Parameter
from dependence.null.pvalues import Engine
from dependence.runner import Progress, Runner, open_runner
from dependence.simulate.shapes import Scenario, genotypes_and_expression
from dependence.studies.screen import Methods, choose_methods, run_methods

DATASETS = Parameter("datasets", "Simulated data sets for each point.", 500, 10, 100_000)
LEVEL = Parameter("level", "A test passes at or below this p-value.", 0.05, 1e-6, 0.5, whole=False)

_MOST_VALUES = 50_000_000
_DATASETS_PER_JOB = 25


def power(
    scenarios: Scenario | Iterable[Scenario],
    *,
    methods: Methods = ("bnnpt", "dcor", "pearson"),
    datasets: int = 500,
    level: float = 0.05,
    false_positives: bool = False,
    seed: int = 0,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> pd.DataFrame:
    """The share of simulated data sets that each method flags, with a 95% interval.

    A method is left out of the scenarios that it does not fit. With `false_positives`, each data
    set is tested again with its target shuffled.
    """
    listed = [scenarios] if isinstance(scenarios, Scenario) else list(scenarios)
    chosen, datasets, level = (
        choose_methods(methods),
        DATASETS.checked(datasets),
        LEVEL.checked(level),
    )
    if not listed or max(scenario.samples for scenario in listed) * datasets > _MOST_VALUES:
        raise InputError(f"Give a scenario, with at most {_MOST_VALUES:,} samples × data sets.")
    rows = []
    with open_runner(workers, executor, progress, cancel) as runner:
        for scenario, part in zip(listed, runner.parts([s.samples for s in listed]), strict=True):
            kind, rng = scenario.relationship.kind, np.random.default_rng(SEED.checked(seed))
            able = [(m, params) for m, params in chosen if not m.objection(kind, scenario.samples)]
            x, y = scenario.draw(datasets, rng)
            if false_positives:
                x, y = np.vstack([x, x]), np.vstack([y, rng.permuted(y, axis=1)])
            batch = replace(Batch.of_pairs(x, y, kind, seed), focus=level)
            for name, run in run_methods(batch, able, part)[2].items():
                passed = run.outcome.pvalue <= level
                row = {
                    "shape": scenario.label,
                    "samples": scenario.samples,
                    "noise": scenario.noise,
                }
                row |= {"method": name, **_rate("power", passed[:datasets])}
                rows.append(
                    row | (_rate("false_positives", passed[datasets:]) if false_positives else {})
                )
    if not rows:
        raise InputError("None of these methods fits the shapes chosen.")
    return pd.DataFrame(rows)


def _rate(name: str, passed: np.ndarray) -> dict[str, float]:
    """A share, with its Clopper-Pearson interval."""
    hits, misses = int(passed.sum()), int((~passed).sum())
    low = betaincinv(hits, misses + 1, 0.025) if hits else 0.0
    high = betaincinv(hits + 1, misses, 0.975) if misses else 1.0
    return {name: hits / len(passed), f"{name}_low": low, f"{name}_high": high}


def samples_needed(table: pd.DataFrame, goal: float = 0.8) -> pd.Series:
    """For each method of a `power` table over sample sizes: where its power reaches the goal.

    NaN if it never does. Between two sizes, power is taken as linear in the logarithm of n.
    """

    def crossing(rows: pd.DataFrame) -> float:
        rows = rows.sort_values("samples")
        reached = np.maximum.accumulate(rows["power"].to_numpy())
        if reached[-1] < goal:
            return np.nan
        upto = int(np.argmax(reached >= goal)) + 1
        logs = np.log(rows["samples"].to_numpy())
        return float(np.ceil(np.exp(np.interp(goal, reached[:upto], logs[:upto])) - 1e-9))

    return pd.Series({name: crossing(rows) for name, rows in table.groupby("method", sort=False)})


def matrix_power(
    sizes: Sequence[int] = (30, 50, 70, 90, 100),
    *,
    genotype_distances: Sequence[str] = ("ibs", "sokal_sneath", "rogers_tanimoto"),
    expression_distances: Sequence[str] = ("euclidean", "manhattan", "mahalanobis"),
    effect: float = 1.0,
    datasets: int = 500,
    levels: Sequence[float] = (0.001,),
    pearson3: bool = False,
    seed: int = 0,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> pd.DataFrame:
    """The GRV paper's simulation, for GRV and Mantel. `effect=0` gives false-positive rates.

    With `pearson3`, p-values are read from that curve alone, as the paper does for GRV.
    """
    datasets, levels = DATASETS.checked(datasets), [LEVEL.checked(level) for level in levels]
    tests = list(product(genotype_distances, expression_distances, ("grv", "mantel")))
    focus = None if pearson3 else float(np.exp(np.log(levels).mean()))
    starts = range(0, datasets, _DATASETS_PER_JOB)
    jobs = [range(start, min(start + _DATASETS_PER_JOB, datasets)) for start in starts]
    rows = []
    with open_runner(workers, executor, progress, cancel) as runner:
        for n, part in zip(sizes, runner.parts(sizes), strict=True):
            work = partial(_matrix_pvalues, tests, n, effect, focus, SEED.checked(seed))
            found = np.vstack(part.map(work, jobs))
            for (column, (first, second, method)), level in product(enumerate(tests), levels):
                row = {
                    "shape": f"{first}, {second}",
                    "samples": n,
                    "level": level,
                    "method": method,
                }
                rows.append(row | _rate("power", found[:, column] <= level))
    return pd.DataFrame(rows)


def _matrix_pvalues(
    tests: list[tuple[str, str, str]],
    n: int,
    effect: float,
    focus: float | None,
    seed: int,
    numbers: range,
) -> Floats:
    comparisons = []
    for number in numbers:
        rng = np.random.default_rng([seed, n, number])
        while not np.ptp((drawn := genotypes_and_expression(n, rng, effect))[0], axis=0).any():
            pass  # no SNP varied
        blocks = [Block(values) for values in drawn]
        wanted = {(block, test[block], test[2]) for test in tests for block in range(2)}
        sides = {(b, name, m): Side.of(blocks[b].distance(name), m) for b, name, m in wanted}
        comparisons += [
            Comparison(m, sides[0, a, m], sides[1, b, m], None, seed) for a, b, m in tests
        ]
    summary = join([comparison.summary[0] for comparison in comparisons])
    engine = Engine(summary, lambda index: comparisons[index].problem, seed, focus=focus)
    return engine.pvalues(Runner(), 0 if focus is None else None).pvalue.reshape(len(numbers), -1)
