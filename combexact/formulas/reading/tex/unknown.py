"""A command that we do not know may change what it names, and may run its arguments at any time."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from combexact.formulas.reading.tex import layout
from combexact.formulas.reading.tex.interpreter import PREFIXES, Interpreter
from combexact.formulas.reading.tex.meanings import STANDARD, changed_by, either
from combexact.formulas.reading.tex.source import Source, TexToken, spelled
from combexact.syntax.checks import Misplaced

# These run some of their arguments, and do so at once.
_CHOOSER = re.compile(r"\\(@?if|If)")
# These assign wherever they stand, even among words or in a formula.
_ASSIGNS = re.compile(
    r"def(?!ault|ine)|[aA]ppto|preto|[aA]ddto(?!co|le)|patch|setmacro|Declare(?!Old|Option)"
    r"|(set|new|put).*:|^\\((re)?new(?!line|page)|Renew|(future)?let|read|font$|After[GA]|Expanded)"
)
# These take a name without its backslash, as \csappto{w} and \AddToHook{cmd/w/after} do.
_TAKES_NAME = re.compile(r"^\\cs(?!c)|name(def|let)|Hook|bool|SetKw|:[A-Za-z]*c")
_HOOK = re.compile("cmd/([^/]+)/.*")
# A key such as "a/.store in=\w" assigns to a macro.
_STORED = re.compile(r"(?:in|set[A-Za-z_:]*|store|macro)=(\\[A-Za-z@]+)")


def run_unknown(tex: Interpreter, command: TexToken, source: Source) -> None:
    is_chooser = _CHOOSER.match(command.text)
    while is_chooser and source.peek().is_command and source.peek().text not in tex.commands:
        tex.perhaps([source.token()])
    tokens = tex.arguments(source)
    arguments = list(_bracketed(Source(tokens)))
    # A command that comes next may be one more argument, as in \appto\w or \read1 to \w.
    is_next = not tokens or not tokens[-1].is_blank or spelled(tokens).endswith("to")
    if not is_chooser and _may_assign(tex, command):
        for i, argument in enumerate([*arguments, *[[source.peek()]] * is_next]):
            for name in _targets(tex, command.text, argument, is_first=i == 0):
                _doubt(tex, command, name)
    for code in arguments:
        if any(token.is_command for token in code):
            (tex.perhaps if is_chooser else tex.postpone)(code)


def _bracketed(source: Source) -> Iterator[list[TexToken]]:
    while source:
        token = source.take()
        if token.text in ("{", "["):
            with suppress(Misplaced):
                yield source.until(["}" if token.text == "{" else "]"], token)


def _assigns(name: str) -> bool:
    return bool(_ASSIGNS.search(name) or _TAKES_NAME.search(name))


def _may_assign(tex: Interpreter, command: TexToken) -> bool:
    if tex.is_published(command) and "@" in command.text:
        return False
    is_typeset = tex.in_math or (tex.in_document and tex.meanings.groups)
    return _assigns(command.text) or not (command.text in STANDARD or is_typeset)


def _targets(
    tex: Interpreter, command: str, argument: list[TexToken], is_first: bool
) -> Iterator[str]:
    """The paper's macros that are a whole argument. A standard sign must be the first."""
    text, meanings, assigns = spelled(argument), tex.meanings, _assigns(command)
    names = {text, *_STORED.findall(text)}
    if is_first and _TAKES_NAME.search(command):
        names |= {"\\" + _HOOK.sub(r"\1", text), rf"\if{text}"}
    for name in sorted(names):
        if not name.startswith("\\") or name in tex.commands or name in PREFIXES:
            continue
        if name in meanings.signs:
            if is_first and len(name) > 2 and (assigns or name not in layout.COMMANDS):
                yield name
        elif name in meanings or (assigns and is_first and len(argument) == 1):
            yield name


def _doubt(tex: Interpreter, command: TexToken, name: str) -> None:
    doubt = changed_by(f"{command.text}, which cannot be followed")
    if _assigns(command.text):
        tex.doubt(TexToken(name), doubt)
    else:
        tex.assign(command, TexToken(name), either((doubt,), tex.meanings[name]))
