"""A preamble's files, and their tokens."""

from __future__ import annotations

import os
import re
from codecs import BOM_BE, BOM_LE
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from combexact import limits
from combexact.errors import InputError, TooLarge
from combexact.files import will_read
from combexact.formulas.reading.tex.source import TexToken

_CARETS = re.compile(r"\^\^([2-7][0-9a-f])")
_TOKEN = re.compile(
    r"""
      %.*\n[ \t]*
    | \\begin\{ (comment|[vV]erbatim|lstlisting|minted) \*?\} (?!\s*\})
        (?s: (?!\\begin\{\1) . )*? \\end\{ \1 \*?\}
    | \\(?:verb\*?|lstinline) ([^\w\s\\{}[\#@]) .*? \2
    | (?: (?<=\\url) | (?<=\\href) ) \{ [^{}\n%]+ % [^{}\n]* \}
    | (?P<word> \\(?:[lgc]_[a-z_]+_[a-z]{2,} | [a-z]+_[a-z_]{2,}:[NncVvoxefTFpw]+ | [A-Za-z@]+) )
    | (?P<other> \\(?s:.) | \#+[1-9]? | \s+ | . )
    """,
    re.VERBOSE,
)


@dataclass
class Files:
    """Opens files within the limits that they share. Names are found from `folder`."""

    folder: Path = Path()
    opened: set[Path] = field(default_factory=set)
    bytes_left: int = limits.PREAMBLE_BYTES

    def find(self, name: str, suffix: str) -> Path | None:
        paths = (self.folder / f"{name}{ending}" for ending in (suffix, ""))
        return next(filter(os.path.isfile, paths), None)

    def text(self, path: Path) -> str:
        will_read(path)
        try:
            with path.open("rb") as file:
                content = file.read(self.bytes_left + 1)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
        self.opened.add(path.resolve())
        if len(self.opened) > limits.PREAMBLE_FILES:
            raise TooLarge(f"a preamble may load {limits.PREAMBLE_FILES} files at most")
        self.bytes_left -= len(content)
        if self.bytes_left < 0:
            raise TooLarge(f"a preamble may have {limits.PREAMBLE_BYTES:,} bytes at most")
        text = _decoded(content)
        if "\0" in text or text.startswith("%PDF-"):
            raise InputError(f"{path} is not the text of a TeX file")
        return text


def _decoded(content: bytes) -> str:
    """Only words such as "если" in a macro depend on which 8-bit encoding a file has."""
    try:
        return content.decode("utf-16" if content[:2] in (BOM_LE, BOM_BE) else "utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("windows-1251", errors="replace")


def tokens_of(text: str) -> Iterator[TexToken]:
    """The tokens outside comments and verbatim text. The position of each is its line."""
    text = _CARETS.sub(lambda code: chr(int(code[1], 16)), re.sub("\r\n?", "\n", text)) + "\n"
    line, skips_blanks = 1, True
    for match in _TOKEN.finditer(text):
        if token := match["word"] or match["other"]:
            if not (token.isspace() and skips_blanks):
                yield TexToken(" " if token.isspace() else token, line)
            skips_blanks = token.isspace() or bool(match["word"])
        line += match[0].count("\n")
