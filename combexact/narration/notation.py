"""A formula of a derivation: it has a claim's meaning, and shows in the papers' signs."""

from dataclasses import dataclass, field
from typing import TypeAlias

from combexact.catalog.claims import Part
from combexact.documents.blocks import Inline
from combexact.exact.rational import latex_with_decimal, with_decimal
from combexact.formulas.formula import Formula
from combexact.formulas.typesetting.latex import to_latex
from combexact.syntax.tree import Call, Node, Number, Sign, map_children
from combexact.wording.notation import Notation
from combexact.wording.printed import Printed, as_read

# A number that is printed with its decimal, and shortened if it is huge. An irrational one has two
# arguments: its formula and its decimal.
RESULT = "result"


@dataclass(frozen=True)
class Notated(Formula):
    """The hypotheses of its `part` give the algorithms their names."""

    notation: Notation = field(kw_only=True, compare=False)
    part: Part | None = field(default=None, kw_only=True, compare=False)
    # For a step, the relations that were checked, since a short name may be in print alone.
    checked: Node | None = field(default=None, kw_only=True, compare=False)

    @property
    def expanded(self) -> Node:
        return self.checked or super().expanded

    def _printed(self, is_latex: bool) -> Printed:
        return self.notation.printed(_with_results(self.tree, is_latex), self.part)

    def _for_latex(self, binomials: str) -> Node:
        return self._printed(is_latex=True).tree

    def __str__(self) -> str:
        return str(self._printed(is_latex=False))

    __repr__ = __str__


def _with_results(node: Node, is_latex: bool) -> Node:
    match node:
        case Call("result", (Number(value),)):
            return Sign((latex_with_decimal if is_latex else with_decimal)(value))
        case Call("result", sides):
            written = map(to_latex if is_latex else as_read, sides)
            return Sign((r" \approx " if is_latex else " ≈ ").join(written))
    return map_children(node, lambda part: _with_results(part, is_latex))


# Words, with formulas and references to equations among them.
Prose: TypeAlias = tuple[Inline, ...]
