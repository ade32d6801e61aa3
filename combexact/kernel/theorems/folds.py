"""Sums and products: writing out those with constant limits, and renaming their indices."""

from collections.abc import Iterable

from combexact.algebra.polynomials import whole_value
from combexact.errors import Rejected
from combexact.syntax.building import Span, fresh, number, summed
from combexact.syntax.tree import (
    Add,
    Call,
    Fold,
    Mul,
    Name,
    Node,
    VectorSum,
    avoiding,
    bound_names,
    map_children,
    spelled_names,
    substitute,
)

LONGEST = 12


def unshadowed(node: Node, names: Iterable[str]) -> Node:
    """The same formula, in which no sum binds one of these names or an enclosing sum's."""
    taken = frozenset(names)
    if isinstance(node, Fold | VectorSum):
        node = avoiding(node, taken)
        taken |= {name for name in bound_names(node) if name}
    return map_children(node, lambda part: unshadowed(part, taken))


def written_out(node: Node) -> Node:
    """The same formula without short folds, and with an index for each entry of a short vector."""
    match node:
        case Fold(kind, term, index, low, high) if places := _places(low, high):
            terms = tuple(written_out(substitute(term, {index: number(j)})) for j in places)
            if len(terms) == 1:
                return terms[0]
            joined: dict[str, Node] = {"Sum": Add(terms), "Product": Mul(terms)}
            return joined.get(kind, Call(kind.lower(), terms))
        case VectorSum() if places := _places(node.first, node.last):
            return written_out(_by_entries(node, places))
    return map_children(node, written_out)


def _places(low: Node, high: Node) -> range:
    first, last = whole_value(low), whole_value(high)
    short = first is not None and last is not None and last - first < LONGEST
    return range(first or 0, (last or 0) + 1) if short else range(0)


def _by_entries(node: VectorSum, places: range) -> Node:
    taken, names = set(spelled_names(node)), {}
    for j in places:
        names[j] = fresh([f"{node.vector}{abs(j)}"], taken)
        taken.add(names[j])

    def entries(part: Node) -> Node:
        if isinstance(part, VectorSum):
            part = avoiding(part, frozenset([node.vector]))
        if isinstance(part, Call) and part.name == node.vector:
            if (j := whole_value(part.arguments[0])) not in names:
                raise Rejected(f"an entry of {node.vector} has no fixed place")
            return Name(names[j])
        return map_children(part, entries)

    spans = [
        Span(name, *(substitute(x, {node.index: number(j)}) for x in (node.low, node.high)))
        for j, name in names.items()
    ]
    return summed(entries(written_out(node.term)), spans)
