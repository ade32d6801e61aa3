"""A point at which a formula fails."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from combexact.exact.rational import Rational, result, short
from combexact.exact.real import is_rational, public
from combexact.formulas.evaluate import evaluate
from combexact.kernel.identities.proposition import Point, Proposition
from combexact.syntax.tree import Compare, conjuncts

Values = Mapping[str, Rational]


@dataclass(frozen=True)
class Counterexample:
    """A point that meets the conditions, and the two sides there; None if it is no comparison."""

    parameters: Values
    left: Any
    right: Any

    def as_json(self) -> dict[str, Any]:
        left, right = (None if x is None else str(x) for x in (self.left, self.right))
        return {"parameters": json_point(self.parameters), "left": left, "right": right}

    def __str__(self) -> str:
        if self.left is None:
            return f"{at(self.parameters)}the claim is false"
        left, right = (short(x) if is_rational(x) else x for x in (self.left, self.right))
        return f"{at(self.parameters)}the left side is {left} and the right side is {right}"


def at(point: Values) -> str:
    """The opening of a sentence about a point."""
    values = ", ".join(f"{name} = {short(value)}" for name, value in point.items())
    return f"at {values} " if point else ""


def json_point(point: Values) -> dict[str, int | str]:
    return {name: int(x) if x.denominator == 1 else str(x) for name, x in point.items()}


def counterexample(claim: Proposition, point: Point) -> Counterexample | None:
    """The first part of the claim that fails at the point."""
    for part in conjuncts(claim.statement):
        if not evaluate(part, point):
            if not isinstance(part, Compare):
                return Counterexample(values(claim, point), None, None)
            left, right = (public(evaluate(side, point)) for side in part.operands)
            return Counterexample(values(claim, point), left, right)
    return None


def values(claim: Proposition, point: Point) -> Values:
    return {name: result(point[name]) for name in claim.names}
