"""Turning FAMILY|FILE and NAME=VALUE arguments into families, matrices and numbers."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, product
from math import floor
from typing import TYPE_CHECKING, TypeVar

from combexact import limits
from combexact.errors import InputError, TooLarge, unknown

if TYPE_CHECKING:
    from combexact.catalog.resolving import Kind
    from combexact.cli.matrix_options import Reading
    from combexact.exact.rational import Rational
    from combexact.model.family import Family
    from combexact.model.matrix import ErrorMatrix

Case = TypeVar("Case")
# A letter that is not the e of 1e3.
_NAMES_SOMETHING = re.compile(r"(?!(?<=[\d.])[eE][-+]?\d)[^\W\d_]")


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


def sweep(name: str, text: str, sizes: Mapping[str, int] | None = None) -> list[int]:
    """The values of `7`, `1..40`, `10..100..10` or a list of those with commas.

    Any of these numbers may be a formula in the `sizes`.
    """
    values: list[int] = []
    for item in _items(text):
        if item.startswith("0") and item[1:2].isdigit() and "," in text:
            raise InputError(f"{name}={text}: a comma separates values; write thousands without it")
        ends = [_whole(name, end, sizes) for end in item.split("..")]
        if len(ends) > 3 or (len(ends) == 3 and ends[2] < 1) or ends[0] > ends[len(ends) > 1]:
            raise InputError(f"{name}={text}: write a range as LOW..HIGH or LOW..HIGH..STEP")
        span = range(ends[0], ends[len(ends) > 1] + 1, *ends[2:])
        if span[limits.LONGEST_SWEEP :]:
            raise TooLarge(
                f"{name}={text}: a range may have {limits.LONGEST_SWEEP:,} values at most"
            )
        values += span
    return values


def _items(text: str) -> list[str]:
    """A comma within brackets belongs to a formula."""
    items: list[str] = []
    for piece in text.split(","):
        is_open = items and items[-1].count("(") > items[-1].count(")")
        items.append(f"{items.pop()},{piece}" if is_open else piece)
    return items


def _whole(name: str, text: str, sizes: Mapping[str, int] | None) -> int:
    from combexact.exact.rational import integer
    from combexact.formulas.evaluate import evaluate
    from combexact.formulas.parse import parse
    from combexact.syntax.tree import free_names, is_condition
    from combexact.theory.fields import within

    if sizes is None or not _NAMES_SOMETHING.search(text):
        return integer(text, name)
    with within(f"{name}{' ' if name.startswith('-') else '='}{text}"):
        for other in sorted(free_names(formula := parse(text)) - sizes.keys()):
            raise unknown("name", other, sizes, f"it may use {', '.join(sizes) or 'none'}")
        if is_condition(formula):
            raise InputError("a size is a number, not a relation")
        value = evaluate(formula, sizes)
        if value != floor(value):
            at = " ".join(f"{x}={n}" for x, n in sizes.items() if x in free_names(formula))
            raise InputError(f"it is {value} at {at}; write floor({text}) to round it down")
    return integer(value, name)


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
    texts = assignments(arguments)
    following = {name: x for name, x in texts.items() if _NAMES_SOMETHING.search(x)}
    ranges = {name: sweep(name, x) for name, x in texts.items() if name not in following}
    definition = load_family(source)
    points = bounded(dict(zip(ranges, x, strict=True)) for x in product(*ranges.values()))
    for name, text in following.items():
        points = bounded({**x, name: value} for x in points for value in sweep(name, text, x))
    yield from (family_at(definition, point) for point in points)


def bounded(cases: Iterable[Case]) -> list[Case]:
    """Those of a sweep, unless they are too many."""
    if (listed := [*islice(cases, limits.LONGEST_SWEEP + 1)])[limits.LONGEST_SWEEP :]:
        raise TooLarge(f"a sweep may have {limits.LONGEST_SWEEP:,} cases at most")
    return listed


def as_options(options: Mapping[str, object]) -> list[str]:
    """The words that give these options on a command line."""
    words = []
    for option, value in options.items():
        flag = f"--{'no-' * (value is False)}{option.replace('_', '-')}"
        words += [flag] if isinstance(value, bool) else [flag, str(value)]
    return words
