"""The exact null of Σ |r[i+1] − r[i]| over the orders of the ranks r = 1…n.

The row may start with a tie, as the zeros of a sparse gene do. The steps within the tie and at its
end are counted as their mean over its orders.

The ranks are dealt out from the lowest up, each to the tie or to the chain that follows it. Those
dealt to the chain form pieces, and each loose end of a piece will step to a higher rank. So every
rank dealt adds one to the sum for each loose end, and only the pieces need to be remembered.
"""

import numpy as np

from dependence.compiled import Flags, Floats, Integers, kernel

MOST_SAMPLES = 74
_MOST_WORK = 6e7

# What a rank can do. It adds to: the tie, the pieces, the chain's first place, and its last.
_MOVES = np.array(
    [
        (1, 0, 0, 0),  # join the tie
        (0, 1, 0, 0),  # start a piece
        (0, 0, 0, 0),  # extend one
        (0, -1, 0, 0),  # link two
        (0, 1, 1, 0),  # start a piece in the first place
        (0, 1, 0, 1),  # or in the last
        (0, 1, 1, 1),  # or in both
        (0, 0, 1, 0),  # extend one into the first place
        (0, 0, 0, 1),  # or into the last
    ]
)


def is_quick(n: Integers, tied: Integers) -> Flags:
    """Whether the null takes no more than milliseconds. It does up to 30 samples with any tie."""
    return (tied + 1.0) * (n - tied + 1) * (n - tied) * tied * n**2 <= _MOST_WORK


def chances_of_as_few(n: int, tied: int, steps: Floats) -> Floats:
    """The chance of each sum of steps or a smaller one, if the first `tied` of n places tie."""
    least, ways = _ways(n, tied)
    running = ways.cumsum()
    return running[np.rint(steps * tied).astype(np.int64) - least] / running[-1]


@kernel
def _ways(n: int, tied: int) -> tuple[int, Floats]:
    """The least sum, times `tied` to make it whole, and the ways to get each sum from there up.

    A state is the number in the tie, the number of pieces, and whether the chain's first and last
    places are taken. Its ways for the sums from `low` to `high` lie in `ways`, from `start`.
    """
    depth = (n - tied) // 2 + 2
    states = (tied + 1) * depth * 4
    low, high, start = (
        np.zeros(states, np.int64),
        np.zeros(states, np.int64),
        np.zeros(states, np.int64),
    )
    high[0], ways = 1, np.ones(1)
    for dealt in range(1, n + 1):
        steps, count = np.empty((states * len(_MOVES), 4), np.int64), 0
        new_low, new_high = np.full(states, n**4), np.zeros(states, np.int64)
        for state in range(states):
            for move in range(len(_MOVES) if high[state] else 0):
                to, choices, cost = _after(state, move, dealt, n, tied, depth)
                if choices > 0:
                    steps[count, 0], steps[count, 1] = state, to
                    steps[count, 2], steps[count, 3] = choices, cost
                    new_low[to] = min(new_low[to], low[state] + cost)
                    new_high[to] = max(new_high[to], high[state] + cost)
                    count += 1
        new_start, size = np.empty(states, np.int64), 0
        for state in range(states):
            new_start[state], size = size, size + max(new_high[state] - new_low[state], 0)
        new_ways = np.zeros(size)
        for step in range(count):
            state, to, choices, cost = (
                steps[step, 0],
                steps[step, 1],
                steps[step, 2],
                steps[step, 3],
            )
            source = ways[start[state] :]
            target = new_ways[new_start[to] + low[state] + cost - new_low[to] :]
            for k in range(high[state] - low[state]):
                target[k] += choices * source[k]
        low, high, start, ways = new_low, new_high, new_start, new_ways
    return low[(tied * depth + 1) * 4 + 3], ways


@kernel
def _after(
    state: int, move: int, dealt: int, n: int, tied: int, depth: int
) -> tuple[int, int, int]:
    """The state that a move leads to, in how many ways, and what it adds to the sum."""
    inside, pieces, first, last = state // 4 // depth, state // 4 % depth, state // 2 % 2, state % 2
    gaps, loose = pieces + 1 - first - last, 2 * pieces - first - last
    is_empty = int(pieces == 0)
    choices = (1, gaps, loose, pieces - 1, 1, 1, is_empty, 1 - is_empty, 1 - is_empty)[move]
    inside, pieces = inside + _MOVES[move, 0], pieces + _MOVES[move, 1]
    first, last = first + _MOVES[move, 2], last + _MOVES[move, 3]
    gaps, loose = pieces + 1 - first - last, 2 * pieces - first - last
    # Each gap between the pieces, or beside them, needs a rank yet to come, and those need a gap.
    to_come = n - tied - (dealt - inside)
    fits = inside <= tied and max(first, last) <= 1 and min(to_come, 1) <= gaps <= to_come
    cost = 2 * inside * (tied - inside) + (tied - inside if first else inside) + tied * loose
    return ((inside * depth + pieces) * 2 + first) * 2 + last, choices * fits, cost
