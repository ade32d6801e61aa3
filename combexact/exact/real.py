"""Irrational values, from `exp`, `log` and roots, and rigorous comparisons with them.

A comparison that returns is certainly right. One that cannot be settled raises `Undecided`.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from gmpy2 import iroot, mpq

from combexact import limits
from combexact.errors import TooLarge, Undecided, Undefined
from combexact.exact.rational import Exact, Rational, decimal, exact, result, short

# An exact rational or an `Operand`.
Value: TypeAlias = Any
Interval: TypeAlias = Any

_PRECISIONS = (64, 256, 1024, 8192)
_LARGEST_ROOT = 1000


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
    def __floor__(self) -> Exact: ...

    def __ceil__(self) -> Exact:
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

    def __eq__(self, other: object) -> bool:
        return hasattr(other, "__floor__") and sign(self - other) == 0

    def __lt__(self, other: Value) -> bool:
        return sign(self - other) < 0

    def __le__(self, other: Value) -> bool:
        return sign(self - other) <= 0

    def __gt__(self, other: Value) -> bool:
        return sign(self - other) > 0

    def __ge__(self, other: Value) -> bool:
        return sign(self - other) >= 0


def _leader(first: Value, second: Value) -> Operand:
    leads = getattr(first, "rank", -1) >= getattr(second, "rank", -1)
    return first if leads else second  # type: ignore[no-any-return]


def is_rational(value: Value) -> bool:
    return not hasattr(value, "rank")


def public(value: Value) -> Rational | Real:
    """An internal value as users get it."""
    return value if isinstance(value, Real) else result(value)


def sign(value: Value) -> int:
    return int(value > 0) - int(value < 0) if is_rational(value) else int(value.sign())


def divide(top: Value, bottom: Value) -> Value:
    if not (is_rational(top) and is_rational(bottom)):
        return top / bottom
    if not bottom:
        raise Undefined("division by zero")
    return mpq(top) / bottom


def power(base: Value, exponent: Value) -> Value:
    """`base ** exponent`, with 0 ** 0 = 1. Rational powers stay rational where they can.

    >>> print(power(mpq(4, 9), mpq(3, 2)), power(2, mpq(1, 2)) * power(8, mpq(1, 2)))
    8/27 4
    """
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
    if not (is_rational(base) and is_rational(exponent)):
        return _leader(base, exponent).apply("**", base, exponent)
    if abs(base) in (0, 1):
        return base if exponent.numerator % 2 else abs(base)
    root = _exact_root(base, exponent.denominator)
    if root is None:
        return _combine("**", base, exponent)
    size = max(root.numerator.bit_length(), root.denominator.bit_length()) - 1
    if size * abs(exponent.numerator) > limits.NUMBER_BITS:
        raise TooLarge(
            f"{short(base)} to the power {short(exponent)} exceeds the limit of "
            f"{limits.NUMBER_BITS:,} bits"
        )
    return root**exponent.numerator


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


def _exact_root(value: Exact, degree: int) -> Exact | None:
    if degree == 1 or value == 1:
        return mpq(value)
    if degree > max(value.numerator, value.denominator).bit_length():
        return None
    top, bottom = iroot(value.numerator, degree), iroot(value.denominator, degree)
    return mpq(top[0], bottom[0]) if top[1] and bottom[1] else None


class _Monomial(NamedTuple):
    """factor * radicand ** (1/degree) * exp(exponent), in which cancellation is exact."""

    factor: Exact
    radicand: Exact = 1
    degree: int = 1
    exponent: Exact = 0

    def times(self, other: _Monomial) -> _Monomial | None:
        degree = math.lcm(self.degree, other.degree)
        if degree > _LARGEST_ROOT:
            return None
        radicand = power(self.radicand, degree // self.degree)
        radicand *= power(other.radicand, degree // other.degree)
        product = _Monomial(self.factor * other.factor, 1, 1, self.exponent + other.exponent)
        return product.with_root(radicand, degree)

    def with_root(self, radicand: Exact, degree: int) -> _Monomial:
        root = _exact_root(radicand, degree)
        if root is None:
            return self._replace(radicand=radicand, degree=degree)
        return self._replace(factor=self.factor * root)

    def to_power(self, exponent: Exact) -> _Monomial | None:
        top, bottom = int(exponent.numerator), int(exponent.denominator)
        if max(self.degree * bottom, abs(top)) > _LARGEST_ROOT:
            return None
        radicand = power(power(abs(self.factor), self.degree) * self.radicand, top)
        unit = _Monomial(power(sign(self.factor), top), 1, 1, self.exponent * exponent)
        return unit.with_root(radicand, self.degree * bottom)

    def plus(self, other: _Monomial) -> _Monomial | None:
        inverse = self.to_power(-1)
        ratio = inverse and other.times(inverse)
        if ratio and ratio.is_rational():
            return self._replace(factor=self.factor * (1 + ratio.factor))
        return None

    def is_rational(self) -> bool:
        return bool(self.factor == 0 or (self.degree == 1 and self.exponent == 0))


def _monomial(operation: str, operands: tuple[Value, ...]) -> _Monomial | None:
    forms = [_Monomial(x) if is_rational(x) else x.monomial for x in operands]
    if None in forms or operation == "log":
        return None
    first: _Monomial = forms[0]
    if operation == "+":
        return first.plus(forms[1])
    if operation == "*":
        return first.times(forms[1])
    if not is_rational(operands[-1]):
        return None
    return _Monomial(1, 1, 1, operands[0]) if operation == "exp" else first.to_power(operands[1])


def _combine(operation: str, *operands: Value) -> Value:
    operands = tuple(exact(x) if is_rational(x) else x for x in operands)
    if operation in "+*":
        for constant, other in (operands, operands[::-1]):
            if is_rational(constant) and constant == (operation == "*"):
                return other
            if is_rational(constant) and constant == 0:
                return 0
    form = _monomial(operation, operands)
    return form.factor if form and form.is_rational() else Real(operation, operands, form)


@cache
def intervals(precision: int) -> Any:
    """An mpmath interval context of our own, so that the global precision stays as it is."""
    from mpmath.ctx_iv import MPIntervalContext

    context = MPIntervalContext()
    context.prec = precision
    return context


def enclose(value: Value, context: Any) -> Interval:
    """An interval that certainly holds a rational or a `Real`."""
    if is_rational(value):
        return context.mpf(int(value.numerator)) / context.mpf(int(value.denominator))
    if context.prec not in value.enclosures:
        operands = [enclose(operand, context) for operand in value.operands]
        value.enclosures[context.prec] = interval_operation(value.operation, operands, context)
    return value.enclosures[context.prec]


def interval_operation(operation: str, operands: list[Interval], context: Any) -> Interval:
    """One of an `Operand`'s operations on intervals; the whole line where it may be undefined."""
    x, y = operands[0], operands[-1]
    if operation in "+*":
        return x + y if operation == "+" else x * y
    if operation == "exp":
        if _is_bounded(x) and abs(x).b > limits.NUMBER_BITS:
            raise TooLarge(f"an exponential exceeds the limit of {limits.NUMBER_BITS:,} bits")
        return context.exp(x)
    if operation == "**" and y.a == y.b and abs(y).b < 2**31 and y.a == int(y.a):
        return x ** int(y.a)
    if x.a < 0:
        return context.mpf(["-inf", "inf"])
    if operation == "log":
        return context.log(x)
    return interval_operation("exp", [y * context.log(x)], context)


def _is_bounded(interval: Interval) -> bool:
    return bool(interval.a > -math.inf and interval.b < math.inf)


def interval_sign(interval: Interval) -> int:
    """1 or -1 if the whole interval has that sign, or else 0."""
    return int(interval.a > 0) - int(interval.b < 0)


class Real(Operand):
    """An exact expression whose value is not known to be rational.

    >>> bound = mpq(3, 2) * exp(mpq(-1, 4))
    >>> bound, bound > 1, bound.decimal(6)
    (3/2*exp(-1/4), True, '1.1682')
    """

    def __init__(
        self, operation: str, operands: tuple[Value, ...], monomial: _Monomial | None
    ) -> None:
        self.operation, self.operands, self.monomial = operation, operands, monomial
        self.enclosures: dict[int, Interval] = {}
        self.depth: int = 1 + max(getattr(operand, "depth", 0) for operand in operands)
        if self.depth > 3 * limits.FORMULA_DEPTH:
            raise TooLarge(f"more than {3 * limits.FORMULA_DEPTH} operations on irrational values")

    def __reduce__(self) -> tuple[object, ...]:
        return Real, (self.operation, self.operands, self.monomial)

    def apply(self, operation: str, *operands: Value) -> Value:
        return _combine(operation, *operands)

    def sign(self) -> int:
        if self.monomial:
            return sign(self.monomial.factor)
        return int(self._settle(sign, "the sign"))

    def __floor__(self) -> Exact:
        return self._settle(math.floor, "the floor")

    def decimal(self, digits: int = 16) -> str:
        """The value rounded to significant digits."""
        rounded = "?"
        for low, high in self._bounds():
            rounded = "0" if low <= 0 <= high else decimal(low, digits)
            if rounded == decimal(high, digits):
                break
        return rounded

    def __float__(self) -> float:
        return float(self.decimal(20))

    def __repr__(self) -> str:
        if self.operation in ("exp", "log"):
            return f"{self.operation}({self.operands[0]})"
        if self.operation == "+":
            return " + ".join(map(str, self.operands)).replace("+ -", "- ")

        def grouped(x: Value) -> str:
            if is_rational(x):
                bare = self.operation == "*" or (x >= 0 and x.denominator == 1)
            else:
                bare = x.operation != "+" and (self.operation == "*" or x.operation.isalpha())
            return str(x) if bare else f"({x})"

        return self.operation.join(map(grouped, self.operands))

    def _bounds(self) -> Iterator[tuple[Exact, Exact]]:
        from mpmath.libmp import to_rational

        for precision in _PRECISIONS:
            interval = enclose(self, intervals(precision))
            if _is_bounded(interval):
                if any(abs(end[2]) > limits.NUMBER_BITS for end in interval._mpi_):
                    raise TooLarge(f"a number exceeds the limit of {limits.NUMBER_BITS:,} bits")
                low, high = (mpq(*to_rational(end)) for end in interval._mpi_)
                yield low, high

    def _settle(self, monotone: Callable[[Exact], Exact], question: str) -> Exact:
        for low, high in self._bounds():
            if monotone(low) == monotone(high):
                return monotone(low)
        raise Undecided(f"{_PRECISIONS[-1]} bits do not settle {question} of {str(self)[:200]}")
