"""Formulas that take the largest H over every number of errors, at thousands of objects."""

from functools import lru_cache

from combexact import limits
from combexact.exact.rational import Exact, exact
from combexact.exact.real import Value
from combexact.formulas.evaluate import evaluate
from combexact.formulas.formula import Formula
from combexact.syntax.tree import Fold, Node, Number, free_names, map_children
from combexact.syntax.values import Scope


def evaluate_worst_case(formula: Formula, scope: Scope) -> Value:
    """The formula's value, with each Max found once however many formulas share it."""

    def settled(node: Node) -> Node:
        if isinstance(node, Fold) and node.kind == "Max":
            values = tuple((name, scope[name]) for name in sorted(free_names(node)))
            return Number(_maximum(node, values))
        return map_children(node, settled)

    return evaluate(settled(formula.expanded), scope)


@lru_cache(maxsize=16)
def _maximum(node: Fold, values: tuple[tuple[str, Exact], ...]) -> Exact:
    scope = dict(values)
    limits.check("the maximum over m", int(scope["L"]), limits.WORST_CASE_OBJECTS, "objects")
    return exact(evaluate(node, scope))
