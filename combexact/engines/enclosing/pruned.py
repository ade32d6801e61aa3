"""The decision diagram of `blocks` in floats, without the states and demands that hardly matter."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from gmpy2 import mpq

from combexact import progress
from combexact.engines.blocks.diagram import Builder, Diagram, most_roots, outcomes
from combexact.engines.blocks.order import Order
from combexact.engines.blocks.search import smallest_diagram
from combexact.engines.contest import Contest
from combexact.engines.enclosing.bernoulli import UNDERFLOW, BernoulliSampling, at_most, rounding
from combexact.engines.enclosing.tables import Approximation, Filling, Table, TooNarrow
from combexact.engines.job import Cost, Job
from combexact.engines.residues import Array

_SECONDS_PER_STATE, _SECONDS_PER_CELL = 1e-7, 1.5e-9
# About what part of the threshold the pruning spends on a state.
_SPENDING = 0.25


class PrunedBuilder(Builder):
    """`changed` bounds how much the pruning has changed the roots' chances, in all."""

    def __init__(self, contest: Contest, l: int, order: Order, allowance: float) -> None:
        super().__init__(contest, l, order.rows)
        sampling = self.sampling = BernoulliSampling(contest.matrix.objects, l)
        self.joining, self.leads = cache(sampling.joining), cache(sampling.leads)
        self.order, self.allowance = order, allowance
        self.masses, self.changed = np.ones(self.widths[0]), 0.0

    def grow(self) -> None:
        from combexact.engines.kernels.pruning import descend, prune

        # What is left is spread over the states to come. This layer alone cannot overspend it.
        profile = self.order.profile[len(self.edges) :]
        to_come = self.widths[-1] * np.exp(np.minimum(profile - profile[0], 100)).sum()
        shares = max(_SPENDING * to_come, len(self.entries), 1)
        threshold = (self.allowance - self.changed) / shares
        tables = *self._own_chances(), *self._leads()
        self.changed += prune(
            self.entries, self.starts, self.masses, *tables, self.slack, threshold
        )
        self.entries = self.entries[: self.starts[-1]]
        super().grow()
        below = np.zeros(self.widths[-1] + 1)
        descend(self.edges[-1], self.masses, self.sampling.p, self.sampling.q, below)
        self.masses = below[1:]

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
    sampling: BernoulliSampling
    # For the roots' chances under Bernoulli sampling, and for each tail that is left out.
    allowance: float
    tail: float

    engine = "enclose"

    def builder(self, order: Order) -> Builder:
        return PrunedBuilder(self.job.contest, self.job.l, order, self.allowance)

    @cached_property
    def windows(self) -> list[range]:
        """How many of the last 0, 1, 2, ... objects are counted as joining."""
        return [self.sampling.likely(n, self.tail) for n in range(self.job.contest.disputed + 1)]

    def cost(self, states: float, width: float) -> Cost:
        contest, cells = self.job.contest, self._cells
        n, pairs = contest.disputed, min(contest.size, contest.disputed + 1) ** 2
        seconds = states * (_SECONDS_PER_STATE + cells * _SECONDS_PER_CELL) + 1e-6 * n * pairs
        roots = most_roots(contest, self.job.l)
        return Cost(seconds, 8 * (cells * (2 * width + 4 * roots) + n * pairs))

    @cached_property
    def _cells(self) -> int:
        return len(self.sampling.likely(self.job.contest.disputed, self.tail))

    def roots(self, diagram: Diagram) -> Array:
        """Each root's chances, by how many objects join within the last of the windows."""
        from combexact.engines.kernels.pruning import ascend

        # Row 0 is the dead state's.
        below = np.append(0, 1 / np.array(diagram.sharers, float))[:, None]
        end, layers = len(diagram.edges), diagram.widths[-2::-1].tolist()
        for n, width in enumerate(progress.track(layers, "adding chances", len(layers))):
            self.job.clock.check()
            old, new = self.windows[n : n + 2]
            values, edges = np.zeros((width + 1, len(new))), diagram.edges[end - 2 * width : end]
            ascend(
                edges, below, new.start - old.start, self.sampling.p, self.sampling.q, values[1:]
            )
            below, end = values, end - 2 * width
        return below[1:]


def approximate(job: Job, allowance: mpq, limit: float) -> Approximation:
    """Refuses work that would take more than `limit` seconds."""
    contest, n = job.contest, job.contest.disputed
    sampling = BernoulliSampling(contest.matrix.objects, job.l)
    inflation, tail = sampling.inflation(n), float(allowance) * sampling.exactly_l / (100 * (n + 2))
    # An outcome is the difference of two roots, unless ties are shared.
    uses = 1 if contest.shared else 2
    filling, found = Filling(contest, job.l, tail), outcomes(contest, job.l)
    noise = rounding(3 * n + 4) * uses * len(found) + rounding(filling.roundings)
    if 16 * noise > allowance:
        raise TooNarrow
    evaluation = _Evaluation(job, sampling, 0.9 * float(allowance) / (uses * inflation), tail)
    builder = smallest_diagram(job, evaluation, limit).builder
    assert isinstance(builder, PrunedBuilder)
    chances, window = evaluation.roots(builder.finish()), evaluation.windows[-1]
    if not contest.shared:
        chances = -np.diff(chances, axis=0, append=0)

    own = defaultdict(list)
    for (a, _), row in zip(found, chances, strict=True):
        own[a].append(row * len(contest.winners(a)))
    rows = {a: filling.row(_table(np.array(by_errors), window)) for a, by_errors in own.items()}
    outside = sum(sampling.outside(*pair) for pair in enumerate(evaluation.windows))
    lost = uses * builder.changed * inflation + (outside + filling.omitted) / sampling.exactly_l
    return Approximation(rows, at_most(lost) + 2 * noise + UNDERFLOW)


def _table(chances: Array, window: range) -> Table:
    """From a row for each number of errors and a column for each number of objects that join."""
    used = np.flatnonzero(chances.any(axis=1))
    first, last = (int(used[0]), int(used[-1])) if len(used) else (0, 0)
    cells = np.zeros((last - first + 1, len(window) + last - first))
    for e, row in enumerate(cells, start=first):
        row[last - e :][: len(window)] = chances[e]
    return Table(cells, first, window.start - last)
