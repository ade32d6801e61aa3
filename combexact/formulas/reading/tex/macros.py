"""Macros as data, and their expansion in a formula (Knuth, The TeXbook, chapter 20)."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, takewhile

from combexact import limits
from combexact.errors import TooLarge
from combexact.formulas.reading.tex.source import Source, TexToken, lex, wrapped
from combexact.syntax.checks import Misplaced

# These are macros in LaTeX, so \frac 1 \all takes the whole of \all for its denominator.
_TAKE_TWO = frozenset(
    [r"\frac", r"\dfrac", r"\tfrac", r"\cfrac", r"\binom", r"\dbinom", r"\tbinom"]
)


@dataclass(frozen=True)
class Parameter:
    """It runs to the tokens of its `ending`, if it has any. With a `default` it is optional."""

    ending: tuple[str, ...] = ()
    default: tuple[TexToken, ...] | None = None


@dataclass(frozen=True)
class Macro:
    r"""`opening` holds the tokens that must follow the name. A `starred` one may have a * there.

    One that `is_indirect` only calls an inner macro, as a robust command does. One that
    `is_expanded` took the meanings of its commands at a time that is not known. One that
    `is_published` comes from a package with a licence, and so not from the paper's authors.
    `flaw` says why a macro cannot be used, as in "is defined in two ways".
    """

    body: tuple[TexToken, ...] = ()
    parameters: tuple[Parameter, ...] = ()
    opening: tuple[str, ...] = ()
    starred: bool = False
    is_indirect: bool = False
    is_expanded: bool = False
    is_published: bool = False
    flaw: str = ""

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.body, self.flaw))

    @cached_property
    def alias(self) -> str:
        r"""The character or the outside command that this is, as after \let."""
        return self.body[0].text if len(self.body) == 1 and self.body[0].fixed else ""

    def filled(self, call: TexToken, arguments: Sequence[Sequence[TexToken]]) -> Iterator[TexToken]:
        """The body with its arguments. A parameter that has none stays as it is."""
        named = {f"#{number}": argument for number, argument in enumerate(arguments, 1)}
        origin = (*call.origin, call.text)
        for token in self.body:
            if token.text in named:
                yield from named[token.text]
            else:
                halved = token.text.replace("##", "#")
                yield TexToken(halved, call.position, origin=origin, fixed=token.fixed)

    def arguments(self, call: TexToken, source: Source) -> Iterator[list[TexToken]]:
        if self.starred:
            source.skip("*")
        for text in self.opening:
            if text != " " and not source.skip(text):
                raise Misplaced(f"{call.text} is defined with '{text}' after it", call.position)
        for parameter in self.parameters:
            if parameter.default is not None:
                given = source.optional()
                default = Macro(parameter.default).filled(call, ())
                yield list(default) if given is None else _unbraced(given)
            elif parameter.ending:
                yield _unbraced(source.until(parameter.ending, call))
            elif source.peek().text in ("", "}"):
                raise Misplaced(f"{call.text} lacks an argument", call.position)
            else:
                yield source.argument()


def macro(arguments: int, body: str, optional: bool = False, starred: bool = False) -> Macro:
    """A macro with this many arguments in braces, after the optional one if there is one."""
    parameters = (Parameter(default=()),) * optional + (Parameter(),) * arguments
    return Macro(tuple(lex(body)), parameters, starred=starred)


def alias(name: str) -> Macro:
    """What a name means before the paper defines it."""
    return Macro((TexToken(name, fixed=True),))


def expand(tokens: Sequence[TexToken], macros: Mapping[str, Macro]) -> list[TexToken]:
    r"""The tokens with every macro written out.

    >>> from combexact.formulas.reading.tex.source import spelled
    >>> spelled(expand(lex(r"\half{a+b}"), {r"\half": macro(1, r"\frac{#1}2")}))
    '\\frac{a+b}2'
    """
    source, written, budget = Source(tokens), list[TexToken](), limits.MACRO_TOKENS
    while source:
        token = source.take()
        if token.text in macros and not token.fixed:
            replacement = _replacement(token, macros[token.text], source, budget)
            budget -= len(replacement) + 1
            source.put_back(replacement)
            continue
        if token.text == r"\ifmmode":
            branches = source.until([r"\fi"], token)
            budget -= len(branches)
            source.put_back(list(takewhile(lambda part: part.text != r"\else", branches)))
        else:
            written.append(token)
        if token.text in _TAKE_TWO:
            budget -= _brace_macros(source, macros)
        if budget < 0:
            raise _too_long(token)
    return written


def _too_long(token: TexToken) -> TooLarge:
    name = (*token.origin, token.text)[0]
    return TooLarge(f"{name} expands beyond the limit of {limits.MACRO_TOKENS:,} tokens")


def _replacement(call: TexToken, defined: Macro, source: Source, budget: int) -> list[TexToken]:
    if defined.flaw:
        raise Misplaced(f"{call.text} {defined.flaw}", call.position)
    if call.text in call.origin:
        raise Misplaced(f"the macro {call.text} calls itself", call.position)
    if len(call.origin) >= limits.MACRO_DEPTH:
        raise TooLarge(f"macros may nest {limits.MACRO_DEPTH} levels deep at most")
    arguments = list(defined.arguments(call, source))
    replacement = list(islice(defined.filled(call, arguments), max(budget, 0)))
    if len(replacement) >= budget:
        raise _too_long(call)
    return replacement


def _unbraced(argument: list[TexToken]) -> list[TexToken]:
    """TeX drops the braces around the whole of a delimited argument."""
    source = Source(argument)
    if source.peek().text != "{":
        return argument
    inside = source.argument()
    return argument if source.peek().text else inside


def _brace_macros(source: Source, macros: Mapping[str, Macro]) -> int:
    """Put those of the next two arguments that are bare macros in braces. Gives the work done."""
    read: list[TexToken] = []
    depth, arguments = 0, 0
    while source and arguments < 2 and depth >= 0:
        token = source.take()
        bare = depth == 0 and token.text in macros
        read += wrapped("{", [token], "}", token) if bare else [token]
        depth += (token.text == "{") - (token.text == "}")
        arguments += depth == 0 and not token.is_blank
    source.put_back(read)
    return len(read) // limits.FORMULA_DEPTH
