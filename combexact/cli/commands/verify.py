"""combexact verify"""

from pathlib import Path
from typing import Annotated

import typer

from combexact.cli import options, sources
from combexact.cli.options import output_option, valued
from combexact.cli.output import print_json
from combexact.errors import InputError


def command(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ID|FILE]... [NAME=VALUE]...",
            help="Catalog ids or claim files; by default, all. With values, only that point.",
        ),
    ] = None,
    max_size: Annotated[
        int | None, valued("L", "Try every case up to this L, and no probes past it.")
    ] = None,
    train: Annotated[int | None, valued("N", "The size of the train set at one point.")] = None,
    eps: Annotated[str | None, valued("E", "The threshold at one point; by default, all.")] = None,
    report: Annotated[
        Path | None, output_option("Also write the audit as LaTeX.", metavar="FILE.tex")
    ] = None,
    no_proof: Annotated[
        bool, typer.Option("--no-proof", help="Only try cases; do not prove what holds.")
    ] = False,
    evidence: Annotated[
        bool, typer.Option("--evidence", help="Show each statement's cases or counterexample.")
    ] = False,
    scheduler: options.Scheduler = None,
    as_json: options.Json = False,
) -> None:
    """Check statements on every small case and on larger probes, and prove them if possible."""
    from combexact import files
    from combexact.catalog.statements import statement, statements
    from combexact.cli.verdict_output import print_verdicts
    from combexact.verification.verify import verify, verify_all

    given = [word for word in names or [] if "=" in word and not Path(word).exists()]
    names = [word for word in names or [] if word not in given]
    if (point := sources.assignments(given, l=train, eps=eps)) and not names:
        raise InputError("name the statement or the claim file that these values are for")
    claims = [statement(name) for name in names] if names else statements()
    if report and report.suffix != ".tex":
        raise InputError(f"the report is LaTeX, so its name must end in .tex; got {report}")
    with options.executor(scheduler) as executor:
        if point:
            verdicts = [verify(claim, max_size, at=point) for claim in claims]
        else:
            verdicts = verify_all(claims, max_size, executor, prove=not no_proof)
    if as_json:
        print_json([verdict.as_json() for verdict in verdicts])
    else:
        print_verdicts(verdicts, evidence)
    if report:
        from combexact.reports.audit import audit_document

        files.write_text(report, audit_document(verdicts))
    if any(verdict.contradicts_expectation for verdict in verdicts):
        raise typer.Exit(1)
    if any(verdict.verdict == "undecided" for verdict in verdicts):
        raise typer.Exit(3)
