"""The second line of defense: an accepted claim, evaluated at points by the definitions alone.

It takes every point of a box, or seeded ones of a large box, and keeps those that meet the
hypotheses. It works out no range and remembers nothing. Agreement proves nothing.
"""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from math import ceil, prod
from random import Random

from gmpy2 import mpq

from combexact.budget import timed
from combexact.errors import TooLarge, Undecided, Undefined
from combexact.exact.rational import Exact
from combexact.syntax.tree import Fold, Node, Number, free_names, walk
from combexact.syntax.values import Scope, value_of
from combexact.theory.points import NoAlgorithm, coordinates, scope_at
from combexact.theory.statement import Statement

Point = Mapping[str, Exact]

# For each box: how many of its points are looked at, and how many of them are evaluated.
_CANDIDATES, _EVALUATED = 1500, 12
_LARGEST_SIZE = 4
# A formula is tried past its largest constants, as far as a point costs about so many summands.
_FAR_BOXES, _SUMMANDS = 6, 3000
_REALS = [mpq(n, 7) for n in range(-20, 21)]


FAULT = "the checker accepted a proof, which is a fault in combexact to report"
NOTHING_EVALUATED = "the checker accepted a proof, but the claim could be evaluated at no point"


class Disagreement(Exception):
    """The claim is false at the point, or else `undefined` says why it has no value there."""

    def __init__(self, point: Point, undefined: str = "") -> None:
        self.point, self.undefined = point, undefined


def try_statement(statement: Statement, method: str, witness: Point, share: int = 1) -> int:
    """The number of points at which it was seen to hold: the witness, and a share of small ones."""
    statement = statement.evaluable

    def scope(point: Point, node: Node) -> Scope:
        return scope_at(statement, method, point, free_names(node))

    given = [*statement.given, *[statement.eps.condition] * statement.uses_eps]
    # Most points are turned away without a matrix.
    given.sort(key=lambda node: not free_names(node) <= {*witness, "k"})
    boxes: list[Mapping[str, Sequence[Exact]]] = [{name: [x] for name, x in witness.items()}]
    for L in range(1, _LARGEST_SIZE + 1):
        box: dict[str, Sequence[Exact]] = {"L": [L], "l": range(1, L), **coordinates(statement, L)}
        box |= dict.fromkeys(statement.parameters, range(L + 2))
        box |= dict.fromkeys(statement.indices, range(-L - 1, L + 3))
        # Every deviation is a multiple of 1/12 here, so these are the steps and the gaps.
        box["eps"] = [mpq(n, 24) for n in range(-24, 25)]
        boxes.append({name: box[name] for name in witness})
    return sum(_try(statement.formula, given, box, scope, share) for box in boxes)


def try_formula(formula: Node, given: Sequence[Node], real: Container[str], witness: Point) -> int:
    """The same around the witness, and around each of the formula's constants."""
    constants = {ceil(abs(mpq(x.value))) for x in walk(formula) if isinstance(x, Number)}
    nesting = max(sum(isinstance(x, Fold) for x in walk(formula)), 1)
    boxes: list[Mapping[str, Sequence[Exact]]] = [{name: [x] for name, x in witness.items()}]
    for far in sorted({0, 2, *(c for c in constants if c**nesting <= _SUMMANDS)})[-_FAR_BOXES:]:
        steps = sorted({*range(-2, 3), *range(far, far + 4), -far - 1})
        boxes.append(
            {x: [n + step for step in (_REALS if x in real else steps)] for x, n in witness.items()}
        )
    return sum(_try(formula, given, box, lambda point, _: point) for box in boxes)


def _try(
    formula: Node,
    given: Sequence[Node],
    box: Mapping[str, Sequence[Exact]],
    scope: Callable[[Point, Node], Scope],
    share: int = 1,
) -> int:
    held = 0
    for point in _points(box, _CANDIDATES // share):
        try:
            if not all(value_of(node, scope(point, node)) for node in given):
                continue
        except (Undefined, Undecided, TooLarge):
            continue
        try:
            if not value_of(formula, scope(point, formula)):
                raise Disagreement(point)
        except (NoAlgorithm, Undecided, TooLarge):
            continue
        except Undefined as error:
            raise Disagreement(point, str(error)) from None
        if (held := held + 1) * share >= _EVALUATED:
            break
    return held


def _points(box: Mapping[str, Sequence[Exact]], many: int) -> Iterator[Point]:
    """In a seeded order, and no point twice."""
    size = prod(map(len, box.values()))
    for rank in timed(Random(0).sample(range(min(size, 2**62)), min(size, many))):
        point = {}
        for name, values in box.items():
            rank, place = divmod(rank, len(values))
            point[name] = values[place]
        yield point
