"""A formula within words, which each writer sets in its own width and style."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from combexact.documents.blocks import Math
from combexact.documents.tex.displays import WIDTH
from combexact.documents.tex.widths import width_of
from combexact.formulas.typesetting.breaking import break_lines
from combexact.formulas.typesetting.latex import to_latex
from combexact.formulas.typesetting.marks import mark_text
from combexact.syntax.text import to_text
from combexact.syntax.tree import Node, Number, Sign, map_children

# In em. TeX cannot always find a break in a wider formula within a line of text.
WIDEST_INLINE = 18


@dataclass(frozen=True)
class Printed:
    """`defined` names the formula's abbreviations and functions."""

    tree: Node
    defined: frozenset[str] = frozenset()

    def latex(self, binomials: str = "C", width: float | None = None) -> str:
        return to_latex(self.tree, binomials, defined=self.defined)

    def lines(self, binomials: str = "C", width: float = WIDTH) -> list[str]:
        return break_lines(self.tree, binomials, width=width, defined=self.defined)

    @property
    def width(self) -> float:
        return width_of(self.latex())

    def __str__(self) -> str:
        return as_read(self.tree, self.defined)


def as_read(tree: Node, defined: Collection[str] = ()) -> str:
    """Plain text for reading, not for parsing.

    >>> from combexact.formulas.parse import parse
    >>> as_read(parse("P(aprime_(d)) == abs(X_(a))"))
    "P(a'_d) = |X_a|"
    """

    def written(node: Node) -> Node:
        marked = mark_text(node, lambda part: to_text(written(part), defined))
        return map_children(node, written) if marked is None else Sign(marked)

    text = re.sub(r"_\((#?\w+)\)", r"_\1", to_text(written(tree), defined))
    return text.replace("==", "=").replace("prime", "'")


def whole_range(low: Printed, high: Printed) -> Math:
    """∈ {1, ..., D}, without the dots among very few numbers."""
    ends = [str(low), "...", str(high)]
    shown = [low.latex(), r"\dots", high.latex()]
    match low.tree, high.tree:
        case Number(first), Number(last) if 0 <= last - first <= 2:
            ends = shown = [str(n) for n in range(int(first), int(last) + 1)]
    return Math(rf"\in \{{{', '.join(shown)}\}}", f"in {{{', '.join(ends)}}}")
