"""The Cauchy combination of p-values (Liu and Xie 2020), which allows them to be dependent."""

import numpy as np

from dependence.compiled import Floats

# A p-value of 1 would count as minus infinity and cancel any evidence from the others.
_LARGEST = 0.99


def combine(pvalues: Floats, weights: Floats | None = None) -> Floats:
    """Combine along the first axis."""
    scores = 1 / np.tan(np.pi * np.minimum(pvalues, _LARGEST))
    combined = np.arctan2(1.0, np.average(scores, axis=0, weights=weights)) / np.pi
    return np.where((pvalues >= _LARGEST).all(axis=0), pvalues.min(axis=0), combined)
