"""Paragraphs, displays and tables as LaTeX and as GitHub's Markdown."""

import re
from collections.abc import Iterable, Sequence

from combexact.catalog.layout import Block, Code, Display, Math, Strong, Table, environment
from combexact.formulas.typesetting.escaping import escape

# A formula with more lines gets a display of its own, which may continue on the next page.
_UNBROKEN_LINES = 8
_LONG_WORD = re.compile(r"(\S{24,})")
_WORD_PIECE = re.compile(r".{1,6}")
# Rows beyond these need a table that continues on the next page.
_ROWS_ON_A_PAGE = 32


def as_latex(blocks: Iterable[Block]) -> str:
    return "\n\n".join(
        f"\\begin{{center}}\n{tabular(block)}\n\\end{{center}}"
        if isinstance(block, Table)
        else rf"\noindent {latex_words(block)}"
        for block in blocks
        if block
    )


def latex_words(items: Iterable[str | Display]) -> str:
    # A blank line between two displays would start a paragraph.
    return re.sub(r" *\n\s*", "\n", "".join(map(_latex_item, items))).strip()


def latex_text(text: str) -> str:
    """Users' text, in which a word that is too long for a line may break."""
    runs = enumerate(_LONG_WORD.split(text))
    return "".join(
        r"\allowbreak{}".join(map(escape, _WORD_PIECE.findall(run))) if number % 2 else escape(run)
        for number, run in runs
    )


def _latex_item(item: str | Display) -> str:
    if isinstance(item, Display):
        return f"\n{_latex_display(item)}\n"
    if isinstance(item, Math):
        return f"${item}$"
    if isinstance(item, Code):
        return rf"\texttt{{{latex_text(item) if ' ' in item else _latex_id(item)}}}"
    return rf"\textbf{{{latex_text(item)}}}" if isinstance(item, Strong) else latex_text(item)


def _latex_id(name: str) -> str:
    return r"-\allowbreak{}".join(map(latex_text, name.split("-")))


def _latex_display(display: Display) -> str:
    if len(display.formulas) > 1 and max(map(len, display.formulas)) <= _UNBROKEN_LINES:
        return environment("gather*", display.rows())
    return "\n".join(
        environment("align*" if "&" in lines[0] else "equation*", lines)
        for lines in display.formulas
    )


def tabular(table: Table, columns: str = "") -> str:
    """A booktabs table that stays on one page; its columns are centered by default."""
    head, body = _ruled(table)
    opening = rf"\begin{{tabular}}{{{columns or 'c' * len(table.header)}}}"
    return "\n".join([opening, head, body, r"\end{tabular}"])


def long_table(table: Table, columns: str, caption: str = "") -> str:
    """A booktabs table that may continue on further pages. `caption` is LaTeX."""
    head, body = _ruled(table)
    first = [rf"\caption{{{caption}}} \\", head, r"\endfirsthead"] if caption else []
    lines = [rf"\begin{{longtable}}{{{columns}}}", *first, head, r"\endhead", body]
    return "\n".join([*lines, r"\end{longtable}"])


def captioned(table: Table, columns: str, caption: str) -> str:
    """A float, unless the table is too long for one."""
    if len(table.rows) > _ROWS_ON_A_PAGE:
        return long_table(table, columns, caption)
    opening = [r"\begin{table}[htbp]", r"\centering", rf"\caption{{{caption}}}", r"\smallskip"]
    return "\n".join([*opening, tabular(table, columns), r"\end{table}"])


def _ruled(table: Table) -> tuple[str, str]:
    def row(cells: Sequence[str]) -> str:
        return " & ".join(map(_latex_item, cells)) + r" \\"

    head = "\n".join([r"\toprule", row(table.header), r"\midrule"])
    return head, "\n".join([*map(row, table.rows), r"\bottomrule"])


def as_markdown(blocks: Iterable[Block]) -> str:
    """Math stands in GitHub's backtick forms, inside which Markdown changes nothing."""
    return "\n\n".join(
        _markdown_table(block) if isinstance(block, Table) else _markdown_words(block)
        for block in blocks
        if block
    )


def _markdown_words(items: Iterable[str | Display]) -> str:
    text = "".join(map(_markdown_item, items))
    return re.sub(r" *\n\n\s*", "\n\n", text).strip()


def _markdown_item(item: str | Display) -> str:
    if isinstance(item, Display):
        return f"\n\n```math\n{_for_github(item.math())}\n```\n\n"
    if isinstance(item, Math):
        return f"$`{_for_github(item)}`$"
    if isinstance(item, Code):
        return f"`{item}`"
    text = re.sub(r"[\\`*_$<>\[\]|]", r"\\\g<0>", item)
    return f"**{text}**" if isinstance(item, Strong) else text


def _for_github(latex: str) -> str:
    # GitHub can take < and > in math for the ends of an HTML tag.
    return re.sub(r"([<>]) ?", lambda sign: r"\lt " if sign[1] == "<" else r"\gt ", latex)


def _markdown_table(table: Table) -> str:
    def row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(map(_markdown_item, cells))} |"

    return "\n".join([row(table.header), "|---" * len(table.header) + "|", *map(row, table.rows)])
