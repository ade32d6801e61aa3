"""Algorithms by their family's names, and objects from 1, in formulas that count both from 0."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence

from combexact.catalog.claims import Part
from combexact.catalog.quantities import QUANTITIES
from combexact.formulas.abbreviations import Abbreviation
from combexact.formulas.simplifying.tidy import hypotheses_of, tidied, tidy
from combexact.syntax.building import ONE, ZERO
from combexact.syntax.tree import (
    Add,
    Bracket,
    Call,
    Fold,
    Name,
    Neg,
    Node,
    Number,
    bound_names,
    free_names,
    map_children,
    substitute,
    walk,
)
from combexact.theory.family import FamilyDefinition, Label, VectorAlgorithms

# The names that a quantity gives to such arguments.
_Roles = tuple[str, ...]
ALGORITHM, OBJECT = ("a", "b"), ("i",)
_BY_NUMBER = Label("a", (Name("a"),), None)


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
        for label in family.labels or [_BY_NUMBER]:
            values = (Bracket(label.when) if label.when else ONE, *label.subscripts)
            applies, *places = (
                tidied(substitute(x, {**statement.defaults, "a": number}), known) for x in values
            )
            if applies != ZERO:
                stem = _stem(label.letter)
                return Call(stem, tuple(places)) if applies == ONE and len(places) == 1 else number
        return number

    return _in_arguments(node, statement.quantities, ALGORITHM, named)


def labels_of(family: FamilyDefinition) -> dict[str, Abbreviation]:
    """The number that each name such as a'_j stands for, where the subscript counts along."""
    found = {}
    for label in family.labels or [_BY_NUMBER]:
        number = tidy(Add((Name("a"), Name("j"), *map(Neg, label.subscripts))))
        if len(label.subscripts) == 1 and "a" not in free_names(number):
            found[_stem(label.letter)] = Abbreviation(_stem(label.letter), ("j",), number)
    return found


def name_trees(names: Sequence[str]) -> tuple[Node, ...]:
    """Names such as a0 and a'2 as symbols, if all are of that kind and no two are alike."""
    found = (re.fullmatch(r"([abfg]'{0,2})_?(0|[1-9][0-9]{0,5})", name) for name in names)
    trees = tuple(Call(_stem(x[1]), (Number(int(x[2])),)) for x in found if x)
    return trees if len(set(trees)) == len(names) else ()


def _stem(letter: str) -> str:
    return letter.replace("'", "prime") + "_"


def objects_from_one(node: Node, quantities: Collection[str]) -> Node:
    """The formula in which the first object is x_1. Sums over objects start at 1."""

    def shifted(node: Node) -> Node:
        match node := map_children(node, shifted):
            case Fold(kind, term, index, Number(0), high):
                if Name(index) in arguments_in_role(term, quantities, OBJECT):
                    term = substitute(term, {index: Add((Name(index), Neg(ONE)))})
                    return Fold(kind, term, index, ONE, tidy(Add((high, ONE))))
        return node

    return _in_arguments(shifted(node), quantities, OBJECT, lambda i: tidy(Add((i, ONE))))


def arguments_in_role(node: Node, quantities: Collection[str], roles: _Roles) -> Iterator[Node]:
    for call in walk(node):
        if isinstance(call, Call) and call.name in quantities:
            pairs = zip(call.arguments, QUANTITIES[call.name].arguments, strict=False)
            yield from (x for x, role in pairs if role in roles)


def _in_arguments(
    node: Node, quantities: Collection[str], roles: _Roles, change: Callable[[Node], Node]
) -> Node:
    node = map_children(node, lambda child: _in_arguments(child, quantities, roles, change))
    if not isinstance(node, Call) or node.name not in quantities:
        return node
    declared = dict(enumerate(QUANTITIES[node.name].arguments))
    changed = (change(x) if declared.get(n) in roles else x for n, x in enumerate(node.arguments))
    return Call(node.name, tuple(changed))
