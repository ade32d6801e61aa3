"""A second line of defense: a claim's value at seeded points, by the evaluator alone."""

from collections.abc import Iterator
from contextlib import suppress
from math import ceil
from random import Random

from gmpy2 import mpq

from combexact.budget import tick
from combexact.errors import TooLarge, Undecided, Undefined
from combexact.exact.rational import Exact, exact, result
from combexact.exact.real import is_rational, public
from combexact.formulas.evaluate import evaluate
from combexact.kernel.identities.proposition import Point, Proposition, conjuncts
from combexact.proving.outcome import Counterexample, Values
from combexact.syntax.tree import Add, Compare, Fold, Neg, Node, Number, children, walk

_POINTS_AT_A_SIZE, _TRIES_AT_A_SIZE, _SIZES = 3, 150, 6
# About how many summands one point may cost.
_SUMMANDS = 3000


def disagreement(claim: Proposition, witness: Point) -> Counterexample | None:
    """A point, near the witness or past one of the claim's constants, at which it is false."""
    for point in (witness, *_points(claim, witness)):
        with suppress(TooLarge, Undecided, Undefined):
            if found := counterexample(claim, point):
                return found
    return None


def counterexample(claim: Proposition, point: Point) -> Counterexample | None:
    """The first part of the claim that fails at the point."""
    for part in conjuncts(claim.statement):
        if not evaluate(part, point):
            if not isinstance(part, Compare):
                return Counterexample(values(claim, point), None, None)
            left, right = (public(evaluate(side, point)) for side in part.operands)
            return Counterexample(values(claim, point), left, right)
    return None


def values(claim: Proposition, point: Point) -> Values:
    return {name: result(point[name]) for name in claim.names}


def _points(claim: Proposition, witness: Point) -> Iterator[Point]:
    generator, nesting = Random(0), max(_nesting(claim.statement), 1)
    numbers = (node.value for node in walk(claim.statement) if isinstance(node, Number))
    constants = {ceil(abs(mpq(number))) for number in numbers}
    sizes = sorted(c for c in constants if c > 2 and c**nesting <= _SUMMANDS)
    for size in (0, 2, *sizes[-_SIZES:]) if claim.names else ():
        found = 0
        for _ in range(_TRIES_AT_A_SIZE):
            tick()
            point = {x: witness[x] + _step(generator, size, x in claim.real) for x in claim.names}
            with suppress(TooLarge, Undecided, Undefined):
                if claim.allows(point := _with_equations_met(claim, point, generator)):
                    yield point
                    found += 1
            if found == _POINTS_AT_A_SIZE:
                break


def _step(generator: Random, size: int, real: bool) -> Exact:
    if real:
        return mpq(generator.randint(-20, 20), generator.choice([7, 23]))
    return generator.choice([-1, 0, 1, 1, 1, 1, 2]) * (size + generator.randint(1, 3))


def _with_equations_met(
    claim: Proposition, point: dict[str, Exact], generator: Random
) -> dict[str, Exact]:
    """Move one name for each condition such as k == L - l, by a step of the secant method."""
    for node in claim.conditions:
        if isinstance(node, Compare) and node.operators == ("==",):
            gap, name = (
                Add((node.operands[0], Neg(node.operands[1]))),
                generator.choice(claim.names),
            )
            here, there = (evaluate(gap, {**point, name: point[name] + i}) for i in (0, 1))
            if is_rational(here) and is_rational(there) and here != there:
                point[name] -= exact(here) / (there - here)
    return point


def _nesting(node: Node) -> int:
    return isinstance(node, Fold) + max(map(_nesting, children(node)), default=0)
