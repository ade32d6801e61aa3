"""The subsets and partitions of the algorithms that a claim is tried on."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from random import Random

from combexact.theory.subsets import Partition, Subset, partition_by

# With more algorithms than these, only extreme and seeded choices are tried.
ALL_SUBSETS_TO, ALL_PARTITIONS_TO = 7, 5
_SEEDED = 4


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
        return [*map(partition_by, _labellings(algorithms))]
    random, everybody = Random(f"partitions {algorithms}"), range(algorithms)
    seeded = ([random.randrange(2 + n) for _ in everybody] for n in range(_SEEDED))
    return list(dict.fromkeys(map(partition_by, [[0] * algorithms, everybody, *seeded])))


def _labellings(algorithms: int) -> Iterator[list[int]]:
    if algorithms == 1:
        yield [0]
        return
    for labels in _labellings(algorithms - 1):
        yield from ([*labels, label] for label in range(max(labels) + 2))
