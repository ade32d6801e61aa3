"""Learning methods: which algorithm is picked on a given split."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from combexact.errors import unknown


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
