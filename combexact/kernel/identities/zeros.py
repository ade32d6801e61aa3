"""Whether a polynomial has a zero in a region."""

from collections.abc import Sequence

from gmpy2 import mpq

from combexact.algebra.linear import Region, zero
from combexact.algebra.projection import feasible
from combexact.algebra.rings import Poly, factors, positions
from combexact.kernel.identities.facts import comparison, facts_of, solver_for
from combexact.kernel.identities.space import Space
from combexact.syntax.tree import Node


def may_vanish(space: Space, polynomial: Poly, where: Region) -> bool:
    """False only if at each point of the region it stays a nonzero polynomial in generic names."""
    return not polynomial or any(_may_vanish(space, f, where) for f in factors(polynomial))


def _may_vanish(space: Space, irreducible: Poly, where: Region) -> bool:
    if linear := space.cleared(irreducible):
        return feasible(*where, *zero(linear[0]))
    if len(positions(irreducible)) == 1:
        return False  # It is generic, or it has no linear factor and so no rational root.
    split, generic = space.parameters.stop, (0,) * len(space.generic)
    coefficients: dict[tuple[int, ...], dict[tuple[int, ...], mpq]] = {}
    for degrees, coefficient in irreducible.terms():
        coefficients.setdefault(degrees[split:], {})[degrees[:split] + generic] = coefficient
    return _have_a_zero(space, where, (), *map(space.ring.from_dict, coefficients.values()))


def may_vanish_at_values(
    space: Space, polynomial: Poly, where: Region, given: Sequence[Node]
) -> bool:
    """Like `may_vanish`, also when generic names take any values that the conditions allow."""
    return may_vanish(space, polynomial, where) or any(
        _have_a_zero(space, where, facts_of(given, space, space.variables), factor)
        for factor in factors(polynomial)
        if space.has_generic(factor)
    )


def _have_a_zero(space: Space, where: Region, facts: Sequence[Node], *polynomials: Poly) -> bool:
    zeros = (comparison(polynomial, "==", space) for polynomial in polynomials)
    return not solver_for(space, where, [*facts, *zeros]).excludes()
