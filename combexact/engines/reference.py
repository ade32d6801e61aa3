"""The definition: visit every split, and see what the method picks."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from gmpy2 import mpq

from combexact.exact.rational import Exact
from combexact.model.law import Counts
from combexact.model.matrix import ErrorMatrix
from combexact.theory.methods import Method, Split


def splits(matrix: ErrorMatrix, l: int) -> Iterator[Split]:
    """Every way to take l of the objects for training."""
    for objects in combinations(range(matrix.objects), l):
        train = frozenset(objects)
        train_errors = [len(errors & train) for errors in matrix.error_sets]
        yield Split(train, matrix.objects - l, train_errors, matrix.errors)


def count(matrix: ErrorMatrix, l: int, method: Method) -> Counts:
    """The number of splits for each (chosen algorithm, its train errors)."""
    counts: dict[tuple[int, int], Exact] = defaultdict(int)
    for split in splits(matrix, l):
        picked = method.pick(split)
        share = 1 if len(picked) == 1 else mpq(1, len(picked))
        for a in picked:
            counts[a, split.train_errors[a]] += share
    return dict(counts)
