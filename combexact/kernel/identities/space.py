"""The variables of a claim, and polynomials in them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import groupby
from math import lcm, prod
from typing import TypeAlias

from gmpy2 import mpq
from sympy import QQ, Symbol, factorint
from sympy.polys.rings import PolyElement, PolyRing

from combexact import limits
from combexact.algebra.linear import INDICES, Linear, Region, Substitution
from combexact.errors import CombexactError
from combexact.exact.rational import exact
from combexact.exact.real import is_rational
from combexact.formulas.evaluate import evaluate
from combexact.syntax.text import to_text
from combexact.syntax.tree import Add, Div, Mul, Name, Neg, Node, Number, Pow, free_names

# A polynomial is mutable, and SymPy's hash of it goes stale. Only its `key` is ever hashed.
Polynomial: TypeAlias = PolyElement
Key: TypeAlias = tuple[tuple[tuple[int, ...], mpq], ...]
LARGEST_DEGREE = 1000
_LINEAR_BITS = 256
_LARGEST_BASE = 2**64


class Rejected(Exception):
    """The checker cannot vouch for a claim or a step."""


class MaybeUndefined(Rejected):
    """The claim may have no value in a region, at the zeros of `vanishing` if that is given."""

    def __init__(
        self,
        node: Node,
        where: Region,
        vanishing: Polynomial | None = None,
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

    def text(self, form: Linear) -> str:
        """The form as it is spelled in the names of goals."""
        terms = [(a, f"{abs(a)}*{x}") for a, x in zip(form.slope, self.names, strict=False) if a]
        terms += [(form.constant, str(abs(form.constant)))] * (form.constant != 0 or not terms)
        signed = (f"{'-' if a < 0 else '+'} {term.removeprefix('1*')}" for a, term in terms)
        return " ".join(signed).removeprefix("+ ")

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


def _constant(node: Node) -> mpq:
    try:
        value = evaluate(node, {})
    except CombexactError as error:
        raise Rejected(f"{to_text(node)} has no usable value: {error}") from None
    if not is_rational(value):
        raise Rejected(f"{to_text(node)} is not rational")
    return exact(value)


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


def as_polynomial(form: Linear, ring: PolyRing) -> Polynomial:
    terms = {ring.monomial_basis(i): a for i, a in enumerate(form.slope) if a}
    return ring.from_dict({**terms, ring.zero_monom: form.constant})


def compose(polynomial: Polynomial, images: Substitution) -> Polynomial:
    """Substitute all the images at once."""
    ring, used = polynomial.ring, positions(polynomial) & images.keys()
    pairs = [(ring.gens[i], as_polynomial(images[i], ring)) for i in sorted(used)]
    return polynomial.compose(pairs) if pairs else polynomial


def key(polynomial: Polynomial) -> Key:
    return tuple(polynomial.terms())


def factors(polynomial: Polynomial) -> tuple[Polynomial, ...]:
    """The monic irreducible factors, with repeats. Times the leading coefficient they give it."""
    if polynomial.is_linear:
        return () if polynomial.is_ground else (polynomial.monic(),)
    return tuple(polynomial.ring.from_dict(dict(factor)) for factor in _factors(key(polynomial)))


@lru_cache(maxsize=10_000)
def _factors(terms: Key) -> tuple[Key, ...]:
    # Factoring slows down with every variable of the ring, used or not.
    width = len(terms[0][0])
    used = [i for i in range(width) if any(degrees[i] for degrees, _ in terms)]
    narrow = _ring(len(used)).from_dict({tuple(ds[i] for i in used): c for ds, c in terms})

    def widened(degrees: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(degrees[used.index(i)] if i in used else 0 for i in range(width))

    found = (f.monic() for f, count in narrow.factor_list()[1] for _ in range(count))
    return tuple(sorted(tuple((widened(ds), c) for ds, c in f.terms()) for f in found))


@cache
def _ring(variables: int) -> PolyRing:
    return PolyRing([Symbol(f"x{i}") for i in range(variables)], QQ)


def prime_factors(polynomial: Polynomial) -> list[tuple[Polynomial, int]]:
    """The factors of a nonzero base, those of its leading coefficient too, with their exponents."""
    top, bottom = int(polynomial.LC.numerator), int(polynomial.LC.denominator)
    if max(abs(top), bottom) > _LARGEST_BASE:
        raise Rejected("the base of a power is too large")
    primes = [*factorint(top).items(), *((p, -count) for p, count in factorint(bottom).items())]
    constants = [(polynomial.ring(prime), int(count)) for prime, count in primes]
    return constants + [(factor, 1) for factor in factors(polynomial)]


def ordered(polynomials: Iterable[Polynomial]) -> tuple[Polynomial, ...]:
    return tuple(sorted(polynomials, key=key))


def distinct(polynomials: Iterable[Polynomial]) -> list[Polynomial]:
    return [polynomial for polynomial, _ in groupby(ordered(polynomials))]


def without(polynomials: Iterable[Polynomial], others: Iterable[Polynomial]) -> list[Polynomial]:
    """The difference of two multisets."""
    left = list(polynomials)
    for other in others:
        if other in left:
            left.remove(other)
    return left
