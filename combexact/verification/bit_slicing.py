"""An exact count from a wide matrix by bit slicing: every split, and all the algorithms at once.

A set of contestants is one integer, so a split costs a few operations however many there are.
Knuth, "The Art of Computer Programming", section 7.1.3.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from gmpy2 import mpq

from combexact.engines.contest import contest
from combexact.exact.counts import C
from combexact.exact.rational import Exact
from combexact.model.law import Counts
from combexact.model.matrix import ErrorMatrix


def work(matrix: ErrorMatrix, l: int) -> int:
    """Of the visits to every train set and to its beginnings."""
    L, size = matrix.objects, matrix.algorithms
    return 50 + (2 + L // 8) * size + int(C(L + 1, l)) * (l + 8) * (4_000 + size) // 16_000


def count(matrix: ErrorMatrix, l: int, method: str, spend: Callable[[int], None]) -> Counts:
    """The number of splits for each (chosen algorithm, its train errors).

    >>> sorted(count(ErrorMatrix([[0, 1], [1, 0], [0, 0]]), 1, "first", lambda _: None).items())
    [((0, 0), 2), ((1, 0), 1)]
    """
    spend(work(matrix, l))
    rules, L = contest(matrix, l, method), matrix.objects
    columns = (f"{mask:0{L}b}" for mask in reversed(rules.matrix.masks))
    rows = [int("".join(row), 2) for row in zip(*columns, strict=True)]
    # Item s has the contestants whose score is at most s. Nobody wins with more than l.
    start = [sum(1 << c for c, x in enumerate(rules.handicaps) if x <= s) for s in range(l + 1)]
    wins, waiting = Counter[tuple[int, int]](), [(0, l, start)]
    while waiting:
        first, missing, within = waiting.pop()
        if not missing:
            leaders = within[score := within.count(0)]
            wins[score, leaders if rules.shared else leaders & -leaders] += 1
            continue
        steps = list(zip([0, *within], within, strict=False))
        for i in range(first, L - missing + 1):
            right = ~rows[i]
            waiting.append((i + 1, missing - 1, [below | at & right for below, at in steps]))
    counts: dict[tuple[int, int], Exact] = defaultdict(int)
    for (score, leaders), ways in wins.items():
        spend(2 * leaders.bit_count())
        tied = [(a, score - rules.handicaps[c]) for c in _places(leaders) for a in rules.winners(c)]
        for key in tied:
            counts[key] += mpq(ways, len(tied)) if tied[1:] else ways
    return counts


def _places(contestants: int) -> Iterator[int]:
    """In a step for each member, since the sets are long and sparse."""
    while contestants:
        yield (place := contestants.bit_length() - 1)
        contestants ^= 1 << place
