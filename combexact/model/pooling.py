"""Which of a term's blocks have the same splits, so that `running_sums` can add them together."""

from typing import NamedTuple

from combexact.formulas.simplifying.collecting import factors_of
from combexact.syntax.building import times
from combexact.syntax.tree import Call, Fold, Node, Pow, VectorSum, free_names, walk
from combexact.theory.terms import Term


class Pooling(NamedTuple):
    """A term's weight as two factors, and in how many directions its sets of splits differ.

    Blocks with the same splits and the same large factor are pooled.
    """

    small: Node
    large: Node
    dimensions: int


def pooling(term: Term) -> Pooling | None:
    """None unless many blocks share each set of splits."""

    def is_large(node: Node) -> bool:
        is_count = isinstance(node, Call) and node.name in ("C", "H", "h", "factorial")
        return is_count or isinstance(node, Pow | Fold | VectorSum)

    factors = factors_of(times(term.algorithms, term.weight))
    large = [factor for factor in factors if any(map(is_large, walk(factor)))]
    indices = {span.name for span in term.each}
    shared = indices & free_names(times(*large))
    sizes = [indices & free_names(x) for x in (term.train, term.test, term.neutral_errors)]
    dimensions = min(len(shared.union(*sizes)), len(shared) + sum(map(bool, sizes)))
    if term.arms or not max(dimensions, 1) < len(indices):
        return None
    return Pooling(times(*(x for x in factors if x not in large)), times(*large), dimensions)
