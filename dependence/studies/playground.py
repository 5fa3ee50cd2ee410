"""Quick verdicts on one simulated data set, for teaching."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dependence.compiled import Floats
from dependence.distances import distance
from dependence.methods.matrices import Comparison
from dependence.methods.pair import Pair
from dependence.methods.table import METHODS
from dependence.runner import Runner, open_runner
from dependence.simulate.shapes import Scenario, genotypes_and_expression
from dependence.studies.gene import Gene
from dependence.studies.screen import choose_methods, run_methods

LEVEL = 0.05

# Enough permutations to resolve the level, and few enough to keep up with a slider.
_QUICK = {
    "mic": {"permutations": 99},
    "hhg": {"permutations": 99},
    "hoeffding": {"permutations": 999},
}


def simulated_gene(scenario: Scenario, seed: int = 0) -> Gene:
    rng = np.random.default_rng([seed, 1])
    x, y = scenario.draw(1, rng)
    while not np.ptp(y):  # a few samples can all fall in one group
        x, y = scenario.draw(1, rng)
    has_groups = scenario.relationship.kind == "binary"
    return Gene.of_values(x[0], np.where(y[0] == 1, "B", "A") if has_groups else y[0])


def simulated_blocks(effect: float, seed: int = 0) -> tuple[list[Floats], dict[str, Comparison]]:
    """Genotype and expression distances from the GRV paper's simulation, and their two tests."""
    genotypes, expression = genotypes_and_expression(60, np.random.default_rng(seed), effect)
    dx, dy = distance(genotypes, "ibs"), distance(expression, "mahalanobis")
    return [dx, dy], {name: Comparison.of(name, dx, dy, None, seed) for name in ("grv", "mantel")}


def verdicts(pair: Pair) -> pd.DataFrame:
    """The p-value of each method that fits, and whether it is a floor. Only p-values near the
    level are refined beyond the Pearson III curve."""
    batch = replace(pair.batch, alone=False, focus=LEVEL)
    fitting = [name for name, m in METHODS.items() if not m.objection(batch.kind, batch.n)]
    chosen = choose_methods({name: _QUICK.get(name) for name in fitting})
    with open_runner() as runner:
        runs = runner.map(lambda one: run_methods(batch, [one], Runner())[2][one[0].name], chosen)
    pvalue, resolution = np.array([(r.outcome.pvalue[0], r.outcome.resolution[0]) for r in runs]).T
    return pd.DataFrame({"p": pvalue, "is_floor": pvalue <= resolution}, fitting)
