"""Polynomial conditions, which say what a region cannot: x > 0, or p*D <= L."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from combexact.algebra.linear import Substitution
from combexact.kernel.identities.piecewise import alternatives, replaced
from combexact.kernel.identities.proposition import conjuncts, negation
from combexact.kernel.identities.space import Polynomial, Rejected, Space, compose, raised
from combexact.syntax.tree import (
    Add,
    Compare,
    Div,
    Logic,
    Mul,
    Neg,
    Node,
    Not,
    Number,
    Pow,
    children,
)


@dataclass(frozen=True)
class Comparison:
    """A polynomial compared with 0."""

    polynomial: Polynomial
    sign: str

    def substitute(self, images: Substitution) -> Comparison:
        return Comparison(compose(self.polynomial, images), self.sign)


@dataclass(frozen=True)
class Junction:
    """Facts joined by "and" or by "or"."""

    operator: str
    parts: tuple[Fact, ...]

    def substitute(self, images: Substitution) -> Junction:
        return Junction(self.operator, tuple(part.substitute(images) for part in self.parts))


Fact = Comparison | Junction


def facts_of(
    conditions: Iterable[Node], space: Space, values: Mapping[str, Polynomial]
) -> tuple[Fact, ...]:
    """Facts that hold wherever the conditions do. Leaving a condition out only adds points."""

    def fact(node: Node, holds: bool) -> Fact:
        match node:
            case Not(operand):
                return fact(operand, not holds)
            case Logic(operator, operands):
                operator = "and" if (operator == "and") == holds else "or"
                return Junction(operator, tuple(fact(operand, holds) for operand in operands))
            case Compare(_, (_, _, *_)):
                return fact(Logic("and", tuple(conjuncts(node))), holds)
        if not holds:
            return fact(negation(node), True)
        assert isinstance(node, Compare)
        for piece in _evaluated(node):
            if not (choice := alternatives(piece)):
                continue
            condition, *branches = choice
            cases = (
                Junction("and", (fact(condition, taken), fact(replaced(node, piece, x), True)))
                for taken, x in zip((True, False), branches, strict=True)
            )
            return Junction("or", tuple(cases))
        top, bottom = _fraction(Add((node.operands[0], Neg(node.operands[1]))), space, values)
        (sign,) = node.operators
        if bottom.is_ground:
            return Comparison(top * bottom, sign)
        _, above, below = top.cofactors(bottom)
        return Junction("and", (Comparison(above * below, sign), Comparison(bottom, "!=")))

    found = []
    for condition in conditions:
        with suppress(Rejected):
            found.append(fact(condition, True))
    return tuple(found)


def _evaluated(node: Node) -> Iterator[Node]:
    """Parts that have a value wherever a comparison of two sides has one. `or` may skip its own."""
    for child in children(node):
        yield child
        if isinstance(child, Add | Neg | Mul | Div | Pow):
            yield from _evaluated(child)


def _fraction(
    node: Node, space: Space, values: Mapping[str, Polynomial]
) -> tuple[Polynomial, Polynomial]:
    """A numerator, and a denominator that is not 0 wherever the node is defined."""
    one = space.ring.one
    match node:
        case Neg(operand):
            top, bottom = _fraction(operand, space, values)
            return -top, bottom
        case Add(parts) | Mul(parts):
            top, bottom = space.ring(int(isinstance(node, Mul))), one
            for a, b in (_fraction(part, space, values) for part in parts):
                top, bottom = top * a if isinstance(node, Mul) else top * b + a * bottom, bottom * b
            return top, bottom
        case Div(numerator, denominator):
            (a, b), (c, d) = (_fraction(x, space, values) for x in (numerator, denominator))
            return a * d, b * c
        case Pow(base, Number(int(exponent))) if exponent > 0:
            top, bottom = _fraction(base, space, values)
            return raised(top, exponent), raised(bottom, exponent)
    return space.polynomial(node, values), one
