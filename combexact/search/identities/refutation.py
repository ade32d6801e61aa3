"""Looking for a point at which a claim is false or undefined. Only exact evaluation decides."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, product
from operator import mul

from combexact import limits
from combexact.algebra.linear import Linear, Region
from combexact.algebra.rings import factors
from combexact.algebra.smt import Solver
from combexact.budget import tick
from combexact.errors import TooLarge, Undecided, Undefined
from combexact.kernel.identities.facts import comparison, facts_of, solver_for
from combexact.kernel.identities.proposition import Point, Proposition
from combexact.kernel.identities.space import MaybeUndefined
from combexact.search.identities.counterexamples import (
    Counterexample,
    Values,
    at,
    counterexample,
    values,
)
from combexact.search.identities.points import around, scattered
from combexact.search.identities.strategy import Nonzero
from combexact.search.solving import Stuck, smallest
from combexact.syntax.tree import Node, Not, Number, walk

# How many points are looked at, for each one that is to meet the conditions.
_CANDIDATES = 30
_NEAR_A_GOAL = 300
_GENERIC_VALUES = 12
_LARGE = 30
_A_FEW = 20
_DOUBLINGS = 21


class Refuted(Exception):
    def __init__(self, counterexample: Counterexample) -> None:
        self.counterexample = counterexample


class NoValue(Stuck):
    def __init__(self, point: Values, cause: Undefined) -> None:
        super().__init__(f"{at(point)}the claim is undefined: {cause}")
        self.point = point


@dataclass
class Refuter:
    """Each method raises `Refuted` if it can, and notes the first point that has no value."""

    claim: Proposition
    witness: Point
    undefined: NoValue | None = None
    # The first point, of those that a failed proof suggests, that could not be evaluated.
    too_large: Values | None = None

    def near_witness(self, wanted: int) -> None:
        self._try(self._allowed(around(self.witness, self.claim.names, self.claim.real), wanted))

    def far_from_witness(self, wanted: int) -> None:
        self._try(self._allowed(scattered(self.witness, self.claim.names, self.claim.real), wanted))

    def past_constants(self) -> None:
        """A large constant in a claim, such as a limit of 5000, often starts to matter there."""
        claim, space = self.claim, self.claim.space
        numbers = (node.value for node in walk(claim.statement) if isinstance(node, Number))
        parameters = [space.origin.variable(i) for i in space.parameters]
        groups = [*([form] for form in parameters), parameters]
        for constant in sorted({int(n) for n in numbers if _LARGE <= n <= limits.SUM_TERMS}):
            for group in groups:
                beyond = tuple(form - constant for form in group)
                if center := _smallest(claim, beyond):
                    self._try(
                        self._allowed(around(center, claim.names, claim.real), 2 * len(center) + 1)
                    )

    def by_doubling(self, times: int = _DOUBLINGS) -> None:
        """An inequality may first fail far out, and go on failing. Bisection then finds where."""
        claim = self.claim
        integers = [x for x in claim.names if x not in claim.real]
        # A real name is most likely to do harm at an end of its range.
        ends = {x.value for node in claim.given for x in walk(node) if isinstance(x, Number)}
        moved = ({**self.witness, x: end} for x in sorted(claim.real) for end in sorted(ends))
        starts = [self.witness, *self._allowed(moved, _A_FEW)]
        groups = dict.fromkeys([*((x,) for x in integers), tuple(integers)])

        def failure(start: Point, names: Iterable[str], step: int) -> Counterexample | None:
            try:
                self._try(self._allowed([{**start, **{x: start[x] + step for x in names}}], 1))
            except Refuted as refuted:
                return refuted.counterexample
            return None

        for doublings, start, names in product(range(times), starts, groups):
            if found := failure(start, names, 2**doublings):
                fails = partial(failure, start, names)
                step = bisect_left(range(2**doublings), True, key=lambda i: bool(fails(i)))
                raise Refuted(fails(step) or found)

    def by_z3(self) -> None:
        """A comparison of polynomials may fail only in a narrow window."""
        claim = self.claim
        if facts_of([claim.statement], claim.space, claim.space.variables):
            point = _smallest(claim, (), Not(claim.statement))
            self._try(self._allowed([point] if point else [], 1))

    def where_undefined(self, doubt: MaybeUndefined) -> None:
        claim = self.claim
        for zeros in [[f] for f in factors(doubt.vanishing)] if doubt.vanishing else [[]]:
            vanishing = (comparison(factor, "==", claim.space) for factor in zeros)
            if point := _smallest(claim, doubt.where, *vanishing):
                self._try(self._allowed(around(point, claim.names, claim.real), _GENERIC_VALUES))

    def near_goal(self, failure: Nonzero) -> None:
        goal, space = failure.goal, self.claim.space
        center = smallest(solver_for(space, goal.context), self.claim.names)
        if center is None:
            return

        def value(form: Linear, point: Point) -> int:
            integers = [int(point[name]) for name in space.integers]
            return sum(map(mul, form.slope[space.parameters.start :], integers), form.constant)

        free = [
            space.names[i] for i in sorted(set().union(*(p.variables for p in goal.parameters)))
        ]
        nearby = islice(around(center, free, space.real), _CANDIDATES * _NEAR_A_GOAL)
        inside = (p for p in nearby if all(value(form, p) >= 0 for form in goal.context))
        for point, offset in product(islice(inside, _NEAR_A_GOAL), sorted(failure.offsets)):
            moved = (
                value(form, point) + x for form, x in zip(goal.parameters, offset, strict=True)
            )
            start = {**self.witness, **dict(zip(space.integers, moved, strict=True))}
            points = self._allowed(around(start, space.generic, space.real), _GENERIC_VALUES)
            skipped = self._try(points)
            self.too_large = self.too_large or skipped

    def _allowed(self, points: Iterable[Point], wanted: int) -> Iterator[Point]:
        return _allowed(self.claim, points, wanted)

    def _try(self, points: Iterable[Point]) -> Values | None:
        """The first of the points that is too large to evaluate."""
        skipped = None
        for point in points:
            try:
                if found := counterexample(self.claim, point):
                    raise Refuted(found)
            except Undefined as error:
                self.undefined = self.undefined or NoValue(values(self.claim, point), error)
            except TooLarge:
                skipped = skipped or values(self.claim, point)
            except Undecided:
                continue
        return skipped


def seems_false(claim: Proposition) -> bool:
    """Whether the claim fails or has no value at one of a few small points."""
    try:
        refuter = Refuter(claim, find_witness(claim))
        refuter.near_witness(_A_FEW)
        refuter.far_from_witness(_A_FEW)
    except Refuted:
        return True
    except Stuck:
        return False
    return refuter.undefined is not None


def find_witness(claim: Proposition) -> Point:
    """A point that meets the conditions, unless this raises `Stuck`."""
    center = _smallest(claim, ())
    if center is None and _solver(claim, ()).excludes():
        raise Stuck("no values satisfy the conditions, so the claim says nothing")
    for visit in (around, scattered):
        points = visit(center or dict.fromkeys(claim.names, 0), claim.names, claim.real)
        for point in _allowed(claim, points, _NEAR_A_GOAL):
            return point
    raise Stuck("no values were found that satisfy the conditions")


def _allowed(claim: Proposition, points: Iterable[Point], wanted: int) -> Iterator[Point]:
    def allows(point: Point) -> bool:
        tick()
        try:
            return claim.allows(point)
        except (TooLarge, Undecided):
            return False

    return islice(filter(allows, islice(points, wanted * _CANDIDATES)), wanted)


def _solver(claim: Proposition, where: Region, *more: Node) -> Solver:
    facts = facts_of([*claim.conditions, *more], claim.space, claim.space.variables)
    return solver_for(claim.space, where, facts)


def _smallest(claim: Proposition, where: Region, *more: Node) -> Point | None:
    return smallest(_solver(claim, where, *more), claim.names)
