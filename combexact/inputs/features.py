"""Ordered samples from files of features and labels."""

import re
from collections import Counter
from collections.abc import Iterable

from combexact.errors import InputError
from combexact.exact.rational import exact
from combexact.files import PathLike
from combexact.inputs import cells
from combexact.inputs.measurements import read_numbers
from combexact.inputs.table import Column, Table, read_table
from combexact.model.order import check_objects
from combexact.model.ordered import OrderedSample
from combexact.model.roles import FOLDS

_CHOOSE = "choose the features with --features"
_VARIABLE = re.compile(r"[a-z]|[A-Za-z]_?\d+|(?i:feat(ure)?)[ _]?\w*")
# Fewer whole numbers than these may well count up, or all differ, by chance.
_ROWS_TO_COUNT, _ROWS_TO_DIFFER = 5, 20


def read_ordered_sample(
    path: PathLike,
    label: str,
    features: Iterable[str] | str | None = None,
    decreasing: Iterable[str] | str = (),
    *,
    positive: object = None,
    decimal: str | None = None,
    header: bool | None = None,
    header_rows: int | None = None,
    index: bool | None = None,
    sheet: str | None = None,
    variable: str | None = None,
    encoding: str | None = None,
) -> OrderedSample:
    """Read a row per object, ordered coordinate-wise by the `features` columns.

    By default these are all but the `label` column and the objects' names. Class 1 should grow
    more likely along each feature, or less likely along those in `decreasing`. `positive` is the
    label that stands for 1. `decimal` is the decimal mark, "." or ",", if thousands are separated
    too. The other options are those of `read_matrix`.
    """
    table = read_table(
        path,
        wanted=str(label),
        header=header,
        header_rows=header_rows,
        index=index,
        sheet=sheet,
        variable=variable,
        encoding=encoding,
    )
    table, labels = table.headed_by(str(label))
    check_objects(len(labels.cells))
    falling = table.pick(decreasing)
    columns = _all_features(table, labels) if features is None else table.pick(features)
    if not columns:
        raise InputError(f"{table.source} has no feature besides the labels and the objects' names")
    if labels in columns:
        raise InputError(f"{table.describe(labels)} cannot be both the label and a feature")
    for column in falling:
        if column not in columns:
            raise InputError(
                f"{table.describe(column)} is marked as decreasing but is not a feature"
            )
    advice = "a feature must be a number" + f"; {_CHOOSE}" * (features is None)
    return OrderedSample(
        zip(*read_numbers(table, columns, decimal, advice), strict=True),
        _classes(table, labels, positive),
        [columns.index(column) for column in falling],
        [column.title for column in columns],
    )


def _all_features(table: Table, labels: Column) -> list[Column]:
    columns = [column for column in table.unindexed if column is not labels]
    if table.index is False:
        return columns
    columns = [column for column in columns if not _names_objects(table, column)]
    for column in columns:
        if FOLDS.fullmatch(column.name or ""):
            raise InputError(f"{table.describe(column)} seems to number folds; {_CHOOSE}")
        if _could_name_objects(table, column, alone=len(columns) == 1):
            raise table.unsure_of_index(column, _CHOOSE)
    return columns


def _names_objects(table: Table, column: Column) -> bool:
    first = column is table.columns[0]
    if column.name is not None and cells.is_unnamed(column.name):
        return first or (column.is_distinct() and all(map(cells.is_whole, column.cells)))
    if cells.is_identifier(column.name or ""):
        fractional = any(cells.is_value(c) and not cells.is_whole(c) for c in column.cells)
        return column.is_distinct() and not fractional
    # A measurement with a unit or a currency, or a date, is text too, but starts with no letter.
    return (
        first
        and column.is_distinct()
        and all(cells.is_text(cell) and cell[0].isalpha() for cell in column.cells)
    )


def _could_name_objects(table: Table, column: Column, alone: bool) -> bool:
    if not all(map(cells.is_whole, column.cells)):
        return False
    if cells.is_identifier(column.name or ""):
        return True
    if alone or _VARIABLE.fullmatch(column.name or "") or not column.is_distinct():
        return False
    numbers = [int(exact(cells.value(cell))) for cell in column.cells]
    if len(numbers) >= _ROWS_TO_COUNT and numbers == list(
        range(numbers[0], numbers[0] + len(numbers))
    ):
        return True
    written_whole = all(map(str.isdigit, column.cells))
    return column is table.columns[0] and written_whole and len(numbers) >= _ROWS_TO_DIFFER


def _classes(table: Table, labels: Column, positive: object) -> list[bool]:
    table.check([labels], lambda cell: not cells.is_missing(cell), "every object needs a label")
    spelt: dict[object, str] = {}
    for cell, _ in Counter(labels.cells).most_common():
        spelt.setdefault(cells.meaning(cell), cell)
    shown = " and ".join(map(cells.quoted, sorted(list(spelt.values())[:2])))
    two = list(spelt)[:2]
    table.check(
        [labels],
        lambda cell: cells.meaning(cell) in two,
        f"there can be only two labels, such as {shown}",
    )
    if positive is None and not (spelt.keys() <= {0, 1} or spelt.keys() == {-1, 1}):
        raise InputError(
            f"{table.describe(labels)} holds {shown}; say which is class 1 with --positive"
        )
    one = 1 if positive is None else cells.meaning(str(positive).strip())
    if positive is not None and one not in spelt:
        raise InputError(f"{table.describe(labels)} holds {shown}, but not {positive!r}")
    return [cells.meaning(cell) == one for cell in labels.cells]
