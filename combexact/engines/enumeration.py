"""The `enumerate` engine: every split, in a compiled kernel.

A contestant's key is its score, times the number of contestants, plus its place among them, so
the least key tells the winner and its train errors. When ties are shared, the key is the score.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from math import comb

import numpy as np
from gmpy2 import mpq

from combexact.engines.budget import Cost, OutOfReach, seconds_for
from combexact.engines.job import Job
from combexact.engines.residues import Array
from combexact.exact.counts import C
from combexact.exact.rational import Exact
from combexact.model.law import Counts

# Splits are numbered and counted in 64 bits.
_MOST_SPLITS = 2**62
_TABLE_KEYS = 2**16
_SHORTEST_RUN, _LONGEST_RUN = 256, 4096


@dataclass(frozen=True)
class _Keys:
    """A split's keys are `start` plus the rows of the objects in its smaller part."""

    start: Array
    rows: Array
    tables: Array
    binomials: Array
    # Least keys are below this.
    bound: int
    copies: Array | None


def cost(job: Job) -> Cost:
    contest, L = job.contest, job.contest.matrix.objects
    part, tally = min(job.l, L - job.l), _tally_size(job)
    seconds = seconds_for(C(L, job.l), _seconds_per_split(job)) / job.workers
    tables = 4 * contest.size * ((part + 1) * _run_length(job) + 4 * L) + 8 * (part + 1) * L
    return Cost(seconds + tally / 10**9, tables + 8 * tally * job.local_workers)


def count(job: Job) -> Counts:
    job.require("enumerate", cost(job))
    contest, splits = job.contest, int(C(job.contest.matrix.objects, job.l))
    if splits >= _MOST_SPLITS:
        raise OutOfReach("enumerate takes fewer than 2^62 splits")
    starts = job.pieces(splits, _seconds_per_split(job), 2e-9 * _tally_size(job))
    totals = job.total(partial(_visit, _keys(job), starts), starts, "enumerating splits")
    counts: dict[tuple[int, int], Exact] = defaultdict(int)
    for place, splits in totals.items():
        ways: Exact = splits
        score, contestant = divmod(place, contest.size)
        if contest.shared:
            score, sharers = divmod(score, sum(map(len, contest.copies)) + 1)
            ways = mpq(ways, sharers)
        for a in contest.winners(contestant):
            counts[a, score - contest.handicaps[contestant]] += ways
    return dict(counts)


def _seconds_per_split(job: Job) -> float:
    size = job.contest.size
    return 4e-9 + 1.5e-10 * size if job.contest.shared else 6e-10 + 3e-11 * size


def _run_length(job: Job) -> int:
    """A table holds every single object, or the runs would be single splits."""
    length = min(max(_TABLE_KEYS // job.contest.size, _SHORTEST_RUN), _LONGEST_RUN)
    return max(length, job.contest.matrix.objects)


def _scores(job: Job) -> int:
    """How many different scores can win."""
    return job.contest.worst_winning_score(job.l) + min(job.contest.noisy, job.l) + 1


def _tally_size(job: Job) -> int:
    contest = job.contest
    return (
        _scores(job) * contest.size * (sum(map(len, contest.copies)) + 1 if contest.shared else 4)
    )


def _keys(job: Job) -> _Keys:
    contest, l, L = job.contest, job.l, job.contest.matrix.objects
    scale, part = 1 if contest.shared else contest.size, min(l, L - l)
    start = np.array(contest.handicaps) * scale + np.arange(contest.size) % scale
    largest = int((start + np.minimum(contest.matrix.errors, l) * scale).max())
    largest = max(largest, sum(map(len, contest.copies)) * contest.shared)
    # Sums on the way may wrap around, but a whole key cannot.
    kind = np.promote_types(np.uint16, np.min_scalar_type(largest))
    rows = contest.matrix.array().astype(kind) * kind.type(scale)
    if part < l:
        start, rows = start + np.array(contest.matrix.errors) * scale, -rows

    binomials = np.ones((part + 1, L + 1), np.int64)
    length = min(_run_length(job), comb(L, part))
    tables = np.zeros((part + 1, contest.size, length), kind)
    for j in range(1, part + 1):
        binomials[j] = np.append(0, binomials[j - 1, :-1].cumsum())
        ranks = np.arange(min(length, binomials[j, L]))
        tops = binomials[j].searchsorted(ranks, side="right") - 1
        rest = tables[j - 1].take(ranks - binomials[j, tops], axis=1)
        tables[j, :, : len(ranks)] = rest + rows[tops].T
    copies = np.array([len(same) for same in contest.copies]) if contest.shared else None
    bound = _scores(job) * scale
    return _Keys(start.astype(kind), rows, tables, binomials, bound=bound, copies=copies)


def _visit(keys: _Keys, starts: range, start: int) -> dict[int, int]:
    """The nonzero counters of one piece."""
    from combexact.engines.kernels.splits import TALLIES, tally_ties, tally_winners

    sums = np.tile(keys.start, (len(keys.tables), 1))
    piece = start, min(start + starts.step, starts.stop), keys.binomials, keys.rows, keys.tables
    if keys.copies is None:
        tally = np.zeros(keys.bound * TALLIES, np.int64)
        tally_winners(*piece, sums, tally)
        tally = tally.reshape(-1, TALLIES).sum(axis=1)
    else:
        tally = np.zeros((keys.bound, keys.copies.sum() + 1, len(keys.copies)), np.int64)
        tally_ties(*piece, sums, keys.copies, tally)
    places = np.flatnonzero(tally)
    return dict(zip(places.tolist(), tally.ravel()[places].tolist(), strict=True))
