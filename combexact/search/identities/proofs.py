"""The search for a proof of a whole proposition, with no look for counterexamples."""

from contextlib import suppress

from combexact.budget import Deadline
from combexact.errors import Rejected
from combexact.kernel.identities.goals import simplify_goal
from combexact.kernel.identities.proposition import Proposition, conjuncts
from combexact.kernel.identities.reductions import Lemma, Proof, Reduced, Reduction, claims_left
from combexact.kernel.identities.replay import Data
from combexact.kernel.identities.translate import goal_of
from combexact.search.identities import inequalities, strategy, writing
from combexact.search.identities.reducing import awkward_piece, reductions
from combexact.search.identities.refutation import seems_false
from combexact.search.solving import Stuck

_MOST_REDUCTIONS, _MOST_LEMMAS = 12, 2


def find_proof(claim: Proposition, seconds: float) -> Data:
    """Data for `check_proof`, unless this raises `Stuck`. Conditions that nothing meets will do."""
    try:
        with Deadline(seconds):
            return writing.proofs(find_steps(claim))
    except Rejected as error:
        raise Stuck(str(error)) from None
    raise Stuck(f"out of time after {seconds:g} s of processor time")


def find_steps(claim: Proposition, used: tuple[Reduction, ...] = ()) -> tuple[Proof, ...]:
    """A proof of each part, unless this raises `Stuck` or `Rejected`."""
    proofs: list[Proof] = []
    for part in conjuncts(claim.statement):
        try:
            goal = simplify_goal(goal_of(claim, part))
            if goal.relation == "==":
                proofs.append(strategy.find_proof(goal))
            else:
                # A goal lacks the conditions with a part still to be named, so it may be false.
                brief = awkward_piece(claim.stating(part)) is not None
                proofs.append(inequalities.find_proof(goal, brief))
        except (Rejected, Stuck):
            if not (reduced := _reduced(claim.stating(part), used)):
                raise
            proofs.append(reduced)
    return tuple(proofs)


def _reduced(claim: Proposition, used: tuple[Reduction, ...]) -> Reduced | None:
    lemmas = sum(isinstance(rule, Lemma) for rule in used)
    for rule in reductions(claim) if len(used) < _MOST_REDUCTIONS else ():
        if isinstance(rule, Lemma) and lemmas == _MOST_LEMMAS:
            continue
        with suppress(Rejected, Stuck):
            left = claims_left(claim, claim.statement, rule)
            if not any(seems_false(later) for _, later in left):
                then = ((name, later, find_steps(later, (*used, rule))) for name, later in left)
                return Reduced(rule, tuple(then))
    return None
