"""Turning FAMILY|FILE and NAME=VALUE arguments into families, matrices and numbers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import islice, product
from math import prod
from typing import TYPE_CHECKING

from combexact import limits
from combexact.errors import InputError, TooLarge

if TYPE_CHECKING:
    from combexact.catalog.resolving import Kind
    from combexact.cli.matrix_options import Reading
    from combexact.exact.rational import Rational
    from combexact.model.family import Family
    from combexact.model.matrix import ErrorMatrix


def assignments(arguments: list[str] | None, **options: object) -> dict[str, str]:
    """The text of each value, by name, and that of each of these options that was given."""
    from combexact.formulas.parse import parse
    from combexact.syntax.tree import Name

    values: dict[str, str] = {}
    given = (f"{name}={x}" for name, x in options.items() if x is not None)
    for argument in [*(arguments or []), *given]:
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


def resolved(source: str, reading: Reading, *wanted: Kind) -> str | ErrorMatrix:
    """A file of errors, read with these options, or else the source, which takes none."""
    from combexact.catalog.resolving import kinds_of
    from combexact.inputs.matrices import read_matrix

    if (kind := kinds_of(source, *wanted)[0]) == "matrix":
        return read_matrix(source, **reading)
    if options := as_options({name: x for name, x in reading.items() if x is not False}):
        raise InputError(f"{options[0]} is for a file of errors, and {source} is a {kind}")
    return source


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
    from combexact.catalog.claim_format import load_family
    from combexact.model.family import family_at

    if not isinstance(matrix := resolved(source, reading, "family", "matrix"), str):
        if arguments:
            raise InputError(
                f"{arguments[0]!r}: only a family takes NAME=VALUE, and {source} is a file"
            )
        yield matrix
        return
    ranges = {name: sweep(name, x) for name, x in assignments(arguments).items()}
    if prod(map(len, ranges.values())) > limits.LONGEST_SWEEP:
        raise TooLarge(f"a sweep may have {limits.LONGEST_SWEEP:,} cases at most")
    definition = load_family(source)
    for values in product(*ranges.values()):
        yield family_at(definition, dict(zip(ranges, values, strict=True)))


def as_options(options: Mapping[str, object]) -> list[str]:
    """The words that give these options on a command line."""
    words = []
    for option, value in options.items():
        flag = f"--{'no-' * (value is False)}{option.replace('_', '-')}"
        words += [flag] if isinstance(value, bool) else [flag, str(value)]
    return words
