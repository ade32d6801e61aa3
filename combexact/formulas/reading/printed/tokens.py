"""The signs of a printed formula, and stretches of them."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import islice

from combexact.plaintext import printable
from combexact.syntax.checks import Misplaced

CASES, DEFINES, INDICATOR = r"\begin{cases}", ":=", r"\mathbb{1}"
WHERE, IF, OTHERWISE = r"\text{where}", r"\text{if}", r"\text{otherwise}"
# The font of a letter with a mark over it, or from another alphabet.
DECORATED = "decorated"
# The font of a word with a space beside it, which is a name only if it is a known one.
PROSE = "prose"
CLOSERS = {
    "(": ")", "[": "]", "{": "}", r"\{": r"\}", CASES: r"\end{cases}",
    r"\lfloor": r"\rfloor", r"\lceil": r"\rceil", r"\lvert": r"\rvert",
}  # fmt: skip
RELATIONS = {"=": "==", r"\ne": "!=", "<": "<", r"\le": "<=", ">": ">", r"\ge": ">="}
ARROWS = (r"\Rightarrow", r"\Leftrightarrow")
LOGIC = (r"\land", r"\lor", *ARROWS)


class Gap(IntEnum):
    """What separates a token from the one before it."""

    NONE = 0
    SPACE = 1
    THIN = 2
    WIDE = 3
    LINE = 4


@dataclass(frozen=True, slots=True)
class Token:
    r"""`name` is set for a letter or a word. In \mathit a letter has no special meaning.

    A `tabbed` token follows an &. The `marked_letter` of \tilde Q is Q.
    """

    text: str
    position: int
    gap: Gap = Gap.NONE
    name: str = ""
    font: str = ""
    tabbed: bool = False
    marked_letter: str = ""

    @property
    def is_digit(self) -> bool:
        return len(self.text) == 1 and self.text in "0123456789"


class Tokens:
    """A stretch of tokens whose brackets pair up, read from left to right."""

    def __init__(self, items: list[Token], end: int) -> None:
        self.items, self.end, self.at = items, end, 0

    def __bool__(self) -> bool:
        return self.at < len(self.items)

    def peek(self, offset: int = 0) -> Token:
        """A token with no text stands before the start and after the end."""
        place = self.at + offset
        return self.items[place] if 0 <= place < len(self.items) else Token("", self.end)

    def take(self) -> Token:
        if not self:
            raise self.unexpected()
        self.at += 1
        return self.items[self.at - 1]

    def skip(self, text: str) -> bool:
        found = self.peek().text == text
        self.at += found
        return found

    @property
    def shape(self) -> str:
        """The tokens with a for each name and 0 for each digit."""
        return "".join("a" if t.name else "0" if t.is_digit else t.text for t in self.items)

    @property
    def is_one_symbol(self) -> bool:
        """Whether this is a number, or a name with at most primes and a plain subscript."""
        return bool(re.fullmatch(r"[0.]+|a'*(_([a0]|\{[a0]+\}))?", self.shape))

    def spelled(self, limit: int = 100) -> str:
        """The next tokens without spaces, for comparing with fixed notations."""
        return "".join(token.name or token.text for token in self.items[self.at : self.at + limit])

    def ahead(self) -> Tokens:
        """The inside of the bracket that comes next, which stays unread."""
        depth = 0
        for place in range(self.at, len(self.items)):
            depth += _nesting(self.items[place])
            if depth == 0:
                break
        return Tokens(self.items[self.at + 1 : place], self.items[place].position)

    def within(self, opener: str) -> Tokens | None:
        """The inside of such a bracket, if it is all that is unread."""
        if self.peek().text != opener:
            return None
        inside = self.ahead()
        return inside if self.at + len(inside.items) + 2 == len(self.items) else None

    def signs(self) -> Iterator[tuple[str, int]]:
        """What the unread tokens show, each with the place after it. {x} shows as x."""
        place = self.at
        while place < len(self.items):
            braced = [token.text for token in self.items[place : place + 3 : 2]] == ["{", "}"]
            token, place = self.items[place + braced], place + 1 + 2 * braced
            yield "|" if token.text.endswith("vert") else token.name or token.text, place

    def notation(self, notations: Collection[tuple[tuple[str, ...], str]]) -> str | None:
        """Read the longest of these spellings that comes next, and give its name."""
        for spelling, name in sorted(notations, key=lambda pair: -len(pair[0])):
            ahead = list(islice(self.signs(), len(spelling)))
            if tuple(sign for sign, _ in ahead) == spelling:
                self.at = ahead[-1][1]
                return name
        return None

    def enclosed(self) -> Tokens:
        """Read the bracket that comes next, and give its inside."""
        inside = self.ahead()
        self.at += len(inside.items) + 2
        return inside

    def opens(self) -> bool:
        """Whether round brackets follow, bare or as in f{(x)}."""
        if self.peek().text == "{" and self.peek(1).text == "(":
            return self.ahead().within("(") is not None
        return self.peek().text == "(" and self.peek().gap < Gap.WIDE

    def round_bracket(self) -> Tokens:
        """Read those brackets, and give their inside."""
        return self.enclosed().enclosed() if self.peek().text == "{" else self.enclosed()

    def argument(self) -> Tokens:
        """Read what TeX takes for an argument or a script: a group in braces, or one token."""
        if self.peek().text == "{":
            return self.enclosed()
        if self.peek().text in (r"\frac", r"\binom"):
            start = self.at
            self.take(), self.argument(), self.argument()
            return Tokens(self.items[start : self.at], self.peek().position)
        alone = (">", r"\infty", r"\max", r"\min", r"\cdot")
        if not (self.peek().name or self.peek().is_digit or self.peek().text in alone):
            raise self.unexpected("put the argument in braces")
        return Tokens([self.take()], self.peek().position)

    def scripts(self) -> tuple[Tokens | None, Tokens | None]:
        """Read a subscript and a superscript, in either order."""
        found: dict[str, Tokens] = {}
        while (mark := self.peek().text) in ("_", "^") and mark not in found:
            self.take()
            found[mark] = self.argument()
            if not found[mark]:
                raise found[mark].unexpected()
        return found.get("_"), found.get("^")

    def split(self, separators: Collection[str]) -> tuple[list[Tokens], list[Token]]:
        """The parts between the separators that stand outside all brackets, and the separators."""
        parts, found, start, depth = [], [], self.at, 0
        for place in range(self.at, len(self.items)):
            token = self.items[place]
            depth += _nesting(token)
            if depth == 0 and token.text in separators:
                parts.append(Tokens(self.items[start:place], token.position))
                found.append(token)
                start = place + 1
        return [*parts, Tokens(self.items[start:], self.end)], found

    def up_to(self, endings: Collection[str], start: int = 0) -> Tokens:
        """What stands before the first of these outside all brackets. It stays unread."""
        place, depth = self.at + start, 0
        while place < len(self.items) and (depth or self.items[place].text not in endings):
            depth += _nesting(self.items[place])
            place += 1
        return Tokens(self.items[self.at + start : place], self.peek(place - self.at).position)

    def cut(self, starts_part: Callable[[Token], bool]) -> list[Tokens]:
        """The parts that begin at such tokens outside all brackets."""
        parts, start, depth = [], self.at, 0
        for place in range(self.at, len(self.items)):
            token = self.items[place]
            if depth == 0 and place > start and starts_part(token):
                parts.append(Tokens(self.items[start:place], token.position))
                start = place
            depth += _nesting(token)
        return [*parts, Tokens(self.items[start:], self.end)]

    def rows(self) -> list[Tokens]:
        return [row.trimmed() for row in self.cut(lambda token: token.gap == Gap.LINE)]

    def trimmed(self) -> Tokens:
        """A copy of what is unread, without the punctuation at its end."""
        items = self.items[self.at :]
        while items and items[-1].text in (".", ",", ";", ":", r"\$"):
            items.pop()
        return Tokens(items, self.end)

    def unbrace(self) -> None:
        """Drop the braces that come next, and leave their inside to be read."""
        first, *others = self.ahead().items
        first = replace(first, gap=self.peek().gap)
        self.items = [
            *self.items[: self.at], first, *others, *self.items[self.at + len(others) + 3 :]
        ]  # fmt: skip

    def listed(self) -> list[Tokens]:
        return self.split([","])[0]

    def unexpected(self, advice: str = "") -> Misplaced:
        token = self.peek()
        if not self:
            return Misplaced("the formula ends too soon", self.end)
        shown = f"'{printable(token.text)}'"
        return Misplaced(f"unexpected {shown}" + f"; {advice}" * bool(advice), token.position)


def _nesting(token: Token) -> int:
    return (token.text in CLOSERS) - (token.text in CLOSERS.values())
