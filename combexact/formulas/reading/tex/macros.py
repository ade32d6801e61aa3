"""Macros as data, and their expansion. Tokens are only ever copied, never executed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from combexact import limits
from combexact.errors import TooLarge
from combexact.formulas.reading.tex.source import Piece, Source, lex, wrapped
from combexact.syntax.checks import Misplaced

# These are macros in LaTeX, so \frac 1 \all takes the whole of \all for its denominator.
_TAKE_TWO = frozenset(
    [r"\frac", r"\dfrac", r"\tfrac", r"\cfrac", r"\binom", r"\dbinom", r"\tbinom"]
)


@dataclass(frozen=True)
class Macro:
    r"""`pattern` holds the tokens that must follow the name, and then those after each argument.

    With a `default`, an optional argument comes first. A `starred` macro may be followed by a *.
    `flaw` says why a macro cannot be used, as in "is defined in two ways".
    """

    body: tuple[Piece, ...] = ()
    pattern: tuple[tuple[str, ...], ...] = ((),)
    default: tuple[Piece, ...] | None = None
    starred: bool = False
    flaw: str = ""


def macro(arguments: int, body: str, optional: bool = False, starred: bool = False) -> Macro:
    """A macro with this many arguments in braces, after the optional one if there is one."""
    return Macro(tuple(lex(body)), ((),) * (arguments + 1), () if optional else None, starred)


def expand(pieces: Sequence[Piece], macros: Mapping[str, Macro]) -> list[Piece]:
    r"""The tokens with every macro written out.

    >>> from combexact.formulas.reading.tex.source import spelled
    >>> spelled(expand(lex(r"\half{a+b}"), {r"\half": macro(1, r"\frac{#1}2")}))
    '\\frac{a+b}2'
    """
    source, written, budget = Source(pieces), list[Piece](), limits.MACRO_TOKENS
    while source:
        piece = source.take()
        if piece.text in macros and not piece.fixed:
            replacement = _replacement(piece, macros[piece.text], source, budget)
            budget -= len(replacement) + 1
            source.put_back(replacement)
            continue
        if piece.text == r"\ifmmode":
            branches = source.until([r"\fi"], piece)
            budget -= len(branches)
            source.put_back(list(takewhile(lambda part: part.text != r"\else", branches)))
        else:
            written.append(piece)
        if piece.text in _TAKE_TWO:
            budget -= _brace_macros(source, macros)
        if budget < 0:
            raise _too_long(piece)
    return written


def _too_long(piece: Piece) -> TooLarge:
    name = (*piece.origin, piece.text)[0]
    return TooLarge(f"{name} expands beyond the limit of {limits.MACRO_TOKENS:,} tokens")


def _replacement(call: Piece, defined: Macro, source: Source, budget: int) -> list[Piece]:
    if defined.flaw:
        raise Misplaced(f"{call.text} {defined.flaw}", call.position)
    if call.text in call.origin:
        raise Misplaced(f"the macro {call.text} calls itself", call.position)
    if len(call.origin) >= limits.MACRO_DEPTH:
        raise TooLarge(f"macros may nest {limits.MACRO_DEPTH} levels deep at most")
    origin = (*call.origin, call.text)

    def placed(piece: Piece) -> Piece:
        return Piece(piece.text, call.position, origin, piece.fixed)

    arguments = _arguments(call, defined, source, [*map(placed, defined.default or ())])
    named = {f"#{number}": argument for number, argument in enumerate(arguments, 1)}
    replacement: list[Piece] = []
    for piece in defined.body:
        replacement += named[piece.text] if piece.text in named else [placed(piece)]
        if len(replacement) > budget:
            break
    if len(replacement) >= budget:
        raise _too_long(call)
    return replacement


def _arguments(
    call: Piece, defined: Macro, source: Source, default: list[Piece]
) -> list[list[Piece]]:
    if defined.starred:
        source.skip("*")
    arguments = []
    if defined.default is not None:
        given = source.optional()
        arguments.append(default if given is None else _unbraced(given))
    prefix, *endings = defined.pattern
    for text in prefix:
        if text != " " and not source.skip(text):
            raise Misplaced(f"{call.text} is defined with '{text}' after it", call.position)
    for ending in endings:
        if source.peek().text in ("", "}"):
            raise Misplaced(f"{call.text} lacks an argument", call.position)
        arguments.append(_unbraced(source.until(ending, call)) if ending else source.argument())
    return arguments


def _unbraced(argument: list[Piece]) -> list[Piece]:
    """TeX drops the braces around the whole of a delimited argument."""
    source = Source(argument)
    if source.peek().text != "{":
        return argument
    inside = source.argument()
    return argument if source.peek().text else inside


def _brace_macros(source: Source, macros: Mapping[str, Macro]) -> int:
    """Put those of the next two arguments that are bare macros in braces. Gives the work done."""
    read: list[Piece] = []
    depth, arguments = 0, 0
    while source and arguments < 2 and depth >= 0:
        piece = source.take()
        bare = depth == 0 and piece.text in macros
        read += wrapped("{", [piece], "}", piece) if bare else [piece]
        depth += (piece.text == "{") - (piece.text == "}")
        arguments += depth == 0 and not piece.is_blank
    source.put_back(read)
    return len(read) // limits.FORMULA_DEPTH
