"""Telling that two formulas are one, whatever the order of their terms and their indices' names."""

from collections import Counter
from collections.abc import Hashable, Iterator

from combexact.algebra.polynomials import collected
from combexact.algebra.smtlib import is_total
from combexact.syntax.building import ONE, ZERO, times, total
from combexact.syntax.tree import (
    Add,
    Div,
    Fold,
    Mul,
    Name,
    Neg,
    Node,
    children,
    is_condition,
    substitute,
    with_children,
)


def outline(node: Node, depth: int = 0) -> Hashable:
    """Formulas with equal outlines have the same value, and have one at the same points.

    Only parts that are defined everywhere are multiplied out, so nothing undefined cancels.
    """
    if is_total(node) and not is_condition(node):
        return frozenset(collected(node).terms.items())
    if isinstance(node, Add | Neg | Mul | Div):
        adds = isinstance(node, Add)
        parts = list(_terms(node) if adds else factors_of(node, 1))
        plain = [x for x, power in parts if power > 0 and is_total(x)]
        others = [(outline(x, depth), power) for x, power in parts if power < 0 or not is_total(x)]
        joined = collected(total(plain) if adds else times(*plain))
        if len(others) == 1 and others[0][1] > 0 and joined.value == (0 if adds else 1):
            return others[0][0]
        return adds, frozenset(joined.terms.items()), frozenset(Counter(others).items())
    if isinstance(node, Fold):
        term = outline(substitute(node.term, {node.index: Name(f"#{depth}")}), depth + 1)
        return node.kind, term, outline(node.low, depth), outline(node.high, depth)
    parts_left_out = with_children(node, (ZERO,) * len(children(node)))
    return parts_left_out, tuple(outline(part, depth) for part in children(node))


def _terms(node: Node) -> Iterator[tuple[Node, int]]:
    for term in node.terms if isinstance(node, Add) else ():
        yield from _terms(term) if isinstance(term, Add) else [(term, 1)]


def factors_of(node: Node, power: int) -> Iterator[tuple[Node, int]]:
    """Each with the power 1 or -1."""
    match node:
        case Neg(operand):
            yield from [(Neg(ONE), 1), *factors_of(operand, power)]
        case Mul(factors):
            yield from (pair for factor in factors for pair in factors_of(factor, power))
        case Div(top, bottom) if power > 0:
            yield from [*factors_of(top, 1), *factors_of(bottom, -1)]
        case _ if node != ONE:
            yield node, power
