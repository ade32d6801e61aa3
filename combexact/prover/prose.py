"""Paragraphs of words and formulas, as plain text, LaTeX or HTML."""

from collections.abc import Iterable
from dataclasses import dataclass

from combexact import display
from combexact.formulas.syntax import Node
from combexact.formulas.text import to_text
from combexact.formulas.typesetting.breaking import to_broken_latex, to_display
from combexact.formulas.typesetting.escaping import escape
from combexact.formulas.typesetting.latex import to_latex


@dataclass(frozen=True)
class Paragraph:
    """Words and inline formulas, then at most one displayed formula."""

    parts: tuple[str | Node, ...]
    shown: Node | None = None
    level: int = 0


def as_text(paragraphs: Iterable[Paragraph]) -> str:
    lines = []
    for paragraph in paragraphs:
        indent = "  " * paragraph.level
        lines.append(
            indent + "".join(p if isinstance(p, str) else to_text(p) for p in paragraph.parts)
        )
        if paragraph.shown:
            lines.append(f"{indent}    {to_text(paragraph.shown)}")
    return "\n".join(lines)


def as_latex(paragraphs: Iterable[Paragraph], binomials: str) -> str:
    blocks = []
    for paragraph in paragraphs:
        parts = (
            escape(part) if isinstance(part, str) else f"${to_latex(part, binomials)}$"
            for part in paragraph.parts
        )
        shown = f"\n{to_display(paragraph.shown, binomials)}" if paragraph.shown else ""
        blocks.append(rf"\noindent {''.join(parts)}{shown}")
    return "\n\n".join(blocks)


def as_html(paragraphs: Iterable[Paragraph]) -> str:
    blocks = []
    for paragraph in paragraphs:
        parts = (
            display.text(part) if isinstance(part, str) else display.math(to_latex(part))
            for part in paragraph.parts
        )
        shown = (
            display.math(to_broken_latex(paragraph.shown), block=True) if paragraph.shown else ""
        )
        margin = f"margin-left: {paragraph.level}em"
        blocks.append(f'<div style="{margin}"><p>{"".join(parts)}</p>{shown}</div>')
    return "".join(blocks)
