r"""The syntax of declarations: \newcommand, \def and their kin."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from combexact.formulas.reading.tex.macros import Macro, Parameter, macro
from combexact.formulas.reading.tex.source import Source, TexToken, spelled, wrapped


def tidied(tokens: Iterable[TexToken]) -> tuple[TexToken, ...]:
    """Without places, so that equal definitions compare equal."""
    return tuple(TexToken(" " if token.is_blank else token.text) for token in tokens)


def read_def(source: Source) -> Macro:
    delimiters: list[list[str]] = [[]]
    while (token := source.take()).text != "{":
        if re.fullmatch("#[1-9]", token.text):
            delimiters.append([])
        else:
            delimiters[-1].append(" " if token.is_blank else token.text)
    opening, *endings = map(tuple, delimiters)
    return Macro(
        tidied(source.until(["}"], token)), tuple(map(Parameter, endings)), opening=opening
    )


def _command(source: Source) -> Macro:
    count = spelled(source.optional() or []) or "0"
    default, body = source.optional(), tidied(source.argument())
    if not re.fullmatch("[0-9]", count):
        return Macro(body, flaw="has no valid number of arguments")
    if default is None:
        return Macro(body, (Parameter(),) * int(count))
    parameters = (Parameter(default=tidied(default)), *[Parameter()] * (int(count) - 1))
    return Macro(body, parameters, is_indirect=True)


def _robust_command(source: Source) -> Macro:
    return replace(_command(source), is_indirect=True)


def _operator(source: Source) -> Macro:
    body = tidied(wrapped(r"\operatorname{", source.argument(), "}", TexToken("")))
    return Macro(body, is_indirect=True)


def _delimiters(source: Source) -> Macro:
    left, right = source.argument(), source.argument()
    body = tidied([TexToken(r"\left"), *left, TexToken("#2"), TexToken(r"\right"), *right])
    return replace(macro(1, "", optional=True, starred=True), body=body, is_indirect=True)


def _document_command(source: Source) -> Macro:
    kinds, body = Source(source.argument()), tidied(source.argument())
    parameters = []
    while kinds.peek().text:
        match kinds.token().text:
            case "m":
                parameters.append(Parameter())
            case "O":
                parameters.append(Parameter(default=tidied(kinds.argument())))
            case kind if kind != "+":
                return Macro(body, flaw="has kinds of arguments that cannot be read")
    return Macro(body, tuple(parameters), is_indirect=True)


def _spellings(pattern: str, verbs: str) -> list[str]:
    return [pattern.format(verb) for verb in verbs.split()]


_CAPITALIZED = "New Renew Provide Declare"
# Each reads the meaning that follows its command and the name.
DECLARATIONS: Mapping[str, Callable[[Source], Macro]] = {
    f"\\{name}": read
    for names, read in [
        (_spellings("{}command", "new renew provide"), _command),
        (
            ["DeclareRobustCommand", *_spellings("{}robustcmd", "new renew provide")],
            _robust_command,
        ),
        (_spellings("{}DocumentCommand", _CAPITALIZED), _document_command),
        (_spellings("{}ExpandableDocumentCommand", _CAPITALIZED), _document_command),
        (["DeclareMathOperator"], _operator),
        (["DeclarePairedDelimiter"], _delimiters),
    ]
    for name in names
}
