r"""A paper from its first line to \end{document}: its files, groups, environments and hooks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from combexact.formulas.reading.tex.assignments import ASSIGNMENTS, LOADED, is_loaded
from combexact.formulas.reading.tex.conditionals import CONDITIONALS
from combexact.formulas.reading.tex.files import OTHER, FileSource
from combexact.formulas.reading.tex.interpreter import UNKNOWN, Command, Interpreter
from combexact.formulas.reading.tex.macros import Macro, alias
from combexact.formulas.reading.tex.meanings import CATCODE, COMMANDS_OF, Possible, changed_by
from combexact.formulas.reading.tex.source import Source, TexToken
from combexact.formulas.reading.tex.unknown import run_unknown

_SUFFIXES = {
    **dict.fromkeys([r"\usepackage", r"\RequirePackage", r"\RequirePackageWithOptions"], ".sty"),
    **dict.fromkeys([r"\documentclass", r"\LoadClass", r"\LoadClassWithOptions"], ".cls"),
}
_IMPLIED = {"mathtools": "amsmath"}
# These packages set the signs of mathematics anew.
_MATH_FONTS = re.compile(
    r".+math|.*(Symbol|symb|fonts)|math(ptmx|pazo|design|abx)|fourier|stix2?|euler.*"
)
# Files of the distribution that papers load by \input.
_DISTRIBUTED = re.compile(
    r".*\.(?!tex$)\w+|(glyphtounicode.*|epsf|psfig|xy(pic)?|amssym|pdfcolor|tcilatex|.*\.code)(\.tex)?"
)
_VERBATIM = re.compile(r"comment|[vV]erbatim\*?|lstlisting|minted|filecontents\*?")
_PICTURE = re.compile(r".*picture|tikzcd|axis")
# What LaTeX runs at the start of the document, and around a formula.
_AROUND_FORMULAS = (
    r"\\(document|normalsize|[(\[]|(equation|align|gather|multline|eqnarray|split|cases)(ed)?\*?)"
)
_VERBATIM_OPENING = re.compile(r"\*?([^\w\s\\\[])")
_END_ENVIRONMENT = r"\end "


def possible_meanings(paths: Iterable[Path], signs: frozenset[str]) -> dict[str, Possible]:
    """What each name that these files touch may mean in a formula. `signs` are those we know."""
    tex = Interpreter(signs, _COMMANDS, _prelude())
    for path in paths:
        tex.files.folder, tex.in_document = path.parent, False
        tex.read(path, tex.files.text(path))
    _begin_document(tex)
    for name in tex.meanings.matching(_AROUND_FORMULAS):
        tex.begin_statement()
        tex.perhaps([TexToken(name)], looming=True)
    _run_postponed(tex)
    if tex.lost:
        tex.meanings.doubt_matching(r"\\.*", tex.lost)
    return tex.meanings.anywhere()


@cache
def _prelude() -> Mapping[str, Possible]:
    tex, path = Interpreter(frozenset(), _COMMANDS, {}), Path(__file__).with_name("prelude.tex")
    tex.read(path, path.read_text(encoding="utf-8"))
    return tex.meanings.current


def _run_postponed(tex: Interpreter) -> None:
    """Code that was kept for later may call macros that have been defined since."""
    for code in dict.fromkeys(map(tuple, tex.postponed)):
        tex.begin_statement()
        tex.perhaps(code, looming=True)
    tex.postponed = []


def _begin_document(tex: Interpreter) -> None:
    """The hooks of packages run before those of the paper itself."""
    hooks, tex.hooks = tex.hooks, {}
    for package in sorted(hooks, key=lambda package: package is None):
        tex.begin_statement()
        tex.run(Source(hooks[package]))
    _run_postponed(tex)
    for code in tex.hooks.values():
        tex.perhaps(code)
    tex.hooks, tex.in_document = {}, True


def _at_begin_document(tex: Interpreter, _: TexToken, source: Source) -> None:
    source.optional()
    code = source.argument()
    if tex.in_document:
        source.put_back(code)
        return
    if tex.meanings.branches:
        code = [TexToken(r"\if"), *code, TexToken(r"\fi")]
    code = tex.marked(code)
    tex.hooks.setdefault(_package(tex), []).extend(code)


def _package(tex: Interpreter) -> Path | None:
    """The package or the class that is being read."""
    return next((x for x, _ in reversed(tex.reading) if x.suffix in _SUFFIXES.values()), None)


def _begin_group(tex: Interpreter, token: TexToken, _: Source) -> None:
    tex.meanings.begin_group(private=bool(token.origin))


def _end_group(tex: Interpreter, token: TexToken, _: Source) -> None:
    groups = tex.meanings.groups
    if groups and not groups[-1].environment:
        tex.meanings.end_group()
    elif not token.origin:
        tex.meanings.doubt_history()


def _begin(tex: Interpreter, token: TexToken, source: Source) -> None:
    name = tex.text(source.argument())
    if name == "document":
        _begin_document(tex)
    elif _VERBATIM.fullmatch(name) and isinstance(source, FileSource):
        text = source.verbatim(rf"\end{{{name}}}")
        if name.startswith("filecontents"):
            written = FileSource(text, tex.meanings.categories)
            tex.postpone([written.take() for _ in iter(written.__bool__, False)])
    else:
        tex.meanings.begin_group(name, private=bool(_PICTURE.fullmatch(name)))
        if f"\\{name}" in tex.meanings:
            source.put_back([token._replace(text=f"\\{name}")])


def _end(tex: Interpreter, token: TexToken, source: Source) -> None:
    argument = source.argument()
    name = tex.text(argument)
    if name == "document" and not tex.meanings.branches:
        for _, file in tex.reading:
            file.pending, file.at = [], len(file.text)
        return
    source.put_back([TexToken(_END_ENVIRONMENT), TexToken("{"), *argument, TexToken("}")])
    if rf"\end{name}" in tex.meanings:
        source.put_back([token._replace(text=rf"\end{name}")])


def _end_environment(tex: Interpreter, _: TexToken, source: Source) -> None:
    name, groups = tex.text(source.argument()), tex.meanings.groups
    if any(group.environment == name for group in groups):
        while groups[-1].environment != name:
            tex.meanings.end_group()
        tex.meanings.end_group()


def _verb(_: Interpreter, __: TexToken, source: Source) -> None:
    if not isinstance(source, FileSource) or source.pending:
        return
    if opening := _VERBATIM_OPENING.match(source.text, source.at):
        source.at = opening.end()
        source.verbatim(opening[1].replace("{", "}"))


def _end_input(tex: Interpreter, _: TexToken, __: Source) -> None:
    for _path, file in tex.reading[-1:]:
        if len(tex.meanings.branches) > file.branches:
            file.may_have_ended = True
        else:
            file.end_with_this_line()


def _input(tex: Interpreter, token: TexToken, source: Source) -> None:
    if source.peek().text == "{":
        tokens = source.argument()
    else:
        tokens = [source.token()]
        while source and not (source.pending[-1].is_blank or source.pending[-1].is_command):
            tokens.append(source.take())
    name = _file_name(tex, tokens)
    if path := tex.files.find(name, ".tex"):
        _read(tex, path)
    elif not (_DISTRIBUTED.fullmatch(name) or _package(tex) or tex.is_published(token)):
        _missing(tex, name)


def _file_name(tex: Interpreter, tokens: list[TexToken]) -> str:
    return "".join(token.text for token in tex.expanded(tokens)).strip(' "')


def _missing(tex: Interpreter, name: str) -> None:
    doubt = changed_by(f"the file '{name[:60]}', which is not found")
    tex.meanings.doubt_matching(r"\\.*", doubt)


def _read(tex: Interpreter, path: Path) -> None:
    if not any(path.samefile(other) for other, _ in tex.reading):
        tex.read(path, tex.files.text(path))


def _if_file_exists(tex: Interpreter, _: TexToken, source: Source) -> None:
    name = _file_name(tex, source.argument())
    found, missing = source.argument(), source.argument()
    if tex.files.find(name, ".tex"):
        source.put_back(found)
    elif _DISTRIBUTED.fullmatch(name):
        tex.one_of([found, missing], source)
    else:
        source.put_back(missing)


def _load(tex: Interpreter, token: TexToken, source: Source) -> None:
    """A package that is not in the paper's folder is taken for part of the TeX distribution."""
    source.optional()
    meanings = tex.meanings
    if token.text == r"\documentclass":
        meanings.assign(LOADED + "latex", (Macro(),), is_global=True)
        meanings.assign(CATCODE + "@", (alias(str(OTHER)),))
    for name in _file_name(tex, source.argument()).replace(" ", "").split(","):
        path = tex.files.find(name, _SUFFIXES[token.text])
        package = _IMPLIED.get(name, name) + ".cls" * (_SUFFIXES[token.text] == ".cls")
        if is_loaded(tex, package):
            continue
        is_repeated = LOADED + package in meanings
        meanings.assign(LOADED + package, (Macro(),), is_global=True)
        if path and path.suffix:
            # If it was loaded under a conditional before, it may not be read now.
            if is_repeated:
                meanings.begin_branch()
            _read(tex, path)
            if is_repeated:
                meanings.end_branch()
        elif "/" in name:
            _missing(tex, name)
        elif package == "physics":
            meanings.add(r"\div", (changed_by("the package physics"),))
        elif package in COMMANDS_OF or _MATH_FONTS.fullmatch(package):
            for command in COMMANDS_OF.get(package, meanings.signs) & meanings.current.keys():
                meanings.add(command, (alias(command),))


_COMMANDS: Mapping[str, Command] = {
    UNKNOWN: run_unknown,
    **CONDITIONALS,
    **ASSIGNMENTS,
    **dict.fromkeys(["{", r"\begingroup"], _begin_group),
    **dict.fromkeys(["}", r"\endgroup"], _end_group),
    **dict.fromkeys(_SUFFIXES, _load),
    r"\begin": _begin,
    r"\end": _end,
    _END_ENVIRONMENT: _end_environment,
    **dict.fromkeys([r"\verb", r"\lstinline", r"\url", r"\href"], _verb),
    r"\input": _input,
    r"\endinput": _end_input,
    r"\IfFileExists": _if_file_exists,
    r"\AtBeginDocument": _at_begin_document,
}
