"""Depth-first search for a proof. Every goal that a true claim leads to is true."""

from combexact.errors import Rejected
from combexact.kernel.identities.goals import Goal
from combexact.kernel.identities.replay import DEEPEST_STEP
from combexact.kernel.identities.rules import Cancel, Induction, subgoals
from combexact.kernel.proof import Step
from combexact.search.identities.moves import moves, preparation
from combexact.search.solving import Stuck


class Nonzero(Stuck):
    """A goal has no sum left and does not cancel, so other moves would not help either.

    Where the goal fails, the claim fails too, or else at one of the `offsets` from there.
    """

    def __init__(self, goal: Goal) -> None:
        super().__init__("in one case the terms do not cancel")
        self.goal, self.offsets = goal, {(0,) * len(goal.parameters)}

    def look_back(self, goal: Goal, rule: Induction) -> None:
        """Add the points that a recurrence on the way to the goal refers to."""
        step = [form.along(rule.direction) for form in goal.parameters]
        self.offsets = {
            tuple(x - times * move for x, move in zip(offset, step, strict=True))
            for offset in self.offsets
            for times in range(len(rule.coefficients))
        }


def find_proof(goal: Goal, depth: int = 1) -> Step[Goal]:
    if not goal.terms:
        return Step(goal, Cancel(), name=goal.name)
    if depth == DEEPEST_STEP:
        raise Stuck("the proof needs too many steps")
    forced = preparation(goal)
    failure = Stuck("no recurrence was found for one of the sums")
    for rule in [forced] if forced else moves(goal):
        try:
            then = tuple(find_proof(left, depth + 1) for left in subgoals(goal, rule))
        except Nonzero as nonzero:
            if isinstance(rule, Induction):
                nonzero.look_back(goal, rule)
            raise
        except (Rejected, Stuck) as error:
            failure = Stuck(str(error))
        else:
            return Step(goal, rule, then, goal.name)
    raise failure if forced or goal.depth else Nonzero(goal)
