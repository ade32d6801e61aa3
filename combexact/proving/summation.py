"""`summation`: a formula with fewer sums, and the proof of the whole equation."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from combexact.budget import Deadline, require_seconds, too_late
from combexact.documents.blocks import Paragraph, Style, listed
from combexact.documents.shown import Shown
from combexact.documents.writers.latex import as_latex
from combexact.documents.writers.text import as_text
from combexact.errors import InputError, Rejected
from combexact.files import PathLike
from combexact.formulas.formula import Formula
from combexact.formulas.formula import formula as read_formula
from combexact.formulas.reading.preamble import read_preamble
from combexact.kernel.identities.proposition import Proposition
from combexact.narration.identities import narrate, paragraph
from combexact.proving.formulas import (
    Conditions,
    prove_formula,
    read_proposition,
    recheck_formula,
    several,
)
from combexact.proving.outcome import Outcome, scope, sentence
from combexact.search.identities.refutation import find_witness
from combexact.search.solving import Stuck
from combexact.search.sums.setting import is_zero
from combexact.search.sums.simpler import SHARE, UNPROVED, Summing, folds_in, sums_in
from combexact.syntax.building import equal
from combexact.syntax.text import to_text
from combexact.syntax.tree import Compare, Node, children, is_condition


@dataclass(frozen=True, repr=False)
class Summation(Shown):
    """A proved formula with fewer sums, or why there is none. It is true only in the first case."""

    posed: Proposition
    closed_form: Formula | None = None
    # F(n) == the sum, and the recurrence of F.
    _recurrence: tuple[Formula, Formula] | None = None
    reason: str | None = None
    # That of the closed form, or of the recurrence.
    proof: Outcome | None = None

    def __bool__(self) -> bool:
        return self.closed_form is not None

    @property
    def verdict(self) -> Literal["proved", "undecided"]:
        return "proved" if self else "undecided"

    @property
    def exit_status(self) -> int:
        return 0 if self else 3

    @property
    def recurrence(self) -> Formula | None:
        """A proved recurrence for F(n), the formula as a function of one of its names."""
        return self._recurrence[1] if self._recurrence else None

    @property
    def certificate(self) -> dict[str, object] | None:
        """That of the closed form, or else of the recurrence."""
        return self.proof.certificate if self.proof else None

    def save(self, path: PathLike) -> None:
        """Write the certificate as JSON, for `recheck`."""
        if not self.proof:
            raise InputError("there is no certificate: nothing is proved")
        self.proof.save(path)

    def as_json(self) -> dict[str, object]:
        given = self.proof.claim.given if self.proof and self._recurrence else None
        return {
            "verdict": self.verdict,
            "closed_form": to_text(self.closed_form.tree) if self.closed_form else None,
            "recurrence": to_text(self.recurrence.tree) if self.recurrence else None,
            "recurrence_given": None if given is None else [to_text(node) for node in given],
            "reason": self.reason,
            "sum": to_text(self._sum),
            "given": [to_text(node) for node in self.posed.given],
            "real": sorted(self.posed.real),
        }

    def text(self, *, steps: bool = True) -> str:
        """The answer, then the proofs."""
        return as_text(self._paragraphs(steps), compact=True)

    def latex(self, binomials: str = "C", *, steps: bool = False) -> str:
        """The same as paragraphs of a document that loads amsmath."""
        return as_latex(self._paragraphs(steps), Style(binomials))

    def layout(self) -> list[Paragraph]:
        return self._paragraphs(steps=False)

    def __repr__(self) -> str:
        return self.text(steps=False)

    @property
    def _sum(self) -> Node:
        return children(self.posed.statement)[0]

    def _paragraphs(self, steps: bool) -> list[Paragraph]:
        shown = self._recurrence[0].tree if self._recurrence else self._sum
        if self.closed_form:
            shown = Compare((shown, self.closed_form.tree), ("==",))
        told = [paragraph((f"{self.verdict}:",), shown), *scope(self.posed)]
        told += [sentence(self.reason, self.posed)] if self.reason else []
        if self.recurrence and self.proof is not None:
            given = self.proof.claim.given
            where = [" for ", *listed(given, ", ")] if given else []
            told.append(paragraph(("This recurrence is proved", *where, ":"), self.recurrence.tree))
        if steps and self.proof and self.proof.proof:
            told += self.proof.layout() if self.recurrence else narrate(self.proof.proof)
        return told


def summation(
    formula: str | Formula,
    given: Conditions = (),
    real: Iterable[str] | str = (),
    timeout: float = 30,
    preamble: PathLike | None = None,
) -> Summation:
    """An equal formula with fewer of `Sum` and `Product`, or else a recurrence. Each is proved.

    Every name is an integer unless it is in `real`. `timeout` counts seconds of processor time.
    LaTeX may use the macros of the TeX file `preamble`.

    >>> print(summation("Sum(C(n, j)**2, (j, 0, n))", given="n >= 0").closed_form)
    C(2*n, n)
    >>> print(summation("Sum((-1)**j*C(n, j), (j, 0, n))", given="n >= 0").closed_form)
    [n == 0]
    """
    formula, given = read_preamble(preamble).throughout((formula, several(given)))
    read = formula if isinstance(formula, Formula) else read_formula(formula)
    if is_condition(node := read.expanded):
        raise InputError(f"{to_text(node)} is a claim; give one side to sum, or all of it to prove")
    posed = read_proposition(Formula(is_zero(read.tree), read.abbreviations), given, real)
    if not any(folds_in(posed.statement)):
        example = "Sum(C(n, j), (j, 0, n))"
        raise InputError(f"{to_text(node)} has no Sum and no Product; write one as {example}")
    work = Summing(posed.real, require_seconds(timeout))
    try:
        with Deadline(timeout):
            return _summed(posed, work)
    except (Stuck, Rejected) as error:
        work.reasons.append(str(error))
    return Summation(posed, reason=(*work.reasons, too_late(timeout))[0])


def _summed(posed: Proposition, work: Summing) -> Summation:
    find_witness(posed)
    node = children(posed.statement)[0]
    found = work.simpler(node, posed.given, work.seconds * SHARE)
    if found.certificates:
        whole, (first, *_) = posed.stating(equal(node, found.formula)), found.certificates
        if first["claim"] == to_text(whole.statement):
            proof = recheck_formula(first, work.seconds)
        else:
            proof = prove_formula(whole, work.seconds, found.lemmas)
        if not proof:
            return Summation(posed, reason=proof.reason if proof.undefined_at else UNPROVED)
        return Summation(posed, Formula(found.formula), proof=proof)
    reason = work.reasons[0] if work.reasons else "no closed form was found"
    if work.reasons not in ([], [UNPROVED]) or not sums_in(node):
        return Summation(posed, reason=reason)
    if isinstance(recurrence := work.by_recurrence(posed, node), str):
        return Summation(posed, reason=f"{reason}, and {recurrence}")
    if not (proof := recheck_formula(recurrence.certificate, work.seconds)):
        return Summation(posed, reason=f"{reason}, and no recurrence was proved")
    stated = Formula(recurrence.definition), Formula(recurrence.formula)
    return Summation(posed, None, stated, reason, proof)
