"""Proofs of whole claims, found or stored. The kernel and the brute force have accepted each."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import tomli_w

from combexact import kernel
from combexact.brute_force import FAULT, Disagreement, try_statement
from combexact.catalog.claim_format import from_table
from combexact.catalog.claims import Claim, Part
from combexact.errors import Rejected
from combexact.files import PathLike, certificate_beside, write_text
from combexact.kernel.certificate import Data, decode, read_header, with_header, without
from combexact.kernel.proof import Proof
from combexact.kernel.theorems.reasons import TheoremCertificate
from combexact.kernel.theorems.statements import NUMBERS_ALONE, read_statements
from combexact.kernel.theorems.theorem import ByCases, instances
from combexact.syntax.text import to_text
from combexact.theory.family import FamilyDefinition
from combexact.theory.family_format import family_table
from combexact.theory.quantities import DEFINED
from combexact.theory.statement import Domain, Statement

SHIPPED = Path(__file__).parents[1] / "catalog" / "certificates"


@dataclass(frozen=True)
class TheoremProof:
    claim: Claim
    certificate: Data
    tree: Proof
    # The steps of `tree` for the parts and methods that were too large for the brute force.
    unevaluated: tuple[int, ...]

    def save(self, path: PathLike) -> None:
        write_text(path, json.dumps(self.certificate, indent=1) + "\n")

    def save_with_claim(self, path: PathLike) -> None:
        self.save(certificate_beside(path))
        write_text(path, tomli_w.dumps(self.certificate["theorem"]))


def claim_table(claim: Claim) -> Data:
    """The keys of a claim file, with families and abbreviations written out."""
    parts = [_part_table(part) for part in claim.parts]
    # As JSON, since the order of a family's tables counts.
    shared = {
        key: x
        for key, x in parts[0].items()
        if key != "claim" and len({json.dumps(part[key]) for part in parts}) == 1
    }
    return {"title": claim.title, **shared, "claim": [without(part, *shared) for part in parts]}


def _part_table(part: Part) -> Data:
    return {
        "family": _family_data(part.family),
        "method": [*part.methods],
        "eps": str(part.eps),
        "each": [*part.each],
        "given": [to_text(node.expanded) for node in part.given],
        "claim": to_text(part.relation.expanded),
    }


def _family_data(family: FamilyDefinition | Domain) -> object:
    return family_table(family) if isinstance(family, FamilyDefinition) else family.name


def _text(statement: Statement) -> str:
    """All that it says. Two readings of one formula may differ as trees, but not in print."""
    formulas = [*map(to_text, (statement.formula, *statement.given))]
    names = [statement.integers, statement.quantities, statement.subsets]
    return json.dumps([_family_data(statement.family), str(statement.eps), names, formulas])


def stored_claim(certificate: Data) -> Claim:
    """The claim that a certificate makes, for display."""
    theorem = decode(TheoremCertificate, read_header(certificate)[1]).theorem
    with suppress(Rejected):
        read_statements(theorem)  # It refuses a file's name, which the next line would open.
    return from_table("theorem", theorem)


def checked(certificate: Data, claim: Claim) -> TheoremProof:
    """The proof of this very claim, unless this raises `Rejected` or `Disagreement`."""
    tree = kernel.check(certificate)
    shown = [x for _, x in instances([part.statement for part in claim.parts])]
    proved = [(_text(step.claim), cast(ByCases, step.rule).method) for step in tree.then]
    if proved != [(_text(x.statement), x.method) for x in shown]:
        raise Rejected("it proves another claim")
    pairs = zip(shown, tree.witnesses, strict=True)
    held = [try_statement(x.statement, x.method, witness) for x, witness in pairs]
    return TheoremProof(claim, certificate, tree, tuple(n for n, x in enumerate(held) if not x))


def shipped(claim: Claim) -> TheoremProof | None:
    """The proof that comes with a statement of the catalog."""
    if claim.is_bundled and (path := SHIPPED / f"{claim.id}.json").exists():
        certificate = json.loads(path.read_text(encoding="utf-8"))
        with suppress(Rejected, Disagreement):
            if json.dumps(certificate["theorem"]) == json.dumps(claim_table(claim)):
                return checked(certificate, claim)
    return None


def out_of_reach(claim: Claim) -> str:
    """Why no rule can prove the claim, if that is plain from what it is about."""
    for statement in (part.statement for part in claim.parts):
        if statement.subsets:
            return "no rule speaks of subsets or partitions of the algorithms"
        if isinstance(statement.family, Domain) and statement.family.name != NUMBERS_ALONE.name:
            return f"a proof needs one family, and {statement.family.name} is a collection"
        if unknown := {*statement.quantities} - DEFINED.keys():
            return f"no rule gives a formula for {min(unknown)}"
    return ""


def found(claim: Claim, seconds: float) -> TheoremProof:
    """A new proof, unless this raises `Missing`. Each identity in it gets the `seconds`."""
    # Imported here so that `recheck` runs without the search.
    from combexact.search.theorems.proofs import Missing, find_reasons

    if obstacle := out_of_reach(claim):
        raise Missing(obstacle)
    reasons = find_reasons([part.statement for part in claim.parts], seconds)
    try:
        return checked(with_header(replace(reasons, theorem=claim_table(claim))), claim)
    except Disagreement:
        raise Missing(f"the brute force disagrees; {FAULT}") from None
    except Rejected as rejected:
        raise Missing(f"the checker rejected the proof: {rejected}") from None
