"""A condition at many points at once, in exact machine integers.

Whatever would not fit them, is undefined or is not covered here raises `Unfit`, and is left to the
ordinary evaluator. So this one only ever agrees with it, and is about a hundred times faster.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from combexact.errors import CombexactError
from combexact.exact.rational import exact
from combexact.formulas.evaluate import evaluate
from combexact.formulas.evaluator.steps import Unfit
from combexact.syntax.tree import (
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
    Pow,
    free_names,
)
from combexact.syntax.values import RELATIONS

Integers = NDArray[np.int64]
Truths = NDArray[np.bool_]

# A sum of two products of numbers below this cannot overflow.
LARGEST = 2**31
_LONGEST_FOLD = 10_000
_ONE = np.ones((1, 1), np.int64)


class _Ratio(NamedTuple):
    """`bottom` is positive."""

    top: Integers
    bottom: Integers = _ONE


@dataclass(frozen=True)
class Points:
    """A table of points. `vectors` hold a row of entries for each of its rows.

    `live` marks the points at which the ordinary evaluator would come as far as this.
    """

    constants: Mapping[str, int]
    numbers: Mapping[str, Integers]
    vectors: Mapping[str, Integers]
    live: Truths

    def holds(self, node: Node) -> Truths:
        found = self.live
        match node:
            case Not(operand):
                return ~self.holds(operand)
            case Logic(operator, operands):
                for operand in operands:
                    truth = replace(self, live=found).holds(operand)
                    found = found & (truth if operator == "and" else ~truth)
                return found if operator == "and" else ~found
            case Compare(operands, operators):
                left = self.ratio(operands[0])
                for operator, operand in zip(operators, operands[1:], strict=True):
                    right = replace(self, live=found).ratio(operand)
                    sides = left.top * right.bottom, right.top * left.bottom
                    found = found & RELATIONS[operator](*sides)  # type: ignore[arg-type]
                    left = right
                return found
        raise Unfit

    def ratio(self, node: Node) -> _Ratio:
        if free_names(node).isdisjoint({*self.numbers, *self.vectors}):
            return self._constant(node)
        match node:
            case Name(name):
                return _Ratio(self.numbers[name])
            case Bracket(condition):
                return _Ratio(self.holds(condition).astype(np.int64))
            case Neg(operand):
                top, bottom = self.ratio(operand)
                return _Ratio(-top, bottom)
            case Add(parts) | Mul(parts) | Call("min" | "max", parts):
                kind = node.name if isinstance(node, Call) else type(node).__name__
                return reduce(_JOINS[kind], map(self.ratio, parts))
            case Div(numerator, denominator):
                top, bottom = self.ratio(denominator)
                self._require(top != 0)
                inverse = _Ratio(bottom * np.sign(top), np.maximum(abs(top), 1))
                return _times(self.ratio(numerator), inverse)
            case Pow(base, exponent):
                x, n = self.whole(base), self.whole(exponent)
                fits = (n >= 0) & ((abs(x) <= 1) | (n * int(abs(x).max()).bit_length() < 63))
                self._require(fits)
                return _checked(x ** (n * fits), _ONE)
            case Call("floor" | "ceil" | "abs" as name, (operand,)):
                top, bottom = self.ratio(operand)
                if name == "abs":
                    return _Ratio(abs(top), bottom)
                return _Ratio(top // bottom if name == "floor" else -(-top // bottom))
            case Call(name, (operand,)) if name in self.vectors and self.vectors[name].size:
                entries, place = self.vectors[name], self.whole(operand) - 1
                exists = (place >= 0) & (place < entries.shape[1])
                self._require(exists)
                return _Ratio(np.take_along_axis(entries, place * exists, axis=1))
            case Fold():
                return self._fold(node)
        raise Unfit

    def _constant(self, node: Node) -> _Ratio:
        try:
            value = exact(evaluate(node, self.constants))
        except CombexactError:
            raise Unfit from None
        if max(abs(value.numerator), value.denominator) >= LARGEST:
            raise Unfit
        bottom = _ONE if value.denominator == 1 else _ONE * int(value.denominator)
        return _Ratio(_ONE * int(value.numerator), bottom)

    def _fold(self, node: Fold) -> _Ratio:
        low, high = self.whole(node.low), self.whole(node.high)
        indices = range(low.min(), high.max() + 1)
        if len(indices) > _LONGEST_FOLD or node.index in self.vectors:
            raise Unfit
        self._require(low <= high + (node.kind in ("Sum", "Product")))
        total = _Ratio(_ONE * (node.kind == "Product"))
        for index in indices:
            inside = (low <= index) & (index <= high)
            numbers = {**self.numbers, node.index: _ONE * index}
            term = replace(self, numbers=numbers, live=self.live & inside).ratio(node.term)
            joined = _chosen(low == index, term, _JOINS[node.kind](total, term))
            total = _chosen(inside, joined, total)
        return total

    def whole(self, node: Node) -> Integers:
        top, bottom = self.ratio(node)
        self._require(top % bottom == 0)
        return top // bottom

    def _require(self, truth: Truths) -> None:
        if not truth.all() and (self.live & ~truth).any():
            raise Unfit


def _checked(top: Integers, bottom: Integers) -> _Ratio:
    if max(top.max(), -top.min(), bottom.max()) >= LARGEST:
        raise Unfit
    return _Ratio(top, bottom)


def _plus(x: _Ratio, y: _Ratio) -> _Ratio:
    return _checked(x.top * y.bottom + y.top * x.bottom, x.bottom * y.bottom)


def _times(x: _Ratio, y: _Ratio) -> _Ratio:
    return _checked(x.top * y.top, x.bottom * y.bottom)


def _least(x: _Ratio, y: _Ratio) -> _Ratio:
    return _chosen(x.top * y.bottom <= y.top * x.bottom, x, y)


def _most(x: _Ratio, y: _Ratio) -> _Ratio:
    return _chosen(x.top * y.bottom >= y.top * x.bottom, x, y)


def _chosen(first: Truths, x: _Ratio, y: _Ratio) -> _Ratio:
    is_whole = x.bottom.max() == y.bottom.max() == 1
    bottom = _ONE if is_whole else np.where(first, x.bottom, y.bottom)
    return _Ratio(np.where(first, x.top, y.top), bottom)


_JOINS = {"Add": _plus, "Sum": _plus, "Mul": _times, "Product": _times}
_JOINS |= {"min": _least, "Min": _least, "max": _most, "Max": _most}
