"""What `summation` found, for programs and for readers."""

from dataclasses import dataclass
from typing import Literal

from combexact.documents.blocks import Paragraph, Style, listed
from combexact.documents.shown import Shown
from combexact.documents.writers.latex import as_latex
from combexact.documents.writers.text import as_text
from combexact.errors import InputError
from combexact.files import PathLike
from combexact.formulas.formula import Formula
from combexact.kernel.identities.proposition import Proposition
from combexact.narration.identities import narrate, paragraph
from combexact.proving.outcome import Outcome, scope, sentence
from combexact.syntax.text import to_text
from combexact.syntax.tree import Compare, Node, children


@dataclass(frozen=True, repr=False)
class Summation(Shown):
    """A proved formula with fewer sums, or why there is none. It is true only in the first case."""

    posed: Proposition
    closed_form: Formula | None = None
    # F(n) == the sum, and the recurrence of F.
    _recurrence: tuple[Formula, Formula] | None = None
    reason: str | None = None
    proofs: tuple[Outcome, ...] = ()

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
        """That of the closed form or the recurrence, if it rests on one proof."""
        return self.proofs[0].certificate if len(self.proofs) == 1 else None

    @property
    def why_no_certificate(self) -> str:
        return "each sum has its own proof; give them one by one" if self else "nothing is proved"

    def save(self, path: PathLike) -> None:
        """Write the certificate as JSON, for `recheck`."""
        if len(self.proofs) != 1:
            raise InputError(f"there is no certificate: {self.why_no_certificate}")
        self.proofs[0].save(path)

    def as_json(self) -> dict[str, object]:
        given = self.proofs[0].claim.given if self._recurrence else None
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
        if self.recurrence:
            given = self.proofs[0].claim.given
            where = [" for ", *listed(given, ", ")] if given else []
            told.append(paragraph(("This recurrence is proved", *where, ":"), self.recurrence.tree))
        for proof in self.proofs if steps else ():
            own = proof.layout()
            told += narrate(proof.steps) if proof.claim.statement == shown else own
        return told
