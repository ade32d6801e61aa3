"""Bounds from the splitting and connectivity graph, in which equal columns are merged."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from combexact.bounds.arguments import sizes
from combexact.catalog.statements import statement
from combexact.exact.rational import NumberLike, Rational, exact, result
from combexact.formulas.evaluate import evaluate
from combexact.model.family import as_matrix
from combexact.model.graph import SplittingGraph, splitting_graph
from combexact.syntax.building import ZERO, Span, filled, summed, times
from combexact.syntax.tree import Call, Name, Node, substitute

# The SC bound is stated for the pessimistic method, whose Q is at least that of the others here.
SC_METHODS = ("pessimistic", "optimistic", "first", "randomized")
_COLUMNS = ("u", "r", "n", "algorithms")


def sc_bound(source: object, train: int, eps: NumberLike) -> Rational:
    """The bound on Q for methods that minimize train errors, from a matrix, family or graph.

    >>> sc_bound([[0, 1, 1], [1, 1, 1]], train=1, eps="1/2")
    1/2
    """
    graph = _graph(source)
    return _sum_of_terms("sc-bound", graph, graph.inferiority, train, eps)


def uc_bound(source: object, train: int, eps: NumberLike) -> Rational:
    """The bound on Q for any method that chooses among these algorithms."""
    graph = _graph(source)
    return _sum_of_terms("uc-bound", graph, graph.lower_connectivity, train, eps)


def _graph(source: object) -> SplittingGraph:
    return source if isinstance(source, SplittingGraph) else splitting_graph(as_matrix(source))


def _sum_of_terms(
    bound: str, graph: SplittingGraph, forced_errors: Sequence[int], train: int, eps: NumberLike
) -> Rational:
    scope = sizes(graph.matrix.objects, train, eps)
    groups = Counter(zip(graph.upper_connectivity, forced_errors, graph.matrix.errors, strict=True))
    # In one sum, and in order, the evaluator steps from each term to the next.
    columns = zip(*((*key, groups[key]) for key in sorted(groups)), strict=True)
    entries = {name: column.__getitem__ for name, column in zip(_COLUMNS, columns, strict=True)}
    return result(exact(evaluate(_sum(bound), {**scope, **entries, "groups": len(groups)})))


@cache
def _sum(bound: str) -> Node:
    term = statement(bound).formula("T(n, u, r)").expanded
    entries: dict[str, Node] = {name: Call(name, (Name("group"),)) for name in _COLUMNS}
    span = Span("group", ZERO, filled("groups - 1"))
    return summed(times(entries["algorithms"], substitute(term, entries)), [span])
