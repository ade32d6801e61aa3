"""The bundled statements. Each is a claim file in `statements/`."""

from dataclasses import replace
from functools import cache
from os.path import exists
from pathlib import Path

from combexact.catalog.claim_format import read_claim
from combexact.catalog.claims import Claim
from combexact.errors import InputError, unknown
from combexact.files import PathLike

_FOLDER = Path(__file__).with_name("statements")


@cache
def statement_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_FOLDER.glob("*.toml"))}


def statement(name: PathLike | Claim) -> Claim:
    """The claim with this catalog id, or else in this file.

    >>> statement("pair").place
    'Theorem 7'
    """
    if isinstance(name, Claim):
        return name
    if isinstance(name, str) and name in statement_files():
        return _bundled(name)
    if not isinstance(name, str) and not hasattr(name, "__fspath__"):
        raise InputError(f"expected a catalog id or the path of a claim file, got {name!r}")
    if isinstance(name, str) and name.replace("-", "_").isidentifier() and not exists(name):
        raise unknown("statement", name, statement_files(), "`combexact list` shows them all")
    return read_claim(name)


def statements() -> list[Claim]:
    """Every bundled statement, in the order of the papers."""
    return sorted(map(_bundled, statement_files()), key=lambda c: (not c.position, c.position))


@cache
def _bundled(id: str) -> Claim:
    return replace(read_claim(statement_files()[id]), path=None)
