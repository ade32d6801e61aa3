"""Turning FAMILY|FILE and NAME=VALUE arguments into families, matrices and numbers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import islice, product
from math import prod
from os.path import exists
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from combexact import limits
from combexact.errors import InputError, TooLarge, unknown

if TYPE_CHECKING:
    from combexact.cli.matrix_options import Reading
    from combexact.exact.rational import Rational
    from combexact.model.family import Family
    from combexact.model.matrix import ErrorMatrix

Source = Annotated[
    str,
    typer.Argument(
        metavar="FAMILY|FILE", help="A family's name or .toml file, or a file of errors."
    ),
]
Assignments = Annotated[
    list[str] | None, typer.Argument(metavar="[NAME=VALUE]...", help="Values of the parameters.")
]
Train = Annotated[int, typer.Option("--train", metavar="N", help="The size of the train set.")]
Method = Annotated[
    str,
    typer.Option(
        "--method",
        metavar="M",
        help="pessimistic, optimistic, first, randomized or max-deviation.",
    ),
]
Preamble = Annotated[
    Path | None,
    typer.Option("--preamble", metavar="FILE", help="A TeX file whose macros the LaTeX may use."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def assignments(arguments: list[str] | None) -> dict[str, str]:
    """The text of each value, by name."""
    from combexact.formulas.parse import parse
    from combexact.syntax.tree import Name

    values: dict[str, str] = {}
    for argument in arguments or []:
        written, _, value = argument.partition("=")
        if not (written.strip() and value.strip() and isinstance(name := parse(written), Name)):
            raise InputError(f"expected NAME=VALUE without spaces, such as L=200; got {argument!r}")
        if name.name in values:
            raise InputError(f"{name.name} is given twice")
        values[name.name] = value
    return values


def sweep(name: str, text: str) -> list[int]:
    """The values of `7`, `1..40`, `10..100..10` or a list of those with commas."""
    from combexact.exact.rational import integer

    values: list[int] = []
    for item in text.split(","):
        if item.startswith("0") and item[1:2].isdigit() and "," in text:
            raise InputError(f"{name}={text}: a comma separates values; write thousands without it")
        ends = [integer(end, name) for end in item.split("..")]
        if len(ends) > 3 or (len(ends) == 3 and ends[2] < 1) or ends[0] > ends[len(ends) > 1]:
            raise InputError(f"{name}={text}: write a range as LOW..HIGH or LOW..HIGH..STEP")
        span = range(ends[0], ends[len(ends) > 1] + 1, *ends[2:])
        if span[limits.LONGEST_SWEEP :]:
            raise TooLarge(
                f"{name}={text}: a range may have {limits.LONGEST_SWEEP:,} values at most"
            )
        values += span
    return values


def threshold(text: str) -> Rational:
    """The value of an --eps option."""
    from combexact.exact.rational import rational, short

    eps = rational(text)
    if not -1 <= eps <= 1:
        raise InputError(
            f"a deviation lies between -1 and 1, but eps is {short(eps)}; write a percentage as 5%"
        )
    return eps


def is_family(source: str) -> bool:
    """Whether the argument names a family; a bare word that is no file is taken for a typo."""
    from combexact.catalog.families import family_names

    if source in family_names() or source.lower().endswith(".toml"):
        return True
    if source.replace("-", "_").isidentifier() and not exists(source):
        raise unknown("family or file", source, family_names())
    return False


def load(source: str, arguments: list[str] | None, reading: Reading) -> Family | ErrorMatrix:
    """The one case of `subjects`."""
    subject, *others = islice(subjects(source, arguments, reading), 2)
    if others:
        raise InputError("give each parameter one whole number; this command takes no range")
    return subject


def subjects(
    source: str, arguments: list[str] | None, reading: Reading
) -> Iterator[Family | ErrorMatrix]:
    """The family at each combination of NAME=VALUE, or the file read with these options."""
    if not is_family(source):
        from combexact.inputs.matrices import read_matrix

        if arguments:
            raise InputError(
                f"{arguments[0]!r}: only a family takes NAME=VALUE, and {source} is a file"
            )
        yield read_matrix(source, **reading)
        return
    from combexact.catalog.claim_format import load_family
    from combexact.model.family import family_at

    refuse_reading_options(source, reading)
    ranges = {name: sweep(name, x) for name, x in assignments(arguments).items()}
    if prod(map(len, ranges.values())) > limits.LONGEST_SWEEP:
        raise TooLarge(f"a sweep may have {limits.LONGEST_SWEEP:,} cases at most")
    definition = load_family(source)
    for values in product(*ranges.values()):
        yield family_at(definition, dict(zip(ranges, values, strict=True)))


def refuse_reading_options(source: str, reading: Reading, kind: str = "family") -> None:
    if options := as_options({name: x for name, x in reading.items() if x is not False}):
        raise InputError(f"{options[0]} is for a file, and {source} is a {kind}")


def as_options(options: Mapping[str, object]) -> list[str]:
    """The words that give these options on a command line."""
    words = []
    for option, value in options.items():
        flag = f"--{'no-' * (value is False)}{option.replace('_', '-')}"
        words += [flag] if isinstance(value, bool) else [flag, str(value)]
    return words
