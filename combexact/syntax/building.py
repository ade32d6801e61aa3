"""Making formulas from templates and parts, and reading their shape."""

from __future__ import annotations

from collections.abc import Collection, Container, Iterable, Sequence
from typing import NamedTuple

from combexact.exact.rational import Exact
from combexact.syntax.plain import read_plain
from combexact.syntax.tree import (
    Add,
    Bracket,
    Call,
    Compare,
    Div,
    Fold,
    Logic,
    Mul,
    Name,
    Neg,
    Node,
    Not,
    Number,
    Pow,
    bound_names,
    children,
    free_names,
    product_of,
    substitute,
    sum_of,
    unused,
    with_children,
)

ZERO, ONE = Number(0), Number(1)
TRUE, FALSE = Compare((ZERO, ZERO), ("==",)), Compare((ZERO, ONE), ("==",))


class Span(NamedTuple):
    """An index and its limits."""

    name: str
    low: Node
    high: Node


def filled(template: str, /, **values: Node | int) -> Node:
    """A formula of ours, with nodes or numbers for some of its names."""
    nodes = {name: number(x) if isinstance(x, int) else x for name, x in values.items()}
    return substitute(read_plain(template), nodes)


def number(value: Exact) -> Node:
    """The tree that the parser would give this number."""
    if value < 0:
        return Neg(number(-value))
    top, bottom = Number(int(value.numerator)), int(value.denominator)
    return top if bottom == 1 else Div(top, Number(bottom))


def all_of(conditions: Iterable[Node]) -> Node:
    return _joined("and", conditions, TRUE, FALSE)


def any_of(conditions: Iterable[Node]) -> Node:
    return _joined("or", conditions, FALSE, TRUE)


def _joined(operator: str, conditions: Iterable[Node], neutral: Node, decisive: Node) -> Node:
    kept = tuple(condition for condition in conditions if condition != neutral)
    if len(kept) > 1:
        return decisive if kept[0] == decisive else Logic(operator, kept)
    return kept[0] if kept else neutral


def implication(premise: Node, conclusion: Node) -> Node:
    return any_of([Not(premise), conclusion])


def equal(left: Node, right: Node) -> Node:
    return Compare((left, right), ("==",))


def all_equal(lefts: Iterable[Node], rights: Iterable[Node]) -> Node:
    return all_of(equal(*pair) for pair in zip(lefts, rights, strict=True))


def precedes(lefts: Sequence[Node], rights: Sequence[Node]) -> Node:
    """The first sequence is lexicographically less."""
    if not lefts:
        return FALSE
    later = all_of([equal(lefts[0], rights[0]), precedes(lefts[1:], rights[1:])])
    return any_of([Compare((lefts[0], rights[0]), ("<",)), later])


def how_many(conditions: Iterable[Node]) -> Node:
    return total(map(Bracket, conditions))


def within(spans: Iterable[Span]) -> Node:
    return all_of(Compare((low, Name(name), high), ("<=", "<=")) for name, low, high in spans)


def total(terms: Iterable[Node]) -> Node:
    return sum_of([term for term in terms if term != ZERO])


def times(*factors: Node) -> Node:
    flat = (x for f in factors for x in (f.factors if isinstance(f, Mul) else [f]))
    return product_of([x for x in flat if x not in (ONE, Bracket(TRUE))] or [ONE])


def summed(term: Node, spans: Sequence[Span]) -> Node:
    for name, low, high in reversed(spans):
        term = Fold("Sum", term, name, low, high)
    return term


def fresh(wanted: Iterable[str], taken: Collection[str]) -> str:
    """The first of the wanted names that is free, or else the first of them with a number."""
    names = list(wanted)
    return next((name for name in names if name not in taken), unused(names[0], taken))


def alternatives(piece: Node) -> tuple[Node, Node, Node] | None:
    """A condition, the piece's value where it holds, and its value elsewhere."""
    match piece:
        case Bracket(condition):
            return condition, Number(1), Number(0)
        case Call("abs", (argument,)):
            return Compare((argument, Neg(argument)), (">=",)), argument, Neg(argument)
        case Call("min" | "max" as name, (first, second, *rest)):
            wins, loses = (Call(name, (x, *rest)) if rest else x for x in (first, second))
            return Compare((first, second), ("<=" if name == "min" else ">=",)), wins, loses
    return None


def replaced(node: Node, piece: Node, value: Node) -> Node:
    """Replace the piece wherever its names mean what they mean outside `node`."""
    if node == piece:
        return value
    parts = (
        child if bound and bound in free_names(piece) else replaced(child, piece, value)
        for child, bound in zip(children(node), bound_names(node), strict=True)
    )
    return with_children(node, tuple(parts))


def is_whole(node: Node, real: Container[str] = ()) -> bool:
    """Whether its form shows that its value, where it has one, is a whole number."""
    match node:
        case Number(value):
            return value.denominator == 1
        case Name(name):
            return name not in real
        case Add() | Neg() | Mul() | Call("min" | "max" | "abs"):
            return all(is_whole(child, real) for child in children(node))
        case Bracket() | Call("floor" | "ceil" | "C"):
            return True
    return False


def raised_to(node: Node, exponent: int) -> Node:
    return node if exponent == 1 else Pow(node, Number(exponent))


def quotient(constant: Exact, above: list[Node], below: list[Node]) -> Node:
    def scaled(factor: int, parts: list[Node]) -> Node:
        return product_of(parts if factor == 1 and parts else [Number(factor), *parts])

    node = scaled(abs(int(constant.numerator)), above)
    if below or constant.denominator != 1:
        node = Div(node, scaled(int(constant.denominator), below))
    return Neg(node) if constant < 0 else node
