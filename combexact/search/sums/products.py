"""The products of a term as formulas."""

from collections import Counter
from dataclasses import replace
from math import prod

from combexact.algebra.linear import INDICES, Linear
from combexact.algebra.rings import Poly, compose
from combexact.kernel.identities.space import Space
from combexact.kernel.identities.terms import Term, tidy
from combexact.syntax.tree import Fold, Node


def with_products(term: Term, space: Space) -> tuple[Term, Counter[Node]]:
    """Take out each product, with the neighboring factors that lengthen or shift its range."""
    found, t = Counter[Node](), min(term.depth, INDICES - 1)
    if not term.products:
        return term, found
    sides = {1: term.top, -1: prod(term.divisors, start=space.ring.one)}

    def taken(p: Poly, at: Linear, side: int) -> bool:
        rest, remainder = sides[side].div(factor := compose(p, {0: at}))
        if divides := bool(rest) and not remainder and not factor.is_ground:
            sides[side] = rest.copy()
        return divides

    for p, count, exponent in term.products:
        for side in [1 if exponent > 0 else -1] * abs(exponent):
            low, more = space.origin, 0
            while taken(p, count + more, side):
                more += 1
            while taken(p, low - 1, side):
                low -= 1
            while low.constant < more and taken(p, low, -side):
                low += 1
            factor = space.formula(compose(p, {0: low.variable(t)}))
            limits = space.formula(low), space.formula(count + more - 1)
            found[Fold("Product", factor, space.indices[t], *limits)] += side
    return tidy(replace(term, top=sides[1], divisors=(sides[-1],), products=())), found
