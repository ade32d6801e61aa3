"""The values that hypotheses allow some whole numbers, such as parameters and indices.

A name is bounded when interval arithmetic shows that all larger values break a hypothesis. One that
is not runs over 0..L. The intervals may be too wide, never too narrow, so no value is lost.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial, reduce
from math import ceil, floor, inf
from typing import Any

from gmpy2 import mpq

from combexact.errors import TooLarge, Undecided, Undefined
from combexact.exact.counts import C
from combexact.exact.real import is_rational
from combexact.formulas.evaluate import evaluate
from combexact.syntax import tree as syntax
from combexact.syntax.tree import (
    OPPOSITE,
    Compare,
    Logic,
    Name,
    Neg,
    Node,
    Not,
    conjuncts,
    free_names,
)
from combexact.syntax.values import Scope

# The least and the most of a value. Each is rational or infinite.
Span = tuple[Any, Any]
Spans = Mapping[str, Span]

_ANYTHING = (-inf, inf)
# A name that may be this large counts as unbounded.
_FAR = 2**61
_MOST_VALUES = 20_000
_ROUNDS = 4
_ORDER: Mapping[str, Callable[[Span, Span], bool]] = {
    "<": lambda x, y: x[0] < y[1],
    "<=": lambda x, y: x[0] <= y[1],
    ">": lambda x, y: x[1] > y[0],
    ">=": lambda x, y: x[1] >= y[0],
    "==": lambda x, y: x[0] <= y[1] and x[1] >= y[0],
    "!=": lambda x, y: not x[0] == x[1] == y[0] == y[1],
}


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

    Names start from 0, but one of the `signed` is lower if a hypothesis such as -D <= d says so.
    """

    def __init__(
        self, names: Sequence[str], given: Iterable[Node], spans: Spans, signed: Sequence[str]
    ) -> None:
        self.names, self.spans, self.signed = tuple(names), spans, signed
        self.given = [(node, _names(node)) for node in given]

    def every(self, scope: Scope, limits: Limits) -> Iterator[dict[str, int]]:
        """Each assignment that breaks no hypothesis."""

        def values(name: str, found: range, is_bounded: bool) -> range:
            if is_bounded and found.stop - found.start <= _MOST_VALUES:
                return found
            (limits.vast if is_bounded else limits.unbounded).add(name)
            return range(scope["L"] + 1)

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
        spans = {**self.spans, **{name: (self._least(name, scope), inf) for name in left}}
        for name in left:
            if (stop := self._stop(name, scope, spans)) is not None:
                return name, range(spans[name][0], stop), True
        given, L = [node for node, _ in self.given], scope["L"]
        name = min(left, key=lambda name: is_bounded(name, given, [name]))
        return name, range(spans[name][0], L + 1), False

    def _least(self, name: str, scope: Scope) -> int:
        own = [node for node, names in self.given if name in names]
        for low in (x for node in own if name in self.signed for x in negative_limits(node, name)):
            if (least := _span(low, scope, self.spans)[0]) > -inf:
                return min(ceil(least), 0)
        return int(not all(may_hold(node, scope, {name: (0, 0)}) for node in own))

    def _stop(self, name: str, scope: Scope, spans: Spans) -> int | None:
        own = [node for node, names in self.given if name in names]

        def is_past(start: int) -> bool:
            return not all(may_hold(node, scope, {**spans, name: (start, inf)}) for node in own)

        top = scope["L"] + 1
        if top > _FAR or not (is_past(top) or is_past(_FAR)):
            return None
        while not is_past(top):
            top *= 2
        return bisect_left(range(top), True, key=is_past)


def narrowed(given: Sequence[Node], scope: Scope, spans: Spans) -> dict[str, range] | None:
    """Ranges within these finite spans that keep every solution, or None if there is none.

    >>> from combexact.formulas.parse import parse
    >>> narrowed([parse("p*D <= 20"), parse("p > 5")], {}, {"p": (1, 99), "D": (1, 99)})
    {'p': range(6, 21), 'D': range(1, 4)}
    """
    found = dict(spans)

    def allows(name: str, low: int, high: int) -> bool:
        own = (node for node in given if name in _names(node))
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
    spans = {x: (0, 2**8) for node in given for x in _names(node)} | dict.fromkeys(free, (0, inf))
    return not all(may_hold(node, {}, {**spans, name: (_FAR, inf)}) for node in given)


def may_hold(node: Node, scope: Scope, spans: Spans, truth: bool = True) -> bool:
    """False only if the condition has this truth value for none of the values in the spans."""
    match node:
        case Not(operand):
            return may_hold(operand, scope, spans, not truth)
        case Logic(operator, operands):
            joined = all if (operator == "and") == truth else any
            return joined(may_hold(operand, scope, spans, truth) for operand in operands)
        case Compare(operands, operators):
            sides = [_span(operand, scope, spans) for operand in operands]
            links = zip(operators, sides, sides[1:], strict=False)
            if truth:
                return all(_ORDER[operator](x, y) for operator, x, y in links)
            return any(_ORDER[OPPOSITE[operator]](x, y) for operator, x, y in links)
    return True


def negative_limits(node: Node, name: str) -> Iterator[Node]:
    """The name's lower limits that the hypothesis writes with a minus sign."""
    for link in conjuncts(node):
        if isinstance(link, Compare):
            (x, y), (operator,) = link.operands, link.operators
            low, high = (x, y) if "<" in operator else (y, x)
            lead = low.factors[0] if isinstance(low, syntax.Mul) else low
            if high == Name(name) and operator[0] in "<>" and isinstance(lead, Neg):
                yield low


_names = lru_cache(maxsize=2**10)(free_names)


def _span(node: Node, scope: Scope, spans: Spans) -> Span:
    if isinstance(node, syntax.Number):
        return node.value, node.value
    if isinstance(node, Name):
        value = scope.get(node.name)
        return (
            spans.get(node.name, _ANYTHING) if value is None or callable(value) else (value, value)
        )
    if isinstance(node, syntax.Bracket):
        return int(not may_hold(node.condition, scope, spans, False)), int(
            may_hold(node.condition, scope, spans)
        )
    if not isinstance(node, syntax.Add | syntax.Mul | Neg) and _names(node) <= scope.keys():
        with suppress(Undefined, Undecided, TooLarge):
            value = evaluate(node, scope)
            return (value, value) if is_rational(value) else (floor(value), ceil(value))
        return _ANYTHING
    if isinstance(node, syntax.Fold | syntax.VectorSum):
        return _ANYTHING
    return _combined(node, [_span(part, scope, spans) for part in syntax.children(node)])


def _combined(node: Node, parts: list[Span]) -> Span:
    (low, high), (least, most) = parts[0], parts[-1]
    match node:
        case syntax.Add():
            return _total(x for x, _ in parts), _total(x for _, x in parts)
        case Neg():
            return -high, -low
        case syntax.Mul():
            return reduce(_product, parts)
        case syntax.Div() if least > 0:
            return _product(parts[0], (0 if most == inf else 1 / mpq(most), 1 / mpq(least)))
        case syntax.Pow() if low >= 0 <= least and (low >= 1 or least == most):
            return _power(low, least, floor), _power(high, most, ceil)
        case syntax.Call("min" | "max"):
            pick = min if node.name == "min" else max
            return pick(x for x, _ in parts), pick(x for _, x in parts)
        case syntax.Call("floor" | "ceil"):
            rounded = floor if node.name == "floor" else ceil
            return low if low == -inf else rounded(low), high if high == inf else rounded(high)
        case syntax.Call("abs"):
            return max(0, low, -high), max(-low, high)
        case syntax.Call("C") if least == most and least in range(64) and low >= 0:
            return C(floor(low), int(least)), inf if high == inf else C(floor(high), int(least))
    return _ANYTHING


def _total(ends: Iterable[Any]) -> Any:
    listed = list(ends)
    return next((end for end in listed if type(end) is float), None) or sum(listed)


def _product(x: Span, y: Span) -> Span:
    def times(a: Any, b: Any) -> Any:
        if float in (type(a), type(b)):
            return (inf if (a > 0) == (b > 0) else -inf) if a and b else 0
        return a * b

    corners = [times(a, b) for a in x for b in y]
    return min(corners), max(corners)


def _power(base: Any, exponent: Any, rounded: Callable[[Any], int]) -> Any:
    """A bound from below with `floor`, or from above with `ceil`."""
    if rounded is floor:
        return base ** min(floor(exponent), 256) if base >= 1 else 0
    return inf if base == inf or exponent > 256 else max(base, 1) ** ceil(exponent)
