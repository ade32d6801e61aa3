"""From all that a name may mean to the one macro that a formula gets, or to a refusal."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

from combexact.errors import TooLarge
from combexact.formulas.reading.printed.signs import KNOWN, tokenize
from combexact.formulas.reading.tex import layout
from combexact.formulas.reading.tex.macros import Macro, alias, expand
from combexact.formulas.reading.tex.meanings import CATCODE, MATHCODE, STANDARD, Possible, only
from combexact.formulas.reading.tex.source import TexToken, lex, spelled
from combexact.syntax.checks import Misplaced

Macros = Mapping[str, Macro]

# Classes rebuild these from TeX's innermost parts, to lay a formula out another way.
_LAYOUT = re.compile(
    r"~|\\(left|right|begin|end|label|tag|nonumber|notag|[\\,;:!]|q?quad|hspace|text(rm|it)?|mbox"
    r"|color|math(rm|bb|cal|bf|sf|it)|operatorname|[lc]?dots|substack|small|tiny|[lL]arge|rm|it|bf"
    r"|(footnote|script|normal)size|protect|[bB]igg?[lrm]?)"
)
_ALPHABET = re.compile(r"\\math[a-z]+(\{#1\})?")
# Standard commands that LaTeX builds from others.
_BUILT_FROM = {
    r"\genfrac": r"\binom \dbinom \tbinom \dfrac \tfrac",
    r"\@@over": r"\frac", r"\sqrtsign": r"\sqrt", r"\not": r"\ne \neq", r"\in": r"\notin",
    "=": r"\ne \neq", r"\qopname": r"\min \max \exp \log \ln",
}  # fmt: skip


def settled(possible: Mapping[str, Possible]) -> dict[str, Macro]:
    choices = {
        name: _choices(name, meanings, possible)
        for name, meanings in possible.items()
        if name[0] in "\\~"
    }
    macros = {name: only(found) for name, found in choices.items() if found != [alias(name)]}
    for name in sorted(filter(_LAYOUT.fullmatch, macros)):
        choices[name] = [x for x in choices[name] if not _only_lays_out(name, x, macros)]
        macros[name] = only(choices[name] or [alias(name)])
    # One restyled sign may be written with another.
    for name in sorted(KNOWN & macros.keys()) * 2:
        if name in macros and all(_looks_like(name, x, macros) for x in choices[name]):
            del macros[name]
    for name in (name for name in possible if name.startswith((CATCODE, MATHCODE))):
        if not all(x == alias(name) or _looks_like(name[-1], x, macros) for x in possible[name]):
            macros[name[-1]] = Macro(flaw=rf"may be changed by its \{name[:-2]}")
    for part, wholes in _BUILT_FROM.items():
        for name in wholes.split() if part in macros else ():
            macros.setdefault(name, Macro(flaw=f"is built from {part}, which the preamble changes"))
    return macros | {
        name: Macro(flaw="is a copy of a macro whose meaning may differ")
        for name, macro in macros.items()
        if macro.is_expanded and any(x.text in macros for x in macro.body)
    }


def _choices(name: str, meanings: Possible, possible: Mapping[str, Possible]) -> list[Macro]:
    """In a paper that compiles, a name that a formula uses is not undefined."""
    exists = name in STANDARD or name in KNOWN
    defined = [meaning for meaning in meanings if exists or meaning != alias(name)] or meanings
    if rf"{name} " in possible:
        return [Macro(flaw="is robust, and its inner half is changed")]
    return [
        *{replace(x, is_indirect=False, is_published=False): None for x in map(_checked, defined)}
    ]


def _checked(macro: Macro) -> Macro:
    given = {f"#{number + 1}" for number in range(len(macro.parameters))}
    has_hole = any(x.text[0] == "#" and x.text not in given for x in macro.body)
    return (
        Macro(flaw="has a definition that cannot be followed")
        if has_hole and not macro.flaw
        else macro
    )


def _used(name: str, meaning: Macro, macros: Macros) -> list[TexToken]:
    return expand([TexToken(name), *lex("{x}{y}")], {**macros, name: meaning})


def _looks_like(name: str, meaning: Macro, macros: Macros) -> bool:
    """Whether a reader sees the usual sign."""
    if meaning == alias(name):
        return True
    try:
        uses = [_used(name, x, macros) for x in (meaning, alias(name))]
        if len({spelled(layout.plain(use)) for use in uses}) == 1:
            return True
        new, usual = (tokenize(use, 0).items for use in uses)
    except (Misplaced, TooLarge):
        return False
    return [(x.text, x.font) for x in new] == [(x.text, x.font) for x in usual]


def _only_lays_out(name: str, meaning: Macro, macros: Macros) -> bool:
    """A command of layout keeps its role, unless it is plainly given something to print."""
    body = spelled(meaning.body)
    if _ALPHABET.fullmatch(body):
        return True
    if meaning.flaw and not body:
        return name in (r"\begin", r"\end", r"\label", "\\\\")
    try:
        shown = layout.plain(_used(name, replace(meaning, flaw=""), macros))
        is_readable = all(x.text in KNOWN for x in shown if x.is_command)
    except (Misplaced, TooLarge):
        is_readable = False
    return not is_readable and not re.search(r"\+(?!\\)", body)
