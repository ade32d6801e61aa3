r"""The commands that give a name or a character a meaning."""

from __future__ import annotations

import re
from dataclasses import replace
from string import ascii_letters, digits

from combexact.formulas.reading.tex.conditionals import UNDEFINED
from combexact.formulas.reading.tex.declarations import DECLARATIONS, read_def, tidied
from combexact.formulas.reading.tex.expansion import HOLE, character, is_hole
from combexact.formulas.reading.tex.files import CATEGORIES, COMMENT, ESCAPE, LETTER, OTHER, active
from combexact.formulas.reading.tex.glyphs import FAMILIES
from combexact.formulas.reading.tex.interpreter import Command, Interpreter
from combexact.formulas.reading.tex.macros import Macro, alias
from combexact.formulas.reading.tex.meanings import (
    CATCODE,
    COMMANDS_OF,
    MATHCODE,
    STANDARD,
    Possible,
    changed_by,
    either,
)
from combexact.formulas.reading.tex.source import Source, TexToken, lex, spelled
from combexact.syntax.checks import Misplaced

# The name whose meaning says that a package is loaded. That of "latex" is set by the class.
LOADED = "package "
_PRINTED = ascii_letters + digits + "+-*/=<>()[]|,.:;!"
_MATH_ACTIVE = 0x8000
_UNKNOWN = Macro(flaw="has a definition that cannot be followed")
_FOREIGN = Macro(flaw="may keep the meaning that a package gave it")


def _name(source: Source) -> TexToken:
    source.skip("*")
    source.skip(r"\noexpand")
    if source.peek().text in ("", "}"):
        return HOLE
    tokens = [token for token in source.argument() if not token.is_blank]
    return tokens[0] if len(tokens) == 1 else TexToken("\\" + spelled(tokens))


def _def(tex: Interpreter, token: TexToken, source: Source) -> None:
    name = _name(source)
    if token.text in (r"\gdef", r"\xdef"):
        tex.prefixes.add(r"\global")
    traits = {prefix[1:] for prefix in tex.prefixes - {r"\global"}}
    try:
        macro = read_def(source)
        tex.nearby.update(macro.opening if is_hole(name) else ())
        if token.text in (r"\edef", r"\xdef"):
            macro = replace(macro, body=tidied(tex.expanded(macro.body)))
            traits |= {"expanded"} if any(part.is_command for part in macro.body) else set()
    except Misplaced:
        macro = _UNKNOWN
    tex.assign(token, name, (replace(macro, traits=frozenset(traits)),))


def _let(tex: Interpreter, token: TexToken, source: Source) -> None:
    name = _name(source)
    source.skip("=")
    if token.text == r"\let":
        other = source.token() if source.peek().text else HOLE
    else:
        other = _name(source)
    is_known = other.text[0] != "#" and "\0" not in other.text
    tex.assign(token, name, tex.possible(other) if is_known else (_UNKNOWN,))


def _declare(tex: Interpreter, token: TexToken, source: Source) -> None:
    name, command = _name(source), token.text.lower()
    if is_environment := command.endswith("environment"):
        name = tex.name(Source([*_letters(name), TexToken(r"\endcsname")]), token)
    try:
        macro = DECLARATIONS[token.text](source)
        if is_environment:
            closing = TexToken(r"\end" + name.text[1:])
            tex.assign(token, closing, (Macro(tidied(source.argument())),))
    except Misplaced:
        macro = _UNKNOWN
    meanings, earlier = tex.meanings, tex.meanings[name.text]
    if command.startswith(r"\provide"):
        return tex.assign(token, name, _provided(tex, name.text, macro))
    is_new = re.match(r"\\(new|declaremathoperator|declarepaired)", command)
    if is_new and all(_exists(tex, name.text, meaning) for meaning in earlier):
        # LaTeX reports an error, and goes on with the earlier meaning.
        return tex.assign(token, name, either(earlier, (macro,)))
    if command.startswith(r"\renew") and name.text not in meanings:
        is_standard = name.text in STANDARD or name.text in meanings.signs
        meanings.current[name.text] = earlier if is_standard else (_FOREIGN,)
    if "indirect" in macro.traits:
        _doubt_copies(tex, name.text)
    return tex.assign(token, name, (macro,))


def _letters(name: TexToken) -> list[TexToken]:
    return lex(name.text.removeprefix("\\"))


def _exists(tex: Interpreter, name: str, meaning: Macro) -> bool:
    """Whether LaTeX surely takes a name with this meaning for defined."""
    if meaning.alias == name:
        loaded = (x for x in COMMANDS_OF if x == "latex" or is_loaded(tex, x))
        return any(name in COMMANDS_OF[package] for package in loaded)
    return not meaning.flaw and meaning.alias not in UNDEFINED


def is_loaded(tex: Interpreter, package: str) -> bool:
    return tex.meanings[LOADED + package] == (Macro(),)


def _provided(tex: Interpreter, name: str, macro: Macro) -> Possible:
    meanings = tex.meanings
    # A file of macros alone is written for amsmath and amssymb.
    is_assumed = name in STANDARD and not is_loaded(tex, "latex")
    provided = tuple(x for pattern, x in meanings.unseen.items() if re.fullmatch(pattern, name))
    for meaning in meanings[name]:
        is_outside = meaning.alias == name and (name in STANDARD or name in meanings.signs)
        exists = _exists(tex, name, meaning) or (is_outside and is_assumed)
        may_exist = exists or is_outside or bool(meaning.flaw)
        provided = either(provided, (meaning,) * may_exist + (macro,) * (not exists))
    return provided


def _doubt_copies(tex: Interpreter, name: str) -> None:
    r"""A \let copies only the outer half of a robust command, and the inner half now changes."""
    shared = [x for x in tex.meanings[name] if "indirect" in x.traits or x.alias in STANDARD]
    for other, meanings in [*tex.meanings.current.items()] if shared else ():
        if other != name and any(x is y or x == y == alias(name) for x in meanings for y in shared):
            tex.meanings.add(other, (changed_by(f"the new {name}, of which it is a copy"),))


def _showing(code: int | None, command: str = r"\mathchar") -> Macro:
    return _UNKNOWN if code is None else Macro(tidied(lex(f"{command}{code} ")))


def _character_def(tex: Interpreter, token: TexToken, source: Source) -> None:
    name = _name(source)
    tex.assign(token, name, (_showing(tex.number(source), token.text.removesuffix("def")),))


def _code(tex: Interpreter, token: TexToken, source: Source) -> None:
    r"""\catcode, \mathcode and their kin."""
    place, table = tex.number(source), f"{token.text[1:]} "
    is_assignment = source.peek().text[:1] in ("=", "\\", '"', "#") or source.peek().text.isdigit()
    if not is_assignment:
        return
    code = tex.number(source)
    if place is None:
        matters = table == MATHCODE or (table == CATCODE and code not in (LETTER, OTHER, None))
        if matters and not tex.is_published(token):
            for other in _PRINTED:
                tex.assign(token, TexToken(table + other), (changed_by(token.text),))
        return
    meaning = changed_by(token.text) if code is None else alias(str(code))
    if table == MATHCODE:
        is_active = code == _MATH_ACTIVE
        meaning = Macro((TexToken(active(character(place))),)) if is_active else _showing(code)
    is_new = table == CATCODE and CATEGORIES.get(character(place)) != code
    is_unsure = tex.meanings.branches and not (tex.meanings.groups or tex.is_published(token))
    if is_new and is_unsure and code in (ESCAPE, COMMENT):
        tex.lost = changed_by(r"a \catcode that may not be set")
    tex.assign(token, TexToken(table + character(place)), (meaning,))


def _math_symbol(tex: Interpreter, token: TexToken, source: Source) -> None:
    name, _, font = _name(source), source.argument(), spelled(source.argument())
    slot = tex.number(Source(source.argument()))
    glyph = _showing(None if slot is None else FAMILIES.get(font, int(name.is_command)) << 8 | slot)
    is_sign = name.text in tex.meanings.signs or not name.is_command
    if not name.is_command and not is_hole(name):
        name = TexToken(MATHCODE + name.text)
    # In another font, the slot of the sign itself is taken for that sign.
    other = () if font in FAMILIES else (alias(name.text) if is_sign else _UNKNOWN,)
    tex.prefixes.add(r"\global")
    tex.assign(token, name, (*other, glyph))


def _unicode_character(tex: Interpreter, token: TexToken, source: Source) -> None:
    first, body = source.argument(), tidied(source.argument())
    code = Source([TexToken("`" if token.text == r"\newunicodechar" else '"'), *first]).number()
    if code is not None:
        tex.prefixes.add(r"\global")
        tex.assign(token, TexToken(MATHCODE + character(code)), (Macro(body),))


def _change_case(tex: Interpreter, token: TexToken, source: Source) -> None:
    is_upper, changed = token.text == r"\uppercase", []
    for part in source.argument():
        text, key = part.text, ("uccode " if is_upper else "lccode ") + part.text
        if key in tex.meanings and tex.meanings[key] != (alias(key),):
            code = tex.sure(TexToken(key))
            text = character(int(code.alias)) if code else HOLE.text
            text = active(text) if code and part.text == "~" else text
        elif text in ascii_letters:
            text = text.upper() if is_upper else text.lower()
        changed.append(part._replace(text=text))
    source.put_back(changed)


def _loop(tex: Interpreter, token: TexToken, source: Source) -> None:
    r"""\foreach \x in {a, b} {..} runs its body with \x as any of the items."""
    head = source.until(["i", "n"], token)
    values = source.argument()
    is_pgf = not {r"\@for", r"\@tfor"} & {*token.origin[-1:]}
    tex.meanings.begin_group("loop", private=True)
    for variable in (x for x in head if x.is_command):
        tex.meanings.assign(variable.text, _loop_values(tex.expanded(values)))
    body = source.argument() if source.peek().text == "{" else []
    # A second pass shows what depends on the first.
    for _ in range(2):
        tex.perhaps(body)
    tex.meanings.end_group(certain=is_pgf)


def _loop_values(listed: list[TexToken]) -> Possible:
    """Each item of a list, each of its characters, and each letter or digit if it has dots."""
    text = spelled(listed)
    if re.search(r"[\\#]", text):
        return (_UNKNOWN,)
    words = {*re.split("[,/]", text), *(text if "," not in text else "")}
    words |= (
        {*(ascii_letters if re.search("[A-Za-z]", text) else digits)} if "..." in text else set()
    )
    return tuple(Macro(tuple(lex(word))) for word in sorted(words))


def _expanded(tex: Interpreter, _: TexToken, source: Source) -> None:
    source.put_back(tex.expanded(source.argument()))


def _lose(tex: Interpreter, token: TexToken, _: Source) -> None:
    if not tex.is_published(token):
        tex.lost = changed_by(f"{token.text}, which cannot be followed")


ASSIGNMENTS: dict[str, Command] = dict.fromkeys(DECLARATIONS, _declare) | {
    f"\\{name}": command
    for names, command in [
        ("def gdef edef xdef", _def),
        ("let LetLtxMacro NewCommandCopy RenewCommandCopy DeclareCommandCopy", _let),
        ("chardef mathchardef", _character_def),
        ("catcode mathcode lccode uccode", _code),
        ("DeclareMathSymbol DeclareMathDelimiter", _math_symbol),
        ("DeclareUnicodeCharacter newunicodechar", _unicode_character),
        ("uppercase lowercase", _change_case),
        ("foreach", _loop),
        ("expanded", _expanded),
        ("globaldefs", _lose),
    ]
    for name in names.split()
}
