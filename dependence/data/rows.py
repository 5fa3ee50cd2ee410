"""Cut lines of text into fields, whatever separates them."""

import csv
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice

from dependence.errors import InputError

SEPARATORS = ("\t", ";", "|", ",", " ")
# Joins fields that may themselves hold any of the separators.
UNIT_SEPARATOR = "\x1f"


@dataclass(frozen=True)
class Rows:
    """The rows of a file that are not empty. Their fields stay joined, which saves memory."""

    name: str
    texts: list[str]
    line_numbers: list[int]
    joiner: str = UNIT_SEPARATOR
    separator: str = ""

    def fields(self, row: int) -> list[str]:
        return [field.strip() for field in self.texts[row].split(self.joiner)]

    def part(self, start: int, stop: int | None = None) -> "Rows":
        return replace(
            self, texts=self.texts[start:stop], line_numbers=self.line_numbers[start:stop]
        )


def rows_of(name: str, numbered: list[tuple[int, str]], joiner: str, separator: str = "") -> Rows:
    content = re.compile(rf"[^\s{re.escape(joiner)}]")
    kept = [row for row in numbered if content.search(row[1]) and not row[1].startswith("```")]
    if not kept:
        raise InputError(f"{name} is empty.")
    return Rows(name, [text for _, text in kept], [line for line, _ in kept], joiner, separator)


def split_rows(name: str, lines: list[str], separator: str) -> Rows:
    first_line = 1
    if declared := re.fullmatch(r'"?sep=([\t;|, :])"?\s*', lines[0]):
        lines, first_line, separator = lines[1:], 2, declared[1]
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    if not any('"' in line for line in lines):
        return rows_of(name, list(enumerate(lines, first_line)), separator, separator)

    # Quotes in a comment need not pair up.
    reader = csv.reader(
        (line.replace('"', "") if line.startswith(("# ", "##")) else line + "\n" for line in lines),
        delimiter=separator,
        skipinitialspace=True,
    )
    numbered, start = [], 0
    try:
        for fields in reader:
            if reader.line_num > start + 1 and lines[reader.line_num - 1].count('"') % 2 == 0:
                raise csv.Error
            numbered.append((first_line + start, UNIT_SEPARATOR.join(fields)))
            start = reader.line_num
    except csv.Error as error:
        raise InputError(
            f"Line {first_line + start} of {name} opens a quotation mark that is never closed."
        ) from error
    return rows_of(name, numbered, UNIT_SEPARATOR, separator)


def guess_separator(lines: list[str], is_ragged: bool = False) -> str:
    """The separator that cuts the most lines alike; for ragged lines, that cuts the most."""
    data = (line for line in lines if line.strip() and not line.startswith(("#", "```")))
    head = [re.sub(r'"[^"]*"', "q", line).strip(" ") for line in islice(data, 30)]
    if 2 * sum("\t" in line for line in head) > len(head):
        return "\t"

    if is_ragged:
        # Spaces stand in most names, so they never count as the separator here.
        return max(SEPARATORS[:-1], key=lambda mark: sum(mark in line for line in head))

    def agreement(separator: str) -> float:
        if separator == " ":
            if any(re.search("[,;] ", line) for line in head[-2:]):
                return 0
            counts = Counter(len(line.split()) - 1 for line in head)
        else:
            counts = Counter(line.count(separator) for line in head)
        # R writes a header that is one field short.
        return max(
            (
                times + (count > 1 and counts[count - 1] > 0)
                for count, times in counts.items()
                if count
            ),
            default=0,
        )

    return max(SEPARATORS, key=agreement)
