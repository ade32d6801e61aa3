"""combexact sum"""

import sys
from typing import Annotated

import typer

from combexact.cli import sources
from combexact.cli.proof_output import Certificate, Given, Real, Steps, Timeout, report


def command(
    formula: Annotated[
        str, typer.Argument(help="A formula with a sum, such as 'Sum(C(n, j), (j, 0, n))'.")
    ],
    given: Given = None,
    real: Real = None,
    certificate: Certificate = None,
    preamble: sources.Preamble = None,
    timeout: Timeout = 30,
    steps: Steps = False,
    latex: Annotated[bool, typer.Option("--latex", help="Print the answer as LaTeX.")] = False,
    as_json: sources.Json = False,
) -> None:
    """Find the closed form of a sum, or else its recurrence, and prove it."""
    from combexact.proving.summation import summation

    found = summation(formula, given or (), real or (), timeout, preamble)
    if certificate and found.certificate:
        found.save(certificate)
    elif certificate:
        print(f"{certificate} was not written: nothing is proved", file=sys.stderr)
    report(found, steps, found.latex(steps=steps) if latex else "", as_json)
