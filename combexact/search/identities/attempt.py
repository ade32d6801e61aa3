"""The whole search: small counterexamples, then a proof, then wherever the proof failed."""

from collections.abc import Sequence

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
from combexact.search.identities.refutation import Refuter
from combexact.search.identities.strategy import Nonzero
from combexact.search.solving import Stuck
from combexact.syntax.text import to_text

_FIRST_POINTS, _LAST_POINTS = 8, 1500
_FIRST_DOUBLINGS, _LAST_DOUBLINGS = 8, 21
_SHARE_OF_TIME_FOR_POINTS = 0.1
_SHARE_FOR_AN_INEQUALITY = 0.7


def find_certificate(claim: Proposition, seconds: float, hints: Sequence[Lemma] = ()) -> Data:
    """A certificate for the kernel, unless this raises `Refuted` or `Stuck`."""
    refuter, share = Refuter(claim), seconds * _SHARE_OF_TIME_FOR_POINTS
    refuter.test(refuter.near(_FIRST_POINTS * len(claim.names) ** 2 + 1), share)
    if not claim.is_equation:
        # The search for an inequality gives up slowly, and says nothing of where it fails.
        far = refuter.far(_LAST_POINTS // 10)
        for points in (refuter.by_doubling(_FIRST_DOUBLINGS), far, refuter.by_z3()):
            refuter.test(points, share / 2)
    refuter.test(refuter.past_constants(), 2 * share)
    failure: Exception = Stuck(too_late(seconds))
    try:
        with Deadline(seconds if claim.is_equation else seconds * _SHARE_FOR_AN_INEQUALITY):
            stored = {name: str(exact(refuter.witness[name])) for name in claim.names}
            return with_header(FormulaCertificate(claim, stored, written(find_steps(claim, hints))))
        is_late = True
    except (Rejected, Stuck) as error:
        failure, is_late = error, False
    if isinstance(failure, MaybeUndefined):
        refuter.test(refuter.where_undefined(failure), seconds)
    # A point that is too large is worth naming only if the failed proof suggests it.
    refuter.too_large = None
    if isinstance(failure, Nonzero):
        refuter.test(refuter.near_goal(failure), seconds)
    reason = _reason(failure, refuter)
    refuter.test(refuter.by_doubling(_LAST_DOUBLINGS), share)
    for visit in (refuter.near, refuter.far):
        refuter.test(visit(_LAST_POINTS // 20 if refuter.undefined else _LAST_POINTS), share)
    raise refuter.undefined or (failure if is_late else Stuck(reason))


def _reason(failure: Exception, refuter: Refuter) -> str:
    reason = f"{failure}, and no counterexample was found"
    if refuter.too_large:
        reason += f"; {at(refuter.too_large)}the claim may fail, but is too large to evaluate"
    claim = refuter.claim
    if isinstance(failure, Stuck) and claim.is_equation and (left_out := hypotheses(claim)[2]):
        reason += f"; the proof cannot use {', '.join(map(to_text, left_out))}"
    return reason
