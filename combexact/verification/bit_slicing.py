"""An exact count from a matrix by bit slicing: every algorithm, and all the splits at once.

A set of splits is one integer, so an algorithm costs a few operations however many there are.
Knuth, "The Art of Computer Programming", section 7.1.3.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from itertools import combinations
from math import comb
from operator import or_

from gmpy2 import bit_mask, mpq, mpz

from combexact.exact.rational import Exact
from combexact.model.law import Counts
from combexact.model.matrix import ErrorMatrix
from combexact.theory.methods import CLAIM_METHODS, RULES, Split

_REMEMBERED_BITS, _LONGEST_KEPT = 2**24, 2**14
# Some splits, with an algorithm that leads on them and its train errors there.
_Lead = tuple[int, int, int]


def work(matrix: ErrorMatrix, l: int) -> int:
    """Of each algorithm at each score that can win, and of numbering the splits."""
    L, part = matrix.objects, min(l, matrix.objects - l)
    scores = min(part, min(matrix.errors), L - max(matrix.errors)) + 1
    steps = matrix.algorithms * scores * (part + 2) + L * L * (part - 1)
    return 100 + (2 + L // 8) * matrix.algorithms + steps * (2_500 + comb(L, l)) // 40_000


def count(matrix: ErrorMatrix, l: int, method: str) -> Counts:
    """The number of splits for each (chosen algorithm, its train errors).

    >>> sorted(count(ErrorMatrix([[0, 1], [1, 0], [0, 0]]), 1, "first").items())
    [((0, 0), 2), ((1, 0), 1)]
    """
    splits = _splits(matrix.objects, l)
    if method == "arbitrary":
        leads: list[_Lead] = [
            (picked & splits.with_errors(matrix.masks[a], s), a, s)
            for a, picked in _arbitrary_picks(splits, matrix.algorithms).items()
            for s in _possible(matrix.errors[a], matrix.objects, l)
        ]
    else:
        leads = list(_leads(matrix, splits, method))
    splits.forget_long_sets()
    if method not in RULES or not RULES[method].shared:
        return {(a, s): some.bit_count() for some, a, s in leads if some}
    counts: dict[tuple[int, int], Exact] = defaultdict(int)
    for sharers, tied in _by_multiplicity([some for some, _, _ in leads], splits.all).items():
        for some, a, s in leads:
            if ways := (some & tied).bit_count():
                counts[a, s] += mpq(ways, sharers) if sharers > 1 else ways
    return counts


def _leads(matrix: ErrorMatrix, splits: "_Splits", method: str) -> Iterator[_Lead]:
    """From the best score to the worst, each algorithm takes the splits that are still open."""
    masks, left = matrix.masks, splits.all
    is_shared = method in RULES and RULES[method].shared
    ranking, scores = _ranking(matrix.errors, splits.L, splits.l, method)
    for score in scores:
        before = left
        for a, handicap, possible in ranking:
            if (s := score - handicap) in possible and (
                some := (before if is_shared else left) & splits.with_errors(masks[a], s)
            ):
                yield some, a, s
                left &= ~some
        if not left:
            return


@lru_cache(maxsize=2**10)
def _ranking(
    errors: Sequence[int], L: int, l: int, method: str
) -> tuple[list[tuple[int, int, range]], range]:
    """Each algorithm with its handicap and train errors, as ties go; and the scores, best first."""
    rule = RULES["first" if method == "worst" else method]
    standings = {n: rule.standing(n, L, l) for n in {*errors}}
    own = {n: (standings[n][0], _possible(n, L, l)) for n in standings}
    order = sorted(range(len(errors)), key=lambda a: standings[errors[a]][1:])
    ends = [handicap + possible[end] for handicap, possible in own.values() for end in (0, -1)]
    scores = range(min(ends), max(ends) + 1)
    return [(a, *own[errors[a]]) for a in order], scores[:: -1 if method == "worst" else 1]


def _possible(errors: int, L: int, l: int) -> range:
    """The numbers of train errors."""
    return range(max(0, errors - (L - l)), min(errors, l) + 1)


@lru_cache(maxsize=2**8)
def _arbitrary_picks(splits: "_Splits", algorithms: int) -> dict[int, mpz]:
    """The splits on which each algorithm is picked by the method that sees only the train set."""
    picks, unseen = defaultdict[int, mpz](mpz), [0] * algorithms
    for place, train in enumerate(splits.listed()):
        (a,) = CLAIM_METHODS["arbitrary"].pick(Split(train, splits.L - splits.l, unseen, unseen))
        picks[a] = picks[a].bit_set(place)
    return picks


def _by_multiplicity(sets: Sequence[int], everything: int) -> dict[int, int]:
    """The splits by how many of the sets have them, from a binary counter for each split."""
    digits = [0] * len(sets).bit_length()
    for carry in sets:
        for place, digit in enumerate(digits):
            digits[place] = digit ^ carry
            if not (carry := digit & carry):
                break
    groups = {0: everything}
    for place, digit in enumerate(digits):
        ones = {n + (1 << place): x & digit for n, x in groups.items() if x & digit}
        groups = {n: x & ~digit for n, x in groups.items() if x & ~digit} | ones
    return groups


class _Splits:
    """They are numbered by the colexicographic order of the smaller of their two parts."""

    def __init__(self, L: int, l: int) -> None:
        self.L, self.l, self.part = L, l, min(l, L - l)
        self.all, self._holding = bit_mask(comb(L, l)), _holding(L, self.part)
        remembering = lru_cache(max(64, _REMEMBERED_BITS // (comb(L, l) * self.part + 2_000)))
        self._by_overlap = remembering(self._new_by_overlap)
        self.with_errors = remembering(self._with_errors)

    def forget_long_sets(self) -> None:
        if self.all.bit_length() > _LONGEST_KEPT:
            self._by_overlap.cache_clear()
            self.with_errors.cache_clear()

    def listed(self) -> Iterator[frozenset[int]]:
        """The train sets, in order."""
        parts = map(frozenset, reversed([*combinations(reversed(range(self.L)), self.part)]))
        return parts if self.part == self.l else map(frozenset(range(self.L)).difference, parts)

    def _with_errors(self, mask: int, s: int) -> int:
        """Those with s of the mask's objects in the train set."""
        overlap = s if self.part == self.l else mask.bit_count() - s
        return _convolved(*self._halves(mask), overlap)

    def _new_by_overlap(self, mask: int) -> list[int]:
        """Item j has those with j of the mask's objects in the smaller part."""
        if not mask & (mask - 1):
            holding = self._holding[mask.bit_length() - 1] if mask else 0
            return [self.all ^ holding, holding]
        low, high = self._halves(mask)
        return [_convolved(low, high, j) for j in range(min(mask.bit_count(), self.part) + 1)]

    def _halves(self, mask: int) -> tuple[list[int], list[int]]:
        """Cut at the roundest place within the mask, so that similar columns share a half."""
        spread = (mask.bit_length() - 1) ^ max(0, (mask & -mask).bit_length() - 1)
        unit = max(0, spread.bit_length() - 1)
        low = mask & (1 << (mask.bit_length() - 1 >> unit << unit)) - 1 if mask else 0
        return self._by_overlap(low), self._by_overlap(mask ^ low)


_splits = lru_cache(maxsize=2**6)(_Splits)


def _convolved(low: Sequence[int], high: Sequence[int], total: int) -> int:
    shares = range(max(0, total - len(high) + 1), min(total + 1, len(low)))
    return reduce(or_, [low[j] & high[total - j] for j in shares], 0)


@lru_cache(maxsize=2**4)
def _holding(L: int, size: int) -> list[int]:
    """For each object, the subsets of this size that have it. Those that end at t are in a row."""
    sets: list[int] = [bit_mask(comb(t, size - 1)) << comb(t, size) for t in range(L)]
    if size > 1:
        smaller = _holding(L, size - 1)
        for t in range(size - 1, L):
            before, start = bit_mask(comb(t, size - 1)), comb(t, size)
            sets[:t] = [x | (y & before) << start for x, y in zip(sets[:t], smaller, strict=False)]
    return sets
