"""The bundled statements. Each is a claim file in `statements/`."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

from combexact.catalog.claim_format import read_claim
from combexact.catalog.claims import Claim
from combexact.catalog.resolving import kinds_of, statement_files
from combexact.errors import InputError
from combexact.files import PathLike


def statement(name: PathLike | Claim) -> Claim:
    """The claim with this catalog id, or else in this file.

    >>> statement("pair").place
    'Theorem 7'
    """
    if isinstance(name, Claim):
        return name
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"expected a catalog id or the path of a claim file, got {name!r}")
    if isinstance(name, str) and name in statement_files():
        return _bundled(name)
    kinds_of(name, "statement")
    path = str(Path(name))
    is_ambiguous = path in statement_files() or path[0] == "-"
    return replace(read_claim(name), argument=f"./{path}" if is_ambiguous else path)


def statements() -> list[Claim]:
    """Every bundled statement, in the order of the papers."""
    return sorted(map(_bundled, statement_files()), key=lambda c: (not c.position, c.position))


@cache
def _bundled(id: str) -> Claim:
    claim = replace(read_claim(statement_files()[id]), argument=id)
    object.__setattr__(claim, "is_bundled", True)
    return claim
