"""The values of a small expression for a whole batch of indices at once."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import groupby, repeat
from operator import add, floordiv, ge, mul
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from gmpy2 import mpq

from combexact.errors import Undefined
from combexact.exact.rational import Exact
from combexact.exact.real import Value, divide, is_rational
from combexact.formulas.evaluator.closures import Code
from combexact.formulas.evaluator.run import Run, is_small
from combexact.syntax import tree as syntax
from combexact.syntax.tree import Node
from combexact.syntax.values import RELATIONS, whole


class Unsuited(Exception):
    """These terms must be evaluated one by one."""


N = TypeVar("N", int, Exact)


class Line(NamedTuple, Generic[N]):
    """The values start, start + step, and so on."""

    start: N
    step: N = 0


Column: TypeAlias = Line[N] | list[N]
Reader: TypeAlias = Callable[[Run, range], Column[Exact]]
Compile: TypeAlias = Callable[[Node], Code]

_ENTRY_WORK = 100
_ENTRYWISE: dict[str, Callable[..., Exact]] = {"min": min, "max": max, "abs": abs}


def reader(node: Node, index: str, compile: Compile) -> Reader:
    """Reads the node's values, which are small rationals or else `Unsuited`."""
    code = compile(node)
    if index not in code.names:
        return lambda run, batch: Line(_small(constant(run, code)))
    if isinstance(node, syntax.Name):
        return lambda run, batch: Line(batch.start, 1)
    operation = _operation(node) if code.light else None
    if operation is None or not all(compile(part).light for part in syntax.children(node)):
        return _term_by_term(code, index)
    parts = [reader(part, index, compile) for part in syntax.children(node)]

    def read(run: Run, batch: range) -> Column[Exact]:
        column = operation(len(batch), *[part(run, batch) for part in parts])
        if not isinstance(column, Line):
            run.spent += _ENTRY_WORK * len(batch) * len(parts)
        return column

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


def _term_by_term(code: Code, index: str) -> Reader:
    def read(run: Run, batch: range) -> Column[Exact]:
        run.spend(code.weight * len(batch))
        return [_small(code.value(run)) for run[index] in batch]

    return read


def _operation(node: Node) -> Callable[..., Column[Exact]] | None:
    match node:
        case syntax.Add():
            return lambda n, *parts: reduce(lambda a, b: plus(a, b, n), parts)
        case syntax.Mul():
            return lambda n, *parts: reduce(lambda a, b: times(a, b, n), parts)
        case syntax.Neg():
            return lambda n, only: times(Line(-1), only, n)
        case syntax.Div():
            return _quotient
        case syntax.Pow():
            return lambda n, base, exponent: _mapped(pow, n, base, wholes(exponent, n, ""))
        case syntax.Bracket():
            return lambda n, truths: truths
        case syntax.Compare(_, (relation,)):
            return lambda n, left, right: _compared(RELATIONS[relation], minus(left, right, n), n)
        case syntax.Call("floor"):
            return lambda n, only: floors(only, n)
        case syntax.Call("ceil"):
            return lambda n, only: times(Line(-1), floors(times(Line(-1), only, n), n), n)
        case syntax.Call("min" | "max" | "abs" as name):
            return lambda n, *parts: _mapped(_ENTRYWISE[name], n, *parts)
    return None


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
    return _mapped(add, n, first, second)


def minus(first: Column[N], second: Column[N], n: int) -> Column[N]:
    return plus(first, times(Line(-1), second, n), n)


def times(first: Column[N], second: Column[N], n: int) -> Column[N]:
    if isinstance(first, Line) and isinstance(second, Line) and not (first.step and second.step):
        step = first.start * second.step + first.step * second.start
        return Line(first.start * second.start, step)
    return _mapped(mul, n, first, second)


def floors(column: Column[Exact], n: int) -> Column[Exact]:
    if not isinstance(column, Line):
        return list(map(int, map(math.floor, column)))
    if column.step.denominator == 1:
        return Line(int(column.start // 1), int(column.step))
    scaled, scale = _cleared(column)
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


def _mapped(function: Callable[..., N], n: int, *columns: Column[int] | Column[Exact]) -> list[N]:
    return list(map(function, *[values(column, n) for column in columns]))


def _cleared(line: Line[Exact]) -> tuple[Line[Exact], int]:
    """The line in ints, and the positive number that it was multiplied by."""
    scale = int(line.start.denominator * line.step.denominator)
    return Line(int(line.start * scale), int(line.step * scale)), scale


def _quotient(n: int, top: Column[Exact], bottom: Column[Exact]) -> Column[Exact]:
    if isinstance(bottom, Line) and not bottom.step:
        return times(top, Line(divide(1, bottom.start)), n)
    if not all(values(bottom, n)):
        raise Undefined("division by zero")
    return _mapped(mpq, n, top, bottom)


def _compared(
    relation: Callable[[Exact, Exact], bool], difference: Column[Exact], n: int
) -> Column[Exact]:
    if isinstance(difference, Line):
        if not difference.step:
            return Line(int(relation(difference.start, 0)))
        difference = _cleared(difference)[0]
    truths: list[Exact] = [1 if x else 0 for x in map(relation, values(difference, n), repeat(0))]
    return Line(truths[0]) if truths.count(truths[0]) == n else truths
