"""The variables of a claim, and polynomials in them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import lcm, prod

from gmpy2 import mpq
from sympy.polys.rings import PolyRing

from combexact.algebra.linear import INDICES, Linear, Region
from combexact.algebra.rings import (
    Poly,
    as_formula,
    as_polynomial,
    coefficient_bits,
    positions,
    raised,
    ring_of,
)
from combexact.errors import CombexactError, Rejected
from combexact.exact.rational import exact
from combexact.exact.real import is_rational
from combexact.syntax.text import to_text
from combexact.syntax.tree import Add, Div, Mul, Name, Neg, Node, Number, Pow, free_names
from combexact.syntax.values import value_of

_LINEAR_BITS = 256


class MaybeUndefined(Rejected):
    """The claim may have no value in a region, at the zeros of `vanishing` if that is given."""

    def __init__(
        self,
        node: Node,
        where: Region,
        vanishing: Poly | None = None,
        needed: str = "defined",
    ) -> None:
        super().__init__(f"cannot show that {to_text(node)} is {needed} wherever it is used")
        self.where, self.vanishing = where, vanishing


@dataclass(frozen=True)
class Space:
    """Indices of sums, integer parameters, and generic names, which act as indeterminates."""

    indices: tuple[str, ...]
    integers: tuple[str, ...]
    generic: tuple[str, ...]
    real: frozenset[str]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return self.indices + self.integers + self.generic

    @cached_property
    def ring(self) -> PolyRing:
        return ring_of(len(self.names))

    @cached_property
    def variables(self) -> dict[str, Poly]:
        return dict(zip(self.names, self.ring.gens, strict=True))

    @property
    def parameters(self) -> range:
        """The positions of the integer parameters."""
        return range(INDICES, INDICES + len(self.integers))

    @cached_property
    def origin(self) -> Linear:
        return Linear((0,) * self.parameters.stop)

    def polynomial(self, node: Node, values: Mapping[str, Poly]) -> Poly:
        """A formula that is defined everywhere and polynomial in its names."""
        match node:
            case Number(value):
                return self.ring(exact(value))
            case Name(name) if name in values:
                return values[name]
            case Neg(operand):
                return -self.polynomial(operand, values)
            case Add(terms):
                return sum((self.polynomial(term, values) for term in terms), self.ring.zero)
            case Mul(factors):
                return prod((self.polynomial(x, values) for x in factors), start=self.ring.one)
            case _ if not free_names(node):
                return self.ring(_constant(node))
            case Div(top, bottom) if not free_names(bottom) and _constant(bottom):
                return self.polynomial(top, values) / _constant(bottom)
            case Pow(base, Number(int(exponent))) if exponent > 0:
                return raised(self.polynomial(base, values), exponent)
        raise Rejected(f"{to_text(node)} is not a polynomial")

    def position(self, name: str) -> int:
        if name not in self.integers:
            raise Rejected(f"{name!r} is not an integer parameter")
        return self.names.index(name)

    def fraction(self, node: Node, values: Mapping[str, Poly]) -> tuple[Linear, int]:
        """The node as an integer-linear form over a positive denominator."""
        cleared = self.cleared(self.polynomial(node, values))
        if cleared is None:
            for name in sorted(free_names(node).intersection(self.generic)):
                raise Rejected(f"{name} is real, so it cannot be in a limit, argument or exponent")
            raise Rejected(f"{to_text(node)} is not linear")
        return cleared

    def linear(self, node: Node, values: Mapping[str, Poly] | None = None) -> Linear:
        form, denominator = self.fraction(node, self.variables if values is None else values)
        if denominator != 1:
            raise Rejected(f"{to_text(node)} does not have whole coefficients")
        return form

    def formula(self, value: Poly | Linear) -> Node:
        polynomial = as_polynomial(value, self.ring) if isinstance(value, Linear) else value
        return as_formula(polynomial, [*map(Name, self.names)])

    def text(self, form: Linear) -> str:
        """The form as it is spelled in the names of goals."""
        terms = [(a, f"{abs(a)}*{x}") for a, x in zip(form.slope, self.names, strict=False) if a]
        terms += [(form.constant, str(abs(form.constant)))] * (form.constant != 0 or not terms)
        signed = (f"{'-' if a < 0 else '+'} {term.removeprefix('1*')}" for a, term in terms)
        return " ".join(signed).removeprefix("+ ")

    def has_generic(self, polynomial: Poly) -> bool:
        return any(i >= self.parameters.stop for i in positions(polynomial))

    def is_generic(self, polynomial: Poly) -> bool:
        """Whether it is free of indices and integer parameters."""
        return all(i >= self.parameters.stop for i in positions(polynomial))

    def cleared(self, polynomial: Poly) -> tuple[Linear, int] | None:
        """The polynomial as form/denominator, if it is linear and has no generic name."""
        if not polynomial.is_linear or self.has_generic(polynomial):
            return None
        if coefficient_bits(polynomial) > _LINEAR_BITS:
            raise Rejected(f"a linear form has a coefficient of more than {_LINEAR_BITS} bits")
        scale = lcm(*(int(c.denominator) for c in polynomial.values()))
        slope = [int(polynomial.coeff(x) * scale) for x in self.ring.gens[: self.parameters.stop]]
        return Linear(tuple(slope), int(polynomial.coeff(1) * scale)), scale


@lru_cache(maxsize=2**10)
def _constant(node: Node) -> mpq:
    try:
        value = value_of(node, {})
    except CombexactError as error:
        raise Rejected(f"{to_text(node)} has no usable value: {error}") from None
    if not is_rational(value):
        raise Rejected(f"{to_text(node)} is not rational")
    return exact(value)
