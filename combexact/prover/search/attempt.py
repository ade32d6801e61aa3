"""The whole search: small counterexamples, then a proof, then wherever the proof failed."""

from contextlib import suppress
from typing import Any

from combexact.prover.checker.claim import Claim
from combexact.prover.checker.space import MaybeUndefined, Rejected
from combexact.prover.checker.translate import goals
from combexact.prover.checker.zeros import System
from combexact.prover.clock import OutOfTime, time_limit
from combexact.prover.search.refutation import Refuter, find_witness
from combexact.prover.search.strategy import Nonzero, Stuck, find_proof
from combexact.prover.search.writing import certificate

_FIRST_POINTS, _LAST_POINTS = 8, 1500
_SHARE_OF_TIME_FOR_POINTS = 0.1


def find_certificate(claim: Claim, seconds: float) -> dict[str, Any]:
    """A certificate for the checker, unless this raises `Refuted` or `Stuck`."""
    witness = find_witness(claim)
    if witness is None:
        if System(claim.space, (), claim.conditions).allows_zero():
            raise Stuck("no values were found that satisfy the conditions")
        raise Stuck("no values satisfy the conditions, so the claim says nothing")
    refuter, share = Refuter(claim, witness), seconds * _SHARE_OF_TIME_FOR_POINTS
    with suppress(OutOfTime), time_limit(share):
        refuter.near_witness(_FIRST_POINTS * len(claim.names) ** 2 + 1)
    with suppress(OutOfTime), time_limit(2 * share):
        refuter.past_constants()
    try:
        proofs = [find_proof(goal) for goal in goals(claim)]
    except (Rejected, Stuck) as failure:
        if isinstance(failure, MaybeUndefined):
            refuter.where_undefined(failure)
        if isinstance(failure, Nonzero):
            refuter.near_goal(failure)
        for look in (refuter.near_witness, refuter.far_from_witness):
            with suppress(OutOfTime), time_limit(share):
                look(_LAST_POINTS // 20 if refuter.undefined else _LAST_POINTS)
        raise refuter.undefined or Stuck(f"{failure}, and no counterexample was found") from None
    return certificate(claim, witness, proofs)
