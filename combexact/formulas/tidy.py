"""Removing the clutter that substitution leaves, such as `1*x` and `L - 1 - (d + 1)`.

The order of the remaining terms and factors is kept. A product with the factor 0 becomes 0, so
the result may be defined where the original was not.
"""

from combexact.exact.rational import Exact
from combexact.formulas.syntax import (
    Add,
    Div,
    Fold,
    Mul,
    Neg,
    Node,
    Number,
    map_children,
    substitute,
)

_ZERO, _ONE = Number(0), Number(1)


def tidy(node: Node) -> Node:
    """The same value, written more simply.

    >>> from combexact.formulas.parse import parse
    >>> from combexact.formulas.text import to_text
    >>> to_text(tidy(parse("1*C(L - 1 - (d + 1), l - 0) + 0*x + Sum(j - s + s, (j, n, n))")))
    'C(L - d - 2, l) + n'
    """
    node = map_children(node, tidy)
    match node:
        case Add() | Neg():
            return _sum(node)
        case Mul(factors):
            return _product(factors)
        case Div(top, bottom) if top in (_ZERO, bottom) or bottom == _ONE:
            return _ONE if top == bottom else top
        case Fold("Sum", term, index, low, high):
            if low == high or term == _ZERO:
                return tidy(substitute(term, {index: low}))
            if isinstance(term, Neg):
                return Neg(Fold("Sum", term.operand, index, low, high))
    return node


def _signed_terms(node: Node, sign: int) -> list[tuple[int, Node]]:
    if isinstance(node, Add):
        return [signed for term in node.terms for signed in _signed_terms(term, sign)]
    return _signed_terms(node.operand, -sign) if isinstance(node, Neg) else [(sign, node)]


def _sum(node: Node) -> Node:
    constant: Exact = 0
    counts: dict[Node, int] = {}
    for sign, term in _signed_terms(node, 1):
        if isinstance(term, Number):
            constant += sign * term.value
        else:
            counts[term] = counts.get(term, 0) + sign
    parts = [(count, _product((Number(abs(count)), term))) for term, count in counts.items()]
    parts.append((constant, Number(abs(constant))))
    terms = tuple(part if sign > 0 else Neg(part) for sign, part in parts if sign)
    return Add(terms) if len(terms) > 1 else terms[0] if terms else _ZERO


def _product(factors: tuple[Node, ...]) -> Node:
    negative, kept = False, list[Node]()
    for factor in factors:
        if isinstance(factor, Neg):
            negative, factor = not negative, factor.operand
        kept += factor.factors if isinstance(factor, Mul) else [factor] * (factor != _ONE)
    if _ZERO in kept:
        return _ZERO
    product = Mul(tuple(kept)) if len(kept) > 1 else kept[0] if kept else _ONE
    return Neg(product) if negative else product
