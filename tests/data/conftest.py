import pytest

from dependence.data import Upload, load


@pytest.fixture
def read():
    """Load a matrix, and perhaps a sheet, from text."""

    def from_text(matrix, sheet=None, name="matrix.txt", **overrides):
        sheets = None if sheet is None else Upload("sheet.txt", sheet.encode())
        return load(Upload(name, matrix.encode()), sheets, **overrides)

    return from_text
