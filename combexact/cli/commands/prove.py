"""combexact prove"""

import sys
from typing import Annotated

import typer

from combexact.cli import options, sources
from combexact.cli.output import report


def command(
    claim: Annotated[
        str,
        typer.Argument(
            metavar="ID|FILE|FORMULA",
            help="A statement of the catalog, a claim file, or an equation or inequality such as "
            "'Sum(j, (j, 1, n)) == C(n+1, 2)'.",
        ),
    ],
    values: options.Assignments = None,
    given: options.Given = None,
    real: options.Real = None,
    certificate: options.Certificate = None,
    preamble: options.Preamble = None,
    timeout: Annotated[
        float | None,
        options.valued("SECONDS", "Processor time: 10 for a formula, 120 for a claim."),
    ] = None,
    steps: options.Steps = False,
    latex: options.Latex = False,
    as_json: options.Json = False,
) -> None:
    """Prove or refute a whole theorem, an equation or an inequality, for all parameters."""
    from combexact.proving.api import prove

    fixed = [f"{name} == {value}" for name, value in sources.assignments(values).items()]
    outcome = prove(claim, [*fixed, *(given or ())], real or (), timeout, preamble)
    if certificate and outcome:
        outcome.save(certificate)
    elif certificate:
        print(f"{certificate} was not written: the claim is {outcome.verdict}", file=sys.stderr)
    report(outcome, steps, outcome.latex() if latex else "", as_json)
