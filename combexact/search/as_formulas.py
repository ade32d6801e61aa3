"""The checker's forms, polynomials and terms as formulas."""

from collections import Counter

from combexact.algebra.linear import Region
from combexact.algebra.projection import implies
from combexact.algebra.rings import Poly, factors
from combexact.exact.rational import Exact
from combexact.kernel.identities.formulas import condition, term_as_formula
from combexact.kernel.identities.space import Space
from combexact.kernel.identities.terms import Term, tidy
from combexact.search.sums.binomials import Writing
from combexact.syntax.building import quotient, raised_to, times
from combexact.syntax.tree import Bracket, Node, Number, walk

# Factoring a longer polynomial is slow, and does not make it readable.
_FACTORED_TERMS = 60


def factored(polynomial: Poly, space: Space) -> Node:
    return quotient(*_factored(polynomial, space), []) if polynomial else Number(0)


def multiple_of(polynomial: Poly, node: Node, space: Space) -> Node:
    """The node times a polynomial, which is factored."""
    constant, parts = _factored(polynomial, space)
    return quotient(constant, [*parts, node], [])


def summand(term: Term, space: Space, context: Region) -> Node:
    """The term without its region, with binomials where its factorials allow."""
    term, region = tidy(term), (*context, *term.region)
    everywhere = Writing(term, space, region, region).formulas()[0]
    guards = (
        x for x in walk(everywhere) if isinstance(x, Bracket) or getattr(x, "name", "") == "max"
    )
    vanishing = tuple(form for form in term.support if not implies(region, form))
    if not (vanishing and any(guards)):
        return everywhere
    # A guard gives a factorial a value where its reciprocal is 0, so a bracket has to say that.
    inside = Writing(term, space, (*region, *vanishing), region).formulas()[0]
    return times(Bracket(condition(vanishing, space)), inside)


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
    return term_as_formula(term, space, context, summand(term, space, context))
