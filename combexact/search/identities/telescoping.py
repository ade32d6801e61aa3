"""Gosper's algorithm and creative telescoping.

Petkovšek, Wilf and Zeilberger, "A=B", chapters 5 and 6. For several indices, the polynomial ansatz
of Apagodu and Zeilberger, "Multi-variable Zeilberger and Almkvist-Zeilberger algorithms and the
sharpening of Wilf-Zeilberger theory".

The shifted summands are P_i·T for one term T. With T(j+1)/T(j) = q(j)/r(j), the term
G = r(j-1)·X(j)·T has G(j+1) - G(j) = (q(j)·X(j+1) - r(j-1)·X(j))·T, so the search is for
polynomials X and multipliers a_i that make this equal to Σ a_i·P_i·T.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement, product
from math import comb, prod
from operator import mul
from random import Random

from combexact.algebra.linear import Linear, moving
from combexact.algebra.rings import Poly, as_polynomial, compose, factors
from combexact.kernel.identities.space import Space
from combexact.kernel.identities.terms import Term, over_common_part, tidy
from combexact.search.identities.nullspace import Monomial, dependence, modular_dependence

# A larger shift or degree comes from a large constant, which is better treated like a parameter.
_HIGHEST_DEGREE = 10
_MOST_UNKNOWNS = 140


@dataclass(frozen=True)
class Recurrence:
    """Σ coefficients[i]·(summand, i steps back) = Σ G(j+1) - G(j), with a G for each index j."""

    coefficients: tuple[Poly, ...]
    antidifferences: dict[int, Term]


@dataclass(frozen=True)
class Ansatz:
    """A linear system that has a solution at a random point, so almost surely has one."""

    space: Space
    term: Term
    common: Term
    multiples: list[Poly]
    ratios: dict[int, tuple[Poly, Poly]]
    unknowns: list[tuple[int, Poly]]
    monomials: list[Monomial]

    def solve(self) -> Recurrence | None:
        columns = _columns(self.space, self.multiples, self.ratios, self.unknowns)
        solution = dependence(columns, self.ratios, self.monomials)
        if solution is None:
            return None
        tops = dict.fromkeys(self.ratios, self.space.ring.zero)
        for (index, monomial), weight in zip(self.unknowns, solution, strict=False):
            tops[index] -= weight * monomial * self.ratios[index][1]
        antidifferences = {index: self.common.scaled(top) for index, top in tops.items() if top}
        return Recurrence(tuple(reversed(solution[len(self.unknowns) :])), antidifferences)


def ansatz(
    space: Space, term: Term, indices: Sequence[int], direction: Linear, order: int
) -> Ansatz | None:
    """Look for a recurrence that telescopes in these indices. Order 0 is Gosper's problem."""
    shifts = [moving(direction, -times) for times in range(order + 1)]
    shifted = [tidy(term.substitute(move)) for move in shifts]
    if any(other.shape != shifted[0].shape for other in shifted):
        return None  # The base of a power moves, as in n**j.
    multiples, common = over_common_part(shifted)
    ratios = {}
    for index in indices:
        q, r, c = _gosper_form(space, common, index, shifted=len(indices) == 1)
        ratios[index] = q, shift(space, r, index, -1)
        multiples = [prod(c, start=multiple) for multiple in multiples]
        common = replace(common, divisors=(*common.divisors, *c))

    generator = Random(0)
    point = [(x, generator.randrange(10**6, 10**9)) for x in space.ring.gens]
    point = [pair for i, pair in enumerate(point) if i not in indices]
    some_multiples = [multiple.subs(point) for multiple in multiples]
    some_ratios = {index: (q.subs(point), r.subs(point)) for index, (q, r) in ratios.items()}
    unknowns = [
        (index, prod((space.ring.gens[i] for i in chosen), start=space.ring.one))
        for degree in range(_degree_bound(some_multiples, some_ratios) + 1)
        for index in indices
        for chosen in combinations_with_replacement(indices, degree)
    ][:_MOST_UNKNOWNS]
    columns = _columns(space, some_multiples, some_ratios, unknowns)
    if not (found := modular_dependence(columns)):
        return None
    needed = [number for number in found[0] if number < len(unknowns)]
    found = modular_dependence([columns[i] for i in needed] + columns[len(unknowns) :])
    unknowns = [unknowns[i] for i in needed]
    return found and Ansatz(space, term, common, multiples, ratios, unknowns, monomials=found[1])


def regular(found: Ansatz, direction: Linear, first: Recurrence) -> Recurrence | None:
    """A longer recurrence whose leading coefficient has only linear factors.

    A sum P(n)·h(n), with a polynomial P, has P(n - 1) in the leading coefficient of its shortest
    recurrence. If P has the degree d, then the (d + 1)st difference of the sum over h is 0 too.
    """
    space, (n,) = found.space, direction.variables
    lead, trail = first.coefficients
    curved = [[f for f in factors(a) if not space.cleared(f)] for a in (lead, trail)]
    down, up = (
        a.quo(prod(fs, start=a.ring.one)) for a, fs in zip((lead, trail), curved, strict=True)
    )
    order = sum(f.degree(n) for f in curved[1]) + 1
    moves = [moving(direction, -times) for times in range(order + 1)]
    ups, downs = ([compose(a, move) for move in moves[:-1]] for a in (up, down))
    weights = [
        prod([*ups[:i], *downs[i:]], start=space.ring(comb(order, i))) for i in range(order + 1)
    ]
    tops, common = over_common_part([tidy(found.term.substitute(move)) for move in moves])
    combined = common.scaled(sum(map(mul, weights, tops), space.ring.zero))
    problem = ansatz(space, combined, list(found.ratios), space.origin, 0)
    if not (solution := problem and problem.solve()):
        return None
    (scale,) = solution.coefficients
    return Recurrence(tuple(weight * scale for weight in weights), solution.antidifferences)


def _columns(
    space: Space,
    multiples: list[Poly],
    ratios: dict[int, tuple[Poly, Poly]],
    unknowns: list[tuple[int, Poly]],
) -> list[Poly]:
    differences = [ratios[j][0] * shift(space, x, j, 1) - ratios[j][1] * x for j, x in unknowns]
    return differences + multiples[::-1]


def shift(space: Space, polynomial: Poly, index: int, amount: int) -> Poly:
    return compose(polynomial, {index: space.origin.variable(index) + amount})


def _gosper_form(
    space: Space, term: Term, index: int, shifted: bool
) -> tuple[Poly, Poly, list[Poly]]:
    """T(j+1)/T(j) as q(j)/r(j) · c(j+1)/c(j), where q(j) and r(j+h) are coprime for h >= 0."""
    ring = space.ring
    above, below = list(term.divisors), [shift(space, d, index, 1) for d in term.divisors]
    for form, exponent in term.factorials:
        step = form.slope[index]
        rising = [as_polynomial(form + i + 1, ring) for i in range(min(step, 0), max(step, 0))]
        (above if step * exponent > 0 else below).extend(rising * abs(exponent))
    for p, form, exponent in term.products:
        step = form.slope[index]
        rising = [compose(p, {0: form + i}) for i in range(min(step, 0), max(step, 0))]
        (above if step * exponent > 0 else below).extend(rising * abs(exponent))
    for base, form in term.powers:
        (above if form.slope[index] > 0 else below).extend([base] * abs(form.slope[index]))
    constant = prod((p.LC for p in above), start=ring.one) / prod(p.LC for p in below)
    q, r = (Counter(f for p in side for f in factors(p)) for side in (above, below))
    q, r, c = q - r, r - q, []
    for f, g in product(list(q), list(r)) if shifted else ():
        gap = distance(space, f, g, index)
        while gap and q[f] and r[g]:
            q[f], r[g] = q[f] - 1, r[g] - 1
            c += [shift(space, g, index, i) for i in range(gap)]
    return prod(q.elements(), start=constant), prod(r.elements(), start=ring.one), c


def distance(space: Space, f: Poly, g: Poly, index: int) -> int:
    """The h > 0 with f(j) = g(j+h), or else 0."""
    degree = f.degree(index)
    if degree < 1 or degree != g.degree(index):
        return 0
    h = (f - g).coeff_wrt(index, degree - 1).LC / (degree * g.coeff_wrt(index, degree).LC)
    fits = h.denominator == 1 and 0 < h <= _HIGHEST_DEGREE and f == shift(space, g, index, int(h))
    return int(h) if fits else 0


def _degree_bound(multiples: list[Poly], ratios: dict[int, tuple[Poly, Poly]]) -> int:
    """Gosper's bound on the degree of X; with several indices, a guess of the same kind."""

    def degree(*polynomials: Poly) -> int:
        return max((sum(monomial) for p in polynomials for monomial in p), default=0)

    bound = degree(*multiples) - min(degree(q, r) for q, r in ratios.values()) + 1
    if len(ratios) > 1:
        return max(bound, 0) + 2
    ((index, (q, r)),) = ratios.items()
    if degree(q) and (q.LT == r.LT):
        special = (r - q).coeff_wrt(index, degree(q) - 1).LC / q.LC
        if special.denominator == 1 and special <= _HIGHEST_DEGREE:
            return max(bound, int(special))
    return bound
