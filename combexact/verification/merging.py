"""An exact count from a matrix, in plain Python and within a set amount of work.

The objects are dealt out one by one. Algorithms that agree on all the remaining objects are merged
into their leaders, and one that cannot catch up is dropped, so many splits share one state. It uses
no clock, so what it can count is the same on every machine, and it shares no counting with the
engines that confirm its counterexamples.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache

from gmpy2 import mpq, pack, unpack

from combexact.engines.contest import Contest, contest
from combexact.exact.counts import C
from combexact.exact.rational import Exact
from combexact.model.law import Counts
from combexact.model.matrix import ErrorMatrix
from combexact.model.order import members

# For each group: its errors on the remaining objects, its leaders' score, and those leaders.
_State = tuple[tuple[int, int, int], ...]


def count(matrix: ErrorMatrix, l: int, method: str, spend: Callable[[int], None]) -> Counts:
    """The number of splits for each (chosen algorithm, its train errors).

    >>> sorted(count(ErrorMatrix([[0, 1], [1, 0], [0, 0]]), 1, "first", lambda _: None).items())
    [((0, 0), 2), ((1, 0), 1)]
    """
    L = matrix.objects
    spend(50 + L * matrix.algorithms // 4 + L * L // 1000 + L * l * l // 12_000)
    rules = contest(matrix, l, method)
    futures = _futures(rules.matrix)
    # Digit j of a number of ways, in base 2**L, is for the splits with j train objects so far.
    start = tuple(zip(futures, rules.handicaps, (1 << c for c in range(rules.size)), strict=True))
    states: dict[_State, int] = {start: 1}
    for dealt in range(1, rules.disputed + 1):
        spend(sum(4 + L // 32 + len(state) * (2 + rules.size // 2000) for state in states))
        possible = (1 << L * (l + 1)) - (1 << L * max(0, dealt - (L - l)))
        following: dict[_State, int] = defaultdict(int)
        for state, ways in states.items():
            for taken in (0, 1):
                if more := ways << L * taken & possible:
                    following[_after(state, taken, rules.shared)] += more
        states = following
    return _completed(rules, l, states, spend)


@lru_cache(maxsize=2**4)
def _futures(matrix: ErrorMatrix) -> list[int]:
    """The columns on the disputed objects. Nested rows follow one another, so states are few."""
    rows, everybody = _transposed(matrix.masks, matrix.objects), (1 << matrix.algorithms) - 1
    left = sorted(sorted(row for row in rows if 0 < row < everybody), key=int.bit_count)[::-1]
    ordered = [everybody]
    while left:
        ordered.append(left.pop(next((i for i, x in enumerate(left) if not x & ~ordered[-1]), 0)))
    return _transposed(ordered[1:] or [0], matrix.algorithms)


def _transposed(masks: Sequence[int], width: int) -> list[int]:
    cells = "".join([f"{mask:0{width}b}" for mask in reversed(masks)])
    return [int(cells[place::width], 2) for place in reversed(range(width))]


@lru_cache(maxsize=2**15)
def _after(state: _State, taken: int, shared: bool) -> _State:
    groups: dict[int, tuple[int, int]] = {}
    for future, score, leaders in state:
        future, score = future >> 1, score + (future & taken)
        if (rival := groups.get(future)) is None or (score, leaders) < rival:
            groups[future] = score, leaders
        if shared and rival and rival[0] == score:
            groups[future] = score, leaders | rival[1]
    best, _, ahead = min((score, x.bit_count(), x) for x, (score, _) in groups.items())
    return tuple(
        (future, score, leaders)
        for future, (score, leaders) in sorted(groups.items())
        if score - best <= (ahead & ~future).bit_count()
    )


def _completed(
    rules: Contest, l: int, states: dict[_State, int], spend: Callable[[int], None]
) -> Counts:
    """Fill each train set up with objects on which everybody errs, or nobody."""
    L, most = rules.matrix.objects, min(rules.noisy, l)
    pooled: dict[tuple[int, int, int], int] = defaultdict(int)
    for ((_, score, leaders),), ways in states.items():
        tied = members(leaders)
        spend(2 * len(tied))
        size = sum(len(rules.winners(c)) for c in tied)
        for c in tied:
            pooled[c, score - rules.handicaps[c], size] += ways
    spend(len(pooled) * (3 * most + 5 + L * l // 200))
    easy = pack(_binomials(rules.easy, min(rules.easy, l)), L)
    counts: dict[tuple[int, int], Exact] = defaultdict(int)
    for (c, s, size), ways in pooled.items():
        filled = unpack(ways * easy, L)
        for x, noisy in enumerate(_binomials(rules.noisy, most)):
            if l - x < len(filled) and (found := int(filled[l - x] * noisy)):
                for a in rules.winners(c):
                    counts[a, s + x] += found if size == 1 else mpq(found, size)
    return counts


@lru_cache(maxsize=2**8)
def _binomials(n: int, most: int) -> list[int]:
    return [C(n, j) for j in range(most + 1)]
