"""Collecting the like terms of a multiple sum once, so that each threshold sees only a few.

A summand is split into a coefficient that is free of eps, and a template in eps whose other
parts are slots. Terms with equal values in their slots share one evaluation of the template.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from math import prod

from combexact.errors import Undecided, Undefined
from combexact.exact.real import Value, is_rational
from combexact.formulas.evaluate import Scope, evaluate, vector_entry, whole
from combexact.formulas.syntax import (
    Call,
    Div,
    Fold,
    Mul,
    Name,
    Node,
    Number,
    VectorSum,
    bound_names,
    children,
    free_names,
    is_condition,
    map_children,
    with_children,
)

_MOST_TERMS = 100_000
_EPS = frozenset(["eps"])


class _Uncollectable(Exception):
    pass


@dataclass(frozen=True)
class MultipleSum:
    """`levels` are its sums, outermost first."""

    levels: tuple[Fold | VectorSum, ...]
    coefficient: Node
    template: Node
    slots: dict[str, Node]

    def at(self, scope: Scope) -> Callable[[Value], Value]:
        """The sum as a function of eps."""
        try:
            terms = self._collected(scope)
        except (_Uncollectable, Undefined, Undecided):
            return lambda eps: evaluate(self.levels[0], {**scope, "eps": eps})
        return lambda eps: sum(c * evaluate(self.template, {**s, "eps": eps}) for s, c in terms)

    def _collected(self, scope: Scope) -> list[tuple[Scope, Value]]:
        terms: dict[tuple[Value, ...], Value] = defaultdict(int)
        for count, point in enumerate(_points(self.levels, scope)):
            values = tuple(evaluate(slot, point) for slot in self.slots.values())
            if count > _MOST_TERMS or not all(map(is_rational, values)):
                raise _Uncollectable
            terms[values] += evaluate(self.coefficient, point)
        return [
            ({**scope, **dict(zip(self.slots, key, strict=True))}, c) for key, c in terms.items()
        ]


def separate(tree: Node) -> tuple[Node, dict[str, MultipleSum]]:
    """The tree with each multiple sum in eps replaced by a call, and the sums by their names."""
    sums: dict[str, MultipleSum] = {}

    def replaced(node: Node) -> Node:
        if not isinstance(node, Fold | VectorSum):
            return map_children(node, replaced)
        if found := _multiple_sum(node):
            sums[name := f"sum #{len(sums)}"] = found
            return Call(name, (Name("eps"),))
        return node

    return replaced(tree), sums


def _multiple_sum(node: Node) -> MultipleSum | None:
    levels: list[Fold | VectorSum] = []
    while isinstance(node, VectorSum) or (isinstance(node, Fold) and node.kind == "Sum"):
        if "eps" in bound_names(node) or any("eps" in free_names(x) for x in children(node)[1:]):
            break
        levels.append(node)
        node = node.term
    is_multiple = len(levels) > 1 or any(isinstance(level, VectorSum) for level in levels)
    if not is_multiple or "eps" not in free_names(node):
        return None
    factors, slots = _factors(node), dict[str, Node]()
    varying = tuple(factor for factor in factors if "eps" in free_names(factor))
    template = _template(Mul(varying), _EPS, slots)
    if free_names(template) & {bound_names(level)[0] for level in levels}:
        return None
    fixed = (Number(1), *(factor for factor in factors if factor not in varying))
    return MultipleSum(tuple(levels), Mul(fixed), template, slots)


def _factors(node: Node) -> list[Node]:
    if isinstance(node, Mul):
        return [part for factor in node.factors for part in _factors(factor)]
    if isinstance(node, Div):
        return [*_factors(node.numerator), Div(Number(1), node.denominator)]
    return [node]


def _template(node: Node, varying: frozenset[str], slots: dict[str, Node]) -> Node:
    if isinstance(node, Number):
        return node
    if not is_condition(node) and varying.isdisjoint(free_names(node)):
        slots[name := f"slot #{len(slots)}"] = node
        return Name(name)
    parts = zip(children(node), bound_names(node), strict=True)
    inner = (_template(child, varying | {bound or "eps"}, slots) for child, bound in parts)
    return with_children(node, tuple(inner))


def _points(levels: tuple[Fold | VectorSum, ...], scope: Scope) -> Iterator[Scope]:
    if not levels:
        yield scope
        return
    level = levels[0]
    if isinstance(level, Fold):
        for index in _span(level.low, level.high, scope):
            yield from _points(levels[1:], {**scope, level.index: index})
        return
    places = _span(level.first, level.last, scope)
    spans = [_span(level.low, level.high, {**scope, level.index: j}) for j in places]
    if prod(map(len, spans)) > _MOST_TERMS:
        raise _Uncollectable
    for entries in product(*spans):
        vector = vector_entry(level.vector, places, entries)
        yield from _points(levels[1:], {**scope, level.vector: vector})


def _span(low: Node, high: Node, scope: Scope) -> range:
    first, last = (whole(evaluate(limit, scope), "the limit of a sum") for limit in (low, high))
    if last - first > _MOST_TERMS:
        raise _Uncollectable
    return range(first, last + 1)
