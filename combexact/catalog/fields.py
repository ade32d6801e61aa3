"""Reading the TOML that users write."""

import re
import tomllib
from typing import Any

from combexact import limits
from combexact.errors import InputError
from combexact.files import PathLike, read_text
from combexact.formulas.parse import parse
from combexact.theory.fields import QUOTE_ADVICE, Fields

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
            cause += f"; {QUOTE_ADVICE}"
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


class UserFields(Fields):
    """Its names may be written in LaTeX."""

    read = staticmethod(parse)
