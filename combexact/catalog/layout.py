"""Paragraphs, displayed formulas and tables, before they become HTML, LaTeX or Markdown.

A plain `str` is always text, and every format escapes it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from combexact import display
from combexact.formulas.typesetting.breaking import WIDTH
from combexact.formulas.typesetting.widths import width_of

Item = TypeVar("Item")


class Math(str):
    """LaTeX of our own making, for math mode."""


class Strong(str):
    """Bold text."""


class Code(str):
    """Text to type, such as an id or a command."""


# One formula as `break_lines` gives it: a single line, or rows that each hold one `&`.
Lines: TypeAlias = Sequence[str]
Words: TypeAlias = list[str]


@dataclass(frozen=True)
class Display:
    formulas: Sequence[Lines]

    @classmethod
    def of(cls, formulas: Sequence[Lines], end: str) -> "Display":
        """Formulas as part of a sentence: commas between them, and short ones side by side."""
        rows: list[Lines] = []
        for number, lines in enumerate(formulas, start=1):
            lines = ended(lines, end if number == len(formulas) else ",")
            joined = rf"{rows[-1][0]} \qquad {lines[0]}" if rows else ""
            if rows and "&" not in rows[-1][0] + lines[0] and width_of(joined) <= WIDTH:
                rows[-1] = [joined]
            else:
                rows.append(lines)
        return cls(rows)

    def math(self) -> str:
        """The whole display, for math mode."""
        rows = self.rows()
        return environment("gathered", rows) if rows[1:] else rows[0]

    def rows(self) -> list[str]:
        return [environment("aligned", f) if "&" in f[0] else f[0] for f in self.formulas]


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


# Words and displays that follow one another are one paragraph.
Paragraph: TypeAlias = list[str | Display]
Block: TypeAlias = Paragraph | Table


def ended(lines: Lines, mark: str) -> Lines:
    return [*lines[:-1], lines[-1] + mark]


def environment(name: str, rows: Iterable[str]) -> str:
    # An environment or a line break would take a leading [ for its option.
    body = " \\\\\n".join("{}" * row.startswith("[") + row for row in rows)
    return f"\\begin{{{name}}}\n{body}\n\\end{{{name}}}"


def listing(
    items: Sequence[Sequence[Item]], last: str = " and ", between: str = ", "
) -> list[Item | str]:
    """The items as a list within a sentence.

    >>> "".join(listing([["a"], ["b"], ["c"]]))
    'a, b and c'
    """
    words: list[Item | str] = []
    for number, item in enumerate(items, start=1):
        words += [*([last if number == len(items) else between] if number > 1 else []), *item]
    return words


def as_html(paragraphs: Iterable[Paragraph]) -> str:
    def html(item: str | Display) -> str:
        if isinstance(item, Display):
            return display.math(item.math(), block=True)
        if isinstance(item, Math):
            return display.math(item)
        tag = {Strong: "b", Code: "code"}.get(type(item))
        return f"<{tag}>{display.text(item)}</{tag}>" if tag else display.text(item)

    blocks = ("".join(map(html, paragraph)) for paragraph in paragraphs)
    return "".join(f'<div style="margin-bottom: 0.7em">{block}</div>' for block in blocks)
