"""The `chain` engine: columns that can be lined up so that each object flips at most once.

Going away from a winner along the line, a rival's lead in train errors rises with each train
object that flips to an error and falls with each that flips from one. The two sides involve
different objects, so each is a count of lattice paths above a barrier, and the two are joined. See
Mohanty, "Lattice Path Counting and Applications".
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from math import prod

import numpy as np

from combexact.engines.budget import Cost
from combexact.engines.contest import Contest
from combexact.engines.job import Job
from combexact.engines.residues import (
    LANES,
    PRIME_BITS,
    RADIX,
    Array,
    binomials,
    moduli,
    primes_beyond,
    product_seconds,
    reconstruct,
    vectors,
)
from combexact.errors import NotApplicable
from combexact.exact.counts import C
from combexact.model.law import Counts

_SECONDS_PER_CELL = 1e-9


@dataclass(frozen=True)
class Chain:
    """The contestants in line, and the flips from each to the next: to an error, and from one."""

    line: Array
    handicaps: Array
    ups: Array
    downs: Array

    def reversed(self) -> "Chain":
        return Chain(self.line[::-1], self.handicaps[::-1], self.downs[::-1], self.ups[::-1])

    def steps(self, place: int, shared: bool = False) -> tuple[Array, Array]:
        """For each flip after this place: whether the winner errs, and the least lead after it."""
        ups, downs, rivals = self.ups[place:], self.downs[place:], slice(place + 1, None)
        losses = np.repeat(np.tile([0, 1], len(ups)), np.column_stack([ups, downs]).ravel())
        leads = np.full(len(losses), -len(losses))
        needed = self.handicaps[place] - self.handicaps[rivals]
        takes_ties = (self.line[rivals] < self.line[place]) & (not shared)
        leads[(ups + downs).cumsum() - 1] = needed + takes_ties
        # A path that cannot clear a later barrier may as well end now.
        gains = (1 - losses).cumsum()
        return losses, np.maximum.accumulate((leads - gains)[::-1])[::-1] + gains


def recognize(contest: Contest) -> Chain:
    if contest.shared:
        raise NotApplicable("the chain engine does not serve the randomized method; blocks does")
    return line_up(contest)


def line_up(contest: Contest) -> Chain:
    """The chain, whatever the order of the rows and the columns."""
    matrix, everybody = contest.matrix, range(contest.size)
    end = max(everybody, key=partial(matrix.distance, 0))
    line = sorted(everybody, key=partial(matrix.distance, end))
    if sum(matrix.distance(a, b) for a, b in pairwise(line)) != contest.disputed:
        raise NotApplicable(
            "the chain engine needs columns that can be lined up so that each object flips at "
            "most once; blocks takes any matrix"
        )
    neighbors = list(pairwise(matrix.masks[a] for a in line))
    ups = np.array([(b & ~a).bit_count() for a, b in neighbors], np.int64)
    downs = np.array([(a & ~b).bit_count() for a, b in neighbors], np.int64)
    return Chain(np.array(line), np.array(contest.handicaps)[line], ups, downs)


def cost(job: Job, chain: Chain) -> Cost:
    contest, l = job.contest, job.l
    L, top = contest.matrix.objects, contest.worst_winning_score(l)
    bits = min(L, min(l, L - l) * L.bit_length())
    primes, noisy = bits // PRIME_BITS + 1, min(contest.noisy, l) + 1
    winners = int((chain.handicaps <= top).sum())
    seconds = _seconds_per_winner(job, chain) * winners * (primes // LANES + 1) / job.workers
    results = winners * (top + noisy)
    seconds += (results + contest.disputed + noisy) * primes * 4 * product_seconds(bits / 4, 0)
    cells = 2 * (top + 1) * (min(contest.disputed, l) + 1)
    return Cost(seconds, job.local_workers * cells * 4 * LANES + results * (300 + 16 * primes))


def count(job: Job, chain: Chain) -> Counts:
    contest, l = job.contest, job.l
    job.require("chain", cost(job, chain))
    primes = primes_beyond(C(contest.matrix.objects, l))
    taken, top = contest.disputed_in_train(l), contest.worst_winning_score(l)
    most = min(contest.noisy, l)
    easy = binomials(contest.easy, l - taken[-1] - most, l - taken[0])[::-1]
    noisy = binomials(contest.noisy, 0, most) * RADIX**3
    places = np.flatnonzero(chain.handicaps <= top)
    # Dealt out like cards, so that the pieces cost about the same.
    hands = len(job.pieces(len(places), _seconds_per_winner(job, chain)))
    groups = [primes[i : i + LANES] for i in range(0, len(primes), LANES)]
    tables = [(moduli(group), _reduce(easy, group), _reduce(noisy, group)) for group in groups]
    pieces = [(places[hand::hands], *table) for table in tables for hand in range(hands)]

    residues = np.zeros((len(groups), LANES, contest.size, top + most + 1), np.uint32)
    found = job.map(partial(_count_winners, chain, taken, top), pieces, "counting paths")
    for i, counts in enumerate(found):
        residues[i // hands][:, chain.line[pieces[i][0]]] = counts.transpose(2, 0, 1)
    residues = residues.reshape(-1, *residues.shape[2:])[: len(primes)]
    winners, errors = np.nonzero(residues.any(axis=0))
    ways = reconstruct(residues[:, winners, errors], primes)
    keys = zip(winners.tolist(), errors.tolist(), strict=True)
    return {(contest.copies[a][0], s): n for (a, s), n in zip(keys, ways, strict=True)}


def _seconds_per_winner(job: Job, chain: Chain) -> float:
    """The mean, for one group of primes."""
    contest, l = job.contest, job.l
    rows = np.maximum(contest.worst_winning_score(l) + 1 - chain.handicaps, 0)
    window, part = len(contest.disputed_in_train(l)), min(l, contest.matrix.objects - l)

    def side(chain: Chain) -> tuple[Array, Array]:
        """For each winner, the flips after it and about how many cells their table has."""
        gains, losses = (np.append(x[::-1].cumsum()[::-1], 0.0) for x in (chain.ups, chain.downs))
        # Each error of the winner's must be made up for, by a rival's error or its handicap.
        height = np.minimum(losses, gains + chain.handicaps.max()) + 1
        return gains + losses, np.minimum(height, rows.max()) * (np.minimum(gains, part) / 2 + 2)

    after, right = side(chain)
    before, left = (x[::-1] for x in side(chain.reversed()))
    walking = (after * right + before * left) / 2
    joining = np.minimum(left * right, np.minimum(left, right) * rows * window)
    filling = rows * window * (min(contest.noisy, l) + 1)
    return float(1e-4 + (walking + 2 * (joining + filling))[rows > 0].mean() * _SECONDS_PER_CELL)


def _reduce(numbers: Array, primes: Sequence[int]) -> Array:
    reduced = (numbers % prod(primes))[:, None] % np.resize(primes, LANES).astype(object)
    return np.array(reduced, np.uint32)


def _count_winners(
    chain: Chain, taken: range, top: int, piece: tuple[Array, Array, Array, Array]
) -> Array:
    """The residues of these winners' counts, by their train errors."""
    from combexact.engines.kernels.chain import join, walk

    places, modulus, easy, noisy = piece
    n, stride = int(chain.ups.sum() + chain.downs.sum()), taken[-1] + 1
    tables, sums = [vectors((top + 1) * stride) for _ in range(2)], vectors(len(taken))
    counts, mirror = np.zeros((len(places), top + len(noisy), LANES), np.uint32), chain.reversed()
    for place, own in zip(places, counts, strict=True):
        most, sides = top - int(chain.handicaps[place]), []
        both = chain.steps(place), mirror.steps(len(chain.ups) - place)
        for (losses, leads), cells in zip(both, tables, strict=True):
            spans, least = np.empty((most + 1, 2), np.int64), taken[0] - (n - len(losses))
            rows = walk(losses, leads, least, taken[-1], modulus, cells, stride, spans)
            if not rows:
                break
            sides += [cells, spans[:rows]]
        else:
            join(*sides, stride, taken[0], easy, noisy, modulus, sums, own[: most + len(noisy)])
    return counts
