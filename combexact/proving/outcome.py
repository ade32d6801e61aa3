"""What the prover found, for programs and for readers."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from combexact.documents.blocks import Paragraph, listed, listing
from combexact.documents.shown import Shown
from combexact.documents.writers.html import as_html
from combexact.documents.writers.text import as_text
from combexact.errors import InputError
from combexact.exact.rational import Rational, short
from combexact.exact.real import is_rational
from combexact.files import PathLike, write_text
from combexact.kernel.identities.proposition import Proposition
from combexact.kernel.identities.reductions import Proof
from combexact.narration.identities import narrate, paragraph
from combexact.syntax.text import to_text
from combexact.syntax.tree import Name, Node

Values = Mapping[str, Rational]


@dataclass(frozen=True)
class Counterexample:
    """A point that meets the conditions, and the two sides there; None if it is no comparison."""

    parameters: Values
    left: Any
    right: Any

    def as_json(self) -> dict[str, Any]:
        left, right = (None if x is None else str(x) for x in (self.left, self.right))
        return {"parameters": _json_point(self.parameters), "left": left, "right": right}

    def __str__(self) -> str:
        if self.left is None:
            return f"{at(self.parameters)}the claim is false"
        left, right = (short(x) if is_rational(x) else x for x in (self.left, self.right))
        return f"{at(self.parameters)}the left side is {left} and the right side is {right}"


def at(point: Values) -> str:
    """The opening of a sentence about a point."""
    values = ", ".join(f"{name} = {short(value)}" for name, value in point.items())
    return f"at {values} " if point else ""


def _json_point(point: Values) -> dict[str, int | str]:
    return {name: int(x) if x.denominator == 1 else str(x) for name, x in point.items()}


@dataclass(frozen=True, repr=False)
class Outcome(Shown):
    """A verdict on a claim. It is true, as a condition, only if the claim is proved."""

    claim: Proposition
    verdict: Literal["proved", "refuted", "undecided"]
    reason: str | None = None
    counterexample: Counterexample | None = None
    undefined_at: Values | None = None
    certificate: dict[str, Any] | None = None
    steps: tuple[Proof, ...] = field(default=(), compare=False)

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
            "undefined_at": self.undefined_at and _json_point(self.undefined_at),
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
        proof = as_html(narrate(self.steps))
        return as_html(head) + f"<details><summary>Proof</summary>{proof}</details>" * bool(proof)

    def _paragraphs(self, steps: bool) -> list[Paragraph]:
        told = [paragraph((f"{self.verdict}:",), self.claim.statement), *scope(self.claim)]
        told += [sentence(self.reason, self.claim)] if self.reason else []
        return told + (narrate(self.steps) if steps else [])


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
