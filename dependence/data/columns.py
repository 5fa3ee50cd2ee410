"""Give each column of a sample sheet its type."""

import re
from collections import Counter
from typing import get_args

import numpy as np
import pandas as pd

from dependence.data.dataset import ColumnType, Draft
from dependence.data.matrices import position_of
from dependence.data.numerals import MISSING_LABELS, guess_decimal, parse_texts
from dependence.data.wording import some
from dependence.errors import InputError

# Above this share of numbers, the other cells are stray remarks such as ">90".
_NUMERIC_SHARE = 0.8


def typed_columns(texts: pd.DataFrame, draft: Draft) -> pd.DataFrame:
    """Numbers as floats, groups as categories, and identifiers as text."""
    chosen = draft.options.column_types or {}
    for name, kind in chosen.items():
        position_of(name, list(texts.columns), "The sample sheet")
        if kind not in get_args(ColumnType):
            raise InputError(f"A column's type is one of {some(get_args(ColumnType))}, not {kind}.")
    columns = {
        name: _typed(name, texts[name].fillna("").tolist(), chosen.get(name), draft)
        for name in texts.columns
    }
    return pd.DataFrame(columns, index=range(len(texts))).set_axis(texts.index)


def _typed(name: str, cells: list[str], kind: ColumnType | None, draft: Draft) -> pd.Series:
    labels = [None if cell.casefold() in MISSING_LABELS else cell for cell in cells]
    present = [label for label in labels if label is not None]
    if kind in (None, "numeric") and (numbers := _numbers(name, cells, kind, draft)) is not None:
        return numbers
    if kind != "identifier":
        spelling = _one_spelling(name, present, draft)
        labels = [label and spelling[label] for label in labels]
    distinct = set(labels) - {None}
    if kind == "binary" and len(distinct) != 2:
        raise InputError(f"{name} has {len(distinct)} different values, so it is not binary.")
    if kind == "identifier" or (kind is None and len(distinct) == len(present) > 2):
        return pd.Series(labels, dtype="str")
    return pd.Series(labels, dtype="str").astype("category")


def _numbers(
    name: str, cells: list[str], kind: ColumnType | None, draft: Draft
) -> pd.Series | None:
    """The column as numbers, unless it reads better as labels."""
    try:
        decimal = draft.options.sheet_decimal or guess_decimal(cells, f"the column {name}", "")
    except InputError as doubt:
        if kind:
            raise
        draft.notes.append(f"{doubt} Until then it is read as text.")
        return None
    values, is_word = parse_texts(cells, decimal)
    found = values[~np.isnan(values)]
    if kind is None:
        is_code = any(re.match(r"0\d+$", cell) for cell in cells)
        if (
            is_code
            or len(set(found)) <= 2
            or len(found) < _NUMERIC_SHARE * (len(found) + is_word.sum())
        ):
            return None
    elif not len(found):
        raise InputError(f"{name} holds no numbers, so it cannot be numeric.")
    if is_word.any():
        words = dict.fromkeys(cells[at] for at in np.flatnonzero(is_word))
        draft.notes.append(f"In {name}, these are not numbers and count as missing: {some(words)}.")
    return pd.Series(values)


def _one_spelling(name: str, labels: list[str], draft: Draft) -> dict[str, str]:
    """Map labels that differ only in case or spacing to the commonest of them."""
    spellings: dict[str, list[str]] = {}
    for label, _ in sorted(Counter(labels).items(), key=lambda item: (-item[1], item[0])):
        key = re.sub(r"^(\d+)\.0+$", r"\1", " ".join(label.casefold().split()))
        # In genotypes such as AA, Aa and aa, the case is the meaning.
        is_genotype = re.fullmatch(r"([a-z])/?\1", key)
        spellings.setdefault(label if is_genotype else key, []).append(label)
    for same in spellings.values():
        if len(same) > 1:
            draft.notes.append(f"In {name}, read {some(same[1:])} as {same[0]}: one group.")
    return {label: same[0] for same in spellings.values() for label in same}
