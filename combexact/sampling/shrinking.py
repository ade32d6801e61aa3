"""Shrinking a point that fails, as in the QuickCheck library of Claessen and Hughes."""

from collections.abc import Callable, Iterator, Mapping

from gmpy2 import mpq

from combexact.sampling.sampler import Point

Integers = Mapping[str, int]


def shrunk(point: Point, origin: Point, fails: Callable[[Point], bool]) -> Point:
    """A point that fails too, with the integers that the origin names nearer to their values there.

    No point is tried twice, and the last one that failed is the result.

    >>> shrunk({"m": 500, "n": 70}, {"m": 0, "n": 0}, lambda x: x["m"] > x["n"] > 12)
    {'m': 14, 'n': 13}
    """
    signs = {name: 1 if point[name] > origin[name] else -1 for name in origin}
    distances: Integers = {name: abs(int(point[name] - origin[name])) for name in origin}
    tried, stride = set(), max(distances.values(), default=0)

    def at(distances: Integers) -> Point:
        return {**point, **{x: origin[x] + signs[x] * n for x, n in distances.items()}}

    def is_new_failure(candidate: Integers) -> bool:
        if min(key := tuple(candidate.values())) < 0 or key in tried:
            return False
        tried.add(key)
        return fails(at(candidate))

    while any(distances.values()):
        if not (found := next(filter(is_new_failure, _smaller(distances, stride)), None)):
            break
        distances, stride = found, max(distances[x] - found[x] for x in found)
    return at(distances)


def _smaller(values: Integers, stride: int) -> Iterator[Integers]:
    """Steps like the last one come first. The largest value may be a size that the others share."""
    size = max(values, key=values.__getitem__)
    most, others = values[size], [name for name in values if name != size and values[name]]
    for name in others:
        for value in range(min(values[name], 2)):
            yield {**values, size: most - values[name] + value, name: value}
            yield {**values, name: value}
    for cut in sorted((*_halves(most), 3, 2, 1), key=lambda cut: cut > 2 * stride):
        yield {x: int(n * mpq(most - cut, most) + mpq(1, 2)) for x, n in values.items()}
        less = {**values, size: most - cut}
        yield less
        for name in others:
            yield from ({**less, name: values[name] - x} for x in (cut, (cut + 1) // 2))
        yield {**less, **{x: max(values[x] - (cut + 1) // 2, 0) for x in others}}
    for name in others:
        yield from ({**values, name: values[name] - cut} for cut in _halves(values[name]))


def _halves(value: int) -> Iterator[int]:
    return (value >> n for n in range(1, value.bit_length()))
