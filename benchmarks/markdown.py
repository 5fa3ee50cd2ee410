"""Results as Markdown tables, ready for the docs."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd


def table_text(table: pd.DataFrame, digits: int = 2) -> str:
    return "\n".join(_lines(table.to_dict("records"), digits))


def print_rows(rows: Iterable[Mapping[str, Any]]) -> None:
    """Print each row as it comes. The first one sets the columns."""
    for line in _lines(rows, 2):
        print(line, flush=True)
    print()


def _lines(rows: Iterable[Mapping[Any, Any]], digits: int) -> Iterator[str]:
    columns: list[Any] = []
    for row in rows:
        if not columns:
            columns = list(row)
            yield _line(columns, digits)
            yield _line(["---"] * len(columns), digits)
        yield _line([row.get(column, "") for column in columns], digits)


def _line(cells: list[Any], digits: int) -> str:
    texts = (f"{cell:.{digits}f}" if isinstance(cell, float) else str(cell) for cell in cells)
    return f"| {' | '.join('' if text == 'nan' else text for text in texts)} |"
