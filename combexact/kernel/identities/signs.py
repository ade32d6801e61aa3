"""Showing the sign of a polynomial or a term, at the values that real names really take."""

from collections.abc import Iterable, Sequence
from itertools import product
from math import prod

from combexact.algebra.linear import INDICES, Linear, Region, region
from combexact.algebra.projection import feasible, implies
from combexact.algebra.rings import Poly, compose, distinct, factors, without
from combexact.kernel.identities.facts import multiple, solver_for
from combexact.kernel.identities.goals import Goal
from combexact.kernel.identities.space import Space
from combexact.kernel.identities.terms import Term
from combexact.syntax.building import ZERO, filled
from combexact.syntax.tree import Compare, Mul, Node, Not, Number

_MOST_PARITIES = 8


class Points:
    """The integer points of a region, with the values of generic names that the facts allow.

    Each method answers True only if that is certain.
    """

    def __init__(self, space: Space, where: Region, facts: Sequence[Node]) -> None:
        self.space, self.where, self.facts = space, region(*where), facts

    def within(self, *forms: Linear) -> "Points":
        return Points(self.space, (*self.where, *forms), self.facts)

    def are_none(self) -> bool:
        return not feasible(*self.where) or (bool(self.facts) and self.nonnegative([], sign=-1))

    def satisfy(self, fact: Node) -> bool:
        return fact in self.facts or self._exclude(Not(fact))

    def nonzero(self, polynomial: Poly) -> bool:
        return self.nonnegative([polynomial, polynomial], strict=True)

    def nonnegative(self, polynomials: Iterable[Poly], strict: bool = False, sign: int = 1) -> bool:
        """Whether the sign times their product is at least 0, or above 0 if `strict`."""
        polynomials = list(polynomials)
        if not all(polynomials):
            return not strict
        sign *= prod(1 if polynomial.LC > 0 else -1 for polynomial in polynomials)
        every, open_factors = [f for p in polynomials for f in factors(p)], []
        for factor in distinct(every):
            count = 2 - every.count(factor) % 2
            if known := self._linear_sign(factor, 1):
                sign *= known**count
            else:
                open_factors += [factor] * count
        odd = [factor for factor in open_factors if open_factors.count(factor) == 1]
        if sign * prod(self._linear_sign(f, 0) for f in odd) > 0 and not (strict and open_factors):
            return True
        return self._by_z3(open_factors, strict, sign)

    def _linear_sign(self, polynomial: Poly, margin: int) -> int:
        """1 or -1 if the polynomial is a form that keeps so far to that side of 0, or else 0."""
        if linear := self.space.cleared(polynomial):
            return next((s for s in (1, -1) if implies(self.where, linear[0] * s - margin)), 0)
        return 0

    def _by_z3(self, parts: list[Poly], strict: bool, sign: int) -> bool:
        value = Mul((Number(sign), *(multiple(part, self.space) for part in parts)))
        # A form has whole values, also where its variables are taken for reals.
        wholes = (multiple(part, self.space) for part in parts if self.space.cleared(part))
        gaps = (filled("x <= -1 or x == 0 or x >= 1", x=whole) for whole in wholes)
        return self._exclude(Compare((value, ZERO), ("<=" if strict else "<",)), *gaps)

    def _exclude(self, *conditions: Node) -> bool:
        facts = (*self.facts, *conditions)
        return any(solver_for(self.space, self.where, facts, x).excludes() for x in (True, False))


def points_of(goal: Goal) -> Points:
    return Points(goal.space, goal.context, goal.facts)


def has_its_sign(goal: Goal) -> bool:
    """Whether no summand is negative, and one term is positive throughout if the goal is strict."""
    points = points_of(goal)
    if not all(_nonnegative(term, points.within(*term.support), False) for term in goal.terms):
        return False
    if goal.relation == ">=":
        return True
    everywhere = (
        term
        for term in goal.terms
        if not term.depth and all(points.within(~form).are_none() for form in term.support)
    )
    return any(_nonnegative(term, points, True) for term in everywhere) or points.are_none()


def _nonnegative(term: Term, points: Points, strict: bool) -> bool:
    """Whether each summand has a value, and that sign. Its factorials are positive."""
    space, divisors, signed = points.space, list(term.divisors), []
    for base, form in term.powers:
        # x**n/x is x**(n - 1), which may have a value at x = 0.
        form -= divisors.count(base)
        divisors = without(divisors, [base] * len(divisors))
        may_be_zero = not strict and implies(points.where, form)
        if space.has_generic(base) and not (may_be_zero or points.nonzero(base)):
            return False
        if not points.nonnegative([base]):
            signed.append((base, form))
    if not all(points.nonzero(d) for d in distinct(divisors) if space.has_generic(d)):
        return False
    if not all(_positive_product(p, form, term.depth, points) for p, form, _ in term.products):
        return False
    forms = [form for _, form in signed]
    varying = sorted({i for form in forms for i in form.variables if form.slope[i] % 2})
    if len(varying) > _MOST_PARITIES:
        return False
    parities = {
        tuple(
            (f.constant + sum(f.slope[i] * r for i, r in zip(varying, rs, strict=True))) % 2
            for f in forms
        )
        for rs in product((0, 1), repeat=len(varying))
    }
    odd_bases = (
        [base for (base, _), r in zip(signed, rs, strict=True) if r] for rs in sorted(parities)
    )
    return all(points.nonnegative([term.top, *divisors, *odd], strict) for odd in odd_bases)


def _positive_product(factor: Poly, count: Linear, depth: int, points: Points) -> bool:
    if depth >= INDICES or not implies(points.where, count):
        return False
    t = count.variable(depth)
    return points.within(t, count - t - 1).nonnegative([compose(factor, {0: t})], strict=True)
