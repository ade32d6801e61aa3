"""Depth-first search for a proof. Every goal that a true claim leads to is true."""

from collections.abc import Callable
from dataclasses import dataclass

from combexact.prover.checker.certificate import DEEPEST_STEP
from combexact.prover.checker.goals import Goal
from combexact.prover.checker.rules import Cancel, Induction, Step, subgoals
from combexact.prover.checker.space import Rejected
from combexact.prover.search.moves import moves, preparation

# A move of the claim's parameters, by which a recurrence looks back.
Offset = tuple[int, ...]


class Stuck(Exception):
    """No move proves a goal."""


class Nonzero(Stuck):
    """A goal has no sum left and does not cancel, so other moves would not help either."""


@dataclass(frozen=True)
class Search:
    """`suspect` is told of each goal that looks false, and may end the search by raising."""

    suspect: Callable[[Goal, frozenset[Offset]], None]

    def prove(self, goal: Goal, offsets: frozenset[Offset], depth: int = 1) -> Step:
        if not goal.terms:
            return Step(goal, Cancel(), ())
        if depth == DEEPEST_STEP:
            raise Stuck("the proof needs too many steps")
        forced = preparation(goal)
        if not forced and not goal.depth:
            self.suspect(goal, offsets)
        failure = Stuck("no recurrence was found for one of the sums")
        for rule in [forced] if forced else moves(goal):
            wider = _looking_back(goal, rule, offsets) if isinstance(rule, Induction) else offsets
            try:
                then = [self.prove(left, wider, depth + 1) for left in subgoals(goal, rule)]
            except Nonzero:
                raise
            except (Rejected, Stuck) as error:
                failure = Stuck(str(error))
            else:
                return Step(goal, rule, tuple(then))
        if not forced and not goal.depth:
            raise Nonzero("in one case the terms do not cancel")
        raise failure


def _looking_back(goal: Goal, rule: Induction, offsets: frozenset[Offset]) -> frozenset[Offset]:
    return frozenset(
        tuple(
            x - n * form.along(rule.direction)
            for x, form in zip(offset, goal.parameters, strict=True)
        )
        for offset in offsets
        for n in range(len(rule.coefficients))
    )
