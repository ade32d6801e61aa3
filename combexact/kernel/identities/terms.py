"""Hypergeometric terms summed over regions, and arithmetic on them.

Here 1/x! is 0 at negative x. Every term is kept *defined*: at each point of its region, the
factorials in its numerator have nonnegative arguments and its divisors are not zero.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import factorial, inf, prod
from typing import Any

from gmpy2 import mpq

from combexact.algebra.linear import Linear, Region, Substitution, region
from combexact.algebra.rings import (
    LARGEST_DEGREE,
    Key,
    Poly,
    as_polynomial,
    compose,
    distinct,
    factors,
    key,
    ordered,
    positions,
    prime_factors,
    raised,
    without,
)
from combexact.budget import tick
from combexact.errors import Rejected
from combexact.kernel.certificate import REQUIRED, UNSTORED

_LARGEST_FACTORIAL = 100_000
# Factorials further apart than this, as in C(n, 100), are multiplied out only if they must be.
_NEAR = 8


@dataclass(frozen=True)
class Product:
    """(factor(0)···factor(count - 1))^exponent."""

    factor: Poly
    count: Linear
    exponent: int

    def __iter__(self) -> Iterator[Any]:
        return iter((self.factor, self.count, self.exponent))


@dataclass(frozen=True)
class Term:
    """The sum, over the first `depth` indices within `region`, of

    top / Π divisors · Π argument!^exponent · Π base^form · Π (p(0)···p(form - 1))^exponent.

    A base is free of indices, and is not 0 in the region. With no index, the region is a guard.
    Each p in `products` is a polynomial in generic names and variable 0, with no whole root; at a
    negative form its product is 1/(p(form)···p(-1)).
    """

    top: Poly
    divisors: tuple[Poly, ...] = field(default=(), metadata=REQUIRED)
    factorials: tuple[tuple[Linear, int], ...] = field(default=(), metadata=REQUIRED)
    powers: tuple[tuple[Poly, Linear], ...] = field(default=(), metadata=REQUIRED)
    region: Region = field(default=(), metadata=REQUIRED)
    depth: int = field(default=0, metadata=UNSTORED)
    products: tuple[Product, ...] = ()

    @property
    def support(self) -> Region:
        """The part of the region outside which a reciprocal factorial makes the summand 0."""
        return region(*self.region, *(form for form, exponent in self.factorials if exponent < 0))

    @property
    def shape(self) -> Hashable:
        """Tidy terms of one shape differ by a rational factor."""
        exponents = Counter[tuple[int, ...]]()
        for form, exponent in self.factorials:
            exponents[form.slope] += exponent
        powers = tuple((key(base), form) for base, form in self.powers)
        products = tuple((key(p), form, exponent) for p, form, exponent in self.products)
        return self.depth, frozenset(x for x in exponents.items() if x[1]), powers, products

    @property
    def variables(self) -> set[int]:
        forms = [*self.region, *(f for f, _ in self.factorials), *(f for _, f in self.powers)]
        polynomials = [self.top, *self.divisors, *(base for base, _ in self.powers)]
        forms += [form for _, form, _ in self.products]
        generic = (positions(p) - {0} for p, _, _ in self.products)
        return set().union(*(f.variables for f in forms), *map(positions, polynomials), *generic)

    def scaled(self, factor: Poly | int) -> Term:
        return replace(self, top=self.top * factor)

    def within(self, *forms: Linear) -> Term:
        return replace(self, region=region(*self.region, *forms))

    def substitute(self, images: Substitution) -> Term:
        top, powers = compose(self.top, images), []
        for base, form in self.powers:
            image, exponent = compose(base, images), form.substitute(images)
            if image == base:
                powers.append((base, exponent))
            elif image:
                powers += [(factor, exponent * count) for factor, count in prime_factors(image)]
            else:
                top = image  # A base is 0 only outside the region, so no point is left.
        return Term(
            top,
            tuple(compose(divisor, images) for divisor in self.divisors),
            tuple((form.substitute(images), exponent) for form, exponent in self.factorials),
            tuple(powers),
            region(*(form.substitute(images) for form in self.region)),
            self.depth,
            tuple(replace(x, count=x.count.substitute(images)) for x in self.products),
        )

    def times(self, other: Term) -> Term:
        """The product of two terms that share no index of their own."""
        return Term(
            self.top * other.top,
            self.divisors + other.divisors,
            self.factorials + other.factorials,
            self.powers + other.powers,
            region(*self.region, *other.region),
            self.depth + other.depth,
            self.products + other.products,
        )


def tidy(term: Term) -> Term:
    """The same summand in lowest terms, with nearby factorials joined and one power per base."""
    return _cancelled(_joined_products(_joined_powers(_joined_factorials(term, _NEAR))))


def over_common_part(terms: Sequence[Term]) -> tuple[list[Poly], Term]:
    """Write tidy terms of one shape as polynomials times one term, where all their regions meet."""
    if len({term.shape for term in terms}) > 1:
        raise Rejected("the terms do not differ by a rational factor")
    if len({tuple((form.slope, e) for form, e in term.factorials) for term in terms}) > 1:
        terms = [_cancelled(_joined_factorials(term, inf)) for term in terms]
    common = tuple(
        (min(column) if column[0][1] > 0 else max(column))
        for column in zip(*(term.factorials for term in terms), strict=True)
    )
    tops, bottom = [], list[Poly]()
    for term in terms:
        bottom += without(term.divisors, bottom)
    for term in terms:
        top = prod(without(bottom, term.divisors), start=term.top)
        for (form, exponent), (target, _) in zip(term.factorials, common, strict=True):
            top = prod(_between(form, target, top) * abs(exponent), start=top)
        tops.append(top)
    meet = region(*(form for term in terms for form in term.region))
    one, divisors = terms[0].top.ring.one, ordered(bottom)
    return tops, replace(terms[0], top=one, divisors=divisors, factorials=common, region=meet)


def add(first: Term, second: Term) -> Term:
    """The sum of two tidy terms of one shape, where their regions meet."""
    tops, common = over_common_part([first, second])
    return _cancelled(common.scaled(sum(tops)))


def _between(first: Linear, second: Linear, like: Poly) -> list[Poly]:
    """The factors of the larger factorial that the smaller one lacks."""
    low, high = sorted((first, second))
    if high.constant - low.constant > LARGEST_DEGREE:
        raise Rejected(f"two factorials differ by more than {LARGEST_DEGREE} factors")
    return [as_polynomial(high - i, like.ring) for i in range(high.constant - low.constant)]


def _joined_factorials(term: Term, gap: float) -> Term:
    """One factorial for each run of arguments that differ by constants up to `gap`."""
    top, divisors, joined = term.top, list(term.divisors), []
    runs: list[list[tuple[Linear, int]]] = []
    for form, exponent in sorted(term.factorials):
        step = form - runs[-1][-1][0] if runs else None
        if form.is_constant:
            top *= _constant_factorial(form.constant, exponent)
        elif step and step.is_constant and step.constant <= gap:
            runs[-1].append((form, exponent))
        else:
            runs.append([(form, exponent)])
    for run in runs:
        target = next((form for form, exponent in run if exponent > 0), run[-1][0])
        for form, exponent in run:
            extra = _between(form, target, top) * abs(exponent)
            if exponent < 0 and form > target:
                divisors += extra
            else:
                top = prod(extra, start=top)
        if total := sum(exponent for _, exponent in run):
            joined.append((target, total))
    return replace(term, top=top, divisors=tuple(divisors), factorials=tuple(joined))


def _constant_factorial(n: int, exponent: int) -> mpq:
    if n < 0 < exponent or n * abs(exponent) > _LARGEST_FACTORIAL:
        raise Rejected("a factorial of a constant is undefined or too large")
    return mpq(factorial(n)) ** exponent if n >= 0 else mpq(0)


def _joined_powers(term: Term) -> Term:
    top, divisors, joined = term.top, term.divisors, []
    for base in distinct(base for base, _ in term.powers):
        first, *rest = (form for other, form in term.powers if other == base)
        form = sum(rest, first)
        if base == -1:
            form = Linear(tuple(a % 2 for a in form.slope), form.constant % 2)
        if form.constant >= 0:
            top *= raised(base, form.constant)
        else:
            divisors += (raised(base, -form.constant),)
        if not form.is_constant:
            joined.append((base, Linear(form.slope)))
    return replace(term, top=top, divisors=divisors, powers=tuple(joined))


def _joined_products(term: Term) -> Term:
    """Products whose forms have no constant."""
    if not term.products:
        return term
    top, divisors, exponents = term.top, term.divisors, Counter[tuple[Key, Linear]]()
    for p, form, exponent in term.products:
        if abs(form.constant * exponent) > LARGEST_DEGREE:
            raise Rejected(f"a product has more than {LARGEST_DEGREE} fixed factors")
        start = Linear(form.slope)
        steps = range(min(form.constant, 0), max(form.constant, 0))
        extra = tuple(compose(p, {0: start + i}) for i in steps) * abs(exponent)
        if form.constant * exponent > 0:
            top = prod(extra, start=top)
        else:
            divisors += extra
        exponents[key(p), start] += 0 if start.is_constant else exponent
    joined = [
        Product(top.ring.from_dict(dict(p)), f, e) for (p, f), e in sorted(exponents.items()) if e
    ]
    return replace(term, top=top, divisors=divisors, products=tuple(joined))


def _cancelled(term: Term) -> Term:
    top, kept = term.top, []
    for divisor in term.divisors:
        if not divisor:
            raise Rejected("a term divides by zero")
        top = top.quo_ground(divisor.LC)
        for factor in factors(divisor):
            tick()
            quotient, remainder = (top, 1) if factor in kept else top.div(factor)
            if remainder:
                kept.append(factor)
            else:
                top = quotient.copy()  # Without the stale hash, for the search's sake.
    return replace(term, top=top, divisors=ordered(kept))
