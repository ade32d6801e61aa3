"""The verdicts of `verify`, for a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence

from combexact.catalog.claims import Claim
from combexact.cli.output import print_table
from combexact.documents.blocks import Code, Facts
from combexact.documents.writers.text import as_text
from combexact.plaintext import printable
from combexact.syntax.text import to_text
from combexact.verification.refutation import compute_command
from combexact.verification.verdict import Verdict


def print_verdicts(verdicts: Sequence[Verdict], with_readings: bool) -> None:
    """A table, then each counterexample, and with `with_readings` how each claim was read."""
    rows = [(v.id, _label(v), f"{v.cases:,}", v.summary) for v in verdicts]
    print_table(rows, ["statement", "verdict", "cases", "evidence"])
    for verdict in verdicts:
        if with_readings or verdict.counterexample:
            place = f" ({verdict.claim.place})" if verdict.claim.place else ""
            title = f": {verdict.claim.title}" if verdict.claim.title != verdict.id else ""
            print("\n" + printable(f"{verdict.id}{title}{place}"))
            print(as_text(_explanation(verdict, with_readings)))
    if len(verdicts) > 1:
        counts = Counter(verdict.verdict for verdict in verdicts)
        surprises = sum(verdict.contradicts_expectation for verdict in verdicts)
        proved = sum(verdict.proved for verdict in verdicts)
        print(
            f"\n{counts['holds']} hold{f' ({proved} proved)' * bool(proved)}, "
            f"{counts['refuted']} refuted, {counts['undecided']} "
            f"undecided; {surprises} contrary to what was expected"
        )


def _label(verdict: Verdict) -> str:
    if verdict.claim.expect == "holds" or verdict.verdict == "undecided":
        return verdict.verdict
    return "refuted, as expected" if verdict.counterexample else "holds, UNEXPECTEDLY"


def _explanation(verdict: Verdict, with_readings: bool) -> Iterator[Facts]:
    claim, found = verdict.claim, verdict.counterexample
    if with_readings:
        yield Facts([(label, Code(text)) for label, text in _reading(claim)])
    if found:
        yield found.facts(claim)
        further = {
            "reproduce": Code(found.command),
            "enumerate": Code(compute_command(found)),
            "note": claim.notes,
            "corrected": claim.correction,
        }
        yield Facts([fact for fact in further.items() if fact[1]])


def _reading(claim: Claim) -> Iterator[tuple[str, str]]:
    for part in claim.parts:
        yield "read as", str(part.relation)
        yield from (("  with", f"{other.name} = {other}") for other in part.statement.others)
        if part.hypotheses:
            yield "  given", ", ".join(map(str, part.hypotheses))
    for short in claim.abbreviations.values():
        sides = (to_text(side, claim.abbreviations) for side in (short.head, short.body))
        yield "where", " = ".join(sides)
