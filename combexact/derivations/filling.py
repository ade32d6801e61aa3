"""Filling a worked example's numbers into a formula. Binomials and tails are left standing."""

from dataclasses import dataclass, replace

from combexact.catalog.quantities import QUANTITIES
from combexact.derivations.situation import Situation
from combexact.exact.rational import exact
from combexact.formulas.simplifying.collecting import literal
from combexact.formulas.simplifying.tidy import tidy
from combexact.syntax.tree import (
    FUNCTIONS,
    Add,
    Call,
    Fold,
    Name,
    Node,
    Number,
    children,
    map_children,
    substitute,
    walk,
    with_children,
)
from combexact.syntax.values import Scope
from combexact.theory.outcomes import SPELLED_OUT

_WRITTEN_OUT_TERMS = 6
_OF_LAW = [Name(name) for name, quantity in QUANTITIES.items() if quantity.kind == "law"]


@dataclass(frozen=True)
class Filling:
    situation: Situation
    values: Scope
    bound: frozenset[str] = frozenset()

    def relation(self, node: Node) -> Node:
        """A quantity that is a whole side keeps its name, and gets its value beside it later."""
        return map_children(node, lambda x: x if x in _OF_LAW else self.of(x))

    def of(self, node: Node) -> Node:
        if isinstance(node, Fold):
            return self._fold(node)
        node = map_children(node, self.of)
        if isinstance(node, Name | Call) and node.name not in FUNCTIONS:
            return self._named(node)
        return tidy(node)

    def _named(self, node: Name | Call) -> Node:
        known = {**self.situation.sizes, **self.values}
        if node.name in self.bound:
            return node
        if node.name in known:
            return literal(exact(known[node.name]))
        quantity = QUANTITIES.get(node.name)
        if not quantity or quantity.gives or quantity.is_probability or node.name in SPELLED_OUT:
            return node
        is_known = all(isinstance(x, Number) for x in children(node)) and not quantity.has_threshold
        if not is_known or (self.situation.is_large and self.situation.visits_splits(node)):
            return node
        return literal(exact(self.situation.value(node, {})))

    def _fold(self, node: Fold) -> Node:
        low, high = self.of(node.low), self.of(node.high)
        is_innermost = not any(isinstance(part, Fold) for part in walk(node.term))
        is_plain = node.kind == "Sum" and getattr(node.term, "name", "") != "provided"
        if isinstance(low, Number) and isinstance(high, Number) and is_plain:
            indices = range(int(low.value), int(high.value) + 1)
            if is_innermost and not self.bound and len(indices) <= _WRITTEN_OUT_TERMS:
                terms = (substitute(node.term, {node.index: Number(i)}) for i in indices)
                return self.of(Add((Number(0), *terms)))
        inner = replace(self, bound=self.bound | {node.index})
        return with_children(node, (inner.of(node.term), low, high))
