"""combexact prove"""

import sys
from typing import Annotated

import typer

from combexact.cli import sources
from combexact.cli.proof_output import Certificate, Given, Latex, Real, Steps, report


def command(
    claim: Annotated[
        str,
        typer.Argument(
            metavar="ID|FILE|FORMULA",
            help="A statement of the catalog, a claim file, or an equation or inequality such as "
            "'Sum(j, (j, 1, n)) == C(n+1, 2)'.",
        ),
    ],
    values: sources.Assignments = None,
    given: Given = None,
    real: Real = None,
    certificate: Certificate = None,
    preamble: sources.Preamble = None,
    timeout: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS", help="Processor time to allow: 10 for a formula, 120 for a claim."
        ),
    ] = None,
    steps: Steps = False,
    latex: Latex = False,
    as_json: sources.Json = False,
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
