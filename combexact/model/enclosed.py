"""Guaranteed bounds on a law, from an approximation whose distance to it is known."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, floor
from typing import NamedTuple

from gmpy2 import mpq

from combexact.documents.blocks import Block
from combexact.errors import TooLarge
from combexact.exact.rational import Exact, NumberLike, Rational, decimal, exact, result, share
from combexact.model.approximate import ApproximateLaw, extremes
from combexact.model.law import Counts, probability
from combexact.model.matrix import ErrorMatrix
from combexact.theory.measures import DEVIATION, values

WIDTH = "1e-6"
_MOST_PLACES = 1000


class Weights(NamedTuple):
    """Counts over a scale. Their absolute errors as probabilities add up to at most `distance`."""

    counts: Counts
    scale: int
    distance: mpq


@dataclass(frozen=True)
class Enclosure:
    """Two rationals between which a value certainly lies. It takes no part in arithmetic.

    >>> bounds = Enclosure(Rational("0.3333331"), Rational("1/3"))
    >>> bounds, "1/3" in bounds
    ([0.3333331, 0.33333334], True)
    """

    low: Rational
    high: Rational

    @property
    def width(self) -> Rational:
        return result(exact(self.high) - exact(self.low))

    @property
    def value(self) -> Rational:
        """The middle."""
        return result((exact(self.low) + exact(self.high)) / 2)

    def __contains__(self, value: NumberLike) -> bool:
        return exact(self.low) <= exact(value) <= exact(self.high)

    def __repr__(self) -> str:
        """Rounded outward, to the first place in which the width shows, and one more."""
        unit = _power_of_ten_below(min(exact(self.width) / 10 or mpq(1, 10**8), mpq(1, 10**6)))
        low, high = _outward(self.low, self.high, unit)
        return f"[{decimal(low, 2 * _MOST_PLACES)}, {decimal(high, 2 * _MOST_PLACES)}]"


def _power_of_ten_below(value: mpq) -> mpq:
    return mpq(1, 10 ** len(str(ceil(1 / value) - 1)))


def _outward(low: Exact, high: Exact, unit: mpq) -> tuple[mpq, mpq]:
    return floor(exact(low) / unit) * unit, ceil(exact(high) / unit) * unit


def read_width(width: NumberLike) -> mpq:
    value = share(width, "a width", "1e-6")
    if value * 10**_MOST_PLACES < 1:
        raise TooLarge(f"a width may be 1e-{_MOST_PLACES} at least; use an exact engine")
    return value


def allowed_distance(matrix: ErrorMatrix, l: int, width: mpq) -> mpq:
    """The distance at which every probability and mean is enclosed to the width."""
    # No other measure has a longer range, and a fiftieth is kept for rounding the ends.
    least, most = extremes(matrix, l, values(DEVIATION, matrix.objects, l))
    return width * mpq(49, 50) / max(most - least, mpq(1))


class EnclosedLaw(ApproximateLaw):
    """What `Law` answers exactly, as enclosures. No probability or mean is wider than `width`."""

    def __init__(
        self, matrix: ErrorMatrix, train: int, method: str, width: mpq, weights: Weights
    ) -> None:
        super().__init__(matrix, train, method, "enclose", weights.counts, weights.scale)
        self.width, self.weights = result(width), weights

    def overfitting(self, eps: NumberLike, strict: bool = False) -> Enclosure:
        return self.tail(eps, "deviation", strict)

    def risk(self, eps: NumberLike, strict: bool = False) -> Enclosure:
        return self.tail(eps, "test-error-rate", strict)

    def tail(self, eps: NumberLike, of: str = "deviation", strict: bool = False) -> Enclosure:
        return self._enclosure(self._total(self._beyond(eps, of, strict)))

    def step_bounds(self) -> list[tuple[Rational, Enclosure]]:
        """Rising pairs (e, bounds on Q for the previous e < eps <= e). The last e is 1."""
        tail = self._tail(self._value("deviation"))
        steps = zip([*tail.values, *[1] * (1 not in tail.values[-1:])], tail.above, strict=False)
        return [(result(e), self._enclosure(exact(q))) for e, q in steps]

    def quantile(self, eta: NumberLike, of: str = "deviation") -> Enclosure:
        """Its ends differ only if a step of the tail is within the width of `eta`."""
        level, value, (below, above) = probability(eta), self._value(of), self._errors(0, 1)
        # At 1 the quantile is the least value that occurs, which no lower level falls short of.
        lower = min(level, 1 - mpq(1, 2 * self._scale * self.algorithms))
        low, high = self._quantile(value, level - below), self._quantile(value, lower - above)
        return Enclosure(result(low), result(high))

    def choice(self) -> list[Enclosure]:
        return list(map(self._enclosure, self._totals(lambda n, s: 1)))

    def shares(self, eps: NumberLike, strict: bool = False) -> list[Enclosure]:
        return list(map(self._enclosure, self._totals(self._beyond(eps, "deviation", strict))))

    def ccv(self) -> Enclosure:
        return self._mean("test-error-rate")

    def mean_deviation(self) -> Enclosure:
        return self._mean("deviation")

    def optimism(self) -> Enclosure:
        return self._mean("optimism")

    def regret(self) -> Enclosure:
        return self._mean("regret")

    def _mean(self, of: str) -> Enclosure:
        value = self._value(of)
        return self._enclosure(self._total(value), *extremes(self.matrix, self.train, value))

    @cached_property
    def _missing(self) -> mpq:
        return 1 - self._total(lambda n, s: 1)

    def _errors(self, least: Exact, most: Exact) -> tuple[mpq, mpq]:
        """What the true mean of a function with this range may have beyond the approximate one."""
        # These two add up to the distance, and differ by what the approximation lacks in all.
        lacking = (self.weights.distance + self._missing) / 2
        surplus = (self.weights.distance - self._missing) / 2
        return least * lacking - most * surplus, most * lacking - least * surplus

    def _enclosure(self, total: mpq, least: Exact = 0, most: Exact = 1) -> Enclosure:
        below, above = self._errors(least, most)
        unit = _power_of_ten_below(exact(self.width) / 100)
        low, high = _outward(total + below, total + above, unit)
        return Enclosure(result(max(low, exact(least))), result(min(high, exact(most))))

    def __repr__(self) -> str:
        return (
            f"<Enclosure to a width of {decimal(self.width)}: {self.objects} objects, "
            f"{self.train} for training, {self.method} method>"
        )

    def layout(self) -> list[Block]:
        gives = f"guaranteed bounds, at most {decimal(self.width)} apart"
        return self._facts(gives, self.ccv(), self.mean_deviation())
