"""Powers with a varying exponent, and products of a polynomial over a range, as terms."""

from dataclasses import replace

from combexact.algebra.linear import INDICES, Linear, zero
from combexact.algebra.rings import Poly, compose, factors, positions, prime_factors
from combexact.errors import Rejected
from combexact.kernel.identities.piecewise import Scope
from combexact.kernel.identities.terms import Product, Term
from combexact.kernel.identities.zeros import may_vanish


def power(base: Poly, exponent: Linear, scope: Scope) -> list[Term]:
    """Terms for base**exponent, where the exponent is not negative or the base is not 0."""
    space, one = scope.space, Term(scope.space.ring.one)
    if not positions(base).isdisjoint(range(INDICES)):
        raise Rejected("the base of a power varies with the index of a sum")
    powers = tuple((factor, exponent * count) for factor, count in prime_factors(base))
    nonzero, vanishing = [replace(one, powers=powers)], []
    for factor in factors(base):
        if linear := space.cleared(factor):
            form = linear[0]
            if may_vanish(space, factor, scope.known):
                vanishing += [one.within(*t.region, *zero(form), *zero(exponent)) for t in nonzero]
                nonzero = [term.within(side) for term in nonzero for side in (form - 1, ~form)]
        elif not space.is_generic(factor) and may_vanish(space, factor, scope.known):
            raise Rejected("the base of a power may be 0 on a curve")
    return nonzero + vanishing


def product_over(factor: Poly, low: Linear, high: Linear, scope: Scope) -> list[list[Term]]:
    """The product of an irreducible polynomial over the scope's next index, as factors.

    The range is not empty. See `reciprocal` for a divisor.
    """
    ring, index = scope.space.ring, scope.index()
    shift = _shift(factor, scope)
    centered = compose(factor, {scope.level: index - shift})
    if not positions(centered).isdisjoint(set(range(scope.space.parameters.stop)) - {scope.level}):
        raise Rejected("a factor of a Product does not depend on its index plus a linear form")
    centered = compose(centered, {scope.level: index.variable(0)})
    first, last, count, one = low + shift, high + shift, high - low + 1, Term(ring.one)
    if centered.monic() == ring.gens[0]:
        # With 1/x! = 0 at negative x, the first also covers a range that holds 0.
        rising = replace(one, factorials=((last, 1), (first - 1, -1))).within(last)
        negative = Term(ring.one, (), ((-first, 1), (~last, -1)), ((-ring.one, count),))
        terms = [rising, negative.within(~last)]
    else:
        monic = centered.monic()
        terms = [replace(one, products=(Product(monic, last + 1, 1), Product(monic, first, -1)))]
    return [terms, power(ring(centered.LC), count, scope)]


def reciprocal(term: Term) -> Term:
    """One over a term that is nowhere 0 in its region, and has no polynomial but a constant."""
    return Term(
        term.top.ring(1 / term.top.LC),
        (),
        tuple((form, -exponent) for form, exponent in term.factorials),
        tuple((base, -form) for base, form in term.powers),
        term.support,
        products=tuple(replace(x, exponent=-x.exponent) for x in term.products),
    )


def _shift(factor: Poly, scope: Scope) -> Linear:
    """The form g for which the factor may be p(j + g). A linear p has its root in (-1, 0]."""
    j = scope.level
    top = max(factor, key=lambda degrees: (degrees[j], degrees))

    def ratio(position: int | None) -> int:
        moved = tuple(n - (i == j) + (i == position) for i, n in enumerate(top))
        return int(factor.get(moved, 0) // (top[j] * factor[top]))

    slope = [0 if i == j else ratio(i) for i in range(scope.space.parameters.stop)]
    return Linear(tuple(slope), ratio(None))
