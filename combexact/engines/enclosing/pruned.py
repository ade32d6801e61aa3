"""The decision diagram of `blocks` in floats, without the states and demands that hardly matter."""

from dataclasses import dataclass
from functools import cache, cached_property
from math import inf

import numpy as np
from gmpy2 import mpq

from combexact import progress
from combexact.engines.blocks.diagram import Builder, Diagram, most_roots, outcomes
from combexact.engines.blocks.order import Order
from combexact.engines.blocks.search import promising_attempt, smallest_diagram
from combexact.engines.budget import Cost, OutOfReach
from combexact.engines.contest import Contest
from combexact.engines.enclosing.bernoulli import UNDERFLOW, BernoulliSampling, at_most, rounding
from combexact.engines.enclosing.filling_series import FillingSeries
from combexact.engines.enclosing.tables import Approximation, Row, TooNarrow
from combexact.engines.job import Job
from combexact.engines.residues import Array

_SECONDS_PER_STATE, _SECONDS_PER_VALUE = 2e-7, 4e-9
# About what part of the threshold the pruning spends on a state.
_SPENDING = 0.25


class PrunedBuilder(Builder):
    """`changed` bounds how much the pruning has changed the roots' chances, in all."""

    def __init__(self, contest: Contest, l: int, order: Order, allowance: float) -> None:
        super().__init__(contest, l, order.rows)
        sampling = self.sampling = BernoulliSampling(contest.matrix.objects, l)
        self.joining, self.leads = cache(sampling.joining), cache(sampling.leads)
        self.order, self.allowance = order, allowance
        self.masses, self.changed = np.ones(self.states), 0.0

    def grow(self) -> Array:
        from combexact.engines.kernels.pruning import descend, prune

        # What is left is spread over the states to come. This layer alone cannot overspend it.
        profile = self.order.profile[len(self.edges) :]
        to_come = self.states * np.exp(np.minimum(profile - profile[0], 100)).sum()
        shares = max(_SPENDING * to_come, len(self.entries), 1)
        threshold = (self.allowance - self.changed) / shares
        tables = *self._own_chances(), *self._leads()
        self.changed += prune(
            self.entries, self.starts, self.masses, *tables, self.slack, threshold
        )
        children = super().grow()
        below = np.zeros(self.states + 1)
        descend(children, self.masses, self.sampling.p, self.sampling.q, below)
        self.masses = below[1:]
        return children

    def _own_chances(self) -> tuple[Array, Array]:
        """For each contestant and demand, the chances that it is met and that it is not."""
        # A root may demand more than the objects can supply.
        most = int(self.supply.max()) + 2
        exactly = np.zeros((len(self.supply), most))
        for row, supply in zip(exactly, self.supply.tolist(), strict=True):
            row[: supply + 1] = self.joining(supply)
        misses = np.zeros((len(exactly), most + 1))
        misses[:, 1:] = exactly.cumsum(axis=1)
        return np.ascontiguousarray(exactly[:, ::-1].cumsum(axis=1)[:, ::-1]), misses

    def _leads(self) -> tuple[Array, Array]:
        """For each pair of contestants, a row of the chances that the first leads by so little."""
        middle = int(self.spare.max()) + 1
        keys = self.spare.astype(np.int64) * middle + self.spare.T
        kinds, pairs = np.unique(keys, return_inverse=True)
        leads = np.zeros((len(kinds), 2 * middle + 1))
        for row, kind in zip(leads, kinds.tolist(), strict=True):
            gains, losses = divmod(kind, middle)
            row[middle - losses : middle + gains + 1] = self.leads(gains, losses)
        return pairs.reshape(keys.shape), leads.cumsum(axis=1)


@dataclass(frozen=True)
class _Evaluation:
    job: Job
    allowance: mpq

    # Only an estimate is left after this, so a diagram gets the benefit of the doubt.
    engine, caution = "enclose", 0.6

    @cached_property
    def sampling(self) -> BernoulliSampling:
        return BernoulliSampling(self.job.contest.matrix.objects, self.job.l)

    @cached_property
    def series(self) -> FillingSeries:
        tail = float(self.allowance) * self.sampling.exactly_l / 100
        return FillingSeries(self.job.contest, self.job.l, tail)

    @cached_property
    def roots(self) -> int:
        return most_roots(self.job.contest, self.job.l)

    def distance(self, changed: float) -> mpq:
        """What changes a root takes from one outcome and gives to another, so it counts twice."""
        fit, n = self.series.fit, self.job.contest.disputed
        noise = self.roots * rounding(8 * n + 2 * len(self.series.points) + 32) * fit.weight
        return fit.misfit + 2 * (noise + at_most(changed) * fit.largest) + UNDERFLOW

    def builder(self, order: Order) -> Builder:
        if 4 * self.distance(0) > self.allowance:
            raise TooNarrow
        left = self.allowance - self.distance(0)
        for_roots = 0.99 * float(left / (2 * self.series.fit.largest))
        return PrunedBuilder(self.job.contest, self.job.l, order, for_roots)

    def cost(self, states: float, width: float) -> Cost:
        contest, common, points = self.job.contest, len(self.series.likely), len(self.series.points)
        n, pairs = contest.disputed, min(contest.size, contest.disputed + 1) ** 2
        seconds = states * points * _SECONDS_PER_VALUE + 1e-6 * n * pairs
        seconds += 0 if contest.shared else states * _SECONDS_PER_STATE
        return Cost(
            seconds, 32 * (width + (self.roots + n + points) * (common + points)) + 8 * n * pairs
        )

    def values(self, diagram: Diagram, point: complex) -> Array:
        """Each root's mean of point**u, where u objects join, over the samples that it counts."""
        from combexact.engines.kernels.pruning import ascend

        # Place 0 is the dead node's.
        below, values = np.zeros((2, int(diagram.widths.max()) + 1), complex)
        below[1 : len(diagram.sharers) + 1] = 1 / np.array(diagram.sharers, float)
        end, taken = len(diagram.edges), self.sampling.p * point
        for width in diagram.widths[-2::-1].tolist():
            self.job.clock.check()
            end -= 2 * width
            ascend(diagram.edges[end:], below, taken, self.sampling.q, values[1 : width + 1])
            below, values = values, below
        found: Array = below[1 : diagram.widths[0] + 1].copy()
        return found


def fits(job: Job, allowance: mpq) -> bool:
    try:
        promising_attempt(job, _Evaluation(job, allowance), inf)
    except (OutOfReach, TooNarrow):
        return False
    return True


def approximate(job: Job, allowance: mpq, limit: float) -> Approximation:
    """Refuses work that would take more than `limit` seconds."""
    contest, evaluation = job.contest, _Evaluation(job, allowance)
    builder, series = smallest_diagram(job, evaluation, limit).builder, evaluation.series
    assert isinstance(builder, PrunedBuilder)
    diagram = builder.finish()
    points = progress.track(series.points.tolist(), "adding chances", len(series.points))
    values = np.column_stack([evaluation.values(diagram, point) for point in points])
    if not contest.shared:
        values = -np.diff(values, axis=0, append=0)
    found, common = outcomes(contest, job.l), len(series.likely)
    rows = {a: Row(series.likely.start, np.zeros(e + common)) for a, e in found}
    for (a, e), chances in zip(found, (values @ series.coefficients.T).real, strict=True):
        rows[a].chances[e : e + common] += chances * len(contest.winners(a))
    return Approximation(rows, evaluation.distance(builder.changed))
