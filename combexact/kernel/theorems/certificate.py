"""A theorem's certificate: a claim that stands alone, and the reasons for it, as JSON."""

from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass
from typing import Any, get_args, get_origin, get_type_hints

from combexact.catalog.claim_format import from_table
from combexact.catalog.claims import Claim, Part
from combexact.catalog.universes.registry import NUMBERS
from combexact.errors import InputError
from combexact.formulas.parse import parse
from combexact.kernel.identities.replay import FORMAT, VERSION, Data
from combexact.kernel.theorems.reasons import Reasons
from combexact.model.family import FamilyDefinition
from combexact.syntax.building import Span
from combexact.syntax.text import to_text
from combexact.syntax.tree import Name, Node, is_condition
from combexact.theory.family_format import family_table

_CONDITIONS, _NAMES = ("when", "given"), ("name", "ones", "vector")
_PART_KEYS = {"claim", "given", "each", "method", "eps", "family"}


def is_theorem(data: object) -> bool:
    return isinstance(data, Mapping) and data.get("format") == FORMAT and "theorem" in data


def claim_table(claim: Claim) -> Data:
    """The keys of a claim file, with families and abbreviations written out."""
    parts = [_part_table(part) for part in claim.parts]
    shared = {key: x for key, x in parts[0].items() if all(part[key] == x for part in parts)}
    shared.pop("claim", None)
    own = [{key: x for key, x in part.items() if key not in shared} for part in parts]
    return {"title": claim.title, **shared, "claim": own}


def _part_table(part: Part) -> Data:
    family = part.family
    return {
        "family": family_table(family) if isinstance(family, FamilyDefinition) else family.name,
        "method": [*part.methods],
        "eps": str(part.eps),
        "each": [*part.each],
        "given": [to_text(node.expanded) for node in part.given],
        "claim": to_text(part.relation.expanded),
    }


def write_theorem(claim: Claim, reasons: Reasons) -> Data:
    head = {"format": FORMAT, "version": VERSION, "theorem": claim_table(claim)}
    return {**head, **_written(reasons)}


def read_theorem(data: Mapping[str, Any]) -> tuple[Claim, Reasons]:
    if data.get("version") != VERSION:
        raise InputError(f"the certificate has another version than {VERSION}; prove it again")
    table = data["theorem"]
    if not (isinstance(table, dict) and isinstance(table.get("claim"), list)):
        raise InputError("in the certificate, 'theorem' must be an object with a list 'claim'")
    # A certificate stands alone, so it may not name a file.
    for part in (table, *table["claim"]):
        if not isinstance(part, dict) or part.keys() - {*_PART_KEYS, "title"}:
            raise InputError(f"in the certificate, a claim has the keys {sorted(_PART_KEYS)}")
        if not isinstance(family := part.get("family", {}), dict) and family != NUMBERS.name:
            raise InputError("in the certificate, a family must be written out")
    rest = {key: x for key, x in data.items() if key not in ("format", "version", "theorem")}
    return from_table("theorem", table), _read(Reasons, rest, "the certificate")


def _written(value: Any) -> Any:
    if isinstance(value, Node):
        return to_text(value)
    if is_dataclass(value):
        pairs = ((x, getattr(value, x.name)) for x in fields(value))
        return {x.name: _written(item) for x, item in pairs if item != x.default and item != {}}
    if isinstance(value, Mapping):
        return {key: _written(item) for key, item in value.items()}
    return [*map(_written, value)] if isinstance(value, tuple) else value


def _read(kind: Any, value: Any, key: str) -> Any:
    """The value of one of the types in `steps`."""
    inner = get_args(kind)
    if Name in inner:
        if is_condition(node := parse(_typed(value, str, key))) != (key in _CONDITIONS):
            raise InputError(f"in the certificate, {value!r} cannot stand under {key!r}")
        return node
    if type(None) in inner:
        return _read(inner[0], value, key)
    if get_origin(kind) is tuple:
        return tuple(_read(inner[0], item, key) for item in _typed(value, list, key))
    if get_origin(kind) is Mapping:
        return {x: _read(inner[1], item, key) for x, item in _typed(value, dict, key).items()}
    if kind is Span:
        if len(_typed(value, list, key)) != len(Span._fields):
            raise InputError(f"in the certificate, each item of {key!r} is a name and two limits")
        return Span(_read(str, value[0], "name"), *(_read(Node, x, key) for x in value[1:]))
    if is_dataclass(kind):
        return _read_fields(kind, _typed(value, dict, key))
    if key in _NAMES and parse(_typed(value, str, key)) != Name(value):
        raise InputError(f"in the certificate, {value!r} is not a name")
    return value if kind is object else _typed(value, kind, key)


def _read_fields(kind: Any, data: Data) -> Any:
    hints = get_type_hints(kind)
    for key in sorted(data.keys() - hints.keys()):
        raise InputError(f"the certificate has an unknown key {key!r}")
    for x in fields(kind):
        if x.name not in data and x.default is MISSING and x.default_factory is MISSING:
            raise InputError(f"the certificate lacks the key {x.name!r}")
    return kind(**{key: _read(hints[key], value, key) for key, value in data.items()})


def _typed(value: Any, kind: type, key: str) -> Any:
    if type(value) is not kind:
        raise InputError(f"in the certificate, {key!r} has a value of the wrong kind")
    return value
