"""Filling a worked example's numbers into a formula. Binomials and tails are left standing."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from combexact.catalog.quantities import QUANTITIES
from combexact.derivations.situation import Situation
from combexact.exact.rational import exact
from combexact.formulas.evaluate import evaluate
from combexact.formulas.simplifying.collecting import literal
from combexact.formulas.simplifying.tidy import tidy
from combexact.narration.notation import ARITIES, LISTED, MEMBERSHIPS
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

_WRITTEN_OUT_TERMS = 6
_LISTED_OBJECTS = 3
_OF_LAW = [Name(name) for name, quantity in QUANTITIES.items() if quantity.kind == "law"]
_SUBJECTS = tuple(name for name, q in QUANTITIES.items() if q.kind == "law" and q.is_probability)


@dataclass(frozen=True)
class Filling:
    """`labels` are abbreviations such as a_d, whose subscripts alone are filled in."""

    situation: Situation
    labels: frozenset[str]
    values: Mapping[str, Any]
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
        name, arguments = node.name, children(node)
        if name in self.bound or name in self.labels or name in _SUBJECTS:
            return node
        if name in self.values:
            return Number(self.values[name])
        if name == "objects":
            return _few_listed(node)
        is_known = name in MEMBERSHIPS or not (name == "eps" or name in ARITIES)
        if is_known and all(isinstance(argument, Number) for argument in arguments):
            return literal(exact(evaluate(node, self.situation.scope([name]))))
        return node

    def _fold(self, node: Fold) -> Node:
        low, high = self.of(node.low), self.of(node.high)
        is_innermost = not any(isinstance(part, Fold) for part in walk(node.term))
        if isinstance(low, Number) and isinstance(high, Number) and node.kind == "Sum":
            indices = range(int(low.value), int(high.value) + 1)
            if is_innermost and not self.bound and len(indices) <= _WRITTEN_OUT_TERMS:
                terms = (substitute(node.term, {node.index: Number(i)}) for i in indices)
                return self.of(Add((Number(0), *terms)))
        inner = replace(self, bound=self.bound | {node.index})
        return with_children(node, (inner.of(node.term), low, high))


def _few_listed(node: Name | Call) -> Node:
    """The set of x_1 to x_d without its dots, if d is small."""
    match children(node):
        case Call(label, (Number(first),)), Call(other, (Number(last),)) if label == other:
            if last - first < _LISTED_OBJECTS:
                numbers = range(int(first), int(last) + 1)
                return Call(LISTED, tuple(Call(label, (Number(i),)) for i in numbers))
    return node
