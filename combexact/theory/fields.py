"""Reading the fields of a table, where a misspelt key or a wrong type is an error."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from combexact.errors import CombexactError, InputError, unknown
from combexact.syntax.plain import read_plain
from combexact.syntax.tree import Name, Node, children, free_uses

Default = TypeVar("Default")
# Maps a name to the numbers of arguments that it takes; a symbol takes 0.
Arities = Mapping[str, tuple[int, ...]]

# What TOML makes of \binom, \frac, \right, \times or \ne between double quotes.
_SWALLOWED_BACKSLASH = re.compile(
    r"[\b\f]|\$.*(\r[a-z]|\t(imes|ext|frac)|\n(e|eq|ot)\b)", re.DOTALL
)
QUOTE_ADVICE = "put LaTeX between single quotes, where a backslash stays a backslash"


@contextmanager
def within(place: object) -> Iterator[None]:
    """Put the place before the message of any error of ours."""
    try:
        yield
    except CombexactError as error:
        error.args = (f"{place}: {error}",)
        raise


def symbols(names: Iterable[str]) -> Arities:
    return dict.fromkeys(names, (0,))


def read_formula(text: str, arities: Arities) -> Node:
    """A formula in the plain notation, in a place where only these names have a meaning."""
    node = read_plain(text)
    for use in free_uses(node):
        if len(children(use)) not in arities.get(use.name, ()):
            raise unknown(
                "function" if children(use) else "name", use.name, arities.keys() - {use.name}
            )
    return node


class Fields:
    read = staticmethod(read_plain)

    def __init__(self, table: object, keys: Collection[str]) -> None:
        if not isinstance(table, Mapping):
            raise InputError(f"expected a table with the keys {', '.join(keys)}")
        for key in table:
            if key not in keys:
                raise unknown("key", key, keys)
        self.table: Mapping[str, Any] = table

    def __contains__(self, key: str) -> bool:
        return key in self.table

    def required(self, key: str) -> Any:
        if key not in self.table:
            raise InputError(f"the key {key!r} is missing")
        return self.table[key]

    def text(self, key: str, default: str | None = None) -> str:
        return as_text(self.required(key) if default is None else self.table.get(key, default), key)

    def number(self, key: str, default: Default) -> int | Default:
        value = self.table.get(key, default)
        if key in self.table and type(value) is not int:
            raise InputError(f"{key} must be a whole number, without quotes")
        return value  # type: ignore[no-any-return]

    def items(self, key: str) -> list[Any]:
        """A list, for which one item may stand alone."""
        value = self.table.get(key, [])
        return list(value) if isinstance(value, list | tuple) else [value]

    def texts(self, key: str) -> list[str]:
        return [as_text(item, key) for item in self.items(key)]

    def names(self, key: str, taken: Collection[str]) -> tuple[str, ...]:
        """New names for formulas to use: the items of a list, or the keys of a table."""
        names: list[str] = []
        listed = self.mapping(key) if key in ("defaults", "vectors") else self.items(key)
        for text in (as_text(item, key) for item in listed):
            with within(key):
                node = self.read(text)
            if not isinstance(node, Name):
                raise InputError(f"{key}: {text!r} is not a name")
            if node.name in (*taken, *names):
                raise InputError(f"{key}: the name {text!r} already has a meaning")
            names.append(node.name)
        return tuple(names)

    def mapping(self, key: str) -> Mapping[str, Any]:
        value = self.table.get(key, {})
        if not isinstance(value, Mapping):
            raise InputError(f"{key} must be a table, as in [{key}]")
        return value

    def text_mapping(self, key: str) -> dict[str, str]:
        return {as_text(name, key): as_text(x, name) for name, x in self.mapping(key).items()}


def as_text(value: object, key: str) -> str:
    if type(value) is int and abs(value) < 10**100:
        return str(value)
    if not isinstance(value, str):
        raise InputError(f"{key} must be text between quotes")
    if _SWALLOWED_BACKSLASH.search(value):
        raise InputError(f"{key}: {QUOTE_ADVICE}")
    return value
