"""Blocks as plain text, Markdown, LaTeX and HTML. Words stay words in each."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from combexact import display
from combexact.derivations.blocks import Block, Heading, Note, Paragraph, Prose, Table
from combexact.derivations.notation import Notated
from combexact.formulas.typesetting.escaping import escape

_COLUMNS = 96
_FORMULA_INDENT = 11
_SHORT_SIDE = 8
# Stands for a space at which no line may break.
_TIE = "\0"
_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>#|$&~!@]|:(?=\S)|(?<=www)\.")
_LONGEST_WORD = 8
# The share of the line that the wrapping columns of a table take together.
_WRAPPING_SHARE = 0.56


def plain(prose: Prose) -> str:
    return "".join(map(str, prose))


def as_text(blocks: Iterable[Block]) -> str:
    lines: list[str] = []
    for block in blocks:
        match block:
            case Heading(text):
                lines += [text, "=" * len(text)]
            case Paragraph(prose, label):
                tied = (x if isinstance(x, str) else str(x).replace(" ", _TIE) for x in prose)
                continues = lines[-1].startswith(" ") and not label
                opening = "   " if continues else f"{label} " * bool(label)
                indent = "   " * bool(continues or label)
                lines += [""] * (not continues) + _wrapped("".join(tied), opening, indent)
            case Note(text):
                lines += _wrapped(re.sub(r"(?<![,:]) | (?=\d+[)\]])", _TIE, text), "   ", "   ")
            case Table(header, rows):
                cells = [[_visible(str(cell)) for cell in row] for row in (header, *rows)]
                widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
                cells.insert(1, ["-" * width for width in widths])
                margin = "       " * lines[-1].startswith(" ")
                lines += [""] * (not margin)
                lines += [margin + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
            case Notated():
                lines += _wrapped(_tied(str(block), 0), " " * 7, " " * _FORMULA_INDENT)
    return "\n".join(lines) + "\n"


def _tied(formula: str, level: int) -> str:
    """The formula with spaces only before signs, and within as few brackets as will let it fit."""
    depths = list(accumulate((c in "([{") - (c in ")]}") for c in formula))
    signs = re.finditer(" (?=[-+=<>])", formula)
    breaks = [x.start() for x in signs if depths[x.start()] <= level and x.start() > _SHORT_SIDE]
    runs = [formula[i + 1 : j] for i, j in pairwise([-1, *breaks, len(formula)])]
    if level < max(depths) and max(map(len, runs)) > _COLUMNS - _FORMULA_INDENT:
        return _tied(formula, level + 1)
    return " ".join(run.replace(" ", _TIE) for run in runs)


def _wrapped(text: str, opening: str, indent: str) -> list[str]:
    wrapper = textwrap.TextWrapper(
        _COLUMNS, opening, indent, break_long_words=False, break_on_hyphens=False
    )
    return [line.replace(_TIE, " ") for line in wrapper.wrap(text)]


def _visible(text: str) -> str:
    """A user's name on one line, with nothing in it that a terminal would obey."""
    return "".join(c if c.isprintable() else " " for c in text)


def as_markdown(blocks: Iterable[Block], binomials: str) -> str:
    def inline(part: str | Notated) -> str:
        if isinstance(part, Notated):
            return f"${part.latex(binomials, None)}$"
        return _MARKDOWN_SIGNS.sub(r"\\\g<0>", _visible(part))

    def written(block: Block) -> str:
        match block:
            case Heading(text):
                return f"## {inline(text)}"
            case Paragraph(prose, label):
                return f"**{label}** " * bool(label) + "".join(map(inline, prose))
            case Note(text):
                return f"*{inline(text)}*"
            case Table(header, rows):
                cells = [list(map(inline, row)) for row in (header, *rows)]
                cells.insert(1, ["---"] * len(header))
                return "\n".join(f"| {' | '.join(row)} |" for row in cells)
        return f"$$\n{block.latex(binomials)}\n$$"

    return "\n\n".join(map(written, blocks)) + "\n"


def as_latex(blocks: Iterable[Block], binomials: str) -> str:
    """For a document that loads amsmath, amssymb, array, booktabs and longtable."""

    def inline(part: str | Notated) -> str:
        return escape(part) if isinstance(part, str) else f"${part.latex(binomials, None)}$"

    lines: list[str] = []
    for block in blocks:
        match block:
            case Heading(text):
                lines.append(rf"\section*{{{escape(text)}}}")
            case Paragraph(prose, label):
                words = "".join(map(inline, prose))
                if label:
                    lines += ["", rf"\paragraph{{{label}}} {words}"]
                elif lines[-1].startswith(r"\begin{") and lines[-1].endswith("*}"):
                    lines.append(words)
                else:
                    lines += ["", rf"\smallskip\noindent {words}"]
            case Note(text):
                lines.append(rf"\par\nopagebreak\noindent{{\small\itshape {escape(text)}\par}}")
            case Table():
                lines.append(_latex_table(block, binomials))
            case Notated():
                lines.append(block.display(binomials))
    return "\n".join(lines) + "\n"


def _latex_table(table: Table, binomials: str) -> str:
    def cell(content: str | Notated) -> str:
        if isinstance(content, Notated):
            return f"${content.latex(binomials, None)}$"
        runs = re.findall(rf"\S{{1,{_LONGEST_WORD}}}\s*", _visible(content))
        return r"\allowbreak{}".join(map(escape, runs)).replace(r" \allowbreak{}", " ")

    def line(cells: Sequence[str | Notated]) -> str:
        return " & ".join(map(cell, cells)) + r" \\"

    share = _WRAPPING_SHARE / max(len(table.wrapping), 1)
    wrapping = rf">{{\raggedright\arraybackslash}}p{{{share:.2f}\linewidth}}"
    columns = (wrapping if i in table.wrapping else "r" for i in range(len(table.header)))
    head = [r"\toprule", line(table.header), r"\midrule", r"\endhead"]
    body = [*head, *map(line, table.rows), r"\bottomrule"]
    return "\n".join([rf"\begin{{longtable}}{{{''.join(columns)}}}", *body, r"\end{longtable}"])


def as_html(blocks: Iterable[Block]) -> str:
    def inline(part: str | Notated) -> display.Html:
        return display.text(part) if isinstance(part, str) else display.math(part.latex(width=None))

    def written(block: Block) -> str:
        match block:
            case Heading(text):
                return f"<h3>{inline(text)}</h3>"
            case Paragraph(prose, label):
                return f"<p>{f'<b>{label}</b> ' * bool(label)}{''.join(map(inline, prose))}</p>"
            case Note(text):
                return f"<p><small><i>{inline(text)}</i></small></p>"
            case Table(header, rows):
                return display.table(([*map(inline, row)] for row in rows), [*map(inline, header)])
        return display.math(block.latex(), block=True)

    return "\n".join(map(written, blocks))
