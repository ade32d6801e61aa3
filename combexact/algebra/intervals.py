"""Interval arithmetic: whether a condition may hold while each name stays within its interval.

The intervals may be too wide, never too narrow.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache, reduce
from math import ceil, floor, inf
from typing import Any

from gmpy2 import mpq

from combexact.errors import TooLarge, Undecided, Undefined
from combexact.exact.counts import C
from combexact.exact.real import is_rational
from combexact.syntax import tree as syntax
from combexact.syntax.tree import OPPOSITE, Compare, Logic, Name, Neg, Node, Not, free_names
from combexact.syntax.values import Scope, value_of

# The least and the most of a value. Each is rational or infinite.
Interval = tuple[Any, Any]
Intervals = Mapping[str, Interval]

_ANYTHING = (-inf, inf)
# A name that may be this far from 0 counts as unbounded.
FAR = 2**61
_ORDER: Mapping[str, Callable[[Interval, Interval], bool]] = {
    "<": lambda x, y: x[0] < y[1],
    "<=": lambda x, y: x[0] <= y[1],
    ">": lambda x, y: x[1] > y[0],
    ">=": lambda x, y: x[1] >= y[0],
    "==": lambda x, y: x[0] <= y[1] and x[1] >= y[0],
    "!=": lambda x, y: not x[0] == x[1] == y[0] == y[1],
}


def may_hold(node: Node, scope: Scope, intervals: Intervals, truth: bool = True) -> bool:
    """False only if the condition has this truth value for none of the values in the intervals."""
    match node:
        case Not(operand):
            return may_hold(operand, scope, intervals, not truth)
        case Logic(operator, operands):
            joined = all if (operator == "and") == truth else any
            return joined(may_hold(operand, scope, intervals, truth) for operand in operands)
        case Compare(operands, operators):
            sides = [_interval(operand, scope, intervals) for operand in operands]
            links = zip(operators, sides, sides[1:], strict=False)
            if truth:
                return all(_ORDER[operator](x, y) for operator, x, y in links)
            return any(_ORDER[OPPOSITE[operator]](x, y) for operator, x, y in links)
    return True


names_in = lru_cache(maxsize=2**10)(free_names)


def _interval(node: Node, scope: Scope, intervals: Intervals) -> Interval:
    if isinstance(node, syntax.Number):
        return node.value, node.value
    if isinstance(node, Name):
        value = scope.get(node.name)
        return (
            intervals.get(node.name, _ANYTHING)
            if value is None or callable(value)
            else (value, value)
        )
    if isinstance(node, syntax.Bracket):
        return int(not may_hold(node.condition, scope, intervals, False)), int(
            may_hold(node.condition, scope, intervals)
        )
    if not isinstance(node, syntax.Add | syntax.Mul | Neg) and names_in(node) <= scope.keys():
        with suppress(Undefined, Undecided, TooLarge):
            value = value_of(node, scope)
            return (value, value) if is_rational(value) else (floor(value), ceil(value))
        return _ANYTHING
    if isinstance(node, syntax.Fold | syntax.VectorSum):
        return _ANYTHING
    return _combined(node, [_interval(part, scope, intervals) for part in syntax.children(node)])


def _combined(node: Node, parts: list[Interval]) -> Interval:
    if isinstance(node, syntax.Add):
        return _total(x for x, _ in parts), _total(x for _, x in parts)
    (low, high), (least, most) = parts[0], parts[-1]
    match node:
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


def _product(x: Interval, y: Interval) -> Interval:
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
