"""The stages of `enclose`: set outsiders aside, approximate the rest, and round the chances."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from math import inf

import numpy as np
from gmpy2 import mpq

from combexact.engines import chain, enumeration
from combexact.engines.budget import OutOfReach
from combexact.engines.enclosing import fourier, paths, pruned
from combexact.engines.enclosing.outsiders import set_aside
from combexact.engines.enclosing.tables import Approximation, TooNarrow
from combexact.engines.job import Job
from combexact.errors import NotApplicable
from combexact.exact.counts import C
from combexact.model.approximate import possible_train_errors
from combexact.model.enclosed import Weights
from combexact.model.law import Counts

_SCALE = 2**60
# Below this, floats have no room for their rounding.
_NARROWEST = mpq(1, 10**11)
# Forecast seconds that a diagram gets, however quick another way may be.
_LEAST_TRIAL = 0.5


class _Enumerable(Exception):
    """A visit to every split is the quickest way."""


def weights(job: Job, allowance: mpq, exactly: Callable[[Job], Counts]) -> Weights:
    """An approximate law within this distance of the true one."""
    try:
        contest, aside = set_aside(job, allowance / 4)
        job = replace(job, contest=contest)
        # The outsiders' splits are missing from their own entries, and added to others.
        moved = 2 * aside
        with suppress(TooNarrow, _Enumerable):
            found = _rounded(job, _approximate(job, (allowance - moved) * mpq(63, 64)))
            if found.distance + moved <= allowance:
                return found._replace(distance=found.distance + moved)
        return Weights(exactly(job), int(C(contest.matrix.objects, job.l)), moved)
    except OutOfReach as refusal:
        raise OutOfReach(f"no enclosure this narrow fits: {refusal.reason}") from None


def fits(job: Job, allowance: mpq) -> bool:
    """Whether the forecast of some way is within the budget. That of a diagram takes a trial."""
    contest, aside = set_aside(job, allowance / 4)
    job, allowance = replace(job, contest=contest), allowance - 2 * aside
    costs = [fourier.forecast(job, allowance), enumeration.cost(job)]
    with suppress(NotApplicable):
        chain.line_up(contest)
        costs.append(paths.forecast(job, allowance))
    return any(map(job.affords, costs)) or pruned.fits(job, allowance)


def _approximate(job: Job, allowance: mpq) -> Approximation:
    if allowance < _NARROWEST:
        raise TooNarrow
    with suppress(NotApplicable, OutOfReach):
        return paths.approximate(job, chain.line_up(job.contest), allowance)
    by_fourier, by_splits = (
        cost.seconds if job.affords(cost) else inf
        for cost in (fourier.forecast(job, allowance), enumeration.cost(job))
    )
    # Only a trial tells the cost of a diagram, so it gets what the others would take.
    try:
        return pruned.approximate(job, allowance, max(min(by_fourier, by_splits), _LEAST_TRIAL))
    except OutOfReach:
        if by_splits < by_fourier:
            raise _Enumerable from None
        if by_fourier == inf:
            raise
    return fourier.approximate(job, allowance)


def _rounded(job: Job, found: Approximation) -> Weights:
    """The algorithms' chances as whole multiples of one unit. Each loses less than a unit.

    Clipping a chance, or dropping one that no split can have, only brings it nearer the truth.
    """
    contest, counts, entries = job.contest, {}, 0
    for contestant, (first, chances) in found.rows.items():
        winners, errors = contest.winners(contestant), contest.matrix.errors[contestant]
        possible = possible_train_errors(errors, contest.matrix.objects, job.l)
        units = (np.clip(chances, 0, 1) * _SCALE).astype(np.int64) // len(winners)
        entries += len(units) * len(winners)
        for s, count in enumerate(units.tolist(), start=first):
            if count and s in possible:
                counts.update(dict.fromkeys(((a, s) for a in winners), count))
    return Weights(counts, _SCALE, found.distance + mpq(entries, _SCALE))
