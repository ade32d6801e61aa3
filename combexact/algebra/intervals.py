"""Interval arithmetic: whether a condition may hold while each name stays within its interval.

The intervals may be too wide, never too narrow.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache, partial, reduce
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
_Bounds = Callable[[Scope, Intervals], Interval]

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
    return _test(node, truth)(scope, intervals)


@lru_cache(maxsize=2**12)
def _test(node: Node, truth: bool) -> Callable[[Scope, Intervals], bool]:
    match node:
        case Not(operand):
            return _test(operand, not truth)
        case Logic(operator, operands):
            joined = all if (operator == "and") == truth else any
            tests = [_test(operand, truth) for operand in operands]
            return lambda scope, spans: joined(test(scope, spans) for test in tests)
        case Compare((left, right), (sign,)):
            order, x, y = _ORDER[sign if truth else OPPOSITE[sign]], _bounds(left), _bounds(right)
            return lambda scope, spans: order(x(scope, spans), y(scope, spans))
        case Compare():
            return _test(Logic("and", tuple(node.links)), truth)
    return lambda scope, spans: True


def _bounds(node: Node) -> _Bounds:
    """What gives the node's interval."""
    match node:
        case syntax.Number(value):
            return lambda scope, spans: (value, value)
        case Name(name):
            return partial(_of_name, name)
        case syntax.Bracket(condition):
            no, yes = _test(condition, False), _test(condition, True)
            return lambda scope, spans: (int(not no(scope, spans)), int(yes(scope, spans)))
        case syntax.Add(terms):
            return partial(_of_sum, [*map(_bounds, terms)])
        case syntax.Fold() | syntax.VectorSum():
            return partial(_of_any, node, [])
    return partial(_of_any, node, [*map(_bounds, syntax.children(node))])


def _of_name(name: str, scope: Scope, spans: Intervals) -> Interval:
    value = scope.get(name)
    return spans.get(name, _ANYTHING) if value is None or callable(value) else (value, value)


def _of_sum(terms: list[_Bounds], scope: Scope, spans: Intervals) -> Interval:
    """An infinite end stays apart from the arithmetic, which would make it a gmpy2 float."""
    low, high = terms[0](scope, spans) if terms else (0, 0)
    for term in terms[1:]:
        x, y = term(scope, spans)
        low = low if type(low) is float else x if type(x) is float else low + x
        high = high if type(high) is float else y if type(y) is float else high + y
    return low, high


def _of_any(node: Node, parts: list[_Bounds], scope: Scope, spans: Intervals) -> Interval:
    if type(node) not in (syntax.Mul, Neg) and free_names(node) <= scope.keys():
        with suppress(Undefined, Undecided, TooLarge):
            value = value_of(node, scope)
            return (value, value) if is_rational(value) else (floor(value), ceil(value))
        return _ANYTHING
    return _combined(node, [part(scope, spans) for part in parts]) if parts else _ANYTHING


def _combined(node: Node, parts: list[Interval]) -> Interval:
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
