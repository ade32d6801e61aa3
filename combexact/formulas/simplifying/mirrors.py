"""Mirror images: sums over the same points, up to the names and the order of their indices."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations, product

from combexact.algebra.hypotheses import Hypotheses
from combexact.formulas.simplifying.collecting import terms_of
from combexact.formulas.simplifying.summands import plus
from combexact.formulas.simplifying.support import is_defined
from combexact.formulas.simplifying.tidy import tidied
from combexact.syntax.building import ZERO, Span, raised_to, summed, times, within
from combexact.syntax.tree import (
    Add,
    Bracket,
    Fold,
    Mul,
    Name,
    Node,
    Number,
    free_names,
    map_children,
    product_of,
    substitute,
    sum_of,
)


def without_mirrors(node: Node, known: Hypotheses) -> Node:
    """Each multiple sum takes in those later terms that run over the same points."""
    kept: list[Node] = []
    for term in terms_of(tidied(node, known)):
        joined = ((n, both) for n, x in enumerate(kept) for both in _joined(x, term, known))
        place, both = next(joined, (len(kept), term))
        kept[place : place + 1] = [both]
    return tidied(sum_of(kept), known)


def _joined(one: Node, other: Node, known: Hypotheses) -> Iterator[Node]:
    # Imported here, since the kernel is slow to load and few formulas get this far.
    from combexact.kernel.theorems.outline import outline

    (spans, term), (others, image) = _nest(one), _nest(other)
    names = [span.name for span in spans]
    is_apart = free_names(Add((one, other))).union(known.whole).isdisjoint(names)
    if not (is_apart and 1 < len(spans) == len(others)):
        return
    whole = replace(known, whole=known.whole.union(names))
    *outer, last = others
    wider = [*outer, last._replace(low=plus(last.low, -1))]
    start = substitute(image, {last.name: wider[-1].low})
    is_slack = tidied(start, Hypotheses()) == ZERO and is_defined(summed(image, wider), known)
    for limits, order in product([others, *[wider] * is_slack], permutations(names)):
        renaming = {span.name: Name(name) for span, name in zip(others, order, strict=True)}
        if _are_one(within(spans), substitute(within(limits), renaming), whole):
            if outline(term) == outline(renamed := substitute(image, renaming)):
                yield times(Number(2), one)
            elif list(order) == names:
                yield summed(Add((term, renamed)), spans)


def _are_one(region: Node, other: Node, known: Hypotheses) -> bool:
    return all(
        known.given(inside).holds(link.operands[0], "<=", link.operands[1])
        for inside, around in ((region, other), (other, region))
        for link in Hypotheses((around,)).links
    )


def _nest(node: Node) -> tuple[list[Span], Node]:
    """The sums that stand one within the other, each with an index that is new, and their term."""
    spans: list[Span] = []
    while isinstance(node, Fold) and node.kind == "Sum":
        span = Span(node.index, node.low, node.high)
        if span.name in free_names(Add((within(spans), span.low, span.high))):
            break
        spans.append(span)
        node = node.term
    return spans, node


def with_powers(node: Node) -> Node:
    """Equal factors as a power. This comes last, since the other rules look at single factors."""
    node = map_children(node, with_powers)
    if not isinstance(node, Mul):
        return node
    counts = Counter(node.factors).items()
    return product_of([x if isinstance(x, Bracket) else raised_to(x, n) for x, n in counts])
