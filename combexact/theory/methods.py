"""Learning methods: which algorithm is picked on a given split.

`RULES` states each method for the fast engines and the proofs. `METHODS` is a plain reading of the
same definitions, by which the reference engine checks them.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from combexact.errors import unknown
from combexact.syntax.plain import read_plain
from combexact.syntax.tree import free_names
from combexact.syntax.values import value_of, whole


class Rule(NamedTuple):
    """The least `score` wins, then the least `tie`, then the lowest index, or all if `shared`.

    Both are formulas in an algorithm's errors n; a score also rises linearly with train errors s.
    """

    score: str = "s"
    tie: str = "0"
    shared: bool = False

    @lru_cache(maxsize=2**14)  # noqa: B019
    def standing(self, n: int, L: int, l: int) -> tuple[int, int, int]:
        """(handicap, *rank), such that algorithms are ordered by (s + handicap, *rank)."""
        if L and free_names(read_plain(f"{self.score} + {self.tie}")).isdisjoint("Ll"):
            return self.standing(n, 0, 0)

        def value(formula: str, s: int) -> int:
            return whole(value_of(read_plain(formula), {"n": n, "s": s, "L": L, "l": l}), "a score")

        start = value(self.score, 0)
        return *divmod(start, value(self.score, 1) - start), value(self.tie, 0)


RULES: Mapping[str, Rule] = {
    "pessimistic": Rule(tie="-n"),
    "optimistic": Rule(tie="n"),
    "first": Rule(),
    "randomized": Rule(shared=True),
    "max-deviation": Rule(score="s*L - n*l"),
}


class Split(NamedTuple):
    """What a method may look at."""

    train: frozenset[int]
    k: int
    train_errors: Sequence[int]
    errors: Sequence[int]


@dataclass(frozen=True)
class Method:
    """`pick` gives the algorithms among which the method chooses with equal probability."""

    name: str
    pick: Callable[[Split], list[int]]


def _minimizers(split: Split) -> list[int]:
    fewest = min(split.train_errors)
    return [a for a, s in enumerate(split.train_errors) if s == fewest]


# Python's min and max return the first of equals, which is the lowest index.
def _pessimistic(split: Split) -> list[int]:
    return [max(_minimizers(split), key=split.errors.__getitem__)]


def _optimistic(split: Split) -> list[int]:
    return [min(_minimizers(split), key=split.errors.__getitem__)]


def _first(split: Split) -> list[int]:
    return _minimizers(split)[:1]


def _max_deviation(split: Split) -> list[int]:
    l, k = len(split.train), split.k
    # The deviation (n - s)/k - s/l, times l*k.
    scaled = [(n - s) * l - s * k for n, s in zip(split.errors, split.train_errors, strict=True)]
    return [scaled.index(max(scaled))]


METHODS: Mapping[str, Method] = {
    method.name: method
    for method in (
        Method("pessimistic", _pessimistic),
        Method("optimistic", _optimistic),
        Method("first", _first),
        Method("randomized", _minimizers),
        Method("max-deviation", _max_deviation),
    )
}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise unknown("method", str(name), METHODS)
    return METHODS[name]


def method_symbol(method: str) -> str:
    """The method's name as a formula can have it, as in Q_max_deviation."""
    return method.replace("-", "_")


def _worst(split: Split) -> list[int]:
    return [split.train_errors.index(max(split.train_errors))]


def _arbitrary(split: Split) -> list[int]:
    return [crc32(str(sorted(split.train)).encode()) // 7 % len(split.errors)]


# A claim may also name two methods that minimize nothing, to speak of any method.
CLAIM_METHODS: Mapping[str, Method] = {
    **METHODS,
    "worst": Method("worst", _worst),
    "arbitrary": Method("arbitrary", _arbitrary),
}
