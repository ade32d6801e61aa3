"""combexact recheck"""

from pathlib import Path
from typing import Annotated

import typer

from combexact.cli import options
from combexact.cli.output import report


def command(
    certificate: Annotated[Path, typer.Argument(help="A file from 'prove --certificate'.")],
    timeout: options.Timeout = 60,
    steps: options.Steps = False,
    latex: options.Latex = False,
    as_json: options.Json = False,
) -> None:
    """Check a saved proof, without searching."""
    from combexact.proving.api import recheck

    outcome = recheck(certificate, timeout)
    report(outcome, steps, outcome.latex() if latex else "", as_json)
