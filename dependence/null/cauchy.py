"""The Cauchy combination of p-values (Liu and Xie 2020), which allows them to be dependent."""

import numpy as np

from dependence.compiled import Floats

# A p-value of 1 would count as minus infinity and cancel any evidence from the others.
_LARGEST = 0.99


def combine(pvalues: Floats, excess: float) -> Floats:
    """Combine along the first axis.

    The combination is exact far in the tail. Near 0.05 it is too small by up to a quarter when the
    tests are moderately dependent, so it is raised by the factor 1 + excess·p^0.15·(1 − p).
    """
    if len(pvalues) == 1:
        return pvalues[0]
    scores = 1 / np.tan(np.pi * np.minimum(pvalues, _LARGEST))
    combined = np.arctan2(1.0, scores.mean(axis=0)) / np.pi
    combined *= 1 + excess * combined**0.15 * (1 - combined)
    return np.where((pvalues >= _LARGEST).all(axis=0), pvalues.min(axis=0), combined)
