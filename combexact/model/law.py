"""The law: how many splits choose each algorithm with each number of train errors.

Every question about overfitting is a few lines over that table.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from gmpy2 import mpq

from combexact.documents.blocks import Block, Facts
from combexact.documents.shown import Shown
from combexact.errors import InputError, unknown
from combexact.exact.counts import C
from combexact.exact.rational import Exact, NumberLike, Rational, exact, integer, result
from combexact.model.matrix import ErrorMatrix
from combexact.model.per_algorithm import PerAlgorithm
from combexact.model.readable import decimal_first
from combexact.model.tail import Tail
from combexact.theory.measures import (
    DEVIATION,
    FUNCTIONALS,
    MEASURES,
    TEST_ERROR_RATE,
    TRAIN_ERROR_RATE,
    Functional,
    Measure,
    values,
)

# Maps (errors on all objects, train errors) to a number of splits, which the randomized method
# may share out in fractions.
Outcomes = Mapping[tuple[int, int], Exact]
# Maps (algorithm, train errors) to a number of splits. This is what an engine counts.
Counts = Mapping[tuple[int, int], Exact]


def train_size(train: object, objects: int) -> int:
    """Read the train size and check that it leaves something to test on."""
    l = integer(train, "the train size")
    if not 1 <= l < objects:
        raise InputError(f"needs 1 <= l < L for the train size l; got l = {l} and L = {objects}")
    return l


def probability(eta: NumberLike) -> Exact:
    level = exact(eta)
    if not 0 <= level <= 1:
        raise InputError(f"eta is a probability, from 0 to 1; got {level}")
    return level


class Distribution(ABC):
    """What exact, enclosed and estimated laws share: the sizes, and the meaning of a measure."""

    def __init__(self, objects: int, train: int, algorithms: int, method: str, engine: str) -> None:
        self.objects, self.train, self.test = objects, train, objects - train
        self.algorithms, self.method, self.engine = algorithms, method, engine

    @property
    @abstractmethod
    def least_errors(self) -> int:
        """The errors of the best algorithm, on all objects."""

    def _measure(self, of: str) -> tuple[Measure, Exact]:
        """The measure with this name, and what is to be subtracted from it."""
        if of not in MEASURES:
            raise unknown("measure", str(of), MEASURES)
        return MEASURES[of], mpq(self.least_errors, self.objects) if of == "regret" else 0


class Law(Distribution, Shown):
    """The exact distribution, over all splits, of what a method picks and how it errs."""

    @abstractmethod
    def outcomes(self) -> Outcomes:
        """The splits by the errors of whichever algorithm they choose."""

    @abstractmethod
    def outcomes_of(self, algorithm: int) -> Outcomes:
        """The same for the splits that choose this algorithm."""

    @abstractmethod
    def name_of(self, algorithm: int) -> str: ...

    @cached_property
    def splits(self) -> int:
        return int(C(self.objects, self.train))

    @cached_property
    def deviations(self) -> Tail:
        return self._tail(DEVIATION)

    @cached_property
    def test_error_rates(self) -> Tail:
        return self._tail(TEST_ERROR_RATE)

    def overfitting(self, eps: NumberLike, strict: bool = False) -> Rational:
        """Q: the probability that the deviation is at least `eps`, or above it if `strict`."""
        return result(self._total(FUNCTIONALS["Q_strict" if strict else "Q"], exact(eps)))

    def risk(self, eps: NumberLike, strict: bool = False) -> Rational:
        """R: the same for the test error rate."""
        return result(self._total(FUNCTIONALS["R_strict" if strict else "R"], exact(eps)))

    def steps(self) -> list[tuple[Rational, Rational]]:
        """Q as a step function: rising pairs (e, q), with Q = q for the previous e < eps <= e.

        Beyond the last e, Q is 0.
        """
        tail = self.deviations
        return [(result(e), result(q)) for e, q in zip(tail.values, tail.above, strict=False)]

    def tail(self, eps: NumberLike, of: str = "deviation", strict: bool = False) -> Rational:
        """The probability that the deviation, or another of `MEASURES`, is at least `eps`."""
        measure, offset = self._measure(of)
        return result(
            self._total(Functional(measure, ">" if strict else ">="), exact(eps) + offset)
        )

    def quantile(self, eta: NumberLike, of: str = "deviation") -> Rational:
        """The smallest deviation, or other measure, exceeded with probability at most `eta`."""
        level, (measure, offset) = probability(eta), self._measure(of)
        tail = self.deviations if measure == DEVIATION else self._tail(measure)
        return result(tail.quantile(level) - offset)

    def choice(self) -> PerAlgorithm:
        """Each algorithm's probability of being chosen, in column order."""
        return self._each(FUNCTIONALS["P"])

    def shares(self, eps: NumberLike, strict: bool = False) -> PerAlgorithm:
        """For each algorithm, the probability that it is chosen and overfits. They add up to Q."""
        return self._each(FUNCTIONALS["Q_strict" if strict else "Q"], exact(eps))

    def ccv(self) -> Rational:
        """Complete cross-validation: the mean test error rate."""
        return result(self._total(FUNCTIONALS["CCV"]))

    def mean_deviation(self) -> Rational:
        return result(self._total(FUNCTIONALS["CCV"]) - self._total(Functional(TRAIN_ERROR_RATE)))

    def optimism(self) -> Rational:
        """The mean of the winner's error rate on all objects minus its train error rate."""
        return result(exact(self.mean_deviation()) * self.test / self.objects)

    def regret(self) -> Rational:
        """The mean of the winner's error rate on all objects minus the least such rate."""
        measure, offset = self._measure("regret")
        return result(self._total(Functional(measure)) - offset)

    def incorrectness(self) -> Rational:
        """The incorrectness degree σ: the largest train error rate on any split."""
        return result(mpq(max(s for (_, s), ways in self.outcomes().items() if ways), self.train))

    def by_errors(self, eps: NumberLike | None = None, strict: bool = False) -> dict[int, Rational]:
        """`choice`, or with `eps` `shares`, added over the algorithms with as many errors."""
        functional = FUNCTIONALS["P" if eps is None else "Q_strict" if strict else "Q"]
        splits: dict[int, Exact] = defaultdict(int)
        for errors, ways in self._parts(functional, 0 if eps is None else exact(eps)):
            splits[errors] += ways
        return {n: result(mpq(ways) / self.splits) for n, ways in sorted(splits.items())}

    def _parts(self, functional: Functional, eps: Exact) -> Iterable[tuple[int, Exact]]:
        weight = functional.weight(self.objects, self.train, eps)
        return ((n, weight(n, s) * ways) for (n, s), ways in self.outcomes().items())

    def _each(self, functional: Functional, eps: Exact = 0) -> PerAlgorithm:
        return PerAlgorithm(
            self.algorithms, lambda a: result(self._total(functional, eps, a)), self.name_of
        )

    def _total(self, functional: Functional, eps: Exact = 0, algorithm: int | None = None) -> Exact:
        """The functional, or the part of it that comes from the splits that choose an algorithm."""
        outcomes = self.outcomes() if algorithm is None else self.outcomes_of(algorithm)
        weight = functional.weight(self.objects, self.train, eps)
        return mpq(sum(weight(n, s) * ways for (n, s), ways in outcomes.items())) / self.splits

    def _tail(self, measure: Measure) -> Tail:
        value = values(measure, self.objects, self.train)
        weighted = ((value(n, s), ways) for (n, s), ways in self.outcomes().items())
        return Tail.of(weighted, mpq(1, self.splits))

    def __repr__(self) -> str:
        return (
            f"<Law: {self.objects} objects, {self.train} for training, {self.method} method, "
            f"{self.engine} engine>"
        )

    def layout(self) -> list[Block]:
        numbers: dict[str, Exact] = {
            "objects": self.objects,
            "train size": self.train,
            "algorithms": self.algorithms,
            "splits": self.splits,
            "CCV": self.ccv(),
            "mean deviation": self.mean_deviation(),
        }
        rows = [(label, decimal_first(x)) for label, x in numbers.items()]
        return [Facts([("method", self.method), ("engine", self.engine), *rows])]


class Tabled(Distribution):
    """A distribution that is a table over the columns of an error matrix."""

    def __init__(
        self, matrix: ErrorMatrix, train: int, method: str, engine: str, counts: Counts
    ) -> None:
        super().__init__(matrix.objects, train, matrix.algorithms, method, engine)
        self.matrix, self.counts = matrix, {key: ways for key, ways in counts.items() if ways}
        self._pooled: dict[tuple[int, int], Exact] = defaultdict(int)
        for (a, s), ways in self.counts.items():
            self._pooled[matrix.errors[a], s] += ways

    @cached_property
    def _own(self) -> Mapping[int, Outcomes]:
        own: dict[int, dict[tuple[int, int], Exact]] = defaultdict(dict)
        for (a, s), ways in self.counts.items():
            own[a][self.matrix.errors[a], s] = ways
        return own

    @property
    def least_errors(self) -> int:
        return min(self.matrix.errors)

    def name_of(self, algorithm: int) -> str:
        return self.matrix.names[algorithm]


class CountedLaw(Tabled, Law):
    """The law of an error matrix, from an engine's table of counts."""

    def __init__(
        self, matrix: ErrorMatrix, train: int, method: str, engine: str, counts: Counts
    ) -> None:
        super().__init__(matrix, train, method, engine, counts)
        if sum(self._pooled.values()) != self.splits:
            raise AssertionError(f"the {engine} engine did not count every split once")

    def outcomes(self) -> Outcomes:
        return self._pooled

    def outcomes_of(self, algorithm: int) -> Outcomes:
        return self._own.get(algorithm, {})
