"""Proofs of whole claims, found or stored. The kernel and the brute force have accepted each."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

import tomli_w

from combexact import kernel
from combexact.brute_force import FAULT, Disagreement, try_statement
from combexact.catalog.claim_format import from_table
from combexact.catalog.claims import Claim, Part
from combexact.errors import Rejected
from combexact.files import PathLike, certificate_beside, write_text
from combexact.kernel.certificate import Data, decode, read_header, with_header, without
from combexact.kernel.proof import Proof, Step
from combexact.kernel.theorems.reasons import TheoremCertificate
from combexact.kernel.theorems.statements import read_statements
from combexact.kernel.theorems.theorem import ByCases
from combexact.syntax.building import TRUE
from combexact.syntax.text import to_text
from combexact.theory.family import FamilyDefinition
from combexact.theory.family_format import family_table
from combexact.theory.others import OtherFamily
from combexact.theory.signatures import DEFINED
from combexact.theory.statement import DOMAINS, Domain, Statement

SHIPPED = Path(__file__).parents[1] / "catalog" / "certificates"
# The brute force tries a step at fewer points than the claim itself.
_STEPS_SHARE = 4


@dataclass(frozen=True)
class TheoremProof:
    claim: Claim
    certificate: Data
    tree: Proof
    # The steps of `tree` for the parts and methods that were too large for the brute force.
    unevaluated: tuple[int, ...]

    @property
    def parts(self) -> list[tuple[Part, Step[Any]]]:
        """Each step of the claim and then each part, once for each method, with its proof."""
        return [
            (part, x) for (part, _), x in zip(_instances(self.claim), self.tree.then, strict=True)
        ]

    def save(self, path: PathLike) -> None:
        write_text(path, json.dumps(self.certificate, indent=1) + "\n")

    def save_with_claim(self, path: PathLike) -> None:
        self.save(certificate_beside(path))
        write_text(path, tomli_w.dumps(self.certificate["theorem"]))


def claim_table(claim: Claim) -> Data:
    """The keys of a claim file, with families and abbreviations written out."""
    steps, parts = ([_part_table(x) for x in own] for own in (claim.lemmas, claim.parts))
    # As JSON, since the order of a family's tables counts.
    shared = {
        key: x
        for key, x in parts[0].items()
        if key != "claim" and len({json.dumps(part.get(key)) for part in (*steps, *parts)}) == 1
    }
    lists = {"steps": steps, "claim": parts}
    own = {key: [without(x, *shared) for x in tables] for key, tables in lists.items() if tables}
    return {"title": claim.title, **shared, **own}


def _part_table(part: Part) -> Data:
    subsets = [x for x in part.subsets if not x.is_partition]
    sets = {
        "subsets": [
            {x.name: to_text(x.condition.expanded)} if x.condition else x.name for x in subsets
        ],
        "partitions": [x.name for x in part.subsets if x.is_partition],
        "others": _others_data(part.others),
    }
    return {
        **{key: names for key, names in sets.items() if names},
        "family": _family_data(part.family),
        "method": [*part.methods],
        "eps": str(part.eps),
        "each": [*part.each],
        "given": [to_text(node.expanded) for node in part.given],
        "claim": to_text(part.relation.expanded),
    }


def _family_data(family: FamilyDefinition | Domain) -> object:
    return family_table(family) if isinstance(family, FamilyDefinition) else family.name


def _others_data(others: Iterable[OtherFamily]) -> Data:
    return {
        x.name: {"family": family_table(x.definition), **{key: to_text(n) for key, n in x.values}}
        for x in others
    }


def _text(statement: Statement) -> str:
    """All that it says. Two readings of one formula may differ as trees, but not in print."""
    formulas = [*map(to_text, (statement.formula, *statement.given))]
    names = [statement.integers, statement.quantities]
    names += [
        (x.name, str(x.is_partition), to_text(x.condition or TRUE)) for x in statement.subsets
    ]
    families = [_family_data(statement.family), _others_data(statement.others)]
    return json.dumps([families, str(statement.eps), names, formulas])


def stored_claim(certificate: Data) -> Claim:
    """The claim that a certificate makes, for display."""
    theorem = decode(TheoremCertificate, read_header(certificate)[1]).theorem
    with suppress(Rejected):
        read_statements(theorem, "steps")
        read_statements(theorem)  # It refuses a file's name, which the next line would open.
    return from_table("theorem", theorem)


def checked(certificate: Data, claim: Claim) -> TheoremProof:
    """The proof of this very claim, unless this raises `Rejected` or `Disagreement`."""
    tree, shown = kernel.check(certificate), _instances(claim)
    proved = [(_text(step.claim), cast(ByCases, step.rule).method) for step in tree.then]
    if proved != [(_text(part.statement), method) for part, method in shown]:
        raise Rejected("it proves another claim")
    held = [
        try_statement(
            part.statement,
            method,
            witness,
            len(part.methods) * (_STEPS_SHARE if part in claim.lemmas else 1),
        )
        for (part, method), witness in zip(shown, tree.witnesses, strict=True)
    ]
    return TheoremProof(claim, certificate, tree, tuple(n for n, x in enumerate(held) if not x))


def _instances(claim: Claim) -> list[tuple[Part, str]]:
    return [(part, method) for part in (*claim.lemmas, *claim.parts) for method in part.methods]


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
    for part in claim.assumptions:
        return f"it assumes {part.relation}"
    for statement in (part.statement for part in (*claim.lemmas, *claim.parts)):
        if isinstance(statement.family, Domain) and statement.family.name not in DOMAINS:
            return f"no rule speaks of {statement.family.name}"
        if unknown := {*statement.quantities} - DEFINED.keys():
            return f"no rule speaks of {min(unknown)}"
    return ""


def found(claim: Claim, seconds: float, on_sets: float = float("inf")) -> TheoremProof:
    """A new proof, unless this raises `Missing`. Each identity in it gets the `seconds`."""
    # Imported here so that `recheck` runs without the search.
    from combexact.search.theorems.proofs import Missing, find_reasons

    if obstacle := out_of_reach(claim):
        raise Missing(obstacle)
    reasons = find_reasons(
        [x.statement for x in claim.parts], seconds, [x.statement for x in claim.lemmas], on_sets
    )
    try:
        return checked(with_header(replace(reasons, theorem=claim_table(claim))), claim)
    except Disagreement:
        raise Missing(f"the brute force disagrees; {FAULT}") from None
    except Rejected as rejected:
        raise Missing(f"the checker rejected the proof: {rejected}") from None
