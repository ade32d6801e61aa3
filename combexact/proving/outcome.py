"""What the prover found, for programs and for readers."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

from combexact.documents.blocks import Paragraph, listed, listing
from combexact.documents.shown import Shown
from combexact.documents.writers.html import as_html
from combexact.documents.writers.text import as_text
from combexact.errors import InputError
from combexact.files import PathLike, write_text
from combexact.kernel.identities.proposition import Proposition
from combexact.kernel.proof import Proof
from combexact.narration.identities import narrate, paragraph
from combexact.search.identities.counterexamples import Counterexample, Values, json_point
from combexact.syntax.text import to_text
from combexact.syntax.tree import Name, Node


@dataclass(frozen=True, repr=False)
class Outcome(Shown):
    """A verdict on a claim. It is true, as a condition, only if the claim is proved."""

    claim: Proposition
    verdict: Literal["proved", "refuted", "undecided"]
    reason: str | None = None
    counterexample: Counterexample | None = None
    undefined_at: Values | None = None
    certificate: dict[str, Any] | None = None
    proof: Proof | None = field(default=None, compare=False)

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    @property
    def exit_status(self) -> int:
        return {"proved": 0, "refuted": 1, "undecided": 3}[self.verdict]

    def as_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "counterexample": self.counterexample and self.counterexample.as_json(),
            "reason": self.reason,
            "undefined_at": self.undefined_at and json_point(self.undefined_at),
            "claim": to_text(self.claim.statement),
            "given": [to_text(node) for node in self.claim.given],
            "real": sorted(self.claim.real),
        }

    def save(self, path: PathLike) -> None:
        """Write the certificate as JSON, for `recheck`."""
        if self.certificate is None:
            raise InputError(f"there is no certificate, because the claim is {self.verdict}")
        write_text(path, json.dumps(self.certificate, indent=1) + "\n")

    def text(self, *, steps: bool = True) -> str:
        """The verdict and the claim, then the proof or the reason why there is none."""
        return as_text(self._paragraphs(steps), compact=True)

    def latex(self, binomials: str = "C") -> str:
        """The same as paragraphs of a document that loads amsmath."""
        return self.written("latex", binomials=binomials)

    def layout(self) -> list[Paragraph]:
        return self._paragraphs(steps=True)

    def __repr__(self) -> str:
        return self.text(steps=False)

    def _repr_html_(self) -> str:
        head = self._paragraphs(steps=False)
        proof = as_html(narrate(self.proof)) if self.proof else ""
        return as_html(head) + f"<details><summary>Proof</summary>{proof}</details>" * bool(proof)

    def _paragraphs(self, steps: bool) -> list[Paragraph]:
        told = [paragraph((f"{self.verdict}:",), self.claim.statement), *scope(self.claim)]
        told += [sentence(self.reason, self.claim)] if self.reason else []
        return told + (narrate(self.proof) if steps and self.proof else [])


def scope(claim: Proposition) -> list[Paragraph]:
    """The values that a claim is about, unless it has no name and no condition."""
    integers = [Name(name) for name in claim.names if name not in claim.real]
    kinds = [("integers", integers), ("real", [Name(name) for name in sorted(claim.real)])]
    phrases = [[f"{kind} ", *listed(xs, ", ")] for kind, xs in kinds if xs]
    words: list[str | Node] = ["for all ", *listing(phrases)] if phrases else []
    words += [" with ", *listed(claim.given, ", ")] if claim.given else []
    return [paragraph(words)] if words else []


def sentence(reason: str, claim: Proposition) -> Paragraph:
    # A formula at the start keeps its case.
    word, space, rest = reason.partition(" ")
    opening = word.capitalize() if word.isalpha() and word not in claim.names else word
    return paragraph((f"{opening}{space}{rest}.",))
