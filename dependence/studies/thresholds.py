"""Corrections for multiple testing. Missing p-values are not tests, and are not counted."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from dependence.compiled import Flags, Floats
from dependence.errors import InputError


def benjamini_hochberg(pvalues: Floats) -> Floats:
    tested = np.flatnonzero(~np.isnan(pvalues))
    order = tested[np.argsort(-pvalues[tested])]
    qvalues = np.full(len(pvalues), np.nan)
    scaled = pvalues[order] * len(order) / np.arange(len(order), 0, -1)
    qvalues[order] = np.minimum.accumulate(scaled)
    return qvalues


@dataclass(frozen=True)
class Threshold:
    rule: Literal["bonferroni", "fdr"] = "bonferroni"
    level: float = 0.05

    def __post_init__(self) -> None:
        if self.rule not in ("bonferroni", "fdr") or not 0 < self.level < 1:
            raise InputError("A threshold is 'bonferroni' or 'fdr', with a level between 0 and 1.")

    def __str__(self) -> str:
        return f"{'Bonferroni' if self.rule == 'bonferroni' else 'FDR'} {self.level:g}"

    def cutoff(self, pvalues: Floats) -> float:
        """The p-value at or below which a test passes."""
        tests = max(int((~np.isnan(pvalues)).sum()), 1)
        passing = (benjamini_hochberg(pvalues) <= self.level).sum() if self.rule == "fdr" else 1
        return self.level * max(int(passing), 1) / tests * (1 + 1e-12)

    def passes(self, pvalues: Floats) -> Flags:
        return pvalues <= self.cutoff(pvalues)
