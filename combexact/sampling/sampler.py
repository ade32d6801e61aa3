"""Points that meet hypotheses: drawn at random from what they allow, or listed around a center."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count, cycle, islice, zip_longest
from random import Random

from gmpy2 import mpq

from combexact.algebra.intervals import FAR
from combexact.budget import tick
from combexact.errors import TooLarge, Undecided, Undefined
from combexact.exact.rational import Exact
from combexact.formulas.evaluate import evaluate
from combexact.sampling.ranges import Ranges
from combexact.syntax.tree import Node

Point = Mapping[str, Exact]
# Gives the value that a draw aims at for a name, from the range that is left for it.
Aim = Callable[[str, range], int]

# How many candidates are tried for each point that is to meet the hypotheses.
_CANDIDATES = 30
_SIMPLE_REALS = (2, -1, mpq(1, 2), 3, 0, 1, mpq(1, 3), mpq(2, 3), -2, mpq(-3, 2), mpq(7, 5))
_DENOMINATORS = (1, 3, 7, 7, 29)


@dataclass(frozen=True)
class Sampler:
    """The names are integers, but for the `real` ones."""

    names: Sequence[str]
    given: Sequence[Node]
    real: Collection[str] = ()

    def allows(self, point: Point) -> bool:
        tick()
        try:
            return all(evaluate(node, point) for node in self.given)
        except (Undefined, Undecided, TooLarge):
            return False

    def around(self, center: Point, wanted: int) -> Iterator[Point]:
        """The center, and then all the points at each distance from it in turn."""

        def value(name: str, rank: int) -> Exact:
            if name in self.real and rank <= len(_SIMPLE_REALS):
                return _SIMPLE_REALS[rank - 1]
            step = (rank + 1) // 2 if rank % 2 else -rank // 2
            return center[name] + (mpq(step, 7) if name in self.real else step)

        shares = (_shares(distance, self.names) for distance in (count() if self.names else [0]))
        points = (
            {**center, **{name: value(name, rank) for name, rank in ranks.items() if rank}}
            for ranks in chain.from_iterable(shares)
        )
        return islice(filter(self.allows, islice(points, wanted * _CANDIDATES)), wanted)

    def along(self, start: Point, names: Iterable[str], steps: Iterable[int]) -> Iterator[Point]:
        """The start with these names raised by each of the steps."""
        points = ({**start, **{name: start[name] + step for name in names}} for step in steps)
        return filter(self.allows, points)

    def scattered(
        self, center: Point, wanted: int, farthest: int = FAR, *, may_draw: bool = True
    ) -> Iterator[Point]:
        """Seeded points, farther and farther from the center and mostly above it.

        They are a random walk that moves each name in turn. Where it cannot, as on an equation, the
        point is drawn, which costs as much as a hundred steps.
        """
        random, here, reach = Random(0), center, min(5, farthest)
        integers = [name for name in self.names if name not in self.real]
        ranges = Ranges(integers, self.given, {}, signed=integers)

        def guess(name: str) -> Exact:
            step = random.randint(-reach // 4, reach)
            scale = mpq(1, random.choice(_DENOMINATORS)) if name in self.real else 1
            return center[name] + scale * step

        def moved(name: str) -> Point:
            chosen = (x for x in self.names if x == name or random.getrandbits(1))
            return {**here, **{x: guess(x) for x in chosen}}

        for number, name in zip(range(wanted), cycle(self.names)):
            steps = (moved(name) for _ in range(_CANDIDATES))
            found = next((x for x in steps if x[name] != here[name] and self.allows(x)), None)
            if found is None and may_draw:
                scope = {x: value for x, value in here.items() if x not in integers}
                size = reach + max((abs(int(x)) for x in center.values()), default=0)
                tries = iter(range(_CANDIDATES))
                with suppress(TooLarge):
                    found = drawn(ranges, scope, size, lambda x, _: int(guess(x)), tries)
            if found is not None and self.allows(found):
                yield (here := found)
            # The hypotheses may hold only far away.
            reach = min(reach + (number % 2 if here is found else 8), farthest)


def drawn(
    ranges: Ranges, scope: Point, size: int, aim: Aim, tries: Iterator[object]
) -> Point | None:
    """A point with each name in turn as near to its aim as it can be. Each value takes a try."""

    def nearest_first(name: str, span: range, is_bounded: bool) -> Iterator[int]:
        if span:
            start = min(max(aim(name, span), span.start), span.stop - 1)
            pairs = zip_longest(range(start, span.stop), range(start - 1, span.start - 1, -1))
            values = (x for x in chain.from_iterable(pairs) if x is not None)
            yield from (value for value, _ in zip(values, tries, strict=False))

    found = next(ranges.some(scope, size, nearest_first), None)
    return None if found is None else {**scope, **found}


def _shares(total: int, names: Sequence[str]) -> Iterator[dict[str, int]]:
    """The ways to share a total among the names, the last name's largest share first."""
    if len(names) < 2:
        yield dict.fromkeys(names, total)
        return
    for last in range(total, -1, -1):
        yield from (rest | {names[-1]: last} for rest in _shares(total - last, names[:-1]))
