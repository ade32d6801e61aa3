"""Compiled code and one run of it: its names, its work, and arithmetic within the limits."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from gmpy2 import mpq, mpz

from combexact import limits
from combexact.budget import Meter
from combexact.errors import InputError, TooLarge
from combexact.exact import counts, real
from combexact.exact.rational import exact, power_bits
from combexact.exact.real import Real, Value
from combexact.exact.stepping import Binomials, Tails
from combexact.exact.work import bits, gcd_work, product_work, too_long
from combexact.syntax.values import whole

# Arithmetic on numbers this short takes no longer than the call that asks for it.
SMALL_BITS = 256
SMALL, LEAST_SMALL = 1 << SMALL_BITS, -1 << SMALL_BITS
_CALL_WORK, _IRRATIONAL_WORK = 3000, 100_000


# Takes a `Run`, or any mapping of the names to their values if its code is not metered.
Closure: TypeAlias = Callable[[Any], Value]


class Code(NamedTuple):
    value: Closure
    # The symbols and functions that it takes from the run.
    names: frozenset[str]
    # The work of one evaluation on small numbers, apart from the terms of sums.
    weight: int
    # Whether its value is certainly small.
    light: bool
    # Whether it needs more of the run than the values of names.
    metered: bool = False
    # Whether it holds a sum or another fold.
    nested: bool = False
    # The `folds.Loop`, if it is one.
    loop: Any = None


def size(value: Value) -> int:
    """The bits that arithmetic on a value must handle. A `Real` is never small."""
    if type(value) is int or type(value) is mpz:
        return value.bit_length()
    if type(value) is mpq:
        return bits(value)
    if type(value) is Real:
        return SMALL_BITS + 1 + max(map(bits, value.monomial or [0]))
    return bits(exact(value)) if hasattr(value, "denominator") else 0


def is_small(value: Value) -> bool:
    return LEAST_SMALL < value < SMALL if type(value) is int else size(value) <= SMALL_BITS


def _parts(value: Value) -> tuple[int, int]:
    """The bits above and below the bar, for an `Operand` those of its rational factor."""
    if not real.is_rational(value):
        form = getattr(value, "monomial", None)
        value = form.factor if form else 0
    return value.numerator.bit_length(), value.denominator.bit_length()


def _quick(value: Value) -> Value:
    """Python's own integers multiply and divide slowly when they are long."""
    return mpz(value) if type(value) is int else value


class Run(dict[str, Any], Meter):
    """The values of the names. The defaults below spare a tiny formula any setting up."""

    # The work allowed in all, and the part of it allowed so far.
    most = limits.FORMULA_WORK
    limit = limits.UNFORECAST_WORK
    # How many times the enclosing sums will ask for the one in hand.
    repeats = 1
    # The parts of the innermost sum's term that do not depend on its index.
    constants: dict[object, Value]

    def __missing__(self, name: str) -> Value:
        raise InputError(f"no value for {name}")

    @cached_property
    def binomials(self) -> Binomials:
        return Binomials(self.spend)

    @cached_property
    def _tails(self) -> dict[object, Tails]:
        return {}

    def tails(self, place: object) -> Tails:
        """The walk that belongs to one H in the formula."""
        if place not in self._tails:
            self._tails[place] = Tails(self.binomials)
        return self._tails[place]

    def refusal(self) -> TooLarge:
        return TooLarge("the formula takes more work than the limit allows; try smaller values")

    def extend(self) -> None:
        """Allow another share of the work from here on, as a sound forecast warrants."""
        share = self.most * limits.UNFORECAST_WORK // limits.FORMULA_WORK
        self.limit = min(self.most, self.spent + share)

    def add(self, first: Value, second: Value) -> Value:
        if size(first) + size(second) <= 2 * SMALL_BITS:
            return first + second
        (a, b), (c, d) = _parts(first), _parts(second)
        work = product_work(a, d) + product_work(b, c) + gcd_work(b, d)
        self._charge(work + (a + c) // 64, first, second)
        return _checked(_quick(first) + second, "a sum")

    def multiply(self, first: Value, second: Value) -> Value:
        if size(first) + size(second) <= 2 * SMALL_BITS:
            return first * second
        (a, b), (c, d) = _parts(first), _parts(second)
        work = product_work(a, c) + product_work(b, d) + gcd_work(a, d) + gcd_work(b, c)
        self._charge(work, first, second)
        return _checked(_quick(first) * second, "a product")

    def divide(self, top: Value, bottom: Value) -> Value:
        if size(top) + size(bottom) <= 2 * SMALL_BITS:
            return real.divide(top, bottom)
        (a, b), (d, c) = _parts(top), _parts(bottom)
        work = product_work(a, c) + product_work(b, d) + gcd_work(a, d) + gcd_work(b, c)
        self._charge(work, top, bottom)
        return _checked(real.divide(top, bottom), "a quotient")

    def power(self, base: Value, exponent: Value) -> Value:
        length = size(base)
        if real.is_rational(base) and real.is_rational(exponent):
            length = max(length, power_bits(base, exponent.numerator // exponent.denominator))
        # A longer power is refused for its size, which says more.
        if length <= limits.NUMBER_BITS:
            self.spend(2 * product_work(length // 2, length // 2) + size(exponent) // 8)
        value = real.power(base, exponent)
        self._charge(0, value)
        return value

    def apply(self, function: Callable[..., Value], *arguments: Value) -> Value:
        """A function that at most divides or cross-multiplies its arguments, as `floor` or `<`."""
        length = sum(map(size, arguments))
        if length > SMALL_BITS:
            denominator = max(_parts(argument)[1] for argument in arguments)
            self._charge(3 * product_work(length, denominator) + length // 4, *arguments)
        return function(*arguments)

    def transcendental(self, function: Callable[[Value], Value], argument: Value) -> Value:
        self.spend(_IRRATIONAL_WORK + size(argument) // 8)
        return function(argument)

    def factorial(self, argument: Value) -> Value:
        return counts.factorial(whole(argument, "the argument of factorial"), self.spend)

    def _charge(self, work: int, *values: Value) -> None:
        for value in values:
            if type(value) is Real:
                rest = max(map(bits, value.monomial[1:])) if value.monomial else 0
                work += _IRRATIONAL_WORK // len(values) + gcd_work(rest, rest)
        self.spend(work + _CALL_WORK)


def _checked(value: Value, what: str) -> Value:
    if size(value) > limits.NUMBER_BITS:
        raise too_long(what)
    return value
