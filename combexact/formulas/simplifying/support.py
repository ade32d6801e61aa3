"""Where a formula is surely defined, where it is surely 0, and where two surely agree."""

from collections import Counter
from itertools import chain, product

from combexact.algebra.hypotheses import Hypotheses
from combexact.formulas.simplifying.collecting import factors_of
from combexact.formulas.simplifying.tidy import ascend, is_one_choice, tidied
from combexact.syntax.building import ONE, ZERO
from combexact.syntax.tree import (
    Add,
    Bracket,
    Call,
    Compare,
    Div,
    Fold,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    Pow,
    VectorSum,
    children,
    map_children,
)

_MOST_CASES = 16
# How many of each function's first arguments must be whole.
_TOTAL = {"C": 2, "H": 3, "h": 4, "min": 0, "max": 0, "floor": 0, "ceil": 0, "abs": 0}


def support(node: Node) -> list[tuple[Node, ...]]:
    """Cases, each of several conditions. Outside all of them the formula is 0."""
    cases: list[tuple[Node, ...]] = [()]
    match node:
        case Number(0):
            return []
        case Bracket(condition):
            return [(condition,)]
        case Call("C", (n, j)):
            return [(Compare((ZERO, j, n), ("<=", "<=")),)]
        case Neg(part) | Div(part, _):
            return support(part)
        case Add(terms):
            cases = [case for term in terms for case in support(term)]
        case Mul(factors):
            for factor in factors:
                if len(more := [*product(cases, support(factor))]) <= _MOST_CASES:
                    cases = [tuple(chain(*pair)) for pair in more]
    return cases if len(cases) <= _MOST_CASES else [()]


def vanishes(node: Node, known: Hypotheses) -> bool:
    if isinstance(node, Fold) and node.kind == "Sum":
        return vanishes(node.term, known.within(node.index, node.low, node.high))
    return all(known.given(*case).is_absurd for case in support(node))


def agree(one: Node, other: Node, known: Hypotheses) -> bool:
    """Whether the two have the same value, which matters only where either is not 0."""
    for case in (*support(one), *support(other)):
        if not (there := known.given(*case)).is_absurd:
            x, y = (tidied(_all_known(node, there), there) for node in (one, other))
            if Counter(factors_of(x)) != Counter(factors_of(y)):
                return False
    return True


def known_value(node: Node, known: Hypotheses) -> Node:
    """A binomial, a tail or a bracket at the edge of its range, without its sign."""
    match node:
        case Call("C", (n, j)) if is_one_choice(n, j, known):
            return ONE
        case Call("C") if vanishes(node, known):
            return ZERO
        case Call("H", (L, l, m, z)) if ascend(known, ZERO, m, ZERO, l, L):
            return Bracket(Compare((z, ZERO), (">=",)))
        case Bracket() if isinstance(value := tidied(node, known), Number):
            return value
    return node


def _all_known(node: Node, known: Hypotheses) -> Node:
    match node:
        case Add() | Neg() | Mul() | Div():
            return map_children(node, lambda child: _all_known(child, known))
        case Call("H", (L, l, m, z)) if known.holds(L, "==", l) and ascend(known, ZERO, m, L):
            return Bracket(Compare((z, m), (">=",)))
    return known_value(node, known)


def is_defined(node: Node, known: Hypotheses) -> bool:
    match node:
        case Number() | Name():
            return True
        case Fold("Sum" | "Product", term, index, low, high):
            limits = all(known.is_whole(x) and is_defined(x, known) for x in (low, high))
            return limits and is_defined(term, known.within(index, low, high))
        case Fold() | VectorSum():
            return False
        case Call(name, arguments):
            has_value = name in _TOTAL and all(map(known.is_whole, arguments[: _TOTAL[name]]))
        case Div(_, bottom):
            has_value = _is_positive(bottom, known)
        case Pow(base, exponent):
            is_safe = _is_positive(base, known) or known.holds(exponent, ">=", ZERO)
            has_value = known.is_whole(exponent) and is_safe
        case _:
            has_value = True
    return has_value and all(is_defined(child, known) for child in children(node))


def _is_positive(node: Node, known: Hypotheses) -> bool:
    match node:
        case Mul(parts):
            return all(_is_positive(part, known) for part in parts)
        case Pow(base, _):
            return _is_positive(base, known)
        case Call("C", (n, j)):
            return ascend(known, ZERO, j, n)
    return known.holds(node, ">", ZERO)
