"""The quantities by their definition: list the algorithms, visit every split, and average.

The brute force and the kernel's witnesses take their values from here. It is slow on purpose.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from math import prod
from operator import itemgetter
from typing import NamedTuple

from gmpy2 import mpq

from combexact import limits
from combexact.budget import timed
from combexact.errors import Undefined
from combexact.exact.counts import C
from combexact.exact.rational import Exact, exact
from combexact.exact.real import Value
from combexact.syntax.tree import Node
from combexact.syntax.values import Scope, value_of, vector_entry, whole
from combexact.theory.family import FamilyDefinition, VectorAlgorithms
from combexact.theory.methods import METHODS, Split, method_named, method_symbol
from combexact.theory.statement import Statement

# The objects on which an algorithm errs.
Column = frozenset[int]
_MOST_CELLS = 100_000


class NoAlgorithm(Undefined):
    """At these values there is no family, and a statement says nothing."""


@dataclass(frozen=True)
class Signature:
    """`head` is a quantity's name with its arguments.

    An argument `eps` is a threshold, which a claim may leave out; `a` and `b` are algorithms and
    `i` is an object, from 0; `j` and `v` count from 1; `B` and `E` are subsets.
    """

    head: str
    kind: str

    @cached_property
    def name(self) -> str:
        return self.head.partition("(")[0]

    @cached_property
    def arguments(self) -> tuple[str, ...]:
        return tuple(self.head.removeprefix(self.name).strip("()").replace(",", " ").split())

    @property
    def has_threshold(self) -> bool:
        return "eps" in self.arguments

    @property
    def arities(self) -> tuple[int, ...]:
        return tuple(range(len(self.arguments) - self.has_threshold, len(self.arguments) + 1))

    @property
    def depends_on_split(self) -> bool:
        return self.depends_on_method or self.kind == "named method"

    @property
    def depends_on_method(self) -> bool:
        return self.kind in ("law", "part of a law", "sets", "distribution")


_OF_LAW = "Q(eps) Q_strict(eps) R(eps) R_strict(eps) CCV mean_deviation P(a) sigma Delta_local"
_SIGNATURES = [
    *(
        Signature(head, "matrix")
        for head in ("algorithms", "Delta", "n(a)", "error(a, i)", "rho(a, b)")
    ),
    *(Signature(head, "law") for head in _OF_LAW.split()),
    *(
        Signature(re.sub(r"^\w+", rf"\g<0>_{method_symbol(method)}", head), "named method")
        for head, method in product(_OF_LAW.split(), METHODS)
    ),
]
DEFINED: Mapping[str, Signature] = {signature.name: signature for signature in _SIGNATURES}


def scope_at(statement: Statement, method: str, point: Scope, names: Iterable[str]) -> Scope:
    """The point with k, and with those of the statement's quantities that are among the names."""
    scope = {name: x if name == "eps" else int(x) for name, x in point.items()}
    L, l = scope["L"], scope.get("l", 0)
    if wanted := {*names} & {*statement.quantities}:
        assert isinstance(statement.family, FamilyDefinition)
        sizes = {name: scope[name] for name in ("L", *statement.parameters)}
        sizes |= {name: value_of(default, sizes) for name, default in statement.defaults.items()}
        if not (columns := columns_of(statement.family, sizes)):
            raise NoAlgorithm("the family has no algorithm")
        scope |= {name: quantity(name, columns, L, l, method) for name in wanted}
    return {**scope, "k": L - l}


def columns_of(family: FamilyDefinition, sizes: Scope) -> list[Column]:
    """The family's error matrix, at values of L and of all its parameters."""
    columns = []
    for number, algorithm in enumerate(_candidates(family.algorithms, sizes), 1):
        limits.check("a matrix by its definition", number * sizes["L"], _MOST_CELLS, "cells")
        scope = {**sizes, **algorithm}
        if not family.where or value_of(family.where, scope):
            objects = range(sizes["L"])
            columns.append(Column(i for i in objects if value_of(family.error, {**scope, "i": i})))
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


def quantity(name: str, columns: Sequence[Column], L: int, l: int, method: str) -> object:
    """A number, or a function of the arguments, for one of the `DEFINED` names."""

    def place(value: Value, among: int = len(columns)) -> int:
        if (found := whole(value, f"an argument of {name}")) not in range(among):
            raise Undefined(f"{name} takes 0 to {among - 1} here, not {found}")
        return found

    of_matrix = {
        "algorithms": len(columns),
        "Delta": len({*columns}),
        "n": lambda a: len(columns[place(a)]),
        "error": lambda a, i: int(place(i, L) in columns[place(a)]),
        "rho": lambda a, b: len(columns[place(a)] ^ columns[place(b)]),
    }
    if name in of_matrix:
        return of_matrix[name]
    for other in METHODS:
        if name.endswith(suffix := f"_{method_symbol(other)}"):
            name, method = name.removesuffix(suffix), other
    choices = [*_choices(columns, L, l, method)]

    def mean(of: Callable[[_Choice], object]) -> Exact:
        return sum((x.probability * exact(of(x)) for x in choices), mpq(0))

    return {
        "Q": lambda eps: mean(lambda x: x.test_rate - x.train_rate >= eps),
        "Q_strict": lambda eps: mean(lambda x: x.test_rate - x.train_rate > eps),
        "R": lambda eps: mean(lambda x: x.test_rate >= eps),
        "R_strict": lambda eps: mean(lambda x: x.test_rate > eps),
        "CCV": mean(lambda x: x.test_rate),
        "mean_deviation": mean(lambda x: x.test_rate - x.train_rate),
        "P": lambda a: mean(lambda x: x.algorithm == place(a)),
        "sigma": max(x.train_rate for x in choices),
        "Delta_local": len({columns[x.algorithm] for x in choices}),
    }[name]


class _Choice(NamedTuple):
    probability: Exact
    algorithm: int
    train_rate: Exact
    test_rate: Exact


def _choices(columns: Sequence[Column], L: int, l: int, method: str) -> Iterator[_Choice]:
    splits, errors = C(L, l), [*map(len, columns)]
    limits.check("a law by its definition", splits * len(columns), _MOST_CELLS, "choices")
    for train in map(frozenset, timed(combinations(range(L), l))):
        s = [len(column & train) for column in columns]
        for a in (picked := method_named(method).pick(Split(train, L - l, s, errors))):
            probability = mpq(1, splits * len(picked))
            yield _Choice(probability, a, mpq(s[a], l), mpq(errors[a] - s[a], L - l))
