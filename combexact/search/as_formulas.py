"""The checker's forms, polynomials and terms as formulas."""

from collections import Counter
from dataclasses import replace
from itertools import combinations_with_replacement, product
from math import prod

from gmpy2 import mpq

from combexact.algebra.linear import INDICES, Linear, Region
from combexact.algebra.rings import Poly, as_polynomial, compose, factors
from combexact.exact.rational import Exact
from combexact.kernel.identities.formulas import term_as_formula
from combexact.kernel.identities.space import Space
from combexact.kernel.identities.terms import Term, tidy
from combexact.syntax.building import quotient, raised_to
from combexact.syntax.tree import Call, Fold, Node, Number, Pow

# Factoring a longer polynomial is slow, and does not make it readable.
_FACTORED_TERMS = 60


def factored(polynomial: Poly, space: Space) -> Node:
    return quotient(*_factored(polynomial, space), []) if polynomial else Number(0)


def multiple_of(polynomial: Poly, node: Node, space: Space) -> Node:
    """The node times a polynomial, which is factored."""
    constant, parts = _factored(polynomial, space)
    return quotient(constant, [*parts, node], [])


def summand(term: Term, space: Space) -> Node:
    """The term without its region, with binomials where its factorials allow."""
    term, products = with_products(tidy(term), space)
    term, binomials = _with_binomials(term, space)
    constant, above = _factored(term.top, space)
    scale, below = _product_of(term.divisors, space)
    for base, form in term.powers:
        above.append(Pow(space.formula(base), space.formula(form)))
    factorials = [(Call("factorial", (space.formula(f),)), e) for f, e in term.factorials]
    for node, exponent in [*binomials.items(), *factorials, *products.items()]:
        (above if exponent > 0 else below).append(raised_to(node, abs(exponent)))
    return quotient(mpq(constant) / scale, above, below)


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


def _with_binomials(term: Term, space: Space) -> tuple[Term, Counter[Node]]:
    """Take out each n!/(a!·b!), or its reciprocal, in which a + b - n is a small constant."""
    left, binomials = dict(term.factorials), Counter[Node]()
    for n, (a, b) in product(
        list(left), combinations_with_replacement(sorted(left, reverse=True), 2)
    ):
        gap = a + b - n
        while (
            gap.is_constant and abs(gap.constant) < 5 and left[n] * left[a] < 0 < left[a] * left[b]
        ):
            if a == b and abs(left[a]) < 2:
                break
            sign = 1 if left[n] > 0 else -1
            low, high = sorted((n, a + b))
            between = [as_polynomial(high - i, space.ring) for i in range((high - low).constant)]
            if sign < 0 < -gap.constant:
                break  # Those divisors could be zero.
            if (gap.constant > 0) == (sign > 0):
                term = replace(term, divisors=(*term.divisors, *between))
            else:
                term = term.scaled(prod(between))
            for form, change in ((n, -sign), (a, sign), (b, sign)):
                left[form] += change
            lower = min(a, b, key=lambda form: len(form.variables))
            binomials[Call("C", (space.formula(a + b), space.formula(lower)))] += sign
    rest = tuple((form, exponent) for form, exponent in left.items() if exponent)
    return tidy(replace(term, factorials=rest)), binomials


def _factored(polynomial: Poly, space: Space) -> tuple[Exact, list[Node]]:
    short = len(polynomial) <= _FACTORED_TERMS
    scale, parts = _product_of(factors(polynomial) if short else (polynomial.monic(),), space)
    return polynomial.LC * scale, parts


def _product_of(monic: tuple[Poly, ...], space: Space) -> tuple[Exact, list[Node]]:
    """A constant, and factors with whole coefficients that lead with a positive one."""
    constant, parts = space.ring.domain.one, []
    for factor, count in sorted(Counter(monic).items(), key=lambda pair: len(pair[0])):
        whole = factor.clear_denoms()[1]
        leading = max(whole, key=lambda degrees: (sum(degrees), degrees[space.parameters.start :]))
        whole = whole if whole[leading] > 0 else -whole
        constant /= whole.LC**count
        parts.append(raised_to(space.formula(whole), count))
    return constant, parts


def summed(term: Term, space: Space, context: Region) -> Node:
    return term_as_formula(term, space, context, summand(term, space))
