"""The values of a goal at some of its points. They steer the search, and prove nothing."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice, product
from math import factorial, prod
from operator import mul
from random import Random

from gmpy2 import mpq

from combexact.algebra.linear import INDICES, Linear, Region, region
from combexact.algebra.projection import projected
from combexact.algebra.rings import Poly
from combexact.budget import tick
from combexact.exact.rational import Exact
from combexact.formulas.evaluate import evaluate
from combexact.kernel.identities.facts import solver_for
from combexact.kernel.identities.goals import Goal
from combexact.kernel.identities.terms import Term
from combexact.search.identities.points import around
from combexact.search.solving import smallest
from combexact.syntax.values import RELATIONS

# The value of each of a space's names, with 0 for the indices.
Sample = tuple[Exact, ...]

_NEAR, _WALKED, _STEPS, _REACH = 30, 40, 500, 24
# Along a single parameter, every point is taken up to here, and some beyond.
_DENSE, _FAR = 40, (50, 64, 90, 128)
_LARGEST_ARGUMENT, _LONGEST_SUM = 3000, 400
# At a pole, at a factorial of a negative number, and where the work is too much.
NO_VALUE = (ZeroDivisionError, ValueError, OverflowError)


class Samples:
    def __init__(self, goal: Goal) -> None:
        self.goal, self._values = goal, dict[Sample, Exact | None]()
        used = {i for term in goal.terms for i in term.variables}
        used.update(*(form.variables for form in goal.context))
        self.parameters = [i for i in goal.space.parameters if i in used]

    @cached_property
    def points(self) -> list[Sample]:
        """Points of the goal at which its terms can be evaluated; maybe none."""
        goal, space = self.goal, self.goal.space
        center = smallest(solver_for(space, goal.context, goal.facts), space.names[INDICES:])
        if center is None:
            return []
        names = [*(space.names[i] for i in self.parameters), *space.generic]
        near = (
            (0,) * INDICES + tuple(point[name] for name in space.names[INDICES:])
            for point in islice(around(center, names, space.real), 10 * _NEAR)
        )
        found = list(islice(filter(self.allows, near), _NEAR))
        if found and names:
            found += self._line(found[0]) if len(names) == 1 else ()
            found += self._walk(found[0], list(map(space.names.index, names)))
        return [point for point in dict.fromkeys(found) if self.value(point) is not None]

    def allows(self, point: Sample) -> bool:
        inside = all(at(form, point) >= 0 for form in self.goal.context)
        scope = dict(zip(self.goal.space.names, point, strict=True))
        return inside and all(evaluate(fact, scope) for fact in self.goal.facts)

    def value(self, point: Sample) -> Exact | None:
        """The sum of the terms, unless one has a pole there or is too large."""
        if point not in self._values:
            self._values[point] = total(self.goal.terms, point)
        return self._values[point]

    def contradict(self) -> bool:
        holds = RELATIONS[self.goal.relation]
        return not all(holds(self.value(point) or 0, 0) for point in self.points)

    def _line(self, start: Sample) -> Iterator[Sample]:
        for position, way, step in product(self.parameters, (1, -1), (*range(_DENSE), *_FAR)):
            if self.allows(
                point := moved(start, self.goal.space.origin.variable(position), way * step)
            ):
                yield point

    def _walk(self, start: Sample, moving: Sequence[int]) -> Iterator[Sample]:
        generator, space, here, taken = Random(0), self.goal.space, start, 0
        for _ in range(_STEPS):
            there, size = list(here), generator.choice([1, 1, 2, 5])
            for i in moving:
                if i in space.parameters:
                    there[i] += size * generator.choice([-1, 0, 0, 1, 1])
                elif generator.random() < 0.5:
                    scale = generator.choice([1, 3, 7, 29])
                    there[i] = generator.choice([0, start[i]]) + mpq(
                        generator.randint(-9, 9), scale
                    )
            near = all(abs(mpq(there[i] - start[i])) <= _REACH for i in self.parameters)
            if near and self.allows(tuple(there)):
                here, taken = tuple(there), taken + 1
                yield here
                if taken == _WALKED:
                    return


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


def total(terms: Sequence[Term], point: Sample) -> Exact | None:
    tick()
    with suppress(*NO_VALUE):
        return sum((x for term in terms for x in summands(term, point)), mpq(0))
    return None


def summands(term: Term, point: Sample) -> Iterator[Exact]:
    """Those that are not 0 by a reciprocal factorial. It may raise one of `NO_VALUE`."""
    inside = list(islice(_indices(term.support, term.depth, point), _LONGEST_SUM))
    if len(inside) == _LONGEST_SUM:
        raise OverflowError
    for here in inside:
        value = mpq(polynomial_at(term.top, here))
        for divisor in term.divisors:
            value /= polynomial_at(divisor, here)
        for form, exponent in term.factorials:
            value *= mpq(factorial(_modest(form, here))) ** exponent
        for base, form in term.powers:
            value *= mpq(polynomial_at(base, here)) ** _modest(form, here)
        for p, form, exponent in term.products:
            count = _modest(form, here)
            for t in range(min(count, 0), max(count, 0)):
                value *= mpq(polynomial_at(p, (t, *here[1:]))) ** (
                    exponent if count > 0 else -exponent
                )
        yield value


def _modest(form: Linear, point: Sample) -> int:
    if abs(value := at(form, point)) > _LARGEST_ARGUMENT:
        raise OverflowError
    return value


def _indices(forms: Region, depth: int, point: Sample) -> Iterator[Sample]:
    """The point with each value of the first indices that the region allows."""
    if not depth:
        yield from [point] * all(at(form, point) >= 0 for form in forms)
        return
    i = depth - 1
    lower, upper = ([f for f in forms if f.slope[i] * sign > 0] for sign in (1, -1))
    for outer in _indices(projected(forms, [i], region)[0], i, point):
        low = max(-(at(f, outer) // f.slope[i]) for f in lower)
        high = min(at(f, outer) // -f.slope[i] for f in upper)
        yield from ((*outer[:i], j, *outer[i + 1 :]) for j in range(low, high + 1))
