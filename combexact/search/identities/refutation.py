"""The search for a point at which a claim is false or undefined. Only exact evaluation decides."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, product

from combexact import limits
from combexact.algebra.linear import Region
from combexact.algebra.rings import factors
from combexact.algebra.smt import Solver
from combexact.budget import Deadline, seconds_left
from combexact.errors import TooLarge, Undecided, Undefined
from combexact.exact.rational import exact
from combexact.formulas.evaluate import evaluate
from combexact.kernel.identities.facts import comparison, facts_of, solver_for
from combexact.kernel.identities.proposition import Proposition
from combexact.kernel.identities.space import MaybeUndefined
from combexact.sampling.boundaries import above, constants
from combexact.sampling.sampler import Point, Sampler
from combexact.sampling.shrinking import shrunk
from combexact.search.identities.counterexamples import (
    Counterexample,
    Values,
    at,
    counterexample,
    values,
)
from combexact.search.identities.strategy import Nonzero
from combexact.search.solving import Stuck, smallest
from combexact.syntax.tree import Node, Not, Number, walk

_NEAR_A_GOAL = 300
_GENERIC_VALUES = 12
_LARGE = 30
_A_FEW = 20


class Refuted(Exception):
    def __init__(self, counterexample: Counterexample) -> None:
        self.counterexample = counterexample


class NoValue(Stuck):
    def __init__(self, point: Values, cause: Undefined) -> None:
        super().__init__(f"{at(point)}the claim is undefined: {cause}")
        self.point = point


class Refuter:
    """Points that are worth testing, and their test. Only `test` raises `Refuted`."""

    def __init__(self, claim: Proposition) -> None:
        self.claim, self._sampler = claim, Sampler(claim.names, claim.given, claim.real)
        self._integers = [x for x in claim.names if x not in claim.real]
        self.witness = find_witness(claim)
        self.found: Counterexample | None = None
        # The first point without a value, and the first that was too large to evaluate.
        self.undefined: NoValue | None = None
        self.too_large: Values | None = None

    def test(self, points: Iterable[Point], seconds: float) -> None:
        """Raise `Refuted` if the claim fails at one of the points that the time allows."""
        failing = None
        with Deadline(seconds):
            failing = next(filter(self.fails, points), None)
        if failing:
            with Deadline(seconds_left() / 4):
                origin = {x: self.witness[x] for x in self._integers}
                shrunk(failing, origin, lambda x: self._sampler.allows(x) and self.fails(x))
        if self.found:
            raise Refuted(self.found)

    def fails(self, point: Point) -> bool:
        try:
            if found := counterexample(self.claim, point):
                self.found = found
                return True
        except Undefined as error:
            self.undefined = self.undefined or NoValue(values(self.claim, point), error)
        except TooLarge:
            self.too_large = self.too_large or values(self.claim, point)
        except Undecided:
            pass
        return False

    def near(self, wanted: int) -> Iterator[Point]:
        return self._sampler.around(self.witness, wanted)

    def far(self, wanted: int) -> Iterator[Point]:
        return self._sampler.scattered(self.witness, wanted)

    def past_constants(self) -> Iterator[Point]:
        """A large constant in a claim, such as a limit of 5000, often starts to matter there."""
        large = (x for x in constants([self.claim.statement]) if _LARGE <= x <= limits.SUM_TERMS)
        for constant, names in product(large, self._groups()):
            beyond = (above(name, constant - 1) for name in names)
            yield from self._near_least(2 * len(self.claim.names) + 1, (), *beyond)

    def by_doubling(self, times: int) -> Iterator[Point]:
        """An inequality may first fail far out, and go on failing."""
        claim = self.claim
        # A real name is most likely to do harm at an end of its range.
        ends = {x.value for node in claim.given for x in walk(node) if isinstance(x, Number)}
        moved = ({**self.witness, x: end} for x in sorted(claim.real) for end in sorted(ends))
        starts = [self.witness, *islice(filter(self._sampler.allows, moved), _A_FEW)]
        for doublings, start, names in product(range(times), starts, self._groups()):
            yield from self._sampler.along(start, names, [2**doublings])

    def by_z3(self) -> Iterator[Point]:
        """A comparison of polynomials may fail only in a narrow window."""
        claim = self.claim
        if facts_of([claim.statement], claim.space, claim.space.variables):
            yield from self._near_least(1, (), Not(claim.statement))

    def where_undefined(self, doubt: MaybeUndefined) -> Iterator[Point]:
        for zeros in [[f] for f in factors(doubt.vanishing)] if doubt.vanishing else [[]]:
            vanishing = (comparison(factor, "==", self.claim.space) for factor in zeros)
            yield from self._near_least(_GENERIC_VALUES, doubt.where, *vanishing)

    def near_goal(self, failure: Nonzero) -> Iterator[Point]:
        goal, space = failure.goal, self.claim.space
        if (center := smallest(solver_for(space, goal.context), self.claim.names)) is None:
            return
        free = sorted(set().union(*(form.variables for form in goal.parameters)))
        inside = Sampler([space.names[i] for i in free], goal.given).around(center, _NEAR_A_GOAL)
        formulas = [*map(space.formula, goal.parameters)]
        generic = Sampler(space.generic, self.claim.given, space.real)
        for point, offset in product(inside, sorted(failure.offsets)):
            moves = zip(space.integers, formulas, offset, strict=True)
            start = {name: int(exact(evaluate(x, point))) + step for name, x, step in moves}
            yield from generic.around({**self.witness, **start}, _GENERIC_VALUES)

    def _groups(self) -> Iterable[tuple[str, ...]]:
        """Each integer alone, and all together."""
        return dict.fromkeys([*((x,) for x in self._integers), tuple(self._integers)])

    def _near_least(self, wanted: int, where: Region, *more: Node) -> Iterator[Point]:
        if center := smallest(_solver(self.claim, where, *more), self.claim.names):
            yield from self._sampler.around(center, wanted)


def seems_false(claim: Proposition) -> bool:
    """Whether the claim fails or has no value at one of a few small points."""
    with suppress(Stuck):
        refuter = Refuter(claim)
        points = chain(refuter.near(_A_FEW), refuter.far(_A_FEW))
        return any(refuter.fails(point) or refuter.undefined for point in points)
    return False


def find_witness(claim: Proposition) -> Point:
    """A small point that meets the conditions, unless this raises `Stuck`."""
    center = smallest(solver := _solver(claim, ()), claim.names)
    if center is None and solver.excludes():
        raise Stuck("no values satisfy the conditions, so the claim says nothing")
    sampler = Sampler(claim.names, claim.given, claim.real)
    for visit in (sampler.around, sampler.scattered):
        for point in visit(center or dict.fromkeys(claim.names, 0), _NEAR_A_GOAL):
            return point
    raise Stuck("no values were found that satisfy the conditions")


def _solver(claim: Proposition, where: Region, *more: Node) -> Solver:
    facts = facts_of([*claim.conditions, *more], claim.space, claim.space.variables)
    return solver_for(claim.space, where, facts)
