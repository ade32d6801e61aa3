"""Certificates as JSON. One codec reads and writes every record by the types of its fields.

A formula is text, a tuple of pairs is an object, and a field with its default is left out.
"""

from collections.abc import Callable, Mapping
from dataclasses import MISSING, Field, fields, is_dataclass
from functools import cache, partial
from typing import Annotated, Any, TypeAlias, TypeVar, get_args, get_origin, get_type_hints

from combexact.algebra.linear import Linear
from combexact.algebra.rings import Poly
from combexact.errors import InputError
from combexact.kernel.identities.space import Space
from combexact.syntax.building import Span
from combexact.syntax.plain import read_plain
from combexact.syntax.text import to_text
from combexact.syntax.tree import Name, Node, is_condition

FORMAT, VERSION = "combexact-certificate", 3
Data: TypeAlias = dict[str, Any]
Record = TypeVar("Record")

Condition = Annotated[Node, "condition"]
Identifier = Annotated[str, "name"]
# A form that is stored as the coefficient of each name.
Direction = Annotated[Linear, "direction"]
# In a field's metadata: it is stored under this `key`, or with its own fields `inline`, or even if
# it has its default, or not at all.
INLINE, REQUIRED, UNSTORED = ({"storage": kind} for kind in ("inline", "required", "unstored"))

_hints: Callable[[Any], Data] = cache(partial(get_type_hints, include_extras=True))
_KINDS = {
    dict: "an object",
    list: "a list",
    str: "text",
    int: "a whole number",
    bool: "true or false",
}


def is_theorem(certificate: object) -> bool:
    return isinstance(certificate, Mapping) and "theorem" in certificate


def read_header(certificate: object) -> tuple[int, Data]:
    """The version, and the rest."""
    if not isinstance(certificate, Mapping) or certificate.get("format") != FORMAT:
        raise InputError(f'this is not a certificate: it lacks "format": "{FORMAT}"')
    version, oldest = value_at(certificate, "version", int), 2 if is_theorem(certificate) else 1
    if not oldest <= version <= VERSION:
        known = f"{oldest} to {VERSION}"
        raise InputError(f"the certificate has another version than {known}; prove it again")
    return version, without(certificate, "format", "version")


def with_header(record: object) -> Data:
    return {"format": FORMAT, "version": VERSION, **encode(record)}


def without(data: Mapping[str, Any], *keys: str) -> Data:
    return {key: value for key, value in data.items() if key not in keys}


def value_at(data: Mapping[str, Any], key: str, kind: type[Record]) -> Record:
    if key not in data:
        raise InputError(f"the certificate lacks the key {key!r}")
    return typed(data[key], kind, key)


def typed(value: object, kind: type[Record], key: str) -> Record:
    if not isinstance(value, kind) or isinstance(value, bool) != (kind is bool):
        raise InputError(f"in the certificate, what stands under {key!r} must be {_KINDS[kind]}")
    return value


def decode(kind: type[Record], data: Data, space: Space | None = None) -> Record:
    """`space` has the variables of the record's polynomials and forms."""
    known = {key for x, hint in _stored(kind) for key in _keys(x, hint)}
    for key in sorted(data.keys() - known):
        raise InputError(f"the certificate has an unknown key {key!r}")
    values = {}
    for x, hint in _stored(kind):
        (key, *_) = keys = _keys(x, hint)
        if x.metadata == INLINE:
            values[x.name] = decode(hint, {k: data[k] for k in keys if k in data}, space)
        elif key in data:
            values[x.name] = decoded(hint, data[key], key, space)
        elif _default(x) is MISSING:
            raise InputError(f"the certificate lacks the key {key!r}")
    return kind(**values)


def encode(record: Any, space: Space | None = None) -> Data:
    data: Data = {}
    for x, hint in _stored(type(record)):
        value = getattr(record, x.name)
        if x.metadata == INLINE:
            data |= encode(value, space)
        elif (default := _default(x)) is MISSING or value != default:
            data[_keys(x, hint)[0]] = _encoded(hint, value, space)
    return data


def _stored(kind: Any) -> list[tuple[Field[Any], Any]]:
    hints = _hints(kind)
    return [(x, hints[x.name]) for x in fields(kind) if x.metadata != UNSTORED]


def _keys(x: Field[Any], hint: Any) -> list[str]:
    if x.metadata == INLINE:
        return [key for inner in _stored(hint) for key in _keys(*inner)]
    return [x.metadata.get("key", x.name)]


def _default(x: Field[Any]) -> object:
    if x.metadata.get("storage") == "required":
        return MISSING
    return x.default if x.default_factory is MISSING else x.default_factory()


def _is_pair(hint: Any) -> bool:
    return get_origin(hint) is tuple and ... not in get_args(hint)


def decoded(hint: Any, value: object, key: str, space: Space | None = None) -> Any:
    origin, inner = get_origin(hint), get_args(hint)
    if hint == Condition or Name in inner:
        node = read_plain(text := typed(value, str, key))
        if is_condition(node) != (hint == Condition):
            raise InputError(f"in the certificate, {text!r} cannot stand under {key!r}")
        return node
    if hint == Identifier:
        if read_plain(name := typed(value, str, key)) != Name(name):
            raise InputError(f"in the certificate, {name!r} is not a name")
        return name
    if space and hint == Direction:
        steps = decoded(Mapping[str, int], value, key, space).items()
        return sum((space.origin.variable(space.position(x)) * n for x, n in steps), space.origin)
    if space and hint in (Poly, Linear):
        node = decoded(Node, value, key, space)
        return space.polynomial(node, space.variables) if hint is Poly else space.linear(node)
    if hint is Span:
        if len(items := typed(value, list, key)) != len(Span._fields):
            raise InputError(f"in the certificate, each item of {key!r} is a name and two limits")
        hints = zip((Identifier, Node, Node), items, strict=True)
        return Span(*(decoded(kind, item, key, space) for kind, item in hints))
    if origin is Mapping or (origin is tuple and _is_pair(inner[0])):
        left, right = inner if origin is Mapping else get_args(inner[0])
        pairs = typed(value, dict, key).items()
        found = ((decoded(left, x, key, space), decoded(right, y, key, space)) for x, y in pairs)
        return dict(found) if origin is Mapping else tuple(found)
    if origin in (tuple, frozenset):
        return origin(decoded(inner[0], item, key, space) for item in typed(value, list, key))
    if type(None) in inner:
        return decoded(inner[0], value, key, space)
    if isinstance(hint, type) and is_dataclass(hint):
        return decode(hint, typed(value, dict, key), space)
    return value if hint is object else typed(value, hint, key)


def _encoded(hint: Any, value: Any, space: Space | None) -> object:
    origin, inner = get_origin(hint), get_args(hint)
    if space and hint == Direction:
        return {name: a for name, a in zip(space.names, value.slope, strict=False) if a}
    if space and hint in (Poly, Linear):
        value = space.formula(value)
    if isinstance(value, Node):
        return to_text(value)
    if isinstance(value, Span):
        return [value.name, to_text(value.low), to_text(value.high)]
    if origin is Mapping or (origin is tuple and _is_pair(inner[0])):
        left, right = inner if origin is Mapping else get_args(inner[0])
        pairs = value.items() if origin is Mapping else value
        return {_encoded(left, x, space): _encoded(right, y, space) for x, y in pairs}
    if origin in (tuple, frozenset):
        items = value if origin is tuple else sorted(value)
        return [_encoded(inner[0], item, space) for item in items]
    return encode(value, space) if is_dataclass(value) else value
