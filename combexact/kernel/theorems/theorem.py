"""Checking the proof of a whole claim: each part, under each method, in each case."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from combexact.catalog.claims import Claim
from combexact.errors import Rejected
from combexact.kernel.identities.proposition import Proposition
from combexact.kernel.identities.reductions import Proof
from combexact.kernel.identities.replay import check_proof
from combexact.kernel.theorems.counting import Count
from combexact.kernel.theorems.instance import Instance
from combexact.kernel.theorems.reasons import Case, Link, Reasons
from combexact.kernel.theorems.routes import goals_left
from combexact.syntax.building import FALSE, all_equal, any_of
from combexact.syntax.tree import Name, Node


@dataclass(frozen=True)
class Proved:
    """One comparison, with the laws and the goals that prove it."""

    instance: Instance
    comparison: Node
    laws: Mapping[str, Count]
    link: Link
    goals: Mapping[str, tuple[Proposition, tuple[Proof, ...]]]


def instances(claim: Claim) -> Iterator[tuple[str, Instance]]:
    for number, part in enumerate(claim.parts, 1):
        for method in part.methods:
            yield f"part {number}, {method}", Instance(part, method)


def check_theorem(claim: Claim, reasons: Reasons) -> tuple[Proved, ...]:
    """If this returns, the claim is defined and true for all sizes, parameters and thresholds."""
    proved: list[Proved] = []
    for name, whole in instances(claim):
        cases = reasons.proofs.get(name, ())
        if whole.known.shows(FALSE):
            raise Rejected(f"no values meet the hypotheses of {name}, so it says nothing")
        covered = any_of(all_equal(map(Name, x.fixed), x.fixed.values()) for x in cases)
        whole.known.require(covered, f"{name} may have a case without a proof")
        for case in cases:
            instance = Instance(whole.part, whole.method, (*case.fixed.items(),))
            proved += _check_case(instance, case, reasons)
    return tuple(proved)


def _check_case(instance: Instance, case: Case, reasons: Reasons) -> Iterator[Proved]:
    laws = {}
    for method in instance.methods:
        if not 0 <= case.laws.get(method, -1) < len(reasons.laws):
            raise Rejected(f"no law is cited for the {method} method")
        laws[method] = instance.law(method, reasons.laws[case.laws[method]])
    comparisons = [*instance.comparisons(laws)]
    if len(comparisons) != len(case.links):
        raise Rejected(f"{len(comparisons)} comparisons have {len(case.links)} proofs")
    for (stated, valued), link in zip(comparisons, case.links, strict=True):
        left = goals_left(instance, stated, valued, link)
        goals = {name: (x, _checked(x, json.dumps(link.proofs.get(name, {})))) for name, x in left}
        yield Proved(instance, stated, laws, link, goals)


@lru_cache(maxsize=64)
def _checked(goal: Proposition, proof: str) -> tuple[Proof, ...]:
    """Several methods often leave the same goal."""
    return check_proof(goal, json.loads(proof))
