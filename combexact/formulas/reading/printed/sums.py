r"""\sum, \prod, \max and \min with their ranges."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from combexact.formulas.reading.checks import Misplaced, check_brackets
from combexact.formulas.reading.context import Context
from combexact.formulas.reading.printed.tokens import CLOSERS, Gap, Token, Tokens
from combexact.formulas.spelling import split_subscript
from combexact.formulas.syntax import (
    ALL_ALGORITHMS,
    FOLDS,
    FUNCTIONS,
    Add,
    Bracket,
    Call,
    Fold,
    Name,
    Neg,
    Node,
    Number,
    VectorSum,
    is_condition,
    product_of,
)

if TYPE_CHECKING:
    from combexact.formulas.reading.printed.expressions import Reader

SIGNS = {r"\sum": "Sum", r"\prod": "Product", r"\max": "Max", r"\min": "Min"}
_TermReader = Callable[["Reader"], Node]
_NAMING = Context(naming=True)


@dataclass(frozen=True)
class _Range:
    variable: Node
    low: Node
    high: Node


def read_fold(reader: Reader, sign: Token) -> Node:
    """The term runs to the next + or - outside brackets, as in print."""
    lower, upper = reader.tokens.scripts()
    if lower is None:
        raise _malformed(sign)
    kind = SIGNS[sign.text]
    under = "" if kind == "Sum" else sign.text
    return _fold(reader, sign, kind, _rows(lower), upper, lambda inner: inner.term(under))


def read_spelled_out_fold(reader: Reader) -> Node | None:
    r"""\mathrm{Sum}(j = 0, \dots, n; term), if that comes next."""
    sign = reader.tokens.peek()
    if sign.name not in FOLDS or reader.tokens.peek(1).text != "(":
        return None
    reader.tokens.take()
    *rows, term = reader.tokens.enclosed().split([";"])[0]
    if not rows:
        raise _malformed(sign)
    return _fold(reader, sign, sign.name, rows, None, lambda inner: inner.read(term))


def _fold(
    reader: Reader,
    sign: Token,
    kind: str,
    rows: list[Tokens],
    upper: Tokens | None,
    read_term: _TermReader,
) -> Node:
    """The first row is the range; the others are conditions, or the positions of a vector."""
    first, *others = rows
    if kind == "Sum" and len(others) == 1 and len(others[0].listed()) > 1 and upper is None:
        return _vector_sum(reader, sign, first, others[0], read_term)
    limits = _range(reader, sign, first, upper)
    if not isinstance(limits.variable, Name) or (others and kind != "Sum"):
        raise _malformed(sign)
    inner = replace(reader, context=reader.context.with_index(limits.variable.name))
    conditions = [inner.read(row) for row in others]
    if not all(map(is_condition, conditions)):
        raise _malformed(sign)
    term = product_of([*map(Bracket, conditions), read_term(inner)])
    return Fold(kind, term, limits.variable.name, limits.low, limits.high)


def _malformed(sign: Token) -> Misplaced:
    forms = r"_{j=0}^{n}, _{j=0,\dots,n} or _{0 \le j \le n}"
    return Misplaced(f"{sign.text} needs a range; write {forms}", sign.position)


def _rows(lower: Tokens) -> list[Tokens]:
    if not lower.skip(r"\substack"):
        return [lower]
    stack = lower.argument()
    if lower:
        raise lower.unexpected()
    rows: list[list[Token]] = [[]]
    for token in stack.items:
        if token.gap == Gap.LINE and rows[-1]:
            rows.append([])
        rows[-1].append(token)
    # A row that ends inside a bracket would leave brackets unpaired.
    for row in rows:
        check_brackets(((token.text, token.position) for token in row), CLOSERS)
    return [Tokens(row, stack.end) for row in rows]


def _range(reader: Reader, sign: Token, lower: Tokens, upper: Tokens | None) -> _Range:
    parts, relations = lower.split(["=", "<", r"\le", r"\in"])
    signs = [relation.text for relation in relations]
    if signs == ["="]:
        variable, listed = reader.read(parts[0], _NAMING), parts[1].listed()
        if upper and len(listed) == 1:
            return _Range(variable, reader.read(listed[0]), reader.read(upper))
        if upper is None and len(listed) > 2 and listed[-2].spelled() == r"\dots":
            low, *steps = map(reader.read, listed[:-2])
            for i, step in enumerate(steps, 1):
                if step != _shifted(low, i):
                    raise Misplaced("an index must rise in steps of 1", listed[i].items[0].position)
            return _Range(variable, low, reader.read(listed[-1]))
    elif signs == [r"\in"] and parts[1].spelled() == "A" and upper is None:
        return _Range(reader.read(parts[0], _NAMING), *ALL_ALGORITHMS)
    elif len(signs) == 2 and {*signs} <= {"<", r"\le"} and upper is None:
        low, high = reader.read(parts[0]), reader.read(parts[2])
        return _Range(
            reader.read(parts[1], _NAMING),
            _shifted(low, 1) if signs[0] == "<" else low,
            _shifted(high, -1) if signs[1] == "<" else high,
        )
    raise _malformed(sign)


def _shifted(node: Node, step: int) -> Node:
    if isinstance(node, Number):
        return Number(node.value + step)
    return Add((node, Number(step) if step > 0 else Neg(Number(-step))))


def _vector_sum(
    reader: Reader, sign: Token, entries: Tokens, positions: Tokens, read_term: _TermReader
) -> Node:
    r"""\sum_{\substack{0 \le t_j \le D \\ j=1,\dots,p}}"""
    outer = _range(reader, sign, positions, None)
    if not isinstance(outer.variable, Name):
        raise _malformed(sign)
    index = outer.variable.name
    inner = _range(replace(reader, context=reader.context.with_index(index)), sign, entries, None)
    match inner.variable:
        case Name(name) if split_subscript(name)[1] == index:
            vector = split_subscript(name)[0]
        case Call(name, (Name(entry),)) if entry == index:
            vector = name.removesuffix("_")
        case _:
            raise _malformed(sign)
    if vector in (index, *FUNCTIONS):
        raise _malformed(sign)
    term = read_term(replace(reader, context=reader.context.with_vector(vector)))
    return VectorSum(term, vector, inner.low, inner.high, index, outer.low, outer.high)
