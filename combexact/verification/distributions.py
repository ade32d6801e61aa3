"""Independent samples from a finite probability space, for statement (1) of the 2004 paper.

The `expected_` quantities average a combinatorial functional over all samples. The others are
plain probabilities, in which the first l objects drawn are the train set.
"""

from collections.abc import Callable, Iterator
from itertools import product
from math import prod
from random import Random
from typing import NamedTuple

from gmpy2 import mpq

from combexact.exact.rational import Exact
from combexact.model.law import Law
from combexact.model.matrix import ErrorMatrix
from combexact.model.methods import Method, Split
from combexact.model.tail import Tail

_SEEDED = 12


class Distribution(NamedTuple):
    """Each point of the space is a row of errors, drawn with its weight."""

    rows: tuple[tuple[int, ...], ...]
    weights: tuple[Exact, ...]

    def samples(self, size: int) -> Iterator[tuple[list[tuple[int, ...]], Exact]]:
        for drawn in product(range(len(self.rows)), repeat=size):
            yield [self.rows[i] for i in drawn], prod(self.weights[i] for i in drawn)


def small_distributions(L: int) -> Iterator[Distribution]:
    random = Random(f"distributions {L}")
    for number in range(_SEEDED):
        rows = random.sample(list(product((0, 1), repeat=2 + number // 2 % 2)), 2 + number % 2)
        weights = [random.randint(1, 5) for _ in rows]
        yield Distribution(tuple(rows), tuple(mpq(w, sum(weights)) for w in weights))


def measure(
    space: Distribution, L: int, l: int, method: Method, law: Callable[[ErrorMatrix], Law]
) -> dict[str, Exact | Tail]:
    """Every quantity of the space; a `Tail` stands for its probability beyond a threshold."""
    k, tails = L - l, {name: list[tuple[Exact, Exact]]() for name in _TAILS}
    expected_ccv = error_probability = mpq(0)
    for rows, weight in space.samples(L):
        counted = law(ErrorMatrix(rows))
        for (n, s), ways in counted.outcomes().items():
            share = weight * ways / counted.splits
            tails["expected_Q_strict"].append((counted.deviation(n, s), share))
            tails["expected_R_strict"].append((mpq(n - s, k), share))
            expected_ccv += share * mpq(n - s, k)
        train, test = _errors(rows[:l]), _errors(rows[l:])
        deviations = [mpq(t, k) - mpq(s, l) for s, t in zip(train, test, strict=True)]
        tails["uniform_Q_strict"].append((max(deviations), weight))
        picked = method.pick(Split(frozenset(range(l)), k, train, _errors(rows)))
        for a in picked:
            share = weight / len(picked)
            tails["holdout_Q_strict"].append((deviations[a], share))
            tails["holdout_R_strict"].append((mpq(test[a], k), share))
            error_probability += share * sum(w for row, w in zip(*space, strict=True) if row[a])
    numbers = {"expected_CCV": expected_ccv, "error_probability": error_probability}
    return {**numbers, **{name: Tail.of(weighted) for name, weighted in tails.items()}}


_TAILS = (
    *("expected_Q_strict", "expected_R_strict"),
    *("holdout_Q_strict", "holdout_R_strict", "uniform_Q_strict"),
)


def _errors(rows: list[tuple[int, ...]]) -> list[int]:
    return [sum(column) for column in zip(*rows, strict=True)]
