"""What a relation must meet at least once before its truth in some cases is evidence.

A bound of 1 or more holds whatever the probability is, and `a or b` says nothing of b if a holds.
"""

from collections.abc import Collection, Iterator, Mapping
from itertools import product
from typing import NamedTuple

from gmpy2 import mpq

from combexact.catalog.quantities import QUANTITIES
from combexact.exact.rational import Exact
from combexact.syntax.tree import (
    Call,
    Compare,
    Fold,
    Logic,
    Name,
    Node,
    Not,
    Number,
    VectorSum,
    children,
    free_names,
    map_children,
    negation,
    walk,
)
from combexact.theory.outcomes import HIDDEN

_MOST_PROBABILITIES = 3


class Vacuity(NamedTuple):
    """Where `condition` is true, some of the relation is not tested. `words` say so."""

    condition: Node
    words: str


def vacuities(node: Node, quantities: Collection[str]) -> Iterator[Vacuity]:
    match node:
        case Not(Logic(operator, operands)):
            dual = Logic("or" if operator == "and" else "and", tuple(map(Not, operands)))
            yield from vacuities(dual, quantities)
        case Not(Not(operand)):
            yield from vacuities(operand, quantities)
        case Not(Compare((_, _)) as link):
            yield from vacuities(negation(link), quantities)
        case Logic("and", operands):
            for operand in operands:
                yield from vacuities(operand, quantities)
        case Logic("or", operands):
            real = max(reversed(operands), key=lambda x: _substance(x, quantities))
            others = tuple(x for x in operands if x is not real)
            yield Vacuity(Logic("or", others), "the main branch of its `or` was never reached")
            for condition, words in vacuities(real, quantities):
                yield Vacuity(Logic("or", (*others, condition)), words)
        case Compare():
            for link in node.links:
                yield from _of_link(link, quantities)


def _substance(branch: Node, quantities: Collection[str]) -> tuple[bool, bool, int]:
    named = [name for name in free_names(branch) if name in quantities]
    of_splits = (name in HIDDEN or QUANTITIES[name].depends_on_split for name in named)
    return any(of_splits), bool(named), sum(1 for _ in walk(branch))


def _of_link(link: Compare, quantities: Collection[str]) -> Iterator[Vacuity]:
    """That the link holds with 0, 1/2 and 1 in place of the probabilities that it is about."""
    (operator,) = link.operators
    counted = {q for q in quantities if q not in HIDDEN and QUANTITIES[q].is_probability}
    uses = list(_probabilities(link, counted & free_names(link) or {"H", "h"}))
    sides = [side for side in link.operands if side in uses]
    uses = sides[:1] or list(dict.fromkeys(uses))
    is_exact = operator == "!=" or (operator == "==" and (sides or uses[1:]))
    if is_exact or not 0 < len(uses) <= _MOST_PROBABILITIES:
        return
    is_upper = ("<" in operator) == (link.operands[0] == uses[0])
    ends = product((mpq(is_upper), mpq(not is_upper), mpq(1, 2)), repeat=len(uses))
    corners = tuple(_with(link, dict(zip(uses, end, strict=True))) for end in ends)
    # With nothing else in it, as in Q <= 1, a relation has nothing to hide at other sizes.
    if free_names(corners[0]):
        words = "it would have held for any probability in every case tried"
        if sides:
            words = f"the bound was {'at least 1' if is_upper else 'at most 0'} in every case tried"
        yield Vacuity(Logic("and", corners), words)


def _probabilities(node: Node, names: Collection[str]) -> Iterator[Node]:
    """Those outside sums and products."""
    term = node.term if isinstance(node, Fold) and node.kind in ("Max", "Min") else node
    if isinstance(term, Name | Call) and term.name in names:
        yield node
    elif not isinstance(node, Fold | VectorSum):
        for child in children(node):
            yield from _probabilities(child, names)


def _with(node: Node, values: Mapping[Node, Exact]) -> Node:
    if node in values:
        return Number(values[node])
    is_closed = isinstance(node, Fold | VectorSum)
    return node if is_closed else map_children(node, lambda child: _with(child, values))
