"""Points at which to evaluate a claim, the simplest first."""

from collections.abc import Iterator, Sequence
from itertools import count
from random import Random

from gmpy2 import mpq

from combexact.exact.rational import Exact
from combexact.kernel.identities.proposition import Point

_REAL_VALUES = [
    mpq(x) for x in ("2", "-1", "1/2", "3", "0", "1", "1/3", "2/3", "-2", "-3/2", "7/5")
]


def around(center: Point, names: Sequence[str], real: frozenset[str]) -> Iterator[Point]:
    """The center, then ever more distant points that differ from it in these names."""

    def value(name: str, rank: int) -> Exact:
        if name in real and rank <= len(_REAL_VALUES):
            return _plain(_REAL_VALUES[rank - 1])
        step = (rank + 1) // 2 if rank % 2 else -rank // 2
        return center[name] + (mpq(step, 7) if name in real else step)

    for distance in count() if names else [0]:
        for ranks in _shares(distance, names):
            yield {**center, **{name: value(name, rank) for name, rank in ranks.items() if rank}}


def _shares(total: int, names: Sequence[str]) -> Iterator[dict[str, int]]:
    """The ways to share a total among the names, the last name's largest share first."""
    if len(names) < 2:
        yield dict.fromkeys(names, total)
        return
    for last in range(total, -1, -1):
        yield from (rest | {names[-1]: last} for rest in _shares(total - last, names[:-1]))


def scattered(center: Point, names: Sequence[str], real: frozenset[str]) -> Iterator[Point]:
    """Seeded random points, farther and farther from the center."""
    generator = Random(0)
    for number in count():
        reach = 5 + number // 4
        steps = {x: generator.randint(-reach // 4, reach) for x in names}
        moves = {x: mpq(step, 7) if x in real else step for x, step in steps.items()}
        yield {**center, **{x: center[x] + move for x, move in moves.items()}}


def _plain(value: Exact) -> Exact:
    return int(value) if value.denominator == 1 else value
