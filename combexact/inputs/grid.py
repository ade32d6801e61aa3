"""A file as numbered rows of text cells, and how delimited text is split into them."""

import csv
import json
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import NamedTuple

from combexact import limits
from combexact.errors import InputError
from combexact.files import PathLike
from combexact.inputs.cells import is_value

WHITESPACE = " "
# The delimiter of a file that needs none.
NO_DELIMITER = "\0"
_LINES_TO_JUDGE_BY = 30
_CONTROL_IN_FIRST_LINE = re.compile(r".*[\x00-\x08]")


class Row(NamedTuple):
    """`number` counts from 1, as an editor or a spreadsheet does."""

    number: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def end(self) -> int:
        """The length without the empty cells at the end."""
        end = len(self.cells)
        while end and not self.cells[end - 1]:
            end -= 1
        return end


@dataclass(frozen=True)
class Grid:
    """The rows that are not blank. `delimiter` is None unless the file is delimited text.

    Some formats have the columns' `names`. `index` is how many columns are known to name the rows,
    or False for an array, in which everything is data.
    """

    source: str
    rows: list[Row]
    delimiter: str | None = None
    names: list[str] | None = None
    index: int | None = None


def check_sides(source: str, *sides: int) -> None:
    limits.check(source, max(sides), limits.FILE_SIDE, "rows or columns")


def collect(source: str, rows: Iterable[Row]) -> list[Row]:
    """The rows, refused as soon as they hold too many cells."""
    kept: list[Row] = []
    cells = 0
    for row in rows:
        # The names in the first row and column do not count.
        cells += max(len(row.cells) - 1, 1) if kept else 0
        limits.check(source, cells, limits.MATRIX_CELLS, "cells")
        check_sides(source, len(kept), len(row.cells))
        kept.append(row)
    return kept


def decode(path: PathLike, encoding: str | None) -> str:
    """The text of a file, by default in UTF-8, 16 or 32, with a line feed for any line end."""
    try:
        data = Path(path).read_bytes()
        text = TextIOWrapper(BytesIO(data), encoding or json.detect_encoding(data)).read()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except LookupError:
        raise InputError(f"unknown --encoding {encoding!r}; try one such as cp1252") from None
    except UnicodeError:
        text = None
    if text is None or "\0" in text or _CONTROL_IN_FIRST_LINE.match(text):
        raise InputError(
            f"{path} is not text in {encoding or 'UTF-8 or UTF-16'}; name its encoding with "
            "--encoding, such as cp1252 (Western) or cp1251 (Cyrillic), or save it as UTF-8"
        )
    return text.removeprefix("\ufeff")


def split_text(path: PathLike, text: str) -> Grid:
    """Text whose cells are separated by tabs, semicolons, commas or spaces."""
    # Every other line may be blank.
    check_sides(str(path), text.count("\n") // 2)
    lines = text.split("\n")
    delimiter = _delimiter(lines)
    return Grid(str(path), collect(str(path), _rows(str(path), lines, delimiter)), delimiter)


def _rows(source: str, lines: list[str], delimiter: str) -> Iterator[Row]:
    if delimiter == WHITESPACE:
        lines = [line.replace("\t", " ").strip() for line in lines]
    ended = (f"{line}\n" for line in lines)
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            row = Row(number, list(map(sys.intern, map(str.strip, cells))))
            # A line of just two quotes is how a single column shows an empty cell.
            if row.filled or lines[number - 1] == '""':
                yield row
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{source}, row {number}: cannot be split into cells ({error}); check its quotes"
        ) from None


def _delimiter(lines: list[str]) -> str:
    """The delimiter of the last lines, which are the least likely to be a title."""
    content = [line for line in lines if line.strip(" \t,;") and not line.startswith("# ")]
    last = [line[:2000] for line in content[len(content) // 2 :][-_LINES_TO_JUDGE_BY:]]

    def split(delimiter: str) -> list[list[str]]:
        return [
            next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in last
        ]

    def divides(rows: list[list[str]]) -> bool:
        return 2 * sum(len(row) > 1 for row in rows) >= max(len(rows), 1)

    def values(delimiter: str) -> int:
        return sum(is_value(cell.strip()) for row in split(delimiter) for cell in row)

    words = [line.split() for line in last]
    marks = [mark for mark in "\t;," if divides(split(mark))]
    if marks == [","] and divides(words) and all(is_value(word) for row in words for word in row):
        return WHITESPACE  # with decimal commas
    if marks:
        return max(marks, key=values)
    return WHITESPACE if divides(words) else NO_DELIMITER
