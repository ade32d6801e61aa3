"""From the best algorithm of each cell to the events of choice, whose regions are nested limits."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import permutations
from typing import NamedTuple

from combexact.algebra.hypotheses import Hypotheses
from combexact.algebra.polynomials import Polynomial, collected, constant
from combexact.algebra.projection import shadows
from combexact.exact.rational import Exact, exact
from combexact.formulas.evaluate import evaluate
from combexact.kernel.theorems.cells import Cells
from combexact.kernel.theorems.choice import region
from combexact.kernel.theorems.reasons import COUNT, Event
from combexact.search.solving import Finder, Finding, Point, Stuck, typical
from combexact.search.theorems.model_projection import (
    Bound,
    Projection,
    charts,
    condition,
    floored,
    normal,
    solved,
)
from combexact.search.theorems.parametric import (
    MOST_CHAMBERS,
    Chamber,
    Problem,
    on_class,
    outside,
    too_many,
    widest,
)
from combexact.syntax.building import (
    Span,
    all_equal,
    all_of,
    any_of,
    equal,
    filled,
    fresh,
    total,
    within,
)
from combexact.syntax.tree import Call, Name, Node, Not, free_names, substitute
from combexact.syntax.values import whole


@dataclass(frozen=True)
class EventFinder:
    """`spread` names the counts whose objects each belong to one algorithm."""

    cells: Cells
    problem: Problem
    spread: tuple[str, ...] = ()

    @cached_property
    def best(self) -> dict[str, Node]:
        return {name: self.problem.solution(name) for name in self.problem.variables}

    def _local_best(self, point: Point) -> tuple[Projection, Chamber]:
        local = Projection(point, self.problem.typical)
        return local, next(
            x for x in self.problem.chambers if all(local.value(b) >= 0 for b in x.bounds)
        )

    def _cell_bounds(self, point: Point) -> list[Bound]:
        """The one run of a family is kept apart from its end, as the papers do."""
        local, runs = Projection(point), [x for x in self.cells.statistics if x.kind != COUNT]
        local.holds(self.cells.is_cell)
        if len(runs) == 1:
            local.holds(filled("x < n", x=Name(runs[0].name), n=runs[0].size))
        return local.bounds

    def _written(self, form: Polynomial) -> Node:
        """With the parameters first, as in m + d."""
        order = [*self.cells.marks.setting.declared, *sorted(form.names)]
        terms = sorted(
            form.terms.items(), key=lambda x: [*map(order.index, sorted(free_names(total(x[0]))))]
        )
        return Polynomial(dict(terms)).node

    def alike(self) -> tuple[Event, ...]:
        cells, setting, statistics = self.cells, self.cells.marks.setting, self.problem.statistics
        facts = [cells.marks.errors, cells.score]
        if setting.is_indexed:
            facts.append(Name("a"))
        known = cells.known.given(all_equal(map(Name, self.best), self.best.values()))
        uncovered, names = Finder(cells.known.premises), self.problem.names
        regions = list[_Region]()

        def examine(point: Point) -> Finding[tuple[Projection, Chamber, list[Polynomial]]]:
            local, chamber = self._local_best(point)
            forms = [*map(local.at(chamber.values).form, facts)]
            return (local, chamber, forms), local.close([*local.bounds, *chamber.bounds])

        def is_right(forms: Sequence[Polynomial]) -> Node:
            return all_equal(facts, (form.node for form in forms))

        for local, chamber, forms in uncovered.examined(names, typical(names), examine):
            target = all_of([is_right(forms), *(Not(condition(x.bounds)) for x in regions)])
            inside = self._cell_bounds({**local.point})
            tiers = [outside(local, x.bounds) for x in regions], local.bounds, chamber.bounds
            bounds = widest(known.given(condition(inside)), tiers, target, statistics)
            regions.append(_Region([*bounds, *inside], inside, forms))
            uncovered.add(Not(condition(regions[-1].bounds)))
            if len(regions) > MOST_CHAMBERS:
                raise too_many()
        return self._in_order(map(self._event_of, _joined(known, regions, is_right)))

    def _event_of(self, cells: "_Region") -> Event:
        used = frozenset[str]().union(*(form.names for form in cells.forms))
        order = sorted(self.problem.statistics, key=partial(self._place, used))
        when, spans = _nested(self.cells.marks.setting.known, cells.bounds, order)
        errors, train_errors, *algorithm = map(self._written, cells.forms)
        return Event(spans, errors, train_errors, when=when, algorithm=tuple(algorithm))

    def _place(self, used: frozenset[str], name: str) -> bool:
        """What the others fix goes last, and so do the runs that can be summed at once."""
        is_run = any(
            statistic.name == name and statistic.kind != COUNT
            for statistic in self.cells.statistics
        )
        return name in self.problem.typical or (is_run and name not in used)

    def shared(self) -> tuple[Event, ...]:
        cells, names = self.cells, [*self.problem.names, *self.problem.variables]
        ties = all_of([cells.marks.is_algorithm, equal(cells.score, self._least)])
        unlisted, events = Finder([*cells.known.premises, ties]), list[Event]()

        def examine(point: Point) -> Finding[Point]:
            local, chamber = self._local_best(point)
            local.form(cells.marks.errors)
            local.holds(cells.marks.is_algorithm)
            return point, local.close([*local.bounds, *chamber.bounds])

        for point in unlisted.examined(names, typical(names), examine):
            events.append(self._members(point, all_of(Not(self._lists(x)) for x in events)))
            unlisted.add(Not(self._lists(events[-1])))
            if len(events) > MOST_CHAMBERS:
                raise too_many()
        return self._in_order(events)

    def _in_order(self, events: Iterable[Event]) -> tuple[Event, ...]:
        """By the first algorithm of each, at large and unequal parameters."""
        names = self.cells.marks.setting.parameters

        def place(event: Event) -> list[Exact]:
            scope = {name: 20 + n for n, name in enumerate(names)} | {"L": 1000, "l": 500}
            for name, low, _ in (*event.cells, *event.each):
                scope[name] = whole(evaluate(low, scope), "a limit")
            facts = (*event.algorithm[:1], event.train_errors, event.errors)
            return [exact(evaluate(x, scope)) for x in facts]

        return tuple(sorted(events, key=place))

    @cached_property
    def _least(self) -> Node:
        return substitute(self.cells.score, self.best)

    def _lists(self, event: Event) -> Node:
        named = all_equal(map(Name, self.problem.variables), event.algorithm)
        values = {span.name: x for span, x in zip(event.each, event.indices, strict=True)}
        return substitute(all_of([region(event), within(event.each), named]), values)

    @cached_property
    def _indices(self) -> dict[str, str]:
        """A name for the index that stands for each variable."""
        marks, names = self.cells.marks, dict[str, str]()
        taken = {"l", "k", *self.problem.statistics, *marks.variables, *marks.setting.declared}
        for n, variable in enumerate(marks.variables, 1):
            wanted = [f"d{n}", f"b{n}"] if len(marks.variables) > 1 else ["d", "b", "c"]
            names[variable] = fresh(wanted, taken | {*names.values()})
        return names

    def _members(self, point: Point, new: Node) -> Event:
        """The unlisted algorithms around that of the point which tie with the best."""
        cells, marks, indices = self.cells, self.cells.marks, self._indices
        local = Projection(point, self.problem.typical)
        periods = charts(local, [*indices], [local.form(cells.score), local.form(marks.errors)])
        values = {x: on_class(indices[x], c, point[x]) for x, c in periods.items()}
        inverse = {
            indices[x]: floored(collected(filled("x/c", x=Name(x), c=c)))
            for x, c in periods.items()
        }
        point = point | {indices[x]: point[x] // c for x, c in periods.items()}
        local, chamber = self._local_best(point)
        least, own = local.at(chamber.values).form(cells.score), local.at(values)
        errors, score = own.form(marks.errors), own.form(cells.score)
        own.holds(marks.is_algorithm)
        own.compare(score - least, "==")
        counts = [x for x in cells.blocks if x.statistic.name in self.spread]
        suits = {x: filled("e >= 1 and n >= 1", e=x.marked, n=x.suitable) for x in counts}
        spread = next((x for x in counts if own.holds(suits[x])), None)
        name = spread.statistic.name if spread else ""
        marked = [cells.is_exact(but=name), *([suits[spread]] if spread else [])]
        same = all_equal([marks.errors, cells.score, self._least], (errors.node, *[score.node] * 2))
        unlisted, limits = Projection(point, {**local.values, **values}), Projection(point, values)
        unlisted.holds(new)
        limits.holds(within(marks.limits))
        inside = [*self._cell_bounds(point), *limits.bounds]
        being = all_equal(map(Name, values), (x.node for x in values.values()))
        known, statistics = cells.known.given(being, condition(inside)), self.problem.statistics
        target = all_of([marks.is_algorithm, new, same, *marked])
        tiers = unlisted.bounds, local.bounds, chamber.bounds
        bounds = [*widest(known, tiers, target, [*statistics, *inverse]), *inside]
        for index in [*inverse]:
            if equation := _equation(marks.setting.known, bounds, index):
                change, _ = {index: equation}, inverse.pop(index)
            else:
                shift = _shift(errors, index, {*statistics, *inverse})
                shift = shift if local.value(shift) <= point[index] else constant(0)
                change, inverse[index] = (
                    {index: collected(Name(index)) + shift},
                    inverse[index] - shift,
                )
            bounds = [normal(bound.substitute(change)) for bound in bounds]
            errors, score = errors.substitute(change), score.substitute(change)
            values = {x: value.substitute(change) for x, value in values.items()}
        last = local.at(values).form(spread.part.stop).names if spread else frozenset()
        order = sorted(inverse, key=lambda index: index in last)
        outer = sorted(statistics, key=lambda statistic: statistic in self.problem.typical)
        when, spans = _nested(marks.setting.known, bounds, [*outer, *order])
        return Event(
            cells=spans[: len(statistics)],
            errors=self._written(errors),
            train_errors=self._written(score),
            when=when,
            algorithm=tuple(map(self._written, values.values())),
            each=spans[len(statistics) :],
            indices=tuple(inverse[index].node for index in order),
            spread=name,
        )


class _Region(NamedTuple):
    """`inside` are the bounds that keep it within the cells, and `forms` describe its algorithm."""

    bounds: Sequence[Bound]
    inside: Sequence[Bound]
    forms: Sequence[Polynomial]


def _joined(
    known: Hypotheses, regions: list[_Region], is_right: Callable[[Sequence[Polynomial]], Node]
) -> list[_Region]:
    """With each two in one, where the same forms serve them and their union is convex."""
    points = Finder(known.premises)
    for one, other in permutations(regions, 2):
        first, second = condition(one.bounds), condition(other.bounds)
        if one.inside != other.inside or not points.excludes(second, Not(is_right(one.forms))):
            continue
        union, bounds = any_of([first, second]), [*one.bounds, *other.bounds]
        hull = [x for x in bounds if points.excludes(union, Not(condition([x])))]
        if points.excludes(condition(hull), Not(union)):
            rest = [x for x in regions if x is not one and x is not other]
            return _joined(known, [one._replace(bounds=hull), *rest], is_right)
    return regions


def _shift(errors: Polynomial, index: str, varying: set[str]) -> Polynomial:
    """What makes the index count the errors from 0, as d does in m + d."""
    slope, rest = errors.apart(Name(index))
    if (step := slope.value) is None or step <= 0:
        return constant(0)
    terms = ((x, c) for x, c in rest.terms.items() if (c < 0 or not x) and c % step == 0)
    shift = Polynomial({x: -c // step for x, c in terms})
    return constant(0) if shift.names & varying else shift


def _equation(known: Hypotheses, bounds: Sequence[Bound], name: str) -> Polynomial | None:
    """The name's only value within the bounds, if one of them gives it."""
    inside = Finder([*known.premises, condition(bounds)])
    values = (value for _, value in filter(None, (solved(bound, name) for bound in bounds)))
    for value in sorted(values, key=lambda value: len(value.terms)):
        if inside.excludes(filled("x != y", x=Name(name), y=value.node)):
            return value
    return None


def _nested(
    known: Hypotheses, bounds: Sequence[Bound], names: Sequence[str]
) -> tuple[Node, tuple[Span, ...]]:
    """The bounds as limits for the names in turn, and a condition for what limits cannot say."""

    def is_limit(bound: Bound) -> bool:
        return all(solved(bound, name) for name in [x for x in names if x in bound.names][-1:])

    left, ready = [*filter(is_limit, bounds)], list[Bound]()
    for n, name in reversed([*enumerate(names)]):
        outer = [x for x in left if not x.names & {*names[n + 1 :]}]
        own, left = (
            [x for x in left if name in x.names],
            [x for x in left if name not in x.names],
        )
        if (value := _equation(known, outer, name)) is not None:
            left += [normal(bound.substitute({name: value})) for bound in own]
            own = [(collected(Name(name)) - value) * sign for sign in (1, -1)]
        else:
            implied = map(normal, shadows(own, partial(_slope, name)))
            left += [x for x in implied if all(solved(x, y) for y in x.names & {*names})]
        ready += own
    needed = _needed(known, left)
    spans = _limits(known.given(condition(needed)), ready, names)
    needed += [bound for bound in bounds if not is_limit(bound)]
    return condition(_needed(known.given(within(spans)), needed)), spans


def _slope(name: str, bound: Bound) -> Exact:
    return bound.slope(name) or 0


def _needed(known: Hypotheses, bounds: Iterable[Bound]) -> list[Bound]:
    """Without those that the others imply."""
    points, kept = Finder(known.premises), [*{bound.node: bound for bound in bounds}.values()]
    for bound in sorted(kept, key=lambda bound: -len(bound.terms)):
        others = [x for x in kept if x is not bound]
        if points.excludes(*(condition([x]) for x in others), Not(condition([bound]))):
            kept = others
    return kept


def _limits(known: Hypotheses, bounds: Sequence[Bound], names: Sequence[str]) -> tuple[Span, ...]:
    spans: list[Span] = []
    for n, name in enumerate(names):
        own = [x for x in bounds if name in x.names and not x.names & {*names[n + 1 :]}]
        ends = [solved(bound, name) for bound in _needed(known.given(within(spans)), own)]
        lows, highs = ([x[1].node for x in ends if x and x[0] == side] for side in (1, -1))
        if None in ends or not (lows and highs):
            raise Stuck(f"the limits of {name} are not linear")
        limits = (Call(f, (*xs,)) if xs[1:] else xs[0] for f, xs in (("max", lows), ("min", highs)))
        spans.append(Span(name, *limits))
    return tuple(spans)
