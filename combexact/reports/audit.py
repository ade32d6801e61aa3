"""The verdicts of `verify` as one LaTeX document."""

from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version

from combexact.documents.blocks import Code, Facts, Strong, Table, paragraphs
from combexact.documents.tex.document import standalone
from combexact.documents.writers.latex import LatexWriter, as_latex, latex_text
from combexact.verification.verdict import Verdict
from combexact.wording.claims import remarks, statement_of
from combexact.wording.notation import Notation, conventions, curly_quotes
from combexact.wording.sources import references

# Fixed widths let one run of pdflatex align the table across pages.
_COLUMNS = "".join(
    rf">{{\ragged{side}\arraybackslash}}p{{{share}\linewidth}}"
    for side, share in (("left", 0.05), ("right", 0.5), ("right", 0.18), ("left", 0.12))
)


def audit_document(verdicts: Sequence[Verdict]) -> str:
    """A summary table, then each statement with its evidence or its counterexample."""
    rows = [
        [str(number), Code(verdict.id), _label(verdict), f"{verdict.cases:,}"]
        for number, verdict in enumerate(verdicts, start=1)
    ]
    summary = Table(["§", "statement", "verdict", "cases"], rows)
    pieces = [
        r"\section*{Summary}",
        as_latex(paragraphs([_totals(verdicts)])),
        LatexWriter().long_table(summary, _COLUMNS),
        r"\section*{Notation}",
        as_latex(paragraphs(conventions())),
        *map(_section, verdicts),
        as_latex(references(verdict.claim for verdict in verdicts)),
    ]
    made = f"Made with combexact {latex_text(version('combexact'))}"
    return standalone("\n\n".join(pieces), "An audit by exact enumeration", date=made)


def _totals(verdicts: Sequence[Verdict]) -> str:
    counts = Counter(verdict.verdict for verdict in verdicts)
    surprises = sum(verdict.contradicts_expectation for verdict in verdicts)
    return (
        "Each statement was compared, in exact arithmetic, with the enumeration of every split in "
        "small cases. One that holds is true in every case tried, which is evidence and not a "
        "proof, unless it is also marked as proved for all parameters. Statements that hold: "
        f"{counts['holds']}, of which proved: {sum(verdict.proved for verdict in verdicts)}; "
        f"refuted: {counts['refuted']}; undecided: {counts['undecided']}. "
        f"Verdicts contrary to what was expected: {surprises}."
    )


def _label(verdict: Verdict) -> str:
    if verdict.contradicts_expectation:
        return Strong(f"{verdict.verdict}, unexpectedly")
    return verdict.word


def _section(verdict: Verdict) -> str:
    claim, found = verdict.claim, verdict.counterexample
    blocks = paragraphs(statement_of(Notation(claim)), remarks(claim))
    named = [("id", Code(claim.id))]
    expected = [("expected", Strong(claim.expect))] * verdict.contradicts_expectation
    blocks += [Facts([*named, *expected]), *verdict.evidence()]
    if found and found.command:
        blocks.append(Facts([("reproduce", Code(found.command))]))
    return (
        f"\\section[]{{\\raggedright {latex_text(curly_quotes(claim.title))}}}\n{as_latex(blocks)}"
    )
