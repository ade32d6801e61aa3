"""Exact evaluation of a tree.

Values are rationals or `Operand`s, so the same rules serve irrational bounds and a threshold that
sweeps over an interval. Every factor is evaluated, so `[n > 0] * 1/n` is undefined at n = 0; only
`and`, `or` and chained comparisons stop early.
"""

import math
import operator
from collections.abc import Callable, Mapping
from itertools import product
from typing import Any

from gmpy2 import fac, mpq

from combexact import limits
from combexact.errors import InputError, TooLarge, Undefined
from combexact.exact import counts, real
from combexact.exact.rational import short
from combexact.exact.real import Value
from combexact.formulas import syntax
from combexact.formulas.syntax import Node

# Maps a symbol to its value, and a function that is not built in to a Python callable.
Scope = Mapping[str, Any]

RELATIONS: Mapping[str, Callable[[Value, Value], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def evaluate(node: Node, scope: Scope) -> Value:
    """The value of a formula, or the truth of a condition."""
    return _Evaluation(dict(scope)).value(node)


def whole(value: Value, role: str) -> int:
    """The value as an int, for a place that takes nothing else."""
    if type(value) is int:
        return value
    if value != (floor := math.floor(value)):
        shown = short(value) if real.is_rational(value) else value
        raise Undefined(f"{role} must be a whole number, not {shown}; use floor or ceil")
    return int(floor)


def _factorial(value: Value) -> Value:
    n = whole(value, "the argument of factorial")
    if n < 0:
        raise Undefined(f"factorial({short(n)}) is undefined")
    if n * (n.bit_length() - 2) > limits.NUMBER_BITS:
        raise TooLarge(f"factorial({short(n)}) exceeds the limit of {limits.NUMBER_BITS:,} bits")
    return fac(n)


def _wholes(name: str, values: tuple[Value, ...]) -> list[int]:
    return [x if type(x) is int else whole(x, f"an argument of {name}") for x in values]


_BUILT_IN: Mapping[str, Callable[..., Value]] = {
    "C": lambda *values: counts.C(*_wholes("C", values)),
    "h": lambda *values: counts.h(*_wholes("h", values)),
    "H": lambda L, l, m, z: counts.H(*_wholes("H", (L, l, m)), z),  # type: ignore[call-arg]
    "factorial": _factorial,
    "floor": math.floor,
    "ceil": math.ceil,
    "abs": abs,
    "min": min,
    "max": max,
    "exp": real.exp,
    "log": real.log,
    "sqrt": lambda x: real.power(x, mpq(1, 2)),
}


class _Evaluation:
    def __init__(self, scope: dict[str, Any]) -> None:
        self.scope = scope
        self.terms_left = limits.SUM_TERMS

    def value(self, node: Node) -> Value:
        return _RULES[type(node)](self, node)

    def number(self, node: syntax.Number) -> Value:
        return node.value

    def name(self, node: syntax.Name) -> Value:
        try:
            return self.scope[node.name]
        except KeyError:
            raise InputError(f"no value for {node.name}") from None

    def call(self, node: syntax.Call) -> Value:
        function = _BUILT_IN.get(node.name) or self.scope.get(node.name)
        if not callable(function):
            raise InputError(f"{node.name} is not a function")
        return function(*[self.value(argument) for argument in node.arguments])

    def add(self, node: syntax.Add) -> Value:
        return sum([self.value(term) for term in node.terms])

    def neg(self, node: syntax.Neg) -> Value:
        return -self.value(node.operand)

    def mul(self, node: syntax.Mul) -> Value:
        return math.prod([self.value(factor) for factor in node.factors])

    def div(self, node: syntax.Div) -> Value:
        return real.divide(self.value(node.numerator), self.value(node.denominator))

    def pow(self, node: syntax.Pow) -> Value:
        return real.power(self.value(node.base), self.value(node.exponent))

    def bracket(self, node: syntax.Bracket) -> Value:
        return int(self.value(node.condition))

    def compare(self, node: syntax.Compare) -> bool:
        left = self.value(node.operands[0])
        for relation, operand in zip(node.operators, node.operands[1:], strict=True):
            right = self.value(operand)
            if not RELATIONS[relation](left, right):
                return False
            left = right
        return True

    def logic(self, node: syntax.Logic) -> bool:
        return (all if node.operator == "and" else any)(map(self.value, node.operands))

    def negation(self, node: syntax.Not) -> bool:
        return not self.value(node.operand)

    def fold(self, node: syntax.Fold) -> Value:
        indices = self.span(node.low, node.high)
        self.spend(indices.stop - indices.start)
        if not indices and node.kind in ("Max", "Min"):
            raise Undefined(f"{node.kind} over an empty range")
        combine: Any = {"Sum": sum, "Product": math.prod, "Max": max, "Min": min}[node.kind]
        return combine(self.binding(node.index, index, node.term) for index in indices)

    def vector_sum(self, node: syntax.VectorSum) -> Value:
        positions = self.span(node.first, node.last)
        self.spend(positions.stop - positions.start)
        inner = [_Evaluation({**self.scope, node.index: j}) for j in positions]
        spans = [evaluation.span(node.low, node.high) for evaluation in inner]
        self.spend(math.prod(max(0, span.stop - span.start) for span in spans))
        return sum(
            self.binding(node.vector, vector_entry(node.vector, positions, entries), node.term)
            for entries in product(*spans)
        )

    def span(self, low: Node, high: Node) -> range:
        role = "the limit of a sum"
        return range(whole(self.value(low), role), whole(self.value(high), role) + 1)

    def spend(self, terms: int) -> None:
        self.terms_left -= max(terms, 0)
        if self.terms_left < 0:
            raise TooLarge(f"the sums have more than the limit of {limits.SUM_TERMS:,} terms")

    def binding(self, name: str, value: Value, node: Node) -> Value:
        outer = self.scope
        self.scope = {**outer, name: value}
        try:
            return self.value(node)
        finally:
            self.scope = outer


def vector_entry(name: str, positions: range, entries: Any) -> Callable[..., Value]:
    """A sequence as a function for formulas, numbered by `positions`."""

    def entry(*indices: Value) -> Value:
        if len(indices) != 1:
            raise InputError(f"{name} takes 1 argument, not {len(indices)}")
        index = whole(indices[0], f"the argument of {name}")
        if index not in positions:
            known = f"{positions.start}..{positions.stop - 1}"
            raise Undefined(
                f"{name}({short(index)}) does not exist; its argument runs over {known}"
            )
        return entries[index - positions.start]

    return entry


_RULES: Mapping[type, Callable[[_Evaluation, Any], Value]] = {
    syntax.Number: _Evaluation.number,
    syntax.Name: _Evaluation.name,
    syntax.Call: _Evaluation.call,
    syntax.Add: _Evaluation.add,
    syntax.Neg: _Evaluation.neg,
    syntax.Mul: _Evaluation.mul,
    syntax.Div: _Evaluation.div,
    syntax.Pow: _Evaluation.pow,
    syntax.Bracket: _Evaluation.bracket,
    syntax.Fold: _Evaluation.fold,
    syntax.VectorSum: _Evaluation.vector_sum,
    syntax.Compare: _Evaluation.compare,
    syntax.Logic: _Evaluation.logic,
    syntax.Not: _Evaluation.negation,
}
