"""Sums, products and extremes with their ranges, as the papers print them."""

from __future__ import annotations

import re
from dataclasses import replace

from combexact.formulas.typesetting.boxes import Box, Break, Row, after, fits, listed, prefixed
from combexact.formulas.typesetting.latex_names import script, stem, symbol
from combexact.formulas.typesetting.marks import BUILDER, MEAN, UNDER
from combexact.formulas.typesetting.printer import Printer
from combexact.syntax.tree import (
    ALL_ALGORITHMS,
    Bracket,
    Call,
    Fold,
    Mul,
    Name,
    Node,
    VectorSum,
    children,
)

_FOLDS = {"Sum": r"\sum", "Product": r"\prod", "Max": r"\max", "Min": r"\min"}


def fold_row(printer: Printer, node: Fold | VectorSum) -> Row:
    indexed = replace(printer, indices=printer.indices | {node.index})
    if isinstance(node, Fold) and isinstance(node.term, Call) and node.term.name == UNDER:
        return _over_set(indexed, node.kind, *node.term.arguments)
    index = symbol(node.index)
    if isinstance(node, VectorSum):
        kind, inner = "Sum", replace(printer, vectors=printer.vectors | {node.vector})
        entries = indexed.small(node.low) + _between(node) + indexed.small(node.high)
        positions = rf"{index}={printer.small(node.first)},\dots,{printer.small(node.last)}"
        sign = rf"\sum_{{\substack{{{entries} \\ {positions}}}}}"
    else:
        kind, inner = node.kind, indexed
        low, high = printer.small(node.low), printer.small(node.high)
        limits = f"{low}}}^{{{high}" if kind in ("Sum", "Product") else rf"{low},\dots,{high}"
        sign = f"{_FOLDS[kind]}_{{{index}={limits}}}"
        if (node.low, node.high) == ALL_ALGORITHMS and "A" not in printer.names:
            sign = rf"{_FOLDS[kind]}_{{{index} \in A}}"
    if not fits(sign, printer.room):
        return _spelled_out(printer, kind, node, indexed, inner)
    return _with_term(inner, kind, sign, node.term)


def _with_term(inner: Printer, kind: str, sign: str, term: Node) -> Row:
    is_closed = kind != "Sum" and isinstance(term, Mul)
    row = inner.product(children(term), closed=True) if is_closed else inner.term(term)
    return [Box(sign), *after(Break.LAST_RESORT, " ", row)]


def _over_set(inner: Printer, kind: str, term: Node, *rows: Node) -> Row:
    """A set, a mean over the splits, or a fold whose range and conditions are the `rows`."""
    if kind == BUILDER:
        inside = inner.row(rows[0]) + after(Break.ARGUMENT, " : ", inner.row(term))
        return inner.fence(inside, r"\{", r"\}")
    if kind == MEAN:
        row = inner.row(term)
        if isinstance(term, Name | Call) and re.match(
            r"(\\mathrm|\\nu|\\delta|[A-Za-z])", row[0].latex
        ):
            return prefixed(r"\mathsf{E}\,", row)
        return prefixed(r"\mathsf{E}", row if isinstance(term, Bracket) else inner.fence(row))
    lower = r" \\ ".join(map(inner.small, rows))
    sign = _FOLDS[kind] + script("_", rf"\substack{{{lower}}}" if rows[1:] else lower)
    if fits(sign, inner.room):
        return _with_term(inner, kind, sign, term)
    return prefixed(symbol(kind), inner.fence(listed(map(inner.row, (*rows, term)), ";")))


def _spelled_out(
    printer: Printer, kind: str, node: Fold | VectorSum, indexed: Printer, inner: Printer
) -> Row:
    r"""Sum(j = 0, \dots, n; term), for limits that are too wide to stand under the sign."""
    index, ranges = symbol(node.index), []
    ends = (node.low, node.high)
    if isinstance(node, VectorSum):
        ranges = [
            indexed.row(node.low) + after(Break.RELATION, _between(node), indexed.row(node.high))
        ]
        ends = (node.first, node.last)
    low, high = map(printer.row, ends)
    ranges.append(
        listed([[Box(index), *after(Break.LAST_RESORT, " = ", low)], [Box(r"\dots")], high])
    )
    return prefixed(symbol(kind), printer.fence(listed([*ranges, inner.row(node.term)], ";")))


def _between(node: VectorSum) -> str:
    return rf" \le {stem(node.vector)}{script('_', symbol(node.index))} \le "
