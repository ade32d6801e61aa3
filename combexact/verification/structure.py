"""The quantities of a matrix or an order that depend on no split and no method."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from itertools import combinations
from typing import Any

from combexact.model.graph import splitting_graph
from combexact.model.matrix import ErrorMatrix
from combexact.model.ordered import OrderedSample


def _shattered(matrix: ErrorMatrix) -> int:
    """The size of the largest set of objects on which every pattern of errors occurs."""

    def is_shattered(objects: Iterable[int]) -> bool:
        chosen = sum(1 << i for i in objects)
        return len({mask & chosen for mask in matrix.masks}) == 1 << chosen.bit_count()

    sizes = range(min(matrix.objects, matrix.diversity.bit_length() - 1), -1, -1)
    return next(h for h in sizes if any(map(is_shattered, combinations(range(matrix.objects), h))))


def _by_vertex(attribute: str) -> Callable[[ErrorMatrix], list[int]]:
    def values(matrix: ErrorMatrix) -> list[int]:
        graph = _graph(matrix)
        return [getattr(graph, attribute)[vertex] for vertex in graph.vertex_of]

    return values


_graph = lru_cache(maxsize=16)(splitting_graph)

OF_MATRIX: Mapping[str, Callable[[ErrorMatrix], Any]] = {
    "algorithms": lambda matrix: matrix.algorithms,
    "Delta": lambda matrix: matrix.diversity,
    "shattered": _shattered,
    "n": lambda matrix: matrix.errors,
    "upper": _by_vertex("upper_connectivity"),
    "lower": _by_vertex("lower_connectivity"),
    "inferiority": _by_vertex("inferiority"),
    "rho": lambda matrix: [[(x ^ y).bit_count() for y in matrix.masks] for x in matrix.masks],
    "error": lambda matrix: list(zip(*matrix.rows(), strict=True)),
}
OF_ORDER: Mapping[str, Callable[[OrderedSample], Any]] = {
    "delta": OrderedSample.nonmonotonicity,
    "monotone": OrderedSample.is_monotone,
    "linear": lambda sample: sample.is_linear() and len(sample.order.points()) == sample.objects,
    "antichain": lambda sample: len(sample.longest_antichain()),
    "wedge": OrderedSample.wedge_sizes,
}
