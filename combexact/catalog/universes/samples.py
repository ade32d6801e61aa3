"""Labelled samples to try claims on: partial orders, and points for the nearest neighbor."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, permutations, product
from random import Random
from typing import NamedTuple

from combexact.catalog.universes.universe import OF_A_MATRIX, StandIn, Universe, at_most, up_to
from combexact.documents.blocks import Phrase
from combexact.errors import InputError
from combexact.model.law import CountedLaw
from combexact.model.matrix import ErrorMatrix
from combexact.model.order import check_objects
from combexact.model.ordered import OrderedSample

_EXHAUSTED = 5
_SEEDED = 24

# The pairs (i, j) with x_i < x_j.
_Order = frozenset[tuple[int, int]]


class Points(NamedTuple):
    coordinates: tuple[tuple[int, ...], ...]
    labels: tuple[int, ...]

    def nearest_neighbor_law(self, l: int) -> CountedLaw:
        """By a visit to every split. The algorithms are the error vectors, as they first occur."""
        L, labels = len(self.labels), self.labels
        distances = ([_square(x, y) for y in self.coordinates] for x in self.coordinates)
        nearest = [sorted(range(L), key=own.__getitem__) for own in distances]
        columns: dict[int, int] = {}
        counts = Counter[tuple[int, int]]()
        for train in map(frozenset, combinations(range(L), l)):
            neighbors = (next(filter(train.__contains__, order)) for order in nearest)
            mask = sum(1 << i for i, j in enumerate(neighbors) if labels[i] != labels[j])
            # A train object is its own nearest neighbor.
            counts[columns.setdefault(mask, len(columns)), 0] += 1
        return CountedLaw(ErrorMatrix.from_masks(L, columns), l, "nearest", "reference", counts)


def _square(x: Sequence[int], y: Sequence[int]) -> int:
    return sum((a - b) ** 2 for a, b in zip(x, y, strict=True))


def _describe_orders(max_size: int) -> str:
    every = "every labelled order with ", at_most(min(max_size, _EXHAUSTED))
    return Phrase(*every, ", and seeded ones with ", at_most(max_size))


@cache
def partial_orders(L: int) -> list[_Order]:
    """One of each shape, made by putting a new object above any down-set of a smaller order.

    >>> [len(partial_orders(L)) for L in range(1, 6)]
    [1, 2, 5, 16, 63]
    """
    if L == 0:
        return [frozenset()]
    shapes: dict[object, _Order] = {}
    for order, chosen in product(partial_orders(L - 1), product((0, 1), repeat=L - 1)):
        if all(chosen[i] >= chosen[j] for i, j in order):
            grown = order | {(i, L - 1) for i in range(L - 1) if chosen[i]}
            renamed = (sorted((p[i], p[j]) for i, j in grown) for p in permutations(range(L)))
            shapes.setdefault(tuple(min(renamed)), grown)
    return list(shapes.values())


@cache
def ordered_samples(L: int) -> Sequence[OrderedSample]:
    return list(_listed(L))


def _listed(L: int) -> Iterator[OrderedSample]:
    if L <= _EXHAUSTED:
        for order, labels in product(partial_orders(L), product((0, 1), repeat=L)):
            yield OrderedSample.from_order(sorted(order), labels)
    else:
        yield from (_line(L, m) for m in range(L + 1))
    # Points on a small grid, so that some are equal, with monotone labels and some noise.
    random = Random(f"orders {L}")
    for number in range(_SEEDED):
        points = [tuple(random.randrange(4) for _ in range(1 + number % 3)) for _ in range(L)]
        cut, flips = sum(random.choice(points)), random.sample(range(L), min(L, number % 4))
        yield OrderedSample(
            points, [int(sum(x) >= cut) ^ (i in flips) for i, x in enumerate(points)]
        )


def _drawn_order(random: Random, width: int, L: int) -> OrderedSample:
    """A line, a few crossing lines, or a small grid, with monotone labels and some noise."""
    side, kind = max(2, width), random.randrange(4)
    points: list[tuple[int, ...]] = [
        [(i,), (i // side, i // side + random.randrange(2)), (i % side, -(i % side))][kind]
        if kind < 3
        else (random.randrange(min(side, 4)), random.randrange(min(side, 4)))
        for i in range(L)
    ]
    cut, noise = random.choice(points)[0], random.choice([0, 0, 1, 2, L // 4, L // 2])
    flips = random.sample(range(L), noise)
    return OrderedSample(points, [int(x[0] >= cut) ^ (i in flips) for i, x in enumerate(points)])


def _antichain(L: int) -> OrderedSample:
    """Every labelling of it is monotone."""
    return OrderedSample([(i, -i) for i in range(L)], [i % 2 for i in range(L)])


def _line(L: int, m: int) -> OrderedSample:
    check_objects(L)
    if not 0 <= m <= L:
        raise InputError(f"a line of {L} objects needs 0 <= m <= L; got {m}")
    return OrderedSample([(i,) for i in range(L)], [int(i >= L - m) for i in range(L)])


def _noisy_line(L: int) -> OrderedSample:
    return OrderedSample([(i,) for i in range(L)], [i % 2 for i in range(L)])


def points_without_ties(L: int) -> Iterator[Points]:
    random, made = Random(f"points {L}"), 0
    while made < _SEEDED:
        if points := _drawn_points(random, made, L):
            made += 1
            yield points


def _drawn_points(random: Random, width: int, L: int) -> Points | None:
    side = 10**6 * (1 + L // 16) ** 4
    points = tuple(tuple(random.randrange(side) for _ in range(1 + width % 3)) for _ in range(L))
    squares = [_square(*pair) for pair in combinations(points, 2)]
    if len({0, *squares}) <= len(squares):
        return None
    return Points(points, tuple(random.randrange(3 - width % 2) for _ in points))


def _order_details(sample: OrderedSample) -> str:
    pairs = [
        f"{i} <= {j}" for i, j in permutations(range(sample.objects), 2) if sample.precedes(i, j)
    ]
    return f"labels {list(sample.labels)}, order {', '.join(pairs) or 'empty'}"


def _points_details(points: Points) -> str:
    return f"points {list(points.coordinates)}, labels {list(points.labels)}"


ANY_ORDER = Universe(
    "any-order",
    words="the monotone rules on any labelled partial order",
    max_size=8,
    kinds=(*OF_A_MATRIX, "order"),
    cases=ordered_samples,
    draw=_drawn_order,
    describe=_describe_orders,
    details=_order_details,
    noun="labelled orders",
    extremes=(_antichain, _noisy_line),
    stand_in=StandIn(
        parameters=("m",),
        make=_line,
        words="Take objects in a line, of which the highest `m` are of class 1, with",
        kind=OrderedSample,
        called="an OrderedSample, from Python",
    ),
)
ANY_POINTS = Universe(
    "any-points",
    words="the nearest-neighbor rule on any points without ties",
    max_size=8,
    kinds=("law", "points"),
    cases=points_without_ties,
    draw=_drawn_points,
    describe=up_to("seeded points with"),
    details=_points_details,
    has_methods=False,
)
