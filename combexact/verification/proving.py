"""The proof that `verify` tries for a claim that held in every case."""

from contextlib import suppress

from combexact.budget import Deadline
from combexact.catalog.claims import Claim
from combexact.theory.family import FamilyDefinition
from combexact.theory.statement import DOMAINS

# Of processor time: in all, for one identity, and for one statement by the rules on sets.
# Most proofs take a fraction of that, and `prove` allows more.
_SECONDS, _SECONDS_FOR_A_GOAL, _SECONDS_ON_SETS = 20, 2, 4


def is_worth_proving(claim: Claim) -> bool:
    """The rules speak of a family's definition, any matrix, any order, and numbers."""
    families = (part.family for part in claim.parts)
    return all(isinstance(x, FamilyDefinition) or x.name in DOMAINS for x in families)


def is_proved(claim: Claim) -> bool:
    """A statement of the catalog has its certificate checked, if it comes with one."""
    from combexact.search import theorem_proofs

    if claim.is_bundled:
        return theorem_proofs.shipped(claim) is not None
    from combexact.search.theorems.proofs import Missing

    with suppress(Missing), Deadline(_SECONDS):
        return theorem_proofs.found(claim, _SECONDS_FOR_A_GOAL, _SECONDS_ON_SETS) is not None
    return False
