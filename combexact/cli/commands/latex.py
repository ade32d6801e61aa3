"""`combexact latex`."""

from typing import Annotated

from typer import Argument

from combexact.cli import matrix_options, options, sources
from combexact.cli.options import valued
from combexact.cli.output import deliver


@matrix_options.reads(matrix_options.OF_MATRIX)
def command(
    subject: Annotated[
        str,
        Argument(
            metavar="ID|FILE|FAMILY|FORMULA",
            help="A catalog id, a claim file, a family, a file of errors, or a formula.",
        ),
    ],
    arguments: options.Assignments = None,
    *,
    train: Annotated[str | None, options.TRAINS] = None,
    eps: options.Thresholds = None,
    form: Annotated[
        str | None,
        valued(
            "FORM",
            "formula (for math mode), theorem, table, a family's definition, or bibtex.",
            "--form",
        ),
    ] = None,
    binomials: options.Binomials = "C",
    standalone: options.Standalone = False,
    method: Annotated[str | None, options.METHOD] = None,
    quantity: options.Quantity = None,
    given: options.Given = None,
    output: options.Output = None,
    reading: matrix_options.Reading,
) -> None:
    """Typeset a statement, a closed form or a formula. A range, or a matrix, makes a table."""
    from combexact.reports.typeset import KINDS, Request, typeset

    assigned = sources.assignments(arguments, l=train, eps=",".join(eps) if eps else None)
    values = {name: _numbers(name, text) for name, text in assigned.items()}
    asked = Request(
        form=form,
        binomials=binomials,
        standalone=standalone,
        method=method,
        quantity=quantity,
        given=given or (),
    )
    source = sources.resolved(subject, reading, *KINDS) if reading else subject
    deliver(typeset(source, values, asked), output)


def _numbers(name: str, text: str) -> list[object]:
    """Whole numbers and their ranges, or a list of any numbers with commas between."""
    if ".." in text or ("," in text and text.replace(",", "").isdigit()):
        return [*sources.sweep(name, text)]
    return [*text.split(",")]
