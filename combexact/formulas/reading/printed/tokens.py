"""LaTeX as a list of the signs that a reader sees, without the marks that only lay them out."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

from combexact.formulas.reading.checks import Misplaced, check_brackets
from combexact.formulas.spelling import COMMANDS, NAME_OF_COMMAND, NAME_OF_LETTER
from combexact.plaintext import printable

CLOSERS = {
    "(": ")", "[": "]", "{": "}", r"\{": r"\}",
    r"\lfloor": r"\rfloor", r"\lceil": r"\rceil", r"\lvert": r"\rvert",
}  # fmt: skip
RELATIONS = {"=": "==", r"\ne": "!=", "<": "<", r"\le": "<=", ">": ">", r"\ge": ">="}

_SYNONYMS = {
    synonym: sign
    for sign, synonyms in {
        r"\le": r"\leq \leqslant \leqq <= ≤ ⩽",
        r"\ge": r"\geq \geqslant \geqq >= ≥ ⩾",
        r"\ne": r"\neq \not= ≠",
        "=": "==", "<": r"\lt", ">": r"\gt", "-": "− –", "/": r"\div", "'": "′", "|": r"\vert",
        r"\cdot": r"\times \ast * · ⋅ ×",
        r"\dots": r"\ldots \cdots \dotsc ... …",
        r"\frac": r"\dfrac \tfrac \cfrac",
        r"\binom": r"\dbinom \tbinom",
        r"\land": r"\wedge ∧", r"\lor": r"\vee ∨", r"\lnot": r"\neg ¬", r"\log": r"\ln",
        "[": r"\lbrack", "]": r"\rbrack", r"\{": r"\lbrace", r"\}": r"\rbrace", r"\sum": "∑",
        r"\lfloor": "⌊", r"\rfloor": "⌋", r"\lceil": "⌈", r"\rceil": "⌉",
    }.items()
    for synonym in synonyms.split()
}  # fmt: skip
_LOGIC = {"and": r"\land", "or": r"\lor", "not": r"\lnot"}
_SIZE = r"\\(?:left|right|[bB]igg?[lr]?)(?![A-Za-z])"
_PATTERN = re.compile(
    rf"""
      (?P<continued> (?<=[0-9.]) \\backslash \s* \\\\ \s* & \s* \\q?quad \s* )
    | (?P<line> \\\\ (?: \[ -?[0-9.]+ (?:pt|mm|cm|em|ex) \] )? | \$+ )
    | (?P<wide> \\(?:q?quad|eqno)(?![A-Za-z]) | \\hspace\*?\{{[^{{}}]*\}} )
    | (?P<space> \s+ | [&~] | \\[,;:!\s] | (?<![_^}}]) \{{\}} | \\[][()] | {_SIZE} \s* \.
        | \\(?:begin|end) \{{
            (?:align(?:ed)?|equation|split|multlined?|gather(?:ed)?|eqnarray|displaymath) \*? \}}
        | \\(?:label|tag\*?|[hv]?phantom) \{{[^{{}}]*\}}
        | \\(?:(?:no)?limits|(?:display|text|script)style|nonumber|notag)(?![A-Za-z]) )
    | (?P<size> {_SIZE} ) \s* (?P<bar> \| | \\vert(?![A-Za-z]) )?
    | \\(?P<font> mathrm|mathit|mathsf|text|textrm|textit|mbox|operatorname )
        \s* \{{ \s* (?P<word> [A-Za-z] (?:[A-Za-z0-9-]|\\_)* ) \s* \}}
    | (?P<prime> \^ \s* (?: \\prime(?![A-Za-z]) | \{{ \s* \\prime \s* \}} ) )
    | \\not= | \\[A-Za-z]+ | \\. | [<>=]= | \.\.\. | .
    """,
    re.VERBOSE | re.DOTALL,
)


class Gap(IntEnum):
    """What separates a token from the one before it."""

    NONE = 0
    SPACE = 1
    WIDE = 2
    LINE = 3


@dataclass(frozen=True, slots=True)
class Token:
    r"""`name` is set for a letter or a word. In \mathit a letter has no special meaning."""

    text: str
    position: int
    gap: Gap = Gap.NONE
    name: str = ""
    font: str = ""

    @property
    def is_digit(self) -> bool:
        return len(self.text) == 1 and self.text in "0123456789"


def tokenize(text: str, span: range) -> Tokens:
    tokens: list[Token] = []
    for token in _scan(text, span):
        # Russian typography repeats an operator at the start of the next line.
        repeated = tokens and token.gap == Gap.LINE and token.text == tokens[-1].text
        if not (repeated and token.text in ("+", "-", r"\cdot", *RELATIONS)):
            tokens.append(token)
    check_brackets(((token.text, token.position) for token in tokens), CLOSERS)
    end = span.start + len(text[span.start : span.stop].rstrip("$"))
    return Tokens(_without_ending(tokens), end)


def _scan(text: str, span: range) -> Iterator[Token]:
    gap = Gap.NONE
    for match in _PATTERN.finditer(text, span.start, span.stop):
        sign, position = _SYNONYMS.get(match[0], match[0]), match.start()
        if match["word"]:
            yield replace(_word(match["word"], match["font"], position), gap=gap)
        elif match["bar"]:
            side = "r" if match["size"].endswith(("right", "r")) else "l"
            sided = match["size"].endswith(("left", "right", "l", "r"))
            yield Token(rf"\{side}vert" if sided else "|", position, gap)
        elif match.lastgroup in ("line", "wide", "space", "size", "continued"):
            gap = max(gap, Gap.__members__.get(match.lastgroup.upper(), Gap.NONE))
            continue
        elif name := NAME_OF_COMMAND.get(sign) or NAME_OF_LETTER.get(sign):
            yield Token(COMMANDS[name], position, gap, name)
        else:
            letter = sign if sign.isascii() and sign.isalpha() else ""
            yield Token("'" if match["prime"] else sign, position, gap, letter)
        gap = Gap.NONE


def _word(word: str, font: str, position: int) -> Token:
    if word in _LOGIC or (font == "operatorname" and word in ("min", "max", "exp", "log", "ln")):
        return Token(_LOGIC.get(word) or _SYNONYMS.get(f"\\{word}", f"\\{word}"), position)
    if "-" in word and font != "text":
        raise Misplaced(f"'{word}' is not a name", position)
    return Token(word, position, name=re.sub(r"\\_|-", "_", word), font=font)


def _without_ending(tokens: list[Token]) -> list[Token]:
    """Without the punctuation and the equation number that end a display."""
    last = tokens[-6:]
    for i, token in enumerate(last):
        numbered = re.fullmatch(r"\([0-9.]+\)", "".join(t.text for t in last[i:]))
        if numbered and token.gap >= Gap.WIDE and len(tokens) > len(last) - i:
            tokens = tokens[: len(tokens) - len(last) + i]
    while tokens and tokens[-1].text in (".", ",", ";", r"\$"):
        tokens.pop()
    return tokens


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

    def enclosed(self) -> Tokens:
        """Read the bracket that comes next, and give its inside."""
        inside = self.ahead()
        self.at += len(inside.items) + 2
        return inside

    def argument(self) -> Tokens:
        """Read what TeX takes for an argument or a script: a group in braces, or one token."""
        if self.peek().text == "{":
            return self.enclosed()
        if not (self.peek().name or self.peek().is_digit or self.peek().text == ">"):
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
