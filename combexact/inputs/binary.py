"""Excel, NumPy and MATLAB files as grids. Nothing in them is unpickled or run."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any
from zipfile import ZipFile

from combexact import limits
from combexact.errors import CombexactError, InputError, TooLarge, unknown
from combexact.files import PathLike
from combexact.inputs.cells import is_value
from combexact.inputs.grid import Grid, Row, check_sides, collect
from combexact.model.matrix import check_cells

_NOT_NUMERIC = {"cell", "struct", "object", "char", "function", "opaque", "unknown"}


@contextmanager
def _reading(path: PathLike, kind: str) -> Iterator[None]:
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

    with _reading(path, "an Excel workbook"), open(path, "rb") as file:
        if sum(part.file_size for part in ZipFile(file).infolist()) > limits.FILE_BYTES:
            raise TooLarge(f"unpacked, {path} exceeds the limit of {limits.FILE_BYTES:,} bytes")
        with closing(load_workbook(file, read_only=True, data_only=True)) as book:
            sheets = {page.title: page for page in book.worksheets}
            if sheet is not None and sheet not in sheets:
                raise unknown("sheet", sheet, sheets)
            names = list(sheets) if sheet is None else [sheet]
            found = {name: collect(str(path), _sheet_rows(sheets[name])) for name in names}
    tables = [name for name, rows in found.items() if _holds_table(rows)]
    if len(tables) > 1:
        raise InputError(f"{path} has tables on sheets {_listed(tables)}; choose one with --sheet")
    name = tables[0] if tables else max(found, key=lambda name: len(found[name]))
    return Grid(f"{path}, sheet {name!r}", found[name])


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    # Some writers state a wrong size, which would cut the table short.
    sheet.reset_dimensions()
    for number, values in enumerate(sheet.iter_rows(values_only=True), start=1):
        row = Row(number, ["" if cell is None else str(cell).strip() for cell in values])
        if row.filled:
            yield row


def _holds_table(rows: list[Row]) -> bool:
    return sum(row.filled > 1 or is_value(row.cells[row.end - 1]) for row in rows) > 1


def read_npy(path: PathLike) -> tuple[Grid, list[str] | None]:
    """The array, and the names of its fields if it has any."""
    from numpy.lib.format import open_memmap

    with _reading(path, "a NumPy array"):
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
            fields = [_texts(str(path), array[name]) for name in array.dtype.names]
            rows = [[cell for (cell,) in record] for record in zip(*fields, strict=True)]
            return _numbered(str(path), rows), list(array.dtype.names)
        return _numbered(str(path), _texts(str(path), array)), None


def read_mat(
    path: PathLike, variable: str | None, labels: str | None, transpose: bool
) -> tuple[Grid, bool]:
    """The named variable, or else the only matrix, and whether `labels` was appended to it.

    That happens when `labels` names a variable too.
    """
    from scipy.io.matlab import loadmat, matfile_version, whosmat

    with _reading(path, "a MATLAB file"), open(path, "rb") as file:
        if matfile_version(file)[0] == 2:
            raise InputError(f"{path} is in MATLAB's -v7.3 format; save it again with -v7")
        shapes = {name: shape for name, shape, kind in whosmat(file) if kind not in _NOT_NUMERIC}
        variable = _choose_variable(path, shapes, variable, labels)

        def load(name: str) -> list[list[str]]:
            _check_shape(f"{path}, variable {name!r}", shapes[name])
            array = loadmat(file, variable_names=[name])[name]
            if hasattr(array, "toarray"):
                array.tocsc().check_format()
                array = array.toarray()
            return _texts(str(path), array)

        source, rows = f"{path}, variable {variable!r}", load(variable)
        if labels is None or labels not in shapes:
            return _numbered(source, rows), False
        vector = [cell for row in load(labels) for cell in row]
    objects = len(rows[0] if transpose else rows)
    if len(vector) != objects or min(shapes[labels]) != 1:
        raise InputError(
            f"{source} has {objects} objects, so {labels!r} must be a vector of {objects} labels"
        )
    if transpose:
        return _numbered(source, [*rows, vector]), True
    return _numbered(source, [[*row, cell] for row, cell in zip(rows, vector, strict=True)]), True


def _choose_variable(
    path: PathLike, shapes: dict[str, tuple[int, ...]], variable: str | None, labels: str | None
) -> str:
    matrices = [name for name, shape in shapes.items() if max(shape) > 1 and name != labels]
    if not matrices:
        raise InputError(f"{path} holds no numeric or logical matrix; save one as a plain variable")
    if variable is not None and variable not in shapes:
        raise unknown("matrix variable", variable, shapes)
    if variable is None and len(matrices) > 1:
        raise InputError(f"{path} holds {_listed(matrices)}; choose one with --variable")
    return variable or matrices[0]


def _check_shape(source: str, shape: tuple[int, ...]) -> None:
    if len(shape) not in (1, 2) or 0 in shape:
        raise InputError(f"{source} has the shape {shape}; a matrix needs rows and columns")
    check_cells(int(shape[0]), int(shape[1]) if len(shape) == 2 else 1)
    check_sides(source, *shape)


def _texts(source: str, array: Any) -> list[list[str]]:
    """Rows of text, in which equal cells share one string. A vector is a column."""
    import numpy as np

    _check_shape(source, array.shape)
    distinct = np.unique(array)
    texts = distinct.astype(str).astype(object)
    rows: list[list[str]] = texts[np.searchsorted(distinct, array)].reshape(len(array), -1).tolist()
    return rows


def _numbered(source: str, rows: list[list[str]]) -> Grid:
    return Grid(source, [Row(number, cells) for number, cells in enumerate(rows, start=1)])


def _listed(names: list[str]) -> str:
    return ", ".join(map(repr, names))
