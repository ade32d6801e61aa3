"""Collecting the like terms of a sum in eps, so that each threshold sees only a few.

A summand is split into a coefficient and a template, whose other parts are slots. Terms with equal
values in their slots share one template. A first split leaves in the template every name that the
sum's limits do not need, so cases with the same limits share it. A second leaves only eps.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from math import prod
from typing import Any

from combexact.errors import Undecided, Undefined
from combexact.exact.rational import Exact
from combexact.exact.real import Value, is_rational
from combexact.formulas.evaluate import evaluate
from combexact.syntax.tree import (
    Add,
    Bracket,
    Call,
    Compare,
    Div,
    Fold,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    VectorSum,
    bound_names,
    children,
    free_names,
    is_condition,
    map_children,
    walk,
    with_children,
)
from combexact.syntax.values import Scope, vector_entry, whole
from combexact.verification.step_cache import Steps

_MOST_TERMS = 100_000
_EPS = frozenset(["eps"])

# Nested sums, outermost first.
_Levels = tuple[Fold | VectorSum, ...]
# The values of each term's slots, and its coefficient.
_Terms = list[tuple[Scope, Value]]


class _Uncollectable(Exception):
    pass


@dataclass(frozen=True, eq=False)
class _Function:
    """A formula as a function of eps, remembered for each value of its other names."""

    node: Node

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(free_names(self.node) - _EPS)

    @cached_property
    def is_uniform(self) -> bool:
        """Whether it surely has a value either for every eps or for none."""

        def is_safe(node: Node) -> bool:
            if isinstance(node, Call) and node.name == "H":
                return not any("eps" in free_names(size) for size in node.arguments[:3])
            if isinstance(node, Compare):
                return len(node.operators) == 1
            return isinstance(node, Number | Name | Add | Mul | Neg | Bracket)

        return all(map(is_safe, walk(self.node)))

    def at(self, scope: Scope, limit: Exact) -> Steps:
        return _steps(self, tuple(scope[name] for name in self.names), limit)

    def plain(self, scope: Scope, limit: Exact) -> Callable[[Value], Value]:
        return lambda eps: evaluate(self.node, {**scope, "eps": eps})


@lru_cache(maxsize=2**14)
def _steps(function: _Function, values: tuple[Any, ...], limit: Exact) -> Steps:
    return Steps(function.plain(dict(zip(function.names, values, strict=True)), limit), limit)


@dataclass(frozen=True, eq=False)
class _Split:
    coefficient: Node
    template: _Function
    slots: dict[str, Node]

    @classmethod
    def of(cls, summand: Node, varying: frozenset[str], label: str) -> "_Split":
        factors, slots = _factors(summand), dict[Node, str]()

        def slot(node: Node) -> Node:
            return Name(slots.setdefault(node, f"{label} #{len(slots)}"))

        moving = tuple(factor for factor in factors if varying & free_names(factor))
        fixed = (Number(1), *(factor for factor in factors if factor not in moving))
        template = _Function(_template(Mul(moving), varying, slot))
        return cls(Mul(fixed), template, {name: node for node, name in slots.items()})

    def collect(self, weighted: Iterable[tuple[Scope, Value]]) -> _Terms:
        terms: dict[tuple[Value, ...], Value] = defaultdict(int)
        for count, (point, weight) in enumerate(weighted):
            values = tuple(evaluate(slot, point) for slot in self.slots.values())
            if count > _MOST_TERMS or not all(map(is_rational, values)):
                raise _Uncollectable
            terms[values] += weight * evaluate(self.coefficient, point)
        return [(dict(zip(self.slots, key, strict=True)), c) for key, c in terms.items()]


@dataclass(frozen=True, eq=False)
class _Sum(_Function):
    levels: _Levels
    first: _Split
    second: _Split
    # The names that the limits and the first split need.
    shared: tuple[str, ...]

    def plain(self, scope: Scope, limit: Exact) -> Callable[[Value], Value]:
        try:
            like = _like_terms(self, tuple(scope[name] for name in self.shared))
            terms = self.second.collect(({**scope, **slots}, c) for slots, c in like)
        except (_Uncollectable, Undefined, Undecided):
            return super().plain(scope, limit)
        template = self.second.template
        steps = [(c, template.at({**scope, **slots}, limit)) for slots, c in terms]
        if template.is_uniform:
            # A term that counts for nothing must still have a value, and one eps shows that.
            with suppress(Undefined):
                for term in (term for c, term in steps if not c):
                    term(limit)
                steps = [(c, term) for c, term in steps if c]
        return lambda eps: sum(c * term(eps) for c, term in steps)


@lru_cache(maxsize=2**6)
def _like_terms(total: _Sum, values: tuple[Any, ...]) -> _Terms:
    scope = dict(zip(total.shared, values, strict=True))
    return total.first.collect((point, 1) for point in _points(total.levels, scope))


def separate(tree: Node) -> tuple[Node, dict[str, Callable[[Scope, Exact], Steps]]]:
    """The tree with each fold in eps replaced by a call, and by name what makes its function.

    That takes the values of the other names, and the largest threshold.
    """
    folds: dict[str, Callable[[Scope, Exact], Steps]] = {}

    def replaced(node: Node) -> Node:
        if not isinstance(node, Fold | VectorSum):
            return map_children(node, replaced)
        if "eps" not in free_names(node):
            return node
        folds[name := f"fold #{len(folds)}"] = (_sum(node) or _Function(node)).at
        return Call(name, (Name("eps"),))

    return replaced(tree), folds


def _sum(node: Node) -> _Sum | None:
    levels: list[Fold | VectorSum] = []
    summand, in_limits, names = node, frozenset[str](), free_names(node)
    while isinstance(summand, VectorSum) or (isinstance(summand, Fold) and summand.kind == "Sum"):
        limits = frozenset().union(*map(free_names, children(summand)[1:]))
        if "eps" in limits:
            break
        levels.append(summand)
        summand, in_limits = summand.term, in_limits | limits
    indices = {bound_names(level)[0] for level in levels}
    if not levels or indices & names:
        return None
    for varying in (names - in_limits, _EPS):
        first = _Split.of(summand, varying, "first")
        if indices.isdisjoint(first.template.names):
            needed = in_limits.union(*map(free_names, (first.coefficient, *first.slots.values())))
            second = _Split.of(first.template.node, _EPS, "second")
            return _Sum(node, tuple(levels), first, second, tuple(needed & names))
    return None


def _factors(node: Node) -> list[Node]:
    if isinstance(node, Mul):
        return [part for factor in node.factors for part in _factors(factor)]
    if isinstance(node, Div):
        return [*_factors(node.numerator), Div(Number(1), node.denominator)]
    return [node]


def _template(node: Node, varying: frozenset[str], slot: Callable[[Node], Node]) -> Node:
    if isinstance(node, Number):
        return node
    if not is_condition(node) and varying.isdisjoint(free_names(node)):
        return slot(node)
    parts = zip(children(node), bound_names(node), strict=True)
    inner = (_template(child, varying | {bound or "eps"}, slot) for child, bound in parts)
    return with_children(node, tuple(inner))


def _points(levels: _Levels, scope: Scope) -> Iterator[Scope]:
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
