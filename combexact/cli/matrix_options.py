"""Options that say how to read a file, shared by every command that takes one."""

from typing import Annotated

import typer

Transpose = Annotated[bool, typer.Option("--transpose", help="The file has a row per algorithm.")]
Truth = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN",
        help="The file holds predictions, and this column the true labels.",
    ),
]
Header = Annotated[
    bool | None,
    typer.Option(
        "--header/--no-header",
        help="Whether the first row names the columns. Needed only where that is ambiguous.",
        show_default=False,
    ),
]
Index = Annotated[
    bool | None,
    typer.Option(
        "--index/--no-index",
        help="Whether the first column names the rows. Needed only where that is ambiguous.",
        show_default=False,
    ),
]
Sheet = Annotated[
    str | None, typer.Option(metavar="NAME", help="The sheet to read from an .xlsx file.")
]
Variable = Annotated[
    str | None, typer.Option(metavar="NAME", help="The variable to read from a .mat file.")
]
