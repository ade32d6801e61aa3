"""A sum's term as products of factors that change by a short ratio from one index to the next."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from typing import NamedTuple

from combexact.errors import Undefined
from combexact.exact import real
from combexact.exact.rational import Exact
from combexact.exact.real import Value
from combexact.formulas.evaluator import columns
from combexact.formulas.evaluator.columns import Column, Reader, Unsuited
from combexact.formulas.evaluator.run import Code, Run
from combexact.formulas.evaluator.stretches import Batch
from combexact.syntax import tree as syntax
from combexact.syntax.tree import Node

Compile = Callable[[Node], Code]

_MOST_NODES = 2000
_MOST_PRODUCTS = 32
_MOST_FACTORS = 32
_STEPPED = ("C", "h", "H", "factorial")
_SETUP_WORK = 2000


class _Factor(NamedTuple):
    node: Node
    inverted: bool = False
    # Whether it stands below a fraction bar, however many, so that it may not be 0.
    divides: bool = False


@dataclass
class _Product:
    constants: list[tuple[_Factor, Code]] = field(default_factory=list)
    coefficients: list[tuple[_Factor, Reader]] = field(default_factory=list)
    # A function's arguments, or a power's base and exponent.
    stepped: list[tuple[_Factor, list[Reader]]] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class ProductSum:
    products: list[_Product]

    def over(self, run: Run, indices: range) -> list[tuple[Value, Value]]:
        """Each product's sum, as a quotient whose divisor is the same for all indices."""
        read: dict[Reader, Column[Exact]] = {}

        def column(reader: Reader) -> Column[Exact]:
            if reader not in read:
                read[reader] = reader(run, indices)
            return read[reader]

        quotients = []
        for item in self.products:
            run.spend(_SETUP_WORK * (10 + len(item.constants) + 10 * len(item.stepped)))
            batch = Batch(run, len(indices), id(item))
            for factor, reader in item.coefficients:
                batch.scale(column(reader), factor.inverted, factor.divides)
            for (node, inverted, divides), readers in item.stepped:
                kind = node.name if isinstance(node, syntax.Call) else "**"
                batch.include(kind, [column(reader) for reader in readers], inverted, divides)
            top, bottom = _constant_quotient(run, item)
            quotients.append((run.multiply(top, batch.total()), bottom))
        return quotients


def _constant_quotient(run: Run, item: _Product) -> list[Value]:
    quotient: list[Value] = [1, 1]
    for factor, code in item.constants:
        value = columns.constant(run, code)
        if factor.divides and real.sign(value) == 0:
            raise Undefined("division by zero")
        quotient[factor.inverted] = run.multiply(quotient[factor.inverted], value)
    return quotient


def product_sum(term: Node, index: str, compile: Compile) -> ProductSum | None:
    """The term as a sum of products, if it has that form."""
    if any(count > _MOST_NODES for count, _ in enumerate(syntax.walk(term))):
        return None
    compile = cache(compile)
    reader = cache(lambda node: columns.reader(compile(node), index))

    def classified(factors: list[_Factor]) -> _Product:
        item = _Product()
        for factor in factors:
            node, code = factor.node, compile(factor.node)
            if index not in code.names:
                item.constants.append((factor, code))
            elif code.nested:
                raise Unsuited
            elif _is_stepped(node, index, compile):
                item.stepped.append((factor, list(map(reader, _arguments(node)))))
            else:
                item.coefficients.append((factor, reader(node)))
        return item

    try:
        return ProductSum(list(map(classified, _expanded(term, index, compile))))
    except Unsuited:
        return None


def _arguments(node: Node) -> tuple[Node, ...]:
    if isinstance(node, syntax.Call) and node.name == "H":
        return *node.arguments[:3], syntax.Call("floor", node.arguments[3:])
    return syntax.children(node)


def _is_stepped(node: Node, index: str, compile: Compile) -> bool:
    if isinstance(node, syntax.Pow):
        return index not in compile(node.base).names
    return isinstance(node, syntax.Call) and node.name in _STEPPED


def _expanded(node: Node, index: str, compile: Compile) -> list[list[_Factor]]:
    """The node as a sum of products of factors."""
    code = compile(node)
    if index not in code.names or code.light:
        return [[_Factor(node)]]
    match node:
        case syntax.Add(terms):
            found = [factors for term in terms for factors in _expanded(term, index, compile)]
        case syntax.Neg(operand):
            found = _multiplied(
                [[[_Factor(syntax.Number(-1))]], _expanded(operand, index, compile)]
            )
        case syntax.Mul(factors):
            found = _multiplied([_expanded(factor, index, compile) for factor in factors])
        case syntax.Pow(base, syntax.Number(int(exponent))) if 1 <= exponent <= _MOST_FACTORS:
            found = _multiplied([_expanded(base, index, compile)] * exponent)
        case syntax.Div(top, bottom):
            below = _expanded(bottom, index, compile)
            divisors = below[0] if len(below) == 1 else [_Factor(bottom)]
            inverse = [_Factor(x.node, not x.inverted, True) for x in divisors]
            found = _multiplied([_expanded(top, index, compile), [inverse]])
        case _:
            found = [[_Factor(node)]]
    if len(found) > _MOST_PRODUCTS:
        raise Unsuited
    return found


def _multiplied(sums: list[list[list[_Factor]]]) -> list[list[_Factor]]:
    found: list[list[_Factor]] = [[]]
    for terms in sums:
        found = [first + second for first, second in product(found, terms)]
        if len(found) > _MOST_PRODUCTS or max(map(len, found)) > _MOST_FACTORS:
            raise Unsuited
    return found
