"""Solving a recurrence for the terms of a goal, by variation of constants.

With a solution h of the homogeneous recurrence of order 1, F(n) = Σ h(n)/h(t)·g(t) over t <= n.
Here g is F itself where a line enters the context, and elsewhere the right side. A longer
recurrence loses one order for each hypergeometric solution: Abramov and Petkovšek, "D'Alembertian
solutions of linear differential and difference equations".
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from math import prod

from combexact.algebra.linear import INDICES, Linear, Region, moving, region, zero
from combexact.algebra.projection import essential, feasible, implies
from combexact.algebra.rings import Poly, compose, factors
from combexact.kernel.identities.goals import Goal, simplify_goal
from combexact.kernel.identities.terms import Term, tidy
from combexact.search.identities.telescoping import shift
from combexact.search.sums.hypergeometric import NoClosedForm, hypergeometric_ratio, with_ratio

# Gives the terms of a goal with fewer indices, or raises `NoClosedForm`.
Close = Callable[[Goal], list[Term]]


def applied(goal: Goal, coefficients: Sequence[Poly], direction: Linear) -> Goal:
    """Σ coefficients[i]·(the terms, i steps back), where all those points are in the context."""
    order = len(coefficients) - 1
    inner = (form - order * max(form.along(direction), 0) for form in goal.context)
    terms = (
        term.substitute(moving(direction, -i)).scaled(coefficient)
        for i, coefficient in enumerate(coefficients)
        for term in goal.terms
    )
    return replace(goal, context=region(*inner), terms=tuple(terms))


def solved(
    goal: Goal, a: Sequence[Poly], right: Sequence[Term], n: int, start: Close, finish: Close
) -> list[Term]:
    """The goal's terms, for which Σ a_i·F(n - i) is `right`. `start` closes the initial values."""
    space, axis = goal.space, goal.space.origin.variable(n)
    if len(a) == 2:
        return _first_order(goal, -a[1], a[0], right, n, start, finish)
    up, down = hypergeometric_ratio(space, a, n)
    # G(n) = down·F(n) - up·F(n - 1) has a shorter recurrence, whose weights are b_i/Π downs[:i+1].
    downs = [shift(space, down, n, -i) for i in range(len(a) - 1)]
    b = [a[0]]
    for i in range(1, len(downs)):
        b.append(prod(downs[:i], start=a[i]) + b[-1] * shift(space, up, n, 1 - i))
    b = [prod(downs[i + 1 :], start=weight) for i, weight in enumerate(b)]
    right = [term.scaled(prod(downs, start=space.ring.one)) for term in right]
    common = b[0]
    for polynomial in [*b[1:], *(term.top for term in right)]:
        common = common.gcd(polynomial)
    b = [weight.quo(common) for weight in b]
    right = [replace(term, top=term.top.quo(common)) for term in right]
    shorter = solved(applied(goal, [down, -up], axis), b, right, n, start, finish)
    return _first_order(goal, up, down, shorter, n, start, finish)


def _first_order(
    goal: Goal,
    up: Poly,
    down: Poly,
    right: Sequence[Term],
    n: int,
    start: Close,
    finish: Close,
) -> list[Term]:
    space, found = goal.space, list[Term]()
    h = with_ratio(space, up, down, n)
    poles = [pair[0] for pair in map(space.cleared, factors(down)) if pair]
    fixed = [form for form in poles if not form.slope[n] and feasible(*goal.context, *zero(form))]
    cuts = [form for form, _ in h.factorials]
    # A pole that moves with n is cut so that a line enters a chamber there.
    cuts += [form if form.slope[n] > 0 else -form for form in poles if form.slope[n]]
    fixed += _zeros_at_entries(goal, h, [*goal.context, *cuts], n)
    cuts += [form - i for form in fixed for i in (0, 1)]
    for chamber in _chambers(goal.context, cuts):
        inside = replace(goal, context=chamber)
        if any(implies(chamber, form) and implies(chamber, -form) for form in fixed):
            found += [term.within(*chamber) for term in start(simplify_goal(inside))]
            continue
        steps, inner = [], list[Linear]()
        for form in chamber:
            for value in range(form.slope[n]):
                entry = inside.assuming(*zero(form - value), *inner)
                if feasible(*entry.context):
                    steps += [term.within(*entry.assumed) for term in start(simplify_goal(entry))]
            inner += [form - form.slope[n]] * (form.slope[n] > 0)
        steps += [replace(term, divisors=(*term.divisors, down)).within(*inner) for term in right]
        sums = (_carried(step.within(*chamber), _signed(h, chamber), n) for step in steps)
        total = simplify_goal(replace(inside, terms=tuple(sums)))
        found += [term.within(*chamber) for term in finish(total)]
    return found


def _zeros_at_entries(goal: Goal, h: Term, walls: list[Linear], n: int) -> list[Linear]:
    """Hyperplanes on which the solution h is 0 where a line enters, so that it carries nothing."""
    entries = (wall if wall.slope[n] > 0 else ~wall for wall in walls if abs(wall.slope[n]) == 1)
    values = (compose(h.top, {n: entry.solve(n)}) for entry in entries)
    linear = (goal.space.cleared(f) for value in values if value for f in factors(value))
    return [form for form, _ in filter(None, linear) if feasible(*goal.context, *zero(form))]


def _chambers(context: Region, cuts: Iterable[Linear]) -> Iterator[Region]:
    """The parts of the context in each of which every cut keeps its sign."""
    parts = [context] * feasible(*context)
    for cut in dict.fromkeys(cuts):
        parts = [(*p, side) for p in parts for side in (cut, ~cut) if feasible(*p, side)]
    return (essential(region(*part)) for part in parts)


def _signed(h: Term, chamber: Region) -> Term:
    """Where x < 0, the ratio of x! is that of (-1)^x/(-x - 1)!."""
    negative = [(form, e) for form, e in h.factorials if not implies(chamber, form)]
    factorials = [(~form, -e) if (form, e) in negative else (form, e) for form, e in h.factorials]
    signs = [(-h.top.ring.one, form * e) for form, e in negative]
    return replace(h, factorials=tuple(factorials), powers=(*h.powers, *signs))


def _carried(step: Term, h: Term, n: int) -> Term:
    """The sum of h(n)/h(t)·step(t) over t <= n."""
    if step.depth == INDICES:
        raise NoClosedForm
    inverse = Term(
        prod(h.divisors, start=h.top.ring.one),
        (h.top,),
        tuple((form, -exponent) for form, exponent in h.factorials),
        tuple((base, -form) for base, form in h.powers),
        products=tuple(replace(x, exponent=-x.exponent) for x in h.products),
    )
    t, axis = step.region[0].variable(step.depth), step.region[0].variable(n)
    summand = tidy(step.times(inverse)).substitute({n: t}).times(h)
    return replace(summand.within(axis - t), depth=step.depth + 1)
