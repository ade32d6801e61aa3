"""Independent samples from a finite probability space, for statement (1) of the 2004 paper.

The `expected_` quantities average a combinatorial functional over all samples. The others are
plain probabilities, in which the first l objects drawn are the train set.
"""

from collections.abc import Iterable, Iterator
from itertools import combinations_with_replacement, product
from math import comb, factorial, prod
from random import Random
from typing import NamedTuple

from gmpy2 import mpq

from combexact.catalog.universes.universe import Universe, up_to
from combexact.exact.rational import Exact
from combexact.model.tail import Tail
from combexact.theory.methods import Method, Split

_SEEDED = 12


class Distribution(NamedTuple):
    """Each point of the space is a row of errors, drawn with its weight."""

    rows: tuple[tuple[int, ...], ...]
    weights: tuple[Exact, ...]

    def samples(self, size: int, in_order: bool) -> Iterator[tuple[list[tuple[int, ...]], Exact]]:
        """Each with its probability. Unless `in_order`, one stands for all its rearrangements."""
        points = range(len(self.rows))
        for drawn in (
            product(points, repeat=size)
            if in_order
            else combinations_with_replacement(points, size)
        ):
            orders = factorial(size) // prod(factorial(drawn.count(i)) for i in points)
            weight = prod(self.weights[i] ** drawn.count(i) for i in points)
            yield [self.rows[i] for i in drawn], weight * (1 if in_order else orders)

    def sample_count(self, size: int, in_order: bool) -> int:
        return int(len(self.rows) ** size) if in_order else comb(size + len(self.rows) - 1, size)


def small_distributions(L: int) -> Iterator[Distribution]:
    random = Random(f"distributions {L}")
    return (_drawn(random, number, L) for number in range(_SEEDED))


def _drawn(random: Random, width: int, L: int) -> Distribution:
    rows = random.sample(list(product((0, 1), repeat=2 + width // 2 % 2)), 2 + width % 2)
    weights = [random.randint(1, 5) for _ in rows]
    return Distribution(tuple(rows), tuple(mpq(w, sum(weights)) for w in weights))


class Holdout(NamedTuple):
    """What training on one sample's first l objects gives, with its probability."""

    weight: Exact
    deviation: Exact
    test_error_rate: Exact
    largest_deviation: Exact
    error_probability: Exact


def holdouts(space: Distribution, L: int, l: int, method: Method) -> Iterator[Holdout]:
    k = L - l
    halves = ([(_errors(rows), w) for rows, w in space.samples(n, False)] for n in (l, k))
    for (train, first), (test, second) in product(*halves):
        weight, errors = first * second, [s + t for s, t in zip(train, test, strict=True)]
        deviations = [mpq(t, k) - mpq(s, l) for s, t in zip(train, test, strict=True)]
        picked = method.pick(Split(frozenset(range(l)), k, train, errors))
        for a in picked:
            true = sum(w for row, w in zip(*space, strict=True) if row[a])
            yield Holdout(
                mpq(weight, len(picked)), deviations[a], mpq(test[a], k), max(deviations), true
            )


def expected(tails: Iterable[tuple[Tail, Exact]]) -> Tail:
    """The mixture of tails with these probabilities."""
    return Tail.of(
        (value, weight * (at - after))
        for tail, weight in tails
        for value, at, after in zip(tail.values, tail.above, tail.above[1:], strict=False)
    )


def _errors(rows: list[tuple[int, ...]]) -> list[int]:
    return [sum(column) for column in zip(*rows, strict=True)]


def _details(space: Distribution) -> str:
    return ", ".join(f"errors {row} with weight {w}" for row, w in zip(*space, strict=True))


ANY_DISTRIBUTION = Universe(
    "any-distribution",
    words="any independent sample from a finite space",
    max_size=4,
    kinds=("distribution",),
    cases=small_distributions,
    draw=_drawn,
    describe=up_to("seeded distributions on 2 or 3 points,"),
    details=_details,
)
