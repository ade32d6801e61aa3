"""Where results go: aligned tables and JSON, with users' text kept as text, and output files."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import typer
from typer.models import OptionInfo

from combexact import files
from combexact.plaintext import aligned


def output_option(words: str, *flags: str, metavar: str = "FILE") -> OptionInfo:
    """The option for any file that a command writes. It declares the file to the guard."""
    option: OptionInfo = typer.Option(*flags, metavar=metavar, help=words, callback=_declared)
    return option


def _declared(path: Path | None) -> Path | None:
    if path:
        files.will_write(path)
    return path


def print_table(rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> None:
    for line in aligned(rows, header):
        print(line)


def print_json(data: object) -> None:
    """Rationals, like anything else that JSON lacks, become strings."""
    print(json.dumps(data, indent=1, default=str))
