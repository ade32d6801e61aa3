"""Algorithms that are vectors, counted and found by index without listing them."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import prod

from combexact.exact.counts import C

Vector = tuple[int, ...]


@lru_cache(maxsize=100_000)
def compositions(total: int, length: int, highest: int) -> int:
    """How many vectors of this length, with entries from 0 to `highest`, add up to `total`.

    >>> compositions(3, 2, 2)
    2
    """
    if length == 0 or not 0 <= total <= length * highest:
        return int(total == 0)
    if highest == 1:
        return int(C(length, total))
    # Inclusion and exclusion over the entries that exceed `highest`.
    return sum(
        (-1) ** j * int(C(length, j) * C(total - j * (highest + 1) + length - 1, length - 1))
        for j in range(total // (highest + 1) + 1)
    )


def _composition(rank: int, total: int, length: int, highest: int) -> Vector:
    entries = []
    for left in reversed(range(length)):
        entry = min(highest, total)
        while rank >= (skipped := compositions(total - entry, left, highest)):
            rank, entry = rank - skipped, entry - 1
        entries.append(entry)
        total -= entry
    return tuple(entries)


@dataclass(frozen=True)
class Layers:
    """An algorithm of layer t is one vector of each (length, highest entry), each adding up to t.

    Lower layers come first, and within a layer the larger leading entries.

    >>> layers = Layers(range(2), ((2, 1),))
    >>> [layers.algorithm(a) for a in range(layers.size)]
    [(0, ((0, 0),)), (1, ((1, 0),)), (1, ((0, 1),))]
    """

    totals: range
    shapes: tuple[tuple[int, int], ...]

    @cached_property
    def sizes(self) -> dict[int, int]:
        top = min(length * highest for length, highest in self.shapes)
        totals = range(max(self.totals.start, 0), min(self.totals.stop, top + 1))
        return {t: prod(compositions(t, *shape) for shape in self.shapes) for t in totals}

    @property
    def size(self) -> int:
        return sum(self.sizes.values())

    def algorithm(self, index: int) -> tuple[int, tuple[Vector, ...]]:
        """The layer and the vectors of the algorithm with this index."""
        for layer, size in self.sizes.items():
            if index < size:
                vectors: list[Vector] = []
                for shape in reversed(self.shapes):
                    index, rank = divmod(index, compositions(layer, *shape))
                    vectors.insert(0, _composition(rank, layer, *shape))
                return layer, tuple(vectors)
            index -= size
        raise IndexError(index)
