"""The variables of a claim, and polynomials in them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import lcm, prod
from typing import Any, TypeAlias

from sympy import QQ, Symbol
from sympy.polys.rings import PolyRing

from combexact import limits
from combexact.errors import CombexactError
from combexact.exact.real import is_rational
from combexact.formulas.evaluate import evaluate
from combexact.formulas.syntax import Add, Div, Mul, Name, Neg, Node, Number, Pow, free_names
from combexact.formulas.text import to_text
from combexact.prover.checker.linear import INDICES, Linear, Region, Substitution

Polynomial: TypeAlias = Any
LARGEST_DEGREE = 1000
_LINEAR_BITS = 256


class Rejected(Exception):
    """The checker cannot vouch for a claim or a step."""


class MaybeUndefined(Rejected):
    """The claim may have no value in a region, at the zeros of `vanishing` if that is given."""

    def __init__(
        self, node: Node, where: Region, vanishing: Polynomial = None, needed: str = "defined"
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
    def ring(self) -> Any:
        return PolyRing([Symbol(name) for name in self.names], QQ)

    @cached_property
    def variables(self) -> dict[str, Polynomial]:
        return dict(zip(self.names, self.ring.gens, strict=True))

    @property
    def parameters(self) -> range:
        """The positions of the integer parameters."""
        return range(INDICES, INDICES + len(self.integers))

    @cached_property
    def origin(self) -> Linear:
        return Linear((0,) * self.parameters.stop)

    def polynomial(self, node: Node, values: Mapping[str, Polynomial]) -> Polynomial:
        """A formula that is defined everywhere and polynomial in its names."""
        match node:
            case Number(value):
                return self.ring(QQ(value))
            case Name(name) if name in values:
                return values[name]
            case Neg(operand):
                return -self.polynomial(operand, values)
            case Add(terms):
                return sum(self.polynomial(term, values) for term in terms)
            case Mul(factors):
                return prod(self.polynomial(factor, values) for factor in factors)
            case _ if not free_names(node):
                return self.ring(QQ(_constant(node)))
            case Div(top, bottom) if not free_names(bottom) and _constant(bottom):
                return self.polynomial(top, values) / QQ(_constant(bottom))
            case Pow(base, Number(int(exponent))) if exponent > 0:
                return raised(self.polynomial(base, values), exponent)
        raise Rejected(f"{to_text(node)} is not a polynomial")

    def has_generic(self, polynomial: Polynomial) -> bool:
        return any(i >= self.parameters.stop for i in positions(polynomial))

    def is_generic(self, polynomial: Polynomial) -> bool:
        """Whether it is free of indices and integer parameters."""
        return all(i >= self.parameters.stop for i in positions(polynomial))

    def cleared(self, polynomial: Polynomial) -> tuple[Linear, int] | None:
        """The polynomial as form/denominator, if it is linear and has no generic name."""
        if not polynomial.is_linear or self.has_generic(polynomial):
            return None
        if _bits(polynomial) > _LINEAR_BITS:
            raise Rejected(f"a linear form has a coefficient of more than {_LINEAR_BITS} bits")
        scale = lcm(*(int(c.denominator) for c in polynomial.values()))
        slope = [int(polynomial.coeff(x) * scale) for x in self.ring.gens[: self.parameters.stop]]
        return Linear(tuple(slope), int(polynomial.coeff(1) * scale)), scale


def _constant(node: Node) -> Any:
    try:
        value = evaluate(node, {})
    except CombexactError as error:
        raise Rejected(f"{to_text(node)} has no usable value: {error}") from None
    if not is_rational(value):
        raise Rejected(f"{to_text(node)} is not rational")
    return value


def _bits(polynomial: Polynomial) -> int:
    parts = (part for c in polynomial.values() for part in (c.numerator, c.denominator))
    return max((int(part.bit_length()) for part in parts), default=0)


def raised(polynomial: Polynomial, exponent: int) -> Polynomial:
    degree = max(map(sum, polynomial), default=0)
    if degree * exponent > LARGEST_DEGREE or _bits(polynomial) * exponent > limits.NUMBER_BITS:
        raise Rejected("a power is too large")
    return polynomial**exponent


def positions(polynomial: Polynomial) -> set[int]:
    """The variables that occur in it."""
    return {i for i, degree in enumerate(polynomial.degrees()) if degree > 0}


def as_polynomial(form: Linear, ring: Any) -> Polynomial:
    terms = {ring.monomial_basis(i): a for i, a in enumerate(form.slope) if a}
    return ring.from_dict({**terms, ring.zero_monom: form.constant})


def compose(polynomial: Polynomial, images: Substitution) -> Polynomial:
    """Substitute all the images at once."""
    ring, used = polynomial.ring, positions(polynomial) & images.keys()
    pairs = [(ring.gens[i], as_polynomial(images[i], ring)) for i in sorted(used)]
    return polynomial.compose(pairs) if pairs else polynomial


@lru_cache(maxsize=10_000)
def factors(polynomial: Polynomial) -> tuple[Polynomial, ...]:
    """The monic irreducible factors, with repeats. Times the leading coefficient they give it."""
    if polynomial.is_linear:
        return () if polynomial.is_ground else (polynomial.monic(),)
    ring = polynomial.ring
    # Factoring slows down with every variable of the ring, used or not.
    narrow = ring.clone(symbols=tuple(ring.symbols[i] for i in sorted(positions(polynomial))))
    pairs = polynomial.set_ring(narrow).factor_list()[1]
    return ordered(f.set_ring(ring).monic() for f, count in pairs for _ in range(count))


def ordered(polynomials: Iterable[Polynomial]) -> tuple[Polynomial, ...]:
    return tuple(sorted(polynomials, key=lambda polynomial: polynomial.terms()))
