"""Monte Carlo: estimates from random splits, kept apart from the exact results by their type.

Intervals: Clopper and Pearson, "The use of confidence or fiducial limits illustrated in the case of
the binomial"; Hoeffding, "Probability inequalities for sums of bounded random variables".
"""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from math import inf, log, nextafter, sqrt

from gmpy2 import mpq

from combexact.documents.blocks import Block
from combexact.exact import rational
from combexact.exact.rational import Exact, NumberLike, Rational, decimal, result
from combexact.model.approximate import ApproximateLaw, extremes
from combexact.model.law import probability
from combexact.model.matrix import ErrorMatrix

SAMPLES = 1_000_000
SEED = 0
# Widens an interval by more than the relative error of the floats that gave it.
_MARGIN = 1e-11


@dataclass(frozen=True)
class Estimate:
    """A mean over random splits, and an interval that holds the truth with this confidence.

    It is no number and takes no part in arithmetic, so it cannot pass for an exact value.
    """

    value: Rational
    low: float
    high: float
    confidence: Rational
    interval: str
    samples: int

    def __repr__(self) -> str:
        return (
            f"estimate {decimal(self.value, 6)} ({decimal(100 * self.confidence)}% {self.interval} "
            f"interval {self._ends(6)}, from {self.samples:,} random splits)"
        )

    def brief(self) -> str:
        """For a table's cell."""
        return f"about {decimal(self.value, 4)} ({self._ends(4)})"

    def _ends(self, digits: int) -> str:
        low = Context(digits, ROUND_FLOOR).create_decimal(self.low)
        high = Context(digits, ROUND_CEILING).create_decimal(self.high)
        return f"{float(low):.{digits}g} to {float(high):.{digits}g}"


class EstimatedLaw(ApproximateLaw):
    """What `Law` answers exactly, estimated. `hits` counts draws by (algorithm, train errors)."""

    def __init__(
        self,
        matrix: ErrorMatrix,
        train: int,
        method: str,
        seed: int,
        hits: Mapping[tuple[int, int], int],
    ) -> None:
        self.seed, self.hits, self.samples = seed, hits, sum(hits.values())
        super().__init__(matrix, train, method, "sample", hits, self.samples)

    def overfitting(
        self, eps: NumberLike, strict: bool = False, confidence: NumberLike = "95%"
    ) -> Estimate:
        return self.tail(eps, "deviation", strict, confidence)

    def risk(
        self, eps: NumberLike, strict: bool = False, confidence: NumberLike = "95%"
    ) -> Estimate:
        return self.tail(eps, "test-error-rate", strict, confidence)

    def tail(
        self,
        eps: NumberLike,
        of: str = "deviation",
        strict: bool = False,
        confidence: NumberLike = "95%",
    ) -> Estimate:
        return self._proportion(self._total(self._beyond(eps, of, strict)), confidence)

    def quantile(
        self, eta: NumberLike, of: str = "deviation", confidence: NumberLike = "95%"
    ) -> Estimate:
        """The draws' own quantile, between two of the draws in order."""
        from scipy.special import betainc, betaincc

        level, value, n = probability(eta), self._value(of), self.samples
        p, tail = float(level), float((1 - _level(confidence)) / 2) * (1 - _MARGIN)
        # Of n trials with this chance, too few succeed to reach `fewest`, or too many for `most`,
        # each with at most the tail's probability.
        fewest = bisect_left(range(n), True, key=lambda k: betaincc(k + 1, n - k, p) > tail)
        most = bisect_left(range(n), True, key=lambda k: betainc(k + 1, n - k, p) <= tail)
        low, high = _outward(*(self._quantile(value, mpq(k, n)) for k in (most, fewest - 1)))
        found = result(self._tail(value).quantile(level))
        return Estimate(found, low, high, result(_level(confidence)), "order statistics", n)

    def choice(self, confidence: NumberLike = "95%") -> list[Estimate]:
        return [self._proportion(share, confidence) for share in self._totals(lambda n, s: 1)]

    def shares(
        self, eps: NumberLike, strict: bool = False, confidence: NumberLike = "95%"
    ) -> list[Estimate]:
        shares = self._totals(self._beyond(eps, "deviation", strict))
        return [self._proportion(share, confidence) for share in shares]

    def ccv(self, confidence: NumberLike = "95%") -> Estimate:
        return self._mean("test-error-rate", confidence, "Hoeffding")

    def mean_deviation(self, confidence: NumberLike = "95%") -> Estimate:
        return self._mean("deviation", confidence)

    def optimism(self, confidence: NumberLike = "95%") -> Estimate:
        return self._mean("optimism", confidence)

    def regret(self, confidence: NumberLike = "95%") -> Estimate:
        return self._mean("regret", confidence)

    def _proportion(self, share: mpq, confidence: NumberLike) -> Estimate:
        return proportion(int(share * self.samples), self.samples, confidence)

    def _mean(self, of: str, confidence: NumberLike, interval: str = "Bernstein") -> Estimate:
        """Bernstein's interval uses the draws' variance, so it suits a mean that is near 0."""
        level, value, n = _level(confidence), self._value(of), self.samples
        mean, (least, most) = self._total(value), extremes(self.matrix, self.train, value)
        if interval == "Hoeffding" or n == 1:
            radius = float(most - least) * sqrt(log(2 / (1 - level)) / (2 * n))
        else:
            # Maurer and Pontil, "Empirical Bernstein Bounds and Sample Variance Penalization".
            spread = float(self._total(lambda *key: (value(*key) - mean) ** 2))
            share = log(4 / (1 - level)) / (n - 1)
            radius = sqrt(2 * spread * share) + 7 / 3 * float(most - least) * share
        reach = mpq(*(radius * (1 + _MARGIN)).as_integer_ratio())
        low, high = _outward(max(mean - reach, least), min(mean + reach, most))
        return Estimate(result(mean), low, high, result(level), interval, n)

    def __repr__(self) -> str:
        return (
            f"<Estimate from {self.samples:,} random splits, seed {self.seed}: {self.objects} "
            f"objects, {self.train} for training, {self.method} method>"
        )

    def layout(self) -> list[Block]:
        return self._facts(f"an estimate, with seed {self.seed}", self.ccv(), self.mean_deviation())


def proportion(hits: int, samples: int, confidence: NumberLike = "95%") -> Estimate:
    """The share of hits, with its Clopper-Pearson interval.

    >>> proportion(0, 10)
    estimate 0 (95% Clopper-Pearson interval 0 to 0.308498, from 10 random splits)
    """
    from scipy.special import betainccinv, betaincinv

    level, misses = _level(confidence), samples - hits
    tail = float((1 - level) / 2)
    low = float(betaincinv(hits, misses + 1, tail)) * (1 - _MARGIN) if hits else 0.0
    high = min(float(betainccinv(hits + 1, misses, tail)) * (1 + _MARGIN), 1.0) if misses else 1.0
    value = result(mpq(hits, samples))
    return Estimate(value, low, high, result(level), "Clopper-Pearson", samples)


def _outward(low: Exact, high: Exact) -> tuple[float, float]:
    """The nearest floats that hold the interval."""
    below, above = float(low), float(high)
    return (
        nextafter(below, -inf) if Fraction(below) > low else below,
        nextafter(above, inf) if Fraction(above) < high else above,
    )


def _level(confidence: NumberLike) -> Exact:
    return rational.share(confidence, "a confidence", "95%")
