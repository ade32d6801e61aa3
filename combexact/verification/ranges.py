"""The values that hypotheses allow some whole numbers, such as parameters and indices."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from math import inf

from combexact.algebra.intervals import FAR, Interval, Intervals, may_hold, names_in
from combexact.errors import Undecided, Undefined
from combexact.formulas.evaluate import evaluate
from combexact.syntax.tree import Node
from combexact.syntax.values import Scope

_MOST_VALUES = 20_000
_ROUNDS = 4


@dataclass
class Limits:
    """The names that nothing bounded, and those with too many values to try. Both ran over 0..L."""

    unbounded: set[str] = field(default_factory=set)
    vast: set[str] = field(default_factory=set)

    def add(self, other: "Limits") -> None:
        self.unbounded |= other.unbounded
        self.vast |= other.vast


class Ranges:
    """`spans` say where other names without a value lie, such as l and eps.

    Names are natural numbers, but for the `signed`. One that nothing bounds runs up to L.
    """

    def __init__(
        self, names: Sequence[str], given: Iterable[Node], spans: Intervals, signed: Sequence[str]
    ) -> None:
        self.names, self.spans, self.signed = tuple(names), spans, signed
        self.given = [(node, names_in(node)) for node in given]

    def every(self, scope: Scope, limits: Limits) -> Iterator[dict[str, int]]:
        """Each assignment that breaks no hypothesis."""

        def values(name: str, found: range, is_bounded: bool) -> range:
            if is_bounded and found.stop - found.start <= _MOST_VALUES:
                return found
            (limits.vast if is_bounded else limits.unbounded).add(name)
            return (
                range(max(found.start, -scope["L"]), scope["L"] + 1)
                if found.start < 0
                else range(scope["L"] + 1)
            )

        return self.some(scope, values)

    def some(
        self, scope: Scope, values: Callable[[str, range, bool], Iterable[int]]
    ) -> Iterator[dict[str, int]]:
        """The same, over whichever `values` are picked from a name's range, bounded or not."""

        def extended(scope: Scope, left: tuple[str, ...], last: str) -> Iterator[dict[str, int]]:
            ready = (
                x
                for x, names in self.given
                if (not last or last in names) and names <= scope.keys()
            )
            # A hypothesis that has no value here is reported when the case is checked.
            with suppress(Undefined, Undecided):
                if not all(evaluate(hypothesis, scope) for hypothesis in ready):
                    return
            if not left:
                yield {name: scope[name] for name in self.names}
                return
            name, found, is_bounded = self._next(scope, left)
            rest = tuple(other for other in left if other != name)
            for value in values(name, found, is_bounded):
                yield from extended({**scope, name: value}, rest, name)

        return extended(scope, self.names, "")

    def _next(self, scope: Scope, left: tuple[str, ...]) -> tuple[str, range, bool]:
        """A name that is bounded, or else one that no other's value would bound."""
        spans = {**self.spans, **{x: (-inf if x in self.signed else 0, inf) for x in left}}
        for name in left:
            spans[name] = self._start(name, scope, spans), inf
        grounded = [name for name in left if spans[name][0] > -inf]
        for name in grounded:
            if (stop := self._end(name, scope, spans, 1)) is not None:
                return name, range(spans[name][0], stop), True
        if not grounded:
            return left[0], range(-FAR, FAR), True
        moderate = {**spans, **dict.fromkeys(left, (0, scope["L"]))}
        name = min(grounded, key=lambda x: self._end(x, scope, moderate, 1) is not None)
        return name, range(spans[name][0], scope["L"] + 1), False

    def _start(self, name: str, scope: Scope, spans: Intervals) -> float:
        if name not in self.signed:
            return int(not self._allow(name, (0, 0), scope, {}))
        below = self._end(name, scope, spans, -1)
        return -inf if below is None else 1 - below

    def _end(self, name: str, scope: Scope, spans: Intervals, way: int) -> int | None:
        """The least distance from 0, up or down, from which on every value breaks a hypothesis."""

        def is_past(distance: int) -> bool:
            beyond = (distance, inf) if way > 0 else (-inf, -distance)
            return not self._allow(name, beyond, scope, spans)

        top = scope["L"] + 1
        if top > FAR or not (is_past(top) or is_past(FAR)):
            return None
        while not is_past(top):
            top *= 2
        return bisect_left(range(top), True, key=is_past)

    def _allow(self, name: str, values: Interval, scope: Scope, spans: Intervals) -> bool:
        own = (node for node, names in self.given if name in names)
        return all(may_hold(node, scope, {**spans, name: values}) for node in own)


def narrowed(given: Sequence[Node], scope: Scope, spans: Intervals) -> dict[str, range] | None:
    """Ranges within these finite spans that keep every solution, or None if there is none.

    >>> from combexact.formulas.parse import parse
    >>> narrowed([parse("p*D <= 20"), parse("p > 5")], {}, {"p": (1, 99), "D": (1, 99)})
    {'p': range(6, 21), 'D': range(1, 4)}
    """
    found = dict(spans)

    def allows(name: str, low: int, high: int) -> bool:
        own = (node for node in given if name in names_in(node))
        return all(may_hold(node, scope, {**found, name: (low, high)}) for node in own)

    for _ in range(_ROUNDS):
        before = dict(found)
        if not all(may_hold(node, scope, found) for node in given):
            return None
        for name, (low, high) in before.items():
            values = range(low, high + 1)
            if not allows(name, low, low):
                values = values[bisect_left(values, True, key=partial(allows, name, low)) :]
            if not allows(name, high, high):
                key = partial(allows, name, high=high)
                values = values[: len(values) - bisect_left(values[::-1], True, key=key)]
            if not values:
                return None
            found[name] = values[0], values[-1]
        if found == before:
            break
    return {name: range(low, high + 1) for name, (low, high) in found.items()}


def is_bounded(name: str, given: Sequence[Node], free: Iterable[str]) -> bool:
    """Whether the hypotheses bound the name, if all but the `free` names are of moderate size."""
    spans: dict[str, Interval] = {x: (0, 2**8) for node in given for x in names_in(node)}
    spans |= dict.fromkeys(free, (0, inf)) | {name: (FAR, inf)}
    return not all(may_hold(node, {}, spans) for node in given)
