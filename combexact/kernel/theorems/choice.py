"""What the method chooses in each cell."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from combexact.algebra.hypotheses import Hypotheses
from combexact.algebra.polynomials import collect
from combexact.errors import Rejected
from combexact.kernel.theorems.cells import Cells
from combexact.kernel.theorems.family import Marks, Setting
from combexact.kernel.theorems.reasons import Argument, Pick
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


def region(pick: Pick) -> Node:
    return all_of([within(pick.cells), pick.when])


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
        return Cells(self.marks, self.argument.looks)

    def check(self) -> None:
        """The picks say what the method chooses on each split."""
        self._check_names()
        self.marks.check()
        self.cells.check()
        argument, known = self.argument, self.cells.known
        known.require_whole(argument.best)
        best = known.given(self._being(argument.best))
        best.require(self.marks.is_algorithm, "the best may be no algorithm")
        for pick in argument.picks:
            self._check_region(pick)
        if argument.shared:
            self._check_shared()
        else:
            self._check_alike()

    def _check_names(self) -> None:
        argument, variables = self.argument, self.marks.variables
        parameters, looks = {*self.setting.parameters}, [span.name for span in self.cells.spans]
        for part in argument.parts:
            _uses(parameters, part.start, part.size, part.segment.start if part.segment else ZERO)
            _uses({*parameters, *variables}, part.first, part.stop)
        _uses({*parameters, "l", *looks}, *argument.best, argument.ties or ZERO)
        for own in ((), *(pick.each for pick in argument.picks)):
            names = [*looks, *(x.name for x in own), *variables, *self.setting.declared]
            if len({*names, "l", "k", "eps"}) < len(names) + 3:
                raise Rejected("each look and index needs a name of its own")
        for pick in argument.picks:
            if sorted(span.name for span in pick.cells) != sorted(looks):
                raise Rejected("a pick needs limits for each look and stage, once")
            _uses({*parameters, "l", *looks, *variables}, *pick.indices)
            _uses({*parameters, "l", *looks}, pick.when)
            outer = {*parameters, "l"}
            for span in (*pick.cells, *pick.each):
                _uses(outer, span.low, span.high)
                outer.add(span.name)
            _uses(outer, pick.errors, pick.train_errors, *pick.algorithm)

    def _check_region(self, pick: Pick) -> None:
        """A term is evaluated even where its `when` fails, and a shared one then divides."""
        known = self.setting.known
        known.require_whole(x for span in (*pick.cells, *pick.each) for x in span[1:])
        known.require_whole([pick.errors, pick.train_errors, Bracket(pick.when), *pick.algorithm])
        inside = within(pick.cells) if self.argument.shared else region(pick)
        known.given(inside).require(self.cells.is_cell, "a pick may leave the cells")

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

    def _require_errors(self, known: Hypotheses, pick: Pick) -> None:
        stated = all_equal((pick.errors, pick.train_errors), (self.marks.errors, self.cells.score))
        known.require(stated, "a chosen algorithm may have other errors")

    def _check_alike(self) -> None:
        """One pick applies, and any algorithm that may be chosen has its errors."""
        cells, picks = self.cells, self.argument.picks
        best = cells.known.given(self._being(self.argument.best))
        best.require(cells.is_exact(), "the cell may not fix the train errors of the best")
        one = equal(how_many(map(region, picks)), ONE)
        cells.known.require(one, "a cell may have no pick, or two")
        rank = ranking(cells, self.method)
        no_worse = Not(precedes(self._of_best(rank), rank))
        for pick in picks:
            if pick.each or pick.spread:
                raise Rejected("only shared picks have indices")
            chosen = self._with_best.given(self.marks.is_algorithm, no_worse, region(pick))
            self._require_errors(chosen, pick)
            if pick.algorithm:
                chosen.require(self._being(pick.algorithm), "another algorithm may be chosen")

    def _check_shared(self) -> None:
        """The picks list each algorithm with the fewest train errors, once."""
        if ranking(self.cells, self.method)[1:] != (ZERO,):
            raise Rejected(f"the {self.method} method does not share ties")
        score, rivals = self.cells.score, self._with_best.given(self.marks.is_algorithm)
        (least,), listed = self._of_best([score]), []
        rivals.require(filled("x >= y", x=score, y=least), "an algorithm may beat the best")
        for pick in self.argument.picks:
            if len(pick.indices) != len(pick.each):
                raise Rejected("each index needs its value for an algorithm")
            member = all_of([region(pick), within(pick.each), self._being(pick.algorithm)])
            members, names = self._with_best.given(member), [span.name for span in pick.each]
            ties = all_of([self.marks.is_algorithm, equal(score, least)])
            members.require(ties, "a pick may not tie with the best")
            exact = self.cells.is_exact(but=pick.spread)
            members.require(exact, "the cell may not fix the train errors of a pick")
            self._require_errors(members, pick)
            members.require(all_equal(map(Name, names), pick.indices), "a pick may repeat itself")
            rivals.require_whole(pick.indices)
            if pick.spread:
                self._check_spread(pick, members)
            listed.append(substitute(member, dict(zip(names, pick.indices, strict=True))))
        once = implication(equal(score, least), equal(how_many(listed), ONE))
        rivals.require(once, "an algorithm that ties may not be listed once")

    def _check_spread(self, pick: Pick, members: Hypotheses) -> None:
        """Each object of the block is the one mark of one member, so its count gives the ties."""
        block = self.cells.count_named(pick.spread)
        if not pick.each or any(part.segment for part in self.marks.parts):
            raise Rejected("a spread pick needs an index, and a family without bits")
        name, low, high = pick.each[-1]
        place = collect("a + j - low", a=block.first, j=Name(name), low=low)
        ends = {"a": block.part.first, "b": block.first}
        own = filled("e == 1 and max(a, b) == t", e=block.marked, t=place, **ends)
        members.require(own, "a spread pick may not mark one object after another")
        outer = self._outer(pick, pick.each[:-1])
        whole = equal(collect("b - a + 1", a=low, b=high), block.size)
        outer.require(whole, "a spread pick may not cover its block")
        members.require(filled("x >= 1", x=block.suitable), "no object may suit a spread pick")

    def _outer(self, pick: Pick, spans: Sequence[Span]) -> Hypotheses:
        return self.cells.known.given(region(pick), within(spans))


def _uses(allowed: set[str], *nodes: Node) -> None:
    for node in nodes:
        if stray := free_names(node) - allowed:
            raise Rejected(f"{min(stray)} has no meaning where the certificate uses it")
