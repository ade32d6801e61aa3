"""What is asked of the joint law of n and s: the chosen algorithm's errors, and its train errors.

Each question is defined here once, by formulas that give both numbers and closed forms.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple

from gmpy2 import mpq

from combexact.exact.rational import Exact, exact
from combexact.syntax.plain import read_plain
from combexact.syntax.values import value_of


class Measure(NamedTuple):
    """`value` is linear in n and s. It is at least eps just when s is at most `limit`, if any."""

    value: str
    limit: str = ""


DEVIATION = Measure("(n - s)/k - s/l", "l/L*(n - eps*k)")
TEST_ERROR_RATE = Measure("(n - s)/k", "n - eps*k")
TRAIN_ERROR_RATE = Measure("s/l")
ERROR_RATE = Measure("n/L")

# The regret is the error rate, less that of the best algorithm.
MEASURES: Mapping[str, Measure] = {
    "deviation": DEVIATION,
    "test-error-rate": TEST_ERROR_RATE,
    "optimism": Measure("n/L - s/l", "l*(n/L - eps)"),
    "regret": ERROR_RATE,
}


class Functional(NamedTuple):
    """A measure's mean or, with the relation ">=" or ">", the probability that it is beyond eps."""

    measure: Measure
    relation: str = ""

    @property
    def most_train_errors(self) -> str:
        """A formula whose floor is the largest s that meets the relation."""
        return self.measure.limit if self.relation == ">=" else f"ceil({self.measure.limit}) - 1"

    def weight(self, L: int, l: int, eps: Exact = 0) -> Callable[[int, Exact], Exact]:
        """The function of (n, s) whose mean over the splits this is."""
        value = values(self.measure, L, l)
        if self.relation == ">=":
            return lambda n, s: int(value(n, s) >= eps)
        return (lambda n, s: int(value(n, s) > eps)) if self.relation else value


FUNCTIONALS: Mapping[str, Functional] = {
    "Q": Functional(DEVIATION, ">="),
    "Q_strict": Functional(DEVIATION, ">"),
    "R": Functional(TEST_ERROR_RATE, ">="),
    "R_strict": Functional(TEST_ERROR_RATE, ">"),
    "CCV": Functional(TEST_ERROR_RATE),
    "P": Functional(Measure("1")),
}


@lru_cache(maxsize=2**10)
def values(measure: Measure, L: int, l: int) -> Callable[[int, Exact], Exact]:
    """The measure as a function of (n, s).

    >>> print(values(DEVIATION, 10, 5)(3, 1))
    1/5
    """
    value, scale = read_plain(measure.value), L * l * (L - l)

    def scaled(n: int, s: int) -> int:
        return int(scale * exact(value_of(value, {"L": L, "l": l, "k": L - l, "n": n, "s": s})))

    c = scaled(0, 0)
    a, b = scaled(1, 0) - c, scaled(0, 1) - c
    return lambda n, s: mpq(a * n + b * s + c, scale)
