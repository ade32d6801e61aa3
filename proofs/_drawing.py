"""Comparisons drawn by SymPy in plain characters, with their terms in the order written."""

import sympy

from combexact.syntax.text import to_text
from combexact.syntax.tree import Add, Div, Fold, Mul, Neg

WIDTH = 96
_MARGIN = "    "


def drawn(comparison, abbreviations):
    """The comparison on one line, or with its right side below if that would be too wide."""
    left, right = (_expression(side, abbreviations) for side in comparison.operands)
    (sign,) = comparison.operators
    rows = _rows(sympy.Rel(left, right, sign, evaluate=False))
    if max(map(len, rows)) > WIDTH:
        rows = [*_rows(left), "", *_rows(sympy.Rel(sympy.Symbol(" "), right, sign, evaluate=False))]
    return "\n".join(rows)


def _rows(expression):
    picture = sympy.pretty(expression, order="none", use_unicode=False, wrap_line=False)
    return [f"{_MARGIN}{row}".rstrip() for row in picture.splitlines()]


def _expression(node, abbreviations):
    """An expression only to look at: it is never evaluated, and its leaves are labels."""

    def label(part):
        text = to_text(part, abbreviations)
        return sympy.Symbol("P_0" if text == "P0" else text.replace("prime", "'"))

    def visit(part):
        match part:
            case Add(terms):
                return sympy.Add(*map(visit, terms), evaluate=False)
            case Neg(operand):
                return sympy.Mul(-1, visit(operand), evaluate=False)
            case Mul(factors):
                return sympy.Mul(*map(visit, factors), evaluate=False)
            case Div(top, bottom):
                reciprocal = sympy.Pow(visit(bottom), -1, evaluate=False)
                return sympy.Mul(visit(top), reciprocal, evaluate=False)
            case Fold("Sum", term, index, low, high):
                return sympy.Sum(visit(term), (sympy.Symbol(index), label(low), label(high)))
        return label(part)

    return visit(node)
