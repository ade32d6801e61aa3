"""The options and the output that `prove`, `sum` and `recheck` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from combexact.cli.output import output_option, print_json
from combexact.plaintext import printable

if TYPE_CHECKING:
    from combexact.proving.outcome import Outcome
    from combexact.proving.summation import Summation
    from combexact.proving.theorem import Theorem

Steps = Annotated[bool, typer.Option("--steps", help="Print the proof too.")]
Latex = Annotated[bool, typer.Option("--latex", help="Print the claim and the proof as LaTeX.")]
Given = Annotated[
    list[str] | None,
    typer.Option(metavar="CONDITION", help="A condition such as 'n >= 0'. May be repeated."),
]
Real = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="A name that is real, not an integer. May be repeated."),
]
Certificate = Annotated[Path | None, output_option("Where to save the proof, for recheck.")]
Timeout = Annotated[float, typer.Option(metavar="SECONDS", help="Processor time to allow.")]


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
