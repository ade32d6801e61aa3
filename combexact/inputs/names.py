"""Telling the names around a table of 0s and 1s from its data, or saying that one cannot."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from combexact.errors import InputError
from combexact.exact.rational import exact
from combexact.inputs.cells import (
    is_bit,
    is_identifier,
    is_missing,
    is_name,
    is_text,
    is_unnamed,
    is_value,
    quoted,
    stands_out,
    value,
)
from combexact.inputs.table import Column, Table
from combexact.model.roles import MODELS

ONLY_BITS = "an error matrix holds only 0 and 1, or false and true"
_NUMBERED_OBJECT = re.compile(r"(?:obj(?:ect)?|sample|case|x|v)?[ _]?(\d+)", re.IGNORECASE)
_SUMMARY = re.compile(r"(grand )?totals?|sum|mean|average|итого|всего", re.IGNORECASE)


def headed(table: Table, picked: Iterable[str] = ()) -> Table:
    """The table under its header, if it has one. `picked` are names that the user expects there."""
    if table.has_names:
        return table
    top = {column.cells[0].casefold() for column in table.columns if is_text(column.cells[0])}
    names = {name.strip().casefold() for entry in picked for name in [entry, *entry.split(",")]}
    if table.header or (table.header is None and (top & names or _has_header(table))):
        return table.with_header()
    return table


def without_names(table: Table, keys: list[Column]) -> list[Column]:
    """The columns besides the `keys` and any others that name objects."""
    columns = [column for column in table.unindexed if column not in keys]
    if table.index is False:
        return columns
    while len(columns) > 1 and _names_objects(table, columns[0], columns[0] is table.columns[0]):
        columns = columns[1:]
    return [
        c for c in columns if c.holds_bits() or not (is_identifier(c.title) and c.is_distinct())
    ]


def check_row_names(table: Table, data: list[Column], oriented: bool) -> None:
    """Refuse rows whose names show that they are no objects. The user may have `oriented` it."""
    side = table.columns[0]
    if side in data:
        return
    if _SUMMARY.fullmatch(side.cells[-1].rstrip(":")):
        raise table.bad_cell(
            len(side.cells) - 1, side, f"remove that {table.along} if it is no object"
        )
    if not oriented and _names_models(side, data):
        raise InputError(
            f"{table.source} seems to have a row per algorithm, such as {quoted(side.cells[0])}; "
            "pass --transpose if so, or --no-transpose if its rows are objects"
        )


def _names_models(side: Column, data: list[Column]) -> bool:
    """Whether the names down the side are more like models' than those across the top are."""
    wide = len(data) > len(side.cells)
    wordy = not all(any(map(str.isdigit, name)) for name in side.cells)
    if side.name is None:
        return wide and wordy
    numbers = [m[1] for column in data if (m := _NUMBERED_OBJECT.fullmatch(column.title))]
    counting = counts_from_zero(numbers) or counts_from_zero(["0", *numbers])
    numbered = len(numbers) == len(data) > 1 and (counting or (wide and wordy))
    if not all(map(is_text, side.cells)):
        # The values of a parameter, unless they count the objects.
        values = [exact(value(cell)) for cell in side.cells if is_value(cell)]
        counts = all(after == before + 1 for before, after in pairwise(values))
        return numbered and wide and not (counts or is_identifier(side.name))
    return MODELS.fullmatch(side.name) is not None or (numbered and (wide or wordy))


def counts_from_zero(cells: Sequence[str]) -> bool:
    """Whether these are the names that pandas gives by default."""
    return all(cell == str(i) for i, cell in enumerate(cells))


def _could_only_be_names(cells: Sequence[str]) -> bool:
    """Distinct, and too far from 0s and 1s to be data with one slip."""
    others = sum(not is_bit(cell) for cell in cells)
    return others > 1 and len(set(cells)) == len(cells) and not any(map(is_missing, cells))


def _has_header(table: Table) -> bool:
    corner, *side = table.columns[0].cells
    top = [column.cells[0] for column in table.columns[1:]]
    if top and is_unnamed(corner):
        # This is pandas' layout, unless a row of data has lost its first cell.
        if counts_from_zero(top) and all(map(is_bit, [*top, *side])) and not counts_from_zero(side):
            raise table.unsure_of_header()
        return counts_from_zero(top) or not all(map(is_bit, [*top, *side]))
    indexed = bool(top) and _seems_indexed(table, corner, side, top)
    if indexed and side and is_text(corner) and (is_identifier(corner) or all(map(is_value, side))):
        return True
    data, names = (table.columns[1:], top) if indexed else (table.columns, [corner, *top])
    if all(map(is_bit, names)):
        # As in "file,1" above "img1.png,0", where the corner is unlike the names below it.
        numbered = indexed and side and all(any(map(str.isdigit, name)) for name in side)
        if numbered and corner.isalpha() and len(set(names)) == len(names):
            raise table.unsure_of_header()
        return not (indexed and is_value(corner)) and _bits_are_header(table, data)
    if _could_only_be_names(names) or counts_from_zero(names):
        return True
    # A lone number, or a row of missing values, is more likely a slip than a header.
    no_slip = any(map(is_text, names)) or sum(map(is_value, names)) > 1
    if no_slip and not any(map(is_bit, names)):
        return True
    advice = f"{ONLY_BITS}; if that {table.along} holds names, pass --{table.header_option}"
    raise table.bad_cell(0, next(c for c in data if not is_bit(c.cells[0])), advice)


def _seems_indexed(table: Table, corner: str, side: list[str], top: list[str]) -> bool:
    if table.index is not None:
        return bool(table.index)
    if not side:
        return is_text(corner) and all(map(is_bit, top))
    return _could_only_be_names(side) or not any(map(is_bit, side[2:] or side))


def _bits_are_header(table: Table, data: list[Column]) -> bool:
    """A first row of 0s and 1s is data, unless pandas would write it or it is spelt differently."""
    top = [column.cells[0] for column in data]
    below = (cell for column in data for cell in set(column.cells[1:]))
    unusual = len(table.row_numbers) > 2 and stands_out(top, below)
    if counts_from_zero(top) and unusual:
        return True
    if counts_from_zero(top) or unusual:
        raise table.unsure_of_header()
    return False


def _names_objects(table: Table, column: Column, first: bool) -> bool:
    cells = column.cells
    if column.name is not None and is_unnamed(column.name):
        return first or column.is_distinct()
    if column.name is not None and is_identifier(column.name):
        return column.is_distinct() or not all(map(is_bit, cells))
    if first and all(map(is_bit, cells)):
        # A file with a row per algorithm may have any word in its corner.
        if counts_from_zero(cells) and (column.name is None or table.transposed):
            raise table.unsure_of_index(column)
        return False
    if first and column.name is None and len(cells) == 1:
        return is_text(cells[0])
    if first and column.name is None and counts_from_zero(cells):
        return True
    return _could_only_be_names(cells) and all(map(is_name, cells))
