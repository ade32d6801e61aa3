"""Notation for sets and splits that only print has, as nodes whose names nobody can type."""

from __future__ import annotations

from collections.abc import Callable

from combexact.formulas.typesetting.boxes import Box, Break, Row, after, listed, prefixed
from combexact.formulas.typesetting.printer import Printer
from combexact.syntax.building import ZERO
from combexact.syntax.tree import Call, Compare, Fold, Name, Node

# Each as a terminal shows it, and in LaTeX.
SPLITS, DOTS, EMPTY = "[𝕏]^l", "...", "∅"
LOCAL, DISTINCT, LOCAL_DISTINCT = "A_L^l", "A*", "A_L^l*"
LETTERS = {
    "X̄": r"\bar{X}", "𝕏": r"\mathbb{X}", SPLITS: r"[\mathbb{X}]^\ell", DOTS: r"\dots",
    "ℰ": r"\mathcal{E}", "𝒰": r"\mathcal{U}", "𝒟": r"\mathcal{D}", "ℛ": r"\mathcal{R}",
    LOCAL: r"A_L^{\ell}", DISTINCT: "A^*", LOCAL_DISTINCT: r"A_L^{\ell*}", EMPTY: r"\emptyset",
}  # fmt: skip
DECORATED = {"Xbar": "X̄", "Xbb": "𝕏", "Ecal_": "ℰ_", "Ucal_": "𝒰_", "Dcal_": "𝒟_", "Rcal_": "ℛ_"}
RELATIONS = {"∈": r"\in", "∉": r"\notin", "⊆": r"\subseteq", "≼": r"\preceq"}
OPERATIONS = {"∪": r"\cup", "∩": r"\cap", "\\": r"\setminus"}

# The names of calls: {x, y}, two subscripts, (x), P[c], mu X and the split X_n^l.
LIST, PAIR, GROUP, EVENT, CHOICE, SPLIT = (
    f"#{name}" for name in ("list", "pair", "group", "event", "choice", "split")
)
MARKS = frozenset([LIST, PAIR, GROUP, EVENT, CHOICE, SPLIT, *OPERATIONS])
# The term of a fold, followed by what stands under its sign. Two more kinds of fold are a mean over
# the splits, and the set {x in S : c}, whose term is that condition.
UNDER, MEAN, BUILDER = "#under", "mean", "set"


def related(left: Node, sign: str, right: Node) -> Compare:
    return Compare((left, right), (sign,))


def fold_over(kind: str, term: Node, index: str, *rows: Node) -> Fold:
    """A fold whose range is the first of the `rows`. The others are conditions."""
    return Fold(kind, Call(UNDER, (term, *rows)), index, ZERO, ZERO)


def mark_row(printer: Printer, node: Call) -> Row:
    name, parts = node.name, node.arguments
    if name in (PAIR, SPLIT):
        lower = ",".join(map(printer.small, parts))
        return [Box(lower if name == PAIR else rf"X_{{{lower}}}^{{\ell}}")]
    if name in OPERATIONS:
        left, right = (printer.grouped(x, _is_grouped(node, n)) for n, x in enumerate(parts))
        return left + after(Break.TERM, f" {OPERATIONS[name]} ", right)
    rows = [*map(printer.row, parts)]
    if name == LIST:
        return printer.fence(listed(rows), r"\{", r"\}")
    if name == EVENT:
        return prefixed(r"\mathsf{P}", printer.fence(rows[0], "[", "]"))
    if name == CHOICE and parts == (Name("X"),):
        return [Box(r"\mu X")]
    return prefixed(r"\mu" * (name == CHOICE), printer.fence(rows[0]))


def mark_text(node: Node, text: Callable[[Node], str]) -> str | None:
    """What a terminal shows, if the node is one of these. `text` gives that for its parts."""
    match node:
        case Fold(kind, Call(_, (condition, among))) if kind == BUILDER:
            return f"{{{text(among)} : {text(condition)}}}"
        case Fold(kind, Call(name, parts)) if name == UNDER:
            return f"{kind}({', '.join(map(text, parts))})"
        case Call(name, parts) if name in OPERATIONS:
            operands = (
                f"({text(x)})" if _is_grouped(node, n) else text(x) for n, x in enumerate(parts)
            )
            return f" {name} ".join(operands)
        case Call(name, parts) if name in _TEXTS:
            return _TEXTS[name].format(", ".join(map(text, parts)))
    return None


_TEXTS = {
    LIST: "{{{}}}", PAIR: "{}", GROUP: "{}", EVENT: "P[{}]", CHOICE: "mu({})",
    SPLIT: "X_({})^l", "abs": "|{}|",
}  # fmt: skip


def _is_grouped(operation: Call, place: int) -> bool:
    inner = operation.arguments[place]
    is_operation = isinstance(inner, Call) and inner.name in OPERATIONS
    return is_operation and (place > 0 or getattr(inner, "name", "") != operation.name)
