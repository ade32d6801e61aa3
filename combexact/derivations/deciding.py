"""Deciding a formula in one situation, on every split and for every eps.

Whatever does not depend on eps is evaluated first. Few different formulas in eps remain, and
each of them is decided once.
"""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from gmpy2 import mpq

from combexact.catalog.quantities import QUANTITIES
from combexact.derivations.situation import Situation
from combexact.errors import Undecided
from combexact.exact.rational import exact
from combexact.exact.real import Value
from combexact.formulas.evaluate import evaluate
from combexact.formulas.formula import Formula
from combexact.formulas.simplifying.collecting import literal
from combexact.model.generating import objects_phrase
from combexact.model.order import members
from combexact.narration.notation import OVER_SPLITS
from combexact.syntax.tree import (
    Add,
    Call,
    Fold,
    Mul,
    Name,
    Node,
    Number,
    children,
    free_names,
    map_children,
    substitute,
    walk,
)
from combexact.syntax.values import Scope, whole
from combexact.theory.elaboration import with_thresholds
from combexact.theory.statement import Thresholds
from combexact.verification.thresholds import decide

_TAILS = {name: quantity for name, quantity in QUANTITIES.items() if quantity.has_threshold}


class Question:
    """A formula, made ready to be asked in many situations."""

    def __init__(self, formula: Formula) -> None:
        self.tree = with_thresholds(formula.expanded, _TAILS)
        self.names = free_names(self.tree)
        self.is_about_one_split = _has_free_split(self.tree)
        self.visits_splits = not self.names.isdisjoint(("X", "Xbar"))
        self._postponed = {
            id(node)
            for node in walk(self.tree)
            if not free_names(node).isdisjoint(("eps", *OVER_SPLITS))
        }

    def failure(self, situation: Situation, scope: Scope, thresholds: Thresholds) -> str | None:
        """None if the relation holds, or else words for the split and eps at which it fails."""
        if not self.visits_splits:
            return _failure(self.tree, scope, thresholds if "eps" in self.names else None)
        tails = tuple((name, scope[name]) for name in _TAILS if name in self.names)
        for split in situation.splits if self.is_about_one_split else [{}]:
            rest = self._reduced(self.tree, {**scope, **split}, situation)
            if (where := _remembered_failure(rest, tails, thresholds)) is not None:
                return f", X={objects_phrase(members(split['X']))}{where}" if split else where
        return None

    def value(self, situation: Situation, scope: Scope) -> Value:
        """The value of a formula that is about no one split. `scope` may hold eps."""
        if not self.visits_splits:
            return evaluate(self.tree, scope)
        return evaluate(self._reduced(self.tree, scope, situation), scope)

    def _reduced(self, node: Node, scope: Scope, situation: Situation) -> Node:
        if id(node) not in self._postponed:
            return literal(exact(evaluate(node, scope)))

        def under(values: Mapping[str, Any], term: Node) -> Node:
            return self._reduced(term, {**scope, **values}, situation)

        match node:
            case Call(name, (term,)) if name in OVER_SPLITS:
                ways = Counter(under(split, term) for split in situation.splits)
                total = 1 if name == "count" else len(situation.splits)
                return Add(tuple(Mul((Number(mpq(n, total)), x)) for x, n in ways.items()))
            case Fold("Sum", term, index, low, high) if self._are_known(low, high):
                first, last = (whole(evaluate(end, scope), "a limit") for end in (low, high))
                terms = (under({index: i}, term) for i in range(first, last + 1))
                return Add((Number(0), *terms))
            case Fold():
                numbers = free_names(node) - {"eps"}
                return substitute(node, {name: Number(scope[name]) for name in numbers})
        return map_children(node, lambda child: self._reduced(child, scope, situation))

    def _are_known(self, *nodes: Node) -> bool:
        return self._postponed.isdisjoint(map(id, nodes))


def _has_free_split(node: Node) -> bool:
    if isinstance(node, Call) and node.name in OVER_SPLITS:
        return False
    return node in (Name("X"), Name("Xbar")) or any(map(_has_free_split, children(node)))


@lru_cache(maxsize=2**14)
def _remembered_failure(
    tree: Node, tails: tuple[tuple[str, Any], ...], thresholds: Thresholds
) -> str | None:
    return _failure(tree, dict(tails), thresholds if "eps" in free_names(tree) else None)


def _failure(tree: Node, scope: Scope, thresholds: Thresholds | None) -> str | None:
    found = decide(tree, scope, thresholds)
    if found.failure is None and found.problem:
        raise Undecided(found.problem)
    return None if found.failure is None else "".join(f", eps={x}" for x in found.failure.values())
