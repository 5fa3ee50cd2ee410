import pytest

from dependence.data import match_ids
from dependence.errors import InputError


def test_pairs_by_id_and_lists_the_rest():
    match = match_ids(["S1", "S2", "S3"], ["S3", "S1", "S4"])
    assert (match.left.tolist(), match.right.tolist()) == ([0, 2], [1, 0])
    assert (match.unmatched_left, match.unmatched_right) == (("S2",), ("S4",))


def test_equal_lists_need_no_note():
    match = match_ids(range(3), ["0", " 1", "2"])
    assert match.right.tolist() == [0, 1, 2]
    assert not match.notes


@pytest.mark.parametrize(
    "pair",
    [
        ("TCGA.A3.3358", "TCGA-A3-3358"),
        ("X2day", "2day"),
        ("wt 1", "WT_1"),
        ("001", "1"),
        ("TCGA-A3-3358-01A-01R-1541-07", "TCGA-A3-3358-01"),
    ],
)
def test_another_spelling_is_matched_and_reported(pair):
    for left, right in (pair, pair[::-1]):
        match = match_ids(["a", left], [right, "a"])
        assert match.right.tolist() == [1, 0]
        assert f"{left} with {right}" in match.notes[0]


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (["s-1", "s_1"], ["s.1"]),
        (["1-11"], ["11-1"]),
        (["TCGA-A3-3358-01"], ["TCGA-A3-3358-11"]),
        (["TCGA-A3-3358-01", "TCGA-A3-3358-11"], ["TCGA-A3-3358"]),
    ],
)
def test_doubtful_pairs_stay_unmatched(left, right):
    assert match_ids(["a", *left], ["a", *right]).unmatched_left == tuple(left)


def test_refusals_name_the_ids():
    with pytest.raises(InputError, match=r"more than once.*S1"):
        match_ids(["S1", "S1 "], ["S1"])
    with pytest.raises(InputError, match=r"a, b.*c, d"):
        match_ids("ab", "cd")
