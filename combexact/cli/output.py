"""Where results go: aligned tables and JSON, with users' text kept as text, and output files."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import typer

from combexact import files
from combexact.plaintext import aligned, printable

if TYPE_CHECKING:
    from combexact.proving.outcome import Outcome
    from combexact.proving.summation import Summation
    from combexact.proving.theorem import Theorem


def deliver(text: str, output: Path | None) -> None:
    """To the file, or else to standard output."""
    if output:
        files.write_text(output, text.rstrip() + "\n")
    else:
        print(text.rstrip())


def print_table(rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> None:
    for line in aligned(rows, header):
        print(line)


def print_json(data: object) -> None:
    """Rationals, like anything else that JSON lacks, become strings."""
    print(json.dumps(data, indent=1, default=str))


def report(
    outcome: "Outcome | Summation | Theorem", steps: bool, latex: str, as_json: bool
) -> NoReturn:
    """Print the outcome, or its `latex` if there is any, and exit with its verdict's status."""
    if as_json:
        proof = {"proof": outcome.text()} if steps else {}
        print_json(outcome.as_json() | proof | ({"latex": latex} if latex else {}))
    else:
        print("\n".join(map(printable, (latex or outcome.text(steps=steps)).split("\n"))))
    raise typer.Exit(outcome.exit_status)
