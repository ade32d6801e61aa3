"""A law's events as the cases of a paper's proof: who is chosen, and which objects lie where.

An event is cut wherever a run may reach the end of its objects, so that no case has a bracket.
Nothing here is trusted: the kernel checks the condition that each case states.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

from combexact.algebra.hypotheses import Hypotheses, cleaned
from combexact.algebra.polynomials import collect, collected, nonnegative_forms
from combexact.kernel.theorems.choice import Choice
from combexact.kernel.theorems.family import marked
from combexact.kernel.theorems.reasons import COUNT, TEST_RUN, Event, Statistic
from combexact.syntax.building import (
    ONE,
    TRUE,
    ZERO,
    Span,
    equal,
    filled,
    times,
    total,
    within,
)
from combexact.syntax.tree import (
    OPPOSITE,
    Call,
    Compare,
    Name,
    Neg,
    Node,
    Not,
    conjuncts,
    free_names,
    substitute,
)
from combexact.wording.objects import Objects

TRAIN, TEST = Name("X"), Name("Xbar")


class Unsuited(Exception):
    """Some choice is not settled by a few objects that lie in a given set."""


class Placement(NamedTuple):
    """`many` of a statistic's objects, from the place `first`, are on a side; or `not_all` are."""

    statistic: Statistic
    first: Node
    many: Node
    side: Name
    not_all: bool = False


class SetPair(NamedTuple):
    """A term of Conjecture 2."""

    sign: int
    generating: tuple[Placement, ...]
    destroying: tuple[Placement, ...]


@dataclass(frozen=True)
class Case:
    """The algorithm is chosen exactly when the placements hold. The names in `cell` have a #."""

    algorithm: Node
    errors: Node
    placements: tuple[Placement, ...]
    index: tuple[Span, ...]
    conditions: tuple[Node, ...]
    cell: tuple[Span, ...]
    known: Hypotheses
    # Whether a condition was left out because the test set has no room to break it.
    lacks_room: bool = False

    @property
    def pairs(self) -> Iterator[SetPair]:
        """By inclusion and exclusion."""
        excluded = [x for x in self.placements if x.not_all]
        for size in range(len(excluded) + 1):
            for some in combinations(excluded, size):
                held = _joined([*(x for x in self.placements if not x.not_all), *some])
                sides = (tuple(x for x in held if x.side == side) for side in (TRAIN, TEST))
                yield SetPair((-1) ** size, *sides)

    def count_on(self, side: Name) -> Node:
        return how_many([x for x in self.placements if x.side == side and not x.not_all])

    @property
    def shape(self) -> object:
        """Two cases with the same shape are mirror images."""
        kinds = sorted((x.side.name, x.not_all) for x in self.placements)
        sizes = self.errors, self.count_on(TRAIN), self.count_on(TEST)
        forms = (frozenset(collected(x).terms.items()) for x in sizes)
        return *kinds, *forms, self.index, self.conditions


def how_many(placements: Sequence[Placement]) -> Node:
    return collected(total(x.many for x in placements)).node


def objects_of(choice: Choice, statistic: Statistic, first: Node, many: Node) -> Objects:
    """So many of the statistic's objects, from the place `first` on."""
    part, start = choice.marks.parts[statistic.part], collect("a + t", a=statistic.first, t=first)
    last = collect("a + n - 1", a=start, n=many)
    return Objects(part.object_at(start), part.object_at(last), part.step)


def condition_of(choice: Choice, case: Case) -> Node:
    """1 on the splits of the case, and else 0."""
    factors = []
    for statistic, first, many, side, not_all in case.placements:
        objects = objects_of(choice, statistic, first, many)
        inside = (
            Call("member", (objects.first, side))
            if many == ONE
            else Call("within", (objects.tree, side))
        )
        factors.append(total([ONE, Neg(inside)]) if not_all else inside)
    return times(*factors)


def cases_of(choice: Choice, known: Hypotheses, letter: str, from_one: bool) -> list[Case]:
    """In the order of the events, each from its start to its end. `letter` names the index.

    With `from_one`, the index of a_(D + t + 1) starts at 1.
    """
    if choice.argument.shared or any(x.kind == COUNT for x in choice.cells.statistics):
        raise Unsuited
    # Then an algorithm with no train error of its own has the fewest.
    seen = {statistic.part for statistic in choice.cells.statistics}
    if any(x.wrong and (n in seen or marked(x) != ZERO) for n, x in enumerate(choice.marks.parts)):
        raise Unsuited
    found = (
        _Event(choice, event, letter, from_one).cases(known) for event in choice.argument.events
    )
    return [case for cases in found for case in cases]


def _joined(placements: Sequence[Placement]) -> list[Placement]:
    """With one placement for objects that follow each other on one side."""
    joined: list[Placement] = []
    for x in sorted(placements, key=lambda x: (x.statistic.part, x.not_all)):
        if joined and (joined[-1].statistic, joined[-1].side) == (x.statistic, x.side):
            x = joined[-1]._replace(many=how_many([joined.pop(), x]))
        joined.append(x)
    return joined


class _Event:
    """The statistic that names the algorithm becomes the index. The others keep their limits."""

    def __init__(self, choice: Choice, event: Event, letter: str, from_one: bool) -> None:
        if not (choice.setting.is_indexed and event.algorithm and event.train_errors == ZERO):
            raise Unsuited
        self.choice, self.letter = choice, letter
        values: dict[str, Node] = {}
        self.index: tuple[Span, ...] = ()
        self.limits: dict[str, tuple[Node, Node]] = {}
        for name, *ends in event.cells:
            low, high = (collected(substitute(x, values)).node for x in ends)
            values[name] = low if low == high else Name(f"#{name}")
            if low != high and name in free_names(event.algorithm[0]) and not self.index:
                shift = max(0, int(collected(event.algorithm[0]).terms.get((), 0))) * from_one
                self.index = (Span(letter, *(collect("x + c", x=x, c=shift) for x in (low, high))),)
                low = high = values[name] = collect("d - c", d=Name(letter), c=shift)
            self.limits[name] = low, high
        parts = event.algorithm[0], event.errors, event.when
        self.algorithm, self.errors, self.when = (cleaned(substitute(x, values)) for x in parts)
        ends = [x for pair in (*self.limits.values(), *(x[1:] for x in self.index)) for x in pair]
        if any(
            "#" in x
            for node in (self.algorithm, self.errors, self.when, *ends)
            for x in free_names(node)
        ):
            raise Unsuited

    def cases(self, known: Hypotheses) -> Iterator[Case]:
        needed = [
            *conjuncts(self.when),
            *(filled("a <= b", a=a, b=b) for a, b in self.limits.values()),
        ]
        questions: list[Node] = []
        for statistic in self.choice.cells.statistics:
            low, high = self.limits[statistic.name]
            if low != high and substitute(high, {self.letter: ZERO}) == low:
                questions.insert(0, filled("d < 1", d=Name(self.letter)))
            questions.append(filled("b < n", b=high, n=statistic.size))
        for answers in _answers(known.given(within(self.index), *needed), questions):
            if case := self._case(known, [*needed, *answers]):
                yield case

    def _case(self, outer: Hypotheses, conditions: list[Node]) -> Case | None:
        known, index = outer.given(within(self.index), *conditions), self.index
        values: dict[str, Node] = {}
        if index:
            span, conditions = _narrowed(index[0], conditions, outer)
            index = (span,)
            if lone := [x for x in span[1:] if known.shows(equal(Name(self.letter), x))]:
                values, index = {self.letter: lone[0]}, ()
                conditions.append(filled("a <= b", a=span.low, b=span.high))
        conditions = _without_implied(conditions, outer.given(within(index)))
        known = outer.given(within(index), *conditions)

        def settled(node: Node) -> Node:
            return known.settled(substitute(node, values))

        cell = tuple(Span(f"#{name}", *map(settled, ends)) for name, ends in self.limits.items())
        placed: list[Placement] = []
        for statistic in self.choice.cells.statistics:
            low, high = map(settled, self.limits[statistic.name])
            placed += _placements(statistic, low, high, known)
        case = Case(
            settled(self.algorithm),
            settled(self.errors),
            (*placed,),
            index,
            (*conditions,),
            cell,
            known,
        )
        spare = collect("L - l - n", n=case.count_on(TEST))
        if known.shows(filled("n < 0", n=spare)):
            return None
        kept = (
            x
            for x in placed
            if not (
                x.not_all and x.side == TEST and known.shows(filled("n > s", n=x.many, s=spare))
            )
        )
        case = replace(case, placements=(*sorted(kept, key=lambda x: x.not_all),))
        return replace(case, lacks_room=len(case.placements) < len(placed))


def _answers(known: Hypotheses, questions: Sequence[Node]) -> Iterator[list[Node]]:
    """Each way in which the comparisons can turn out."""
    if known.shows(Not(TRUE)):
        return
    if not questions:
        yield []
        return
    (question, *others) = questions
    assert isinstance(question, Compare)
    for answer in (question, Compare(question.operands, (OPPOSITE[question.operators[0]],))):
        yield from ([answer, *rest] for rest in _answers(known.given(answer), others))


def _narrowed(span: Span, conditions: list[Node], known: Hypotheses) -> tuple[Span, list[Node]]:
    """The index's limits with the conditions on it, and the conditions that are left."""
    name, low, high = span
    others = []
    for condition in conditions:
        forms = [*nonnegative_forms(condition)] if isinstance(condition, Compare) else []
        form = forms[0][0] - int(forms[0][1]) if len(forms) == 1 else collected(ZERO)
        rest = form.apart(Name(name))[1]
        if form.slope(name) == 1:
            low = known.settled(Call("max", (low, (-rest).node)))
        elif form.slope(name) == -1:
            high = known.settled(Call("min", (high, rest.node)))
        elif name in form.names and not known.given(within([span])).shows(condition):
            raise Unsuited
        elif name not in free_names(condition):
            others.append(condition)
    return Span(name, low, high), others


def _without_implied(conditions: Sequence[Node], known: Hypotheses) -> list[Node]:
    kept = [*dict.fromkeys(conditions)]
    for condition in kept[::-1]:
        others = [x for x in kept if x != condition]
        kept = others if known.given(*others).shows(condition) else kept
    return kept


def _placements(
    statistic: Statistic, low: Node, high: Node, known: Hypotheses
) -> Iterator[Placement]:
    """Those that say that a run's length is between the two."""
    side, other = (TEST, TRAIN) if statistic.kind == TEST_RUN else (TRAIN, TEST)
    if low != ZERO:
        yield Placement(statistic, ZERO, low, side)
    if not known.shows(filled("b >= n", b=high, n=statistic.size)):
        many = collect("b - a + 1", a=low, b=high)
        is_exact = many == ONE
        yield Placement(statistic, low, many, other if is_exact else side, not is_exact)
