"""`combexact derive`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from combexact import files
from combexact.cli import matrix_options, sources
from combexact.cli.output import output_option
from combexact.cli.proof_output import Given
from combexact.errors import InputError, unknown

_FORMATS = ("text", "markdown", "latex", "beamer")
_SUFFIXES = {".md": "markdown", ".tex": "latex"}

Source = Annotated[
    str,
    typer.Argument(
        metavar="ID|FILE", help="A statement, a claim file, a family, or a file of errors."
    ),
]
Train = Annotated[int | None, typer.Option(metavar="N", help="The size of the train set.")]
Threshold = Annotated[
    str | None, typer.Option(metavar="E", help="The threshold, such as 0.05, 1/20 or 5%.")
]
Method = Annotated[
    str | None,
    typer.Option(metavar="M", help="pessimistic (the default), optimistic, first, and so on."),
]
Example = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Work a statement about any matrix on this file of errors."),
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
Standalone = Annotated[bool, typer.Option("--standalone", help="Write a whole LaTeX document.")]
Binomials = Annotated[str, typer.Option(metavar="STYLE", help=r"C for C_n^k, or binom for \binom.")]
Checks = Annotated[
    str | None,
    typer.Option(
        metavar="each|gathered",
        help="Say how each step was checked after it, as text does, or in one closing remark.",
    ),
]
Quantity = Annotated[
    str | None, typer.Option(metavar="NAME", help="Of a family's theorem: Q, R, CCV or P.")
]
Save = Annotated[
    Path | None,
    output_option("Save the theorem, with its certificate as FILE.json.", metavar="FILE.toml"),
]
Output = Annotated[Path | None, output_option("Write to this file.")]


@matrix_options.reads(matrix_options.OF_MATRIX)
def command(
    source: Source,
    arguments: sources.Assignments = None,
    train: Train = None,
    eps: Threshold = None,
    method: Method = None,
    example: Example = None,
    quantity: Quantity = None,
    given: Given = None,
    save: Save = None,
    form: Format = None,
    standalone: Standalone = False,
    binomials: Binomials = "C",
    checks: Checks = None,
    output: Output = None,
    *,
    reading: matrix_options.Reading,
) -> None:
    """Derive a statement, a family's formula, or the Q of a small matrix, in checked steps."""
    from combexact.derivations.derive import derive, names_family, names_statement
    from combexact.formulas.typesetting.latex import check_binomials

    form = _format(form, standalone, output)
    check_binomials(binomials)
    if save:
        files.will_write(files.certificate_beside(save))
    values: dict[str, Any] = sources.assignments(arguments)
    if name := min(values.keys() & {"train", "method", "example", "quantity", "given"}, default=""):
        raise InputError(f"write --{name} {values[name]}, not {name}={values[name]}")
    if eps is not None and "eps" in values:
        raise InputError("eps is given twice")
    values.setdefault("eps", eps)

    if is_family := names_family(source):
        sources.refuse_reading_options(source, reading)
    is_named = is_family or names_statement(source)
    if is_named and not example:
        sources.refuse_reading_options(source, reading, "statement")
    subject = source if is_named else _read(source, reading)
    own = _read(example, reading) if example else None
    derivation = derive(
        subject, train, method=method, example=own, quantity=quantity, given=given or (), **values
    )
    if save:
        derivation.save(save)

    text = derivation.written(form, binomials=binomials, standalone=standalone, checks=checks)
    text = text.rstrip() + "\n"
    if output:
        files.write_text(output, text)
    else:
        print(text, end="")


def _format(form: str | None, standalone: bool, output: Path | None) -> str:
    if form is None:
        return "latex" if standalone else _SUFFIXES.get(output.suffix if output else "", "text")
    if form not in _FORMATS:
        raise unknown("format", form, _FORMATS)
    if standalone and form not in ("latex", "beamer"):
        raise InputError(f"--standalone makes a LaTeX document, but the format is {form}")
    return form


def _read(path: str | Path, reading: matrix_options.Reading) -> Any:
    from combexact.inputs.matrices import read_matrix

    return read_matrix(path, **reading)
