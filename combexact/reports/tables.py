"""A law as CSV, in which a spreadsheet takes neither a name nor a fraction for anything else."""

import csv
import io
from collections.abc import Iterable, Sequence

from combexact.exact.rational import NumberLike, Rational, decimal, rational
from combexact.model.law import Law


def steps_csv(law: Law) -> str:
    """Q as a step function: each row gives Q for the previous row's eps < x <= this row's."""
    header = ["eps", "Q", "eps_exact", "Q_exact"]
    return _csv(header, (_numbers(step) for step in law.steps()))


def choice_csv(law: Law, thresholds: Sequence[NumberLike] = (), strict: bool = False) -> str:
    """Each algorithm's probability of being chosen, and its share of Q at each threshold."""
    labels = ["P", *(f"share_at_{rational(eps)}" for eps in thresholds)]
    columns = [law.choice(), *(law.shares(eps, strict) for eps in thresholds)]
    rows = (
        [_as_text(law.name_of(a)), *_numbers(values)]
        for a, values in enumerate(zip(*columns, strict=True))
    )
    return _csv(["algorithm", *labels, *(f"{label}_exact" for label in labels)], rows)


def _numbers(values: Sequence[Rational]) -> list[str]:
    # With a space before it, a spreadsheet does not turn 1/2 into a date.
    exact = (f" {value}" if value.denominator > 1 else str(value) for value in values)
    return [*map(decimal, values), *exact]


def _as_text(name: str) -> str:
    """An apostrophe before whatever a spreadsheet might run, or take for a number or a date."""
    is_plain = name[:1].isalpha() and name.upper() not in ("TRUE", "FALSE")
    return name if is_plain else f"'{name}"


def _csv(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return text.getvalue()
