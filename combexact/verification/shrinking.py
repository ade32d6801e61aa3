"""Shrinking, as in property-based testing: smaller points to try in place of one that fails."""

from collections.abc import Iterator, Mapping, Sequence

from gmpy2 import mpq

from combexact.verification.parameter_points import ParameterPoint


def smaller(point: ParameterPoint, names: Sequence[str], is_drawn: bool) -> list[ParameterPoint]:
    """Points like this one with less of something, the boldest steps first."""
    found = list(_lowered(point, names))
    if is_drawn and not point.extreme:
        found += [x._replace(seed=x.seed + n) for n in (1, 2, 3) for x in found]
        found += [point._replace(width=x) for x in (point.width // 2, point.width - 1) if x]
    return found


def _lowered(point: ParameterPoint, names: Sequence[str]) -> Iterator[ParameterPoint]:
    values, L = point.values, point.values["L"]

    def changed(changes: Mapping[str, int]) -> ParameterPoint:
        is_balanced = abs(2 * values.get("l", 0) - L) <= 1
        half = {"l": changes["L"] // 2} if is_balanced and "L" in changes else {}
        return point._replace(values={**values, **half, **changes})

    for name in names:
        for value in (0, 1):
            if value < values[name]:
                yield changed({"L": L - values[name] + value, name: value})
                yield changed({name: value})
    for cut in dict.fromkeys(x for x in (*(L >> n for n in range(1, 16)), 3, 2, 1) if 0 < x < L):
        scaled = {x: int(values[x] * mpq(L - cut, L) + mpq(1, 2)) for x in names}
        yield changed({"L": L - cut, **scaled})
        yield changed({"L": L - cut})
        for name in names:
            for less in dict.fromkeys((cut, (cut + 1) // 2)):
                yield changed({"L": L - cut, name: values[name] - less})
        yield changed({"L": L - cut, **{x: max(values[x] - (cut + 1) // 2, 0) for x in names}})
    for name in names:
        for value in dict.fromkeys((values[name] // 2, values[name] - 1)):
            if 1 < value < values[name]:
                yield changed({name: value})
