"""Blocks as LaTeX, for a document that loads the packages of `document.ARTICLE`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from combexact.documents.blocks import (
    USUAL,
    Block,
    Cell,
    Code,
    Display,
    Facts,
    Heading,
    Inline,
    Math,
    Note,
    Paragraph,
    Phrase,
    Reference,
    Strong,
    Style,
    Table,
    Title,
    Typeset,
    inline_latex,
    plain,
)
from combexact.documents.pictures import Picture
from combexact.documents.tex.displays import WIDTH, displayed, environment, in_math
from combexact.documents.tex.document import ARTICLE_WIDTH, standalone
from combexact.documents.tex.drawing import Drawing
from combexact.documents.tex.escaping import escape
from combexact.documents.tex.widths import width_of
from combexact.plaintext import blanked

# A formula with more lines gets a display of its own, which may continue on the next page.
_UNBROKEN_LINES = 8
# A word of this many characters may break: in a line of text, and in a narrow column.
_LONG_WORD, _LONG_WORD_IN_COLUMN = 32, 9
_WORD_PIECE = re.compile(r".{1,6}")
# The share of the line that the wrapping columns of a table take together.
_WRAPPING_SHARE = 0.56
# In em: a character of text, the space between two columns, and an equation's number.
_CHARACTER, _GUTTER, _NUMBER = 0.55, 1.2, 2.5
# How much of that space a compact table saves.
_COMPACT = 0.4


def as_latex(blocks: Iterable[Block], style: Style = USUAL) -> str:
    width = ARTICLE_WIDTH if style.standalone else WIDTH
    text = LatexWriter(style.binomials, width, table_width=width + 1.5, picture_width=width).blocks(
        blocks
    )
    return standalone(text) if style.standalone else text


def latex_words(items: Iterable[Inline | Display], binomials: str = "C") -> str:
    return LatexWriter(binomials).words(items)


def latex_text(text: str, long_word: int = _LONG_WORD) -> str:
    """Users' text, in which a word that is too long for a line may break."""
    runs = enumerate(re.split(rf"(\S{{{long_word},}})", text))
    return "".join(
        r"\allowbreak{}".join(map(escape, _WORD_PIECE.findall(run))) if number % 2 else escape(run)
        for number, run in runs
    )


@dataclass(frozen=True)
class LatexWriter:
    """For a page with lines of `width` em, on which a table may have `table_lines` in one piece."""

    binomials: str = "C"
    width: float = WIDTH
    table_lines: int = 32
    table_width: float = WIDTH + 2
    picture_width: float = WIDTH

    def blocks(self, blocks: Iterable[Block]) -> str:
        text = ""
        for block in blocks:
            match block:
                case Heading(title, is_minor):
                    text += f"\n\n\\{'sub' * is_minor}section*{{{latex_text(title)}}}"
                case Paragraph(items, ""):
                    space = "\\smallskip\n" * bool(text)
                    text += f"\n\n{space}\\noindent {self.words(items)}"
                case Paragraph(items, label):
                    opening = f"\\medskip\n\\noindent {self.item(Strong(label))}"
                    text += f"\n\n{opening} {self.words(items)}"
                case Note(remark):
                    words = self.item(remark)
                    text += f"\n\\par\\nopagebreak\\noindent{{\\small\\itshape {words}\\par}}"
                case Table():
                    text += f"\n\n{self.table(block)}"
                case Picture(is_repeated=False):
                    text += f"\n{self.picture(block)}"
                case Facts(facts):
                    text += "\n" + "".join(self._fact(*fact) for fact in facts)
        return text.lstrip()

    def words(self, items: Iterable[Inline | Display]) -> str:
        # A blank line between two displays would start a paragraph.
        return re.sub(r" *\n\s*", "\n", "".join(map(self.item, items))).strip()

    def item(self, item: Cell | Display) -> str:
        match item:
            case Title():
                return rf"\textbf{{\boldmath {self.item(Phrase(*item.items))}}}"
            case Phrase():
                return "".join(map(self.item, item.items))
            case Display():
                return f"\n{self._display(item)}\n"
            case Reference():
                return rf"\eqref{{{item.label}}}"
            case Code():
                words = [item] if " " in item else item.split("-")
                return r"\texttt{" + r"-\allowbreak{}".join(map(latex_text, words)) + "}"
            case Strong():
                return rf"\textbf{{{latex_text(item)}}}"
            case Math() | Typeset():
                return f"${inline_latex(item, self.binomials)}$"
        return latex_text(str(item))

    def drawing(self, picture: Picture) -> Drawing:
        return Drawing(picture, self.picture_width, self.item, self._width)

    def picture(self, picture: Picture) -> str:
        """A document that does not load TikZ goes without it."""
        caption = [rf"\par\nopagebreak{{\scriptsize {self.words(picture.caption)}\par}}"]
        lines = [self.drawing(picture).latex(), *caption * bool(picture.caption)]
        centered = "\n".join([r"\par\nopagebreak\medskip{\centering", *lines, r"\par}"])
        return f"\\ifdefined\\tikzpicture\n{centered}\n\\fi"

    def table(self, table: Table) -> str:
        """Centered, or a float if it has a caption. What is too wide or long continues below."""
        if table.is_compact:
            return self._compact(table)
        parts = self.parts(table)
        if table.caption and len(parts) > 1 and len([*self._across(table)]) == 1:
            return self.long_table(table)
        written = []
        for number, part in enumerate(parts):
            lines = [
                rf"\begin{{tabular}}{{{_columns(part)}}}",
                *self._ruled(part),
                r"\end{tabular}",
            ]
            if table.caption:
                caption = self.words([*table.caption, " Continued." * bool(number)])
                lines = [
                    r"\begin{table}[htbp]",
                    r"\centering",
                    rf"\caption{{{caption}}}",
                    r"\smallskip",
                    *lines,
                    r"\end{table}",
                ]
            else:
                lines = [r"\begin{center}", *lines, r"\end{center}"]
            written += lines
        return "\n".join(written)

    def _compact(self, table: Table) -> str:
        """It shrinks to fit the line, in a document that loads graphicx, as TikZ does."""
        tabular = "\n".join(
            [rf"\begin{{tabular}}{{{_columns(table)}}}", *self._ruled(table), r"\end{tabular}"]
        )
        if (scale := self.table_width / sum(self._widths(table))) < 1:
            shrunk = rf"\providecommand{{\scalebox}}[1]{{}}\scalebox{{{scale:.2f}}}"
            tabular = f"{shrunk}{{{tabular}}}"
        return f"\\par\\medskip{{\\centering\\setlength{{\\tabcolsep}}{{0.4em}}\n{tabular}\n\\par}}"

    def parts(self, table: Table) -> list[Table]:
        if table.is_compact:
            return [table]
        return [part for across in self._across(table) for part in self._down(across)]

    def height(self, table: Table, row: Sequence[Cell]) -> int:
        """In lines. Wrapped text leaves a part of each line empty."""
        room = 0.85 * self.width * _WRAPPING_SHARE / max(len(table.wrapping), 1)
        return max([1, *(1 + int(self._width(row[i]) / room) for i in table.wrapping)])

    def room_for(self, display: Display) -> float:
        return self.width - _NUMBER * bool(display.reference)

    def long_table(self, table: Table, columns: str = "") -> str:
        """A table that LaTeX itself continues on further pages."""
        head, body = self._ruled(table)
        caption = [rf"\caption{{{self.words(table.caption)}}} \\", head, r"\endfirsthead"]
        lines = [rf"\begin{{longtable}}{{{columns or _columns(table)}}}"]
        lines += [*caption * bool(table.caption), head, r"\endhead", body, r"\end{longtable}"]
        return "\n".join(lines)

    def _fact(self, label: str, value: Cell | Display | Table) -> str:
        opening = rf"\noindent\makebox[10em][l]{{\quad\itshape {latex_text(label)}}}"
        if isinstance(value, Table):
            return f"\n{opening}\\nopagebreak\n{self.table(value)}\n"
        hanging = r"\raggedright\hangindent=10em " * (not isinstance(value, Display))
        return f"\n{{{hanging}{opening}{self.item(value)}\\par}}"

    def _display(self, display: Display) -> str:
        if display.reference:
            math = display.math(self.binomials, self.room_for(display))
            return environment("equation", [f"\\label{{{display.reference.label}}}\n{math}"])
        formulas = display.lines(self.binomials, self.width)
        if len(formulas) > 1 and max(map(len, formulas)) <= _UNBROKEN_LINES:
            return environment("gather*", map(in_math, formulas))
        return "\n".join(map(displayed, formulas))

    def _across(self, table: Table) -> Iterator[Table]:
        """As many columns as fit the line, each time after the first column."""
        rows, widths = [table.header, *table.rows], self._widths(table)
        for column in table.wrapping:
            widths[column] = self.width * _WRAPPING_SHARE / len(table.wrapping)
        groups = [[0]]
        for column in range(1, len(widths)):
            is_full = sum(widths[i] for i in (*groups[-1], column)) > self.table_width
            if is_full and groups[-1][1:] and not any(table.wrapping):
                groups.append([0])
            groups[-1].append(column)
        for group in groups:
            header, *body = ([row[i] for i in group] for row in rows)
            align = "".join(table.align[i] for i in group) if table.align else ""
            yield replace(table, header=header, rows=body, align=align)

    def _widths(self, table: Table) -> list[float]:
        gutter, columns = (
            _GUTTER - _COMPACT * table.is_compact,
            zip(table.header, *table.rows, strict=True),
        )
        return [gutter + max(map(self._width, column)) for column in columns]

    def _down(self, table: Table) -> Iterator[Table]:
        rows: list[Sequence[Cell]] = []
        lines = 0
        for row in table.rows:
            height = self.height(table, row)
            if rows and lines + height > self.table_lines:
                yield replace(table, rows=rows)
                rows, lines = [], 0
            rows.append(row)
            lines += height
        yield replace(table, rows=rows)

    def _width(self, cell: Cell) -> float:
        if isinstance(cell, Phrase):
            return sum(map(self._width, cell.items))
        if isinstance(cell, Math | Typeset):
            return width_of(inline_latex(cell, self.binomials))
        return _CHARACTER * len(plain(cell))

    def _ruled(self, table: Table) -> tuple[str, str]:
        def cell(column: int, content: Cell) -> str:
            if column in table.wrapping and type(content) is str:
                return latex_text(blanked(content), _LONG_WORD_IN_COLUMN)
            return self.item(content)

        def row(cells: Sequence[Cell]) -> str:
            return " & ".join(cell(*numbered) for numbered in enumerate(cells)) + r" \\"

        head = "\n".join([r"\toprule", row(table.header), r"\midrule"])
        return head, "\n".join([*map(row, table.rows), r"\bottomrule"])


def _columns(table: Table) -> str:
    share = _WRAPPING_SHARE / max(len(table.wrapping), 1)
    wrapping = rf">{{\raggedright\arraybackslash}}p{{{share:.2f}\linewidth}}"
    align = table.align or ("r" if table.wrapping else "c") * len(table.header)
    return "".join(wrapping if i in table.wrapping else side for i, side in enumerate(align))
