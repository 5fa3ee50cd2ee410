"""What loading gives, and the choices that steer it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from dependence.data.wording import shortened, some
from dependence.errors import InputError

Orientation = Literal["features-in-rows", "samples-in-rows"]
ColumnType = Literal["binary", "classes", "numeric", "identifier", "constant"]


@dataclass(frozen=True)
class Options:
    """The keywords of ``load``. None means "guess", or in a Dataset "does not apply"."""

    orientation: Orientation | None = None
    worksheet: str | None = None
    layer: str | None = None
    id_column: str | None = None
    set_aside: Sequence[str] | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet_worksheet: str | None = None
    sheet_id_column: str | None = None
    sheet_decimal: str | None = None
    column_types: Mapping[str, ColumnType] | None = None


@dataclass(frozen=True, eq=False)
class Dataset:
    """A matrix with features in rows, and a row of ``samples`` for each of its columns.

    ``guesses`` holds the value that each option of ``load`` took, and ``choices`` the values that
    it could take for these files, by the option's name.
    """

    matrix: pd.DataFrame
    samples: pd.DataFrame
    notes: tuple[str, ...] = ()
    unmatched_in_matrix: tuple[str, ...] = ()
    unmatched_in_sheet: tuple[str, ...] = ()
    guesses: Options = Options()
    choices: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def column_types(self) -> dict[str, ColumnType]:
        return {name: column_type(self.samples[name]) for name in self.samples.columns}

    def column_summaries(self) -> list[str]:
        """What each column of the sheet was taken to be, in a few words."""
        summaries = []
        for name, kind in self.column_types.items():
            column = self.samples[name]
            if kind == "numeric":
                text = f"a number, from {column.min():.4g} to {column.max():.4g}"
            elif kind in ("binary", "classes"):
                sizes = column.value_counts(sort=False)
                groups = some(
                    (f"{shortened(label, 45)} ({size:,})" for label, size in sizes.items()), 4
                )
                text = f"{len(sizes):,} groups, {groups}"
            else:
                text = "the same in every sample" if kind == "constant" else "labels or IDs"
            missing = f"; {column.isna().sum():,} missing" if column.hasnans else ""
            summaries.append(f"{name}: {text}{missing}.")
        return summaries


@dataclass
class Draft:
    """What the readers have understood so far, on the way to a Dataset."""

    options: Options = Options()
    notes: list[str] = field(default_factory=list)
    guesses: dict[str, object] = field(default_factory=dict)
    choices: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def choose(self, option: str, among: Sequence[str], default: str, where: str) -> str:
        """The value given for an option, or else the default; either is put on record."""
        chosen = getattr(self.options, option) or default
        noun = option.removeprefix("sheet_").replace("id_", "")
        if chosen not in among:
            raise InputError(f"{where} has no {noun} named {chosen}. It has: {some(among, 10)}.")
        self.guesses[option], self.choices[option] = chosen, tuple(among)
        return chosen


def column_type(column: pd.Series) -> ColumnType:
    """How a column of ``Dataset.samples`` can be used."""
    distinct = column.nunique()
    if distinct < 2:
        return "constant"
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "binary" if distinct == 2 else "classes"
    return "numeric" if pd.api.types.is_numeric_dtype(column) else "identifier"


def told_apart(names: Iterable[str]) -> list[str]:
    """The names, with "(2)", "(3)" and so on after each repeat."""
    listed = list(names)
    taken, seen = set(listed), Counter[str]()
    if len(taken) == len(listed):
        return listed
    for at, name in enumerate(listed):
        seen[name] += 1
        if seen[name] > 1:
            while f"{name} ({seen[name]})" in taken:
                seen[name] += 1
            listed[at] = f"{name} ({seen[name]})"
    return listed


def headings(header: Iterable[str]) -> list[str]:
    """A distinct name for every column, by which the options refer to it."""
    return told_apart(name or f"column {at}" for at, name in enumerate(header, 1))
