"""The plain evaluator: what a formula means, term by term. The kernel and the brute force use it.

Every factor is evaluated, so `[n > 0] * 1/n` is undefined at n = 0. Only `and`, `or` and chained
comparisons stop early.
"""

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise, product
from typing import Any, cast

from gmpy2 import mpq

from combexact import limits
from combexact.budget import Meter
from combexact.errors import InputError, TooLarge, Undefined
from combexact.exact import counts, real
from combexact.exact.rational import short
from combexact.exact.real import Value
from combexact.exact.work import bits, too_long
from combexact.syntax.tree import (
    FUNCTIONS,
    Add,
    Bracket,
    Call,
    Compare,
    Div,
    Fold,
    Logic,
    Mul,
    Name,
    Neg,
    Node,
    Not,
    Number,
    Pow,
    VectorSum,
    children,
)

# Maps a symbol to its value, and a function that is not built in to a Python callable.
Scope = Mapping[str, Any]
_NODE_WORK, _SHORT_BITS = 1000, 256
_UNARY: Mapping[str, Callable[..., Value]] = {
    "floor": math.floor,
    "ceil": math.ceil,
    "abs": abs,
    "exp": real.exp,
    "log": real.log,
}

RELATIONS: Mapping[str, Callable[[Value, Value], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def value_of(node: Node, scope: Scope) -> Value:
    """The value of a formula, or the truth of a condition.

    >>> from combexact.syntax.plain import read_plain
    >>> print(value_of(read_plain("Sum(C(n, j), (j, 0, n))/[n > 2]"), {"n": 3}))
    8
    """
    return _Evaluation().value(node, scope)


class _Evaluation(Meter):
    limit = limits.FORMULA_WORK

    def refusal(self) -> TooLarge:
        return TooLarge("the formula takes more work than the limit allows; try smaller values")

    def value(self, node: Node, scope: Scope) -> Value:
        self.spend(_NODE_WORK)
        parts = (self.value(child, scope) for child in children(node))
        match node:
            case Number(value):
                return value
            case Call(name) if name in FUNCTIONS:
                return self._built_in(name, *parts)
            case Name(name) | Call(name):
                if name not in scope:
                    raise InputError(f"no value for {name}")
                return cast(Value, scope[name](*parts) if children(node) else scope[name])
            case Neg():
                return -next(parts)
            case Add():
                return self._combined("Sum", parts)
            case Mul():
                return self._combined("Product", parts)
            case Div():
                return real.divide(next(parts), next(parts))
            case Pow():
                return real.power(next(parts), next(parts))
            case Bracket():
                return int(bool(next(parts)))
            case Not():
                return not next(parts)
            case Logic(word):
                return all(parts) if word == "and" else any(parts)
            case Compare(_, signs):
                links = zip(signs, pairwise(parts), strict=True)
                return all(RELATIONS[sign](*pair) for sign, pair in links)
            case Fold(kind, term, index, low, high):
                points = ({**scope, index: j} for j in self._range(low, high, scope))
                return self._combined(kind, (self.value(term, point) for point in points))
        assert isinstance(node, VectorSum)
        points = ({**scope, node.vector: vector} for vector in self._vectors(node, scope))
        return self._combined("Sum", (self.value(node.term, point) for point in points))

    def _built_in(self, name: str, *values: Value) -> Value:
        first, last = values[0], values[-1]
        wholes = (whole(value, f"an argument of {name}") for value in values)
        match name:
            case "C":
                return counts.C(next(wholes), next(wholes), self.spend)
            case "factorial":
                return counts.factorial(next(wholes), self.spend)
            case "h":
                return counts.h(next(wholes), next(wholes), next(wholes), next(wholes), self.spend)
            case "H":
                return counts.H(next(wholes), next(wholes), next(wholes), last, self.spend)
            case "min" | "max":
                return self._combined(name.title(), values)
            case "sqrt":
                return real.power(first, mpq(1, 2))
        return _UNARY[name](first)

    def _combined(self, kind: str, values: Iterable[Value]) -> Value:
        if kind in ("Max", "Min"):
            if (extreme := (max if kind == "Max" else min)(values, default=None)) is None:
                raise Undefined(f"{kind} over an empty range")
            return extreme
        total: Value = int(kind == "Product")
        for value in values:
            total = total * value if kind == "Product" else total + value
            if real.is_rational(total) and (length := bits(total)) > _SHORT_BITS:
                self.spend(length)
                if length > limits.NUMBER_BITS:
                    raise too_long(f"a {kind.lower()}")
        return total

    def _range(self, low: Node, high: Node, scope: Scope) -> range:
        first, last = (whole(self.value(x, scope), "the limit of a sum") for x in (low, high))
        check_terms(last - first + 1)
        return range(first, last + 1)

    def _vectors(self, node: VectorSum, scope: Scope) -> Iterator[Callable[..., Value]]:
        places = self._range(node.first, node.last, scope)
        ranges = [self._range(node.low, node.high, {**scope, node.index: j}) for j in places]
        return (vector_entry(node.vector, places, entries) for entries in product(*ranges))


def whole(value: Value, role: str) -> int:
    """The value as an int, for a place that takes nothing else."""
    if type(value) is int:
        return value
    if value != (floor := math.floor(value)):
        shown = short(value) if real.is_rational(value) else value
        raise Undefined(f"{role} must be a whole number, not {shown}; use floor or ceil")
    return int(floor)


def vector_entry(name: str, positions: range, entries: Sequence[Value]) -> Callable[..., Value]:
    """A sequence as a function for formulas, numbered by `positions`."""

    def entry(*indices: Value) -> Value:
        if len(indices) != 1:
            raise InputError(f"{name} takes 1 argument, not {len(indices)}")
        index = whole(indices[0], f"the argument of {name}")
        if index not in positions:
            known = f"{short(positions.start)}..{short(positions.stop - 1)}"
            raise Undefined(
                f"{name}({short(index)}) does not exist; its argument runs over {known}"
            )
        return entries[index - positions.start]

    return entry


def check_terms(count: int) -> None:
    if count > limits.SUM_TERMS:
        raise TooLarge(f"a sum or product has more than the limit of {limits.SUM_TERMS:,} terms")
