"""Polynomial questions for z3, such as whether a polynomial has a zero in a region."""

from collections.abc import Iterable, Sequence
from functools import partial
from math import prod
from typing import Any

import z3
from gmpy2 import mpq

from combexact.algebra.linear import Region, zero
from combexact.budget import tick
from combexact.formulas.evaluate import RELATIONS
from combexact.kernel.identities.facts import Comparison, Fact, facts_of
from combexact.kernel.identities.solver import STEPS, feasible
from combexact.kernel.identities.space import Polynomial, Space, as_polynomial, factors, positions
from combexact.syntax.tree import Node

# Some nonlinear procedures count their steps too rarely.
_MILLISECONDS = 5000


class System:
    """Polynomial conditions on the variables of a space, for z3."""

    def __init__(
        self, space: Space, where: Region, given: Iterable[Node | Fact] = (), relaxed: bool = False
    ) -> None:
        """`relaxed` takes the integers for reals, which adds points and makes z3 complete."""
        self.space, self.context = space, z3.Context()
        self.number = partial(z3.RealVal if relaxed else z3.IntVal, ctx=self.context)
        self.unknowns = [
            (z3.Real if relaxed or name in space.real else z3.Int)(name, self.context)
            for name in space.names
        ]
        self.solver = (
            z3.SolverFor("QF_NRA", ctx=self.context) if relaxed else z3.Solver(ctx=self.context)
        )
        self.solver.set(rlimit=STEPS, timeout=_MILLISECONDS, ctrl_c=False)
        self.solver.add(*[self.multiple(as_polynomial(form, space.ring)) >= 0 for form in where])
        for item in given:
            facts = [item] if isinstance(item, Fact) else facts_of([item], space, space.variables)
            self.solver.add(*map(self.fact, facts))

    def multiple(self, polynomial: Polynomial) -> Any:
        """A positive multiple of the polynomial."""
        total = self.number(0)
        for degrees, coefficient in polynomial.clear_denoms()[1].terms():
            tick()
            repeated = (x for x, n in zip(self.unknowns, degrees, strict=True) for _ in range(n))
            total = total + prod(repeated, start=self.number(str(coefficient)))
        return total

    def fact(self, fact: Fact) -> Any:
        if isinstance(fact, Comparison):
            value = self.multiple(fact.polynomial)
            if fact.sign in ("<", ">") and not self.space.has_generic(fact.polynomial):
                return value >= 1 if fact.sign == ">" else value <= -1  # It is a whole number.
            return RELATIONS[fact.sign](value, 0)
        return (z3.And if fact.operator == "and" else z3.Or)([*map(self.fact, fact.parts)])

    def allows_zero(self, *polynomials: Polynomial) -> bool:
        return not self.excludes(*[self.multiple(polynomial) == 0 for polynomial in polynomials])

    def excludes(self, *conditions: Any) -> bool:
        """Add the conditions. True only if nothing meets them all."""
        tick()
        self.solver.add(*conditions)
        return bool(self.solver.check() == z3.unsat)


def may_vanish(space: Space, polynomial: Polynomial, where: Region) -> bool:
    """False only if at each point of the region it stays a nonzero polynomial in generic names."""
    return not polynomial or any(_may_vanish(space, f, where) for f in factors(polynomial))


def _may_vanish(space: Space, irreducible: Polynomial, where: Region) -> bool:
    if linear := space.cleared(irreducible):
        return feasible(*where, *zero(linear[0]))
    if len(positions(irreducible)) == 1:
        return False  # It is generic, or it has no linear factor and so no rational root.
    split, generic = space.parameters.stop, (0,) * len(space.generic)
    coefficients: dict[tuple[int, ...], dict[tuple[int, ...], mpq]] = {}
    for degrees, coefficient in irreducible.terms():
        coefficients.setdefault(degrees[split:], {})[degrees[:split] + generic] = coefficient
    return System(space, where).allows_zero(*map(space.ring.from_dict, coefficients.values()))


def may_vanish_at_values(
    space: Space, polynomial: Polynomial, where: Region, given: Sequence[Node]
) -> bool:
    """Like `may_vanish`, also when generic names take any values that the conditions allow."""
    return may_vanish(space, polynomial, where) or any(
        System(space, where, given).allows_zero(factor)
        for factor in factors(polynomial)
        if space.has_generic(factor)
    )
