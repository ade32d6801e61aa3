"""The upper tail of a finite distribution, as a step function."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from combexact.exact.rational import Exact
from combexact.exact.real import Value


@dataclass(frozen=True)
class Tail:
    """`values` rise, and `above[i]` is the probability of `values[i]` or more; the last is 0."""

    values: tuple[Exact, ...]
    above: tuple[Exact, ...]

    @classmethod
    def of(cls, weighted: Iterable[tuple[Exact, Exact]], total: Exact = 1) -> "Tail":
        """From (value, weight) pairs, whose weights become probabilities when times `total`."""
        weights: dict[Exact, Exact] = defaultdict(int)
        for value, weight in weighted:
            weights[value] += weight
        values = sorted(value for value, weight in weights.items() if weight)
        sums = list(accumulate((weights[value] for value in reversed(values)), initial=0))
        return cls(tuple(values), tuple(weight * total for weight in reversed(sums)))

    def at_least(self, threshold: Value) -> Exact:
        return self.above[bisect_left(self.values, threshold)]

    def more_than(self, threshold: Value) -> Exact:
        return self.above[bisect_right(self.values, threshold)]

    def quantile(self, eta: Exact) -> Exact:
        """The smallest value that is exceeded with probability at most `eta`."""
        return next(x for x, p in zip(self.values, self.above[1:], strict=True) if p <= eta)
