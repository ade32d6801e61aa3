"""Finding a copy of one family in another: each placing of its parts, by parametric programming."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import permutations

from combexact.budget import timed
from combexact.errors import Rejected
from combexact.kernel.theorems.arm_laws import Law
from combexact.kernel.theorems.embedding import Side, check_embedding, is_copy, sides_of, unmarked
from combexact.kernel.theorems.instance import Instance
from combexact.kernel.theorems.reasons import Embedding
from combexact.search.solving import Stuck
from combexact.search.theorems.parametric import Problem
from combexact.syntax.building import all_of, filled, total
from combexact.syntax.tree import Node


def find_embedding(instance: Instance, stated: Node, laws: Mapping[str, Law]) -> Embedding | None:
    """One that the checker has accepted."""

    def solution(side: Side, feasible: Node, *given: Node) -> tuple[Node, ...]:
        problem = Problem(known.given(*given), side.variables, feasible)
        return tuple(map(problem.solution, side.variables))

    known = instance.known
    with suppress(Rejected, Stuck):
        small, large = sides_of(instance, stated, laws)
        x, y = (total(part.size for part in side.common) for side in (small, large))
        known.require(filled("x == y", x=x, y=y), "the common errors differ")
        best = solution(small, all_of([small.is_algorithm, unmarked(small.parts)]))
        for places in timed(permutations(range(len(large.parts)), len(small.parts))):
            pairs = zip(small.parts, (large.parts[n] for n in places), strict=True)
            if all(known.shows(filled("x <= y", x=x.size, y=y.size)) for x, y in pairs):
                with suppress(Rejected, Stuck):
                    image = solution(large, is_copy(small, large, places), small.is_algorithm)
                    check_embedding(instance, small, large, found := Embedding(places, image, best))
                    return found
    return None
