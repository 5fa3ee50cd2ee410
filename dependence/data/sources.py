"""Where bytes come from, and how many are accepted."""

import codecs
import io
import os
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import IO, Any

from dependence.errors import InputError

MAX_VALUES = 150_000_000
MAX_BYTES = 3_000_000_000
MAX_LINES = 5_000_000
MAX_SHEET_CELLS = 5_000_000
_CHUNK_BYTES = 1 << 20
_SAMPLED_BYTES = 1 << 14
_PACKED_SUFFIXES = {
    ".gz": "gzip",
    ".bgz": "gzip",
    ".bz2": "bz2",
    ".xz": "xz",
    ".zip": "zip",
    ".zst": "zstd",
}


@dataclass(frozen=True)
class Upload:
    """A file held in memory: an upload, or pasted cells under any name."""

    name: str
    data: bytes = field(repr=False)


Source = str | os.PathLike[str] | Upload


def as_list(sources: Source | Sequence[Source] | None) -> list[Source]:
    if sources is None:
        return []
    listed: list[Any] = list(sources) if isinstance(sources, list | tuple) else [sources]
    for source in listed:
        if not isinstance(source, str | os.PathLike | Upload):
            raise InputError(f"Give a path or an Upload, not a {type(source).__name__}.")
    return listed


def name_of(source: Source) -> str:
    return source.name if isinstance(source, Upload) else PurePath(source).name


def suffix_of(source: Source) -> str:
    """The lower-case extension that says what a file holds: ``.tsv`` for ``a.TSV.gz``."""
    path = PurePath(name_of(source).lower())
    return PurePath(path.stem).suffix if path.suffix in _PACKED_SUFFIXES else path.suffix


def check_size(name: str, *, values: int = 0, size: int = 0, lines: int = 0) -> None:
    for found, limit, unit in (
        (values, MAX_VALUES, "values"),
        (size, MAX_BYTES, "bytes when unpacked"),
        (lines, MAX_LINES, "lines"),
    ):
        if found > limit:
            raise InputError(
                f"{name} is past the limit of {limit:,} {unit}. "
                "Keep fewer features or samples in it."
            )


@contextmanager
def reading(source: Source, kind: str) -> Iterator[None]:
    """Report a library's failure on a damaged file, whatever its type, as an InputError."""
    try:
        yield
    except InputError:
        raise
    except FileNotFoundError as error:
        raise InputError(f"There is no file {source}.") from error
    except MemoryError as error:
        raise InputError(f"{name_of(source)} is too large for the free memory.") from error
    except Exception as error:
        reason = str(error) or type(error).__name__
        raise InputError(f"{name_of(source)} could not be read as {kind}: {reason}") from error


@contextmanager
def unpacked(source: Source, kind: str = "a file") -> Iterator[IO[bytes]]:
    from fsspec.compression import compr

    unpack = compr[_PACKED_SUFFIXES.get(PurePath(name_of(source)).suffix.lower())]
    with (
        reading(source, kind),
        io.BytesIO(source.data)
        if isinstance(source, Upload)
        else Path(source).expanduser().open("rb") as stored,
        unpack(stored, mode="rb") as stream,
    ):
        yield stream


def _read_measured(source: Source) -> bytes:
    """The unpacked text. It is measured first, so that a refusal needs no memory."""
    name = name_of(source)
    size, lines, values = 0, 0.0, 0.0
    with unpacked(source) as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            size += len(chunk)
            # Estimates from each chunk's end; a table's exact size is checked once it is known.
            end = chunk[-_SAMPLED_BYTES:]
            separators = end.count(b"\t") or max(map(end.count, (b",", b";", b" ", b"|")))
            values += separators * len(chunk) / len(end)
            lines += max(end.count(b"\n"), end.count(b"\r")) * len(chunk) / len(end)
            check_size(name, values=int(values), size=size, lines=int(lines))
    if not size:
        raise InputError(f"{name} is empty.")
    with unpacked(source) as stream:
        return stream.read(size)


def read_lines(source: Source, encoding: str | None = None) -> list[str]:
    from bs4.dammit import UnicodeDammit

    with reading(source, "text"):
        text = UnicodeDammit(
            _read_measured(source),
            known_definite_encodings=[codecs.lookup(encoding).name] if encoding else [],
            user_encodings=["utf-8", "windows-1252", "latin-1"],
        ).unicode_markup
        if not text or "\0" in text:
            raise InputError(
                f"{name_of(source)} holds no readable text. If it is compressed, a workbook or in "
                "another binary format, give it its usual extension, such as .gz or .xlsx."
            )
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        return unicodedata.normalize("NFC", text).split("\n")
