"""The values of a goal at some of its points. They steer the search, and prove nothing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from math import prod
from operator import mul

from gmpy2 import mpq

from combexact.algebra.linear import INDICES, Linear
from combexact.algebra.rings import Poly
from combexact.budget import tick
from combexact.errors import TooLarge, Undefined
from combexact.exact.rational import Exact, exact
from combexact.formulas.evaluate import evaluate
from combexact.kernel.identities.facts import solver_for
from combexact.kernel.identities.formulas import term_as_formula
from combexact.kernel.identities.goals import Goal
from combexact.kernel.identities.terms import Term
from combexact.sampling.sampler import Point, Sampler
from combexact.search.solving import smallest
from combexact.syntax.building import ZERO
from combexact.syntax.tree import Bracket, Compare, Node
from combexact.syntax.values import RELATIONS

# The value of each of a space's names, with 0 for the indices.
Sample = tuple[Exact, ...]
# None is for a pole, and for too much work.
Function = Callable[[Sample], Exact | None]

_NEAR, _SCATTERED, _FARTHEST = 30, 40, 24
# Along a single parameter, every near point is taken, and some beyond.
_STEPS = [way * step for way in (1, -1) for step in (*range(40), 50, 64, 90, 128)]
_MOST_WORK = 10**8


class Samples:
    def __init__(self, goal: Goal) -> None:
        self.goal, space = goal, goal.space
        used = {i for term in goal.terms for i in term.variables}
        used.update(*(form.variables for form in goal.context))
        self.parameters = [i for i in space.parameters if i in used]
        names = [*(space.names[i] for i in self.parameters), *space.generic]
        self._sampler, self.value = Sampler(names, goal.given, space.real), self.sum_of(goal.terms)

    @cached_property
    def points(self) -> list[Sample]:
        """Points of the goal at which its terms can be evaluated; maybe none."""
        goal, space, sampler = self.goal, self.goal.space, self._sampler
        center = smallest(solver_for(space, goal.context, goal.facts), space.names[INDICES:])
        found = [] if center is None else [*sampler.around(center, _NEAR)]
        if found and self.parameters and len(sampler.names) == 1:
            found += sampler.along(found[0], sampler.names, _STEPS)
        if found:
            # A goal's equations are solved already, so a draw would not repay its cost.
            found += sampler.scattered(found[0], _SCATTERED, _FARTHEST, may_draw=False)
        samples = dict.fromkeys(tuple(point.get(x, 0) for x in space.names) for point in found)
        return [point for point in samples if self.value(point) is not None]

    def allows(self, point: Sample) -> bool:
        return self._sampler.allows(self._named(point))

    def contradict(self) -> bool:
        holds = RELATIONS[self.goal.relation]
        return not all(holds(self.value(point) or 0, 0) for point in self.points)

    def has_negative_summand(self, term: Term) -> bool:
        summand = term_as_formula(replace(term, depth=0), self.goal.space, term.support)
        counted = self.sum_of([term], Bracket(Compare((summand, ZERO), ("<",))))
        return any(map(counted, self.points))

    def sum_of(self, terms: Sequence[Term], summand: Node | None = None) -> Function:
        """What the terms add up to, or what another summand would in their place."""
        supported = [replace(term, region=term.support) for term in terms]
        formulas = [(x, term_as_formula(x, self.goal.space, (), summand)) for x in supported]

        @cache
        def total(point: Sample) -> Exact | None:
            tick()
            # Outside its guard, a term's formula may have no value.
            inside = (
                formula
                for term, formula in formulas
                if all(form.has_index or at(form, point) >= 0 for form in term.region)
            )
            try:
                return sum(exact(evaluate(x, self._named(point), _MOST_WORK)) for x in inside)
            except (Undefined, TooLarge):
                return None

        return total

    def _named(self, point: Sample) -> Point:
        return dict(zip(self.goal.space.names, point, strict=True))


def moved(point: Sample, direction: Linear, times: int) -> Sample:
    steps = (*direction.slope, *[0] * (len(point) - len(direction.slope)))
    return tuple(x + times * step for x, step in zip(point, steps, strict=True))


def at(form: Linear, point: Sample) -> int:
    return int(sum(map(mul, form.slope, point), form.constant))


def polynomial_at(polynomial: Poly, point: Sample) -> Exact:
    terms = (
        prod((x**n for x, n in zip(point, degrees, strict=True) if n), start=coefficient)
        for degrees, coefficient in polynomial.items()
    )
    return sum(terms, mpq(0))
