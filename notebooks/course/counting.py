"""The definitions in plain Python, so that no expected value comes from combexact.

An algorithm is the set of objects on which it errs.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Set
from fractions import Fraction
from itertools import combinations, product
from math import comb

Algorithms = Sequence[Set[int]]


def train_sets(L: int, l: int) -> list[frozenset[int]]:
    return [frozenset(train) for train in combinations(range(L), l)]


def mean(L: int, l: int, value: Callable[[Set[int]], Fraction | int]) -> Fraction:
    """The mean of a function of the train set, or the probability of a condition on it."""
    return Fraction(sum(map(value, train_sets(L, l))), comb(L, l))


def chosen(algorithms: Algorithms, train: Set[int], optimistic: bool = False) -> int:
    """The first algorithm with the fewest train errors, and of those the most errors in all."""
    sign = 1 if optimistic else -1
    ranks = [(len(errors & train), sign * len(errors)) for errors in algorithms]
    return ranks.index(min(ranks))


def gap(L: int, l: int, errors: int, train_errors: int) -> Fraction:
    """The test error rate minus the train error rate."""
    return Fraction(errors - train_errors, L - l) - Fraction(train_errors, l)


def deviation(algorithms: Algorithms, L: int, train: Set[int]) -> Fraction:
    errors = algorithms[chosen(algorithms, train)]
    return gap(L, len(train), len(errors), len(errors & train))


def overfitting(algorithms: Algorithms, L: int, l: int, eps: Fraction) -> Fraction:
    return mean(L, l, lambda train: deviation(algorithms, L, train) >= eps)


def outcomes(algorithms: Algorithms, L: int, l: int) -> Iterator[tuple[int, Fraction, Fraction]]:
    """(chosen algorithm, its deviation, probability), for samples with too many splits to list.

    Objects on which the same algorithms err are alike, so only how many are taken matters.
    """
    kinds = Counter(tuple(i in errors for errors in algorithms) for i in range(L))
    easy = kinds.pop((False,) * len(algorithms), 0)
    # The ways to take so many objects, with so many errors of each algorithm.
    ways = Counter({(0, (0,) * len(algorithms)): 1})
    for kind, size in kinds.items():
        before, ways = ways, Counter()
        for ((taken, errors), count), more in product(before.items(), range(size + 1)):
            if taken + more <= l:
                grown = tuple(s + more * errs for s, errs in zip(errors, kind, strict=True))
                ways[taken + more, grown] += count * comb(size, more)
    splits = comb(L, l)
    fillings = [comb(easy, l - taken) for taken in range(min(l, L - easy) + 1)]
    for (taken, errors), count in ways.items():
        a = min(range(len(algorithms)), key=lambda a: (errors[a], -len(algorithms[a])))
        probability = Fraction(count * fillings[taken], splits)
        yield a, gap(L, l, len(algorithms[a]), errors[a]), probability


def overfitting_by_kinds(algorithms: Algorithms, L: int, l: int, eps: Fraction) -> Fraction:
    return sum(p for _, excess, p in outcomes(algorithms, L, l) if excess >= eps)


def pair(m0: int, m1: int, m2: int) -> Algorithms:
    """The m1 objects come first, then the m2, then the m0."""
    both = set(range(m1 + m2, m1 + m2 + m0))
    return [both | set(range(m1)), both | set(range(m1, m1 + m2))]


def chain(D: int, m: int = 0) -> Algorithms:
    return [{*range(d), *range(D, D + m)} for d in range(D + 1)]


def neighborhood(D: int) -> Algorithms:
    return [set(), *({i} for i in range(D))]


def sizes(largest: int = 7) -> Iterator[tuple[int, int]]:
    """Every L up to the largest, with every train size."""
    return ((L, l) for L in range(2, largest + 1) for l in range(1, L))
