"""From chances on the disputed objects to an approximate law."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from combexact.engines.contest import Contest
from combexact.engines.enclosing.bernoulli import BernoulliSampling
from combexact.engines.residues import Array


class Table(NamedTuple):
    """Chances by how many objects join on which a winner errs, from `e`, and is right, from `g`."""

    cells: Array
    e: int = 0
    g: int = 0


class Row(NamedTuple):
    """A contestant's chances to win, by its train errors from `s` on."""

    s: int
    chances: Array


class Approximation(NamedTuple):
    """The contestants' rows, and a bound on the sum of all their entries' absolute errors."""

    rows: Mapping[int, Row]
    distance: mpq


class TooNarrow(Exception):
    """The rounding of floats would take up the width."""


_NOTHING = Table(np.ones((1, 1)))


class Filling:
    """Adds the undisputed objects to tables, and keeps the Bernoulli samples that are splits.

    It leaves out extreme numbers of common errors, whose chance among the samples is `omitted`.
    """

    def __init__(self, contest: Contest, l: int, tail: float) -> None:
        self.sampling = sampling = BernoulliSampling(contest.matrix.objects, l)
        self.noisy, self.easy = sampling.joining(contest.noisy), sampling.joining(contest.easy)
        self.likely = sampling.likely(contest.noisy, tail)
        self.omitted = sampling.outside(contest.noisy, self.likely)
        self.roundings = 16 * sampling.L + 16

    def row(self, table: Table, other: Table = _NOTHING) -> Row:
        """The winner's chances, from the tables of two independent sets of disputed objects."""
        from combexact.engines.kernels.enclosed_chain import meet

        (rows, columns), (other_rows, other_columns) = table.cells.shape, other.cells.shape
        # The errors and the right objects that the table and the undisputed ones supply together.
        errors = table.e + np.arange(self.likely.start, self.likely.stop + rows - 1)
        s, size = int(errors[0]) + other.e, len(errors) + other_rows - 1
        most = self.sampling.l - s - other.g
        rights = most - np.arange(size + other_columns - 1)[::-1]
        spread = shifts(self.noisy, errors - table.e, rows) @ table.cells
        spread = spread @ shifts(self.easy, rights - table.g, columns).T
        chances = np.zeros(size)
        meet(np.ascontiguousarray(other.cells), np.ascontiguousarray(spread[:, ::-1]), chances)
        return Row(s, chances / self.sampling.exactly_l)


def shifts(chances: Array, totals: Array, count: int) -> Array:
    """The matrix of chances[total - i], for i below the count, with zeros beyond the ends."""
    places = np.clip(totals[:, None] - np.arange(count), -1, len(chances))
    shifted: Array = np.append(chances, 0)[places]
    return shifted
