"""Choose the reader for a file."""

from dependence.data.dataset import Draft
from dependence.data.matrices import Measurements, measurements_of
from dependence.data.rows import split_rows
from dependence.data.sheets import Sheet
from dependence.data.sources import Source, name_of, read_lines
from dependence.data.table import number_table, text_table


def read_measurements(files: list[Source], draft: Draft, sheet_keys: set[str]) -> Measurements:
    rows = split_rows(name_of(files[0]), read_lines(files[0]), draft.options.separator)
    return measurements_of(number_table(rows, draft.options.decimal), draft, sheet_keys)


def read_sheet(source: Source, draft: Draft) -> Sheet:
    texts, notes = text_table(split_rows(name_of(source), read_lines(source), None))
    draft.notes += notes
    return Sheet(name_of(source), texts)
