"""The options and the output that `prove` and `recheck` share."""

from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from combexact.cli.output import print_json
from combexact.plaintext import printable

if TYPE_CHECKING:
    from combexact.prover.outcome import Outcome

Steps = Annotated[bool, typer.Option("--steps", help="Print the proof too.")]
Latex = Annotated[bool, typer.Option("--latex", help="Print the claim and the proof as LaTeX.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Timeout = Annotated[float, typer.Option(metavar="SECONDS", help="Processor time to allow.")]


def report(outcome: "Outcome", steps: bool, latex: bool, as_json: bool) -> NoReturn:
    """Print the outcome, and exit with the status of its verdict."""
    if as_json:
        proof = {"proof": outcome.text()} if steps else {}
        print_json(outcome.as_json() | proof | ({"latex": outcome.latex()} if latex else {}))
    else:
        text = outcome.latex() if latex else outcome.text(steps=steps)
        print("\n".join(map(printable, text.split("\n"))))
    raise typer.Exit(outcome.exit_status)
