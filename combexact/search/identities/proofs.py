"""The search for a proof of a whole proposition, with none for counterexamples."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from combexact.budget import Deadline
from combexact.errors import Rejected
from combexact.kernel.certificate import Data
from combexact.kernel.identities.goals import Goal, simplify_goal
from combexact.kernel.identities.proposition import Proposition, conjuncts
from combexact.kernel.identities.reductions import Lemma, Reduction, claims_left
from combexact.kernel.identities.replay import written
from combexact.kernel.identities.translate import goal_of
from combexact.kernel.proof import Conjunction, Step
from combexact.search.identities import inequalities, strategy
from combexact.search.identities.reducing import awkward_piece, reductions
from combexact.search.identities.refutation import seems_false
from combexact.search.solving import Stuck
from combexact.syntax.tree import Node

_MOST_REDUCTIONS, _MOST_LEMMAS = 12, 2


def find_proof(claim: Proposition, seconds: float, hints: Sequence[Lemma] = ()) -> Data:
    """Data for `check_steps`, unless this raises `Stuck`. Conditions that nothing meets will do."""
    try:
        with Deadline(seconds):
            return written(find_steps(claim, hints))
    except Rejected as error:
        raise Stuck(str(error)) from None
    raise Stuck(f"out of time after {seconds:g} s of processor time")


def find_steps(
    claim: Proposition, hints: Sequence[Lemma] = (), used: tuple[Reduction, ...] = ()
) -> Step[Proposition]:
    """A proof of each part, unless this raises `Stuck` or `Rejected`. The hints come first."""
    steps: list[Step[Any]] = []
    for number, part in enumerate(conjuncts(claim.statement), 1):
        own = claim.stating(part)
        step: Step[Any] | None = _reduced(own, hints, hints, used)
        try:
            step = step or _on_goal(claim, part)
        except (Rejected, Stuck):
            if not (step := _reduced(own, reductions(own), hints, used)):
                raise
        steps.append(replace(step, name=f"part {number}"))
    return Step(claim, Conjunction(), tuple(steps))


def _on_goal(claim: Proposition, part: Node) -> Step[Goal]:
    goal = simplify_goal(goal_of(claim, part))
    if goal.relation == "==":
        return strategy.find_proof(goal)
    # A goal lacks the conditions with a part still to be named, so it may be false.
    return inequalities.find_proof(goal, brief=awkward_piece(claim.stating(part)) is not None)


def _reduced(
    claim: Proposition,
    rules: Iterable[Reduction],
    hints: Sequence[Lemma],
    used: tuple[Reduction, ...],
) -> Step[Proposition] | None:
    lemmas = sum(isinstance(rule, Lemma) for rule in used)
    for rule in rules if len(used) < _MOST_REDUCTIONS else ():
        if isinstance(rule, Lemma) and lemmas == _MOST_LEMMAS:
            continue
        with suppress(Rejected, Stuck):
            left = claims_left(claim, claim.statement, rule)
            if not any(seems_false(later) for _, later in left):
                then = (replace(find_steps(x, hints, (*used, rule)), name=name) for name, x in left)
                return Step(claim, rule, tuple(then))
    return None
