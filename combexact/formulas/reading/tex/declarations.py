r"""The ways to declare a macro: \newcommand, \def, \let and their kin."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from combexact.errors import TooLarge
from combexact.formulas.reading.tex.macros import Macro, expand, macro
from combexact.formulas.reading.tex.source import Piece, Source, spelled, wrapped
from combexact.syntax.checks import Misplaced

Macros = Mapping[str, Macro]


def _tidied(pieces: list[Piece]) -> tuple[Piece, ...]:
    """Without comments and places, so that equal definitions compare equal."""
    kept = (piece for piece in pieces if not (piece.is_blank and piece.text[0] == "%"))
    return tuple(Piece(" " if p.is_blank else p.text, fixed=p.fixed) for p in kept)


def _name(source: Source) -> str:
    source.skip("*")
    if not source.skip(r"\csname"):
        return spelled(source.argument())
    return "\\" + spelled(source.until([r"\endcsname"], source.peek()))


def _command(source: Source, _: Macros) -> tuple[str, Macro]:
    name, count = _name(source), spelled(source.optional() or []) or "0"
    default, body = source.optional(), _tidied(source.argument())
    if not re.fullmatch("[0-9]", count):
        return name, Macro(flaw="has no valid number of arguments")
    pattern = ((),) * max(1, int(count) + (default is None))
    return name, Macro(body, pattern, None if default is None else _tidied(default))


def _operator(source: Source, _: Macros) -> tuple[str, Macro]:
    name = _name(source)
    return name, Macro(_tidied(wrapped(r"\operatorname{", source.argument(), "}", Piece(""))))


def _delimiters(source: Source, _: Macros) -> tuple[str, Macro]:
    name, left, right = _name(source), source.argument(), source.argument()
    body = _tidied([Piece(r"\left"), *left, Piece("#2"), Piece(r"\right"), *right])
    return name, replace(macro(1, "", optional=True, starred=True), body=body)


def _document_command(source: Source, _: Macros) -> tuple[str, Macro]:
    name, kinds, body = _name(source), spelled(source.argument()), _tidied(source.argument())
    if kinds.strip("m"):
        return name, Macro(flaw="has kinds of arguments that cannot be read")
    return name, Macro(body, ((),) * (len(kinds) + 1))


def _def(source: Source, _: Macros) -> tuple[str, Macro]:
    name = _name(source)
    pattern: list[list[str]] = [[]]
    last = name
    while (piece := source.take()).text != "{":
        if re.fullmatch("#[1-9]", piece.text):
            pattern.append([])
        elif not piece.is_blank:
            pattern[-1].append(piece.text)
        elif piece.text[0] != "%" and not re.fullmatch(r"\\[A-Za-z@]+", last):
            pattern[-1].append(" ")
        last = piece.text
    return name, Macro(_tidied(source.until(["}"], piece)), tuple(map(tuple, pattern)))


def _expanded_def(source: Source, macros: Macros) -> tuple[str, Macro]:
    name, defined = _def(source, macros)
    try:
        return name, replace(defined, body=_tidied(expand(defined.body, macros)))
    except (Misplaced, TooLarge):
        return name, Macro(flaw="has a definition that cannot be expanded")


def _let(source: Source, macros: Macros) -> tuple[str, Macro]:
    name = _name(source)
    source.skip("=")
    other = source.token().text
    return name, macros.get(other, Macro((Piece(other, fixed=True),)))


# Each reads what follows its command, and gives the name and the meaning.
DECLARATIONS: Mapping[str, Callable[[Source, Macros], tuple[str, Macro]]] = {
    f"\\{name}": read
    for names, read in [
        ("newcommand renewcommand providecommand DeclareRobustCommand", _command),
        ("newrobustcmd renewrobustcmd", _command),
        ("DeclareMathOperator", _operator),
        ("DeclarePairedDelimiter", _delimiters),
        ("NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand", _document_command),
        ("ProvideDocumentCommand", _document_command),
        ("def gdef", _def),
        ("edef xdef", _expanded_def),
        ("let LetLtxMacro NewCommandCopy", _let),
    ]
    for name in names.split()
}
