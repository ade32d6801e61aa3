"""Parametric integer programming: the lexicographically least solution, as linear formulas in the
parameters on each of some disjoint chambers.

The problem is that of Feautrier, "Parametric integer programming". z3 finds a point of each
chamber, and model-based projection its formulas and its bounds.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from combexact.algebra.hypotheses import Hypotheses
from combexact.algebra.polynomials import Polynomial, collected, constant
from combexact.search.solving import Finder, Finding, Point, Stuck, typical
from combexact.search.theorems.model_projection import (
    Bound,
    Projection,
    charts,
    condition,
    normal,
    solved,
)
from combexact.syntax.building import all_of, implication, precedes, times, total
from combexact.syntax.tree import Bracket, Call, Name, Node, Not, free_names, substitute

MOST_CHAMBERS = 40
Values = Mapping[str, Polynomial]


class Undecisive(Stuck):
    """The statistics do not tell which algorithm is chosen."""


def too_many() -> Stuck:
    return Stuck(f"the choice falls into more than {MOST_CHAMBERS} linear chambers")


@dataclass(frozen=True)
class Chamber:
    bounds: tuple[Bound, ...]
    values: Values


@dataclass(frozen=True)
class Problem:
    """At each point of `known`: the feasible values of the variables with the least rank.

    The solution should meet `wanted`, and not change if the names in `typical` take those values.
    """

    known: Hypotheses
    variables: tuple[str, ...]
    feasible: Node
    rank: tuple[Node, ...] = ()
    typical: Values = field(default_factory=dict)
    statistics: tuple[str, ...] = ()
    wanted: Node | None = None
    joins_ties: bool = False

    @cached_property
    def names(self) -> list[str]:
        """The parameters of the problem."""
        names = free_names(total([self.feasible, *self.rank, *self.known.premises]))
        return sorted(name for name in names - {*self.variables} if name.isidentifier())

    @cached_property
    def _rank(self) -> tuple[Node, ...]:
        return (*self.rank, *map(Name, self.variables))

    @cached_property
    def _wishes(self) -> list[Node]:
        return typical([name for name in self.names if name not in self.typical])

    def _with(self, node: Node, values: Values) -> Node:
        return substitute(node, {name: value.node for name, value in values.items()})

    def _is_no_worse(self, values: Values) -> Node:
        """Than the variables as they are."""
        rank = [self._with(x, values) for x in self._rank]
        return all_of([self._with(self.feasible, values), Not(precedes(self._rank, rank))])

    @cached_property
    def _candidates(self) -> list[Values]:
        everywhere = Finder([*self.known.premises, self.feasible])
        unserved, found = Finder([*self.known.premises, self.feasible]), list[Values]()

        def solve(point: Point) -> Finding[Values]:
            point = everywhere.lowest(point, self.variables, self._rank)
            if self.wanted and not Projection(point).holds(self.wanted):
                raise Undecisive
            return self._vertex(point)

        for values in unserved.examined(self.names, self._wishes, solve):
            if values in found or len(found) == MOST_CHAMBERS:
                raise too_many()
            found.append(values)
            unserved.add(Not(self._is_no_worse(values)))
        return found

    def _vertex(self, point: Point) -> Finding[Values]:
        """Formulas for the solution at the point, from the bounds that stop it from improving."""
        local = Projection(point, self.typical)
        local.holds(self.feasible)
        periods = charts(local, self.variables, [*map(local.form, self._rank)])
        values = {x: on_class(x, c, point[x]) for x, c in periods.items()}
        point = point | {x: point[x] // c for x, c in periods.items()}
        local = Projection(point, {**self.typical, **values})
        local.holds(self.feasible)
        rank, bounds = [*map(local.form, self._rank)], local.bounds
        left = [*self.variables]
        while left:
            options = (x for name in left for x in self._stops(local, name, rank, bounds, left))
            _, name, value = min(options, key=lambda option: option[0])
            left.remove(name)
            rank, bounds = (
                [x.substitute({name: value}) for x in forms] for forms in (rank, bounds)
            )
            values = {x: form.substitute({name: value}) for x, form in values.items()}
        return values, local.close(bounds)

    def _stops(
        self,
        local: Projection,
        name: str,
        rank: list[Polynomial],
        bounds: list[Bound],
        left: list[str],
    ) -> Iterator[tuple[tuple[int, ...], str, Polynomial]]:
        """The formulas that give the variable its value at the point, each with a cost."""
        later = Projection({**local.point, name: local.point[name] + 1})
        rise = next((x for form in rank if (x := later.value(form) - local.value(form))), 0)
        yield (2,), name, constant(local.point[name])
        for side, value in filter(None, (solved(bound, name) for bound in bounds)):
            if local.value(value) == local.point[name]:
                names = value.names
                cost = side * rise <= 0, len(names & {*left}), not names & {*self.statistics}
                yield (*cost, len(value.terms)), name, value

    @cached_property
    def chambers(self) -> tuple[Chamber, ...]:
        uncovered, found = Finder(self.known.premises), list[Chamber]()
        for local, values in uncovered.examined(self.names, self._wishes, self._winner):
            new = all_of(Not(condition(chamber.bounds)) for chamber in found)
            tiers = [outside(local, chamber.bounds) for chamber in found], local.bounds
            target = all_of([new, implication(self.feasible, self._is_no_worse(values))])
            found.append(Chamber(widest(self.known, tiers, target, self.statistics), values))
            uncovered.add(Not(condition(found[-1].bounds)))
            if len(found) > MOST_CHAMBERS:
                raise too_many()
        return tuple(found)

    def _winner(self, point: Point) -> Finding[tuple[Projection, Values]]:
        for values in self._candidates:
            local = Projection(point, self.typical)
            if local.at(values).holds(self.feasible):
                rank = [*map(local.at(values).form, self._rank)]
                if all(self._beats(local, rank, x) for x in self._candidates if x is not values):
                    return (local, values), local.close(local.bounds)
        raise Stuck("the family may have no algorithm; add a hypothesis that gives it one")

    def _beats(self, local: Projection, rank: list[Polynomial], other: Values) -> bool:
        before = len(local.bounds)
        if not local.at(other).holds(self.feasible):
            return True
        del local.bounds[before:]
        return local.no_worse(
            rank, [*map(local.at(other).form, self._rank)], {*self.statistics * self.joins_ties}
        )

    def solution(self, name: str) -> Node:
        """One formula for all the chambers."""
        forms = [(chamber.bounds, chamber.values[name]) for chamber in self.chambers]
        if forms and all(form == forms[0][1] for _, form in forms):
            return forms[0][1].node
        return total(times(Bracket(condition(xs)), form.node) for xs, form in forms if form.terms)


def on_class(name: str, period: int, value: int) -> Polynomial:
    return collected(Name(name)) * period + constant(value % period)


def outside(local: Projection, bounds: Sequence[Bound]) -> Bound:
    """A bound that holds at the point and keeps it out of the region."""
    broken = next(bound for bound in bounds if local.value(bound) < 0)
    return normal(constant(0) - broken, strict=True)


def widest(
    known: Hypotheses, tiers: Iterable[Iterable[Bound]], target: Node, variables: Iterable[str]
) -> tuple[Bound, ...]:
    """Fewer and looser bounds, within which the target still holds. The first tiers go first."""
    failing, varying = Finder([*known.premises, Not(target)]), {*variables}

    def is_enough(some: list[Bound]) -> bool:
        return failing.excludes(*(condition([bound]) for bound in some))

    def plainness(bound: Bound) -> tuple[int, ...]:
        is_linear = all(len(x) < 2 and not any(isinstance(y, Call) for y in x) for x in bound.terms)
        return is_linear, bool(bound.names & varying), -len(bound.terms)

    ordered = [bound for tier in tiers for bound in sorted(tier, key=plainness)]
    kept = [*{bound.node: bound for bound in reversed(ordered)}.values()][::-1]
    if not is_enough(kept):
        raise Undecisive
    for bound in [*kept]:
        if is_enough(fewer := [x for x in kept if x is not bound]):
            kept = fewer
    for n, bound in enumerate(kept):
        if is_enough(looser := [*kept[:n], bound + 1, *kept[n + 1 :]]):
            kept = looser
    return tuple(kept)
