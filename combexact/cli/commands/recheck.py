"""combexact recheck"""

from pathlib import Path
from typing import Annotated

import typer

from combexact.cli.proof_output import Json, Latex, Steps, Timeout, report


def command(
    certificate: Annotated[Path, typer.Argument(help="A file from 'prove --certificate'.")],
    timeout: Timeout = 60,
    steps: Steps = False,
    latex: Latex = False,
    as_json: Json = False,
) -> None:
    """Check a saved proof, without searching."""
    from combexact.prover.api import recheck

    report(recheck(certificate, timeout), steps, latex, as_json)
