"""Headings, paragraphs, formulas and tables, before `writers/` gives them a format.

A plain `str` is always text, and every format escapes it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias, TypeVar, runtime_checkable

from combexact.documents.pictures import Picture
from combexact.documents.tex.displays import WIDTH, Lines, environment, in_math
from combexact.documents.tex.widths import width_of
from combexact.exact.rational import Exact, latex_with_decimal, short, with_decimal
from combexact.plaintext import printable

Item = TypeVar("Item")

# In em.
_PUNCTUATION = 0.5


@dataclass(frozen=True)
class Style:
    """`standalone` asks for a whole document, in the formats that have such a thing."""

    binomials: str = "C"
    standalone: bool = False


USUAL = Style()


@runtime_checkable
class Typeset(Protocol):
    """A formula that the writer typesets. Its `str` is its plain text."""

    def latex(self, binomials: str, width: float | None) -> str: ...

    def lines(self, binomials: str, width: float = WIDTH) -> list[str]: ...


class Math(str):
    """LaTeX of our own making, for math mode, with the `text` that a terminal shows for it."""

    text: str

    def __new__(cls, latex: str, text: str = "") -> Math:
        math = super().__new__(cls, latex)
        math.text = text or str(latex)
        return math


class Phrase(str):
    r"""Words and formulas that are also one plain text, for JSON and messages.

    >>> Phrase("every ", Math(r"L \le 8", "L <= 8"))
    'every L <= 8'
    """

    items: tuple[Inline, ...]

    def __new__(cls, *items: Inline) -> Phrase:
        texts = (item.text if isinstance(item, Math) else str(item) for item in items)
        phrase = super().__new__(cls, "".join(texts))
        phrase.items = items
        return phrase


class Title(Phrase):
    """What a paragraph opens with in bold. A slide has it above instead."""


class Reference(str):
    """The number of an equation, such as (2). LaTeX finds its own number by the `label`."""

    label: str

    def __new__(cls, number: str = "", label: str = "") -> Reference:
        reference = super().__new__(cls, number)
        reference.label = label
        return reference


class Strong(str):
    """Bold text."""


class Code(str):
    """Text to type, such as an id or a command."""


Inline: TypeAlias = str | Typeset
Cell: TypeAlias = Inline | int
Words: TypeAlias = list[str]


@dataclass(frozen=True)
class Display:
    """Formulas on lines of their own, one below another.

    With `end`, they are part of a sentence: commas stand between them, and short ones side by side.
    With a `reference`, they have its number.
    """

    formulas: Sequence[Lines | Typeset]
    end: str | None = None
    reference: Reference | None = None

    @classmethod
    def of(cls, formulas: Sequence[Lines | Typeset], end: str) -> Display:
        return cls(formulas, end)

    def lines(self, binomials: str = "C", width: float = WIDTH) -> list[Lines]:
        room = width if self.end is None else width - _PUNCTUATION
        broken = [f.lines(binomials, room) if isinstance(f, Typeset) else f for f in self.formulas]
        if self.end is None:
            return broken
        rows: list[Lines] = []
        for number, lines in enumerate(broken, start=1):
            lines = ended(lines, self.end if number == len(broken) else ",")
            joined = rf"{rows[-1][0]} \qquad {lines[0]}" if rows else ""
            if rows and "&" not in joined and width_of(joined) <= width:
                rows[-1] = [joined]
            else:
                rows.append(lines)
        return rows

    def math(self, binomials: str = "C", width: float = WIDTH) -> str:
        """The whole display, for math mode."""
        rows = list(map(in_math, self.lines(binomials, width)))
        return environment("gathered", rows) if rows[1:] else rows[0]

    def tagged(self, binomials: str) -> str:
        """The same with its number, for a page that numbers nothing by itself."""
        return self.math(binomials) + (
            rf" \tag{{{self.reference[1:-1]}}}" if self.reference else ""
        )


Passage: TypeAlias = list[Inline | Display]


@dataclass(frozen=True)
class Heading:
    text: str
    is_minor: bool = False


@dataclass(frozen=True)
class Paragraph:
    """Words and displays. `label` opens it in bold, and `level` is its depth in a nested proof.

    `topic` is the title of a slide that starts here, if the label will not do.
    """

    items: Sequence[Inline | Display]
    label: str = ""
    level: int = 0
    topic: str = ""


@dataclass(frozen=True)
class Note:
    """A remark in small print, on the block before it."""

    text: str


@dataclass(frozen=True)
class Table:
    """`wrapping` has the numbers of the columns whose text may be long.

    `align` has l, c or r for each column.
    """

    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    wrapping: tuple[int, ...] = ()
    caption: Sequence[Inline] = ()
    align: str = ""
    # With little space in it and around it.
    is_compact: bool = False


@dataclass(frozen=True)
class Facts:
    """Values, each after its label."""

    facts: Sequence[tuple[str, Cell | Display | Table]]


Block: TypeAlias = Heading | Paragraph | Note | Table | Facts | Picture


def amount(value: Exact) -> Math:
    """An exact number, shortened if it is huge, with its decimal."""
    return Math(latex_with_decimal(value), with_decimal(value))


def excerpt(table: Table, total: int) -> list[Table | Note]:
    """A table that has the first of `total` rows."""
    shown = len(table.rows)
    return [table, *[Note(f"the first {shown} of {short(total)}")] * (shown < total)]


def captioned(blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks with each table's caption as a paragraph before it."""
    for block in blocks:
        yield from paragraphs(block.caption) if isinstance(block, Table) else ()
        yield block


def tabulated(blocks: Iterable[Block]) -> Iterator[Block]:
    """The same with each picture as a table of signs, for the formats that cannot draw."""
    for block in captioned(blocks):
        if not isinstance(block, Picture):
            yield block
        elif not block.is_repeated:
            rows = [(name, *(x.text or x.shade.sign for x in row)) for name, row in block.rows]
            start = not any(name for name, _ in block.rows)
            yield Table(("", *block.columns)[start:], [row[start:] for row in rows])
            yield from [Note(Phrase(*block.caption))] * bool(block.caption)


def plain(item: Cell) -> str:
    return printable(item.text if isinstance(item, Math) else item)


def paragraphs(*passages: Sequence[Inline | Display]) -> list[Block]:
    """A paragraph for each passage that is not empty."""
    return [Paragraph(passage) for passage in passages if passage]


def inline_latex(formula: Math | Typeset, binomials: str = "C") -> str:
    return formula.latex(binomials, width=None) if isinstance(formula, Typeset) else formula


def ended(lines: Lines, mark: str) -> Lines:
    return [*lines[:-1], lines[-1] + mark]


def listing(
    phrases: Sequence[Sequence[Item]], last: str = " and ", between: str = ", "
) -> list[Item | str]:
    """The phrases, each of several items, as a list within a sentence."""
    words: list[Item | str] = []
    for number, phrase in enumerate(phrases, start=1):
        words += [*([last if number == len(phrases) else between] if number > 1 else []), *phrase]
    return words


def listed(items: Iterable[Item], last: str = " and ") -> list[Item | str]:
    """The same for single items.

    >>> "".join(listed("abc"))
    'a, b and c'
    """
    return listing([[item] for item in items], last)
