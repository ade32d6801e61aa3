"""Reading the fields of a TOML table, where a misspelt key or a wrong type is an error."""

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from combexact import limits
from combexact.errors import CombexactError, InputError, unknown
from combexact.files import PathLike, read_text
from combexact.formulas.parse import parse
from combexact.syntax.tree import Name

Default = TypeVar("Default")

# What TOML makes of \binom, \frac, \right, \times or \ne between double quotes.
_SWALLOWED_BACKSLASH = re.compile(
    r"[\b\f]|\$.*(\r[a-z]|\t(imes|ext|frac)|\n(e|eq|ot)\b)", re.DOTALL
)
_QUOTE_ADVICE = "put LaTeX between single quotes, where a backslash stays a backslash"
# Tables and lists inside one another; no format of ours comes near it.
_DEEPEST = 30
# tomllib takes memory as the square of the parts of a key such as a.b.c, so a long one is kept out.
_KEY_PART = r"""[ \t]*+(?:[\w-]++|'[^'\n]*+'|"(?:[^"\\\n]|\\.)*+")[ \t]*+\."""
_LONG_KEY = re.compile(rf"(?:^|[\[{{,])(?:{_KEY_PART}){{{_DEEPEST}}}", re.MULTILINE)


def read_toml(path: PathLike) -> dict[str, Any]:
    text = read_text(path, limits.CLAIM_BYTES)
    try:
        if _LONG_KEY.search(text) or not _fits(table := tomllib.loads(text), _DEEPEST):
            raise RecursionError
        return table
    except (ValueError, RecursionError) as error:
        cause = "it nests too deeply" if isinstance(error, RecursionError) else str(error)
        if "\\" in text and "\\" in cause:
            cause += f"; {_QUOTE_ADVICE}"
        elif re.search("=\\s*\\[?[“”‘’«„]", text):
            cause += "; write straight quotes, not typographic ones"
        if place := re.search(r"at line (\d+)", cause):
            # Quoted, so that a character such as a no-break space shows.
            cause += "\n  " + repr(text.split("\n")[int(place[1]) - 1][:120])
        raise InputError(f"{path} is not valid TOML: {cause}") from None


def _fits(value: object, depth: int) -> bool:
    if not isinstance(value, dict | list):
        return True
    items = value.values() if isinstance(value, dict) else value
    return depth > 0 and all(_fits(item, depth - 1) for item in items)


@contextmanager
def within(place: object) -> Iterator[None]:
    """Put the place before the message of any error of ours."""
    try:
        yield
    except CombexactError as error:
        error.args = (f"{place}: {error}",)
        raise


class Fields:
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
        """New names for formulas to use."""
        names: list[str] = []
        for text in self.texts(key):
            with within(key):
                node = parse(text)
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
        raise InputError(f"{key}: {_QUOTE_ADVICE}")
    return value
