"""What one would write without combexact: pure Python, SciPy's floats and sympy.stats.

A matrix is a list of masks, one for each algorithm, whose bit i is its error on object i. Counts
map (algorithm, train errors) to a number of splits under the pessimistic method.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations, pairwise
from math import comb
from operator import add, le, mul

import numpy as np

Counts = dict[tuple[int, int], int]


def _by_preference(masks: Sequence[int]) -> list[int]:
    return sorted(range(len(masks)), key=lambda a: (-masks[a].bit_count(), a))


def every_split(masks: Sequence[int], L: int, l: int) -> Counts:
    """Visit each train set as a bit mask."""
    preferred = [(a, masks[a]) for a in _by_preference(masks)]
    counts: Counter[tuple[int, int]] = Counter()
    for train in map(sum, combinations([2**i for i in range(L)], l)):
        outcome = (-1, L + 1)
        for a, mask in preferred:
            if (errors := (mask & train).bit_count()) < outcome[1]:
                outcome = (a, errors)
        counts[outcome] += 1
    return dict(counts)


def rival_by_rival(masks: Sequence[int], L: int, l: int) -> Counts:
    """For each winner, follow how many train errors each rival lacks, over blocks of equal rows."""
    order = [a for a in _by_preference(masks) if masks.index(masks[a]) == a]
    rows = Counter(tuple(masks[a] >> i & 1 for a in order) for i in range(L))
    easy, noisy = rows.pop((0,) * len(order), 0), rows.pop((1,) * len(order), 0)
    counts: Counter[tuple[int, int]] = Counter()
    for place, winner in enumerate(order):
        # The winner's errors come first, so a rival that lacks nothing afterwards is settled.
        blocks = sorted(rows, key=lambda row: (-row[place], -sum(e != row[place] for e in row)))
        supply = [(masks[a] & ~masks[winner]).bit_count() for a in order]
        slot, errors = rows.total() + 1, masks[winner].bit_count() - noisy + 1
        # Each value packs the ways by the winner's train errors and its other train objects.
        states = {tuple(int(rival < place) for rival in range(len(order))): 1}
        for row in blocks:
            change, size = [row[place] - e for e in row], rows[row]
            supply = [n + size * min(step, 0) for n, step in zip(supply, change, strict=True)]
            following: dict[tuple[int, ...], int] = defaultdict(int)
            for lacks, ways in states.items():
                for taken in range(size + 1):
                    if all(map(le, lacks, supply)):
                        shift = taken * slot * (1 if row[place] else errors)
                        following[lacks] += ways * comb(size, taken) << shift
                    lacks = tuple([n if n > 0 else 0 for n in map(add, lacks, change)])
            states = following
        packed = sum(ways for lacks, ways in states.items() if not any(lacks))
        for index in range(packed.bit_length() // slot + 1):
            others, s = divmod(index, errors)
            ways, rest = packed >> index * slot & 2**slot - 1, l - others - s
            for x in range(min(noisy, rest) + 1 if ways else 0):
                counts[winner, s + x] += ways * comb(noisy, x) * comb(easy, rest - x)
    return dict(+counts)


def lattice_paths(masks: Sequence[int], L: int, l: int) -> Counts:
    """Threshold rules, where neighbors differ on one object and each object flips once."""
    rank = {a: place for place, a in enumerate(_by_preference(masks))}

    def side(line: Sequence[int]) -> list[list[int]]:
        """Ways by the winner's train errors on this side, then by its other train objects."""
        table = [[1]]
        for previous, rival in pairwise(line):
            if masks[rival] > masks[previous]:
                table = [list(map(add, [*row, 0], [0, *row])) for row in table]
            else:
                blank = [0] * len(table[0])
                pairs = zip([*table, blank], [blank, *table], strict=True)
                table = [list(map(add, row, above)) for row, above in pairs]
            for e, row in enumerate(table):
                behind = min(e + (rank[rival] < rank[line[0]]), len(row))
                row[:behind] = [0] * behind
            while len(table) > 1 and not any(table[-1]):
                table.pop()
        return table

    counts: Counter[tuple[int, int]] = Counter()
    for winner in range(L + 1):
        left, right = side(range(winner, -1, -1)), side(range(winner, L + 1))
        for e, near in enumerate(left):
            for f, far in enumerate(right[: max(l - e + 1, 0)]):
                rest = l - e - f
                skipped = max(rest - len(far) + 1, 0)
                if rest >= skipped:
                    counts[winner, e + f] += sum(
                        map(mul, near[skipped:], far[rest - skipped :: -1])
                    )
    return dict(+counts)


def monotone_chain_scipy(L: int, l: int, m: int, eps: Fraction) -> float:
    """Q of a monotone chain with D >= k, in floating point."""
    from scipy.special import gammaln
    from scipy.stats import hypergeom

    k = L - l
    d = np.arange(k + 1)
    chosen = l * np.exp(gammaln(L - d) - gammaln(k - d + 1) + gammaln(k + 1) - gammaln(L + 1))
    tops = l * ((m + d) * eps.denominator - eps.numerator * k) // (L * eps.denominator)
    # SciPy gives nan where the chain has fewer than m objects left.
    return float(np.nansum(chosen * hypergeom.cdf(tops, L - d - 1, m, l - 1)))


def monotone_chain_sympy(L: int, l: int, m: int, eps: Fraction) -> Fraction:
    """The same exactly, from the hypergeometric densities of sympy.stats."""
    from sympy.core.cache import clear_cache
    from sympy.stats import Hypergeometric, density

    clear_cache()
    k, total = L - l, Fraction(0)
    for d in range(k + 1):
        chances = density(Hypergeometric("s", L - d - 1, m, l - 1)).dict
        below = sum(p for s, p in chances.items() if int(s) * L <= l * (m + d - eps * k))
        total += Fraction(str(below)) * Fraction(comb(L - d - 1, l - 1), comb(L, l))
    return total
