"""Excel and NumPy files as grids. Nothing in them is unpickled or run."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from typing import Any
from zipfile import ZipFile

from combexact import limits
from combexact.errors import CombexactError, InputError, unknown
from combexact.files import PathLike
from combexact.inputs.cells import is_value
from combexact.inputs.grid import Grid, Row, check_sides, collect
from combexact.model.matrix import check_cells


@contextmanager
def reading(path: PathLike, kind: str) -> Iterator[None]:
    """On a damaged file these libraries raise exceptions of nearly every type."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except CombexactError:
        raise
    except Exception as error:
        raise InputError(f"cannot read {path} as {kind}; is it damaged? ({error})") from None


def read_workbook(path: PathLike, sheet: str | None) -> Grid:
    """The named sheet, or else the only one that holds a table."""
    from openpyxl import load_workbook

    with reading(path, "an Excel workbook"), open(path, "rb") as file, ExitStack() as stack:
        archive = ZipFile(file)
        size = sum(part.file_size for part in archive.infolist())
        limits.check(f"unpacked, {path}", size, limits.FILE_BYTES, "bytes")
        written, saved = (
            stack.enter_context(closing(load_workbook(file, read_only=True, data_only=values)))
            for values in (False, True)
        )
        names = [page.title for page in written.worksheets]
        if sheet is not None and sheet not in names:
            raise unknown("sheet", sheet, names)
        found, formulas = {}, {}
        for name in names if sheet is None else [sheet]:
            found[name], formulas[name] = _read_sheet(str(path), written[name], saved[name])
        # Scripts ask the spreadsheet to calculate, and some save a 0 for each formula meanwhile.
        books = (name for name in archive.namelist() if name.endswith("workbook.xml"))
        uncalculated = any(b'fullCalcOnLoad="1"' in archive.read(name) for name in books)
    tables = [name for name, rows in found.items() if _holds_table(rows)]
    if len(tables) > 1:
        raise InputError(f"{path} has tables on sheets {listed(tables)}; choose one with --sheet")
    name = tables[0] if tables else max(found, key=lambda name: len(found[name]))
    source, results = f"{path}, sheet {name!r}", formulas[name]
    if uncalculated and set(results.values()) == {"0"}:
        results = dict.fromkeys(results)
    for (i, j), result in results.items():
        if result is None:
            raise InputError(
                f"{source}, row {i}, column {j} is a formula with no saved value; open the file "
                "in a spreadsheet, recalculate and save it, or have the script write values"
            )
    return Grid(source, found[name])


def _read_sheet(
    source: str, written: Any, saved: Any
) -> tuple[list[Row], dict[tuple[int, int], str | None]]:
    """The rows, and the saved value of each formula by its row and column."""
    formulas: dict[tuple[int, int], str | None] = {}

    def rows(sheet: Any) -> Iterator[Row]:
        # Some writers state a wrong size, which would cut the table short.
        sheet.reset_dimensions()
        for i, cells in enumerate(sheet.iter_rows(), start=1):
            row = Row(i, ["" if cell.value is None else str(cell.value).strip() for cell in cells])
            for j, cell in enumerate(cells, start=1):
                if cell.data_type == "f":
                    formulas[i, j] = None
                elif (i, j) in formulas and (cell.value is not None or cell.data_type == "str"):
                    formulas[i, j] = row.cells[j - 1]
                elif (i, j) in formulas:
                    # So that a sheet of such formulas still counts as a table.
                    row.cells[j - 1] = "0"
            if row.filled:
                yield row

    found = collect(source, rows(written))
    return collect(source, rows(saved)) if formulas else found, formulas


def _holds_table(rows: list[Row]) -> bool:
    return sum(row.filled > 1 or is_value(row.cells[row.end - 1]) for row in rows) > 1


def read_npy(path: PathLike) -> Grid:
    """The array, with the names of its fields if it has any."""
    from numpy.lib.format import open_memmap

    with reading(path, "a NumPy array"):
        try:
            array = open_memmap(path, mode="r")  # type: ignore[no-untyped-call,unused-ignore]
        except ValueError as error:
            if "Python objects" not in str(error):
                raise
            raise InputError(
                f"{path} holds Python objects, which are never unpickled; "
                "save an array of numbers, such as array.astype(int)"
            ) from None
        if array.dtype.names and array.ndim == 1:
            check_cells(len(array), len(array.dtype.names))
            fields = [texts(str(path), array[name]) for name in array.dtype.names]
            rows = [[cell for (cell,) in record] for record in zip(*fields, strict=True)]
            return replace(numbered(str(path), rows), names=list(array.dtype.names))
        return numbered(str(path), texts(str(path), array))


def check_shape(source: str, shape: tuple[int, ...]) -> None:
    if len(shape) not in (1, 2) or 0 in shape:
        raise InputError(f"{source} has the shape {shape}; a matrix needs rows and columns")
    check_cells(int(shape[0]), int(shape[1]) if len(shape) == 2 else 1)
    check_sides(source, *shape)


def texts(source: str, array: Any) -> list[list[str]]:
    """Rows of text, in which equal cells share one string. A vector is a column."""
    import numpy as np

    check_shape(source, array.shape)
    array = array.astype(str) if array.dtype == object else array
    distinct = np.unique(array)
    texts = distinct.astype(str).astype(object)
    rows: list[list[str]] = texts[np.searchsorted(distinct, array)].reshape(len(array), -1).tolist()
    return rows


def numbered(source: str, rows: list[list[str]]) -> Grid:
    return Grid(source, [Row(*row) for row in enumerate(rows, start=1)], index=False)


def listed(names: list[str]) -> str:
    return ", ".join(map(repr, names))
