"""Parts of a family: subsets of its algorithms and partitions of them, as values in a formula."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from random import Random

from combexact.errors import Undefined
from combexact.exact.real import Value
from combexact.syntax.values import whole

# With more algorithms than these, only extreme and seeded choices are tried.
ALL_SUBSETS_TO, ALL_PARTITIONS_TO = 7, 5
_SEEDED = 4


class Subset(frozenset[int]):
    """Algorithms by their numbers."""

    def __repr__(self) -> str:
        return "{" + ", ".join(map(str, sorted(self))) + "}"


class Partition(tuple[Subset, ...]):
    """Subsets that hold each algorithm once. G(j) is the j-th, from 1."""

    def __call__(self, number: Value) -> Subset:
        if (j := whole(number, "the number of a part")) not in range(1, len(self) + 1):
            raise Undefined(f"the partition has the parts 1 to {len(self)} here, not {j}")
        return self[j - 1]

    def __repr__(self) -> str:
        return " ".join(map(repr, self))


def as_subset(part: Subset | Value) -> Subset:
    """An algorithm stands for the subset that holds it alone."""
    return part if isinstance(part, Subset) else Subset([whole(part, "an algorithm")])


@lru_cache(maxsize=2**6)
def subsets_of(algorithms: int) -> Sequence[Subset]:
    """Those that are not empty.

    >>> subsets_of(2)
    [{0}, {1}, {0, 1}]
    """
    everybody = range(algorithms)
    if algorithms <= ALL_SUBSETS_TO:
        return [Subset(x) for size in everybody for x in combinations(everybody, size + 1)]
    random = Random(f"subsets {algorithms}")
    sizes = [1, 2, algorithms - 1, *(random.randrange(2, algorithms) for _ in range(_SEEDED))]
    ends = [everybody, everybody[:1], everybody[-1:], everybody[1:], everybody[:-1]]
    return list(dict.fromkeys(map(Subset, [*ends, *(random.sample(everybody, n) for n in sizes)])))


@lru_cache(maxsize=2**6)
def partitions_of(algorithms: int) -> Sequence[Partition]:
    """The parts are in the order of their first algorithms.

    >>> [len(partitions_of(algorithms)) for algorithms in range(1, 6)]
    [1, 2, 5, 15, 52]
    """
    if algorithms <= ALL_PARTITIONS_TO:
        return [*map(_partition, _labellings(algorithms))]
    random, everybody = Random(f"partitions {algorithms}"), range(algorithms)
    seeded = ([random.randrange(2 + n) for _ in everybody] for n in range(_SEEDED))
    return list(dict.fromkeys(map(_partition, [[0] * algorithms, everybody, *seeded])))


def _labellings(algorithms: int) -> Iterator[list[int]]:
    if algorithms == 1:
        yield [0]
        return
    for labels in _labellings(algorithms - 1):
        yield from ([*labels, label] for label in range(max(labels) + 2))


def _partition(labels: Iterable[int]) -> Partition:
    parts: dict[int, list[int]] = {}
    for a, label in enumerate(labels):
        parts.setdefault(label, []).append(a)
    return Partition(map(Subset, parts.values()))
