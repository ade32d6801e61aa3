"""From a tree back to text that parses to the same value."""

import re
from collections.abc import Collection

from combexact.exact.rational import exact
from combexact.syntax.spelling import canonical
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
    map_children,
    remembered,
    spelled_names,
)

_OR, _AND, _NOT, _COMPARE, _ADD, _MUL, _SIGN, _POWER, _ATOM = range(9)


def to_text(node: Node, defined: Collection[str] = ()) -> str:
    """The formula in the plain notation. `defined` names its abbreviations.

    >>> from combexact.formulas.parse import parse
    >>> to_text(parse("Sum(C(n,j)^2,(j,0,n)) = ((2*n))/(n-(1-m))"))
    'Sum(C(n, j)**2, (j, 0, n)) == 2*n/(n - (1 - m))'
    """
    if defined:
        node = _with_subscripts(node, defined, spelled_names(node).union(defined))
    return _written(node)[0]


def _with_subscripts(node: Node, defined: Collection[str], taken: frozenset[str]) -> Node:
    """Spell a use as s_d(eps) rather than s_(d, eps), unless that name means something else."""
    node = map_children(node, lambda child: _with_subscripts(child, defined, taken))
    if isinstance(node, Call) and node.name.endswith("_") and node.name in defined:
        subscript, rest = to_text(node.arguments[0]), node.arguments[1:]
        name = node.name + subscript
        if re.fullmatch("[0-9]+|[A-Za-z]+", subscript) and canonical(name) not in taken:
            return Call(name, rest) if rest else Name(name)
    return node


def _at(node: Node, level: int) -> str:
    text, binding = _written(node)
    return text if binding >= level else f"({text})"


def _listed(*nodes: Node) -> str:
    return ", ".join(map(to_text, nodes))


def _spelled(node: Node) -> tuple[str, int]:
    match node:
        case Number(value, text):
            if text:
                return text, _ATOM
            binding = _MUL if value.denominator != 1 else _SIGN if value < 0 else _ATOM
            return str(exact(value)), binding
        case Name(name):
            return name, _ATOM
        case Call(name, arguments):
            return f"{name}({_listed(*arguments)})", _ATOM
        case Add(()) | Mul(()):
            return str(int(isinstance(node, Mul))), _ATOM
        case Add(terms):
            rest = (
                f" - {_at(term.operand, _MUL)}"
                if isinstance(term, Neg)
                else f" + {_at(term, _MUL)}"
                for term in terms[1:]
            )
            return _at(terms[0], _MUL) + "".join(rest), _ADD
        case Neg(operand):
            return f"-{_at(operand, _POWER)}", _SIGN
        case Mul(factors):
            return "*".join([_at(factors[0], _MUL), *(_at(f, _POWER) for f in factors[1:])]), _MUL
        case Div(top, bottom):
            return f"{_at(top, _MUL)}/{_at(bottom, _POWER)}", _MUL
        case Pow(base, exponent):
            return f"{_at(base, _ATOM)}**{_at(exponent, _ATOM)}", _POWER
        case Bracket(condition):
            return f"[{to_text(condition)}]", _ATOM
        case Fold(kind, term, index, low, high):
            return f"{kind}({to_text(term)}, ({index}, {_listed(low, high)}))", _ATOM
        case VectorSum(term, vector, low, high, index, first, last):
            entries = f"({vector}({index}), {_listed(low, high)})"
            return f"Sum({to_text(term)}, {entries}, ({index}, {_listed(first, last)}))", _ATOM
        case Compare(operands, operators):
            links = zip(operators, operands[1:], strict=True)
            return to_text(operands[0]) + "".join(f" {o} {to_text(x)}" for o, x in links), _COMPARE
        case Logic(operator, operands):
            binding = _AND if operator == "and" else _OR
            return f" {operator} ".join(_at(x, binding + 1) for x in operands), binding
        case Not(operand):
            return f"not {_at(operand, _NOT)}", _NOT


_written = remembered("_written", _spelled)
