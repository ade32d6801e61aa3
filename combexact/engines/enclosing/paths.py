"""A chain's lattice paths, as in the `chain` engine, without the unlikely ones.

Paths are only ever dropped, so each chance is too low if anything, and what is missing from their
total bounds the error.
"""

from dataclasses import dataclass
from functools import partial
from math import ceil, fsum, log, sqrt

import numpy as np
from gmpy2 import mpq

from combexact.engines.budget import Cost
from combexact.engines.chain import Chain
from combexact.engines.enclosing.bernoulli import UNDERFLOW, rounding
from combexact.engines.enclosing.tables import Approximation, Filling, Row, Table, TooNarrow
from combexact.engines.enclosing.ties import Ties, ties
from combexact.engines.job import Job
from combexact.engines.residues import Array

_SECONDS_PER_CELL, _SECONDS_PER_WINNER = 8e-10, 1.5e-3
_ATTEMPTS = 4


@dataclass(frozen=True)
class _Walks:
    chain: Chain
    ties: Ties
    shared: bool
    filling: Filling
    threshold: float
    # The most rows and columns of a table.
    room: int


def forecast(job: Job, allowance: mpq) -> Cost:
    return _cost(job, _first_threshold(job, allowance), _first_nodes(job, allowance))


def approximate(job: Job, chain: Chain, allowance: mpq) -> Approximation:
    """Drops less and less, until little enough is missing."""
    contest, n = job.contest, job.contest.disputed
    threshold, nodes = _first_threshold(job, allowance), _first_nodes(job, allowance)
    for _ in range(_ATTEMPTS):
        job.require("enclose", cost := _cost(job, threshold, nodes))
        rule, filling = ties(contest, nodes), Filling(contest, job.l, threshold)
        room = _room(job, filling, threshold)
        walks = _Walks(chain, rule, contest.shared, filling, threshold=threshold, room=room)
        hands = len(job.pieces(contest.size, cost.seconds * job.workers / contest.size))
        pieces = [range(hand, contest.size, hands) for hand in range(hands)]
        found = job.map(partial(_winners, walks), pieces, "enclosing paths")
        rows = {a: row for piece in found for a, row in piece.items()}

        excess = rule.most * (1 + rounding(4 * n + nodes + 4 + filling.roundings)) - 1 + UNDERFLOW
        total = fsum(x for row in rows.values() for x in row.chances.tolist())
        distance = 1 - mpq(*total.as_integer_ratio()) + 2 * excess + rounding(4)
        if distance <= allowance:
            return Approximation(rows, distance)
        if 8 * excess > allowance:
            break
        threshold, nodes = threshold * float(allowance / distance) / 8, nodes * 3 // 2 + 1
    raise TooNarrow


def _first_threshold(job: Job, allowance: mpq) -> float:
    return float(allowance) / (4 * job.contest.size * (job.contest.disputed + 1))


def _first_nodes(job: Job, allowance: mpq) -> int:
    """Ties last longer if few objects join."""
    contest = job.contest
    copies = sum(map(len, contest.copies)) / contest.size
    return ceil(log(8 / float(allowance)) * sqrt(copies * contest.matrix.objects / job.l) / 2.5)


def _room(job: Job, filling: Filling, threshold: float) -> int:
    n = job.contest.disputed
    return min(len(filling.sampling.likely(n, threshold)) + 8, n + 1)


def _cost(job: Job, threshold: float, nodes: int) -> Cost:
    contest, filling = job.contest, Filling(job.contest, job.l, threshold)
    room, walks = _room(job, filling, threshold), ties(contest, nodes).weights.size
    each = _SECONDS_PER_WINNER + _SECONDS_PER_CELL * contest.disputed * room**2 / 16
    memory = 200 * contest.size * room + 100 * (room + len(filling.likely)) ** 2 * job.local_workers
    return Cost(each * walks / job.workers, memory)


def _winners(walks: _Walks, places: range) -> dict[int, Row]:
    chain, mirror = walks.chain, walks.chain.reversed()
    cells = np.empty((2, walks.room + 2, walks.room + 2))
    found = {}
    for place in places:
        a, rows = int(chain.line[place]), []
        for weight, factors in zip(walks.ties.weights[a], walks.ties.factors.T, strict=True):
            right = _side(walks, chain, place, factors, cells)
            left = right and _side(walks, mirror, len(chain.ups) - place, factors, cells)
            if left and right:
                s, chances = walks.filling.row(left, right)
                rows.append(Row(s, weight * chances))
        if rows:
            first = min(row.s for row in rows)
            total = np.zeros(max(s + len(chances) for s, chances in rows) - first)
            for s, chances in rows:
                total[s - first : s - first + len(chances)] += chances
            found[a] = Row(first, total)
    return found


def _side(walks: _Walks, chain: Chain, place: int, factors: Array, cells: Array) -> Table | None:
    from combexact.engines.kernels.enclosed_chain import walk

    losses, leads = chain.steps(place, walks.shared)
    at_steps, sampling = np.ones(len(losses)), walks.filling.sampling
    at_steps[(chain.ups + chain.downs)[place:].cumsum() - 1] = factors[chain.line[place + 1 :]]
    box = np.empty(6, np.int64)
    half = walk(losses, leads, at_steps, sampling.p, sampling.q, walks.threshold, cells, box)
    e, g, top, bottom, left, right = box.tolist()
    return Table(cells[half, top:bottom, left:right].copy(), e, g) if half >= 0 else None
