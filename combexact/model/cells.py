"""A family's condition on each of many algorithms and objects."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, islice, pairwise

from combexact import limits
from combexact.budget import tick, timed
from combexact.formulas.evaluate import evaluate
from combexact.formulas.evaluator.generated import generated
from combexact.formulas.evaluator.steps import Unfit
from combexact.model.layers import Vector
from combexact.model.order import mask_of
from combexact.syntax.building import ZERO, filled
from combexact.syntax.tree import Bracket, Fold, Mul, Node
from combexact.syntax.values import Scope, vector_entry

# An algorithm is its number `a` with no entries, or its layer with its vectors' entries.
Member = tuple[int, Vector]

_CELLS_AT_ONCE = 250_000
# Fewer cells than this are done one by one before NumPy has loaded.
_FEW_CELLS = 2_000
_CELL_BY_CELL = "a condition with more than plain arithmetic on small numbers"


@dataclass(frozen=True)
class Cells:
    """`lengths` has the length of each vector, if the algorithms are vectors."""

    parameters: Mapping[str, int]
    lengths: Mapping[str, int]

    def names(self, member: Member) -> Scope:
        """The names by which the family's formulas know this algorithm."""
        number, entries = member
        vectors = {
            name: vector_entry(name, range(1, self.lengths[name] + 1), entries[part])
            for name, part in self._parts()
        }
        return {"layer" if vectors else "a": number, **vectors}

    def masks(
        self, condition: Node, members: Iterable[Member], count: int, objects: Sequence[int]
    ) -> Iterator[int]:
        """For each of `count` algorithms, bit n says whether the condition holds at objects[n]."""
        members, cells = iter(members), count * len(objects)
        step = 1 + _CELLS_AT_ONCE // max(len(objects), sum(self.lengths.values()))
        while batch := list(islice(members, step)):
            tick()
            if cells >= _FEW_CELLS and (masks := self._at_once(condition, batch, objects)):
                yield from masks
                continue
            for member in batch:
                mask = _mask(condition, {**self.parameters, **self.names(member)}, objects)
                limits.check(_CELL_BY_CELL, cells, limits.FAMILY_CELLS, "cells")
                yield mask

    def _parts(self) -> Iterator[tuple[str, slice]]:
        ends = pairwise(accumulate(self.lengths.values(), initial=0))
        return ((name, slice(*end)) for name, end in zip(self.lengths, ends, strict=True))

    def _at_once(self, condition: Node, batch: list[Member], objects: Sequence[int]) -> list[int]:
        """The masks, or none if machine integers do not serve."""
        import numpy as np

        from combexact.formulas.evaluator.arrays import LARGEST, Points

        try:
            table = np.array([(number, *entries) for number, entries in batch], np.int64)
            if max(table.max(), -int(table.min())) >= LARGEST:
                return []
            row = np.array([objects], np.int64)
            numbers = {"layer" if self.lengths else "a": table[:, :1], "i": row}
            vectors = {name: table[:, 1:][:, part] for name, part in self._parts()}
            truths = Points(self.parameters, numbers, vectors, np.ones((1, 1), bool)).holds(
                condition
            )
        except (Unfit, OverflowError):
            return []
        packed = np.packbits(np.broadcast_to(truths, (len(batch), len(objects))), 1, "little")
        return [int.from_bytes(column.tobytes(), "little") for column in packed]


def _mask(condition: Node, scope: Scope, objects: Sequence[int]) -> int:
    if objects == range(scope["L"]) and (column := _column(condition, (*scope,))):
        with suppress(Unfit):
            return int(column(*scope.values()))
    return mask_of([evaluate(condition, {**scope, "i": i}) for i in timed(objects)])


@lru_cache(maxsize=2**6)
def _column(condition: Node, names: tuple[str, ...]) -> Callable[..., int] | None:
    digit = Mul((Bracket(condition), filled("2**i")))
    return generated(Fold("Sum", digit, "i", ZERO, filled("L - 1")), names)
