"""What the method chooses in each cell."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from combexact.algebra.hypotheses import Hypotheses
from combexact.algebra.polynomials import collect
from combexact.errors import Rejected
from combexact.kernel.theorems.cells import Cells
from combexact.kernel.theorems.family import Marks, Setting
from combexact.kernel.theorems.reasons import Argument, Event
from combexact.syntax.building import (
    ONE,
    ZERO,
    Span,
    all_equal,
    all_of,
    equal,
    filled,
    how_many,
    implication,
    precedes,
    within,
)
from combexact.syntax.tree import Bracket, Name, Node, Not, free_names, substitute
from combexact.theory.methods import RULES

MINIMIZERS = tuple(name for name, rule in RULES.items() if rule.score == "s")


def ranking(cells: Cells, method: str) -> tuple[Node, ...]:
    """An algorithm is never chosen over an exact one for which this is less."""
    if method not in MINIMIZERS:
        raise Rejected(f"the proof needs one of the methods {', '.join(MINIMIZERS)}")
    rule, marks = RULES[method], cells.marks
    return cells.score, collect(rule.tie, n=marks.errors), *(() if rule.shared else marks.order)


def region(event: Event) -> Node:
    return all_of([within(event.cells), event.when])


@dataclass(frozen=True)
class Choice:
    """An argument about a family under a method."""

    setting: Setting
    method: str
    argument: Argument

    @cached_property
    def marks(self) -> Marks:
        return Marks(self.setting, self.argument.parts)

    @cached_property
    def cells(self) -> Cells:
        return Cells(self.marks, self.argument.statistics)

    def check(self) -> None:
        """The events say what the method chooses on each split."""
        self._check_names()
        self.marks.check()
        self.cells.check()
        argument, known = self.argument, self.cells.known
        known.require_whole(argument.best)
        best = known.given(self._being(argument.best))
        best.require(self.marks.is_algorithm, "the best may be no algorithm")
        for event in argument.events:
            self._check_region(event)
        if argument.shared:
            self._check_shared()
        else:
            self._check_alike()

    def _check_names(self) -> None:
        argument, variables = self.argument, self.marks.variables
        parameters, statistics = (
            {*self.setting.parameters},
            [span.name for span in self.cells.spans],
        )
        for part in argument.parts:
            require_only(
                parameters, part.start, part.size, part.segment.start if part.segment else ZERO
            )
            require_only({*parameters, *variables}, part.first, part.stop)
        require_only({*parameters, "l", *statistics}, *argument.best, argument.ties or ZERO)
        for own in ((), *(event.each for event in argument.events)):
            names = [*statistics, *(x.name for x in own), *variables, *self.setting.declared]
            if len({*names, "l", "k", "eps"}) < len(names) + 3:
                raise Rejected("each statistic and index needs a name of its own")
        for event in argument.events:
            if sorted(span.name for span in event.cells) != sorted(statistics):
                raise Rejected("an event needs limits for each statistic and stage, once")
            require_only({*parameters, "l", *statistics, *variables}, *event.indices)
            require_only({*parameters, "l", *statistics}, event.when)
            outer = {*parameters, "l"}
            for span in (*event.cells, *event.each):
                require_only(outer, span.low, span.high)
                outer.add(span.name)
            require_only(outer, event.errors, event.train_errors, *event.algorithm)

    def _check_region(self, event: Event) -> None:
        """A term is evaluated even where its `when` fails, and a shared one then divides."""
        known = self.setting.known
        known.require_whole(x for span in (*event.cells, *event.each) for x in span[1:])
        known.require_whole(
            [event.errors, event.train_errors, Bracket(event.when), *event.algorithm]
        )
        inside = within(event.cells) if self.argument.shared else region(event)
        known.given(inside).require(self.cells.is_cell, "an event may leave the cells")

    def _being(self, algorithm: Sequence[Node]) -> Node:
        """That the variables give this algorithm."""
        if len(algorithm) != len(self.marks.variables):
            raise Rejected(f"an algorithm is {len(self.marks.variables)} numbers here")
        return all_equal(map(Name, self.marks.variables), algorithm)

    def _of_best(self, nodes: Iterable[Node]) -> list[Node]:
        return [substitute(x, {v: Name(f"#{v}") for v in self.marks.variables}) for x in nodes]

    @cached_property
    def _with_best(self) -> Hypotheses:
        best = self._of_best(map(Name, self.marks.variables))
        return self.cells.known.given(all_equal(best, self.argument.best))

    def _require_errors(self, known: Hypotheses, event: Event) -> None:
        stated = all_equal(
            (event.errors, event.train_errors), (self.marks.errors, self.cells.score)
        )
        known.require(stated, "a chosen algorithm may have other errors")

    def _check_alike(self) -> None:
        """One event applies, and any algorithm that may be chosen has its errors."""
        cells, events = self.cells, self.argument.events
        best = cells.known.given(self._being(self.argument.best))
        best.require(cells.is_exact(), "the cell may not fix the train errors of the best")
        one = equal(how_many(map(region, events)), ONE)
        cells.known.require(one, "a cell may have no event, or two")
        rank = ranking(cells, self.method)
        no_worse = Not(precedes(self._of_best(rank), rank))
        for event in events:
            if event.each or event.spread:
                raise Rejected("only shared events have indices")
            chosen = self._with_best.given(self.marks.is_algorithm, no_worse, region(event))
            self._require_errors(chosen, event)
            if event.algorithm:
                chosen.require(self._being(event.algorithm), "another algorithm may be chosen")

    def _check_shared(self) -> None:
        """The events list each algorithm with the fewest train errors, once."""
        if ranking(self.cells, self.method)[1:] != (ZERO,):
            raise Rejected(f"the {self.method} method does not share ties")
        score, rivals = self.cells.score, self._with_best.given(self.marks.is_algorithm)
        (least,), listed = self._of_best([score]), []
        rivals.require(filled("x >= y", x=score, y=least), "an algorithm may beat the best")
        for event in self.argument.events:
            if len(event.indices) != len(event.each):
                raise Rejected("each index needs its value for an algorithm")
            member = all_of([region(event), within(event.each), self._being(event.algorithm)])
            members, names = self._with_best.given(member), [span.name for span in event.each]
            ties = all_of([self.marks.is_algorithm, equal(score, least)])
            members.require(ties, "an event may not tie with the best")
            exact = self.cells.is_exact(but=event.spread)
            members.require(exact, "the cell may not fix the train errors of an event")
            self._require_errors(members, event)
            members.require(
                all_equal(map(Name, names), event.indices), "an event may repeat itself"
            )
            rivals.require_whole(event.indices)
            if event.spread:
                self._check_spread(event, members)
            listed.append(substitute(member, dict(zip(names, event.indices, strict=True))))
        once = implication(equal(score, least), equal(how_many(listed), ONE))
        rivals.require(once, "an algorithm that ties may not be listed once")

    def _check_spread(self, event: Event, members: Hypotheses) -> None:
        """Each object of the block is the one mark of one member, so its count gives the ties."""
        block = self.cells.count_named(event.spread)
        if not event.each or any(part.segment for part in self.marks.parts):
            raise Rejected("a spread event needs an index, and a family without bits")
        name, low, high = event.each[-1]
        place = collect("a + j - low", a=block.first, j=Name(name), low=low)
        ends = {"a": block.part.first, "b": block.first}
        own = filled("e == 1 and max(a, b) == t", e=block.marked, t=place, **ends)
        members.require(own, "a spread event may not mark one object after another")
        outer = self._outer(event, event.each[:-1])
        whole = equal(collect("b - a + 1", a=low, b=high), block.size)
        outer.require(whole, "a spread event may not cover its block")
        members.require(filled("x >= 1", x=block.suitable), "no object may suit a spread event")

    def _outer(self, event: Event, spans: Sequence[Span]) -> Hypotheses:
        return self.cells.known.given(region(event), within(spans))


def require_only(allowed: set[str], *nodes: Node) -> None:
    for node in nodes:
        if stray := free_names(node) - allowed:
            raise Rejected(f"{min(stray)} has no meaning where the certificate uses it")
