"""The whole search: small counterexamples, then a proof, then wherever the proof failed."""

from contextlib import suppress
from functools import partial
from typing import Any

from combexact.budget import OutOfTime, tick, time_limit
from combexact.kernel.identities.proposition import Proposition
from combexact.kernel.identities.space import MaybeUndefined, Rejected
from combexact.kernel.identities.translate import hypotheses
from combexact.proving.outcome import at
from combexact.search.identities.proofs import find_steps
from combexact.search.identities.refutation import Refuter, find_witness
from combexact.search.identities.strategy import Nonzero, Stuck
from combexact.search.identities.writing import certificate
from combexact.syntax.text import to_text

_FIRST_POINTS, _LAST_POINTS = 8, 1500
_FIRST_DOUBLINGS = 8
_SHARE_OF_TIME_FOR_POINTS = 0.1
_SHARE_FOR_AN_INEQUALITY = 0.7


def find_certificate(claim: Proposition, seconds: float) -> dict[str, Any]:
    """A certificate for the checker, unless this raises `Refuted` or `Stuck`."""
    witness = find_witness(claim)
    refuter, share = Refuter(claim, witness), seconds * _SHARE_OF_TIME_FOR_POINTS
    with suppress(OutOfTime), time_limit(share):
        refuter.near_witness(_FIRST_POINTS * len(claim.names) ** 2 + 1)
    with suppress(OutOfTime), time_limit(2 * share):
        refuter.past_constants()
    if not claim.is_equation:
        # The search for an inequality gives up slowly, and says nothing of where it fails.
        far = partial(refuter.far_from_witness, _LAST_POINTS // 10)
        for look in (partial(refuter.by_doubling, _FIRST_DOUBLINGS), far, refuter.by_z3):
            with suppress(OutOfTime), time_limit(share / 2):
                look()
    try:
        with time_limit(seconds if claim.is_equation else seconds * _SHARE_FOR_AN_INEQUALITY):
            proofs = find_steps(claim)
    except (Rejected, Stuck, OutOfTime) as failure:
        tick()
        if isinstance(failure, MaybeUndefined):
            refuter.where_undefined(failure)
        if isinstance(failure, Nonzero):
            refuter.near_goal(failure)
        with suppress(OutOfTime), time_limit(share):
            refuter.by_doubling()
        for visit in (refuter.near_witness, refuter.far_from_witness):
            with suppress(OutOfTime), time_limit(share):
                visit(_LAST_POINTS // 20 if refuter.undefined else _LAST_POINTS)
        if isinstance(failure, OutOfTime) and not refuter.undefined:
            raise
        raise refuter.undefined or Stuck(_reason(failure, refuter)) from None
    return certificate(claim, witness, proofs)


def _reason(failure: BaseException, refuter: Refuter) -> str:
    reason = f"{failure}, and no counterexample was found"
    if refuter.too_large:
        reason += f"; {at(refuter.too_large)}the claim may fail, but is too large to evaluate"
    claim = refuter.claim
    if isinstance(failure, Stuck) and claim.is_equation and (left_out := hypotheses(claim)[2]):
        reason += f"; the proof cannot use {', '.join(map(to_text, left_out))}"
    return reason
