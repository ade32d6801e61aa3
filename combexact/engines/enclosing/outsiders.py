"""Setting aside the contestants who hardly ever win."""

import numpy as np
from gmpy2 import mpq

from combexact.engines.contest import Contest
from combexact.engines.enclosing.bernoulli import BernoulliSampling, at_most
from combexact.engines.job import Job

# Each contestant is compared with the most dangerous of this many favorites.
_FAVORITES = 64


def set_aside(job: Job, allowance: mpq) -> tuple[Contest, mpq]:
    """The contest without its outsiders, and a bound on the chance that one of them wins or ties.

    To do that, an outsider must at least tie with any one rival.
    """
    contest, matrix = job.contest, job.contest.matrix
    sampling = BernoulliSampling(matrix.objects, job.l)
    errors, handicaps = np.array(matrix.errors), np.array(contest.handicaps)
    means = errors * sampling.p + handicaps
    favorites = np.argsort(means, kind="stable")[:_FAVORITES].tolist()

    def chance(a: int) -> mpq:
        job.clock.check()
        distances = np.array([matrix.distance(a, b) for b in favorites])
        place = int(((means[a] - means[favorites]) / np.sqrt(distances + 0.5)).argmax())
        b, distance = favorites[place], int(distances[place])
        gains = (distance + matrix.errors[a] - matrix.errors[b]) // 2
        lead = contest.handicaps[b] - contest.handicaps[a]
        sampled = sampling.lead_at_most(gains, distance - gains, lead)
        return at_most(sampled * sampling.inflation(distance))

    chances = [chance(a) for a in range(contest.size)]
    kept, total = sorted(range(contest.size), key=chances.__getitem__, reverse=True), mpq(0)
    while kept[1:] and total + chances[kept[-1]] <= allowance:
        total += chances[kept.pop()]
    return contest.among(sorted(kept)), total
