"""A file's table as columns of text, which remember where in the file each cell was."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import dropwhile
from os import PathLike as OsPath
from pathlib import Path
from typing import Any

from combexact import limits
from combexact.errors import InputError, unknown
from combexact.exact.rational import integer
from combexact.files import PathLike, will_read
from combexact.inputs import binary, matlab, records
from combexact.inputs.cells import is_bit, is_text, is_value, is_whole, quoted, stands_out
from combexact.inputs.grid import Grid, Row, decode, split_text
from combexact.inputs.layout import table_rows
from combexact.model.roles import PICK

_MOST_LEVELS = 4
_WORKBOOKS = (".xlsx", ".xlsm")
_TEXT_RECORDS = {
    ".jsonl": records.read_json_lines,
    ".ndjson": records.read_json_lines,
    ".arff": records.read_arff,
}
_PARQUET = (".parquet", ".pq")
_OTHER_FORMATS = {
    *(".xls", ".xlsb", ".ods", ".numbers", ".npz", ".pkl", ".pickle", ".joblib"),
    *(".feather", ".h5", ".hdf5", ".rds", ".rdata", ".json", ".zip", ".gz"),
}


@dataclass(frozen=True)
class Column:
    """`number` is its place in the file, from 1. Part of a column has its own `row_numbers`."""

    number: int
    cells: Sequence[str]
    name: str | None = None
    row_numbers: Sequence[int] = ()

    @property
    def title(self) -> str:
        return f"column{self.number}" if self.name is None else self.name

    @property
    def handle(self) -> str:
        """What an option calls it, even if its name is empty."""
        return self.name or f"column{self.number}"

    @cached_property
    def distinct(self) -> frozenset[str]:
        return frozenset(self.cells)

    def holds_bits(self) -> bool:
        return all(map(is_bit, self.distinct))

    def is_distinct(self) -> bool:
        return len(self.distinct) == len(self.cells)


@dataclass(frozen=True)
class Table:
    """A row per object. If the file is `transposed`, a column here is a row there.

    `header` and `index` say whether the first row and the first column hold names, or are None
    while that is not known. A data frame's `index` may be several columns.
    """

    source: str
    columns: list[Column]
    row_numbers: list[int]
    header: bool | None
    index: int | None
    transposed: bool
    delimiter: str | None
    header_rows: int | None = None

    @property
    def has_names(self) -> bool:
        return self.columns[0].name is not None

    @property
    def unindexed(self) -> list[Column]:
        return self.columns[self.index or 0 :]

    def with_header(self) -> Table:
        """The table with its first row, or as many as the user said, turned into names."""
        n = self.header_rows or 1
        if len(self.row_numbers) <= n:
            raise InputError(f"{self.source} has names but no data")
        columns, levels = [], [""] * n
        for j, column in enumerate(self.columns):
            # A merged cell leaves its name in the first of its columns only.
            merged = [*levels[:-1], ""] if j > 1 and any(column.cells[1:n]) else [""] * n
            levels = [cell or left for cell, left in zip(column.cells, merged, strict=False)]
            columns.append(Column(column.number, column.cells[n:], " ".join(filter(None, levels))))
        table = replace(self, columns=columns, row_numbers=self.row_numbers[n:], header=True)
        if repeat := _repeated_names(self.columns):
            raise self.bad_cell(repeat, self.columns[-1], f"that {self.along} repeats the names")
        if self.header_rows != 1 and _may_have_more_names(columns):
            place = f"{self.source}, {self.along} {table.row_numbers[0]}"
            advice = f"pass --header-rows with the number of {self.along}s of names, 1 or more"
            raise _ambiguous(place, [column.cells[0] for column in columns], advice)
        return table

    def headed_by(self, name: str) -> tuple[Table, Column]:
        """The table, under its header if it has one, and the column with this name."""
        if self.header is False or self.has_names:
            return self, self.column(name)
        table = self.with_header()
        if self.header is None and all(is_value(column.title) for column in table.columns):
            raise self.unsure_of_header()
        column = table.column(name)
        if self.header is None and name in column.cells:
            raise self.unsure_of_header()
        return table, column

    def column(self, name: str) -> Column:
        found = [column for column in self.columns if column.title == name.strip()]
        found = found or [c for c in self.columns if c.handle.casefold() == name.strip().casefold()]
        if not found:
            error = unknown(self.across, name, (column.title for column in self.columns[:200]))
            raise InputError(f"{self.source}: {error}")
        if len(found) > 1:
            raise InputError(f"{self.source} has {len(found)} {self.across}s named {name!r}")
        return found[0]

    def pick(self, names: Iterable[str] | str) -> list[Column]:
        """The named columns, once each. Commas separate names, unless a column's name has them."""
        titles = {column.title for column in self.columns}
        found = {}
        for entry in [names] if isinstance(names, str) else map(str, names):
            for name in [entry] if entry in titles else entry.split(","):
                column = self.column(name)
                found[column.number] = column
        return list(found.values())

    def check(self, columns: Iterable[Column], fits: Callable[[str], bool], advice: str) -> None:
        """Refuse the first cell that does not fit."""
        faults = []
        for column in columns:
            if bad := {cell for cell in column.distinct if not fits(cell)}:
                faults.append((next(i for i, c in enumerate(column.cells) if c in bad), column))
        if faults:
            raise self.bad_cell(*min(faults, key=lambda fault: fault[0]), advice)

    def bad_cell(self, i: int, column: Column, advice: str) -> InputError:
        row = (column.row_numbers or self.row_numbers)[i]
        place = [row, column.number][:: -1 if self.transposed else 1]
        name = f" ({quoted(column.name)})" if column.name else ""
        content = f"holds {quoted(column.cells[i])}" if column.cells[i] else "is empty"
        return InputError(
            f"{self.source}, row {place[0]}, column {place[1]}{name} {content}; {advice}"
        )

    def describe(self, column: Column) -> str:
        name = f" ({quoted(column.name)})" if column.name else ""
        return f"{self.source}, {self.across} {column.number}{name}"

    @property
    def across(self) -> str:
        """What the file's user calls a column of this table."""
        return "row" if self.transposed else "column"

    @property
    def along(self) -> str:
        """What the file's user calls a row of this table."""
        return "column" if self.transposed else "row"

    @property
    def header_option(self) -> str:
        return "index" if self.transposed else "header"

    @property
    def index_option(self) -> str:
        return "header" if self.transposed else "index"

    def unsure_of_header(self) -> InputError:
        place = f"{self.source}, {self.along} {self.row_numbers[0]}"
        return _ambiguous(place, [c.cells[0] for c in self.columns], _either(self.header_option))

    def unsure_of_index(self, column: Column, advice: str = PICK) -> InputError:
        if column is not self.columns[0]:
            return InputError(
                f"{self.describe(column)} could name the objects; {advice}, "
                f"or pass --no-{self.index_option} if it is data"
            )
        return _ambiguous(self.describe(column), column.cells, _either(self.index_option))


def _either(option: str) -> str:
    return f"pass --{option} if names, or --no-{option} if data"


def _ambiguous(place: str, cells: Sequence[str], advice: str) -> InputError:
    shown = ", ".join(map(quoted, cells[:4])) + ", …" * (len(cells) > 4)
    return InputError(f"{place} is ambiguous: {shown} could be names or data; {advice}")


def _repeated_names(columns: list[Column]) -> int:
    """Where a first row of words comes again, as in files that were joined; or 0."""
    names = tuple(column.cells[0] for column in columns)
    rows = enumerate(zip(*(column.cells for column in columns), strict=True))
    is_wordy = len(set(filter(is_text, names))) > 1
    return next((i for i, row in rows if i and row == names), 0) if is_wordy else 0


def _may_have_more_names(columns: list[Column]) -> bool:
    """Whether the first row under the header looks like one more of pandas' levels of names."""
    first, named = columns[0], [column for column in columns if column.name]
    if len(first.cells) < 3:
        return False
    # It tells equal names apart, or it is spelt unlike the 0s and 1s below it.
    if len({c.name for c in named}) < len(named) == len({(c.name, c.cells[0]) for c in named}):
        return True
    bits = [column for column in columns if column.holds_bits()]
    below = (cell for column in bits for cell in set(column.cells[1:]))
    if len(bits) >= len(columns) - 1 and stands_out((c.cells[0] for c in bits), below):
        return True
    # Or it has the name of a level, or nothing, where the other rows have their own names.
    if not first.cells[0]:
        return not first.name and all(first.cells[_MOST_LEVELS:] or first.cells[-1:])
    numbers = list(dropwhile(is_text, first.cells))
    return (
        0 < len(first.cells) - len(numbers) < _MOST_LEVELS
        and len(numbers) == len(set(numbers)) > 1
        and all(map(is_whole, numbers))
    )


def read_table(
    source: Any,
    *,
    wanted: str | None,
    header: bool | None,
    header_rows: int | None,
    index: bool | None,
    sheet: str | None,
    variable: str | None,
    encoding: str | None,
    transpose: bool = False,
) -> Table:
    """The table in a file of any format, a data frame or an array. `wanted` names the labels."""
    if header_rows is not None:
        header_rows = integer(header_rows, "--header-rows")
        if header_rows < 1 or (index if transpose else header) is False:
            raise InputError("--header-rows must be at least 1, in a file that has names")
        header, index = (header, True) if transpose else (True, index)
    if isinstance(source, str | OsPath):
        choice = matlab.Choice(variable, wanted, transpose)
        grid, labelled = _read_file(source, sheet, encoding, choice)
    elif (sheet, variable, encoding) != (None, None, None):
        raise InputError("sheet, variable and encoding are for a file")
    else:
        grid, labelled = records.read_object(source), False
    rows = grid.rows
    if grid.names:
        rows, header = [Row(0, grid.names), *rows], True
        header_rows = header_rows or (None if transpose else 1)
    elif grid.delimiter is not None or grid.index is None:
        levels = 1 if transpose else header_rows or 1
        rows, headed = table_rows(grid, None if transpose else wanted, header, index, levels)
        header = True if headed and header is None else header
    if grid.index is False:
        header, index = bool(header), bool(index)
    table = replace(_table(grid, rows, header, index, transpose), header_rows=header_rows)
    if labelled:
        if table.header:
            raise InputError(f"--{table.header_option} cannot go with labels in a variable")
        table.columns[-1] = replace(table.columns[-1], name=wanted)
    return table


def _read_file(
    path: PathLike, sheet: str | None, encoding: str | None, choice: matlab.Choice
) -> tuple[Grid, bool]:
    """The grid, and whether labels from another variable were appended to it."""
    suffix = _checked_suffix(path, sheet)
    is_matlab = suffix == ".mat" and matlab.is_binary(path)
    is_binary = is_matlab or suffix in (".npy", *_PARQUET, *_WORKBOOKS)
    if is_binary and encoding is not None:
        raise InputError(f"--encoding is for text files, not for {path}")
    text = "" if is_binary else decode(path, encoding)
    if is_matlab:
        return matlab.read_binary(path, choice)
    if matlab.is_octave(text):
        return matlab.read_octave(path, text, choice)
    if choice.variable is not None:
        raise InputError(f"--variable is for .mat files with named variables, not for {path}")
    if suffix == ".npy":
        return binary.read_npy(path), False
    if suffix in _PARQUET:
        return records.read_parquet(path), False
    if suffix in _WORKBOOKS:
        return binary.read_workbook(path, sheet), False
    grid = _TEXT_RECORDS.get(suffix, split_text)(path, text)
    return replace(grid, index=False) if suffix == ".mat" else grid, False


def _checked_suffix(path: PathLike, sheet: str | None) -> str:
    will_read(path)
    try:
        size = Path(path).stat().st_size
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    suffix = Path(path).suffix.lower()
    limits.check(path, size, limits.FILE_BYTES, "bytes")
    if suffix in _OTHER_FORMATS:
        formats = ".csv, .xlsx, .jsonl, .parquet, .arff, .npy or .mat"
        raise InputError(f"cannot read {suffix} files; save {path} as {formats}")
    if sheet is not None and suffix not in _WORKBOOKS:
        raise InputError(f"--sheet is for .xlsx files, not for {path}")
    return suffix


def _table(
    grid: Grid, rows: list[Row], header: bool | None, index: bool | None, transpose: bool
) -> Table:
    width = len(rows[0].cells)
    margin = next((j for j in range(width) if any(row.cells[j] for row in rows)), width)
    if margin == width:
        raise InputError(f"{grid.source} holds no data")
    down, across = [row.number for row in rows], list(range(margin + 1, width + 1))
    if transpose:
        columns = [Column(row.number, row.cells[margin:]) for row in rows]
        index = bool(grid.index) or index
        return Table(grid.source, columns, across, index, header, True, grid.delimiter)
    cells = list(zip(*(row.cells for row in rows), strict=True))
    columns = [Column(number, cells[number - 1]) for number in across]
    return Table(grid.source, columns, down, header, grid.index or index, False, grid.delimiter)
