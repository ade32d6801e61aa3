r"""A paper from its first line to \end{document}: its files, environments and hooks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from itertools import chain
from pathlib import Path

from combexact.formulas.reading.tex.assignments import ASSIGNMENTS
from combexact.formulas.reading.tex.declarations import read_def
from combexact.formulas.reading.tex.files import tokens_of
from combexact.formulas.reading.tex.macros import Macro, alias
from combexact.formulas.reading.tex.meanings import COMMANDS_OF, Meanings, either
from combexact.formulas.reading.tex.source import Source, TexToken, lex
from combexact.formulas.reading.tex.unknown import HOLE, mention, run_unknown, text_of
from combexact.formulas.reading.tex.walk import Command, Walk

_SUFFIXES = {
    **dict.fromkeys([r"\usepackage", r"\RequirePackage", r"\RequirePackageWithOptions"], ".sty"),
    **dict.fromkeys([r"\documentclass", r"\LoadClass", r"\LoadClassWithOptions"], ".cls"),
}
# These packages may set the standard commands anew.
_MATH_PACKAGES = re.compile(
    r".+math|.*(Symbol|symb|fonts)|math(tools|ptmx|pazo|design|abx)|fourier|stix2?|euler.*"
)
# Files of the distribution that papers load by \input.
_DISTRIBUTED = re.compile(
    r".*\.(?!tex$)\w+|(glyphtounicode.*|epsf|psfig|xy(pic)?|amssym|pdfcolor|tcilatex|.*\.code)(\.tex)?"
)
_LICENCE = re.compile(r"^%.*(docstrip|Public\s+Licen|LPPL|Copyright)", re.MULTILINE | re.IGNORECASE)
_PICTURE = re.compile(r".*picture|tikzcd|axis")
# What LaTeX runs at the start of the document, and around a formula.
_AROUND_FORMULAS = re.compile(
    r"\\(document|normalsize|[(\[]|(equation|align|gather|multline|eqnarray|split|cases)(ed)?\*?)"
)
# Commands of LaTeX and of common packages, by what they do to meanings.
_SHORTHANDS = {
    f"\\{name}": read_def(Source(lex(definition)))
    for names, definition in [
        ("makeatletter makeatother", "{}"),
        ("pdfstringdefDisableCommands robustify MakeRobust soulregister DeclareMathAccent", "#1{}"),
        ("SetMathAlphabet DeclareMathAlphabet DeclareSymbolFontAlphabet string", "#1{}"),
        ("@namedef csdef", r"#1{\def\csname#1\endcsname}"),
        ("@nameuse csuse UseName", r"#1{\csname#1\endcsname}"),
        ("ExpandArgs", r"#1#2#3{\csundef{#3}}"),
        ("unless", r"#1{\if}"),
        ("include subfile", r"{\input}"),
        ("import subimport", r"#1#2{\input{#1/#2}}"),
        ("InputIfFileExists", r"#1#2#3{\IfFileExists{#1}{#2\input{#1}}{#3}}"),
        ("loop", r"#1\repeat{\Repeated{#1\fi}}"),
        ("foreach", r"#1in#2{\Repeated{#2}}"),
        ("@for @tfor", r"#1:=#2\do{\Each#1{#2}#2}"),
        ("docsvlist", r"{\forcsvlist\do}"),
    ]
    for name in names.split()
}


def possible_meanings(paths: Iterable[Path], signs: frozenset[str]) -> Meanings:
    """What each name that these files touch may mean in a formula. `signs` are those we know."""
    tex = Walk(signs, _COMMANDS, run_unknown)
    for path in paths:
        tex.files.folder, tex.in_document = path.parent, False
        _read(tex, path)
    _begin_document(tex)
    for name in sorted(filter(_AROUND_FORMULAS.fullmatch, tex.meanings)):
        mention(tex, name)
    if tex.lost:
        tex.doubt(r"\\.*", f"{tex.lost}, which cannot be followed")
    return tex.meanings


def _read(tex: Walk, path: Path) -> None:
    if any(map(path.samefile, tex.reading)):
        return
    text, history, outer = tex.files.text(path), tex.history, (tex.is_published, tex.has_odd_groups)
    tex.is_published = path.suffix != ".tex" and bool(_LICENCE.search(text, 0, 5000))
    tex.history = []
    tex.reading.append(path)
    tex.run(Source([*tokens_of(text)]))
    if tex.reading.pop() in tex.ended:
        tex.lose_structure()
    tex.history = history + tex.history
    tex.is_published, tex.has_odd_groups = outer


def _in_package(tex: Walk) -> bool:
    return any(path.suffix in _SUFFIXES.values() for path in tex.reading)


def _begin_document(tex: Walk) -> None:
    hooks, tex.hooks = tex.hooks, ([], [])
    tex.run(Source([*chain(*hooks)]))
    tex.perhaps([*chain(*tex.hooks)])
    tex.hooks, tex.history, tex.in_document = ([], []), [], True


def _at_begin_document(tex: Walk, token: TexToken, source: Source) -> None:
    is_plain = tex.is_sure and not (tex.in_document or tex.is_published)
    if is_plain and source.peek().text == "{":
        tex.hooks[not _in_package(tex)].extend(source.argument())
    else:
        run_unknown(tex, token, source)


def _environment(tex: Walk, token: TexToken, source: Source) -> None:
    name, begins = text_of(tex, source.argument()), token.text == r"\begin"
    if name == "document" and begins:
        _begin_document(tex)
    elif name == "document" and tex.is_sure:
        source.pending.clear()
    elif name.startswith("filecontents"):
        tex.perhaps(source.until([r"\end"], token) if begins else [])
    else:
        called = [token._replace(text=rf"\{name}" if begins else rf"\end{name}")]
        edge = [TexToken("{" if begins else "}", origin=(name,))]
        is_private = _PICTURE.fullmatch(name) or not tex.in_document
        source.put_back((edge + called if begins else called + edge) if is_private else called)


def _end_input(tex: Walk, token: TexToken, source: Source) -> None:
    if tex.is_sure:
        source.pending = [x for x in source.pending if x.position <= token.position]
    else:
        tex.ended.update(tex.reading[-1:])


def _file_name(tex: Walk, source: Source) -> str:
    is_braced, tokens = source.peek().text == "{", source.argument()
    while not is_braced and source and not re.match(r"[ \\}]", source.pending[-1].text):
        tokens.append(source.take())
    return text_of(tex, tokens).strip(' "')


def _input(tex: Walk, token: TexToken, source: Source) -> None:
    name = _file_name(tex, source)
    if HOLE in name and tex.is_later:
        tex.computed.add((name, token.text))
    elif path := tex.files.find(name, ".tex"):
        _read(tex, path)
    elif not (_DISTRIBUTED.fullmatch(name) or _in_package(tex) or tex.is_published):
        tex.doubt(r"\\.*", f"the file '{name[:60].replace(HOLE, '...')}', which is not found")


def _if_file_exists(tex: Walk, _: TexToken, source: Source) -> None:
    name, found, missing = _file_name(tex, source), source.argument(), source.argument()
    if HOLE in name or (_DISTRIBUTED.fullmatch(name) and not tex.files.find(name, ".tex")):
        source.put_back([TexToken(r"\if"), *found, TexToken(r"\else"), *missing, TexToken(r"\fi")])
    else:
        source.put_back(found if tex.files.find(name, ".tex") else missing)


def _load(tex: Walk, token: TexToken, source: Source) -> None:
    """A package that is not in the paper's folder is taken for part of the TeX distribution."""
    source.optional()
    tex.loaded = COMMANDS_OF["latex"] if token.text == r"\documentclass" else tex.loaded
    for name in _file_name(tex, source).replace(" ", "").split(","):
        if (path := tex.files.find(name, _SUFFIXES[token.text])) and path.suffix:
            loaded = f"loaded {path}"
            if tex.meanings.get(loaded) != Macro():
                with tex.branch() if loaded in tex.meanings else nullcontext():
                    tex.assign(loaded, (Macro(),))
                    _read(tex, path)
        elif "/" in name:
            tex.doubt(r"\\.*", f"the file '{name[:60]}', which is not found")
        elif name == "physics":
            tex.doubt(r"\\div", "the package physics")
        elif _MATH_PACKAGES.fullmatch(name):
            defined = COMMANDS_OF.get(name.replace("mathtools", "amsmath"), frozenset())
            tex.loaded |= defined if tex.is_sure else frozenset()
            for command in (defined or tex.signs) & tex.meanings.keys():
                tex.assign(command, either((alias(command),), tex.meanings.possible(command)))


def _shorthand(tex: Walk, token: TexToken, source: Source) -> None:
    if token.text in tex.meanings:
        run_unknown(tex, token, source)
    else:
        macro = _SHORTHANDS[token.text]
        source.put_back([*macro.filled(token, [*macro.arguments(token, source)])])


_COMMANDS: Mapping[str, Command] = {
    **ASSIGNMENTS,
    **dict.fromkeys(_SHORTHANDS, _shorthand),
    **dict.fromkeys(_SUFFIXES, _load),
    **dict.fromkeys([r"\begin", r"\end"], _environment),
    r"\input": _input,
    r"\endinput": _end_input,
    r"\IfFileExists": _if_file_exists,
    r"\AtBeginDocument": _at_begin_document,
}
