"""TeX's tokens, and the ways in which a command takes its arguments (The TeXbook, 7 and 20)."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from combexact.syntax.checks import Misplaced

# A % with no line end after it stays a token: in $x < 5%$ it is a mistake and not a comment.
TOKEN = re.compile(r"\\[A-Za-z@]+|\\.|(?:\s|%[^\n]*\n)+|#+[1-9]|.", re.DOTALL)


class TexToken(NamedTuple):
    r"""One of TeX's tokens. `origin` lists the macros that it came out of, the outermost first.

    A `fixed` command keeps its standard meaning, as after \let.
    """

    text: str
    position: int = 0
    origin: tuple[str, ...] = ()
    fixed: bool = False

    @property
    def is_blank(self) -> bool:
        """Whether this is white space or a comment."""
        return self.text[:1].isspace() or (self.text[:1] == "%" and len(self.text) > 1)

    @property
    def is_command(self) -> bool:
        return self.text[:1] == "\\"


def lex(text: str, span: range | None = None) -> list[TexToken]:
    span = range(len(text)) if span is None else span
    return [
        TexToken(match[0], match.start()) for match in TOKEN.finditer(text, span.start, span.stop)
    ]


def spelled(tokens: Iterable[TexToken]) -> str:
    """The tokens without white space."""
    return "".join(token.text for token in tokens if not token.is_blank)


def separated(tokens: Iterable[TexToken]) -> Iterator[TexToken]:
    r"""The tokens with a space wherever a letter would otherwise join a command, as in \ell k."""
    open_ended = False
    for token in tokens:
        if open_ended and (token.text[0].isalpha() or token.text == "@"):
            yield TexToken(" ", token.position)
        yield token
        open_ended = token.is_command and (token.text[-1].isalpha() or token.text[-1] == "@")


def wrapped(before: str, inside: Sequence[TexToken], after: str, at: TexToken) -> list[TexToken]:
    """The tokens between two stretches of TeX, which take their place from `at`."""
    left, right = ([at._replace(text=text) for text in TOKEN.findall(x)] for x in (before, after))
    return [*left, *inside, *right]


class Source:
    """Tokens that are read from the front, where more can be put back."""

    def __init__(self, tokens: Sequence[TexToken]) -> None:
        self.pending = list(reversed(tokens))
        self.end = tokens[-1].position + len(tokens[-1].text) if tokens else 0

    def __bool__(self) -> bool:
        return bool(self.pending)

    def take(self) -> TexToken:
        if not self:
            raise Misplaced("the formula ends too soon", self.end)
        return self.pending.pop()

    def put_back(self, tokens: Sequence[TexToken]) -> None:
        self.pending.extend(reversed(tokens))

    def peek(self) -> TexToken:
        """The next token that is not blank, or one with no text at the end."""
        found = (token for token in reversed(self.pending) if not token.is_blank)
        return next(found, TexToken("", self.end))

    def token(self) -> TexToken:
        """Read the next token that is not blank."""
        while (token := self.take()).is_blank:
            pass
        return token

    def skip(self, text: str) -> bool:
        return self.peek().text == text and bool(self.token())

    def argument(self) -> list[TexToken]:
        """Read one token, or a group, whose braces are dropped."""
        first = self.token()
        if first.text == "}":
            self.put_back([first])
            raise Misplaced("unexpected '}'; an argument is missing before it", first.position)
        return self.until(["}"], first) if first.text == "{" else [first]

    def optional(self) -> list[TexToken] | None:
        return self.until(["]"], self.token()) if self.peek().text == "[" else None

    def number(self) -> int | None:
        r"""Read a constant such as 43, "2B, '53 or `\+, and the space after it, if one is next."""
        value: int | None
        if self.skip("`"):
            text = self.take().text
            value = None if re.match("#+[1-9]", text) else ord(text[-1])
        else:
            base, digits = 16 if self.skip('"') else 8 if self.skip("'") else 10, ""
            while self and self.pending[-1].is_blank:
                self.take()
            while self and self.pending[-1].text in [*"0123456789ABCDEF"[:base]]:
                digits += self.take().text
            value = int(digits, base) if 0 < len(digits) < 10 else None
        if self and self.pending[-1].is_blank:
            self.take()
        return value

    def until(self, ending: Sequence[str], opening: TexToken) -> list[TexToken]:
        """Read past the first `ending` outside braces, and give what stands before it."""
        read: list[TexToken] = []
        depth = 0
        while self and depth >= 0:
            read.append(token := self.pending.pop())
            if depth == 0:
                last = (" " if part.is_blank else part.text for part in read[-len(ending) :])
                if list(last) == list(ending):
                    return read[: -len(ending)]
            depth += (token.text == "{") - (token.text == "}")
        self.put_back(read)
        if opening.text in ("{", "["):
            raise Misplaced(f"unclosed '{opening.text}'", opening.position)
        raise Misplaced(f"{opening.text} lacks its '{''.join(ending)[:20]}'", opening.position)
