"""A threshold that stands for every eps in a gap at once.

A formula is evaluated with `Line(0, 1, gap)` for eps. Each comparison and each floor answers as
it would just above the gap's lower end, and lowers the upper end to where that answer would
change. So the formula takes one path for every eps in the gap that remains.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import ceil, floor

from combexact.exact import real
from combexact.exact.rational import Exact, exact, simplest_between
from combexact.exact.real import Operand, Value
from combexact.syntax.tree import Add, Call, Mul, Name, Node, Number, Pow
from combexact.syntax.values import value_of
from combexact.verification.curves import first_run

_EPS = Name("eps")
_FLOOR_ATTEMPTS = 2
_NEARNESS = 2**10


class Uncertified(Exception):
    """Nothing is certain on the gap as it now is. `curve` is one whose sign is in doubt."""

    def __init__(self, curve: Node | None = None) -> None:
        self.curve = curve


@dataclass
class Gap:
    """An open interval of thresholds."""

    low: Exact
    high: Exact
    # How often a smooth function was searched for a change of sign, which is slow.
    searches: int = 0
    # The signs that are being tried for curves in doubt.
    assumed: Mapping[Node, int] = field(default_factory=dict)

    def end_by(self, point: Exact) -> None:
        if self.low < point < self.high:
            self.high = point


class Line(Operand):
    """intercept + slope * eps, with rational coefficients and a slope that is not 0."""

    rank = 1

    def __init__(self, intercept: Exact, slope: Exact, gap: Gap) -> None:
        self.intercept, self.slope, self.gap = intercept, slope, gap

    def apply(self, operation: str, *operands: Value) -> Value:
        other = operands[-1] if operands[0] is self else operands[0]
        if operation == "+" and isinstance(other, Line):
            return self._like(self.intercept + other.intercept, self.slope + other.slope)
        if operation == "+" and real.is_rational(other):
            return Line(self.intercept + other, self.slope, self.gap)
        if operation == "*" and real.is_rational(other):
            return self._like(self.intercept * other, self.slope * other)
        return Smooth(_curve(self), self.gap).apply(operation, *operands)

    def _like(self, intercept: Exact, slope: Exact) -> Value:
        return Line(intercept, slope, self.gap) if slope else intercept

    def sign(self) -> int:
        return 1 if self > 0 else -1

    def __gt__(self, other: Value) -> bool:
        """A search in a tail asks only this, so it makes no new line."""
        if not real.is_rational(other):
            return super().__gt__(other)
        root = real.divide(other - self.intercept, self.slope)
        self.gap.end_by(root)
        return (self.gap.low >= root) == (self.slope > 0)

    def __floor__(self) -> int:
        start = self.intercept + self.slope * self.gap.low
        whole = floor(start) if self.slope > 0 else ceil(start) - 1
        self.gap.end_by(real.divide(whole + (self.slope > 0) - self.intercept, self.slope))
        return whole

    def __str__(self) -> str:
        return "a value that varies with eps"


class Smooth(Operand):
    """Any other function of eps."""

    rank = 2

    def __init__(self, curve: Node, gap: Gap) -> None:
        self.curve, self.gap = curve, gap

    def apply(self, operation: str, *operands: Value) -> Value:
        if operation == "*" and any(real.is_rational(x) and not x for x in operands):
            return 0
        return Smooth(_applied(operation, *operands), self.gap)

    def sign(self) -> int:
        if self.curve in self.gap.assumed:
            return self.gap.assumed[self.curve]
        found, end = first_run(self.curve, self.gap.low, self.gap.high)
        self.gap.searches += end < self.gap.high
        self.gap.end_by(end)
        if found is None:
            raise Uncertified(self.curve)
        return found

    def __floor__(self) -> int:
        # A wrong guess still shortens the gap, which brings the next guess nearer.
        for _ in range(_FLOOR_ATTEMPTS):
            low, width = self.gap.low, exact(self.gap.high - self.gap.low)
            near = simplest_between(low, low + width / _NEARNESS)
            guess = floor(value_of(self.curve, {"eps": near}))
            first = guess + (self >= guess + 1) - (self < guess)
            if first <= self < first + 1:
                return first
        raise Uncertified

    __str__ = Line.__str__


def _applied(operation: str, *operands: Value) -> Node:
    parts = tuple(map(_curve, operands))
    if operation == "+":
        # A long sum stays shallow.
        return Add((*parts[0].terms, parts[1]) if isinstance(parts[0], Add) else parts)
    if operation == "*":
        return Mul(parts)
    return Pow(*parts) if operation == "**" else Call(operation, parts)


def _curve(value: Value) -> Node:
    if isinstance(value, Line):
        sloped = _EPS if value.slope == 1 else Mul((Number(value.slope), _EPS))
        return Add((Number(value.intercept), sloped)) if value.intercept else sloped
    if isinstance(value, Smooth):
        return value.curve
    if isinstance(value, real.Real):
        return _applied(value.operation, *value.operands)
    return Number(exact(value))
