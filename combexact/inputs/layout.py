"""Finding the table in a grid: below titles and comments, and between empty margins."""

import re
from collections import Counter
from itertools import takewhile

from combexact.errors import InputError
from combexact.inputs.cells import is_bit, is_text, is_value, quoted, value
from combexact.inputs.grid import WHITESPACE, Grid, Row


def table_rows(
    grid: Grid, wanted: str | None, header: bool | None, index: bool | None, levels: int
) -> tuple[list[Row], bool]:
    """The table's rows, equally long, and whether the first is certainly a header.

    `wanted` is a name that the header should hold, and `levels` its number of rows. No row that
    could be data is ever left out.
    """
    content = [row for row in grid.rows if not _is_comment(grid, row)]
    if not content:
        raise InputError(f"{grid.source} holds no data")
    size = _usual_size(content)
    start = _start(grid, content, size, wanted)
    if levels > 1:
        start = _top_of_header(content, start, levels)
    first = content[start]
    above = [row for row in grid.rows if row.number < first.number]
    # A comment as wide as the table may be data, such as an object named "# 7".
    rows = [
        row
        for row in grid.rows[len(above) :]
        if not _is_comment(grid, row) or (grid.delimiter != WHITESPACE and row.filled == size > 1)
    ]
    wordy = _is_wordy(first) and not all(map(_is_wordy, rows))
    headed = levels > 1 or wanted in first.cells or wordy
    names = None if headed or not above else _header_above(grid, above[-1], rows, header, index)
    for row in above[:-1] if names else above:
        if not _is_comment(grid, row) and not _is_title(row, headed or names is not None):
            raise _misfit(grid, row, first)
    if names is None:
        return _rectangle(grid, rows), False
    # Under an empty corner, a row of values could still be data that has lost its first cell.
    return _rectangle(grid, [names, *rows]), _is_comment(grid, above[-1]) or _is_wordy(names)


def _usual_size(rows: list[Row]) -> int:
    """How many cells a row of data fills. The later rows are the least likely to be titles."""
    sizes = [row.filled for row in rows]
    later, overall = Counter(sizes[len(sizes) // 2 :]), Counter(sizes)
    return max(later, key=lambda size: (later[size], overall[size], size))


def _is_comment(grid: Grid, row: Row) -> bool:
    if grid.delimiter is None:
        return False
    if row.cells[0] == "#":
        return grid.delimiter == WHITESPACE or row.filled == 1
    return row.cells[0].startswith("# ")


def _is_wordy(row: Row) -> bool:
    return not any(map(is_value, row.cells)) and any(map(is_text, row.cells))


def _is_title(row: Row, above_header: bool) -> bool:
    """Above a header it may hold values, as "Rows, 400" does; above bare data it must not."""
    words, values = sum(map(is_text, row.cells)), sum(map(is_value, row.cells))
    return words > (0 if above_header else values)


def _start(grid: Grid, rows: list[Row], size: int, wanted: str | None) -> int:
    """The place of the first row that is as full as the data and is not a title."""

    def full(row: Row) -> bool:
        return row.filled == size or (row.filled > size and grid.delimiter != WHITESPACE)

    places = (i for i, row in enumerate(rows) if full(row))
    start = next(places)
    # A header may leave one column without a name.
    for i, row in enumerate(rows[:start]):
        if wanted in row.cells and (row.filled, len(row.cells)) == (
            size - 1,
            len(rows[start].cells),
        ):
            return i
    if not _is_wordy(rows[start]):
        return start
    if any(wanted in row.cells for row in rows[: start + 1] if row.filled >= size - 1):
        return start
    # A title as wide as the table shows itself by the header that follows.
    for i in takewhile(lambda i: _is_wordy(rows[i]), places):
        set_apart = rows[i].number > rows[i - 1].number + 1
        above_data = i + 1 < len(rows) and not _is_wordy(rows[i + 1])
        if wanted in rows[i].cells or (wanted is None and set_apart and above_data):
            return i
    return start


def _top_of_header(rows: list[Row], start: int, levels: int) -> int:
    """Rows of names are less full than the data if cells were merged, or the corner is empty."""
    top = start
    while top > max(start - levels, 0) and rows[top - 1].end > 1:
        # A blank row may stand between the names and the data, but not among the names.
        if rows[top - 1].number + 1 < rows[top].number and (top < start or _is_wordy(rows[top])):
            break
        top -= 1
    return top


def _header_above(
    grid: Grid, row: Row, rows: list[Row], header: bool | None, index: bool | None
) -> Row | None:
    """The header, if the row just above the data is one in spite of its shape."""
    width = rows[0].end
    if _is_comment(grid, row):
        return None if header is False else _commented_header(row, width)
    margin = width - rows[0].filled
    if row.end == width and not row.cells[margin] and all(row.cells[width - row.filled : width]):
        return row
    if header is False:
        return None
    if row.filled == row.end == width - 1 and (index or _has_row_names(grid, row, rows, index)):
        return Row(row.number, ["", *row.cells])
    if row.filled > 1 and grid.delimiter != WHITESPACE:
        advice = "; pass --no-header if it is a title above bare data, or --header-rows if names"
        raise _misfit(grid, row, rows[0], advice + " take several rows")
    if grid.delimiter == "," and all(len(r.cells) == 2 and value(r.cells[1]) == 0 for r in rows):
        raise InputError(
            f"{grid.source} has one name above two columns, or one column with decimal commas; "
            "pass --no-header if the name is a title, or else write the cells as 0 and 1"
        )
    return None


def _commented_header(row: Row, width: int) -> Row | None:
    """NumPy's savetxt writes the header as a comment, with whatever separators it was given."""
    names = [row.cells[0].lstrip("# "), *row.cells[1 : row.end]]
    for cells in (names, re.findall(r"[^,;\s]+", " ".join(names))):
        if len(cells) == width and all(cells) and not any(name.endswith(",") for name in cells):
            return Row(row.number, cells)
    return None


def _has_row_names(grid: Grid, short: Row, rows: list[Row], index: bool | None) -> bool:
    """R's write.table and pandas' to_string put no name above the row names."""
    names = [row.cells[0] for row in rows]
    if index is False or len(set(names)) < len(names):
        return False
    counting = names == [str(i + 1) for i in range(len(names))]
    split_number = grid.delimiter == "," and not counting and all(map(is_value, names))
    if split_number or all(map(is_bit, names)):
        advice = "; pass --index if rows start with their names"
        advice += ", or quote any decimal commas" * split_number
        raise _misfit(grid, short, rows[0], advice)
    return True


def _rectangle(grid: Grid, rows: list[Row]) -> list[Row]:
    """The rows, cut or padded to one width. Empty cells at the end of every row are dropped."""
    first, widest = rows[0], max(rows, key=lambda row: row.end)
    width = widest.end
    if grid.delimiter is not None:
        if width > len(first.cells):
            raise _misfit(grid, widest, first)
        if short := next((row for row in rows if len(row.cells) < width), None):
            raise _misfit(grid, short, widest)
    return [
        row if len(row.cells) == width else Row(row.number, (row.cells + [""] * width)[:width])
        for row in rows
    ]


def _misfit(grid: Grid, row: Row, other: Row, advice: str = "") -> InputError:
    if row.filled < other.filled and "" in row.cells[: other.end] and not _is_wordy(row):
        gaps = (j for j, cell in enumerate(row.cells[: other.end]) if other.cells[j] and not cell)
        if (gap := next(gaps, None)) is not None:
            return InputError(f"{grid.source}, row {row.number}, column {gap + 1} is empty")
    last = f" with {quoted(row.cells[row.end - 1])}" if row.end else ""
    return InputError(
        f"{grid.source}: row {row.number} ends at column {row.end}{last}, "
        f"but row {other.number} at column {other.end}{advice}"
    )
