"""Proofs of whole claims, found or stored. The checker has accepted each one's certificate."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from combexact.catalog.claims import Claim
from combexact.catalog.statements import statement_files
from combexact.errors import Rejected
from combexact.files import PathLike, certificate_beside, write_text
from combexact.kernel.theorems.certificate import claim_table, read_theorem, write_theorem
from combexact.kernel.theorems.theorem import Proved, check_theorem

SHIPPED = Path(__file__).parents[1] / "catalog" / "certificates"


@dataclass(frozen=True)
class TheoremProof:
    claim: Claim
    certificate: Mapping[str, Any]
    links: tuple[Proved, ...]

    def save(self, path: PathLike) -> None:
        write_text(path, json.dumps(self.certificate, indent=1) + "\n")

    def save_with_claim(self, path: PathLike) -> None:
        self.save(certificate_beside(path))
        write_text(path, tomli_w.dumps(self.certificate["theorem"]))


def checked(certificate: Mapping[str, Any], claim: Claim | None = None) -> TheoremProof:
    """The proof of this claim, or of the certificate's own, unless this raises `Rejected`."""
    own, reasons = read_theorem(certificate)
    return TheoremProof(claim or own, certificate, check_theorem(claim or own, reasons))


def shipped(claim: Claim) -> TheoremProof | None:
    """The proof that comes with a statement of the catalog."""
    if claim.id in statement_files() and (path := SHIPPED / f"{claim.id}.json").exists():
        certificate = json.loads(path.read_text(encoding="utf-8"))
        with suppress(Rejected):
            if certificate["theorem"] == claim_table(claim):
                return checked(certificate, claim)
    return None


def found(claim: Claim, seconds: float) -> TheoremProof:
    """A new proof, unless this raises `Missing`. Each identity in it gets the `seconds`."""
    # Imported here so that `recheck` runs without the search.
    from combexact.search.theorems.proofs import Missing, find_reasons

    reasons = find_reasons(claim, seconds)
    try:
        return checked(write_theorem(claim, reasons), claim)
    except Rejected as rejected:
        raise Missing(f"the checker rejected the proof: {rejected}") from None
