"""Formulas that take the largest H over every number of errors, at thousands of objects."""

import math
from functools import lru_cache

from gmpy2 import mpq

from combexact import limits, progress
from combexact.errors import TooLarge
from combexact.exact.counts import C, tail_count
from combexact.exact.rational import Exact
from combexact.exact.real import Value
from combexact.formulas.evaluate import Scope, evaluate
from combexact.formulas.formula import Formula
from combexact.formulas.syntax import Call, Fold, Node, Number, free_names, map_children

# No formula can spell this name.
_STEPPED = "stepped H"


def evaluate_worst_case(formula: Formula, scope: Scope) -> Value:
    """The formula's value, with each Max found once and each H in it from the one before."""

    def settled(node: Node) -> Node:
        if isinstance(node, Fold) and node.kind == "Max":
            values = tuple((name, scope[name]) for name in sorted(free_names(node)))
            return Number(_maximum(node, values))
        return map_children(node, settled)

    return evaluate(settled(formula.expanded), scope)


@lru_cache(maxsize=16)
def _maximum(node: Fold, values: tuple[tuple[str, Exact], ...]) -> Exact:
    scope = dict(values)
    if scope["L"] > limits.WORST_CASE_OBJECTS:
        raise TooLarge(f"the maximum over m is limited to {limits.WORST_CASE_OBJECTS:,} objects")
    low, high = (int(evaluate(end, scope)) for end in (node.low, node.high))
    term, scope[_STEPPED] = _with_stepped_tails(node.term), _SteppedH()
    indices = progress.track(range(low, high + 1), "finding the worst case", high + 1 - low)
    return max(evaluate(term, {**scope, node.index: index}) for index in indices)


def _with_stepped_tails(node: Node) -> Node:
    node = map_children(node, _with_stepped_tails)
    return Call(_STEPPED, node.arguments) if isinstance(node, Call) and node.name == "H" else node


class _SteppedH:
    """H, in two steps rather than a sum when m, and perhaps floor(z), are 1 more than last time."""

    def __init__(self) -> None:
        self.last: tuple[int, ...] = ()
        self.count: Exact = 0
        self.splits: Exact = 0

    def __call__(self, L: int, l: int, m: int, z: Exact) -> Exact:
        top = math.floor(z)
        if self.last in ((L, l, m - 1, top), (L, l, m - 1, top - 1)) and 1 <= m <= L:
            old = self.last[-1]
            # The splits that were at the limit, and hold the new error, drop out.
            self.count -= C(m - 1, old) * C(L - m, l - old - 1)
            if top > old:
                self.count += C(m, top) * C(L - m, l - top)
        else:
            self.count, self.splits = tail_count(L, l, m, top), C(L, l)
        self.last = L, l, m, top
        return mpq(self.count, self.splits)
