"""`combexact latex`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from combexact import files
from combexact.cli import matrix_options, sources
from combexact.cli.output import output_option
from combexact.errors import InputError


@matrix_options.reads(matrix_options.OF_MATRIX)
def command(
    subject: Annotated[
        str,
        Argument(
            metavar="ID|FILE|FAMILY|FORMULA",
            help="A catalog id, a claim file, a family, a file of errors, or a formula.",
        ),
    ],
    arguments: sources.Assignments = None,
    *,
    train: Annotated[
        str | None, Option("--train", metavar="N", help="The size of the train set, or a range.")
    ] = None,
    eps: Annotated[
        list[str] | None, Option("--eps", metavar="E", help="A threshold. Repeatable.")
    ] = None,
    form: Annotated[
        str | None,
        Option(
            "--form",
            metavar="FORM",
            help="formula (for math mode), theorem, table, a family's definition, or bibtex.",
        ),
    ] = None,
    binomials: Annotated[
        str, Option("--binomials", metavar="C|binom", help=r"C_n^k, or \binom{n}{k}.")
    ] = "C",
    standalone: Annotated[bool, Option("--standalone", help="Give a whole document.")] = False,
    method: Annotated[
        str | None, Option("--method", metavar="M", help="By default, pessimistic.")
    ] = None,
    quantity: Annotated[
        str | None,
        Option("--quantity", metavar="Q", help="Q, Q_strict, R, R_strict, CCV or P."),
    ] = None,
    given: Annotated[
        list[str] | None,
        Option("--given", metavar="CONDITION", help="A hypothesis on a family. Repeatable."),
    ] = None,
    output: Annotated[Path | None, output_option("Write to this file.")] = None,
    reading: matrix_options.Reading,
) -> None:
    """Typeset a statement, a closed form or a formula. A range, or a matrix, makes a table."""
    from combexact.reports.typeset import Request, typeset

    values: dict[str, list[object]] = {}
    assigned = list(sources.assignments(arguments).items())
    assigned += [("l", train)] if train is not None else []
    assigned += [("eps", ",".join(eps))] if eps else []
    for name, text in assigned:
        if name in values:
            raise InputError(f"{name} is given twice")
        values[name] = _numbers(name, text)
    asked = Request(form, binomials, standalone, method, quantity, given or (), reading)
    text = typeset(subject, values, asked).rstrip("\n")
    if output:
        files.write_text(output, text + "\n")
    else:
        print(text)


def _numbers(name: str, text: str) -> list[object]:
    """Whole numbers and their ranges, or a list of any numbers with commas between."""
    if ".." in text or ("," in text and text.replace(",", "").isdigit()):
        return [*sources.sweep(name, text)]
    return [*text.split(",")]
