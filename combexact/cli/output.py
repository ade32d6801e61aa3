"""Printing results: aligned tables and JSON, with users' text kept as text."""

import json
from collections.abc import Iterable, Sequence

from rich.cells import cell_len


def printable(text: object) -> str:
    """The text without control characters, which a terminal would obey."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def print_table(rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> None:
    """Left-aligned columns. No cell is cut or wrapped, so an exact value can be copied."""
    lines = [[printable(cell) for cell in row] for row in ([header] if header else []) + list(rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    if header:
        lines.insert(1, [*("-" * width for width in widths[:-1]), "-" * len(header[-1])])
    for line in lines:
        cells = zip(line, widths, strict=True)
        print("  ".join(cell + " " * (width - cell_len(cell)) for cell, width in cells).rstrip())


def print_json(data: object) -> None:
    """Rationals, like anything else that JSON lacks, become strings."""
    print(json.dumps(data, indent=1, default=str))
