"""Facts: polynomials compared with 0, which say what a region cannot, as x > 0 and p*D <= L do."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from combexact.algebra.linear import Region, Substitution
from combexact.algebra.rings import Poly, as_polynomial, cancelled, compose, raised
from combexact.algebra.smt import Solver
from combexact.budget import timed
from combexact.errors import Rejected
from combexact.kernel.identities.proposition import conjuncts
from combexact.kernel.identities.space import Space
from combexact.syntax.building import ZERO, all_of, alternatives, replaced
from combexact.syntax.tree import (
    Add,
    Compare,
    Div,
    Logic,
    Mul,
    Name,
    Neg,
    Node,
    Not,
    Number,
    Pow,
    children,
    map_children,
    negation,
)


def multiple(polynomial: Poly, space: Space) -> Node:
    """A positive multiple with whole coefficients, and with its powers written out."""
    names = [*map(Name, space.names)]
    return Add(
        tuple(
            Mul((Number(int(c)), *(x for x, n in zip(names, ns, strict=True) for _ in range(n))))
            for ns, c in timed(polynomial.clear_denoms()[1].terms())
        )
    )


def comparison(polynomial: Poly, sign: str, space: Space) -> Node:
    """A whole number above 0 is at least 1, which stays so where integers are taken for reals."""
    if sign in ("<", ">") and not space.has_generic(polynomial):
        polynomial, sign = polynomial.clear_denoms()[1] + (1 if sign == "<" else -1), sign + "="
    return Compare((multiple(polynomial, space), ZERO), (sign,))


def moved_fact(fact: Node, images: Substitution, space: Space) -> Node:
    if isinstance(fact, Compare):
        polynomial = compose(space.polynomial(fact.operands[0], space.variables), images)
        return Compare((multiple(polynomial, space), ZERO), fact.operators)
    return map_children(fact, lambda part: moved_fact(part, images, space))


def solver_for(
    space: Space, where: Region, facts: Iterable[Node] = (), relaxed: bool = False
) -> Solver:
    """`relaxed` takes the integers for reals, which adds points and makes z3 complete."""
    forms = (comparison(as_polynomial(form, space.ring), ">=", space) for form in where)
    return Solver([*forms, *facts], space.names if relaxed else space.real, polynomial=True)


def facts_of(
    conditions: Iterable[Node], space: Space, values: Mapping[str, Poly]
) -> tuple[Node, ...]:
    """Facts that hold wherever the conditions do. Leaving a condition out only adds points."""

    def fact(node: Node, holds: bool) -> Node:
        match node:
            case Not(operand):
                return fact(operand, not holds)
            case Logic(operator, operands):
                operator = "and" if (operator == "and") == holds else "or"
                return Logic(operator, tuple(fact(operand, holds) for operand in operands))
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
                Logic("and", (fact(condition, taken), fact(replaced(node, piece, x), True)))
                for taken, x in zip((True, False), branches, strict=True)
            )
            return Logic("or", tuple(cases))
        top, bottom = _fraction(Add((node.operands[0], Neg(node.operands[1]))), space, values)
        (sign,) = node.operators
        if bottom.is_ground:
            return comparison(top * bottom, sign, space)
        above, below = cancelled(top, bottom)
        return all_of([comparison(above * below, sign, space), comparison(bottom, "!=", space)])

    found = []
    for condition in conditions:
        with suppress(Rejected):
            found.append(fact(condition, True))
    return tuple(found)


def _evaluated(node: Node) -> Iterator[Node]:
    """Parts that have a value wherever a comparison has one. `or` may skip its own."""
    for child in children(node):
        yield child
        if isinstance(child, Add | Neg | Mul | Div | Pow):
            yield from _evaluated(child)


def _fraction(node: Node, space: Space, values: Mapping[str, Poly]) -> tuple[Poly, Poly]:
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
