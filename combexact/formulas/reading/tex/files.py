"""A preamble's files, cut into tokens by category codes (Knuth, The TeXbook, chapters 7 and 8)."""

from __future__ import annotations

import os
import re
from codecs import BOM_BE, BOM_LE
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_letters

from combexact import limits
from combexact.errors import InputError, TooLarge
from combexact.files import will_read
from combexact.formulas.reading.tex.source import Source, TexToken

ESCAPE, BEGIN, END, PARAMETER, IGNORED, SPACE = 0, 1, 2, 6, 9, 10
LETTER, OTHER, ACTIVE, COMMENT = 11, 12, 13, 14
# A file of macros alone is often read where @ is a letter.
CATEGORIES = {
    "\\": ESCAPE, "{": BEGIN, "}": END, "$": 3, "&": 4, "#": PARAMETER, "^": 7, "_": 8,
    " ": SPACE, "\t": SPACE, "\n": SPACE, "~": ACTIVE, "%": COMMENT,
    **dict.fromkeys(ascii_letters + "@", LETTER),
}  # fmt: skip
_USUAL = {BEGIN: "{", END: "}", PARAMETER: "#"}
_CARETS = re.compile(r"\^\^([0-9a-f]{2}|[!-~])")
_PARAMETER = re.compile(r"#*[1-9]?")


def active(character: str) -> str:
    """An active character is a command of its own."""
    return character if character == "~" else rf"\active{character}"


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


class FileSource(Source):
    """Makes each token when it is needed, since `categories` may change on the way."""

    def __init__(self, text: str, categories: Mapping[str, int]) -> None:
        super().__init__([])
        self.text = _CARETS.sub(_from_carets, re.sub("\r\n?", "\n", text)) + "\n"
        self.categories, self.at, self.skips_blanks = categories, 0, True
        # How many undecided branches were open at its start, and whether one has ended it.
        self.branches, self.may_have_ended = 0, False
        self.is_published = False

    def __bool__(self) -> bool:
        while not self.pending and self.at < len(self.text):
            if text := self._next():
                self.pending.append(TexToken(text))
        return bool(self.pending)

    def end_with_this_line(self) -> None:
        self.text = self.text[: self.text.find("\n", self.at) + 1 or None]

    def verbatim(self, ending: str) -> str:
        """Read the characters up to `ending`, and that too."""
        stop = self.text.find(ending, self.at)
        read = self.text[self.at : stop] if stop >= 0 else ""
        self.at += (len(read) + len(ending)) * (stop >= 0)
        return read

    def _next(self) -> str:
        text, start = self.text, self.at
        character, category = text[start], self.categories.get(text[start], OTHER)
        self.at += 1
        if category == IGNORED:
            return ""
        skipped, self.skips_blanks = self.skips_blanks, category in (SPACE, COMMENT)
        if category == SPACE:
            return "" if skipped else " "
        if category == COMMENT:
            self.at = text.index("\n", start) + 1
            return ""
        if category == ESCAPE:
            while self.categories.get(text[self.at]) == LETTER:
                self.at += 1
            self.skips_blanks = self.at > start + 1
            self.at += not self.skips_blanks
            return "\\" + text[start + 1 : self.at]
        if category == PARAMETER and (rest := _PARAMETER.match(text, self.at)):
            self.at = rest.end()
            return "#" + rest[0]
        if category == ACTIVE:
            return active(character)
        # A brace that has lost its role must not be taken for one.
        return _USUAL.get(category) or "\ufffd" * (character in "\\{}#") + character


def _from_carets(match: re.Match[str]) -> str:
    """^^41 is A. Control characters all become one that ends no line."""
    code = int(match[1], 16) if len(match[1]) == 2 else ord(match[1]) ^ 64
    return chr(code) if code >= ord(" ") else "\x01"
