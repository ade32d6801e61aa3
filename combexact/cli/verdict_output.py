"""The verdicts of `verify`, for a terminal."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from textwrap import wrap

from combexact.catalog.claims import Claim
from combexact.documents.blocks import Code, Facts
from combexact.documents.writers.text import as_text
from combexact.plaintext import aligned, printable
from combexact.syntax.text import to_text
from combexact.verification.refutation import compute_command
from combexact.verification.verdict import Verdict

_COLUMNS = 100
_WORDS = ("proved", "holds", "refuted", "undecided")


def print_verdicts(verdicts: Sequence[Verdict], with_evidence: bool) -> None:
    """One statement in full. Several as a table, with the evidence of those that need a look."""
    sections = [_by_paper(verdicts)] if verdicts[1:] else []
    for verdict in verdicts:
        if with_evidence or not verdicts[1:] or verdict.verdict != verdict.claim.expect:
            sections.append(_in_full(verdict))
    if verdicts[1:]:
        sections.append([_totals(verdicts)])
    print("\n\n".join(map("\n".join, sections)))


def _by_paper(verdicts: Sequence[Verdict]) -> Iterable[str]:
    """A statement that several works have stands under the first."""
    papers: dict[str, list[Verdict]] = {}
    for verdict in sorted(verdicts, key=lambda x: not x.claim.source):
        papers.setdefault(verdict.claim.source.split("; ")[0], []).append(verdict)
    rows = [
        (f"  {x.id}", x.claim.place, _label(x), f"{x.cases:,}")
        for own in papers.values()
        for x in own
    ]
    lines = iter(aligned(rows, ["statement", "in the paper", "verdict", "cases"]))
    yield from islice(lines, 2)
    for number, (paper, own) in enumerate(papers.items()):
        heading = printable(paper or "In no paper" * bool(number))
        yield from [""] * bool(number)
        yield from wrap(heading, _COLUMNS, break_on_hyphens=False)
        yield from islice(lines, len(own))


def _in_full(verdict: Verdict) -> Iterable[str]:
    claim, row = verdict.claim, [verdict.id, _label(verdict), f"{verdict.cases:,}", "evidence"]
    *header, line = aligned([row], ["statement", "verdict", "cases", "evidence"])
    start = line.removesuffix("evidence")
    yield from header
    for clause in printable(verdict.summary).replace("; ", ";\n").split("\n"):
        for words in wrap(clause, max(_COLUMNS - len(start), _COLUMNS // 2)):
            yield start + words
            start = " " * len(start)
    place = f" ({claim.place})" if claim.place else ""
    title = f": {claim.title}" if claim.title != claim.id else ""
    yield "\n" + printable(f"{claim.id}{title}{place}")
    yield as_text(_explanation(verdict))


def _totals(verdicts: Sequence[Verdict]) -> str:
    counts = Counter(verdict.word for verdict in verdicts)
    said = {"holds": "hold in every case tried" if counts["holds"] > 1 else "holds"}
    totals = ", ".join(f"{counts[x]} {said.get(x, x)}" for x in _WORDS if counts[x])
    surprises = sum(verdict.contradicts_expectation for verdict in verdicts)
    return f"{totals}; {surprises or 'none'} contrary to what was expected"


def _label(verdict: Verdict) -> str:
    if verdict.claim.expect == "holds" or verdict.verdict == "undecided":
        return verdict.word
    return "refuted, as expected" if verdict.counterexample else f"{verdict.word}, UNEXPECTEDLY"


def _explanation(verdict: Verdict) -> Iterator[Facts]:
    claim, found = verdict.claim, verdict.counterexample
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
