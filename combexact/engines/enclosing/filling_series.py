"""The undisputed objects as a short Fourier series in the number of disputed ones that join.

Many undisputed objects make that function smooth. So a polynomial in that number is needed only at
a few points of the unit circle, however high its degree. The series is checked, not taken on trust.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from gmpy2 import context, mpq

from combexact.engines.contest import Contest
from combexact.engines.enclosing.bernoulli import at_most, rounding
from combexact.engines.enclosing.tables import Filling, shifts
from combexact.engines.residues import Array


class Fit(NamedTuple):
    """Bounds on a series: the distance that it causes, its moduli over all x for any one u, and
    the moduli of all its coefficients.
    """

    misfit: mpq
    largest: mpq
    weight: mpq


class FillingSeries(Filling):
    """If u disputed objects join, the real part of `coefficients[x] @ points**u` is about the
    chance that the others fill up a split with `likely[x]` common errors, over that of a split.

    `tail` is the chance among Bernoulli samples that each of a few truncations may lose.
    """

    def __init__(self, contest: Contest, l: int, tail: float) -> None:
        super().__init__(contest, l, tail)
        self._disputed, sampling = contest.disputed, self.sampling
        sizes = sampling.likely(sampling.L, tail)
        # Samples whose size differs from l by a multiple of this pass for splits.
        self._period = (max(l - sizes.start, sizes.stop - l) + 1) | 1
        root = context(precision=53).root_of_unity
        roots = np.array([complex(root(self._period, k)) for k in range(self._period // 2 + 1)])
        harmonics = (sampling.q + sampling.p * roots) ** contest.easy
        self.points = roots[: np.count_nonzero(abs(harmonics) > tail)]
        self._harmonics = harmonics[: len(self.points)]
        self._rest = l - np.array(self.likely)
        self._scale = self.noisy[self.likely, None] / sampling.exactly_l

    @cached_property
    def coefficients(self) -> Array:
        k, period = np.arange(len(self.points)), self._period
        turns = np.exp(-2j * np.pi / period * (np.outer(self._rest, k) % period))
        # Each harmonic but the first stands for its conjugate too.
        found: Array = self._scale * turns * self._harmonics * np.where(k, 2, 1) / period
        return found

    @cached_property
    def fit(self) -> Fit:
        n, points, coefficients = self._disputed, self.points, self.coefficients
        powers = np.vstack([np.ones(len(points)), np.tile(points, (n, 1))]).cumprod(axis=0)
        series = (coefficients @ powers.T).real
        weight = at_most(float(np.sqrt(coefficients.real**2 + coefficients.imag**2).sum()))
        noise = weight * rounding(4 * n + 2 * len(points) + 4)
        gaps = abs(series - self._scale * shifts(self.easy, self._rest, n + 1)).sum(axis=0)
        lost = float(gaps @ self.sampling.joining(n)) + self.omitted / self.sampling.exactly_l
        largest = at_most(float(abs(series).sum(axis=0).max()))
        return Fit(at_most(lost) + rounding(self.roundings) + noise, largest + noise, weight)
