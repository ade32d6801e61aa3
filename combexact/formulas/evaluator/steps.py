"""Step functions of eps, combined by merging their sorted breakpoints.

A function that is constant throughout its window is that constant, and not a `Steps`.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress
from operator import add, ne
from typing import Any, NamedTuple

from gmpy2 import mpq

from combexact.exact.rational import Exact
from combexact.exact.real import Value

# The place just after a threshold if the flag is set, or else just before it.
Cut = tuple[Exact, bool]
# The thresholds between two cuts.
Window = tuple[Cut, Cut]

MOST_STEPS = 3_000


class Unfit(Exception):
    """This must be left to the ordinary evaluator."""


@dataclass(eq=False, slots=True)
class Steps:
    """`cuts` rise, and each stands between two different `values`."""

    cuts: Sequence[Cut]
    values: Sequence[Any]

    def __call__(self, eps: Value) -> Any:
        def is_before(cut: Cut) -> bool:
            return eps <= cut[0] if cut[1] else eps < cut[0]

        return self.values[bisect_left(self.cuts, True, key=is_before)]


def _steps(cuts: Sequence[Cut], values: Sequence[Any]) -> Any:
    changes = [*map(ne, values, values[1:])]
    if not any(changes):
        return values[0]
    return Steps([*compress(cuts, changes)], [values[0], *compress(values[1:], changes)])


class Ramp(NamedTuple):
    """intercept + slope * eps, within a window."""

    intercept: Exact
    slope: Exact
    window: Window

    def through(self, levels: Sequence[Exact], values: Sequence[Any], inclusive: bool) -> Any:
        """values[i], where i of the rising levels lie below the ramp, or on it if `inclusive`."""
        intercept, slope, (first, last) = self
        if not slope:
            return values[(bisect_right if inclusive else bisect_left)(levels, intercept)]
        cuts = [(mpq(level - intercept, slope), inclusive == (slope < 0)) for level in levels]
        if slope < 0:
            cuts, values = cuts[::-1], values[::-1]
        start, stop = bisect_right(cuts, first), bisect_left(cuts, last)
        return _steps(cuts[start:stop], values[start : stop + 1])

    def floors(self) -> Any:
        low, high = sorted(int((self.intercept + self.slope * x) // 1) for x, _ in self.window)
        if high - low > MOST_STEPS:
            raise Unfit
        return self.through(range(low + 1, high + 1), range(low, high + 1), inclusive=True)

    def signs(self) -> Any:
        return merged(add, self.through([0], [-1, 0], True), self.through([0], [0, 1], False))

    def __floor__(self) -> int:
        """A function that asks for a whole number cannot take a ramp."""
        raise Unfit


def merged(function: Callable[..., Any], *arguments: Any) -> Any:
    """The function of some constants and step functions, at each threshold."""
    current, changes = list(arguments), defaultdict(list)
    for place, argument in enumerate(arguments):
        if type(argument) is Steps:
            current[place] = argument.values[0]
            for cut, value in zip(argument.cuts, argument.values[1:], strict=True):
                changes[cut].append((place, value))
    values = [function(*current)]
    if not changes:
        return values[0]
    for cut in (cuts := sorted(changes)):
        for place, value in changes[cut]:
            current[place] = value
        values.append(function(*current))
    return _steps(cuts, values)


def weighted_sum(terms: Iterable[tuple[Exact, Any]]) -> Any:
    """The sum of coefficient * function. Like terms are collected first."""
    start: Exact = 0
    weights: dict[Steps, Exact] = defaultdict(int)
    for coefficient, term in terms:
        if type(term) is Steps:
            weights[term] += coefficient
        elif term:
            start += coefficient * term
    if not weights:
        return start
    jumps: dict[Cut, Exact] = defaultdict(int)
    for term, weight in weights.items():
        if weight:
            start += weight * term.values[0]
            for cut, before, after in zip(term.cuts, term.values, term.values[1:], strict=False):
                jumps[cut] += weight * (after - before)
    cuts = sorted(jumps)
    return _steps(cuts, [*accumulate(map(jumps.__getitem__, cuts), initial=start)])


def extent(function: Any) -> Sequence[Any]:
    """The values that a constant or a step function takes."""
    return function.values if type(function) is Steps else [function]
