"""A paper's own macros: found in its source, and written out in a formula before it is read."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar, cast

from combexact import limits
from combexact.errors import InputError, TooLarge
from combexact.files import PathLike
from combexact.formulas.reading.printed.signs import KNOWN
from combexact.formulas.reading.tex import layout
from combexact.formulas.reading.tex.macros import Macro, expand
from combexact.formulas.reading.tex.source import Source, TexToken, lex, separated
from combexact.formulas.reading.tex.spans import has_delimiters, latex_spans
from combexact.syntax.checks import Misplaced, too_deep

Data = TypeVar("Data")


@dataclass(frozen=True)
class Preamble:
    macros: Mapping[str, Macro] = field(default_factory=dict)

    def written_out(self, text: str) -> str:
        """The formula with the macros in its LaTeX expanded."""
        if not self.macros or len(text) > limits.FORMULA_CHARACTERS:
            return text
        try:
            whole = [range(len(text))]
            is_bare = not has_delimiters(text) and [s.whole for s in latex_spans(text)] == whole
            # A macro may itself open the display.
            opens = Source(lex(text)).peek().text in self.macros.keys() - {r"\[", r"\("}
            stretches = whole if opens else [s.whole for s in latex_spans(text)]
            written = [self._expanded(lex(text, stretch)) for stretch in stretches]
        except Misplaced as error:
            raise error.pointing(text) from None
        except RecursionError:
            raise too_deep() from None
        for stretch, expansion in reversed([*zip(stretches, written, strict=True)]):
            text = text[: stretch.start] + expansion + text[stretch.stop :]
        # Without its macros, LaTeX may look like the plain notation.
        return f"${text}$" if is_bare and not has_delimiters(text) else text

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

    def _expanded(self, tokens: list[TexToken]) -> str:
        delimiters = {r"\[": (r"\[", r"\]"), r"\(": (r"\(", r"\)")}.get(Source(tokens).peek().text)
        macros = {name: m for name, m in self.macros.items() if name not in (delimiters or ())}
        expansion = expand(tokens, macros)
        origins = {(token.text, token.position): token.origin for token in expansion}
        for token in layout.plain(expansion):
            origin = origins.get((token.text, token.position))
            if origin and token.is_command and token.text not in KNOWN:
                problem = f"the macro {origin[0]} uses {token.text[:30]}, which cannot be read,"
                raise Misplaced(problem, token.position)
        return "".join(token.text for token in separated(expansion))


def read_preamble(*paths: PathLike | None) -> Preamble:
    r"""The macros of these TeX files, and of those that they load by \input and the like."""
    if not (given := [Path(path) for path in paths if path is not None]):
        return Preamble()
    from combexact.formulas.reading.settling import settled
    from combexact.formulas.reading.tex.document import possible_meanings

    try:
        found = possible_meanings(given, KNOWN)
        return Preamble(settled({name: found.possible(name) for name in sorted(found)}))
    except RecursionError:
        raise TooLarge("the preamble's groups and macros nest too deeply to follow") from None
