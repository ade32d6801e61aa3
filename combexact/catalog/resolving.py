"""What a source stands for: an id, a path, a formula, or an object from Python."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal

from combexact.catalog.claims import Claim
from combexact.catalog.families import family_names
from combexact.catalog.fields import read_toml
from combexact.errors import CombexactError, unknown
from combexact.formulas.formula import Formula
from combexact.syntax.spelling import is_letter
from combexact.theory.family import FamilyDefinition

Kind = Literal["statement", "family", "matrix", "formula"]

_DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".jsonl", ".arff", ".parquet", ".npy", ".mat")


@cache
def statement_files() -> dict[str, Path]:
    return {x.stem: x for x in sorted(Path(__file__).with_name("statements").glob("*.toml"))}


def kinds_of(source: object, *wanted: Kind) -> list[Kind]:
    """Its one or two readings, in the order of those `wanted`. A misspelt id is an error.

    An id goes before a file, and a file before a formula. A missing file is its reader's to report.

    >>> kinds_of("pair", "statement", "family"), kinds_of("a-b", "statement", "formula")
    (['statement', 'family'], ['formula'])
    """
    if not isinstance(source, str | os.PathLike):
        return [_of_object(source)]
    listed = {"statement": statement_files(), "family": family_names()}
    ids = {kind: listed.get(kind, ()) for kind in wanted}
    if named := [kind for kind in wanted if source in ids[kind]]:
        return named
    text = os.fspath(source)
    is_toml = text.lower().endswith(".toml")
    is_path = is_toml or text.lower().endswith(_DATA_SUFFIXES) or not isinstance(source, str)
    if not (is_path or os.path.exists(text)):
        if _looks_like_id(text, "formula" in wanted):
            what = ", ".join(kind for kind in wanted if ids[kind]) + " or file"
            known = [name for names in ids.values() for name in names]
            raise unknown(what, text, known, "`combexact list` shows them all")
        if "formula" in wanted:
            return ["formula"]
    held = _held_by(text, is_toml) if "statement" in wanted and wanted[1:] else []
    fallback: Kind = "family" if is_toml else "matrix"
    return [x for x in wanted if x in held] or [fallback if fallback in wanted else wanted[0]]


def _of_object(source: object) -> Kind:
    if isinstance(source, FamilyDefinition | Mapping):
        return "family"
    if isinstance(source, Formula):
        return "formula"
    return "statement" if isinstance(source, Claim) else "matrix"


def _looks_like_id(text: str, may_be_formula: bool) -> bool:
    """`pair-as-prnted` would pass for a difference of three symbols, which `a-beta` is."""
    if not may_be_formula:
        return text.replace("-", "_").isidentifier()
    words = text.split("-") if re.fullmatch(r"[A-Za-z-]+", text) else []
    return any(word[2:] and word.islower() and not is_letter(word) for word in words)


def _held_by(path: str, is_toml: bool) -> list[Kind]:
    """A claim file may have any suffix. A pipe can be read only once, so it is left alone."""
    held: list[Kind] = []
    with suppress(CombexactError):
        if os.path.isfile(path) and "claim" in (table := read_toml(path)):
            held.append("statement")
            if is_toml and isinstance(table.get("family"), dict):
                held.append("family")
    return held
