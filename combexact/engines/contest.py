"""The five methods in the one form that the fast engines count."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import and_, or_

from combexact.model.matrix import ErrorMatrix
from combexact.theory.methods import RULES


@dataclass(frozen=True)
class Contest:
    """A matrix's distinct columns as contestants, of whom the lowest score wins a split.

    A score is the train errors plus a handicap. Among equal scores the first contestant wins,
    unless `shared`: then all the algorithms with that score share the split equally.
    """

    matrix: ErrorMatrix
    handicaps: tuple[int, ...]
    # The algorithms that have each contestant's column, by rising index.
    copies: tuple[tuple[int, ...], ...]
    shared: bool

    @property
    def size(self) -> int:
        return self.matrix.algorithms

    @cached_property
    def noisy(self) -> int:
        """On how many objects every contestant errs."""
        return reduce(and_, self.matrix.masks).bit_count()

    @cached_property
    def easy(self) -> int:
        """On how many objects no contestant errs."""
        return self.matrix.objects - reduce(or_, self.matrix.masks).bit_count()

    @property
    def disputed(self) -> int:
        """On how many objects the contestants differ."""
        return self.matrix.objects - self.noisy - self.easy

    def disputed_in_train(self, l: int) -> range:
        """How many of the disputed objects a train set can hold."""
        return range(max(l - self.noisy - self.easy, 0), min(l, self.disputed) + 1)

    def worst_winning_score(self, l: int) -> int:
        """A bound on the winner's score, leaving out the objects on which everybody errs."""
        pairs = zip(self.matrix.errors, self.handicaps, strict=True)
        return min(min(n - self.noisy, l) + handicap for n, handicap in pairs)

    def among(self, contestants: Sequence[int]) -> "Contest":
        """The contest of only these, in rising order."""
        masks = [self.matrix.masks[a] for a in contestants]
        least = min(self.handicaps[a] for a in contestants)
        return Contest(
            ErrorMatrix.from_masks(self.matrix.objects, masks),
            tuple(self.handicaps[a] - least for a in contestants),
            tuple(self.copies[a] for a in contestants),
            self.shared,
        )

    def winners(self, contestant: int) -> tuple[int, ...]:
        """The algorithms that are credited with this contestant's wins."""
        return self.copies[contestant] if self.shared else self.copies[contestant][:1]


def contest(matrix: ErrorMatrix, l: int, method: str) -> Contest:
    """The contest whose winner is what the method picks.

    >>> found = contest(ErrorMatrix([[1, 1, 1], [0, 1, 0], [0, 1, 0]]), 2, "max-deviation")
    >>> found.copies, found.handicaps
    (((1,), (0, 2)), (0, 1))
    """
    rule = RULES[method]

    def standing(column: int) -> tuple[int, int, int]:
        return rule.standing(column.bit_count(), matrix.objects, l)

    copies = defaultdict(list)
    for a, column in enumerate(matrix.masks):
        copies[column].append(a)
    columns = sorted(copies, key=lambda column: standing(column)[1:])
    handicaps = [standing(column)[0] for column in columns]
    least = min(handicaps)
    return Contest(
        ErrorMatrix.from_masks(matrix.objects, columns),
        tuple(handicap - least for handicap in handicaps),
        tuple(tuple(copies[column]) for column in columns),
        rule.shared,
    )
