"""The least solution of a problem with parameters, as linear formulas on disjoint regions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from combexact.kernel.theorems.arithmetic import Known
from combexact.kernel.theorems.building import (
    Collected,
    all_of,
    collected,
    constant,
    implication,
    precedes,
    times,
    total,
)
from combexact.search.identities.strategy import Stuck
from combexact.search.theorems.local_projection import (
    ONE,
    Bound,
    Near,
    charts,
    condition,
    names_in,
    normal,
    solved,
)
from combexact.search.theorems.solving import Finding, Point, Solver, typical
from combexact.syntax.tree import Bracket, Call, Name, Node, Not, free_names, substitute

MOST_PIECES = 40
Values = Mapping[str, Collected]


class Undecisive(Stuck):
    """The looks do not tell which algorithm is chosen."""


def too_many() -> Stuck:
    return Stuck(f"the choice falls into more than {MOST_PIECES} linear pieces")


@dataclass(frozen=True)
class Piece:
    bounds: tuple[Bound, ...]
    values: Values


@dataclass(frozen=True)
class Problem:
    """At each point of `known`: the feasible values of the variables with the least rank.

    The solution should meet `wanted`, and not change if the names in `typical` take those values.
    """

    known: Known
    variables: tuple[str, ...]
    feasible: Node
    rank: tuple[Node, ...] = ()
    typical: Values = field(default_factory=dict)
    looks: tuple[str, ...] = ()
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
        everywhere = Solver([*self.known.premises, self.feasible])
        unserved, found = Solver([*self.known.premises, self.feasible]), list[Values]()

        def solve(point: Point) -> Finding[Values]:
            point = everywhere.lowest(point, self.variables, self._rank)
            if self.wanted and not Near(point).holds(self.wanted):
                raise Undecisive
            return self._vertex(point)

        for values in unserved.examined(self.names, self._wishes, solve):
            if values in found or len(found) == MOST_PIECES:
                raise too_many()
            found.append(values)
            unserved.add(Not(self._is_no_worse(values)))
        return found

    def _vertex(self, point: Point) -> Finding[Values]:
        """Formulas for the solution at the point, from the bounds that stop it from improving."""
        near = Near(point, self.typical)
        near.holds(self.feasible)
        periods = charts(near, self.variables, [*map(near.form, self._rank)])
        values = {x: on_class(x, c, point[x]) for x, c in periods.items()}
        point = point | {x: point[x] // c for x, c in periods.items()}
        near = Near(point, {**self.typical, **values})
        near.holds(self.feasible)
        rank, bounds = [*map(near.form, self._rank)], near.bounds
        left = [*self.variables]
        while left:
            options = (x for name in left for x in self._stops(near, name, rank, bounds, left))
            _, name, value = min(options, key=lambda option: option[0])
            left.remove(name)
            rank, bounds = ([put(x, {name: value}) for x in forms] for forms in (rank, bounds))
            values = {x: put(form, {name: value}) for x, form in values.items()}
        return values, near.close(bounds)

    def _stops(
        self, near: Near, name: str, rank: list[Collected], bounds: list[Bound], left: list[str]
    ) -> Iterator[tuple[tuple[int, ...], str, Collected]]:
        """The formulas that give the variable its value at the point, each with a cost."""
        later = Near({**near.point, name: near.point[name] + 1})
        rise = next((x for form in rank if (x := later.value(form) - near.value(form))), 0)
        yield (2,), name, constant(near.point[name])
        for side, value in filter(None, (solved(bound, name) for bound in bounds)):
            if near.value(value) == near.point[name]:
                names = names_in(value)
                cost = side * rise <= 0, len(names & {*left}), not names & {*self.looks}
                yield (*cost, len(value.terms)), name, value

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        uncovered, found = Solver(self.known.premises), list[Piece]()
        for near, values in uncovered.examined(self.names, self._wishes, self._winner):
            new = all_of(Not(condition(piece.bounds)) for piece in found)
            tiers = [outside(near, piece.bounds) for piece in found], near.bounds
            target = all_of([new, implication(self.feasible, self._is_no_worse(values))])
            found.append(Piece(widest(self.known, tiers, target, self.looks), values))
            uncovered.add(Not(condition(found[-1].bounds)))
            if len(found) > MOST_PIECES:
                raise too_many()
        return tuple(found)

    def _winner(self, point: Point) -> Finding[tuple[Near, Values]]:
        for values in self._candidates:
            near = Near(point, self.typical)
            if near.at(values).holds(self.feasible):
                rank = [*map(near.at(values).form, self._rank)]
                if all(self._beats(near, rank, x) for x in self._candidates if x is not values):
                    return (near, values), near.close(near.bounds)
        raise Stuck("the family may have no algorithm; add a hypothesis that gives it one")

    def _beats(self, near: Near, rank: list[Collected], other: Values) -> bool:
        before = len(near.bounds)
        if not near.at(other).holds(self.feasible):
            return True
        del near.bounds[before:]
        return near.no_worse(
            rank, [*map(near.at(other).form, self._rank)], {*self.looks * self.joins_ties}
        )

    def solution(self, name: str) -> Node:
        """One formula for all the pieces."""
        forms = [(piece.bounds, piece.values[name]) for piece in self.pieces]
        if forms and all(form == forms[0][1] for _, form in forms):
            return forms[0][1].node
        return total(times(Bracket(condition(xs)), form.node) for xs, form in forms if form.terms)


def on_class(name: str, period: int, value: int) -> Collected:
    return collected(Name(name)) * constant(period) + constant(value % period)


def put(form: Collected, values: Values) -> Collected:
    return collected(substitute(form.node, {name: x.node for name, x in values.items()}))


def outside(near: Near, bounds: Sequence[Bound]) -> Bound:
    """A bound that holds at the point and keeps it out of the region."""
    broken = next(bound for bound in bounds if near.value(bound) < 0)
    return normal(constant(0) - broken, strict=True)


def widest(
    known: Known, tiers: Iterable[Iterable[Bound]], target: Node, variables: Iterable[str]
) -> tuple[Bound, ...]:
    """Fewer and looser bounds, within which the target still holds. The first tiers go first."""
    failing, varying = Solver([*known.premises, Not(target)]), {*variables}

    def is_enough(some: list[Bound]) -> bool:
        return failing.excludes(condition([bound]) for bound in some)

    def plainness(bound: Bound) -> tuple[int, ...]:
        is_linear = all(len(x) < 2 and not any(isinstance(y, Call) for y in x) for x in bound.terms)
        return is_linear, bool(names_in(bound) & varying), -len(bound.terms)

    ordered = [bound for tier in tiers for bound in sorted(tier, key=plainness)]
    kept = [*{bound.node: bound for bound in reversed(ordered)}.values()][::-1]
    if not is_enough(kept):
        raise Undecisive
    for bound in [*kept]:
        if is_enough(fewer := [x for x in kept if x is not bound]):
            kept = fewer
    for n, bound in enumerate(kept):
        if is_enough(looser := [*kept[:n], bound + ONE, *kept[n + 1 :]]):
            kept = looser
    return tuple(kept)
