"""Turn cells into numbers, as people and spreadsheets write them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dependence.errors import InputError

MISSING_LABELS = frozenset(
    {
        *("", "na", "n/a", "n.a.", "nan", "null", "<na>", "--", "'--"),
        *("#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"),
        *("[not available]", "[not applicable]", "[not evaluated]", "[unknown]"),
    }
)
# Among numbers these mean "no value"; among labels they can name a group.
_MISSING_NUMBERS = pa.array([*MISSING_LABELS, ".", "-", "–", "?", "none", "nd", "n.d.", "missing"])
_USUAL_MISSING = pa.array(["", "NA", "null"])
_SPACES = " '’\u00a0\u202f"
_THOUSANDS = {".": f"[,{_SPACES}]", ",": f"[.{_SPACES}]"}

Parsed = tuple[NDArray[np.float64], NDArray[np.bool_]]


def _mask(flags: pa.Array) -> NDArray[np.bool_]:
    return flags.to_numpy(zero_copy_only=False)


def _is_number(cells: pa.Array, decimal: str) -> NDArray[np.bool_]:
    whole = rf"(\d+|[1-9]\d{{0,2}}({_THOUSANDS[decimal]}\d{{3}})+)"
    pattern = rf"^[-+−]?(({whole}([{decimal}]\d*)?|[{decimal}]\d+)(e[-+]?\d+)?|inf(inity)?)$"
    return _mask(pc.match_substring_regex(cells, pattern, ignore_case=True))


def parse_cells(cells: pa.Array, decimal: str) -> Parsed:
    """Each cell's value or NaN, and whether it is a word: neither a number nor missing."""
    cells = pc.utf8_trim_whitespace(cells)
    is_number = _is_number(cells, decimal)
    plain = pc.replace_substring_regex(cells.filter(is_number), _THOUSANDS[decimal], "")
    plain = pc.replace_substring(pc.replace_substring(plain, ",", "."), "−", "-")
    values = np.full(len(cells), np.nan)
    values[is_number] = plain.cast(pa.float64()).to_numpy()
    return values, ~is_number & ~_mask(pc.is_in(pc.utf8_lower(cells), _MISSING_NUMBERS))


def parse_texts(texts: list[str], decimal: str = ".") -> Parsed:
    return parse_cells(pa.array(texts, pa.string()), decimal)


def parse_block(cells: pa.Array, width: int, decimal: str) -> Parsed:
    """As parse_cells for whole rows, but several times faster on columns of plain numbers."""
    rows = len(cells) // width
    if decimal == "." and rows > 1:
        is_wordy = np.tile(parse_cells(cells[-width:], decimal)[1], rows)
        is_plain = ~is_wordy & ~_mask(pc.is_in(cells, _USUAL_MISSING))
        values, is_word = np.full(len(cells), np.nan), np.zeros(len(cells), bool)
        try:
            values[is_plain] = cells.filter(is_plain).cast(pa.float64()).to_numpy()
        except pa.ArrowInvalid:
            return parse_cells(cells, decimal)
        values[is_wordy], is_word[is_wordy] = parse_cells(cells.filter(is_wordy), decimal)
        return values, is_word
    return parse_cells(cells, decimal)


def guess_decimal(texts: list[str], name: str, separator: str) -> str:
    """The mark under which more cells are numbers. Cells such as 1,234 alone do not settle it."""
    cells = pc.utf8_trim_whitespace(pa.array(texts, pa.string()))
    with_point, with_comma = _is_number(cells, "."), _is_number(cells, ",")
    if with_point.sum() != with_comma.sum():
        return "." if with_point.sum() > with_comma.sum() else ","
    # 1.234 is taken at face value, except where semicolons hint at a decimal-comma locale.
    doubtful = pc.match_substring_regex(cells, "[.,]" if separator == ";" else ",")
    examples = cells.filter(_mask(doubtful) & with_point & with_comma)
    if len(examples):
        raise InputError(
            f"In {name}, the mark in {examples[0]} could stand before decimals or between "
            "thousands. Choose the decimal mark: point or comma."
        )
    return "."
