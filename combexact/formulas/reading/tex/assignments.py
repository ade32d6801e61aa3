"""The commands that give a name or a character a meaning."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from string import ascii_letters, digits

from combexact.formulas.reading.tex.declarations import DECLARATIONS, read_def, tidied
from combexact.formulas.reading.tex.glyphs import FAMILIES
from combexact.formulas.reading.tex.macros import Macro, alias, expand
from combexact.formulas.reading.tex.meanings import CATCODE, MATHCODE, STANDARD, Possible, either
from combexact.formulas.reading.tex.source import Source, TexToken, lex, spelled, wrapped
from combexact.formulas.reading.tex.unknown import HOLE, doubt, mention_again, name_token, text_of
from combexact.formulas.reading.tex.walk import ENDINGS, Command, Walk
from combexact.syntax.checks import Misplaced

_UNDEFINED = (r"\relax", r"\undefined", r"\@undefined")
_PRINTED = ascii_letters + digits + "+-*/=<>()[]|,.:;!"
# An active character is the command of this prefix and itself.
_ACTIVE = r"\active "
_ACTIVE_CODES = {CATCODE: 13, MATHCODE: 0x8000}
# The categories that decide how a file is cut into commands, groups and comments.
_STRUCTURAL = {"\\": 0, "{": 1, "}": 2, "%": 14}
_USUAL = _STRUCTURAL | {"$": 3, "&": 4, "#": 6, "^": 7, "_": 8, " ": 10, "~": 13}
_UNKNOWN = Macro(flaw="has a definition that cannot be followed")
_FOREIGN = Macro(flaw="may keep the meaning that a package gave it")


def _name(tex: Walk, source: Source) -> str:
    source.skip("*")
    if source.peek().text in ("", "}", *ENDINGS):
        return "#"
    text = name_token(tex, Source(source.argument()) if source.peek().text == "{" else source).text
    return text if text[0] in "\\#~" else _ACTIVE + text


def _define(tex: Walk, command: TexToken, name: str, meanings: Possible) -> None:
    earlier, prefixes, tex.prefixes = tex.meanings.possible(name), tex.prefixes, set()
    if r"\expandafter" in prefixes:
        # The name and the body may each be what some macro expands to.
        for other in [name, *filter(tex.meanings.__contains__, meanings[0].opening)]:
            doubt(tex, other, r"\expandafter")
        meanings = either(tex.meanings.possible(name), meanings)
    if name[0] == "#" or HOLE in name:
        doubt(tex, name, (*command.origin, command.text)[0])
        tex.perhaps([*meanings[-1].filled(command, ())])
    elif not (tex.is_published and "@" in name):
        if tex.is_published:
            meanings = tuple(replace(x, is_published=not x.alias) for x in meanings)
        tex.assign(name, meanings, r"\global" in prefixes)
        if name in tex.mentioned or name.startswith(_ACTIVE):
            mention_again(tex, name, earlier)


def _def(tex: Walk, token: TexToken, source: Source) -> None:
    tex.prefixes.update([r"\global"] * (token.text in (r"\gdef", r"\xdef")))
    name, macro = _name(tex, source), _UNKNOWN
    with suppress(Misplaced):
        macro = replace(read_def(source), is_indirect=r"\protected" in tex.prefixes)
    if TexToken(r"\endgroup") in macro.body and source.skip(name):
        # The idiom \begingroup\edef\x{\endgroup ..}\x leaves \x as it was.
        code = [TexToken(r"\@tempa") if x.text == name else x for x in macro.body]
        source.put_back(wrapped(r"\endgroup\expanded{", code, "}", token))
    else:
        macro = _expanded(tex, macro) if token.text.endswith(("edef", "xdef")) else macro
        _define(tex, token, name, (macro,))


def _expanded(tex: Walk, macro: Macro) -> Macro:
    with suppress(Misplaced):
        body = macro.body if tex.is_later else expand(macro.body, tex.meanings)
        tex.spend(len(body))
        used = {macro, *(tex.meanings[name] for token in body for name in token.origin)}
        is_plain = not any(x.is_indirect or r"\ifmmode" in spelled(x.body) for x in used)
        if is_plain and all(x.text in tex.signs for x in body if x.is_command):
            return replace(macro, body=tidied(body), is_expanded=True)
    code = tidied(wrapped(r"\expanded{", macro.body, "}", TexToken("")))
    return Macro(code, flaw=r"has an \edef that cannot be followed")


def _let(tex: Walk, token: TexToken, source: Source) -> None:
    name = _name(tex, source)
    source.skip("=")
    is_bare = token.text == r"\let" and source.peek().text != ""
    other = name_token(tex, source).text if is_bare else _name(tex, source)
    is_known = not (tex.is_later or other[0] == "#" or HOLE in other)
    copy = Macro((TexToken(other),), is_expanded=True)
    _define(tex, token, name, tex.meanings.possible(other) if is_known else (copy,))


def _declare(tex: Walk, token: TexToken, source: Source) -> None:
    name, command, macro = _name(tex, source), token.text.lower(), _UNKNOWN
    with suppress(Misplaced):
        macro = DECLARATIONS[token.text](source)
    earlier, is_standard = tex.meanings.possible(name), name in STANDARD or name in tex.signs
    if re.match(r"\\(new|provide|declaremathop|declarepaired)", command):
        # LaTeX keeps a meaning that the name has, with or without an error.
        undefined = _UNDEFINED if is_standard else (*_UNDEFINED, name)
        kept = tuple(x for x in earlier if x.alias not in undefined)
        exists = all(name in tex.loaded if x.alias == name else not x.flaw for x in kept)
        is_void = command.startswith(r"\provide") and kept == earlier and exists
        return _define(tex, token, name, kept if is_void else either(kept, (macro,)))
    if command.startswith(r"\renew") and name not in tex.meanings and not is_standard:
        tex.meanings.assigned.maps[-1][name] = (_FOREIGN,)
    # A \let copies only the outer half of a robust command, and the inner half now changes.
    shared = {x for x in earlier if macro.is_indirect and (x.is_indirect or x.alias in STANDARD)}
    for other in tex.meanings.keys() - {name} if shared else ():
        if shared.intersection(tex.meanings.possible(other)):
            doubt(tex, other, f"the new {name}")
    return _define(tex, token, name, (macro,))


def _environment(tex: Walk, token: TexToken, source: Source) -> None:
    source.skip("*")
    name = text_of(tex, source.argument())
    _define(tex, token, rf"\{name}", (DECLARATIONS[r"\newcommand"](source),))
    _define(tex, token, rf"\end{name}", (Macro(tidied(source.argument())),))


def _new_flag(tex: Walk, _: TexToken, source: Source) -> None:
    tex.meanings.loom(_name(tex, source), (alias(r"\iftrue"), alias(r"\iffalse")))


def _lose(tex: Walk, token: TexToken, _: Source) -> None:
    tex.lost = tex.lost if tex.is_published else token.text


def _expand_after(tex: Walk, token: TexToken, source: Source) -> None:
    first = source.token()
    if tex.command(first) not in ASSIGNMENTS:
        tex.prefixes.discard(token.text)
    elif source.peek().text != r"\csname":
        tex.prefixes.add(token.text)
    source.put_back(
        [first, name_token(tex, source)] if source.peek().text == r"\csname" else [first]
    )


def _number(source: Source) -> int | None:
    source.skip("=")
    return _ACTIVE_CODES[CATCODE] if source.skip(r"\active") else source.number()


def _showing(code: int | None) -> Macro:
    return _UNKNOWN if code is None else Macro(tidied(lex(rf"\mathchar{code} ")))


def _code(tex: Walk, token: TexToken, source: Source) -> None:
    r"""\catcode and \mathcode. A character that is not known may be any."""
    place, table = source.number(), f"{token.text[1:]} "
    is_read = place is not None and not re.match(r'[="0-9]|\\(?!relax)', source.peek().text)
    if is_read or (tex.is_published and (table == CATCODE or place is None)):
        return tex.prefixes.clear()
    code = _number(source)
    for character in _PRINTED if place is None else chr(min(place, 0x10FFFF)):
        name, meaning = table + character, _showing(code if table == MATHCODE else None)
        if table == CATCODE and code in (11, 12, _USUAL.get(character, 12)):
            meaning = alias(name)
        elif code == _ACTIVE_CODES[table]:
            meaning = Macro((TexToken(_ACTIVE + character),))
        # A macro that frees % or a brace does so for verbatim text.
        is_structural = code in _STRUCTURAL.values() or (
            character in _STRUCTURAL and not tex.is_later
        )
        if table == CATCODE and is_structural and code != _USUAL.get(character):
            tex.lost = r"a \catcode"
        _define(tex, token, name, (meaning, *tex.meanings.possible(name) * (place is None)))
    return None


def _math_character(tex: Walk, token: TexToken, source: Source) -> None:
    _define(tex, token, _name(tex, source), (_showing(_number(source)),))
    if source.skip(r"\mathcode"):
        source.number()


def _math_symbol(tex: Walk, token: TexToken, source: Source) -> None:
    name, _, font = _name(tex, source), source.argument(), spelled(source.argument())
    name, slot = name.replace(_ACTIVE, MATHCODE), Source(source.argument()).number()
    glyph = _showing(None if slot is None else FAMILIES.get(font, name[0] == "\\") << 8 | slot)
    # In another font, the slot of the sign itself is taken for that sign.
    usual = alias(name) if name in tex.signs or name[0] != "\\" else _UNKNOWN
    tex.prefixes.add(r"\global")
    _define(tex, token, name, (glyph,) if font in FAMILIES else (usual, glyph))


def _unicode_character(tex: Walk, token: TexToken, source: Source) -> None:
    first, body = source.argument(), tidied(source.argument())
    code = Source([TexToken("`" if token.text == r"\newunicodechar" else '"'), *first]).number()
    tex.assign(MATHCODE + chr(min(code or 0, 0x10FFFF)), (Macro(body),), is_global=True)


ASSIGNMENTS: dict[str, Command] = dict.fromkeys(DECLARATIONS, _declare) | {
    f"\\{name}": command
    for names, command in [
        ("def gdef edef xdef protected@edef", _def),
        ("let LetLtxMacro NewCommandCopy RenewCommandCopy DeclareCommandCopy", _let),
        ("newenvironment renewenvironment", _environment),
        ("newif", _new_flag),
        ("globaldefs", _lose),
        ("expandafter", _expand_after),
        ("mathchardef", _math_character),
        ("catcode mathcode", _code),
        ("DeclareMathSymbol DeclareMathDelimiter", _math_symbol),
        ("DeclareUnicodeCharacter newunicodechar", _unicode_character),
    ]
    for name in names.split()
}
