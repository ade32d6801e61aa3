"""The stages of `blocks`: build a diagram, count its paths, and add the undisputed objects."""

from collections import Counter
from functools import partial
from math import inf

import numpy as np
from gmpy2 import mpq

from combexact import progress
from combexact.engines.blocks.diagram import Builder, Diagram, outcomes
from combexact.engines.blocks.polynomials import Evaluation
from combexact.engines.blocks.search import race, smallest_diagram
from combexact.engines.budget import OutOfReach
from combexact.engines.contest import Contest
from combexact.engines.job import Job
from combexact.engines.residues import Array, binomials
from combexact.model.law import Counts

_FORECAST_TRIAL = 0.2


def forecast(job: Job, limit: float) -> float:
    """The seconds, from a short trial. They are infinite if that shows them beyond the limit."""
    evaluation = Evaluation(job)
    try:
        attempt = race(job, evaluation, limit, _FORECAST_TRIAL)
    except OutOfReach:
        return inf
    cost = attempt.forecast(evaluation, attempt.surprise)
    return attempt.seconds + cost.seconds if job.affords(cost) else inf


def count(job: Job, limit: float = inf) -> Counts:
    """The counts, unless they are beyond the budget or would take more than `limit` seconds."""
    evaluation = Evaluation(job)
    attempt = smallest_diagram(job, evaluation, limit)
    diagram = attempt.builder.finish()
    if job.executor:
        # The recipe is far smaller to send than the diagram.
        recipe = partial(_build, job.contest, job.l, attempt.order.rows)
        paths, divisor = evaluation.polynomials(diagram, recipe, attempt.seconds)
    else:
        paths, divisor = evaluation.polynomials(diagram, lambda: diagram, 0)
    return _with_undisputed(job, paths, divisor)


def _build(contest: Contest, l: int, rows: Array) -> Diagram:
    return Builder(contest, l, rows).finish()


def _with_undisputed(job: Job, paths: Array, divisor: int) -> Counts:
    """Fill each train set up with x objects on which everybody errs, and the rest easy ones."""
    contest, l = job.contest, job.l
    taken, most = np.array(contest.disputed_in_train(l)), min(contest.noisy, l)
    noisy = binomials(contest.noisy, 0, most)
    easy = binomials(contest.easy, l - int(taken[-1]) - most, l - int(taken[0]))[::-1]
    fillings = np.lib.stride_tricks.sliding_window_view(easy, most + 1)
    counts: Counter[tuple[int, int]] = Counter()
    rows = zip(outcomes(contest, l), paths, strict=True)
    for (contestant, s), row in progress.track(rows, "adding like objects", len(paths)):
        if len(used := np.flatnonzero(row)):
            span = slice(used[0], used[-1] + 1)
            for x, ways in enumerate(row[span] @ fillings[span] * noisy):
                counts[contestant, s + x] += ways
    return {
        (a, s): ways if divisor == 1 else mpq(ways, divisor)
        for (contestant, s), ways in counts.items()
        for a in contest.winners(contestant)
    }
