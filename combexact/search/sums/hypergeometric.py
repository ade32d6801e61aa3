"""Hypergeometric solutions of recurrences, and how to write them with factorials.

Petkovšek, Wilf and Zeilberger, "A=B", chapter 8. A recurrence is Σ a_i(n)·F(n - i) = 0, and the
ratio of a solution is F(n)/F(n - 1). The variable n is named by its position.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, islice, product
from math import gcd, prod
from random import Random

from gmpy2 import mpq
from sympy import factorint

from combexact.algebra.linear import Linear
from combexact.algebra.rings import Poly, as_polynomial, compose, distinct, factors, without
from combexact.budget import tick
from combexact.kernel.identities.piecewise import Scope
from combexact.kernel.identities.products import product_over, reciprocal
from combexact.kernel.identities.space import Space
from combexact.kernel.identities.terms import Term
from combexact.search.identities.nullspace import dependence, modular_dependence
from combexact.search.identities.telescoping import distance, shift

_MOST_CHOICES = 600
_HIGHEST_DEGREE = 8

_Point = list[tuple[Poly, int]]


class NoClosedForm(Exception):
    """This way of summing leads nowhere."""


def hypergeometric_ratio(space: Space, a: Sequence[Poly], n: int) -> tuple[Poly, Poly]:
    """Petkovšek's algorithm: the ratio z·A(n)/B(n)·C(n)/C(n - 1) of a solution, as (up, down)."""
    generator, x = Random(0), space.ring.gens[n]
    point = [(y, generator.randrange(10**6, 10**9)) for y in space.ring.gens if y != x]
    sampled = [coefficient.subs(point) for coefficient in a]
    sides = _divisors(shift(space, a[-1], n, len(a) - 2), n), _divisors(a[0], n)
    choices = product(*([(divisor, divisor.subs(point)) for divisor in side] for side in sides))
    # Most choices fail, which shows much sooner with numbers for the other names.
    for (A, some_A), (B, some_B) in islice(choices, _MOST_CHOICES):
        tick()
        if _solution(space, sampled, n, some_A, some_B, []) and (
            found := _solution(space, a, n, A, B, point)
        ):
            return found
    raise NoClosedForm


def _solution(
    space: Space, a: Sequence[Poly], n: int, A: Poly, B: Poly, point: _Point
) -> tuple[Poly, Poly] | None:
    order = len(a) - 1
    for z_up, z_down in _constants(space, a, n, A, B):
        ups, downs = ([shift(space, p, n, -k) for k in range(order)] for p in (A, B))
        weights = [
            prod([*ups[i:], *downs[:i]], start=a[i]) * z_up ** (order - i) * z_down**i
            for i in range(order + 1)
        ]
        if C := _polynomial_solution(space, weights, n, point):
            _, up, down = (z_up * A * C).cofactors(z_down * B * shift(space, C, n, -1))
            return up, down
    return None


def _divisors(polynomial: Poly, n: int) -> list[Poly]:
    parts, one = [f for f in factors(polynomial) if f.degree(n) > 0], polynomial.ring.one
    chosen = (some for size in range(len(parts) + 1) for some in combinations(parts, size))
    products = distinct(prod(some, start=one) for some in islice(chosen, _MOST_CHOICES))
    return sorted(products, key=lambda divisor: divisor.degree(n))


def _constants(
    space: Space, a: Sequence[Poly], n: int, A: Poly, B: Poly
) -> Iterator[tuple[Poly, Poly]]:
    """Each z, as (up, down), for which the leading coefficients cancel."""

    def leading(polynomial: Poly) -> Poly:
        return polynomial.coeff_wrt(n, polynomial.degree(n))

    order, z = len(a) - 1, space.ring.gens[0]
    degrees = {i: p.degree(n) - i * (A.degree(n) - B.degree(n)) for i, p in enumerate(a) if p}
    highest = [i for i, degree in degrees.items() if degree == max(degrees.values())]
    if len(highest) > 1:
        parts = (leading(a[i]) * (z * leading(A)) ** (order - i) * leading(B) ** i for i in highest)
        for factor in distinct(factors(sum(parts, space.ring.zero))):
            if factor.degree(0) == 1 and factor != z:
                yield -factor.coeff_wrt(0, 0), factor.coeff_wrt(0, 1)


def _polynomial_solution(space: Space, a: Sequence[Poly], n: int, point: _Point) -> Poly | None:
    def images(weights: Sequence[Poly]) -> Iterator[Poly]:
        """What the recurrence makes of 1, n, n², ..."""
        while True:
            yield sum(weights, space.ring.zero)
            weights = [weight * (x - i) for i, weight in enumerate(weights)]

    x = space.ring.gens[n]
    sampled = list(islice(images([w.subs(point) if point else w for w in a]), _HIGHEST_DEGREE + 1))
    # Columns of different degrees are independent.
    for count in range(1, len(sampled) + 1):
        degrees = {column.degree(n) for column in sampled[:count] if column}
        if len(degrees) < count and (found := modular_dependence(sampled[:count])):
            weights = dependence(list(islice(images(a), count)), [n], found[1]) or []
            return sum((w * x**degree for degree, w in enumerate(weights)), space.ring.zero)
    return None


def with_ratio(space: Space, up: Poly, down: Poly, n: int) -> Term:
    """A term with the ratio up/down. Its factorials grow with n, and may be of negative numbers."""
    above, below = without(factors(up), factors(down)), without(factors(down), factors(up))
    constant, linear = mpq(up.LC) / down.LC, Counter[Linear]()
    axis, powers = space.origin.variable(n), []
    others: dict[int, list[Poly]] = {1: [], -1: []}
    for sign, side in (1, above), (-1, below):
        for factor in side:
            cleared = space.cleared(factor)
            if not factor.degree(n):
                powers.append((factor, axis * sign))
            elif cleared:
                form, scale = cleared
                turn = 1 if form.slope[n] > 0 else -1
                linear[form * turn] += sign
                constant *= mpq(turn, scale) ** sign
            else:
                others[sign].append(factor)
    try:
        factorials, rest = _factorials(linear.copy(), n)
    except NoClosedForm:
        for form in [form for form in linear if form.slope[n] > 1]:
            exponent = linear.pop(form)
            others[1 if exponent > 0 else -1] += [as_polynomial(form, space.ring)] * abs(exponent)
        factorials, rest = _factorials(linear, n)
    for whole, sign in ((constant * rest).numerator, 1), ((constant * rest).denominator, -1):
        primes = factorint(int(whole)).items()
        powers += [(space.ring(prime), axis * (sign * int(count))) for prime, count in primes]
    return _rest(space, others[1], others[-1], n).times(
        Term(space.ring.one, (), factorials, tuple(powers))
    )


def _factorials(linear: Counter[Linear], n: int) -> tuple[tuple[tuple[Linear, int], ...], mpq]:
    """Factorials whose ratios give these factors, by Gauss's multiplication formula."""
    found, scale = [], mpq(1)
    while left := [form for form, count in linear.items() if count]:
        highest = max(left, key=lambda form: (gcd(*form.slope), form.slope, form.constant))
        lowest = min(form.constant for form in left if form.slope == highest.slope)
        exponent = linear[highest]
        found.append((highest, exponent))
        for form in (highest - i for i in range(highest.slope[n])):
            common = gcd(*form.slope, form.constant)
            if common == 1 and form.constant < lowest:
                raise NoClosedForm  # As for 1·4·7···(3n + 1), which is no quotient of factorials.
            primitive = Linear(tuple(a // common for a in form.slope), form.constant // common)
            linear[primitive] -= exponent
            scale /= mpq(common) ** exponent
    return tuple(found), scale


def _rest(space: Space, above: list[Poly], below: list[Poly], n: int) -> Term:
    """A rational function, and products, whose ratio gives the factors that no factorial can."""
    top, divisors, unmatched = space.ring.one, [], []
    for f in above:
        for g in below:
            ahead, behind = distance(space, f, g, n), distance(space, g, f, n)
            if ahead or behind:
                top = prod((shift(space, f, n, -i) for i in range(ahead)), start=top)
                divisors += [shift(space, g, n, -i) for i in range(behind)]
                below = without(below, [g])
                break
        else:
            unmatched.append(f)
    term, scope = Term(top, tuple(divisors)), Scope(space, space.variables)
    for inverted, side in (False, unmatched), (True, below):
        for f in side:
            factor = compose(f, {n: scope.index()})
            for part, *_ in product_over(factor, space.origin + 1, space.origin.variable(n), scope):
                term = term.times(reciprocal(part) if inverted else part)
    return term
