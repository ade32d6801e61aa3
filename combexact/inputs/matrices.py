"""Error matrices from files."""

import csv

from combexact.errors import InputError
from combexact.files import PathLike, read_text
from combexact.model.matrix import ErrorMatrix


def read_matrix(
    path: PathLike,
    *,
    transpose: bool = False,
    truth: str | None = None,
    header: bool | None = None,
    index: bool | None = None,
    sheet: str | None = None,
    variable: str | None = None,
) -> ErrorMatrix:
    """Read a matrix with a row per object and a column per algorithm."""
    if truth or sheet or variable:
        raise InputError("only a CSV file of 0s and 1s can be read")
    rows = [row[bool(index) :] for row in csv.reader(read_text(path).splitlines()) if row]
    if header is None:
        header = bool(rows) and not set(rows[0]) <= {"0", "1"}
    names = rows.pop(0) if header else None
    cells = [[{"0": 0, "1": 1}.get(cell, cell) for cell in row] for row in rows]
    return ErrorMatrix(zip(*cells, strict=True)) if transpose else ErrorMatrix(cells, names)
