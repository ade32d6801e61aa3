"""Products of a rational, a root and an exponential, in which cancellation is exact."""

from __future__ import annotations

import math
from typing import NamedTuple

from gmpy2 import iroot, mpq

from combexact.exact.rational import Exact, power_bits, whole_power
from combexact.exact.work import bits

# Past these sizes the form is given up, which leaves comparisons to intervals.
_LARGEST_DEGREE = 1000
_LARGEST_BITS = 1 << 18


def exact_root(value: Exact, degree: int) -> Exact | None:
    """The root of a positive rational, if it is rational."""
    if degree == 1 or value == 1:
        return mpq(value)
    if degree > bits(value):
        return None
    top, bottom = iroot(value.numerator, degree), iroot(value.denominator, degree)
    return mpq(top[0], bottom[0]) if top[1] and bottom[1] else None


class Monomial(NamedTuple):
    """factor * radicand ** (1/degree) * exp(exponent). Operations give None for any other form."""

    factor: Exact
    radicand: Exact = 1
    degree: int = 1
    exponent: Exact = 0

    def times(self, other: Monomial) -> Monomial | None:
        degree = math.lcm(self.degree, other.degree)
        powers = [(x.radicand, degree // x.degree) for x in (self, other)]
        product = Monomial(self.factor * other.factor, 1, 1, self.exponent + other.exponent)
        return product._with_root(powers, degree)

    def to_power(self, exponent: Exact) -> Monomial | None:
        """The exponent must be whole unless the factor is positive."""
        top, bottom = int(exponent.numerator), int(exponent.denominator)
        if bottom > 1:
            powers = [(self.factor, self.degree * top), (self.radicand, top)]
            return Monomial(1, 1, 1, self.exponent * exponent)._with_root(
                powers, self.degree * bottom
            )
        if abs(top) > 1 and power_bits(self.factor, top) > _LARGEST_BITS:
            return None
        unit = Monomial(whole_power(self.factor, top), 1, 1, self.exponent * top)
        return unit._with_root([(self.radicand, top)], self.degree)

    def plus(self, other: Monomial) -> Monomial | None:
        if self.exponent != other.exponent:
            return None
        inverse = self._replace(factor=1).to_power(-1)
        ratio = inverse and other.times(inverse)
        if ratio and ratio.is_rational():
            return self._replace(factor=self.factor + ratio.factor)
        return None

    def is_rational(self) -> bool:
        return bool(self.factor == 0 or (self.degree == 1 and self.exponent == 0))

    def _with_root(self, powers: list[tuple[Exact, int]], degree: int) -> Monomial | None:
        """This, which has no root, times a root of a product of powers."""
        if degree == 1:
            return self
        if degree > _LARGEST_DEGREE or sum(power_bits(*x) for x in powers) > _LARGEST_BITS:
            return None
        radicand = math.prod(whole_power(*x) for x in powers)
        root = exact_root(radicand, degree)
        if root is None:
            return self._replace(radicand=radicand, degree=degree)
        return self._replace(factor=self.factor * root)
