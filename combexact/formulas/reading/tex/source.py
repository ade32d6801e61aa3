"""TeX's tokens, and the ways in which a command takes its arguments from them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from combexact.formulas.reading.checks import Misplaced

# A % with no line end after it stays a token: in $x < 5%$ it is a mistake and not a comment.
TOKEN = re.compile(r"\\[A-Za-z@]+|\\.|(?:\s|%[^\n]*\n)+|#+[1-9]|.", re.DOTALL)


class Piece(NamedTuple):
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


def lex(text: str, span: range | None = None) -> list[Piece]:
    span = range(len(text)) if span is None else span
    return [Piece(match[0], match.start()) for match in TOKEN.finditer(text, span.start, span.stop)]


def spelled(pieces: Iterable[Piece]) -> str:
    """The tokens without white space."""
    return "".join(piece.text for piece in pieces if not piece.is_blank)


def separated(pieces: Iterable[Piece]) -> Iterator[Piece]:
    r"""The tokens with a space wherever a letter would otherwise join a command, as in \ell k."""
    open_ended = False
    for piece in pieces:
        if open_ended and (piece.text[0].isalpha() or piece.text == "@"):
            yield Piece(" ", piece.position)
        yield piece
        open_ended = piece.is_command and (piece.text[-1].isalpha() or piece.text[-1] == "@")


def wrapped(before: str, inside: Sequence[Piece], after: str, at: Piece) -> list[Piece]:
    """The tokens between two stretches of TeX, which take their place from `at`."""
    left, right = ([at._replace(text=text) for text in TOKEN.findall(x)] for x in (before, after))
    return [*left, *inside, *right]


class Source:
    """Tokens that are read from the front, where more can be put back."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.pending = list(reversed(pieces))
        # How many tokens were read in search of an ending that is not there.
        self.wasted = 0
        self.end = pieces[-1].position + len(pieces[-1].text) if pieces else 0

    def __bool__(self) -> bool:
        return bool(self.pending)

    def take(self) -> Piece:
        if not self:
            raise Misplaced("the formula ends too soon", self.end)
        return self.pending.pop()

    def put_back(self, pieces: Sequence[Piece]) -> None:
        self.pending.extend(reversed(pieces))

    def give_up(self, read: Sequence[Piece]) -> None:
        self.wasted += len(read)
        self.put_back(read)

    def peek(self) -> Piece:
        """The next token that is not blank, or one with no text at the end."""
        blanks = []
        while self and self.pending[-1].is_blank:
            blanks.append(self.pending.pop())
        found = self.pending[-1] if self else Piece("", self.end)
        self.put_back(blanks)
        return found

    def token(self) -> Piece:
        """Read the next token that is not blank."""
        while (piece := self.take()).is_blank:
            pass
        return piece

    def skip(self, text: str) -> bool:
        return self.peek().text == text and bool(self.token())

    def argument(self) -> list[Piece]:
        """Read one token, or a group, whose braces are dropped."""
        first = self.token()
        if first.text == "}":
            self.put_back([first])
            raise Misplaced("unexpected '}'; an argument is missing before it", first.position)
        return self.until(["}"], first) if first.text == "{" else [first]

    def optional(self) -> list[Piece] | None:
        return self.until(["]"], self.token()) if self.peek().text == "[" else None

    def number(self) -> int | None:
        r"""Read a constant such as 43, "2B, '53 or `\+, and the space after it, if one is next."""
        value: int | None
        if self.skip("`"):
            value = ord(self.take().text[-1])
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

    def until(self, ending: Sequence[str], opening: Piece) -> list[Piece]:
        """Read past the first `ending` outside braces, and give what stands before it."""
        read: list[Piece] = []
        depth = 0
        while self and depth >= 0:
            read.append(piece := self.pending.pop())
            if depth == 0:
                last = (" " if part.is_blank else part.text for part in read[-len(ending) :])
                if list(last) == list(ending):
                    return read[: -len(ending)]
            depth += (piece.text == "{") - (piece.text == "}")
        self.give_up(read)
        if opening.text in ("{", "["):
            raise Misplaced(f"unclosed '{opening.text}'", opening.position)
        raise Misplaced(f"{opening.text} lacks its '{''.join(ending)[:20]}'", opening.position)
