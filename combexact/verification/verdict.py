"""What `verify` found."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from combexact.catalog.claims import Claim, Part
from combexact.catalog.universes.universe import at_most
from combexact.documents.blocks import (
    Block,
    Display,
    Facts,
    Paragraph,
    Phrase,
    Strong,
    Table,
    listing,
)
from combexact.documents.shown import Shown
from combexact.exact.rational import Rational
from combexact.exact.real import Real
from combexact.model.matrix import ErrorMatrix
from combexact.wording import amounts
from combexact.wording.notation import Notation
from combexact.wording.statements import overview

Side = Rational | Real | None


@dataclass(frozen=True)
class Counterexample:
    """A point at which `part` is false, confirmed by a second count.

    `left` and `right` stand on the two sides of `operator`, the first link of the relation that
    fails. They are None for a relation such as `a or b`, which has no sides.
    """

    part: Part = field(repr=False)
    parameters: Mapping[str, int | Rational]
    left: Side
    right: Side
    operator: str
    method: str | None
    matrix: ErrorMatrix | None
    # What else the case is made of, such as an order or the weights of a distribution.
    details: str
    command: str
    # For a point past the exhaustive sizes, the L up to which no case fails; 0 for a lone point.
    cleared: int | None = None

    @property
    def is_smallest(self) -> bool:
        """Whether every case with a smaller L has been tried."""
        if self.cleared is None:
            return True
        return (
            not getattr(self.part.family, "kinds", ()) and self.cleared + 1 == self.parameters["L"]
        )

    @property
    def smallness(self) -> str:
        """Words for that, where a probe found the point."""
        if not self.cleared:
            return ""
        if self.is_smallest:
            return "the smallest L that fails"
        return Phrase("perhaps not the smallest; no case tried fails with ", at_most(self.cleared))

    @property
    def point(self) -> str:
        return point_text(self.parameters, self.method)

    def facts(self, claim: Claim) -> Facts:
        """The relation if the claim has several, the point, both sides and the matrix."""
        facts: list[tuple[str, str | Display | Table]] = []
        notation = Notation(claim)
        if claim.parts[1:]:
            facts.append(("fails", notation.display(self.part.relation)))
        shown = ((name, notation.value(name, x)) for name, x in self.parameters.items())
        values = [[amounts.named_value(*pair)] for pair in shown]
        method = f", method {self.method}" * (self.method not in (None, "pessimistic"))
        facts.append(("at", Phrase(*listing(values, ", "), method)))
        facts += [("size", self.smallness)] * bool(self.smallness)
        if self.left is not None and self.right is not None:
            facts += [("left side", amounts.inline(self.left))]
            facts += [("right side", amounts.inline(self.right))]
        facts += [("case", self.details)] * bool(self.details)
        if self.matrix:
            table, size = self.matrix.corner()
            facts.append(("matrix", table))
            if (len(table.rows), len(table.header) - 1) != (
                self.matrix.objects,
                self.matrix.algorithms,
            ):
                facts.append(("its size", f"{size}; --json has all"))
        return Facts(facts)

    def as_json(self) -> dict[str, Any]:
        return {
            "parameters": {k: x if type(x) is int else str(x) for k, x in self.parameters.items()},
            "left": None if self.left is None else str(self.left),
            "right": None if self.right is None else str(self.right),
            "relation": str(self.part.relation),
            "method": self.method,
            "matrix": self.matrix.rows() if self.matrix else None,
            "details": self.details,
            "command": self.command,
            "smallest": self.is_smallest,
        }


@dataclass(frozen=True, repr=False)
class Verdict(Shown):
    """`verdict` is "holds", "refuted" or "undecided". `covered` says which cases were tried."""

    claim: Claim
    verdict: str
    cases: int
    covered: str
    every_eps: bool
    counterexample: Counterexample | None
    reason: str
    # The points tried past the exhaustive sizes.
    probes: int = 0
    # Whether the checker also accepted a proof for all parameters.
    proved: bool = False
    # Where and why the claim has no value, if that was seen.
    undefined: str = ""

    @property
    def id(self) -> str:
        return self.claim.id

    @property
    def word(self) -> str:
        """The verdict as reports show it: "proved" in the place of "holds", if it is."""
        return "proved" if self.proved else self.verdict

    @property
    def contradicts_expectation(self) -> bool:
        return self.verdict not in (self.claim.expect, "undecided")

    @property
    def summary(self) -> str:
        """The evidence, in one line."""
        if self.proved:
            cases = self.covered.items if isinstance(self.covered, Phrase) else [self.covered]
            return Phrase("proved for all parameters; also checked: ", *cases)
        return (
            f"at {self.counterexample.point}"
            if self.counterexample
            else self.reason or self.covered
        )

    def __bool__(self) -> bool:
        return self.verdict == "holds"

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "title": self.claim.title,
            "verdict": self.verdict,
            "proved": self.proved,
            "expected": self.claim.expect,
            "cases": self.cases,
            "probes": self.probes,
            "covered": self.covered,
            "every_eps": self.every_eps,
            **self.claim.reading(),
            "reason": self.reason or None,
            "counterexample": self.counterexample.as_json() if self.counterexample else None,
        }

    def __repr__(self) -> str:
        cases = f" in {self.cases:,} cases:" if self else ":" * (not self.counterexample)
        return f"<{self.id}: {self.verdict}{cases} {self.summary}>"

    def layout(self) -> Iterator[Block]:
        yield from overview(self.claim)
        yield from self.evidence()

    def evidence(self) -> Iterator[Block]:
        """The verdict with the cases that were tried, or with the counterexample."""
        facts = [("verdict", self.word), ("cases", f"{self.cases:,}")]
        yield Facts(facts + [("evidence", self.summary)] * (not self.counterexample))
        if self.counterexample:
            yield Paragraph([Strong("Counterexample.")])
            yield self.counterexample.facts(self.claim)


def point_text(parameters: Mapping[str, object], method: str | None) -> str:
    """The values, with the method unless it is the default."""
    named = [f"method {method}"] if method not in (None, "pessimistic") else []
    return ", ".join([*(f"{name}={value}" for name, value in parameters.items()), *named])
