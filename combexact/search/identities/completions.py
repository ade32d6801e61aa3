"""Bounds that complete a part of a sum to the whole, whose value may be known."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations, product

from combexact.algebra.linear import Linear, moving, region
from combexact.algebra.projection import feasible
from combexact.kernel.identities.rules import Bound, Rule
from combexact.kernel.identities.terms import Term
from combexact.search.identities.samples import Samples


def completions(samples: Samples, sums: list[Term]) -> Iterator[Rule]:
    """A partial sum is a whole sum less a tail, as in H <= 1."""
    for term in sums:
        for form in term.region:
            others = replace(term, region=tuple(f for f in term.region if f != form)).support
            tail = replace(term.scaled(-1), region=region(*others, ~form))
            reached = _ends(tail) and feasible(*samples.goal.context, *tail.region)
            if reached and _is_bound(samples, tail):
                yield Bound(tail, tail.depth)


def spreads(samples: Samples, directions: list[Linear]) -> Iterator[Rule]:
    """A term is at most the sum of its like along a line, as in h <= 1."""
    goal, j = samples.goal, samples.goal.space.origin.variable(0)
    if goal.depth or len(goal.terms) != 2:
        return
    for (large, small), direction in product(permutations(goal.terms), directions):
        along = {i: j.variable(i) + j * direction.slope[i] for i in direction.variables}
        if not small.divisors and large.substitute(moving(direction, 1)) == large:
            spread = replace(small.substitute(along).scaled(-1), depth=1)
            spread = replace(spread, region=spread.support).within(j - 1)
            if _ends(spread) and _is_bound(samples, spread):
                yield Bound(spread, spread.depth)
                return


def _ends(term: Term) -> bool:
    """Whether each index has a limit on both sides."""
    sides = ({a > 0 for form in term.region if (a := form.slope[i])} for i in range(term.depth))
    return all(len(limited) == 2 for limited in sides)


def _is_bound(samples: Samples, term: Term) -> bool:
    pairs = zip(
        *(map(f, samples.points) for f in (samples.value, samples.sum_of([term]))), strict=True
    )
    return all(x is None or bound is None or x >= bound >= 0 for x, bound in pairs)
