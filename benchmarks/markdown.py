"""Results as Markdown tables, ready for the docs."""

import pandas as pd


def table_text(table: pd.DataFrame, digits: int = 2) -> str:
    cells = table.map(lambda cell: f"{cell:.{digits}f}" if isinstance(cell, float) else str(cell))
    lines = [
        map(str, table.columns),
        ["---"] * table.shape[1],
        *cells.replace("nan", "").to_numpy(),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def print_table(table: pd.DataFrame, digits: int = 2) -> None:
    print(table_text(table, digits), end="\n\n", flush=True)
