"""The verdicts of `verify`, for a terminal."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from combexact.catalog.claims import Claim
from combexact.cli.output import print_table
from combexact.formulas.text import to_text
from combexact.model.matrix import ErrorMatrix
from combexact.plaintext import printable
from combexact.verification.refutation import compute_command
from combexact.verification.verdict import Counterexample, Verdict, side_text

_SHOWN_ALGORITHMS = 24
_WIDTH = 100

Lines = Iterator[tuple[str, str]]


def print_verdicts(verdicts: Sequence[Verdict], with_readings: bool) -> None:
    """A table, then each counterexample, and with `with_readings` how each claim was read."""
    rows = [(v.id, _label(v), f"{v.cases:,}", v.summary) for v in verdicts]
    print_table(rows, ["statement", "verdict", "cases", "evidence"])
    for verdict in verdicts:
        if with_readings or verdict.counterexample:
            place = f" ({verdict.claim.place})" if verdict.claim.place else ""
            title = f": {verdict.claim.title}" if verdict.claim.title != verdict.id else ""
            print("\n" + printable(f"{verdict.id}{title}{place}"))
            for label, text in _explanation(verdict, with_readings):
                print(f"  {label:<12}{printable(text)}")
    if len(verdicts) > 1:
        counts = Counter(verdict.verdict for verdict in verdicts)
        surprises = sum(verdict.contradicts_expectation for verdict in verdicts)
        print(
            f"\n{counts['holds']} hold, {counts['refuted']} refuted, {counts['undecided']} "
            f"undecided; {surprises} contrary to what was expected"
        )


def _label(verdict: Verdict) -> str:
    if verdict.claim.expect == "holds" or verdict.verdict == "undecided":
        return verdict.verdict
    return "refuted, as expected" if verdict.counterexample else "holds, UNEXPECTEDLY"


def _explanation(verdict: Verdict, with_readings: bool) -> Lines:
    claim = verdict.claim
    if with_readings:
        yield from _reading(claim)
    if verdict.counterexample:
        yield from _counterexample(verdict.counterexample, len(claim.parts) > 1)
        for i, line in enumerate(textwrap.wrap(claim.notes, _WIDTH - 14)):
            yield "note" * (i == 0), line
        if claim.correction:
            yield "corrected", claim.correction


def _reading(claim: Claim) -> Lines:
    for part in claim.parts:
        yield "read as", str(part.relation)
        if part.given:
            yield "  given", ", ".join(map(str, part.given))
    for short in claim.abbreviations.values():
        sides = (to_text(side, claim.abbreviations) for side in (short.head, short.body))
        yield "where", " = ".join(sides)


def _counterexample(found: Counterexample, name_relation: bool) -> Lines:
    if name_relation:
        yield "fails", str(found.part.relation)
    yield "at", found.point
    if found.left is not None and found.right is not None:
        yield "left side", side_text(found.left)
        yield "right side", side_text(found.right)
    if found.details:
        yield "case", found.details
    if found.matrix:
        yield from (("matrix" * (i == 0), line) for i, line in enumerate(_rows(found.matrix)))
    yield "reproduce", found.command
    if alone := compute_command(found):
        yield "enumerate", alone


def _rows(matrix: ErrorMatrix) -> Iterator[str]:
    shown = matrix.columns(range(min(matrix.algorithms, _SHOWN_ALGORITHMS)))
    cut = f"  (of {matrix.algorithms}; --json has all)" * (shown.algorithms < matrix.algorithms)
    yield " ".join(shown.names) + cut
    for row in shown.rows():
        yield " ".join(f"{cell:>{len(name)}}" for cell, name in zip(row, shown.names, strict=True))
