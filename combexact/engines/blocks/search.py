"""Finding a small diagram, or seeing early that there is none within the budget."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from combexact import progress
from combexact.engines.blocks.diagram import Builder, most_roots
from combexact.engines.blocks.entries import FIELD
from combexact.engines.blocks.order import Blocks, Order
from combexact.engines.budget import Cost, OutOfReach
from combexact.engines.job import Job
from combexact.engines.parallel import serial_blas

# Seconds of building, as forecast: after the first, a search for a better order pays off; after
# the second, the forecast is good enough to accept or refuse the work.
_PLAIN_SECONDS = 0.06
_TRIAL_SECONDS = 1.5
# Factors on a forecast: the one strict test is at the end of the trial, so refusals come early.
_EARLY_MARGIN, _LATE_MARGIN = 0.03, 0.5
_TREND_LAYERS = 5
_TRIAL_BYTES_PER_SECOND = 2**28
_LAYERS_TO_COMPARE = 30


class Evaluation(Protocol):
    """An engine's use of a diagram."""

    @property
    def engine(self) -> str: ...

    @property
    def caution(self) -> float:
        """The factor on the forecast at the end of the trial."""

    def builder(self, order: Order) -> Builder: ...

    def cost(self, states: float, width: float) -> Cost:
        """Of everything but the plain building of a diagram of this size."""


@dataclass
class Attempt:
    """A diagram that is being built in one order, and the seconds that it has taken."""

    order: Order
    builder: Builder
    seconds: float = 0

    @property
    def next_layer(self) -> Cost:
        builder = self.builder
        return _layer_cost(builder.states, len(builder.entries), len(builder.supply))

    @property
    def growth(self) -> tuple[float, float]:
        """The sum and the largest of the widths to come, in units of the present width."""
        profile = self.order.profile[len(self.builder.widths) - 1 :]
        ratios = np.exp(np.minimum(profile - profile[0], 100))
        return float(ratios[1:].sum()), float(ratios.max())

    @property
    def surprise(self) -> float:
        """By what factor the last few layers have outgrown the model. Layers at most double."""
        widths, profile = self.builder.widths, self.order.profile
        now, then = len(widths) - 1, max(len(widths) - 1 - _TREND_LAYERS, 0)
        expected = np.exp(profile[now] - profile[then])
        rate = (widths[now] / widths[then] / expected) ** (1 / (now - then)) if now else 2
        return float(max(rate, 1) ** min(_TREND_LAYERS, self.builder.layers_left // 2))

    def forecast(self, evaluation: Evaluation, margin: float = 1) -> Cost:
        """The work that remains if the layers to come are `margin` times the model's."""
        widths, layer = self.builder.widths, self.next_layer
        total, peak = (margin * ratio for ratio in self.growth)
        peak = max(peak, 1)
        states = sum(widths) + total * widths[-1]
        rest = evaluation.cost(states, max(*widths, peak * widths[-1]))
        memory = 8 * states + max(peak * layer.memory, rest.memory)
        return Cost(total * layer.seconds + rest.seconds, memory)

    def grow(self) -> None:
        self.seconds += self.next_layer.seconds
        self.builder.grow()


def smallest_diagram(job: Job, evaluation: Evaluation, limit: float) -> Attempt:
    """Work that would take more than `limit` seconds is refused, like work beyond the budget."""
    best = promising_attempt(job, evaluation, limit)
    layers = range(best.builder.layers_left)
    for _ in progress.track(layers, "building the diagram", len(layers)):
        _require(job, evaluation, limit, best.forecast(evaluation, _LATE_MARGIN))
        job.clock.check()
        best.grow()
    _require(job, evaluation, limit, best.forecast(evaluation))
    return best


def promising_attempt(job: Job, evaluation: Evaluation, limit: float) -> Attempt:
    """The winner of a full trial, if its forecast passes the strict test."""
    best = race(job, evaluation, limit, _TRIAL_SECONDS)
    _require(job, evaluation, limit, best.forecast(evaluation, evaluation.caution * best.surprise))
    return best


def race(job: Job, evaluation: Evaluation, limit: float, seconds: float) -> Attempt:
    """Of several orders, grow the one with the least work left, until it is done or time is up."""

    def start(order: Order) -> Attempt:
        return Attempt(order, evaluation.builder(order))

    def modelled(order: Order) -> Order:
        return order.with_shared_ties() if job.contest.shared else order

    _require(job, evaluation, limit, _least_cost(job, evaluation))
    if max(job.contest.size, job.contest.disputed) >= FIELD:
        raise OutOfReach(f"a diagram takes fewer than {FIELD:,} columns and disputed objects")
    blocks, first_layer = Blocks(job.contest.matrix.array()), _first_layer(job)
    if first_layer.seconds < _PLAIN_SECONDS:
        best = start(modelled(blocks.plain_order()))
        while best.builder.layers_left and best.seconds + best.next_layer.seconds < _PLAIN_SECONDS:
            best.grow()
        if not best.builder.layers_left:
            return best

    # The rival attempts must fit in the memory too.
    budget = job.clock.budget
    seconds = min(seconds, limit / 4, budget.seconds / 4, budget.memory / _TRIAL_BYTES_PER_SECOND)
    with serial_blas():
        orders = map(modelled, blocks.searched_orders() or [blocks.plain_order()])
    ranked = sorted(orders, key=lambda order: np.logaddexp.reduce(order.profile))
    attempts = [*map(start, ranked[: 1 + int(seconds / first_layer.seconds / _LAYERS_TO_COMPARE)])]
    forecasts = [attempt.forecast(evaluation).seconds for attempt in attempts]
    while (best := attempts[place := int(np.argmin(forecasts))]).builder.layers_left:
        if (seconds := seconds - best.next_layer.seconds) < 0:
            break
        _require(job, evaluation, limit, best.forecast(evaluation, _EARLY_MARGIN))
        job.clock.check()
        best.grow()
        forecasts[place] = best.forecast(evaluation).seconds
    return best


def _require(job: Job, evaluation: Evaluation, limit: float, cost: Cost) -> None:
    job.require(evaluation.engine, cost)
    if cost.seconds > limit:
        raise OutOfReach(f"{evaluation.engine} would be slower than another engine")


def _layer_cost(states: float, entries: float, contestants: int) -> Cost:
    seconds = 1.6e-7 * states + (1.5e-8 + 2e-10 * contestants) * entries
    return Cost(
        seconds + 2e-5 + 5e-9 * contestants**2, 100 * states + 32 * entries + 64 * contestants**2
    )


def _first_layer(job: Job) -> Cost:
    size = job.contest.size
    states = most_roots(job.contest, job.l) // (size if job.contest.shared else 1)
    return _layer_cost(states, states * size, size)


def _least_cost(job: Job, evaluation: Evaluation) -> Cost:
    """What the roots alone imply, before any of them is made."""
    layer, layers = _first_layer(job), 1 + job.contest.disputed * _EARLY_MARGIN
    roots = most_roots(job.contest, job.l)
    rest = evaluation.cost(roots * layers, roots)
    return Cost(layer.seconds * layers + rest.seconds, max(2 * layer.memory, rest.memory))
