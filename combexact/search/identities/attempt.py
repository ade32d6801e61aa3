"""The whole search: small counterexamples, then a proof, then wherever the proof failed."""

from collections.abc import Sequence
from functools import partial

from combexact.budget import Deadline, too_late
from combexact.errors import Rejected
from combexact.exact.rational import exact
from combexact.kernel.certificate import Data, with_header
from combexact.kernel.identities.proposition import Proposition
from combexact.kernel.identities.reductions import Lemma
from combexact.kernel.identities.replay import FormulaCertificate, written
from combexact.kernel.identities.space import MaybeUndefined
from combexact.kernel.identities.translate import hypotheses
from combexact.search.identities.counterexamples import at
from combexact.search.identities.proofs import find_steps
from combexact.search.identities.refutation import Refuter, find_witness
from combexact.search.identities.strategy import Nonzero
from combexact.search.solving import Stuck
from combexact.syntax.text import to_text

_FIRST_POINTS, _LAST_POINTS = 8, 1500
_FIRST_DOUBLINGS = 8
_SHARE_OF_TIME_FOR_POINTS = 0.1
_SHARE_FOR_AN_INEQUALITY = 0.7


def find_certificate(claim: Proposition, seconds: float, hints: Sequence[Lemma] = ()) -> Data:
    """A certificate for the kernel, unless this raises `Refuted` or `Stuck`."""
    witness = find_witness(claim)
    refuter, share = Refuter(claim, witness), seconds * _SHARE_OF_TIME_FOR_POINTS
    with Deadline(share):
        refuter.near_witness(_FIRST_POINTS * len(claim.names) ** 2 + 1)
    with Deadline(2 * share):
        refuter.past_constants()
    if not claim.is_equation:
        # The search for an inequality gives up slowly, and says nothing of where it fails.
        far = partial(refuter.far_from_witness, _LAST_POINTS // 10)
        for look in (partial(refuter.by_doubling, _FIRST_DOUBLINGS), far, refuter.by_z3):
            with Deadline(share / 2):
                look()
    failure: Exception = Stuck(too_late(seconds))
    try:
        with Deadline(seconds if claim.is_equation else seconds * _SHARE_FOR_AN_INEQUALITY):
            stored = {name: str(exact(witness[name])) for name in claim.names}
            return with_header(FormulaCertificate(claim, stored, written(find_steps(claim, hints))))
        is_late = True
    except (Rejected, Stuck) as error:
        failure, is_late = error, False
    if isinstance(failure, MaybeUndefined):
        refuter.where_undefined(failure)
    if isinstance(failure, Nonzero):
        refuter.near_goal(failure)
    with Deadline(share):
        refuter.by_doubling()
    for visit in (refuter.near_witness, refuter.far_from_witness):
        with Deadline(share):
            visit(_LAST_POINTS // 20 if refuter.undefined else _LAST_POINTS)
    raise refuter.undefined or (failure if is_late else Stuck(_reason(failure, refuter)))


def _reason(failure: Exception, refuter: Refuter) -> str:
    reason = f"{failure}, and no counterexample was found"
    if refuter.too_large:
        reason += f"; {at(refuter.too_large)}the claim may fail, but is too large to evaluate"
    claim = refuter.claim
    if isinstance(failure, Stuck) and claim.is_equation and (left_out := hypotheses(claim)[2]):
        reason += f"; the proof cannot use {', '.join(map(to_text, left_out))}"
    return reason
