"""What the prover found, for programs and for readers."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from combexact.errors import InputError
from combexact.exact.rational import short
from combexact.exact.real import is_rational
from combexact.files import PathLike, write_text
from combexact.formulas.syntax import Name
from combexact.formulas.text import to_text
from combexact.prover.checker.claim import Claim
from combexact.prover.checker.rules import Step
from combexact.prover.narration import listed, narrate
from combexact.prover.prose import Paragraph, as_html, as_latex, as_text


@dataclass(frozen=True)
class Counterexample:
    """A point that meets the conditions, and both sides there. A side with no value is None."""

    parameters: Mapping[str, Any]
    left: Any
    right: Any
    undefined: str | None = None

    def as_json(self) -> dict[str, Any]:
        """Integer parameters as numbers, and other values as text."""
        return {
            "parameters": {
                name: int(value) if value.denominator == 1 else str(value)
                for name, value in self.parameters.items()
            },
            "left": None if self.left is None else str(self.left),
            "right": None if self.right is None else str(self.right),
            "undefined": self.undefined,
        }

    def __str__(self) -> str:
        point = ", ".join(f"{name} = {short(value)}" for name, value in self.parameters.items())
        where = f"at {point} " if point else ""
        if self.undefined:
            return f"{where}the claim is undefined: {self.undefined}"
        if self.left is None:
            return f"{where}the claim is false"
        left, right = (short(x) if is_rational(x) else x for x in (self.left, self.right))
        return f"{where}the left side is {left} and the right side is {right}"


@dataclass(frozen=True, repr=False)
class Outcome:
    """A verdict on a claim. It is true, as a condition, only if the claim is proved."""

    claim: Claim
    verdict: Literal["proved", "refuted", "undecided"]
    reason: str | None = None
    counterexample: Counterexample | None = None
    certificate: dict[str, Any] | None = None
    steps: tuple[Step, ...] = field(default=(), compare=False)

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
        return as_text(self._paragraphs(steps))

    def latex(self, binomials: str = "C") -> str:
        """The same as paragraphs of a document that loads amsmath."""
        return as_latex(self._paragraphs(steps=True), binomials)

    def __repr__(self) -> str:
        return self.text(steps=False)

    def _repr_html_(self) -> str:
        head = self._paragraphs(steps=False)
        proof = as_html(narrate(self.steps))
        return as_html(head) + f"<details><summary>Proof</summary>{proof}</details>" * bool(proof)

    def _paragraphs(self, steps: bool) -> list[Paragraph]:
        claim = self.claim
        integers = [Name(name) for name in claim.names if name not in claim.real]
        kinds = [("integer", integers), ("real", [Name(name) for name in sorted(claim.real)])]
        scope = [part for kind, xs in kinds if xs for part in (" and ", f"{kind} ", *listed(xs))]
        scope = ["for all ", *scope[1:]] if scope else []
        scope += [" with ", *listed(claim.given)] if claim.given else []
        paragraphs = [Paragraph((f"{self.verdict}:",), claim.statement)]
        paragraphs += [Paragraph(tuple(scope))] if scope else []
        if self.reason:
            paragraphs.append(Paragraph((f"{self.reason[0].upper()}{self.reason[1:]}.",)))
        return paragraphs + (narrate(self.steps) if steps else [])
