"""Bernoulli sampling: each object joins the train set independently, with probability p = l/L.

Given that exactly l objects join, all splits are equally likely: Hájek, "Asymptotic theory of
rejective sampling with varying probabilities from a finite population". Every float here comes from
sums, products and quotients of non-negative numbers, so `rounding` bounds its error.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from gmpy2 import mpq

from combexact.engines.residues import Array

# All the underflows of one count change its results by less than this.
UNDERFLOW = mpq(1, 2**800)


def rounding(operations: int) -> mpq:
    """The relative error after this many roundings in a row: Higham's γ, for any rounding mode."""
    return mpq(operations, 2**52 - operations)


def at_most(computed: float) -> mpq:
    """An upper bound on a chance that was computed with fewer than 2^42 roundings in a row."""
    return mpq(*computed.as_integer_ratio()) * (1 + rounding(2**43)) + UNDERFLOW


@dataclass(frozen=True)
class BernoulliSampling:
    L: int
    l: int

    @property
    def p(self) -> float:
        return self.l / self.L

    @property
    def q(self) -> float:
        return (self.L - self.l) / self.L

    def joining(self, n: int) -> Array:
        """The chances that 0, ..., n of n objects join, each after at most 5n + 1 roundings.

        >>> BernoulliSampling(4, 2).joining(2).tolist()
        [0.25, 0.5, 0.25]
        """
        # No matrix has 2^26 objects, so these products become floats exactly.
        j, mode = np.arange(n), (n + 1) * self.l // self.L
        rises, falls = (n - j) * self.l, (j + 1) * (self.L - self.l)
        # Away from the mode, every factor is at most 1.
        below, above = falls[:mode] / rises[:mode], rises[mode:] / falls[mode:]
        row: Array = np.concatenate([below[::-1].cumprod()[::-1], [1.0], above.cumprod()])
        row /= row.sum()
        return row

    @cached_property
    def exactly_l(self) -> float:
        """The chance that the sample is a split. It is at least 1/(L + 1)."""
        return float(self.joining(self.L)[self.l])

    def inflation(self, n: int) -> float:
        """An event on n objects is at most this many times likelier among splits than samples."""
        return float(self.joining(self.L - n).max()) / self.exactly_l

    def lead_at_most(self, gains: int, losses: int, lead: int) -> float:
        """The chance that, of two disjoint sets, the first has at most `lead` more that join."""
        fewer = np.append(0, self.joining(gains).cumsum())
        places = np.clip(np.arange(losses + 1) + lead + 1, 0, gains + 1)
        return float((fewer[places] * self.joining(losses)).sum())

    def leads(self, gains: int, losses: int) -> Array:
        """Of two disjoint sets, the chances that the first has -losses, ..., gains more join."""
        return np.convolve(self.joining(gains), self.joining(losses)[::-1])

    def likely(self, n: int, tail: float) -> range:
        """How many of n objects join, but for a chance of at most `tail` on each side."""
        row = self.joining(n)
        rare = (int(np.searchsorted(side.cumsum(), min(tail, 0.25))) for side in (row, row[::-1]))
        return range(next(rare), n + 1 - next(rare))

    def outside(self, n: int, counts: range) -> float:
        """The chance that the number of n objects that join is not among these."""
        row = self.joining(n)
        return float(row[: counts.start].sum() + row[counts.stop :].sum())
