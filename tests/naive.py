"""Slow, obvious twins of the kernels, written straight from the definitions."""

from itertools import permutations, product

import numpy as np
from scipy import stats


def gaps(x):
    return np.round(np.abs(x[:, None] - x), 9)


def columns(y):
    """A target as numbers, or as an indicator for each class."""
    y = np.asarray(y)
    return y[:, None] * 1.0 if y.dtype.kind in "fi" else (y[:, None] == np.unique(y)) * 1.0


def centred(matrix):
    return matrix - matrix.mean(axis=0) - matrix.mean(axis=1, keepdims=True) + matrix.mean()


def bnnpt_weights(x, mtry):
    n, apart = len(x), gaps(x)
    np.fill_diagonal(apart, np.inf)
    nearer, as_near = (
        compare(apart[:, None], apart[:, :, None]).sum(2) for compare in (np.less, np.less_equal)
    )
    missed = [(np.maximum(n - 1 - k, 0) / (n - 1)) ** mtry for k in (nearer, as_near)]
    return (missed[0] - missed[1]) / (as_near - nearer)


def bnnpt(x, y, mtry=None):
    y = columns(y)
    return ((bnnpt_weights(x, mtry or int(np.sqrt(len(x)))) @ y - y) ** 2).sum()


def dcor(x, y):
    y = columns(y)
    a, b = centred(gaps(x)), centred(np.linalg.norm(y[:, None] - y, axis=2))
    return np.sqrt(max((a * b).sum(), 0) / np.sqrt((a * a).sum() * (b * b).sum()))


def hsic(x, y):
    def kernel(values):
        apart, n = gaps(values), len(values)
        k = np.exp(-0.5 * (apart / np.median(apart[apart > 0])) ** 2) * (1 - np.eye(n))
        u = k - k.sum(0) / (n - 2) - k.sum(1)[:, None] / (n - 2) + k.sum() / ((n - 1) * (n - 2))
        return u * (1 - np.eye(n))

    a, b = kernel(x), kernel(y)
    return (a * b).sum() / np.sqrt((a * a).sum() * (b * b).sum())


def orders(x):
    """Every order that sorts x."""
    ties = [permutations(np.flatnonzero(x == value)) for value in np.unique(x)]
    return [np.concatenate(order) for order in product(*ties)]


def canova(x, y, k=2):
    y = columns(y)
    return np.mean(
        [sum(((y[o][d:] - y[o][:-d]) ** 2).sum() for d in range(1, k)) for o in orders(x)]
    )


def xi(x, y):
    return np.mean([stats.chatterjeexi(np.arange(len(x)), y[o]).statistic for o in orders(x)])


def hoeffding(x, y):
    n, r, s = len(x), stats.rankdata(x), stats.rankdata(y)
    below_x, below_y = ((v[:, None] > v) + (v[:, None] == v) / 2 for v in (x, y))
    q = 1 + (below_x * below_y).sum(axis=1) - 0.25
    d1, d2 = ((q - 1) * (q - 2)).sum(), ((r - 1) * (r - 2) * (s - 1) * (s - 2)).sum()
    d3 = ((r - 2) * (s - 2) * (q - 1)).sum()
    return 30 * ((n - 2) * (n - 3) * d1 + d2 - 2 * (n - 2) * d3) / np.prod(n - np.arange(5.0))


def hhg(x, y):
    dx, dy, total = gaps(x), gaps(y), 0.0
    for i, j in permutations(range(len(x)), 2):
        in_x, in_y = (np.delete(d[i] <= d[i, j], [i, j]) for d in (dx, dy))
        a, b, c, d = ((u & v).sum() for u in (in_x, ~in_x) for v in (in_y, ~in_y))
        if margins := (a + b) * (c + d) * (a + c) * (b + d):
            total += (len(x) - 2) * (a * d - b * c) ** 2 / margins
    return total


def knnauc(x, y, train, kmax=100):
    """The AUC and the k that Weka's IBk gives."""

    def voters(value, among, k):
        apart = np.round(np.abs(x[among] - value), 9)
        return y[among][apart <= np.sort(apart)[k - 1]]

    trained, held = np.flatnonzero(train), np.flatnonzero(~train)
    errors = [
        sum((voters(x[i], trained[trained != i], k).mean() > 0.5) != y[i] for i in trained)
        for k in range(1, min(kmax, len(trained) - 1) + 1)
    ]
    k, t = int(np.argmin(errors)) + 1, len(trained)
    votes = [voters(x[i], trained, k) for i in held]
    scores = np.round([(own.sum() + 1 / t) / (len(own) + 2 / t) for own in votes], 12)
    ones, zeros = scores[y[held] == 1], scores[y[held] == 0]
    return stats.mannwhitneyu(ones, zeros).statistic / (len(ones) * len(zeros)), k


def grv(dx, dy):
    a, b = centred(dx**2), centred(dy**2)
    return (a * b).sum() / np.sqrt((a * a).sum() * (b * b).sum())


def mantel(dx, dy):
    upper = np.triu_indices(len(dx), 1)
    return np.corrcoef(dx[upper], dy[upper])[0, 1]


def canberra(a, b, k):
    a, b = np.minimum(a + 1, k + 1), np.minimum(b + 1, k + 1)
    return (np.abs(a - b) / (a + b)).sum()
