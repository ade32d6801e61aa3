"""Printing results: aligned tables and JSON, with users' text kept as text."""

import json
from collections.abc import Iterable, Sequence

from combexact.plaintext import aligned


def print_table(rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> None:
    for line in aligned(rows, header):
        print(line)


def print_json(data: object) -> None:
    """Rationals, like anything else that JSON lacks, become strings."""
    print(json.dumps(data, indent=1, default=str))
