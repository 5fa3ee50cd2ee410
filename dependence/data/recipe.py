"""A data set together with the record of how it was made, so that it can be made again."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from dependence.data import editing
from dependence.data.dataset import Dataset
from dependence.data.loading import load
from dependence.data.sources import Source, Upload, as_list, name_of, reading
from dependence.errors import InputError

Sources = Source | Sequence[Source]

PASTED = "pasted"  # starts the name of cells that have no file, so their text is kept

EDITS: dict[str, Callable[..., Dataset]] = {
    edit.__name__: edit
    for edit in (
        editing.assign_groups,
        editing.drop_samples,
        editing.filter_weak,
        editing.keep_groups,
        editing.one_against_rest,
    )
}


class InputFile(NamedTuple):
    name: str
    sha256: str
    text: str | None = None


def recorded(sources: Sources | None) -> tuple[InputFile, ...]:
    return tuple(map(_record, as_list(sources)))


def _record(source: Source) -> InputFile:
    if isinstance(source, Upload):
        pasted = source.name.startswith(PASTED) and not Path(source.name).suffix
        text = source.data.decode(errors="replace") if pasted else None
        return InputFile(source.name, hashlib.sha256(source.data).hexdigest(), text)
    with reading(source, "a file"), Path(source).expanduser().open("rb") as file:
        return InputFile(name_of(source), hashlib.file_digest(file, "sha256").hexdigest())


def verified(path: Path, sha256: str) -> Path:
    """The path, if the file there has this digest."""
    if _record(path).sha256 != sha256:
        raise InputError(f"{path} is not the file that was analysed: its contents differ.")
    return path


@dataclass(frozen=True)
class Recipe:
    files: tuple[InputFile, ...] = ()
    sheets: tuple[InputFile, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    edits: tuple[tuple[str, Mapping[str, Any]], ...] = ()
    example: str | None = None  # the built-in example that stands in place of the files


@dataclass(frozen=True, eq=False)
class Loaded:
    dataset: Dataset
    recipe: Recipe = field(default_factory=Recipe)

    @classmethod
    def read(cls, files: Sources, sheet: Sources | None = None, **overrides: Any) -> "Loaded":
        """As ``load``, and with each file's digest put on record."""
        dataset = load(files, sheet, **overrides)
        return cls(dataset, Recipe(recorded(files), recorded(sheet), overrides))

    def edited(self, edit: str, **arguments: Any) -> "Loaded":
        """The result of one of ``EDITS``."""
        edits = (*self.recipe.edits, (edit, arguments))
        return Loaded(EDITS[edit](self.dataset, **arguments), replace(self.recipe, edits=edits))
