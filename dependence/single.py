"""The public functions that run one test.

`x` holds a number for each sample. `y` holds numbers or group labels. Two Series are matched by
their index, anything else by position, and samples that lack either value are left out.

With `permutations=None` the p-value tracks the true permutation p-value at any size. A number
counts that many plain permutations, and 0 reads the Pearson III curve. With `strata`, a label for
each sample, permutations stay within each label.
"""

from typing import Any

import numpy as np

from dependence.errors import InputError
from dependence.methods.matrices import Comparison
from dependence.methods.pair import Pair
from dependence.methods.result import Result


def bnnpt(
    x: Any,
    y: Any,
    *,
    mtry: int | None = None,
    bags: int | None = None,
    permutations: int | None = None,
    strata: Any = None,
    seed: int = 0,
) -> Result:
    """The bagging nearest-neighbour prediction test. A small squared error SE is evidence.

    `mtry` is the size of a bag, by default ⌊√n⌋. `bags=None` is the limit of infinitely many.
    """
    return Pair.of(x, y, seed, strata).test(
        "bnnpt", mtry=mtry, bags=bags, permutations=permutations
    )


def knnauc(
    x: Any,
    y: Any,
    *,
    ratio: float = 0.46,
    kmax: int = 100,
    splits: int = 10,
    train: Any = None,
    seed: int = 0,
) -> Result:
    """The held-out AUC of a nearest-neighbour classifier of two groups, averaged over splits.

    `train`, a boolean mask in the order of `x`, gives one split in place of the random ones.
    """
    pair = Pair.of(x, y, seed)
    if train is not None:
        train = np.asarray(train)
        if train.shape != (len(x),) or not np.isin(train, (0, 1)).all():
            raise InputError(f"train must hold True or False for each of the {len(x):,} samples.")
    return pair.test("knnauc", train, ratio=ratio, kmax=kmax, splits=splits)


def grv(
    dx: Any, dy: Any, *, permutations: int | None = None, strata: Any = None, seed: int = 0
) -> Result:
    """The generalised RV test of two distance matrices. Two DataFrames are matched by ID."""
    return Comparison.of("grv", dx, dy, strata, seed).result(permutations)


def mantel(
    dx: Any, dy: Any, *, permutations: int | None = None, strata: Any = None, seed: int = 0
) -> Result:
    """The one-sided Mantel test of two distance matrices. Two DataFrames are matched by ID."""
    return Comparison.of("mantel", dx, dy, strata, seed).result(permutations)


def combined(x: Any, y: Any, *, strata: Any = None, seed: int = 0) -> Result:
    """This project's test for any shape: a rank trend, with BNNPT at two scales."""
    return Pair.of(x, y, seed, strata).test("combined")


def dcor(
    x: Any, y: Any, *, permutations: int | None = None, strata: Any = None, seed: int = 0
) -> Result:
    """Distance correlation."""
    return Pair.of(x, y, seed, strata).test("dcor", permutations=permutations)


def canova(
    x: Any,
    y: Any,
    *,
    k: int = 2,
    permutations: int | None = None,
    strata: Any = None,
    seed: int = 0,
) -> Result:
    """The variance of `y` among samples fewer than `k` places apart in `x`. Small is evidence."""
    return Pair.of(x, y, seed, strata).test("canova", k=k, permutations=permutations)


def hsic(
    x: Any, y: Any, *, permutations: int | None = None, strata: Any = None, seed: int = 0
) -> Result:
    """The Hilbert-Schmidt independence criterion, with Gaussian kernels."""
    return Pair.of(x, y, seed, strata).test("hsic", permutations=permutations)


def xi(
    x: Any, y: Any, *, permutations: int | None = None, strata: Any = None, seed: int = 0
) -> Result:
    """Chatterjee's xi: how nearly `y` is a function of `x`."""
    return Pair.of(x, y, seed, strata).test("xi", permutations=permutations)


def hoeffding(x: Any, y: Any, *, permutations: int | None = None, seed: int = 0) -> Result:
    """Hoeffding's D, times 30, with 19,999 permutations by default."""
    return Pair.of(x, y, seed).test("hoeffding", permutations=permutations)


def mic(x: Any, y: Any, *, permutations: int | None = None, seed: int = 0) -> Result:
    """The maximal information coefficient, with 999 permutations by default."""
    return Pair.of(x, y, seed).test("mic", permutations=permutations)


def hhg(x: Any, y: Any, *, permutations: int | None = None, seed: int = 0) -> Result:
    """The Heller-Heller-Gorfine test, with up to 999 permutations by default."""
    return Pair.of(x, y, seed).test("hhg", permutations=permutations)


def pearson(x: Any, y: Any) -> Result:
    """Pearson's r, with its textbook p-value."""
    return Pair.of(x, y).test("pearson")


def spearman(x: Any, y: Any) -> Result:
    """Spearman's ρ, with its textbook p-value."""
    return Pair.of(x, y).test("spearman")


def kendall(x: Any, y: Any) -> Result:
    """Kendall's τ-b, with its textbook p-value."""
    return Pair.of(x, y).test("kendall")


def ks(x: Any, y: Any) -> Result:
    """The Kolmogorov-Smirnov test of `x` between the two groups of `y`."""
    return Pair.of(x, y).test("ks")


def logistic(x: Any, y: Any) -> Result:
    """The likelihood-ratio test of a logistic regression of two groups on `x`."""
    return Pair.of(x, y).test("logistic")
