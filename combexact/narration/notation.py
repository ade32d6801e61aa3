"""The papers' notation for splits and sets, on top of the formula language.

A sign such as `within(A, X)` is an ordinary call in the tree, so the formula that is printed is
the one that is evaluated. `derivations/situation.py` gives each sign its value.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from combexact.catalog.quantities import QUANTITIES
from combexact.catalog.quantity import Quantity
from combexact.exact.rational import latex_with_decimal, with_decimal
from combexact.formulas.formula import Formula
from combexact.formulas.quantity_symbols import SYMBOLS
from combexact.formulas.typesetting.latex import to_latex
from combexact.syntax.plain import read_plain
from combexact.syntax.tree import (
    Add,
    Call,
    Mul,
    Name,
    Node,
    Number,
    Sign,
    children,
    map_children,
    substitute,
)
from combexact.wording.printed import as_read

# Each sign as text and as LaTeX. #1 is its first argument, and @1 is one that is an algorithm.
SPLIT_SIGNS: Mapping[str, tuple[str, str]] = {
    "X": ("X", "X"),
    "Xbar": ("X̄", r"\bar{X}"),
    "algorithm": ("@1", "@1"),
    "mu": ("mu(#1)", r"\mu(#1)"),
    "chosen": ("[mu(#2) = @1]", r"[\mu(#2) = @1]"),
    "all_errors": ("n(@1)", "n(@1)"),
    "ties": ("|A(#1)|", r"\lvert A(#1) \rvert"),
    "errors": ("n(@1, #2)", "n(@1, #2)"),
    "rate": ("nu(@1, #2)", r"\nu(@1, #2)"),
    "deviation": ("delta(@1, #2)", r"\delta(@1, #2)"),
    "local": ("[@1 ∈ A_local]", r"[@1 \in A_L^{\ell}]"),
    # These two mark the first algorithm with each error vector: of all, and of the local family.
    "distinct": ("[@1 ∈ A*]", r"[@1 \in A^*]"),
    "local_distinct": ("[@1 ∈ A*_local]", r"[@1 \in A_L^{\ell*}]"),
    # These three go over all the splits X.
    "count": ("count(#1)", r"\sum_X \, #1"),
    "Pr": ("Pr(#1)", r"\mathbb{P}#1"),
    "mean": ("mean(#1)", r"\mathbb{E}#1"),
}
SET_SIGNS: Mapping[str, tuple[str, str]] = {
    "only": ("{#1}", r"\{#1\}"),
    "objects": ("{#1, …, #2}", r"\{#1, \dots, #2\}"),
    "spaced": ("{#1, #2, …, #3}", r"\{#1, #2, \dots, #3\}"),
    "common": ("#1 ∩ #2", r"#1 \cap #2"),
    "without": (r"#1 \ #2", r"#1 \setminus #2"),
    "size": ("|#1|", r"\lvert #1 \rvert"),
    "within": ("[#1 ⊆ #2]", r"[#1 \subseteq #2]"),
    "member": ("[#1 ∈ #2]", r"[#1 \in #2]"),
    "error_set": ("E(@1)", "E(@1)"),
    "wedge_set": ("W_#1", "W_{#1}"),
    "generating_set": ("X_#1", "X_{#1}"),
    "destroying_set": ("X'_#1", "X'_{#1}"),
    "term_generating_set": ("X_(#1, #2)", "X_{#1,#2}"),
    "term_destroying_set": ("X'_(#1, #2)", "X'_{#1,#2}"),
}


def _sign(quantity: Quantity) -> tuple[str, str]:
    """A quantity's symbol in the same form."""
    slots = {name: Sign(f"#{i + 1}") for i, name in enumerate(quantity.arguments)}
    tree = substitute(read_plain(SYMBOLS[quantity.name]), slots)
    text, latex = as_read(tree), to_latex(tree).replace("}(#2)", ",#2}")
    return _ALGORITHM.sub("@1", text), _ALGORITHM.sub("@1", latex)


_ALGORITHM = re.compile(r"(?<=^[nI]\()#1")
_QUANTITY_SIGNS = {
    name: _sign(q) for name, q in QUANTITIES.items() if name in SYMBOLS and not q.has_threshold
}
_SIGNS = {**_QUANTITY_SIGNS, "P": ("P(@1)", "P(@1)"), **SPLIT_SIGNS, **SET_SIGNS}
_SLOT = re.compile(r"([#@])(\d)")

MEMBERSHIPS = ("local", "distinct", "local_distinct")
OVER_SPLITS = ("count", "Pr", "mean")
# A number that is printed with its decimal, and shortened if it is huge. An irrational one has two
# arguments: its formula and its decimal.
RESULT = "result"
# A set that is printed element by element.
LISTED = "listed"

ARITIES: Mapping[str, tuple[int, ...]] = {
    name: (max((int(number) for _, number in _SLOT.findall(text)), default=0),)
    for name, (text, _) in {**SPLIT_SIGNS, **SET_SIGNS}.items()
}


def _is_sign(name: str, arguments: int) -> bool:
    """A parameter n is not the sign n(a)."""
    takes_some = name in _SIGNS and _SLOT.search(_SIGNS[name][0])
    return name in (*_SIGNS, RESULT, LISTED) and bool(arguments or not takes_some)


@dataclass(frozen=True)
class Notated(Formula):
    r"""A formula that may speak of a split and of sets of objects.

    >>> from combexact.formulas.parse import parse
    >>> shown = Notated(parse("Pr(within(only(x), Xbar)) == k/L"))
    >>> print(shown, shown.latex(), sep="\n")
    Pr([{x} ⊆ X̄]) = k/L
    \mathbb{P}[\{x\} \subseteq \bar{X}] = \frac{k}{L}
    """

    # The algorithms' names, if these are not a_0, a_1 and so on.
    symbols: tuple[Node, ...] = field(default=(), kw_only=True)

    def _for_latex(self, binomials: str) -> Node:
        return self._with_signs(self.tree, lambda x: self._part(x).latex(binomials, None), True)

    def __str__(self) -> str:
        tree = self._with_signs(self.tree, lambda x: str(self._part(x)), False)
        return as_read(tree, self.abbreviations)

    __repr__ = __str__

    def _part(self, node: Node) -> "Notated":
        return replace(self, tree=node)

    def _with_signs(self, node: Node, inner: Callable[[Node], str], is_latex: bool) -> Node:
        """The tree with each sign written out. `inner` writes a sign's arguments."""
        if isinstance(node, Name | Call) and _is_sign(node.name, len(children(node))):
            return Sign(self._written(node.name, children(node), inner, is_latex))
        return map_children(node, lambda child: self._with_signs(child, inner, is_latex))

    def _written(
        self, name: str, arguments: tuple[Node, ...], inner: Callable[[Node], str], is_latex: bool
    ) -> str:
        match name, arguments:
            case "result", (Number(value),):
                return (latex_with_decimal if is_latex else with_decimal)(value)
            case "result", _:
                return (r" \approx " if is_latex else " ≈ ").join(map(inner, arguments))
            case "listed", ():
                return r"\emptyset" if is_latex else "∅"
            case "listed", _:
                elements = ", ".join(map(inner, arguments))
                return rf"\{{{elements}\}}" if is_latex else f"{{{elements}}}"

        def argument(slot: re.Match[str]) -> str:
            node = arguments[int(slot[2]) - 1]
            if slot[1] == "@" and isinstance(node, Number):
                node = self.symbols[int(node.value)] if self.symbols else Call("a_", (node,))
            written = inner(node)
            if is_latex and name in ("Pr", "mean") and isinstance(node, Add | Mul):
                size = ("left", "right") if r"\frac" in written else ("bigl", "bigr")
                return rf"\{size[0]}({written}\{size[1]})"
            return written

        return _SLOT.sub(argument, _SIGNS[name][is_latex])


# Words, with formulas and references to equations among them.
Prose = tuple[str | Formula, ...]
