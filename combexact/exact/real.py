"""Irrational values, from `exp`, `log` and roots, and rigorous comparisons with them.

A comparison that returns is certainly right. One that cannot be settled raises `Undecided`.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TypeAlias, cast, overload

from gmpy2 import mpq

from combexact import limits
from combexact.errors import Undecided, Undefined
from combexact.exact.enclosures import Interval as Interval
from combexact.exact.enclosures import check_exponent, ends
from combexact.exact.enclosures import interval_operation as interval_operation
from combexact.exact.enclosures import interval_sign as interval_sign
from combexact.exact.enclosures import intervals as intervals
from combexact.exact.monomials import Monomial, exact_root
from combexact.exact.rational import Exact, Rational, decimal, exact, result, short, whole_power
from combexact.exact.work import bits

if TYPE_CHECKING:
    from mpmath.ctx_iv import MPIntervalContext
    from typing_extensions import TypeIs

_PRECISIONS = (96, 384, 1536, 8192)
# Long expressions stop at a lower precision: at most this, divided by their operations.
_MOST_PRECISION = 40_000_000
_DEEPEST = 200
_REGROUPED_FROM = 16
_SHOWN_OPERATIONS = 40


class Operand(ABC):
    """A value beyond the rationals. Subclasses give five operations, a sign and a floor."""

    # In mixed arithmetic the operand of higher rank does the work.
    rank = 0

    @abstractmethod
    def apply(self, operation: str, *operands: Value) -> Value:
        """The result of "+", "*", "**", "exp" or "log"; `self` is among the operands."""

    @abstractmethod
    def sign(self) -> int: ...

    @abstractmethod
    def __floor__(self) -> int: ...

    def __ceil__(self) -> int:
        return -math.floor(-self)

    def __abs__(self) -> Value:
        return -self if self.sign() < 0 else self

    def __neg__(self) -> Value:
        return self * -1

    def __add__(self, other: Value) -> Value:
        return _leader(self, other).apply("+", self, other)

    def __radd__(self, other: Value) -> Value:
        return self.apply("+", other, self)

    def __mul__(self, other: Value) -> Value:
        return _leader(self, other).apply("*", self, other)

    def __rmul__(self, other: Value) -> Value:
        return self.apply("*", other, self)

    def __sub__(self, other: Value) -> Value:
        return self + -other

    def __rsub__(self, other: Value) -> Value:
        return -self + other

    def __truediv__(self, other: Value) -> Value:
        return self * power(other, -1)

    def __rtruediv__(self, other: Value) -> Value:
        return other * power(self, -1)

    def __pow__(self, other: Value) -> Value:
        return power(self, other)

    def __rpow__(self, other: Value) -> Value:
        return power(other, self)

    def __eq__(self, other: object) -> bool:
        return hasattr(other, "__floor__") and sign(self - cast(Value, other)) == 0

    def __lt__(self, other: Value) -> bool:
        return sign(self - other) < 0

    def __le__(self, other: Value) -> bool:
        return sign(self - other) <= 0

    def __gt__(self, other: Value) -> bool:
        return sign(self - other) > 0

    def __ge__(self, other: Value) -> bool:
        return sign(self - other) >= 0


Value: TypeAlias = Exact | Operand


def _leader(first: Value, second: Value) -> Operand:
    leads = getattr(first, "rank", -1) >= getattr(second, "rank", -1)
    return cast(Operand, first if leads else second)


def is_rational(value: Value) -> TypeIs[Exact]:
    return not hasattr(value, "rank")


def public(value: Value) -> Rational | Real:
    """An internal value as users get it."""
    return value if isinstance(value, Real) else result(cast(Exact, value))


def sign(value: Value) -> int:
    return int(value > 0) - int(value < 0) if is_rational(value) else int(value.sign())


@overload
def divide(top: Exact, bottom: Exact) -> mpq: ...
@overload
def divide(top: Value, bottom: Value) -> Value: ...
def divide(top: Value, bottom: Value) -> Value:
    if hasattr(top, "rank") or hasattr(bottom, "rank"):
        return cast(Operand, top) / bottom
    if not bottom:
        raise Undefined("division by zero")
    return mpq(top, bottom)


def power(base: Value, exponent: Value) -> Value:
    """`base ** exponent`, with 0 ** 0 = 1. Rational powers stay rational where they can.

    >>> print(power(mpq(4, 9), mpq(3, 2)), power(2, mpq(1, 2)) * power(8, mpq(1, 2)))
    8/27 4
    """
    base, exponent = _internal(base), _internal(exponent)
    whole = is_rational(exponent) and exponent.denominator == 1
    if whole and exponent == 0:
        return 1
    if (not whole or exponent < 0) and sign(base) <= 0:
        if sign(base) == 0:
            if sign(exponent) < 0:
                raise Undefined("division by zero")
            return int(sign(exponent) == 0)
        if not whole:
            raise Undefined("a fractional power of a negative number")
    if is_rational(base) and base == 1:
        return 1
    if not (is_rational(base) and is_rational(exponent)):
        return _leader(base, exponent).apply("**", base, exponent)
    root = exact_root(base, exponent.denominator)
    if root is None:
        return _combine("**", base, exponent)
    return whole_power(root, exponent.numerator)


def exp(value: Value) -> Value:
    if not is_rational(value):
        return value.apply("exp", value)
    return 1 if value == 0 else _combine("exp", value)


def log(value: Value) -> Value:
    if sign(value) <= 0:
        raise Undefined("the logarithm of a number that is not positive")
    if not is_rational(value):
        return value.apply("log", value)
    return 0 if value == 1 else _combine("log", value)


def _internal(value: Value) -> Value:
    return exact(value) if is_rational(value) else value


def _monomial(operation: str, operands: tuple[Value, ...]) -> Monomial | None:
    forms = [Monomial(x) if is_rational(x) else cast(Real, x).monomial for x in operands]
    first, second, last = forms[0], forms[-1], operands[-1]
    if first is None or second is None:
        return None
    if operation == "log":
        return Monomial(first.exponent) if first[:3] == (1, 1, 1) else None
    if operation == "+":
        return first.plus(second)
    if operation == "*":
        return first.times(second)
    if not is_rational(last):
        return None
    return Monomial(1, 1, 1, last) if operation == "exp" else first.to_power(last)


def _combine(operation: str, *operands: Value) -> Value:
    operands = tuple(map(_internal, operands))
    first, last = operands[0], operands[-1]
    if operation in ("+", "*"):
        for constant, other in (operands, operands[::-1]):
            if is_rational(constant) and constant == (operation == "*"):
                return other
            if is_rational(constant) and constant == 0:
                return 0
    is_negated = isinstance(last, Real) and last.operation == "*" and _is_same(last.operands[1], -1)
    if operation == "+" and is_negated and _is_same(first, cast(Real, last).operands[0]):
        return 0
    if isinstance(first, Real) and {operation, first.operation} == {"exp", "log"}:
        return first.operands[0]
    form = _monomial(operation, operands)
    if form and form.is_rational():
        return form.factor
    deep = isinstance(first, Real) and first.depth >= _REGROUPED_FROM
    if deep and operation in ("+", "*"):
        operands = _regrouped(operation, *operands)
    value = Real(operation, operands, form)
    # A value too large to write is refused here, not when it is first looked at.
    if operation == "exp" and is_rational(first):
        check_exponent(abs(mpq(first)))
    elif operation in ("exp", "**") and not (is_rational(last) and -1 <= last <= 1):
        ends(enclose(value, intervals(_PRECISIONS[0])))
    return value


def _is_same(one: Value, other: Value) -> bool:
    """Whether the two are one expression, whose difference no enclosure could show to be 0."""
    if isinstance(one, Real) and isinstance(other, Real):
        is_alike = (one.operation, one.operations) == (other.operation, other.operations)
        return is_alike and all(map(_is_same, one.operands, other.operands))
    return is_rational(one) and is_rational(other) and one == other


def _regrouped(operation: str, left: Value, right: Value) -> tuple[Value, Value]:
    """(a + b) + c as a + (b + c) while b is about as short as c, to keep a running sum shallow."""
    while isinstance(left, Real) and left.operation == operation:
        rest, last = left.operands
        if getattr(last, "operations", 0) > 2 * getattr(right, "operations", 0) + 4:
            break
        left, right = rest, Real(operation, (last, right), None)
    return left, right


def enclose(value: Value, context: MPIntervalContext) -> Interval:
    """An interval that certainly holds a rational or a `Real`."""
    if is_rational(value):
        top, bottom = int(value.numerator), int(value.denominator)
        return context.mpf(top) if bottom == 1 else context.mpf(top) / context.mpf(bottom)
    assert isinstance(value, Real)
    if context.prec not in value.enclosures:
        operands = [enclose(operand, context) for operand in value.operands]
        value.enclosures[context.prec] = interval_operation(value.operation, operands, context)
    return value.enclosures[context.prec]


class Real(Operand):
    """An exact expression whose value is not known to be rational.

    >>> bound = mpq(3, 2) * exp(mpq(-1, 4))
    >>> bound, bound > 1, bound.decimal(6)
    (3/2*exp(-1/4), True, '1.1682')
    """

    def __init__(
        self, operation: str, operands: tuple[Value, ...], monomial: Monomial | None
    ) -> None:
        self.operation, self.operands, self.monomial = operation, operands, monomial
        self.enclosures: dict[int, Interval] = {}
        inner = [x for x in operands if isinstance(x, Real)]
        self.depth: int = 1 + max((x.depth for x in inner), default=0)
        self.operations: int = 1 + sum(x.operations for x in inner)
        self.bits: int = sum(
            x.bits if isinstance(x, Real) else bits(cast(Exact, x)) for x in operands
        )
        what = "an irrational value"
        limits.check(what, self.depth, _DEEPEST, "levels")
        limits.check(what, self.operations, limits.IRRATIONAL_OPERATIONS, "operations")
        limits.check(what, self.bits, limits.IRRATIONAL_BITS, "bits")

    def __reduce__(self) -> tuple[object, ...]:
        return Real, (self.operation, self.operands, self.monomial)

    def apply(self, operation: str, *operands: Value) -> Value:
        return _combine(operation, *operands)

    def sign(self) -> int:
        if self.monomial:
            return sign(self.monomial.factor)
        for interval in self._enclosures():
            if found := interval_sign(interval):
                return found
        raise self._undecided("the sign")

    def __bool__(self) -> bool:
        return self.sign() != 0

    def __floor__(self) -> int:
        for low, high in self._bounds():
            if math.floor(low) == math.floor(high):
                return math.floor(low)
        raise self._undecided("the floor")

    def decimal(self, digits: int = 16) -> str:
        """The value rounded to significant digits. Next to a tie it may be rounded either way."""
        near_tie = None
        for low, high in self._bounds():
            if (high - low) * 10 ** (digits + 3) < abs(low):
                near_tie = decimal(low, digits)
                if near_tie == decimal(high, digits):
                    break
        if near_tie is None:
            raise self._undecided(f"{digits} digits")
        return near_tie

    def __float__(self) -> float:
        return float(self.decimal(20))

    def __repr__(self) -> str:
        return _written(self, str)

    def _enclosures(self) -> Iterator[Interval]:
        for precision in _PRECISIONS:
            if precision * self.operations <= _MOST_PRECISION:
                yield enclose(self, intervals(precision))

    def _bounds(self) -> Iterator[tuple[mpq, mpq]]:
        return filter(None, map(ends, self._enclosures()))

    def _undecided(self, question: str) -> Undecided:
        brief = self.operations <= _SHOWN_OPERATIONS
        shown = _written(self, short) if brief else f"a value of {self.operations:,} operations"
        return Undecided(f"{max(self.enclosures)} bits do not settle {question} of {shown}")


def _written(value: Value, show: Callable[[Exact], str]) -> str:
    if not isinstance(value, Real):
        return show(cast(Exact, value))
    operation, operands = value.operation, value.operands
    if operation == "*" and is_rational(operands[1]):
        operands = operands[::-1]
    texts = [_written(operand, show) for operand in operands]
    if operation in ("exp", "log"):
        return f"{operation}({texts[0]})"
    if operation == "+":
        return " + ".join(texts).replace("+ -", "- ")

    def is_bare(x: Value) -> bool:
        if isinstance(x, Real):
            return x.operation != "+" and (operation == "*" or x.operation.isalpha())
        return operation == "*" or (x >= 0 and x == math.floor(x))

    pairs = zip(operands, texts, strict=True)
    first, second = (text if is_bare(x) else f"({text})" for x, text in pairs)
    return f"-{second}" if first == "-1" else f"{first}{operation}{second}"
