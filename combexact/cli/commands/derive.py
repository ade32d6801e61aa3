"""`combexact derive`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from combexact import files
from combexact.cli import matrix_options, options, sources
from combexact.cli.options import output_option, valued
from combexact.cli.output import deliver
from combexact.errors import InputError, unknown

_FORMATS = ("text", "markdown", "latex", "beamer")
_SUFFIXES = {".md": "markdown", ".tex": "latex"}

Source = Annotated[
    str,
    typer.Argument(
        metavar="ID|FILE", help="A statement, a claim file, a family, or a file of errors."
    ),
]
Example = Annotated[
    Path | None, valued("FILE", "Work a statement about any matrix on this file of errors.")
]
Format = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="F",
        help="text, markdown, latex (a handout) or beamer (slides). The default is text, unless "
        "--standalone or the name of the output says otherwise.",
    ),
]
Checks = Annotated[
    str | None,
    typer.Option(
        metavar="each|gathered",
        help="Say how each step was checked after it, as text does, or in one closing remark.",
    ),
]
Save = Annotated[
    Path | None,
    output_option("Save the theorem, with its certificate as FILE.json.", metavar="FILE.toml"),
]


@matrix_options.reads(matrix_options.OF_MATRIX)
def command(
    source: Source,
    arguments: options.Assignments = None,
    train: Annotated[int | None, options.TRAIN] = None,
    eps: Annotated[str | None, options.EPS] = None,
    method: Annotated[str | None, options.METHOD] = None,
    example: Example = None,
    quantity: options.Quantity = None,
    given: options.Given = None,
    corollaries: Annotated[
        bool, typer.Option("--corollaries", help="Add a family's corollaries that can be proved.")
    ] = False,
    save: Save = None,
    form: Format = None,
    standalone: options.Standalone = False,
    binomials: options.Binomials = "C",
    checks: Checks = None,
    steps: Annotated[bool, typer.Option("--steps", help="Add the routine algebra.")] = False,
    output: options.Output = None,
    *,
    reading: matrix_options.Reading,
) -> None:
    """Derive a statement, a family's formula, or the Q of a small matrix, in checked steps."""
    from combexact.derivations.derive import KINDS, derive
    from combexact.formulas.typesetting.latex import check_binomials
    from combexact.inputs.matrices import read_matrix

    form = _format(form, standalone, output)
    check_binomials(binomials)
    if save:
        files.will_write(files.certificate_beside(save))
    values: dict[str, Any] = sources.assignments(arguments, l=train, eps=eps)
    if name := min(values.keys() & {"train", "method", "example", "quantity", "given"}, default=""):
        raise InputError(f"write --{name} {values[name]}, not {name}={values[name]}")
    if "corollaries" in values:
        raise InputError("write --corollaries, with no value")
    subject = source if example else sources.resolved(source, reading, *KINDS)
    own = read_matrix(example, **reading) if example else None
    derivation = derive(
        subject,
        method=method,
        example=own,
        quantity=quantity,
        given=given or (),
        corollaries=corollaries,
        **values,
    )
    if save:
        derivation.save(save)
    text = derivation.written(
        form, binomials=binomials, standalone=standalone, checks=checks, steps=steps
    )
    deliver(text, output)


def _format(form: str | None, standalone: bool, output: Path | None) -> str:
    if form is None:
        return "latex" if standalone else _SUFFIXES.get(output.suffix if output else "", "text")
    if form not in _FORMATS:
        raise unknown("format", form, _FORMATS)
    if standalone and form not in ("latex", "beamer"):
        raise InputError(f"--standalone makes a LaTeX document, but the format is {form}")
    return form
