"""Polynomials in numbered variables over the rationals, and their factors, by SymPy's rings."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import groupby
from typing import TypeAlias

from gmpy2 import mpq
from sympy import QQ, ZZ, Symbol, factorint
from sympy.polys.matrices import DomainMatrix
from sympy.polys.rings import PolyElement, PolyRing

from combexact import limits
from combexact.algebra.linear import Linear, Substitution
from combexact.algebra.polynomials import Polynomial, collected
from combexact.budget import tick
from combexact.errors import Rejected
from combexact.exact.rational import Exact
from combexact.syntax.building import ONE, quotient, raised_to
from combexact.syntax.tree import Node, sum_of

# A polynomial is mutable, and SymPy's hash of it goes stale. Only its `key` is ever hashed.
Poly: TypeAlias = PolyElement
Key: TypeAlias = tuple[tuple[tuple[int, ...], mpq], ...]


LARGEST_DEGREE = 1000
_LARGEST_BASE, _MOST_FACTORED_TERMS = 2**64, 2000


def coefficient_bits(polynomial: Poly) -> int:
    parts = (part for c in polynomial.values() for part in (c.numerator, c.denominator))
    return max((int(part.bit_length()) for part in parts), default=0)


def raised(polynomial: Poly, exponent: int) -> Poly:
    degree = max(map(sum, polynomial), default=0)
    if (
        degree * exponent > LARGEST_DEGREE
        or coefficient_bits(polynomial) * exponent > limits.NUMBER_BITS
    ):
        raise Rejected("a power is too large")
    return polynomial**exponent


def positions(polynomial: Poly) -> set[int]:
    """The variables that occur in it."""
    return {i for i, degree in enumerate(polynomial.degrees()) if degree > 0}


def as_polynomial(form: Linear, ring: PolyRing) -> Poly:
    terms = {ring.monomial_basis(i): a for i, a in enumerate(form.slope) if a}
    return ring.from_dict({**terms, ring.zero_monom: form.constant})


def compose(polynomial: Poly, images: Substitution) -> Poly:
    """Substitute all the images at once."""
    ring, used = polynomial.ring, positions(polynomial) & images.keys()
    pairs = [(ring.gens[i], as_polynomial(images[i], ring)) for i in sorted(used)]
    return polynomial.compose(pairs) if pairs else polynomial


def key(polynomial: Poly) -> Key:
    return tuple(polynomial.terms())


def factors(polynomial: Poly) -> tuple[Poly, ...]:
    """The monic irreducible factors, with repeats. Times the leading coefficient they give it."""
    if polynomial.is_linear:
        return () if polynomial.is_ground else (polynomial.monic(),)
    _require_short(polynomial)
    return tuple(polynomial.ring.from_dict(dict(factor)) for factor in _factors(key(polynomial)))


def cancelled(top: Poly, bottom: Poly) -> tuple[Poly, Poly]:
    """Without their common factor."""
    _require_short(top, bottom)
    _, above, below = top.cofactors(bottom)
    return above, below


def _require_short(*polynomials: Poly) -> None:
    """SymPy's greatest common divisors cannot be stopped at a deadline."""
    tick()
    if min(map(len, polynomials)) > _MOST_FACTORED_TERMS:
        raise Rejected("a polynomial has too many terms to be factored")


@lru_cache(maxsize=10_000)
def _factors(terms: Key) -> tuple[Key, ...]:
    # Factoring slows down with every variable of the ring, used or not.
    width = len(terms[0][0])
    used = [i for i in range(width) if any(degrees[i] for degrees, _ in terms)]
    narrow = ring_of(len(used)).from_dict({tuple(ds[i] for i in used): c for ds, c in terms})

    def widened(degrees: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(degrees[used.index(i)] if i in used else 0 for i in range(width))

    found = (f.monic() for f, count in narrow.factor_list()[1] for _ in range(count))
    return tuple(sorted(tuple((widened(ds), c) for ds, c in f.terms()) for f in found))


@cache
def ring_of(variables: int) -> PolyRing:
    return PolyRing([Symbol(f"x{i}") for i in range(variables)], QQ)


def prime_factors(polynomial: Poly) -> list[tuple[Poly, int]]:
    """The factors of a nonzero base, those of its leading coefficient too, with their exponents."""
    top, bottom = int(polynomial.LC.numerator), int(polynomial.LC.denominator)
    if max(abs(top), bottom) > _LARGEST_BASE:
        raise Rejected("the base of a power is too large")
    primes = [*factorint(top).items(), *((p, -count) for p, count in factorint(bottom).items())]
    constants = [(polynomial.ring(prime), int(count)) for prime, count in primes]
    return constants + [(factor, 1) for factor in factors(polynomial)]


def ordered(polynomials: Iterable[Poly]) -> tuple[Poly, ...]:
    return tuple(sorted(polynomials, key=key))


def distinct(polynomials: Iterable[Poly]) -> list[Poly]:
    return [polynomial for polynomial, _ in groupby(ordered(polynomials))]


def without(polynomials: Iterable[Poly], others: Iterable[Poly]) -> list[Poly]:
    """The difference of two multisets."""
    left = list(polynomials)
    for other in others:
        if other in left:
            left.remove(other)
    return left


def factored(polynomial: Polynomial) -> tuple[Exact, list[Polynomial]]:
    """The same for a polynomial over atoms: its leading coefficient and its monic factors."""
    if all(len(monomial) < 2 for monomial in polynomial.terms):
        return 1, [polynomial]
    atoms, (numbered,) = _numbered(polynomial)
    return numbered.LC, [collected(as_formula(factor, atoms)) for factor in factors(numbered)]


def divided(top: Polynomial, bottom: Polynomial) -> tuple[Polynomial, bool]:
    """The quotient, and whether there is a remainder."""
    atoms, (dividend, divisor) = _numbered(top, bottom)
    found, remainder = dividend.div(divisor)
    return collected(as_formula(found, atoms)), bool(remainder)


def exact_quotient(top: Polynomial, bottom: Polynomial) -> Polynomial | None:
    found, has_remainder = divided(top, bottom)
    return None if has_remainder else found


def _numbered(*polynomials: Polynomial) -> tuple[list[Node], list[Poly]]:
    atoms = [*dict.fromkeys(atom for polynomial in polynomials for atom in polynomial.atoms)] or [
        ONE
    ]
    terms = ({tuple(map(x.count, atoms)): c for x, c in p.terms.items()} for p in polynomials)
    return atoms, [*map(ring_of(len(atoms)).from_dict, terms)]


def as_formula(polynomial: Poly, variables: Sequence[Node]) -> Node:
    """A sum of monomials, starting with a positive one if there is one."""
    monomials = polynomial.terms()
    first = next((monomial for monomial in monomials if monomial[1] > 0), None)
    return sum_of(
        [
            quotient(c, [raised_to(x, n) for x, n in zip(variables, ns, strict=True) if n], [])
            for ns, c in sorted(monomials, key=lambda monomial: monomial != first)
        ]
    )


def determinant(rows: Sequence[Sequence[int]]) -> int:
    return int(DomainMatrix([[*map(ZZ, row)] for row in rows], (len(rows),) * 2, ZZ).det())
