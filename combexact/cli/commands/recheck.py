"""combexact recheck"""

from pathlib import Path
from typing import Annotated

import typer

from combexact.cli import sources
from combexact.cli.proof_output import Latex, Steps, Timeout, report


def command(
    certificate: Annotated[Path, typer.Argument(help="A file from 'prove --certificate'.")],
    timeout: Timeout = 60,
    steps: Steps = False,
    latex: Latex = False,
    as_json: sources.Json = False,
) -> None:
    """Check a saved proof, without searching."""
    from combexact.proving.api import recheck

    outcome = recheck(certificate, timeout)
    report(outcome, steps, outcome.latex() if latex else "", as_json)
