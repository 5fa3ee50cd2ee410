"""One feature against one target: a screen of one row."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dependence.compiled import Integers
from dependence.errors import InputError
from dependence.methods.batch import Batch
from dependence.methods.bnnpt import Bnnpt
from dependence.methods.inputs import (
    OBSTACLES,
    Target,
    as_numbers,
    as_series,
    census,
    encode_target,
    pair_up,
    stratum_codes,
    with_strata,
)
from dependence.methods.knnauc import Knnauc
from dependence.methods.method import SEED, Method, Test
from dependence.methods.quadratic import Quadratic
from dependence.methods.result import Result
from dependence.methods.table import method_named
from dependence.null.picture import NullPicture
from dependence.null.scale import Null
from dependence.runner import open_runner


@dataclass(frozen=True, eq=False)
class Pair:
    """The samples that have both values."""

    batch: Batch
    target: Target
    positions: Integers  # where each column of the batch stood in x

    @classmethod
    def of(cls, x: Any, y: Any, seed: int = 0, strata: Any = None) -> "Pair":
        name = x.name if isinstance(x, pd.Series) and isinstance(x.name, str) else "x"
        ids = [v.index if isinstance(v, pd.Series) else None for v in (x, y)]
        x, y = as_numbers(as_series(x, "x"), "x"), as_series(y, "y")
        match = pair_up(ids[0], ids[1], (len(x), len(y)), ("x", "y"))
        size, x, target = len(x), x[match.left], encode_target(y.iloc[match.right], "y")
        codes = stratum_codes(strata, ids[0], size)[match.left]
        kept = np.flatnonzero(np.isfinite(x) & ~np.isnan(target.values) & (codes >= 0))
        kept = kept[np.lexsort((codes[kept], x[kept], target.values[kept]))]
        batch = Batch.of_pairs(
            x[None, kept], target.values[None, kept], target.kind, SEED.checked(seed)
        )
        obstacle = OBSTACLES[census(batch)[1, 0] if len(kept) else 1]
        if obstacle:
            raise InputError(f"{name} cannot be tested: {obstacle}.")
        if strata is not None:
            batch = with_strata(batch, codes[kept])
        return cls(replace(batch, alone=True), target, match.left[kept])

    def prepare(self, method: Method, **given: Any) -> Test:
        if objection := method.objection(
            self.batch.kind, self.batch.n, self.batch.strata is not None
        ):
            raise InputError(objection)
        return method.make(**method.settings(given))

    def test(self, name: str, train: Any = None, **given: Any) -> Result:
        method, batch = method_named(name), self.batch
        test, details = self.prepare(method, **given), {}
        params = {**method.settings(given), "seed": batch.seed}
        if isinstance(test, Bnnpt):
            params["mtry"] = int(test.draws(np.array([batch.n]))[0])
        if isinstance(test, Knnauc) and train is not None:
            test, params["splits"] = test.on_split(train[self.positions], batch), 1
        with open_runner() as runner:
            outcome = test.run(batch, runner)
            if np.isnan(outcome.pvalue[0]):
                raise InputError(f"{method.label} {outcome.source[0]}.")
            null = None
            if isinstance(test, Quadratic):
                null = Null.of(*test.summarise(batch), lambda: test.build(batch))
        if isinstance(test, Knnauc):
            details = test.details(batch)
        statistic, pvalue = float(outcome.statistic[0]), float(outcome.pvalue[0])
        source = str(outcome.source[0])
        return Result(method.name, statistic, pvalue, source, batch.n, params, null, details)

    def picture(self, name: str, **given: Any) -> NullPicture | None:
        """The method's null, if it is one that the engine draws."""
        test = self.prepare(method_named(name), **given)
        if not isinstance(test, Quadratic):
            return None
        batch, (summary, scale) = self.batch, test.summarise(self.batch)
        outlines = test.outlines(batch, summary.log_least[0])
        return NullPicture(test.build(batch), summary, scale, batch.seed, outlines=outlines)
