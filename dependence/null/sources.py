"""P-values, with how each was obtained in plain words."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dependence.compiled import Floats
from dependence.null.pearson3 import SMALLEST_PVALUE

PEARSON3 = "Pearson III curve, fitted to the moments of the permutation null"
CONSTANT = "exact: every permutation gives the same value"
EXACT = "exact: every possible arrangement of the samples was counted"
SAMPLED = "permutations, sampled so as to reach the rare ones (multilevel splitting)"
SHARED = "permutations sampled for a feature whose null has the same shape (multilevel splitting)"
EXTENDED = "permutations sampled far into the tail (multilevel splitting), their curve extended"
LEAST = "the floor: the chance of this very arrangement, the least that these samples allow"
UNDERFLOW = "the floor: the true value is below 1e-300"


def texts(count: int, text: Any) -> NDArray[np.object_]:
    """An array that holds one text many times without copying it."""
    array = np.empty(count, dtype=object)
    array[:] = text
    return array


class Pvalues(NamedTuple):
    pvalue: Floats
    source: NDArray[np.object_]
    resolution: Floats  # the least value that the permutations drawn could have given; else 0

    @classmethod
    def of(cls, pvalue: Floats, source: Any) -> "Pvalues":
        found = cls(pvalue, texts(len(pvalue), source), np.zeros(len(pvalue)))
        found.source[pvalue <= SMALLEST_PVALUE] = UNDERFLOW
        return found._replace(pvalue=np.clip(pvalue, SMALLEST_PVALUE, 1.0))

    @classmethod
    def counted(cls, reaching: Floats, permutations: int, detail: str = "") -> "Pvalues":
        """From how many of the random permutations reached the observed value."""
        source = texts(len(reaching), f"{permutations:,} random permutations{detail}")
        source[reaching == 0] = (
            f"the floor: none of {permutations:,} random permutations{detail} reached the "
            "observed value"
        )
        least = 1 / (1 + permutations)
        return cls((1 + reaching) / (1 + permutations), source, np.full(len(reaching), least))

    def at_least(self, least: Floats) -> "Pvalues":
        """Raise estimates that fell below what the design allows."""
        floor, source = np.maximum(least, SMALLEST_PVALUE), self.source.copy()
        raised = self.pvalue < floor * (1 - 1e-9)
        source[raised] = np.where(least[raised] > SMALLEST_PVALUE, LEAST, UNDERFLOW)
        return self._replace(pvalue=np.maximum(self.pvalue, floor), source=source)
