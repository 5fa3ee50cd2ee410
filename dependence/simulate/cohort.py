"""A simulated cohort with the size and balance of the papers' kidney cancer study."""

from typing import NamedTuple

import numpy as np
import pandas as pd

PLANTED = ("shift", "spread", "two modes")


class Cohort(NamedTuple):
    matrix: pd.DataFrame  # genes × samples, on a log scale
    samples: pd.DataFrame
    planted: pd.Series  # for each gene, one of PLANTED or "nothing"


def kidney_cohort(
    genes: int = 20_531, samples: int = 604, controls: int = 72, *, seed: int = 0
) -> Cohort:
    """Half the genes differ between tumours and controls, from faintly to overwhelmingly."""
    rng = np.random.default_rng(seed)
    tumour = rng.permutation(samples) >= controls
    planted = rng.choice(["nothing", *PLANTED], genes, p=[1 / 2, 1 / 6, 1 / 6, 1 / 6])
    strength = np.exp(rng.uniform(np.log(0.15), np.log(5.0), (genes, 1)))
    values = rng.standard_normal((genes, samples))
    shift, spread, modes = (planted == kind for kind in PLANTED)
    values[shift] += rng.choice([-1, 1], (shift.sum(), 1)) * strength[shift] * tumour
    values[spread] *= 1 + strength[spread] * tumour
    values[modes] += rng.choice([-1, 1], (modes.sum(), samples)) * strength[modes] * tumour
    values *= rng.uniform(0.2, 0.5, (genes, 1))
    values += rng.uniform(6, 12, (genes, 1))

    names = pd.Index([f"SIM{number:05d}" for number in range(1, genes + 1)], name="gene")
    ids = pd.Index([f"S{number:04d}" for number in range(1, samples + 1)], name="sample")
    sheet = pd.DataFrame({"group": np.where(tumour, "tumour", "normal")}, index=ids)
    return Cohort(pd.DataFrame(values, names, ids, copy=False), sheet, pd.Series(planted, names))
