"""Boundary-value analysis: the constants and conditions at which a claim's own text changes.

Myers, "The Art of Software Testing".
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations

from combexact.errors import CombexactError
from combexact.exact.rational import Exact
from combexact.exact.real import is_rational
from combexact.formulas.evaluate import evaluate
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
    conjuncts,
    free_names,
    is_condition,
    joined,
    walk,
)

# No probe could reach a larger constant, so those count as this one.
_LARGEST = 10**9
# A larger constant is aimed at only if it is a cutoff.
_AIMED = 2_000
# The extremes of a range reach smaller constants anyway.
_SMALLEST = 3


def constants(trees: Iterable[Node]) -> list[int]:
    """The whole numbers in the trees, written out or not, and the denominators."""
    values = (x for tree in trees for node in walk(tree) for x in _value(node))
    found = {n for x in values for n in (abs(int(x)), int(x.denominator))}
    return _telling(found)


def cutoffs(tree: Node) -> list[int]:
    """The constants that a count is held against, as in [D > 50], min(D, 50) or floor(D/50)."""
    found = set()
    for node in walk(tree):
        match node:
            case Compare(sides) | Call("min" | "max", sides) | Call("C", sides):
                pass
            case Call("floor" | "ceil", (Div(top, bottom),)):
                sides = (top, bottom)
            case Fold():
                sides = (node.low, node.high)
            case _:
                continue
        if not any("eps" in free_names(side) for side in sides):
            found |= {abs(int(x)) for side in sides for x in _constant_terms(side)}
    return _telling(found)


def above(name: str, value: int) -> Node:
    return Compare((Name(name), Number(value)), (">",))


def turns(trees: Iterable[Node], names: Collection[str]) -> list[Node]:
    """Conditions on these names, on the two sides of which the trees take different paths."""
    found = (turn for tree in trees for node in walk(tree) for turn in _turns(node, {*names}))
    return list(dict.fromkeys(found))


def passing(values: Sequence[int], names: Iterable[str]) -> list[Node]:
    """Each name past each of the values, and at it."""
    pairs = [(Name(name), Number(value)) for name in names for value in values if value <= _AIMED]
    return [Compare(pair, (sign,)) for pair in pairs for sign in (">", "==")]


def _telling(values: Iterable[int]) -> list[int]:
    return sorted({min(x, _LARGEST) for x in values if x >= _SMALLEST})


def _value(node: Node) -> Iterator[Exact]:
    if not (is_condition(node) or free_names(node)):
        with suppress(CombexactError):
            if is_rational(value := evaluate(node, {}, work=10**6)):
                yield value


def _constant_terms(node: Node) -> Iterator[Exact]:
    if not free_names(node):
        yield from _value(node)
    elif isinstance(node, Add | Neg):
        for term in node.terms if isinstance(node, Add) else [node.operand]:
            yield from _constant_terms(term)


def _turns(node: Node, names: set[str]) -> Iterator[Node]:
    def plain(conditions: Iterable[Node]) -> Iterator[Node]:
        """What the conditions together say about the names alone."""
        links = [x for x in conjuncts(*conditions) if set() < free_names(x) <= names]
        return iter([joined("and", links)] if links else [])

    match node:
        case Bracket(condition):
            yield from (*plain([condition]), *plain([Not(condition)]))
        case Mul(factors):
            yield from plain(x.condition for x in factors if isinstance(x, Bracket))
        case Logic("or", operands):
            yield from plain(map(Not, operands))
        case Not(operand):
            yield from plain([operand])
        case Call("min" | "max", arguments):
            for pair in combinations(arguments, 2):
                yield from (*plain([Compare(pair, ("<",))]), *plain([Compare(pair, (">",))]))
        case Compare(operands, operators) if operators == ("!=",):
            yield from plain([Compare(operands, ("==",))])
