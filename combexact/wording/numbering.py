"""Algorithms by their family's names, and objects from 1, in formulas that count both from 0."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence

from combexact.catalog.claims import Part
from combexact.catalog.quantities import QUANTITIES
from combexact.formulas.quantity_symbols import BY_NUMBER, is_object_name, shifted, stem_of
from combexact.formulas.simplifying.tidy import hypotheses_of, tidied
from combexact.syntax.building import ONE, ZERO, replaced
from combexact.syntax.tree import (
    Bracket,
    Call,
    Compare,
    Name,
    Node,
    Number,
    bound_names,
    children,
    free_names,
    map_children,
    substitute,
    walk,
)
from combexact.theory.family import FamilyDefinition, VectorAlgorithms

# The names that a quantity gives to the arguments that are algorithms.
ALGORITHM = ("a", "b")
# Calls that mark the number of an object, or that of a split or in an abbreviation, from 0.
OBJECT_NUMBER, NUMBERED = "#object", "#number"


def with_names(node: Node, part: Part) -> Node:
    """P(D + d) becomes P(a'_d), wherever the hypotheses decide which name an algorithm has."""
    family = part.family
    if not isinstance(family, FamilyDefinition) or isinstance(family.algorithms, VectorAlgorithms):
        return node
    bound = {name for x in walk(node) for name in bound_names(x)}
    statement = part.statement
    counts, known = (
        {*statement.parameters, *statement.indices} - bound - {"a"},
        hypotheses_of(statement),
    )

    def named(number: Node) -> Node:
        if not free_names(number) <= counts:
            return number
        for label in family.labels or [BY_NUMBER]:
            values = (Bracket(label.when) if label.when else ONE, *label.subscripts)
            applies, *places = (
                tidied(substitute(x, {**statement.defaults, "a": number}), known) for x in values
            )
            if applies != ZERO:
                stem = stem_of(label.letter)
                return Call(stem, tuple(places)) if applies == ONE and len(places) == 1 else number
        return number

    return _in_algorithms(node, statement.quantities, named)


def name_trees(names: Sequence[str]) -> tuple[Node, ...]:
    """Names such as a0 and a'2 as symbols, if all are of that kind and no two are alike."""
    found = (re.fullmatch(r"([abfg]'{0,2})_?(0|[1-9][0-9]{0,5})", name) for name in names)
    trees = tuple(Call(stem_of(x[1]), (Number(int(x[2])),)) for x in found if x)
    return trees if len(set(trees)) == len(names) else ()


def object_at(number: Node) -> Node:
    return Call("x_", (Call(OBJECT_NUMBER, (number,)),))


def is_numbered(name: str, node: Node) -> bool:
    """Whether the name is by itself such a number somewhere."""
    marked = (Call(mark, (Name(name),)) for mark in (OBJECT_NUMBER, NUMBERED))
    return any(replaced(node, x, ZERO) != node for x in marked)


def is_object(name: str, node: Node) -> bool:
    """Whether the name is only ever the number of an object, and so may stand for that object."""
    rest = replaced(node, Call(OBJECT_NUMBER, (Name(name),)), ZERO)
    return is_object_name(name) and name in free_names(node) - free_names(rest)


def as_objects(node: Node, names: Collection[str]) -> Node:
    for name in map(Name, names):
        node = replaced(replaced(node, object_at(name), name), Call(OBJECT_NUMBER, (name,)), name)
    return node


def from_one(node: Node, names: Collection[str]) -> Node:
    """The same where these names count from 1."""
    lower = {name: shifted(Name(name), -1) for name in names}

    def compared(part: Node) -> Node:
        if isinstance(part, Compare) and any(x in lower.values() for x in part.operands):
            return Compare(tuple(shifted(x, 1) for x in part.operands), part.operators)
        return map_children(part, compared)

    return compared(substitute(node, lower))


def with_numbers_shown(node: Node) -> Node:
    """With each marked number from 1."""
    node = map_children(node, with_numbers_shown)
    is_marked = isinstance(node, Call) and node.name in (OBJECT_NUMBER, NUMBERED)
    return shifted(children(node)[0], 1) if is_marked else node


def algorithms_in(node: Node, quantities: Collection[str]) -> Iterator[Node]:
    for call in walk(node):
        if isinstance(call, Call) and call.name in quantities:
            pairs = zip(call.arguments, QUANTITIES[call.name].arguments, strict=False)
            yield from (x for x, role in pairs if role in ALGORITHM)


def _in_algorithms(node: Node, quantities: Collection[str], change: Callable[[Node], Node]) -> Node:
    node = map_children(node, lambda child: _in_algorithms(child, quantities, change))
    if not isinstance(node, Call) or node.name not in quantities:
        return node
    declared = dict(enumerate(QUANTITIES[node.name].arguments))
    changed = (
        change(x) if declared.get(n) in ALGORITHM else x for n, x in enumerate(node.arguments)
    )
    return Call(node.name, tuple(changed))
