"""Error matrices from files of errors, or of predictions and true labels."""

import re
from collections.abc import Mapping

from combexact.errors import InputError
from combexact.files import PathLike
from combexact.inputs import cells
from combexact.inputs.names import ONLY_BITS, counts_from_zero, without_names
from combexact.inputs.table import Column, Table, read_table
from combexact.model.matrix import ErrorMatrix, check_cells

_TRUTH = re.compile(r"(ground.?)?truth|(true.?)?labels?|y.?(true|test)|target", re.IGNORECASE)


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
    """Read delimited text, `.xlsx`, `.npy` or `.mat`, with a row per object.

    `transpose` reads a row per algorithm. With `truth`, the file holds predictions, and that column
    the true labels. `header` and `index` say whether the file's first row and first column hold
    names; they are needed only where the file itself leaves that open. `sheet` and `variable`
    choose among several tables in one file.
    """
    truth = None if truth is None else str(truth)
    table = read_table(
        path,
        wanted=truth,
        header=header,
        index=index,
        sheet=sheet,
        variable=variable,
        transpose=transpose,
    )
    columns, masks = _errors(table) if truth is None else _mismatches(table, truth)
    if not columns:
        raise InputError(f"{table.source} has no {table.across} left for an algorithm")
    check_cells(len(columns[0].cells), len(columns))
    names = [column.name or f"a{a}" for a, column in enumerate(columns)]
    return ErrorMatrix.from_masks(len(columns[0].cells), masks, names)


def _errors(table: Table) -> tuple[list[Column], list[int]]:
    whole = table.columns
    table = without_names(table)
    for column in table.columns:
        if _TRUTH.fullmatch(column.name or ""):
            raise InputError(
                f"{table.describe(column)} seems to hold true labels; pass --truth "
                f"{column.name!r} to read predictions, or rename it if it holds errors"
            )
    if len(table.columns) == len(whole) > 1 and table.index is None:
        first = table.columns[0]
        if not any(map(cells.is_bit, first.cells[2:] or first.cells)):
            advice = f"if that {table.across} holds names, pass --{table.index_option}"
            table.check([first], cells.is_bit, f"{ONLY_BITS}; {advice}")
    table.check(table.columns, cells.is_bit, ONLY_BITS)
    return table.columns, [_mask(column) for column in table.columns]


def _mask(column: Column) -> int:
    digits = {cell: str(cells.value(cell)) for cell in set(column.cells)}
    return int("".join(map(digits.__getitem__, reversed(column.cells))), 2)


def _mismatches(table: Table, truth: str) -> tuple[list[Column], list[int]]:
    table, labels = table.headed_by(truth)
    if table.index and labels is table.columns[0]:
        raise InputError(f"{table.describe(labels)} cannot be both the names and the true labels")
    classes = _meanings(labels)
    columns = [column for column in table.columns[bool(table.index) :] if column is not labels]
    if table.index is not False:
        columns = [column for column in columns if not _names_objects(table, column, classes)]
    table.check([labels, *columns], lambda cell: not cells.is_missing(cell), "a label is needed")
    expected = [classes[cell] for cell in labels.cells]
    masks = []
    for column in columns:
        predicted = _meanings(column)
        _check_comparable(table, column, predicted, classes)
        pairs = zip(column.cells, expected, strict=True)
        masks.append(int("".join("01"[predicted[cell] != y] for cell, y in pairs)[::-1], 2))
    return columns, masks


def _meanings(column: Column) -> dict[str, object]:
    """The class that each different cell stands for, in order of appearance."""
    return {cell: cells.meaning(cell) for cell in dict.fromkeys(column.cells)}


def _names_objects(table: Table, column: Column, classes: Mapping[str, object]) -> bool:
    """Whether a column beside the true labels holds names and not predictions."""
    first, distinct = column is table.columns[0], column.is_distinct()
    if column.name is not None and cells.is_unnamed(column.name):
        return first or distinct
    foreign = len(set(_meanings(column).values()) - set(classes.values()))
    identifier = cells.is_identifier(column.name or "")
    if identifier and (foreign or distinct):
        return True
    if first and foreign == len(column.cells) and all(map(cells.is_text, column.cells)):
        return True
    default_index = first and column.name is None and counts_from_zero(column.cells)
    varied = distinct and foreign > 1 and all(map(cells.is_name, column.cells))
    if not (identifier or default_index or varied):
        return False
    raise table.unsure_of_index(column)


def _check_comparable(
    table: Table, column: Column, predicted: Mapping[str, object], classes: Mapping[str, object]
) -> None:
    """Refuse predictions that differ from the labels in their coding, not in their class."""
    known, given = set(classes.values()), set(predicted.values())
    folded = {cell.casefold() for cell in classes}
    kinds = set(map(cells.is_value, classes))
    # A constant rule may well predict a class that these objects lack, but a note is constant too.
    constant_rule = len(given) == 1 and (len(known) == 1 or kinds == {True})
    signs = {frozenset(known), frozenset(given)} == {frozenset({0, 1}), frozenset({-1, 1})}
    recoded = signs or (known.isdisjoint(given) and not constant_rule)
    for cell, label in predicted.items():
        if label in known:
            continue
        if cells.is_value(cell) and not cells.is_whole(cell):
            advice = "that is no class label; for regression, use from_predictions with a tolerance"
        elif recoded or cell.casefold() in folded or cells.is_value(cell) not in kinds:
            shown = ", ".join(map(cells.quoted, list(classes)[:5])) + ", …" * (len(classes) > 5)
            advice = f"the true labels are written differently: {shown}"
        else:
            continue
        raise table.bad_cell(column.cells.index(cell), column, advice)
