"""The values of a small expression for a whole batch of indices at once.

Its compiled code runs with a column in place of the index. A comparison answers as it does at the
first index and ends the batch where that would change, so the code takes one path for them all.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby, repeat
from operator import add, floordiv, ge, mul
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from gmpy2 import mpq

from combexact.exact.rational import Exact
from combexact.exact.real import Operand, Value, is_rational, sign
from combexact.formulas.evaluator.run import Code, Run, is_small
from combexact.syntax.values import whole


class Unsuited(Exception):
    """These terms must be evaluated one by one."""


N = TypeVar("N", int, Exact)


class Line(NamedTuple, Generic[N]):
    """The values start, start + step, and so on."""

    start: N
    step: N = 0


Column: TypeAlias = Line[N] | list[N]
Reader: TypeAlias = Callable[[Run, range], Column[Exact]]

_ENTRY_WORK = 100


@dataclass
class _Extent:
    """For how many indices the code has taken the same path."""

    n: int


@dataclass(eq=False)
class _Varying(Operand):
    column: Column[Exact]
    extent: _Extent
    rank = 1

    def apply(self, operation: str, *operands: Value) -> Value:
        n, (first, second) = self.extent.n, map(self.column_of, operands)
        if operation != "**":
            return _Varying((plus if operation == "+" else times)(first, second, n), self.extent)
        # A light power is a reciprocal, or has a small natural exponent.
        exponent, bases = int(entry(second, 0)), values(first, n)
        powers = map(pow, bases, repeat(exponent)) if exponent > 0 else map(mpq, repeat(1), bases)
        return _Varying([*powers], self.extent)

    def column_of(self, value: Value) -> Column[Exact]:
        if isinstance(value, _Varying):
            return part(value.column, range(self.extent.n))
        return Line(_small(value))

    def sign(self) -> int:
        if isinstance(column := self.column_of(self), Line):
            if column.step and column.start * column.step <= 0:
                self.extent.n = min(self.extent.n, max(1, -int(column.start // column.step)))
            return sign(column.start)
        if sign(min(column)) != sign(max(column)):
            raise Unsuited
        return sign(column[0])

    def __floor__(self) -> "_Varying":  # type: ignore[override]
        return _Varying(floors(self.column_of(self), self.extent.n), self.extent)


def reader(code: Code, index: str) -> Reader:
    """Reads the code's values, which are small rationals or else `Unsuited`."""
    if index not in code.names:
        return lambda run, batch: Line(_small(constant(run, code)))

    def read(run: Run, batch: range) -> Column[Exact]:
        found: list[Exact] = []
        with suppress(Unsuited):
            while batch and code.light and not code.metered:
                run[index] = indices = _Varying(Line(batch.start, 1), _Extent(len(batch)))
                column, n = indices.column_of(code.value(run)), indices.extent.n
                if not found and n == len(batch) and isinstance(column, Line):
                    return column
                run.spend(code.weight + _ENTRY_WORK * n)
                found += values(column, n)
                batch = batch[n:]
        run.spend(code.weight * len(batch))
        return found + [_small(code.value(run)) for run[index] in batch]

    return read


def constant(run: Run, code: Code) -> Value:
    """The value of a part that does not depend on the index, found once in a sum."""
    if code.value not in run.constants:
        run.spend(code.weight)
        run.constants[code.value] = code.value(run)
    return run.constants[code.value]


def _small(value: Value) -> Exact:
    if is_rational(value) and is_small(value):
        return value
    raise Unsuited


def values(column: Column[N], n: int) -> Sequence[N]:
    if not isinstance(column, Line):
        return column
    start, step = column
    if not step:
        return [start] * n
    if type(start) is type(step) is int:
        return range(start, start + n * step, step)
    return [start + i * step for i in range(n)]


def entry(column: Column[N], position: int) -> N:
    return column.start + position * column.step if isinstance(column, Line) else column[position]


def part(column: Column[N], span: range) -> Column[N]:
    if isinstance(column, Line):
        return Line(entry(column, span.start), column.step)
    return column[span.start : span.stop]


def plus(first: Column[N], second: Column[N], n: int) -> Column[N]:
    if isinstance(first, Line) and isinstance(second, Line):
        return Line(first.start + second.start, first.step + second.step)
    return [*map(add, values(first, n), values(second, n))]


def minus(first: Column[N], second: Column[N], n: int) -> Column[N]:
    return plus(first, times(Line(-1), second, n), n)


def times(first: Column[N], second: Column[N], n: int) -> Column[N]:
    if isinstance(first, Line) and isinstance(second, Line) and not (first.step and second.step):
        step = first.start * second.step + first.step * second.start
        return Line(first.start * second.start, step)
    return [*map(mul, values(first, n), values(second, n))]


def floors(column: Column[Exact], n: int) -> Column[Exact]:
    if not isinstance(column, Line):
        return list(map(int, map(math.floor, column)))
    if column.step.denominator == 1:
        return Line(int(column.start // 1), int(column.step))
    scale = int(column.start.denominator * column.step.denominator)
    scaled = Line(int(column.start * scale), int(column.step * scale))
    return list(map(floordiv, values(scaled, n), repeat(scale)))


def wholes(column: Column[Exact], n: int, role: str) -> Column[int]:
    """The column in ints, for a place that takes nothing else."""
    if isinstance(column, Line) and column.step.denominator == 1:
        return Line(whole(column.start, role), int(column.step))
    return [x if type(x) is int else whole(x, role) for x in values(column, n)]


def nonnegative(column: Column[int], spans: Iterable[range]) -> list[range]:
    """The stretches of positions, within the given ones, at which a whole column is 0 or more."""
    found = []
    for span in spans:
        if not isinstance(column, Line):
            found += _stretches(column, span)
        elif column.step > 0:
            found.append(range(max(span.start, -(column.start // column.step)), span.stop))
        elif column.step < 0:
            found.append(range(span.start, min(span.stop, column.start // -column.step + 1)))
        elif column.start >= 0:
            found.append(span)
    return [span for span in found if span]


def _stretches(column: list[int], span: range) -> list[range]:
    entries = column[span.start : span.stop]
    if min(entries) >= 0:
        return [span]
    found, start = [], span.start
    for holds, group in groupby(map(ge, entries, repeat(0))):
        stop = start + len(list(group))
        if holds:
            found.append(range(start, stop))
        start = stop
    return found
