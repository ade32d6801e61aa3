"""combexact sum"""

import sys
from typing import Annotated

import typer

from combexact.cli import options
from combexact.cli.output import report


def command(
    formula: Annotated[
        str, typer.Argument(help="A formula with a sum, such as 'Sum(C(n, j), (j, 0, n))'.")
    ],
    given: options.Given = None,
    real: options.Real = None,
    certificate: options.Certificate = None,
    preamble: options.Preamble = None,
    timeout: options.Timeout = 30,
    steps: options.Steps = False,
    latex: options.Latex = False,
    as_json: options.Json = False,
) -> None:
    """Find the closed form of a sum or a product, or else a recurrence, and prove it."""
    from combexact.proving.summation import summation

    found = summation(formula, given or (), real or (), timeout, preamble)
    if certificate and found.certificate:
        found.save(certificate)
    elif certificate:
        print(f"{certificate} was not written: nothing is proved", file=sys.stderr)
    report(found, steps, found.latex(steps=steps) if latex else "", as_json)
