"""The law: how many splits choose each algorithm with each number of train errors.

Every question about overfitting is a few lines over that table.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cached_property

from gmpy2 import mpq

from combexact import display
from combexact.errors import InputError
from combexact.exact.counts import C
from combexact.exact.rational import (
    Exact,
    NumberLike,
    Rational,
    exact,
    integer,
    latex_with_decimal,
    result,
)
from combexact.model.matrix import ErrorMatrix
from combexact.model.per_algorithm import PerAlgorithm
from combexact.model.tail import Tail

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


class Law(ABC):
    """The exact distribution, over all splits, of what a method picks and how it errs."""

    def __init__(self, objects: int, train: int, algorithms: int, method: str, engine: str) -> None:
        self.objects, self.train, self.test = objects, train, objects - train
        self.algorithms, self.method, self.engine = algorithms, method, engine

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

    def deviation(self, errors: int, train_errors: int) -> Exact:
        """The test error rate minus the train error rate."""
        return mpq(errors * self.train - train_errors * self.objects, self.train * self.test)

    @cached_property
    def deviations(self) -> Tail:
        return self._tail(self.deviation)

    @cached_property
    def test_error_rates(self) -> Tail:
        return self._tail(lambda n, s: mpq(n - s, self.test))

    def overfitting(self, eps: NumberLike, strict: bool = False) -> Rational:
        """Q: the probability that the deviation is at least `eps`, or above it if `strict`."""
        return self._beyond(self.deviation, eps, strict, self.outcomes())

    def risk(self, eps: NumberLike, strict: bool = False) -> Rational:
        """R: the same for the test error rate."""
        return self._beyond(lambda n, s: mpq(n - s, self.test), eps, strict, self.outcomes())

    def steps(self) -> list[tuple[Rational, Rational]]:
        """Q as a step function: rising pairs (e, q), with Q = q for the previous e < eps <= e.

        Beyond the last e, Q is 0.
        """
        tail = self.deviations
        return [(result(e), result(q)) for e, q in zip(tail.values, tail.above, strict=False)]

    def quantile(self, eta: NumberLike) -> Rational:
        """The smallest deviation that is exceeded with probability at most `eta`."""
        level = exact(eta)
        if not 0 <= level <= 1:
            raise InputError(f"eta is a probability, from 0 to 1; got {level}")
        return result(self.deviations.quantile(level))

    def choice(self) -> PerAlgorithm:
        """Each algorithm's probability of being chosen, in column order."""
        return self._each(lambda outcomes: self._mean(lambda n, s: 1, outcomes))

    def shares(self, eps: NumberLike, strict: bool = False) -> PerAlgorithm:
        """For each algorithm, the probability that it is chosen and overfits. They add up to Q."""
        threshold = result(exact(eps))
        return self._each(lambda own: self._beyond(self.deviation, threshold, strict, own))

    def ccv(self) -> Rational:
        """Complete cross-validation: the mean test error rate."""
        return self._mean(lambda n, s: n - s, self.outcomes()) / Rational(self.test)  # type: ignore[return-value]

    def mean_deviation(self) -> Rational:
        return self._mean(self.deviation, self.outcomes())

    def incorrectness(self) -> Rational:
        """The incorrectness degree σ: the largest train error rate on any split."""
        return result(mpq(max(s for (_, s), ways in self.outcomes().items() if ways), self.train))

    def _each(self, question: Callable[[Outcomes], Rational]) -> PerAlgorithm:
        return PerAlgorithm(self.algorithms, lambda a: question(self.outcomes_of(a)), self.name_of)

    def _mean(self, value: Callable[[int, int], Exact], outcomes: Outcomes) -> Rational:
        total = sum(value(n, s) * ways for (n, s), ways in outcomes.items())
        return result(mpq(total) / self.splits)

    def _beyond(
        self, value: Callable[[int, int], Exact], eps: NumberLike, strict: bool, outcomes: Outcomes
    ) -> Rational:
        threshold = exact(eps)
        if strict:
            return self._mean(lambda n, s: int(value(n, s) > threshold), outcomes)
        return self._mean(lambda n, s: int(value(n, s) >= threshold), outcomes)

    def _tail(self, value: Callable[[int, int], Exact]) -> Tail:
        weighted = ((value(n, s), ways) for (n, s), ways in self.outcomes().items())
        return Tail.of(weighted, mpq(1, self.splits))

    def __repr__(self) -> str:
        return (
            f"<Law: {self.objects} objects, {self.train} for training, {self.method} method, "
            f"{self.engine} engine>"
        )

    def _repr_html_(self) -> str:
        numbers = {
            "objects": self.objects,
            "train size": self.train,
            "algorithms": self.algorithms,
            "splits": self.splits,
            "CCV": self.ccv(),
            "mean deviation": self.mean_deviation(),
        }
        rows = [(label, display.math(latex_with_decimal(x))) for label, x in numbers.items()]
        return display.table([("method", self.method), ("engine", self.engine), *rows])


class CountedLaw(Law):
    """The law of an error matrix, from an engine's table of counts."""

    def __init__(
        self, matrix: ErrorMatrix, train: int, method: str, engine: str, counts: Counts
    ) -> None:
        super().__init__(matrix.objects, train, matrix.algorithms, method, engine)
        self.matrix = matrix
        self.counts = {key: ways for key, ways in counts.items() if ways}
        self._own: dict[int, dict[tuple[int, int], Exact]] = defaultdict(dict)
        self._pooled: dict[tuple[int, int], Exact] = defaultdict(int)
        for (a, s), ways in self.counts.items():
            self._own[a][matrix.errors[a], s] = ways
            self._pooled[matrix.errors[a], s] += ways
        if sum(self._pooled.values()) != self.splits:
            raise AssertionError(f"the {engine} engine did not count every split once")

    def outcomes(self) -> Outcomes:
        return self._pooled

    def outcomes_of(self, algorithm: int) -> Outcomes:
        return self._own.get(algorithm, {})

    def name_of(self, algorithm: int) -> str:
        return self.matrix.names[algorithm]
