"""Describe what a flagged feature does. This is a description, not a second test."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from dependence.compiled import Floats, Integers, kernel, summing_kernel
from dependence.methods.batch import Batch
from dependence.methods.inputs import Target, census
from dependence.runner import open_runner
from dependence.studies.screen import batch_of

GROUP_PATTERNS = ("higher", "lower", "more variable", "less variable", "two modes", "other")
CURVE_PATTERNS = ("rising", "falling", "U or hump", "oscillating", "other")
_HIGHER, _LOWER, _WIDER, _NARROWER, _TWO_MODES, _OTHER_GROUPS = range(6)
_RISING, _FALLING, _ONE_TURN, _MANY_TURNS, _OTHER_CURVE = range(5)

_FEWEST_IN_A_BATCH = 8  # smaller strata, such as patients, have no footing to estimate
_MOST_COSINES = 16
_REAL_TURN = 0.3  # a turn counts when the curve comes back by this share of its range


def patterns(matrix: Any, target: Any, *, strata: Any = None) -> pd.DataFrame:
    """For each row of `matrix`: its pattern, the group that shows it, and the effect's size.

    The effect is a shift in SDs, a ratio of SDs, the gap between two modes in SDs, or the share of
    variance that a curve explains. Large strata are first put on a common footing.
    """
    batch, features, encoded, _ = batch_of(matrix, target, strata, 0)
    with open_runner() as runner:
        code, group, effect = batch.in_chunks(
            partial(_describe, groups=len(encoded.labels)), runner
        )
    names = np.array(GROUP_PATTERNS if encoded.labels else CURVE_PATTERNS)[code.astype(int)]
    labels = np.array(encoded.labels or ("",))[group.astype(int)]
    return pd.DataFrame({"pattern": names, "pattern_group": labels, "effect": effect}, features)


def sentence(
    feature: str, pattern: str, group: str, effect: float, target: Target, name: str
) -> str:
    """The pattern in plain words. `name` is the target's."""
    if not target.labels:
        share = f"; the curve explains {effect:.0%} of the variance."
        return {
            "rising": f"{feature} rises with {name}{share}",
            "falling": f"{feature} falls with {name}{share}",
            "U or hump": f"{feature} and {name} form a U or a hump{share}",
            "oscillating": f"{feature} and {name} form a wave, with two or more turns{share}",
            "other": f"No simple curve links {feature} and {name}.",
        }[pattern]
    others = [label for label in target.labels if label != group]
    rest = others[0] if len(others) == 1 else "the other groups"
    if pattern in ("higher", "lower"):
        return f"{feature} is {pattern} in {group} than in {rest}, by {abs(effect):.1f} SD."
    if pattern == "two modes":
        return f"{feature} has two modes in {group}, {effect:.1f} SD apart, unlike in {rest}."
    if pattern == "other":
        return f"{feature} shows no plain shift, spread or second mode between the groups."
    spread = (
        f"its SD is {effect:.2g} times as large" if np.isfinite(effect) else f"{rest} is constant"
    )
    return f"{feature} is {pattern} in {group} than in {rest}: {spread}."


def _describe(batch: Batch, groups: int) -> Floats:
    if (
        batch.strata is not None
        and np.bincount(batch.strata)[batch.strata].mean() >= _FEWEST_IN_A_BATCH
    ):
        batch = _on_one_footing(batch, groups)
    found = np.tile([[_OTHER_GROUPS if groups else _OTHER_CURVE], [0], [np.nan]], len(batch))
    able = census(batch)[1] == 0
    if able.any():
        found[:, able] = _classify(batch.take(able), groups)
    return found


def _on_one_footing(batch: Batch, groups: int) -> Batch:
    """Centre and scale each stratum, counting its groups equally, however large they are."""
    x, y = batch.x(), batch.y()[0]
    for stratum in np.unique(np.asarray(batch.strata)):
        inside = batch.strata == stratum
        parts = pd.DataFrame(x[:, inside].T).groupby(y[inside] * bool(groups))
        centre, spread = parts.mean().mean().to_numpy(), np.sqrt(parts.var().mean().to_numpy())
        informative = (spread > 0) & (np.ptp(y[inside]) > 0)
        x[:, inside] = (x[:, inside] - centre[:, None]) / np.where(informative, spread, np.nan)[
            :, None
        ]
        y[inside] -= 0 if groups else y[inside].mean()
    order = np.argsort(y, kind="stable")
    return replace(batch, values=x, rows=np.arange(len(x)), columns=order, target=y[None, order])


def _classify(batch: Batch, groups: int) -> Floats:
    rows = batch.ordered()
    if groups:
        labels = rows.y.astype(np.int64) if batch.kind == "classes" else rows.y_group
        return _between_groups(rows.x, labels, rows.n, groups)
    by_target = np.argsort(np.where(np.arange(batch.n) < rows.n[:, None], rows.y, np.inf))
    x, y = (np.take_along_axis(values, by_target, axis=1) for values in (rows.x, rows.y))
    # Either variable may be the one that follows the other.
    forward, backward = _curves(rows.x, rows.y, rows.n), _curves(y, x, rows.n)
    return np.where(forward[2] >= backward[2], forward, backward)


@kernel
def _summary(x: Floats) -> tuple[float, float, float, float]:
    """For sorted values: mean, variance, skewness, and the share of variance that the best cut
    into two parts explains. That share is 0.64 for a normal variable, and more with two modes."""
    n, mean = len(x), x.sum() / len(x)
    squares = cubes = below = best = 0.0
    for i, value in enumerate(x):
        squares, cubes = squares + (value - mean) ** 2, cubes + (value - mean) ** 3
        below += value - mean
        if max(3, 0.1 * n) <= i + 1 <= n - max(3, 0.1 * n):
            best = max(best, below**2 * n / ((i + 1) * (n - i - 1)))
    if x[0] == x[-1]:
        return mean, 0.0, 0.0, 0.0
    return mean, squares / (n - 1), cubes / n / (squares / n) ** 1.5, best / squares


@kernel
def _between_groups(values: Floats, labels: Integers, counts: Integers, groups: int) -> Floats:
    found = np.zeros((3, len(counts)))
    for row, n in enumerate(counts):
        x, strongest = values[row, :n].copy(), -1.0
        found[0, row], found[1, row] = _OTHER_GROUPS, groups - 1
        # On a raw scale a shift also widens, so skewed positive values are read as logarithms.
        if x[0] >= 0 and x[-1] > 20 * x[0] and _summary(x)[2] > 1:
            offset = 0.0 if x[0] > 0 else x[(x > 0).argmax()]
            for i in range(n):
                x[i] = math.log(x[i] + offset)
        for group in range(1 if groups == 2 else 0, groups):
            inside, outside = x[labels[row, :n] == group], x[labels[row, :n] != group]
            if min(len(inside), len(outside)) < 2:
                continue
            code, holder, effect, strength = _contrast(inside, outside)
            if strength > strongest and (holder or groups == 2):
                strongest = strength
                found[0, row], found[1, row], found[2, row] = code, group * holder, effect
    return found


@kernel
def _contrast(inside: Floats, outside: Floats) -> tuple[int, bool, float, float]:
    """The pattern, whether `inside` is the group that shows it, its effect, and its strength."""
    (mean, variance, _, cut), (mean0, variance0, _, cut0) = _summary(inside), _summary(outside)
    n, n0 = len(inside), len(outside)
    shift = (mean - mean0) / np.sqrt((variance + variance0) / 2)
    ratio = np.sqrt(variance / variance0)
    # The two parts of the Bhattacharyya distance between two normal distributions.
    by_shift, by_spread = shift**2 / 8, 0.5 * np.log((ratio + 1 / ratio) / 2)
    by_spread = by_spread if variance * variance0 > 0 else min(by_shift, 1.0) / 2
    strength = (by_shift + by_spread) * n * n0 / (n + n0)
    for own, other, size, holder in ((cut, cut0, n, True), (cut0, cut, n0, False)):
        clear = own > max(0.675, 0.64 + 0.75 / np.sqrt(size)) and own > other + 0.03
        if clear and (ratio > 1.15 if holder else ratio < 1 / 1.15) and abs(shift) < 1.6:
            return _TWO_MODES, holder, 2 * np.sqrt(own / max(1 - own, 1e-4)), strength
    if strength < 0.5:
        return _OTHER_GROUPS, True, np.nan, strength
    if by_shift >= by_spread:
        return (_HIGHER if shift > 0 else _LOWER), True, shift, strength
    return (_WIDER if ratio > 1 else _NARROWER), True, ratio, strength


@summing_kernel
def _curves(x: Floats, y: Floats, counts: Integers) -> Floats:
    """Fit y by cosines of x's ranks, as many as the BIC allows, and count the curve's turns."""
    found = np.zeros((3, len(counts)))
    for row, n in enumerate(counts):
        centred = y[row, :n] - y[row, :n].sum() / n
        total, means = (centred * centred).sum(), _tie_means(x[row, :n], centred)
        first = np.cos(np.pi * (np.arange(n) + 0.5) / n)
        before, wave, fit, best_fit = np.ones(n), first.copy(), np.zeros(n), np.zeros(n)
        left, best = total, 0.0
        for terms in range(1, min(_MOST_COSINES, max(n // 4, 1)) + 1):
            weight = 2 * (wave * means).sum() / n
            fit += weight * wave
            left = max(left - weight**2 * n / 2, 1e-9 * total)
            gain = n * np.log(total / left) - terms * (2 + 0.25 * np.log(n))
            if gain > best:
                best, best_fit, found[2, row] = gain, fit.copy(), 1 - left / total
            before, wave = wave, 2 * first * wave - before
        fit = _tie_means(x[row, :n], best_fit)
        swings, direction = _swings(fit, _REAL_TURN * (fit.max() - fit.min()))
        found[0, row] = (_RISING if direction > 0 else _FALLING) if swings == 1 else min(swings, 3)
        if best < 4 or not swings:
            found[0, row] = _OTHER_CURVE
    return found


@kernel
def _tie_means(x: Floats, values: Floats) -> Floats:
    means, first = values.copy(), 0
    for end in range(1, len(x) + 1):
        if end == len(x) or x[end] != x[first]:
            if end - first > 1:
                means[first:end] = values[first:end].sum() / (end - first)
            first = end
    return means


@kernel
def _swings(curve: Floats, least: float) -> tuple[int, int]:
    """How many rises and falls of at least this size the curve has, and the last one's sign."""
    swings, direction, low, high = 0, 0, curve[0], curve[0]
    for value in curve:
        low, high = min(low, value), max(high, value)
        if direction <= 0 and value - low > least:
            swings, direction, high = swings + 1, 1, value
        elif direction >= 0 and high - value > least:
            swings, direction, low = swings + 1, -1, value
    return swings, direction
