"""From a tree to a SymPy expression over plain symbols."""

from collections.abc import Callable
from functools import reduce

import sympy

from combexact.errors import Undefined
from combexact.exact.real import is_rational
from combexact.formulas.evaluate import evaluate
from combexact.formulas.symbolic import functions, sums
from combexact.formulas.symbolic.functions import Both, Expr, IsAtMost, IsEqual, IsLess, number
from combexact.formulas.symbolic.undefined import guarded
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
    Number,
    Pow,
    VectorSum,
    children,
    free_names,
    is_condition,
)

_FUNCTIONS: dict[str, Callable[..., Expr]] = {
    "C": functions.C,
    "H": functions.H,
    "h": functions.h,
    "floor": functions.floor,
    "ceil": functions.ceil,
    "min": functions.Least,
    "max": functions.Greatest,
    "factorial": sympy.factorial,
    "abs": sympy.Abs,
    "exp": sympy.exp,
    "log": sympy.log,
    "sqrt": sympy.sqrt,
}
_FOLDS = {
    "Sum": sums.SumOver,
    "Product": sums.ProductOver,
    "Max": sums.MaxOver,
    "Min": sums.MinOver,
}


def to_sympy(node: Node) -> Expr:
    """An expression, or a SymPy relation for a condition. Abbreviations must be expanded.

    >>> from combexact.formulas.parse import parse
    >>> total = to_sympy(parse("Sum(C(L-d-1, l-1), (d, 0, L - l))"))
    >>> total, total.subs({"L": 10, "l": 4})
    (Sum(C(L - d - 1, l - 1), (d, 0, L - l)), 210)
    """
    return _relation(node) if is_condition(node) else _expression(node, frozenset())


def _relation(node: Node) -> Expr:
    if isinstance(node, Compare):
        sides = [_expression(operand, frozenset()) for operand in node.operands]
        if any(side.has(sympy.nan, sympy.zoo) for side in sides):
            raise Undefined("a side of the relation has no value")
        return sympy.And(*map(sympy.Rel, sides, sides[1:], node.operators))
    operands = map(_relation, children(node))
    if isinstance(node, Logic):
        return (sympy.And if node.operator == "and" else sympy.Or)(*operands)
    return sympy.Not(*operands)


def _expression(node: Node, vectors: frozenset[str]) -> Expr:
    """The node's value; that of a condition is 0 or 1."""
    if isinstance(node, Pow | Call | Fold | VectorSum) and not free_names(node):
        # Our evaluator refuses an absurd size, where SymPy would set to work.
        try:
            if is_rational(value := evaluate(node, {})):
                return number(value)
        except Undefined:
            return sympy.nan
    inner = vectors | {node.vector} if isinstance(node, VectorSum) else vectors
    parts = [_expression(x, vectors if i else inner) for i, x in enumerate(children(node))]
    match node:
        case Number(value):
            return number(value)
        case Name(name):
            return sympy.Symbol(name)
        case Call(name) if name in vectors:
            return sums.Entry(sympy.Symbol(name), *parts)
        case Call(name):
            return (_FUNCTIONS.get(name) or sympy.Function(name))(*parts)  # type: ignore
        case Add():
            return guarded(sympy.Add(*parts), parts)
        case Neg():
            return guarded(-parts[0], parts)
        case Mul():
            return guarded(sympy.Mul(*parts), parts)
        case Div():
            inverse = parts[1] ** -1
            return guarded(parts[0] * inverse, [*parts, inverse])
        case Pow():
            return guarded(parts[0] ** parts[1], parts)
        case Bracket():
            return parts[0]
        case Fold(kind, _, index):
            return _FOLDS[kind](parts[0], sympy.Symbol(index), *parts[1:])
        case VectorSum(_, vector, _, _, index):
            term, low, high, first, last = parts
            return sums.VectorSum(
                term, sympy.Symbol(vector), low, high, sympy.Symbol(index), first, last
            )
        case Compare(_, operators):
            return reduce(Both, map(_bracket, parts, operators, parts[1:]))
        case Logic("and"):
            return reduce(Both, parts)
        case Logic():
            return 1 - reduce(Both, (1 - part for part in parts))
        case Not():
            return 1 - parts[0]


def _bracket(left: Expr, operator: str, right: Expr) -> Expr:
    if operator.startswith(">"):
        left, right = right, left
    if operator == "!=":
        return 1 - IsEqual(left, right)
    return (IsEqual if operator == "==" else IsAtMost if "=" in operator else IsLess)(left, right)
