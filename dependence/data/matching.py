"""Pair the IDs of two lists, allowing for what R, Excel and TCGA do to names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from dependence.data.wording import counted, some
from dependence.errors import InputError

TCGA_PATIENT_LENGTH = 12
# A barcode may stop at the plate, analyte, portion, vial, sample or patient.
_BARCODE_LENGTHS = (25, 20, 19, 16, 15, TCGA_PATIENT_LENGTH)
_PUNCTUATION = re.compile(r"[\W_]")
_WHOLE_NUMBER = re.compile(r"0*(\d+)(?:\.0+)?")


@dataclass(frozen=True, eq=False)
class Match:
    """``left[i]`` and ``right[i]`` are the positions of one pair, in the left list's order."""

    left: NDArray[np.intp]
    right: NDArray[np.intp]
    unmatched_left: tuple[str, ...] = ()
    unmatched_right: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def fold(name: str) -> str:
    """An ID without its letter case or its choice of punctuation."""
    return _PUNCTUATION.sub(".", unicodedata.normalize("NFKC", name).casefold())


def _without_r_prefix(name: str) -> str:
    return fold(re.sub(r"^X(?=[\d._])", "", name))


def _without_padding(name: str) -> str:
    number = _WHOLE_NUMBER.fullmatch(name.removeprefix("X"))
    return number[1] if number else name


def _barcode_start(name: str, length: int) -> str:
    key = fold(name)
    return key[:length] if key.startswith("tcga.") else name


# Each rule: what it overlooks, its key, and the length that the shorter ID of a pair must have.
_RULES: tuple[tuple[str, Callable[[str], str], int | None], ...] = (
    ("letter case and punctuation", fold, None),
    ("the X that R puts before a digit", _without_r_prefix, None),
    ("leading zeros", _without_padding, None),
    *(
        ("the end of the longer TCGA barcode", partial(_barcode_start, length=length), length)
        for length in _BARCODE_LENGTHS
    ),
)


def match_ids(
    left: Iterable[object],
    right: Iterable[object],
    *,
    names: tuple[str, str] = ("the data", "the sample sheet"),
    what: str = "sample",
) -> Match:
    """Pair equal IDs, then those that differ only in spelling and have one possible partner.

    ``names`` and ``what`` word the notes and errors. An ID that stands twice on one side, or two
    sides with nothing in common, raise InputError.
    """
    ours, theirs = unique_ids(left, names[0], what), unique_ids(right, names[1], what)
    if ours and ours == theirs:
        return Match(np.arange(len(ours)), np.arange(len(ours)))

    partner, notes = _pair(ours, theirs)
    if not partner:
        raise InputError(
            f"No {what} ID is in both {names[0]} ({some(ours, 3) or 'none'}) and {names[1]} "
            f"({some(theirs, 3) or 'none'}). Check that they describe the same {what}s."
        )
    taken = set(partner.values())
    unmatched = (
        tuple(name for name in ours if name not in partner),
        tuple(name for name in theirs if name not in taken),
    )
    notes += [
        f"Left out {counted(len(ids), what)} found only in {side}: {some(ids)}."
        for ids, side in zip(unmatched, names, strict=True)
        if ids
    ]
    position = {name: at for at, name in enumerate(theirs)}
    pairs = np.array(
        [(at, position[partner[name]]) for at, name in enumerate(ours) if name in partner], np.intp
    )
    return Match(pairs[:, 0], pairs[:, 1], *unmatched, tuple(notes))


def unique_ids(ids: Iterable[object], where: str, what: str = "sample") -> list[str]:
    """The IDs as trimmed text, refusing any that stands twice."""
    texts = [str(name).strip() for name in ids]
    if len(set(texts)) < len(texts):
        repeated = [name for name, times in Counter(texts).items() if times > 1]
        raise InputError(
            f"The same {what} ID stands more than once in {where}: {some(repeated)}. "
            f"Give each {what} its own ID."
        )
    return texts


def loose_keys(ids: Iterable[str]) -> set[str]:
    """Keys that two spellings of an ID share, to judge which column holds the IDs."""
    return {
        _barcode_start(_without_r_prefix(_without_padding(name)), TCGA_PATIENT_LENGTH)
        for name in set(ids)
        if name
    }


def _pair(ours: list[str], theirs: list[str]) -> tuple[dict[str, str], list[str]]:
    partner = {name: name for name in set(ours).intersection(theirs)}
    notes = []
    for overlooked, key, length in _RULES:
        taken = set(partner.values())
        if len(partner) == min(len(ours), len(theirs)):
            break
        left = _sole_owners([name for name in ours if name not in partner], key)
        right = _sole_owners([name for name in theirs if name not in taken], key)
        found = [
            (name, right[shared])
            for shared, name in left.items()
            if shared in right and length in (None, min(len(name), len(right[shared])))
        ]
        if found:
            partner.update(found)
            notes.append(
                f"Matched {counted(len(found), 'ID')} by ignoring {overlooked}, "
                f"such as {found[0][0]} with {found[0][1]}."
            )
    return partner, notes


def _sole_owners(ids: list[str], key: Callable[[str], str]) -> dict[str, str]:
    keys = [key(name) for name in ids]
    times = Counter(keys)
    return {shared: name for shared, name in zip(keys, ids, strict=True) if times[shared] == 1}
