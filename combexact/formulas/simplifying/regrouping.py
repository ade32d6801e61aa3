"""Regrouping for print. Values, and the order of terms and factors, stay as they are."""

import re
from itertools import chain, count

from combexact.exact.rational import exact
from combexact.syntax.spelling import COUNTS, SIZED, TAILS, parts, split_subscript
from combexact.syntax.tree import (
    Add,
    Div,
    Mul,
    Neg,
    Node,
    Number,
    Pow,
    VectorSum,
    map_children,
    rebound,
    spelled_names,
    sum_of,
)


def regroup(node: Node) -> Node:
    """The tree with flat products, signs in front, and numbers that are whole or decimal."""
    return _regroup(node, spelled_names(node))


def _regroup(node: Node, names: frozenset[str]) -> Node:
    if isinstance(node, VectorSum):
        node = _with_plain_vector(node, names)
        names |= {node.vector}
    node = map_children(node, lambda child: _regroup(child, names))
    match node:
        case Number():
            return _number(node)
        case Add(terms):
            return sum_of(terms)
        case Mul(factors):
            return _product(factors)
        case Div(top, bottom):
            return _quotient(top, bottom)
    return node


def _number(node: Number) -> Node:
    if node.value < 0:
        return Neg(_number(Number(-node.value)))
    if match := re.fullmatch(r"([0-9.]+)[eE]([+-]?)0*([0-9]+)", node.text):
        exponent = Number(int(match[3]))
        power = Pow(Number(10), Neg(exponent) if match[2] == "-" else exponent)
        return (
            power if match[1] == "1" else Mul((_number(Number(exact(match[1]), match[1])), power))
        )
    if match := re.fullmatch(r"([0-9]*)(?:(\.[0-9]+)|\.)?(%?)", node.text or "none"):
        return Number(node.value, (match[1] or "0") + (match[2] or "") + match[3])
    top, bottom = Number(node.value.numerator), Number(node.value.denominator)
    return top if bottom.value == 1 else Div(top, bottom)


def _product(factors: tuple[Node, ...]) -> Node:
    if len(factors) < 2:
        return factors[0] if factors else Number(1)
    first, *others = factors
    if isinstance(first, Neg) and not any(isinstance(x, Neg) for x in (first.operand, *others)):
        return Neg(_product((first.operand, *others)))
    return Mul(tuple(chain(*(f.factors if isinstance(f, Mul) else [f] for f in factors))))


def _quotient(top: Node, bottom: Node) -> Node:
    if isinstance(top, Neg):
        return Neg(_quotient(top.operand, bottom))
    if isinstance(top, Mul):
        # a/b*c/d is two fractions side by side.
        start = max((i + 1 for i, f in enumerate(top.factors) if isinstance(f, Div)), default=0)
        if 0 < start < len(top.factors):
            return Mul((*top.factors[:start], Div(_product(top.factors[start:]), bottom)))
    return Div(top, bottom)


def _with_plain_vector(node: VectorSum, names: frozenset[str]) -> VectorSum:
    """The same sum, over a vector whose entries t_j cannot be taken for anything else."""
    taken = {split_subscript(name)[0] for name in names if name != node.vector}
    taken |= {name.rstrip("_") for name in names if name != node.vector}
    taken |= {*TAILS, *COUNTS, *SIZED}
    split = parts(node.vector)
    if split and not split.subscript and node.vector not in taken:
        return node
    choices = (letter + "prime" * primes for primes in count() for letter in "tuvw")
    return rebound(node, "vector", next(name for name in choices if name not in taken))
