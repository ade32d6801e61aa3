"""What `verify` found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from combexact import display
from combexact.catalog.claims import Claim, Part
from combexact.exact.rational import Rational, latex_with_decimal, with_decimal
from combexact.exact.real import Real
from combexact.model.matrix import ErrorMatrix

Side = Rational | Real | None


@dataclass(frozen=True)
class Counterexample:
    """A point at which `part` is false, confirmed by the reference engine.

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

    @property
    def point(self) -> str:
        return point_text(self.parameters, self.method)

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
        }


@dataclass(frozen=True, repr=False)
class Verdict:
    """`verdict` is "holds", "refuted" or "undecided". `covered` says which cases were tried."""

    claim: Claim
    verdict: str
    cases: int
    covered: str
    every_eps: bool
    counterexample: Counterexample | None
    reason: str

    @property
    def id(self) -> str:
        return self.claim.id

    @property
    def contradicts_expectation(self) -> bool:
        return self.verdict not in (self.claim.expect, "undecided")

    @property
    def summary(self) -> str:
        """The evidence, in one line."""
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
            "expected": self.claim.expect,
            "cases": self.cases,
            "covered": self.covered,
            "every_eps": self.every_eps,
            "read_as": [str(part.relation) for part in self.claim.parts],
            "reason": self.reason or None,
            "counterexample": self.counterexample.as_json() if self.counterexample else None,
        }

    def __repr__(self) -> str:
        cases = f" in {self.cases:,} cases:" if self else ":" * (not self.counterexample)
        return f"<{self.id}: {self.verdict}{cases} {self.summary}>"

    def _repr_html_(self) -> str:
        found = self.counterexample
        parts = [found.part] if found else self.claim.parts
        formulas = "".join(display.math(part.relation.latex(), block=True) for part in parts)
        rows: list[tuple[str, object]] = [("verdict", self.verdict), ("cases", f"{self.cases:,}")]
        rows.append(("counterexample", found.point) if found else ("evidence", self.summary))
        for label, side in (
            [("left side", found.left), ("right side", found.right)] if found else []
        ):
            if isinstance(side, Rational):
                rows.append((label, display.math(latex_with_decimal(side))))
            elif side is not None:
                rows.append((label, side_text(side)))
        matrix = found.matrix._repr_html_() if found and found.matrix else ""
        title = f"<p><b>{display.text(self.claim.title)}</b></p>"
        return title + formulas + display.table(rows) + matrix


def point_text(parameters: Mapping[str, object], method: str | None) -> str:
    """The values, with the method unless it is the default."""
    named = [f"method {method}"] if method not in (None, "pessimistic") else []
    return ", ".join([*(f"{name}={value}" for name, value in parameters.items()), *named])


def side_text(side: Rational | Real) -> str:
    return f"{side} ≈ {side.decimal(6)}" if isinstance(side, Real) else with_decimal(side)
