"""Cells: the splits on which some statistics agree, and what the algorithms score there."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from combexact.algebra.hypotheses import Hypotheses
from combexact.algebra.polynomials import collect, collected
from combexact.errors import Rejected
from combexact.kernel.theorems.family import Marks, marked
from combexact.kernel.theorems.reasons import (
    COUNT,
    STATISTICS,
    TEST_RUN,
    ObjectRange,
    Stages,
    Statistic,
)
from combexact.syntax.building import ZERO, Span, all_of, equal, filled, total, within
from combexact.syntax.tree import Name, Neg, Node, free_names, substitute


@dataclass(frozen=True)
class Block:
    """`size` places of a part, from `first` on, of which `train` are in the train set."""

    statistic: Statistic
    part: ObjectRange
    first: Node
    size: Node
    train: Node

    @property
    def stop(self) -> Node:
        return collect("a + n", a=self.first, n=self.size)

    @cached_property
    def marked(self) -> Node:
        """How many of them an algorithm marks."""
        if self.part.segment or (self.first, self.size) == (ZERO, self.part.size):
            return marked(self.part)
        ends = {"a": self.part.first, "b": self.part.stop, "c": self.first, "d": self.stop}
        return filled("max(0, min(b, d) - max(a, c))", **ends)

    @cached_property
    def at_best(self) -> Node:
        """How many of the marked ones are in train, on a split that suits the algorithm best."""
        if self.statistic.kind != COUNT:
            return ZERO if self.train == ZERO else self.marked
        best = "min(e, s)" if self.part.wrong else "max(0, e - (n - s))"
        return filled(best, e=self.marked, n=self.size, s=self.train)

    @property
    def suitable(self) -> Node:
        """How many of its objects are where an algorithm that marks them wants them."""
        return self.train if self.part.wrong else collect("n - s", n=self.size, s=self.train)

    @property
    def is_exact(self) -> Node:
        """Whether that number is the same on each split of the cell."""
        same = "e == 0 or e == n or s == 0 or s == n"
        return filled(same, e=self.marked, n=self.size, s=self.train)


@dataclass(frozen=True)
class Cells:
    """Each split is in the one cell that its statistics give, so the cells cover them all."""

    marks: Marks
    statistics: tuple[Statistic, ...]

    @cached_property
    def spans(self) -> tuple[Span, ...]:
        return tuple(span for statistic in self.statistics for span in _spans(statistic))

    @cached_property
    def is_cell(self) -> Node:
        """If the statistics see every object, only cells with l train objects hold a split."""
        spans, seen = within(self.spans), total(block.size for block in self.blocks)
        sees_all = self.statistics and self.marks.setting.known.given(spans).shows(
            equal(seen, Name("L"))
        )
        return all_of([spans, equal(self.train, Name("l"))]) if sees_all else spans

    @cached_property
    def known(self) -> Hypotheses:
        return self.marks.setting.known.given(self.is_cell)

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        return tuple(block for statistic in self.statistics for block in self._blocks(statistic))

    def count_named(self, name: str) -> Block:
        for block in self.blocks:
            if (block.statistic.name, block.statistic.kind) == (name, COUNT):
                return block
        raise Rejected(f"{name} is not a count")

    def _blocks(self, statistic: Statistic) -> Iterator[Block]:
        part, x = self.marks.parts[statistic.part], Name(statistic.name)
        if statistic.kind == COUNT:
            yield Block(statistic, part, statistic.first, statistic.size, x)
            return
        # The object that ends the run, if there is one, is in the other set.
        ends, of_test = filled("[x < n]", x=x, n=statistic.size), statistic.kind == TEST_RUN
        yield Block(statistic, part, statistic.first, x, ZERO if of_test else x)
        yield Block(
            statistic,
            part,
            collect("a + x", a=statistic.first, x=x),
            ends,
            ends if of_test else ZERO,
        )

    def check(self) -> None:
        """The statistics stay inside their parts, and no object is seen twice."""
        known, names = self.marks.setting.known, {*self.marks.setting.parameters}
        for statistic in self.statistics:
            if not 0 <= statistic.part < len(self.marks.parts) or statistic.kind not in STATISTICS:
                raise Rejected(f"the statistic {statistic.name} has no such part or kind")
            if (free_names(statistic.first) | free_names(statistic.size)) - names:
                raise Rejected(
                    f"the statistic {statistic.name} depends on more than the earlier statistics"
                )
            part = self.marks.parts[statistic.part]
            known.require_whole([statistic.first, statistic.size])
            inside = filled(
                "0 <= a <= a + x <= n", a=statistic.first, x=statistic.size, n=part.size
            )
            known.require(inside, f"the statistic {statistic.name} may leave its part")
            if part.segment and (statistic.kind, statistic.first, statistic.size) != (
                COUNT,
                ZERO,
                part.size,
            ):
                raise Rejected("the objects of a segment can only be counted, all together")
            if statistic.stages:
                self._check_stages(known, statistic.stages, statistic.size)
            known, names = known.given(within(_spans(statistic))), names | {statistic.name}
        for x, y in combinations(self.blocks, 2):
            if x.statistic.part == y.statistic.part and x.statistic != y.statistic:
                apart = filled("min(b, d) <= max(a, c)", a=x.first, b=x.stop, c=y.first, d=y.stop)
                known.require(apart, "two statistics may see the same object")

    def _check_stages(self, known: Hypotheses, stages: Stages, size: Node) -> None:
        """They begin at 0 and never go back, so each length is in exactly one."""
        parameters = self.marks.setting.parameters
        if free_names(stages.last).union(free_names(stages.reach) - {stages.name}) - {*parameters}:
            raise Rejected(f"the stages {stages.name} depend on more than the parameters")
        j, last = Name(stages.name), stages.last
        first, following, final = (_reach(stages, x) for x in (ZERO, collect("j + 1", j=j), last))
        known.require_whole([last, stages.reach])
        ends = filled("n >= 0 and a == 0 and b <= x", n=last, a=first, b=final, x=size)
        known.require(ends, "the stages of a run may not fit it")
        rising = filled("a <= b", a=stages.reach, b=following)
        known.given(filled("0 <= j < n", j=j, n=last)).require(rising, "a stage may go back")

    def _unseen(self) -> Iterator[tuple[ObjectRange, Node, Node]]:
        """Each part, the number of its objects that no statistic saw, and of those marked."""
        for number, part in enumerate(self.marks.parts):
            seen = [block for block in self.blocks if block.statistic.part == number]
            size = collect("n - x", n=part.size, x=total(block.size for block in seen))
            yield part, size, collect("e - x", e=marked(part), x=total(b.marked for b in seen))

    @cached_property
    def neutral_errors(self) -> Node:
        """The unseen objects of the wrong parts. An exact algorithm errs on these and no others."""
        return collected(total(size for part, size, _ in self._unseen() if part.wrong)).node

    @cached_property
    def score(self) -> Node:
        """An algorithm makes at least this many train errors, plus the neutral ones in train."""
        seen = (
            filled("s - x" if b.part.wrong else "x", s=b.train, x=b.at_best) for b in self.blocks
        )
        spared = (Neg(marks) for part, _, marks in self._unseen() if part.wrong)
        return collected(total([*seen, *spared])).node

    def is_exact(self, but: str = "") -> Node:
        """Whether on each split of the cell it, or a reordering of its bits, makes just so many."""
        counted = (b for b in self.blocks if b.statistic.kind == COUNT and b.statistic.name != but)
        unseen = (equal(marks, ZERO) for _, _, marks in self._unseen())
        return all_of([*unseen, *(block.is_exact for block in counted if not block.part.segment)])

    @cached_property
    def train(self) -> Node:
        return collected(total(block.train for block in self.blocks)).node


def _reach(stages: Stages, stage: Node) -> Node:
    return collected(substitute(stages.reach, {stages.name: stage})).node


def _spans(statistic: Statistic) -> Iterator[Span]:
    if not (stages := statistic.stages):
        yield Span(statistic.name, ZERO, statistic.size)
        return
    j, following = Name(stages.name), _reach(stages, collect("j + 1", j=Name(stages.name)))
    high = filled("[j < n]*(x - 1) + [j >= n]*y", j=j, n=stages.last, x=following, y=statistic.size)
    yield from (Span(stages.name, ZERO, stages.last), Span(statistic.name, stages.reach, high))
