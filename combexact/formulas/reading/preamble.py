"""A paper's own macros: found in its source, and written out in a formula before it is read."""

from __future__ import annotations

import os
import re
from codecs import BOM_BE, BOM_LE
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar, cast

from combexact import limits
from combexact.errors import InputError, TooLarge
from combexact.files import PathLike, will_read
from combexact.formulas.reading.printed.signs import KNOWN, OPERATORS
from combexact.formulas.reading.tex import layout
from combexact.formulas.reading.tex.declarations import DECLARATIONS, Macros
from combexact.formulas.reading.tex.macros import Macro, expand
from combexact.formulas.reading.tex.source import Piece, Source, lex, separated, spelled
from combexact.formulas.reading.tex.spans import latex_spans
from combexact.syntax.checks import Misplaced, too_deep

Data = TypeVar("Data")

# Packages and classes redefine these with TeX's innermost parts, and never to mean something else.
_LAYOUT = re.compile(
    r"\\(left|right|begin|end|label|tag|nonumber|notag|\\|,|q?quad|hspace|text(rm|it)?|mbox|color"
    r"|math(rm|bb|cal)|operatorname|[lc]?dots|substack|small|tiny|[lL]arge|rm|it|bf"
    r"|(footnote|script|normal)size)"
)
# A standard sign that is built anew from these is only drawn another way.
_DRAWING = re.compile(r"\\(mathchar|mathpalette|ooalign|vcenter|sumop|prodop)")
_LOADERS = {
    r"\input": ".tex", r"\include": ".tex", r"\usepackage": ".sty", r"\RequirePackage": ".sty",
    r"\documentclass": ".cls", r"\LoadClass": ".cls",
}  # fmt: skip
# These choose between groups in braces, where TeX's own conditionals run to a \fi.
_CHOOSER = re.compile(r"\\(@if|If|if|DeclareOption)")


@dataclass(frozen=True)
class Preamble:
    macros: Macros = field(default_factory=dict)

    def written_out(self, text: str) -> str:
        """The formula with the macros in its LaTeX expanded."""
        if not self.macros or "\\" not in text or len(text) > limits.FORMULA_CHARACTERS:
            return text
        try:
            # A macro may itself open the display.
            opens = Source(lex(text)).peek().text in self.macros.keys() - {r"\[", r"\("}
            stretches = [range(len(text))] if opens else [s.whole for s in latex_spans(text)]
            written = [self._expanded(lex(text, stretch)) for stretch in stretches]
        except Misplaced as error:
            raise error.pointing(text) from None
        except RecursionError:
            raise too_deep() from None
        for stretch, expansion in reversed([*zip(stretches, written, strict=True)]):
            text = text[: stretch.start] + expansion + text[stretch.stop :]
        return text

    def throughout(self, data: Data) -> Data:
        """The same for every text in lists and tables, keys included."""
        written: object = data
        if isinstance(data, str):
            written = self.written_out(data)
        elif isinstance(data, list | tuple):
            written = tuple(map(self.throughout, data))
        elif isinstance(data, Mapping):
            written = table = dict(map(self.throughout, data.items()))
            if len(table) < len(data):
                raise InputError("two keys are the same once their macros are written out")
        return cast(Data, written)

    def _expanded(self, pieces: list[Piece]) -> str:
        delimiters = {r"\[": (r"\[", r"\]"), r"\(": (r"\(", r"\)")}.get(Source(pieces).peek().text)
        macros = {name: m for name, m in self.macros.items() if name not in (delimiters or ())}
        expansion = expand(pieces, macros)
        origins = {(piece.text, piece.position): piece.origin for piece in expansion}
        for piece in layout.plain(expansion):
            origin = origins.get((piece.text, piece.position))
            if origin and piece.is_command and piece.text not in KNOWN:
                problem = f"the macro {origin[0]} uses {piece.text[:30]}, which cannot be read,"
                raise Misplaced(problem, piece.position)
        return "".join(piece.text for piece in separated(expansion))


def read_preamble(*paths: PathLike | None) -> Preamble:
    r"""The macros of these TeX files, and of those that they load by \input and the like."""
    reading = _Reading()
    for path in (Path(path) for path in paths if path is not None):
        reading.folder, reading.in_document = path.parent, False
        reading.file(path, certain=True)
    return Preamble(reading.macros)


@dataclass
class _Reading:
    """Goes through a source, and passes over all but declarations.

    No conditional is decided. A declaration under one, or past the preamble, is not `certain`:
    it counts unless it disagrees with another.
    """

    folder: Path = Path()
    macros: dict[str, Macro] = field(default_factory=dict)
    files: set[Path] = field(default_factory=set)
    bytes_left: int = limits.PREAMBLE_BYTES
    in_document: bool = False

    def file(self, path: Path, certain: bool) -> None:
        will_read(path)
        self.files.add(path.resolve())
        if len(self.files) > limits.PREAMBLE_FILES:
            raise TooLarge(f"a preamble may load {limits.PREAMBLE_FILES} files at most")
        try:
            with path.open("rb") as file:
                content = file.read(self.bytes_left + 1)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
        self.bytes_left -= len(content)
        if self.bytes_left < 0:
            raise TooLarge(f"a preamble may have {limits.PREAMBLE_BYTES:,} bytes at most")
        text = _decoded(content)
        if "\0" in text or text.startswith("%PDF-"):
            raise InputError(f"{path} is not the text of a TeX file")
        self.source(Source(lex(re.sub("\r\n?", "\n", text) + "\n")), certain)

    def source(self, source: Source, certain: bool) -> None:
        # For each open group, whether it keeps its declarations to itself.
        groups: list[bool] = []
        # For each open conditional, whether this branch is known to be skipped.
        branches: list[bool] = []
        command = ""
        while source:
            text = source.take().text
            sure = certain and not (groups or branches or self.in_document)
            with suppress(Misplaced):
                if text in ("{", r"\begingroup"):
                    groups.append(not (text == "{" and _CHOOSER.match(command)))
                elif text in ("}", r"\endgroup"):
                    del groups[-1:]
                elif text == r"\newif":
                    source.token()
                elif text == r"\fi":
                    del branches[-1:]
                elif text == r"\else" and branches:
                    branches[-1] = False
                elif text.startswith(r"\if") and text != r"\iff" and source.peek().text != "{":
                    branches.append(text == r"\iffalse")
                elif text in DECLARATIONS:
                    name, meaning = DECLARATIONS[text](source, self.macros)
                    is_global = text in (r"\gdef", r"\xdef") or command == r"\global"
                    if not any(branches) and (is_global or not any(groups)):
                        self.declare(text, name, meaning, sure)
                elif not any(branches) and not any(groups) and self.other(text, source, sure):
                    return
            if text.startswith("\\") and (not groups or r"\global" in (text, command)):
                command = text

    def other(self, command: str, source: Source, certain: bool) -> bool:
        """Follow a command that declares nothing itself. True if it ends the file."""
        if command in _LOADERS:
            for name in _file_names(source):
                self.load(name, _LOADERS[command], certain)
        elif command == r"\AtBeginDocument":
            source.put_back(source.argument())
        elif command in (r"\begin", r"\end"):
            environment = spelled(source.argument())
            if environment == "document":
                self.in_document = True
                return command == r"\end"
            if command == r"\begin" and environment in ("comment", "verbatim", "lstlisting"):
                while source.take().text != r"\end" or spelled(source.argument()) != environment:
                    pass
        return command == r"\endinput" and certain

    def load(self, name: str, suffix: str, certain: bool) -> None:
        """A file that is not there is taken for part of the TeX distribution."""
        paths = (self.folder / f"{name}{ending}" for ending in (suffix, ""))
        path = next(filter(os.path.isfile, paths), None)
        if path and path.resolve() not in self.files:
            self.file(path, certain)

    def declare(self, command: str, name: str, meaning: Macro, certain: bool) -> None:
        earlier = self.macros.get(name)
        restyled = name[1:] in OPERATORS and layout.word(meaning.body) == name[1:]
        restyled |= name in KNOWN and bool(_DRAWING.search(spelled(meaning.body)))
        provided = command.lower().startswith(r"\provide") and (earlier or name in KNOWN)
        is_command = re.fullmatch(r"\\([A-Za-z@]+|.)", name)
        if not is_command or _LAYOUT.fullmatch(name) or restyled or provided:
            return
        if earlier and spelled(earlier.body) in (r"\relax", r"\undefined", r"\@undefined"):
            earlier = None
        # LaTeX refuses \newcommand for a name in use, and keeps the earlier meaning.
        if earlier not in (None, meaning) and (not certain or command == r"\newcommand"):
            meaning = Macro(flaw="is defined in two ways; give a preamble that has only one")
        self.macros[name] = meaning


def _decoded(content: bytes) -> str:
    """Only words such as "если" in a macro depend on which 8-bit encoding a file has."""
    try:
        return content.decode("utf-16" if content[:2] in (BOM_LE, BOM_BE) else "utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("windows-1251", errors="replace")


def _file_names(source: Source) -> list[str]:
    source.optional()
    if source.peek().text == "{":
        names = "".join(piece.text for piece in source.argument() if piece.text[0] != "%")
        return [name.strip(' "\n\t') for name in names.split(",")]
    name = [source.token()]
    while source and not (source.pending[-1].is_blank or source.pending[-1].is_command):
        name.append(source.take())
    return [spelled(name)]
