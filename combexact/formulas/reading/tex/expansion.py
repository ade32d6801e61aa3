"""TeX's expansion of macros and names (Knuth, The TeXbook, chapter 20), where some are unknown.

A token such as #1 that no argument has replaced is a *hole*: it stands for unknown text. A name
that is built with one is a *pattern*, which matches each name that it could be.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice, takewhile

from combexact import limits
from combexact.errors import TooLarge
from combexact.formulas.reading.tex.files import OTHER
from combexact.formulas.reading.tex.macros import Macro, alias
from combexact.formulas.reading.tex.meanings import Meanings, Possible
from combexact.formulas.reading.tex.source import Source, TexToken, spelled
from combexact.syntax.checks import Misplaced

HOLE = TexToken("#?")
# A pattern's token is this, and then a regular expression.
PATTERN = "\\\0"
# The macros of a whole paper may expand this many times as far as those of one formula.
_FORMULAS_WORTH = 10
_NUMERALS = {
    **dict.fromkeys([r"\the", r"\number", r"\arabic", r"\@arabic"], r"-?\d+"),
    **dict.fromkeys([r"\roman", r"\@roman", r"\romannumeral"], "[ivxlcdm]*"),
    **dict.fromkeys([r"\Roman", r"\@Roman"], "[IVXLCDM]*"),
    **dict.fromkeys([r"\alph", r"\@alph"], "[a-z]"),
    **dict.fromkeys([r"\Alph", r"\@Alph"], "[A-Z]"),
}


def is_hole(token: TexToken) -> bool:
    return token.text[:1] == "#"


def items(tokens: Iterable[TexToken]) -> list[str]:
    """The commands and words that stand alone in an argument, or in a list such as a, b=\\c."""
    found: list[list[str]] = [[]]
    for token in tokens:
        if token.text in ("{", "}", "[", "]", ",", "="):
            found.append([])
        elif token.text.strip():
            found[-1].append(token.text)
    return ["".join(x) for x in found if len(x) == 1 or (x and all(len(y) == 1 for y in x))]


class Expander:
    def __init__(self, meanings: Meanings, prelude: Mapping[str, Possible]) -> None:
        self.meanings, self.prelude = meanings, prelude
        self.tokens_left = _FORMULAS_WORTH * limits.MACRO_TOKENS
        # The items in the arguments of the statement at hand, which a hole may stand for.
        self.nearby: set[str] = set()

    def spend(self, tokens: int) -> None:
        self.tokens_left -= tokens + 1
        if self.tokens_left < 0:
            raise TooLarge("the preamble's own macros expand without end, or too far to follow")

    def possible(self, token: TexToken) -> Possible:
        found = (alias(token.text),) if token.fixed else self.meanings[token.text]
        return tuple(y for x in found for y in self.prelude.get(x.alias, (x,)))

    def sure(self, token: TexToken) -> Macro | None:
        """The meaning, if there can be no other."""
        first, *others = self.possible(token)
        is_unknown = others or first.flaw or is_hole(token) or token.text.startswith(PATTERN)
        return None if is_unknown else first

    def call(self, token: TexToken, macro: Macro, source: Source) -> None:
        """Put the macro's body in its place. Arguments that are missing become holes."""
        arguments: list[list[TexToken]] = []
        with suppress(Misplaced):
            for argument in macro.arguments(token, source):
                arguments.append(argument)
        if not token.origin:
            self.nearby.update(*map(items, arguments))
        body = list(islice(macro.filled(token, arguments), self.tokens_left))
        self.spend(len(body) + len(token.origin))
        source.put_back(body)

    def expand(self, source: Source) -> bool:
        """Expand the next token once, if that can be done for certain."""
        token = source.take()
        macro = self.sure(token)
        if macro and not macro.alias and not ("indirect" in macro.traits or is_recursive(token)):
            self.call(token, macro, source)
            return True
        match macro and macro.alias:
            case r"\csname":
                source.put_back([self.name(source, token)])
            case r"\expandafter":
                self.expand_after(source)
            case r"\string" if not is_hole(source.peek()):
                source.put_back([*map(TexToken, source.take().text.replace("\\", "\ufffd"))])
            case r"\the" | r"\number" if source.peek().text == r"\catcode":
                code = self.number(source)
                source.put_back([HOLE] if code is None else [*map(TexToken, f"{code}")])
            case _:
                source.put_back([token])
                return False
        return True

    def expand_after(self, source: Source) -> None:
        first, second = source.take(), source.peek()
        if source and not self.expand(source):
            macro = self.sure(second)
            if not macro or not macro.alias or macro.alias.startswith(r"\if"):
                self.nearby.update(*(items(meaning.body) for meaning in self.possible(second)))
                source.put_back([HOLE])
        source.put_back([first])

    def expanded(self, tokens: Sequence[TexToken]) -> list[TexToken]:
        r"""As in \edef. What cannot be expanded for certain stays."""
        source, written = Source(tokens), list[TexToken]()
        while source:
            macro = self.sure(source.pending[-1])
            if macro and macro.alias in (r"\noexpand", r"\unexpanded"):
                source.take()
                with suppress(Misplaced):
                    written += source.argument()
            elif (macro and "protected" in macro.traits) or not self.expand(source):
                written.append(source.take())
        return written

    def name(self, source: Source, opening: TexToken) -> TexToken:
        r"""Read the name or the pattern that ends in \endcsname."""
        tokens, depth = list[TexToken](), 1
        while depth:
            if not source:
                source.give_up(tokens)
                raise Misplaced(r"\csname lacks its \endcsname", opening.position)
            tokens.append(source.take())
            depth += (tokens[-1].text == r"\csname") - (tokens[-1].text == r"\endcsname")
        parts = self.expanded(tokens[:-1])
        if any(part.is_command or is_hole(part) for part in parts):
            self.nearby.update(items(parts))
            text = PATTERN + r"\\" + self._pattern(parts, frozenset())
        else:
            text = "\\" + "".join(part.text for part in parts)
        return TexToken(text, origin=opening.origin)

    def _pattern(self, tokens: Sequence[TexToken], outer: frozenset[str]) -> str:
        source, pattern = Source(tokens), ""
        while source:
            token = source.take()
            self.spend(len(pattern) // 100)
            if is_hole(token):
                pattern += any_of(word for word in self.nearby if word[0] != "\\")
            elif not token.is_command:
                pattern += re.escape(token.text)
            elif token.text in _NUMERALS and source.peek().text:
                pattern += _NUMERALS[token.text]
                if source.argument() and source.peek().text.isdigit():
                    source.number()
            elif token.text.startswith(r"\the") and token.text not in self.meanings:
                pattern += _NUMERALS[r"\the"]
            elif token.text not in outer and all(map(_is_text, found := self.possible(token))):
                inner = outer | {token.text}
                pattern += f"(?:{'|'.join(self._pattern(x.body, inner) for x in found)})"
            else:
                # It may take some of the rest for its arguments.
                last = takewhile(lambda x: len(x.text) == 1 and x.text != "}", source.pending)
                return pattern + ".*" + re.escape("".join(x.text for x in last)[::-1][1:])
        return pattern

    def number(self, source: Source) -> int | None:
        source.skip("=")
        while source.peek().is_command:
            token = source.token()
            macro = self.sure(token)
            if token.text == r"\catcode":
                code = self.number(source)
                return (
                    None if code is None else self.meanings.categories.get(character(code), OTHER)
                )
            if macro and not macro.alias and not is_recursive(token):
                self.call(token, macro, source)
            elif token.text not in (r"\char", r"\mathchar", r"\string", r"\the", r"\number"):
                return None
        return None if is_hole(source.peek()) else source.number()

    def text(self, tokens: Sequence[TexToken]) -> str:
        return spelled(self.expanded(tokens))


def character(code: int) -> str:
    return chr(min(code, 0x10FFFF))


def is_recursive(token: TexToken) -> bool:
    return token.text in token.origin


def any_of(texts: Iterable[str]) -> str:
    """A pattern, which matches nothing if there are no texts."""
    return f"(?:{'|'.join(map(re.escape, sorted(texts))) or '(?!)'})"


def _is_text(meaning: Macro) -> bool:
    return not (meaning.flaw or meaning.parameters or meaning.alias)
