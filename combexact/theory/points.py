"""A statement's names at a point, by the definitions. The brute force and the witnesses use it.

A point has whole numbers alone, but for eps. The digits of a number give a matrix, an order, a
subset or a partition.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from math import prod
from operator import itemgetter
from typing import Any

from combexact import limits
from combexact.errors import Undefined
from combexact.exact.real import Value
from combexact.syntax.tree import Node, free_names
from combexact.syntax.values import Scope, value_of, vector_entry, whole
from combexact.theory.experiment import Experiment, Order
from combexact.theory.family import FamilyDefinition, VectorAlgorithms
from combexact.theory.others import OtherFamily
from combexact.theory.statement import ANY_MATRIX, ANY_ORDER, Statement
from combexact.theory.subsets import Subset, partition_by

_MOST_CELLS, _MOST_ORDERED, _FEW = 100_000, 12, 4
_COLUMNS, _ERRORS, _ORDER, _ONES = "#columns", "#errors", "#order", "#labels"


class NoAlgorithm(Undefined):
    """At these values there is no family or no subset, and a statement says nothing."""


def coordinates(statement: Statement, L: int) -> dict[str, range]:
    """The numbers that give its matrix and its subsets, with ranges that cover the small ones."""
    found = {x.name: range(_FEW**_FEW) for x in statement.subsets if not x.condition}
    if statement.family.name == ANY_MATRIX.name:
        found |= {_COLUMNS: range(1, _FEW), _ERRORS: range(2 ** (L * (_FEW - 1)))}
    if statement.family.name == ANY_ORDER.name:
        found |= {_ORDER: range(2 ** (L * L)), _ONES: range(2**L)}
    return found


def scope_at(statement: Statement, method: str, point: Scope, names: Iterable[str]) -> Scope:
    """The point with k, and with those of the quantities and subsets that are among the names."""
    scope: dict[str, Any] = {name: x if name == "eps" else int(x) for name, x in point.items()}
    scope["k"], wanted = scope["L"] - scope.get("l", 0), {*names}
    if wanted.isdisjoint([*statement.quantities, *(x.name for x in statement.subsets)]):
        return scope
    experiment = _experiment(statement, method, scope)
    wanted = wanted.union(*(free_names(x.condition) for x in statement.subsets if x.condition))
    scope |= {name: experiment[name] for name in wanted & {*statement.quantities}}
    scope |= {x.symbol: partial(_on_other, experiment, x) for x in statement.others}
    everybody = range(size := len(experiment.columns))
    for name, condition, is_partition in statement.subsets:
        if condition:
            scope[name] = Subset(a for a in everybody if value_of(condition, {**scope, "a": a}))
        elif is_partition:
            scope[name] = partition_by(scope[name] // size**a % size for a in everybody)
        elif scope[name] % 2**size:
            scope[name] = _digits(scope[name], size)
        else:
            raise NoAlgorithm(f"{name} has no algorithm")
    return scope


def _experiment(statement: Statement, method: str, scope: Scope) -> Experiment:
    L, order = scope["L"], None
    if isinstance(statement.family, FamilyDefinition):
        sizes = {name: scope[name] for name in ("L", *statement.parameters)}
        sizes |= {name: value_of(default, sizes) for name, default in statement.defaults.items()}
        columns = columns_of(statement.family, sizes)
    elif statement.family.name == ANY_ORDER.name:
        limits.check("an order by its definition", L, _MOST_ORDERED, "objects")
        order = _order(L, scope[_ORDER], scope[_ONES])
        rules = (_digits(number, L) for number in range(2**L))
        monotone = (x for x in rules if all(j in x for i, j in order.pairs if i in x))
        columns = [Subset(rule ^ order.ones) for rule in monotone]
    else:
        limits.check("a matrix by its definition", scope[_COLUMNS] * L, _MOST_CELLS, "cells")
        columns = [_digits(scope[_ERRORS] >> a * L, L) for a in range(scope[_COLUMNS])]
    if not columns:
        raise NoAlgorithm("the family has no algorithm")
    return Experiment(tuple(columns), L, scope.get("l", 0), method, order)


def _on_other(experiment: Experiment, other: OtherFamily, *arguments: Value) -> Experiment:
    if not (columns := columns_of(other.definition, other(*arguments).sizes())):
        raise Undefined(f"{other.name} has no algorithm")
    return replace(experiment, columns=tuple(columns), order=None)


def _digits(number: int, length: int) -> Subset:
    return Subset(place for place in range(length) if number >> place & 1)


def _order(L: int, relation: int, ones: int) -> Order:
    """The least one that holds the pairs which the digits mark, by Warshall's closure."""
    pairs = {divmod(place, L) for place in _digits(relation, L * L)} | {(i, i) for i in range(L)}
    for middle, i, j in product(range(L), repeat=3):
        pairs |= {(i, j)} if {(i, middle), (middle, j)} <= pairs else set()
    return Order(frozenset(pairs), _digits(ones, L))


def columns_of(family: FamilyDefinition, sizes: Scope) -> list[Subset]:
    """The family's error matrix, at values of L and of all its parameters."""
    columns = []
    for number, algorithm in enumerate(_candidates(family.algorithms, sizes), 1):
        limits.check("a matrix by its definition", number * sizes["L"], _MOST_CELLS, "cells")
        scope = {**sizes, **algorithm}
        if not family.where or value_of(family.where, scope):
            objects = range(sizes["L"])
            columns.append(Subset(i for i in objects if value_of(family.error, {**scope, "i": i})))
    return columns


def _candidates(declared: Node | VectorAlgorithms, sizes: Scope) -> Iterator[Scope]:
    def size(node: Node) -> int:
        return whole(value_of(node, sizes), "the size of a family")

    if not isinstance(declared, VectorAlgorithms):
        yield from ({"a": a} for a in range(size(declared)))
        return
    boxes, count = [], 1
    for shape in declared.vectors.values():
        limits.check("a vector by its definition", size(shape.length), _MOST_CELLS, "entries")
        ends = (map(size, shape.limits_at(j + 1)) for j in range(size(shape.length)))
        # Larger leading entries come first.
        box = (
            [range(high, low - 1, -1) for low, high in ends]
            if size(shape.length) >= 0
            else [range(0)]
        )
        count *= prod(max(r.start - r.stop, 0) for r in box)
        limits.check("a family by its definition", count, _MOST_CELLS, "vectors")
        boxes.append([*product(*box)])
    found = []
    for vectors in product(*boxes):
        totals = [*map(sum, vectors)]
        if not declared.layers:
            found.append((sum(totals), vectors))
        elif len({*totals}) == 1 and size(declared.layers[0]) <= totals[0] <= size(
            declared.layers[1]
        ):
            found.append((totals[0], vectors))
    for layer, vectors in sorted(found, key=itemgetter(0)):
        named = zip(declared.vectors, vectors, strict=True)
        yield {"layer": layer} | {x: vector_entry(x, range(1, len(v) + 1), v) for x, v in named}
