"""What `prove` found about a whole claim, for programs and for readers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from combexact.catalog.claims import Claim
from combexact.documents.blocks import Block, Code, Display, Facts, Paragraph, Strong
from combexact.documents.shown import Shown
from combexact.documents.writers.text import as_text
from combexact.errors import InputError
from combexact.files import PathLike
from combexact.formulas.formula import Formula
from combexact.kernel.identities.proposition import Proposition
from combexact.narration.theorems import told
from combexact.proving.outcome import scope
from combexact.search.theorem_proofs import TheoremProof
from combexact.syntax.text import to_text
from combexact.verification.verdict import Counterexample, Verdict
from combexact.wording.claims import statement_of
from combexact.wording.notation import Notation


@dataclass(frozen=True, repr=False)
class Theorem(Shown):
    """A verdict on a whole claim. It is true, as a condition, only if the claim is proved.

    `remaining` is the identity that an undecided claim came down to. `check` is what `verify` said.
    """

    claim: Claim
    verdict: Literal["proved", "refuted", "undecided"]
    reason: str | None = None
    proof: TheoremProof | None = field(default=None, compare=False)
    remaining: Proposition | None = None
    check: Verdict | None = None

    @classmethod
    def refuted(cls, check: Verdict) -> "Theorem":
        return cls(check.claim, "refuted", check.summary, check=check)

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    @property
    def exit_status(self) -> int:
        return {"proved": 0, "refuted": 1, "undecided": 3}[self.verdict]

    @property
    def counterexample(self) -> Counterexample | None:
        return None if self.check is None else self.check.counterexample

    @property
    def certificate(self) -> Mapping[str, Any] | None:
        return self.proof.certificate if self.proof else None

    def as_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "counterexample": self.counterexample and self.counterexample.as_json(),
            "reason": self.reason,
            "id": self.claim.id,
            "title": self.claim.title,
            **self.claim.reading(),
            "remaining": self.remaining and to_text(self.remaining.statement),
        }

    def save(self, path: PathLike) -> None:
        """Write the certificate as JSON, for `recheck`."""
        if not self.proof:
            raise InputError(f"there is no certificate, because the claim is {self.verdict}")
        self.proof.save(path)

    def text(self, *, steps: bool = True) -> str:
        """The verdict and the claim, then the proof or the reason why there is none."""
        return as_text(self.layout(steps)).lstrip()

    def latex(self, binomials: str = "C") -> str:
        """The same as paragraphs of a document that loads amsmath."""
        return self.written("latex", binomials=binomials)

    def layout(self, steps: bool = True) -> Iterator[Block]:
        yield Paragraph([f"{self.verdict}: {self.claim.title}"])
        yield Paragraph(statement_of(Notation(self.claim)))
        if found := self.counterexample:
            yield Paragraph([Strong("Counterexample.")])
            yield found.facts(self.claim)
            yield Facts([("reproduce", Code(found.command))])
        if self.reason and self.reason != (found and f"at {found.point}"):
            yield Paragraph([f"{self.reason[0].upper()}{self.reason[1:]}."], "Why.")
        if self.remaining:
            yield Paragraph(
                ["It remains to show that", Display([Formula(self.remaining.statement)])]
            )
            yield from scope(self.remaining)
        if self.check is not None and not found:
            yield Facts([("verify", self.check.verdict), ("evidence", self.check.summary)])
        if steps and self.proof:
            yield from told(self.proof)

    def __repr__(self) -> str:
        return self.text(steps=False)
