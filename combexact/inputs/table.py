"""A file's table as columns of text, which remember where in the file each cell was."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from combexact import limits
from combexact.errors import InputError, TooLarge, unknown
from combexact.files import PathLike
from combexact.inputs import binary
from combexact.inputs.cells import is_value, quoted
from combexact.inputs.grid import Grid, Row, read_delimited
from combexact.inputs.layout import table_rows

_OTHER_FORMATS = {
    *(".xls", ".xlsb", ".ods", ".numbers", ".npz", ".pkl", ".pickle", ".joblib", ".parquet"),
    *(".feather", ".h5", ".hdf5", ".rds", ".rdata", ".json", ".zip", ".gz"),
}


@dataclass(frozen=True)
class Column:
    """`number` is its place in the file, from 1."""

    number: int
    cells: Sequence[str]
    name: str | None = None

    @property
    def title(self) -> str:
        return f"column{self.number}" if self.name is None else self.name

    def is_distinct(self) -> bool:
        return len(set(self.cells)) == len(self.cells)


@dataclass(frozen=True)
class Table:
    """A row per object. If the file is `transposed`, a column here is a row there.

    `header` and `index` say whether the first row and the first column hold names, or are None
    while that is not known.
    """

    source: str
    columns: list[Column]
    row_numbers: list[int]
    header: bool | None
    index: bool | None
    transposed: bool
    delimiter: str | None

    def with_header(self) -> Table:
        """The table with its first row turned into names."""
        if len(self.row_numbers) == 1:
            raise InputError(f"{self.source} has names but no data")
        columns = [Column(c.number, c.cells[1:], c.cells[0]) for c in self.columns]
        return replace(self, columns=columns, row_numbers=self.row_numbers[1:], header=True)

    def headed_by(self, name: str) -> tuple[Table, Column]:
        """The table, under its header if it has one, and the column with this name."""
        if self.header is False or self.columns[0].name is not None:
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
        found = found or [c for c in self.columns if c.title.casefold() == name.strip().casefold()]
        if not found:
            error = unknown(self.across, name, (column.title for column in self.columns[:200]))
            raise InputError(f"{self.source}: {error}")
        if len(found) > 1:
            raise InputError(f"{self.source} has {len(found)} {self.across}s named {name!r}")
        return found[0]

    def check(self, columns: Iterable[Column], fits: Callable[[str], bool], advice: str) -> None:
        """Refuse the first cell that does not fit."""
        faults = []
        for column in columns:
            if bad := {cell for cell in set(column.cells) if not fits(cell)}:
                faults.append((next(i for i, c in enumerate(column.cells) if c in bad), column))
        if faults:
            raise self.bad_cell(*min(faults, key=lambda fault: fault[0]), advice)

    def bad_cell(self, i: int, column: Column, advice: str) -> InputError:
        place = [self.row_numbers[i], column.number][:: -1 if self.transposed else 1]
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
        return _ambiguous(place, [c.cells[0] for c in self.columns], self.header_option)

    def unsure_of_index(self, column: Column, advice: str = "remove it") -> InputError:
        if column is not self.columns[0]:
            return InputError(
                f"{self.describe(column)} could name the objects; {advice}, "
                f"or pass --no-{self.index_option} if it is data"
            )
        return _ambiguous(self.describe(column), column.cells, self.index_option)


def _ambiguous(place: str, cells: Sequence[str], option: str) -> InputError:
    shown = ", ".join(map(quoted, cells[:4])) + ", …" * (len(cells) > 4)
    return InputError(
        f"{place} is ambiguous: {shown} could be names or data; "
        f"pass --{option} if names, or --no-{option} if data"
    )


def read_table(
    path: PathLike,
    *,
    wanted: str | None,
    header: bool | None,
    index: bool | None,
    sheet: str | None,
    variable: str | None,
    transpose: bool = False,
) -> Table:
    """The table in a file of any format. `wanted` names the labels, if there are any."""
    suffix = _checked_suffix(path, sheet, variable)
    if suffix in (".npy", ".mat"):
        names, labelled = None, False
        if suffix == ".npy":
            grid, names = binary.read_npy(path)
        else:
            grid, labelled = binary.read_mat(path, variable, wanted, transpose)
        rows = [Row(0, names), *grid.rows] if names else grid.rows
        table = _table(grid, rows, bool(header or names), bool(index), transpose)
        if labelled:
            if table.header:
                raise InputError(f"--{table.header_option} cannot go with labels in a variable")
            table.columns[-1] = replace(table.columns[-1], name=wanted)
        return table
    grid = (
        binary.read_workbook(path, sheet) if suffix in (".xlsx", ".xlsm") else read_delimited(path)
    )
    rows, headed = table_rows(grid, None if transpose else wanted, header, index)
    return _table(grid, rows, True if headed and header is None else header, index, transpose)


def _checked_suffix(path: PathLike, sheet: str | None, variable: str | None) -> str:
    try:
        size = Path(path).stat().st_size
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    suffix = Path(path).suffix.lower()
    if size > limits.FILE_BYTES:
        raise TooLarge(f"{path} exceeds the limit of {limits.FILE_BYTES:,} bytes")
    if suffix in _OTHER_FORMATS:
        raise InputError(f"cannot read {suffix} files; save {path} as .csv, .xlsx, .npy or .mat")
    if sheet is not None and suffix not in (".xlsx", ".xlsm"):
        raise InputError(f"--sheet is for .xlsx files, not for {path}")
    if variable is not None and suffix != ".mat":
        raise InputError(f"--variable is for .mat files, not for {path}")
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
        return Table(grid.source, columns, across, index, header, True, grid.delimiter)
    cells = list(zip(*(row.cells for row in rows), strict=True))
    columns = [Column(number, cells[number - 1]) for number in across]
    return Table(grid.source, columns, down, header, index, False, grid.delimiter)
