"""From a diagram to its roots' polynomials, whose coefficient of z^u counts the paths that take u.

The polynomials are evaluated at the roots of unity modulo several primes, 16 points in each pass
over the diagram, and then interpolated. So a state needs 64 bytes however large the counts are,
and the passes are independent. See von zur Gathen and Gerhard, "Modern Computer Algebra".
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count
from math import lcm

import numpy as np

from combexact.engines.blocks.diagram import Builder, Diagram, most_roots
from combexact.engines.blocks.order import Order
from combexact.engines.budget import Cost
from combexact.engines.job import Job
from combexact.engines.residues import (
    LANES,
    PRIME_BITS,
    RADIX,
    Array,
    moduli,
    primes_beyond,
    product_seconds,
    reconstruct,
    vectors,
)
from combexact.exact.counts import C

_SECONDS_PER_STATE = 6e-9


@dataclass(frozen=True)
class Evaluation:
    job: Job

    engine, caution = "blocks", 1.5

    def builder(self, order: Order) -> Builder:
        return Builder(self.job.contest, self.job.l, order.rows)

    @cached_property
    def roots(self) -> int:
        return most_roots(self.job.contest, self.job.l)

    @cached_property
    def points(self) -> int:
        """Enough that no other coefficient is congruent to one that a train set can need."""
        wanted = self.job.contest.disputed_in_train(self.job.l)
        return (max(self.job.contest.disputed - wanted[0], wanted[-1]) // LANES + 1) * LANES

    def cost(self, states: float, width: float) -> Cost:
        contest, l, points, roots = self.job.contest, self.job.l, self.points, self.roots
        L, n, wanted = contest.matrix.objects, contest.disputed, contest.disputed_in_train(l)
        bits = min(n, min(l, n - wanted[0]) * n.bit_length()) + contest.shared * 32
        primes, all_bits = bits // PRIME_BITS + 1, min(L, min(l, L - l) * L.bit_length())
        passes, noisy = primes * points // LANES, min(contest.noisy, l) + 1
        seconds = passes * (states / self.job.workers + roots * points / 2) * _SECONDS_PER_STATE
        seconds += roots * len(wanted) * primes * product_seconds(bits, 0)
        seconds += roots * len(wanted) * noisy * product_seconds(bits, all_bits) / 2
        seconds += roots * noisy * product_seconds(noisy, all_bits)
        memory = roots * (points * (250 + 12 * primes) + noisy * (200 + all_bits // 4))
        return Cost(seconds, memory + self.job.local_workers * 2 * 4 * LANES * width)

    def polynomials(
        self, diagram: Diagram, source: Callable[[], Diagram], source_seconds: float
    ) -> tuple[Array, int]:
        """Each outcome's number of paths by how many objects they take, and a divisor for all.

        Each piece of the work gets its own copy of the diagram from `source`.
        """
        contest, points = self.job.contest, self.points
        n, wanted = contest.disputed, contest.disputed_in_train(self.job.l)
        divisor = lcm(*diagram.sharers)
        most = C(n, min(max(n // 2, wanted[0]), wanted[-1]))
        primes = primes_beyond(divisor * most, points)
        powers = {p: _powers_of_a_root(points, p) for p in primes}
        passes = [(p, z) for p in primes for z in powers[p].reshape(-1, LANES)]
        seconds = (int(diagram.widths.sum()) + 10_000) * _SECONDS_PER_STATE
        starts = self.job.pieces(len(passes), seconds, source_seconds)
        pieces = [passes[start : start + starts.step] for start in starts]
        found = self.job.map(partial(_evaluate, source, divisor), pieces, "counting blocks")
        values = np.concatenate(found).reshape(len(primes), points, -1)
        residues = np.array(
            [_interpolate(v, powers[p], p) for v, p in zip(values, primes, strict=True)]
        )[:, :, wanted[0] : wanted[-1] + 1]
        if not contest.shared:
            # A root's paths are its own outcome's and those of the next root.
            residues = -np.diff(residues, axis=1, append=0) % np.array(primes)[:, None, None]
        return reconstruct(residues, primes), divisor


def _powers_of_a_root(order: int, p: int) -> Array:
    """All the powers of a primitive root of unity of this order, times the kernels' radix."""
    factors = [f for f in range(2, order + 1) if order % f == 0]
    roots = (pow(base, (p - 1) // order, p) for base in count(2))
    root = next(z for z in roots if all(pow(z, order // f, p) != 1 for f in factors))
    powers = [RADIX % p]
    while len(powers) < order:
        powers.append(powers[-1] * root % p)
    return np.array(powers, np.uint32)


def _evaluate(
    source: Callable[[], Diagram], divisor: int, passes: Sequence[tuple[int, Array]]
) -> Array:
    """The roots' values, with a row for each point of these passes."""
    from combexact.engines.kernels.diagram import evaluate

    diagram, found = source(), []
    half = int(diagram.widths.max()) + 1
    values, last = vectors(2 * half), (len(diagram.widths) - 1) % 2 * half + 1
    for p, points in passes:
        for state, sharers in enumerate(diagram.sharers):
            values[last + state] = divisor // sharers % p
        evaluate(diagram.edges, diagram.widths, np.array([points]), moduli([p]), values)
        found.append(values[1 : diagram.widths[0] + 1].T.copy())
    return np.concatenate(found)


def _interpolate(values: Array, powers: Array, p: int) -> Array:
    """The coefficients modulo p, with a row for each root."""
    from combexact.engines.kernels.diagram import transform

    points, roots = values.shape
    inverse = powers[-np.arange(points)].astype(np.int64) * pow(points, -1, p) % p
    weights, column, sums, modulus = vectors(points), vectors(points), vectors(points), moduli([p])
    weights[:] = inverse[:, None]
    coefficients = np.empty((roots, points), np.int64)
    for first in range(0, roots, LANES):
        size = min(LANES, roots - first)
        column[:, :size] = values[:, first : first + size]
        transform(column, weights, modulus, sums)
        coefficients[first : first + size] = sums[:, :size].T
    return coefficients
