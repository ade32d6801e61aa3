"""One sample with a train size and a method, and the value there of a formula of a claim."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import Any

from combexact.catalog.claims import Part
from combexact.catalog.quantities import QUANTITIES
from combexact.engines.select import law
from combexact.exact.counts import C
from combexact.formulas.evaluate import evaluate
from combexact.model.matrix import ErrorMatrix
from combexact.syntax.tree import Node, free_names
from combexact.syntax.values import Scope
from combexact.theory.elaboration import with_thresholds
from combexact.theory.outcomes import HIDDEN, OUTCOME, over_outcomes
from combexact.verification.observation import Observation, by_reference

# Within both of these, every value comes from a visit to each split.
_VISITED_OBJECTS, _VISITED_SPLITS = 20, 1_000
# The values of an index that an example may show.
_FIRST_VALUES = range(12)


class Situation:
    """`subject` is a family, a matrix, an ordered sample or None. `sizes` include L and l.

    Where it `is_large`, an exact engine gives the quantities of its law.
    """

    def __init__(self, subject: Any, sizes: Mapping[str, int], method: str) -> None:
        self.subject, self.method = subject, method
        self.L, self.l = sizes["L"], sizes["l"]
        self.sizes = {**sizes, "k": self.L - self.l}
        self.is_large = self.L > _VISITED_OBJECTS or self.split_count > _VISITED_SPLITS
        self.seen = Observation(
            subject, self.L, self.l, method, law if self.is_large else by_reference
        )

    @property
    def matrix(self) -> ErrorMatrix:
        return self.seen.matrix

    @property
    def split_count(self) -> int:
        return int(C(self.L, self.l))

    def evaluable(self, node: Node, values: Iterable[str] = ()) -> Node:
        """With thresholds written out and sums over the outcomes. A free X is one of those."""
        ours = {
            x: QUANTITIES[x] for x in QUANTITIES.keys() & free_names(node) - {*self.sizes, *values}
        }
        return over_outcomes(with_thresholds(node, ours), ours.keys())

    def is_about_one_split(self, node: Node) -> bool:
        return OUTCOME in free_names(self.evaluable(node))

    def visits_splits(self, node: Node) -> bool:
        names = free_names(self.evaluable(node)) - self.sizes.keys()
        return any(
            x in HIDDEN or (x in QUANTITIES and QUANTITIES[x].kind == "choice") for x in names
        )

    def scope(self, node: Node, values: Scope) -> Scope:
        """For an evaluable formula. A name that has no value yet is left out."""
        names = free_names(node) - {*self.sizes, *values}
        ours = {x: self.seen[x] for x in names if x in QUANTITIES or x in HIDDEN}
        return {**ours, **self.sizes, **values}

    def value(self, node: Node, values: Scope, *work: int) -> Any:
        node = self.evaluable(node, values)
        return evaluate(node, self.scope(node, values), *work)

    def instances(self, part: Part, values: Scope) -> Iterator[Scope]:
        """The values, with each choice of the indices that breaks no hypothesis."""
        indices = [x for x in part.each if x in part.statement.names]
        for numbers in product(_FIRST_VALUES, repeat=len(indices)):
            own = {**values, **dict(zip(indices, numbers, strict=True))}
            given = (x for x in part.statement.given if self._can_tell(x, own))
            if all(self.value(x, own) for x in given):
                yield own

    def _can_tell(self, node: Node, values: Scope) -> bool:
        names = free_names(self.evaluable(node, values))
        return names <= {*QUANTITIES, *HIDDEN, *self.sizes, *values}
