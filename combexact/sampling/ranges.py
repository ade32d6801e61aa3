"""Constraint propagation and backtracking: the values that hypotheses allow some whole numbers.

Ranges are narrowed to box consistency, as in Benhamou, McAllester and Van Hentenryck,
"CLP(Intervals) revisited".
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf

from combexact.algebra.intervals import FAR, Interval, Intervals, may_hold
from combexact.budget import Meter
from combexact.errors import Undecided, Undefined
from combexact.formulas.evaluate import evaluate
from combexact.syntax.tree import Node, free_names
from combexact.syntax.values import Scope

# Gives the values to try for a name, from its range and whether the hypotheses end that.
ValueOrder = Callable[[str, range, bool], Iterable[int]]

_MOST_VALUES = 20_000
_ROUNDS, _RANGE_WORK = 4, 30


@dataclass
class Limits:
    """The names that nothing bounded, and those with too many values to try. Both ran over 0..L."""

    unbounded: set[str] = field(default_factory=set)
    vast: set[str] = field(default_factory=set)

    def add(self, other: "Limits") -> None:
        self.unbounded |= other.unbounded
        self.vast |= other.vast


class Ranges:
    """`spans` say where some of the names lie, and others without a value, such as l and eps.

    The rest are natural numbers, but for the `signed`.
    """

    def __init__(
        self,
        names: Sequence[str],
        given: Iterable[Node],
        spans: Intervals,
        signed: Sequence[str] = (),
    ) -> None:
        self.names = tuple(names)
        self.spans = {**{x: (-inf if x in signed else 0, inf) for x in names}, **spans}
        self.given = [(node, free_names(node)) for node in given]

    def every(
        self, scope: Scope, limits: Limits, meter: Meter | None = None
    ) -> Iterator[dict[str, int]]:
        """Each assignment that breaks no hypothesis. The meter pays for those that do, too."""
        L = scope["L"]

        def values(name: str, found: range, is_bounded: bool) -> range:
            if not is_bounded or found.stop - found.start > _MOST_VALUES:
                (limits.vast if is_bounded else limits.unbounded).add(name)
                found = range(max(found.start, -L), L + 1)
            if meter:
                meter.spend(_RANGE_WORK * (1 + len(found)))
            return found

        return self.some(scope, L, values)

    def some(self, scope: Scope, size: int, values: ValueOrder) -> Iterator[dict[str, int]]:
        """The same, over these values only. A name that nothing bounds runs up to the size."""

        def extended(scope: Scope, left: tuple[str, ...], last: str) -> Iterator[dict[str, int]]:
            touched = (pair for pair in self.given if not last or last in pair[1])
            # A hypothesis that has no value here is reported when the case is checked.
            with suppress(Undefined, Undecided):
                if not all(evaluate(x, scope) for x, names in touched if names <= scope.keys()):
                    return
            if not left:
                yield {name: scope[name] for name in self.names}
                return
            name, found, is_bounded = self._next(scope, left, size)
            rest = tuple(other for other in left if other != name)
            for value in values(name, found, is_bounded):
                yield from extended({**scope, name: value}, rest, name)

        return extended(scope, self.names, "")

    def narrowed(self, scope: Scope) -> Intervals | None:
        """Narrower `spans` with every solution still inside, or None if there is none.

        >>> from combexact.formulas.parse import parse
        >>> given = map(parse, ("p*D <= 20", "p > 5"))
        >>> Ranges("pD", given, {"p": (1, 99), "D": (1, 99)}).narrowed({})
        {'p': (6, 20), 'D': (1, 3)}
        """
        spans = dict(self.spans)
        for _ in range(_ROUNDS):
            before = dict(spans)
            if not all(may_hold(node, scope, spans) for node, _ in self.given):
                return None
            for name in self.names:
                spans[name] = self._start(name, scope, spans), spans[name][1]
                spans[name] = low, high = spans[name][0], self._stop(name, scope, spans) - 1
                if low > high:
                    return None
            if spans == before:
                break
        return spans

    def _next(self, scope: Scope, left: tuple[str, ...], size: int) -> tuple[str, range, bool]:
        """A name that is bounded, or else one that no other's value would bound."""
        spans = dict(self.spans)
        for name in left:
            spans[name] = self._start(name, scope, spans), spans[name][1]
        grounded = [name for name in left if spans[name][0] > -inf]
        for name in grounded:
            if (stop := self._stop(name, scope, spans)) < inf:
                return name, range(spans[name][0], int(stop)), True
        if not grounded:
            return left[0], range(-FAR, FAR), True
        moderate = {**spans, **dict.fromkeys(left, (0, size))}
        name = min(grounded, key=lambda x: self._stop(x, scope, {**moderate, x: spans[x]}) < inf)
        return name, range(spans[name][0], size + 1), False

    def _start(self, name: str, scope: Scope, spans: Intervals) -> float:
        """The least value in the name's span that the hypotheses may allow."""
        low: float = spans[name][0]
        if low == -inf:
            low = 1 - _least(lambda n: not self._allow(name, (-inf, -n), scope, spans))
        if low > -inf:
            low += min(_least(lambda n: self._allow(name, (low, low + n), scope, spans)), FAR)
        return low

    def _stop(self, name: str, scope: Scope, spans: Intervals) -> float:
        """The least value from which on the name's span has none that the hypotheses allow."""
        low, high = spans[name]

        def is_past(n: int) -> bool:
            return low + n > high or not self._allow(name, (low + n, high), scope, spans)

        return int(low) + _least(is_past)

    def _allow(self, name: str, values: Interval, scope: Scope, spans: Intervals) -> bool:
        spans = {**spans, name: values}
        return all(may_hold(node, scope, spans) for node, names in self.given if name in names)


def _least(holds: Callable[[int], bool]) -> float:
    """The natural number from which on it holds, by exponential search, or else infinity."""
    if holds(0):
        return 0
    if not holds(FAR):
        return inf
    top = 1
    while not holds(top):
        top *= 4
    return bisect_left(range(top), True, lo=top // 4 + 1, key=holds)


def is_bounded(name: str, given: Sequence[Node], free: Iterable[str]) -> bool:
    """Whether the hypotheses bound the name, if all but the `free` names are of moderate size."""
    spans: dict[str, Interval] = {x: (0, 2**8) for node in given for x in free_names(node)}
    spans |= dict.fromkeys(free, (0, inf)) | {name: (FAR, inf)}
    return not all(may_hold(node, {}, spans) for node in given)
