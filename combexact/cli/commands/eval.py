"""combexact eval"""

from typing import Annotated

import typer

from combexact.cli import options, sources
from combexact.cli.output import print_json


def command(
    text: Annotated[
        str, typer.Argument(metavar="FORMULA", help="Plain, or LaTeX between $ signs.")
    ],
    arguments: options.Assignments = None,
    digits: Annotated[
        int | None,
        typer.Option(min=1, max=2000, metavar="N", help="Round to N significant digits."),
    ] = None,
    preamble: options.Preamble = None,
    as_json: options.Json = False,
) -> None:
    """Print the exact value of a formula."""
    from combexact.formulas.abbreviations import read
    from combexact.formulas.formula import Formula
    from combexact.formulas.reading.preamble import read_preamble

    values = sources.assignments(arguments)
    parsed = Formula(read(read_preamble(preamble).written_out(text), {}, symbols=values))
    value = parsed.evaluate(**values)
    if as_json:
        shown = {} if isinstance(value, bool) else {"decimal": value.decimal(digits or 16)}
        print_json({"formula": str(parsed), "value": value, **shown})
    else:
        print(value.decimal(digits) if digits and not isinstance(value, bool) else value)
