"""The `pair` engine: two distinct columns, by a running sum.

A contestant wins if the train set holds few enough of the objects on which it alone errs, against
those on which its rival alone does. One more of the rival's admits one more of its own, so the
winning choices among all its errors, by their number, are a running sum.
"""

import numpy as np
from gmpy2 import mpq

from combexact import progress
from combexact.engines.budget import Cost
from combexact.engines.contest import Contest
from combexact.engines.job import Job
from combexact.engines.residues import Array, binomials, product_seconds
from combexact.errors import NotApplicable
from combexact.exact.rational import Exact
from combexact.model.approximate import possible_train_errors
from combexact.model.law import Counts


def cost(job: Job) -> Cost:
    contest, l, L = job.contest, job.l, job.contest.matrix.objects
    if contest.size != 2:
        raise NotApplicable("the pair engine needs two distinct columns; blocks takes any matrix")
    most_bits = min(l, L - l) * L.bit_length()
    bits, own_bits = min(L, most_bits), min(contest.noisy + contest.disputed, most_bits)
    rows = [len(possible_train_errors(n, L, l)) for n in contest.matrix.errors]
    steps = [len(_alone(contest, a, l)) for a in (0, 1)]
    cells = rows[0] * steps[1] + rows[1] * steps[0]
    seconds = cells * (3 * product_seconds(0, own_bits) + product_seconds(own_bits, bits) / 2)
    return Cost(seconds, 4 * (sum(rows) + sum(steps)) * (100 + bits // 8))


def count(job: Job) -> Counts:
    job.require("pair", cost(job))
    contest, counts = job.contest, dict[tuple[int, int], Exact]()
    copies = [len(contest.winners(a)) for a in (0, 1)]
    for a, own in enumerate(copies):
        # Each of its algorithms gets 1/own of a clear win. Unless ties are shared, 0 takes them.
        win, tie = (sum(copies), own) if contest.shared else (1, int(a == 0))
        possible = possible_train_errors(contest.matrix.errors[a], contest.matrix.objects, job.l)
        for s, ways in zip(possible, _wins(job, a, possible, win, tie), strict=True):
            share = ways if win == 1 else mpq(ways, own * win)
            counts |= {(algorithm, s): share for algorithm in contest.winners(a)}
    return counts


def _alone(contest: Contest, a: int, l: int) -> range:
    """How many of the objects on which only this contestant errs a train set can hold."""
    matrix = contest.matrix
    return possible_train_errors(matrix.errors[a] - contest.noisy, matrix.objects, l)


def _wins(job: Job, a: int, possible: range, win: int, tie: int) -> Array:
    """For each possible number of train errors, the splits that `a` wins or ties, so weighted."""
    contest, l, size = job.contest, job.l, len(possible)
    own, rivals = _alone(contest, a, l), _alone(contest, 1 - a, l)
    own_ways, rival_ways = (
        binomials(contest.matrix.errors[b] - contest.noisy, 0, taken[-1])
        for b, taken in ((a, own), (1 - a, rivals))
    )
    noisy = binomials(contest.noisy, possible[0] - own[-1], possible[-1] - own[0])
    easy = binomials(contest.easy, l - possible[-1] - rivals[-1], l - possible[0] - rivals[0])[::-1]
    lead = contest.handicaps[a] - contest.handicaps[1 - a]
    ahead, totals = np.zeros(size, object), np.zeros(size, object)
    # With j of its own objects, it ties where the rival has j + lead.
    steps = range(min(own[0], rivals[0] - lead), rivals[-1] - lead + 1)
    for j in progress.track(steps, "adding up wins", len(steps)):
        job.clock.check()
        tied = own_ways[j] * noisy[own[-1] - j :][:size] if j in own else 0
        if j + lead in rivals:
            fillings = easy[j + lead - rivals[0] :][:size]
            totals += (ahead + tie * tied) * rival_ways[j + lead] * fillings
        ahead += win * tied
    return totals
