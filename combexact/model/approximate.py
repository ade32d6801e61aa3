"""What enclosed and estimated laws share: a table of weights that is only near the true one."""

from collections.abc import Callable

from gmpy2 import mpq

from combexact.documents.blocks import Block, Facts
from combexact.documents.shown import Shown
from combexact.exact.rational import Exact, NumberLike, exact
from combexact.model.law import Counts, Tabled
from combexact.model.matrix import ErrorMatrix
from combexact.model.tail import Tail
from combexact.theory.measures import Functional, values

# A function of the chosen algorithm's errors on all objects, and of its train errors.
Weight = Callable[[int, int], Exact]


def possible_train_errors(errors: int, L: int, l: int) -> range:
    return range(max(errors - (L - l), 0), min(errors, l) + 1)


def extremes(matrix: ErrorMatrix, l: int, value: Weight) -> tuple[mpq, mpq]:
    """The least and the most that a linear function gives for any algorithm on any split."""
    spans = {n: possible_train_errors(n, matrix.objects, l) for n in matrix.errors}
    ends = [exact(value(n, span[end])) for n, span in spans.items() for end in (0, -1)]
    return min(ends), max(ends)


class ApproximateLaw(Tabled, Shown):
    """`weights` over `scale` stand for the probabilities of (algorithm, train errors)."""

    def __init__(
        self, matrix: ErrorMatrix, train: int, method: str, engine: str, weights: Counts, scale: int
    ) -> None:
        super().__init__(matrix, train, method, engine, weights)
        self._scale = scale

    def _facts(self, gives: str, ccv: object, mean_deviation: object) -> list[Block]:
        facts = [("method", self.method), ("engine", f"{self.engine}: {gives}")]
        facts += [("objects", str(self.objects)), ("train size", str(self.train))]
        return [Facts([*facts, ("CCV", str(ccv)), ("mean deviation", str(mean_deviation))])]

    def _value(self, of: str) -> Weight:
        measure, offset = self._measure(of)
        value = values(measure, self.objects, self.train)
        return lambda n, s: value(n, s) - offset

    def _beyond(self, eps: NumberLike, of: str, strict: bool) -> Weight:
        measure, offset = self._measure(of)
        functional = Functional(measure, ">" if strict else ">=")
        return functional.weight(self.objects, self.train, exact(eps) + offset)

    def _total(self, weight: Weight) -> mpq:
        return exact(sum(weight(*key) * ways for key, ways in self._pooled.items())) / self._scale

    def _totals(self, weight: Weight) -> list[mpq]:
        """The part of the total that each algorithm has."""
        totals = [mpq(0)] * self.algorithms
        for (a, s), ways in self.counts.items():
            totals[a] += ways * weight(self.matrix.errors[a], s)
        return [total / self._scale for total in totals]

    def _tail(self, value: Weight) -> Tail:
        weighted = ((value(*key), ways) for key, ways in self._pooled.items())
        return Tail.of(weighted, mpq(1, self._scale))

    def _quantile(self, value: Weight, level: Exact) -> Exact:
        """The least possible value that the table exceeds with at most this probability."""
        tail, (least, most) = self._tail(value), extremes(self.matrix, self.train, value)
        return most if level < 0 else least if level >= tail.above[0] else tail.quantile(level)
