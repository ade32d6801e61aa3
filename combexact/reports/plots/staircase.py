"""The steps of Q for a picture: exact ones, or else guaranteed bounds on each."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from heapq import heappop, heappush
from math import gcd, log
from typing import NamedTuple

from gmpy2 import mpq

from combexact import progress
from combexact.engines import best
from combexact.engines.budget import Budget
from combexact.engines.closed_form import FormulaLaw
from combexact.errors import TooLarge
from combexact.exact.rational import Exact, exact
from combexact.model.enclosed import EnclosedLaw
from combexact.model.law import Distribution, Law

# The picture ends where Q has fallen to this share of its value at eps = 0.
FAINT_LINEAR, FAINT_LOG = mpq(1, 10**3), mpq(1, 10**9)
# Forecast seconds that a picture is worth: for a formula's whole table, and for what replaces it.
_TABLE_SECONDS, _OTHER_SECONDS = 3, 20
_FEWEST_THRESHOLDS, _MOST_THRESHOLDS = 24, 160


class Step(NamedTuple):
    """Between `start` and `end`, Q is from `low` to `high`. The first step has no true start."""

    start: Exact
    end: Exact
    low: Exact
    high: Exact

    @property
    def value(self) -> Exact:
        return self.low if self.low == self.high else exact(self.low + self.high) / 2


def unit(law: Distribution) -> mpq:
    """Every deviation is a multiple of this, so Q and its tail bounds jump only at those."""
    return mpq(gcd(law.objects, law.train), law.train * law.test)


def staircase(law: Law | EnclosedLaw, is_log: bool) -> list[Step]:
    """The steps that reach eps = 0 or beyond, and last the one on which Q is 0."""
    steps = _formula_steps(law, is_log) if isinstance(law, FormulaLaw) else _steps(law)
    return [step for step in [*steps, Step(steps[-1].end, 3, 0, 0)] if step.end >= 0]


def _steps(law: Law | EnclosedLaw) -> list[Step]:
    if isinstance(law, Law):
        ends, lows = law.deviations.values, law.deviations.above
        return list(map(Step, [-2, *ends], ends, lows, lows))
    bounds = [(exact(e), exact(q.low), exact(q.high)) for e, q in law.step_bounds()]
    starts: list[Exact] = [-2, *(end for end, _, _ in bounds)]
    return [Step(start, *own) for start, own in zip(starts, bounds, strict=False)]


def _formula_steps(law: FormulaLaw, is_log: bool) -> list[Step]:
    if law.table_cost.seconds <= _TABLE_SECONDS:
        with suppress(TooLarge):
            return _steps(law)
    if near := best.enclosed(law.family, law.train, law.method, Budget(_OTHER_SECONDS)):
        return _steps(near)
    return _bisected(law, is_log)


def _bisected(law: FormulaLaw, is_log: bool) -> list[Step]:
    """Q never rises, so its exact values at two thresholds enclose it between them.

    The interval over which it falls most in the picture is halved, while the time lasts.
    """
    step = unit(law)
    Q: Callable[[int], Exact] = cache(lambda i: exact(law.overfitting(i * step)))

    def height(i: int) -> float:
        share = Q(i) / (Q(0) or 1)
        return log(max(share, FAINT_LOG)) if is_log else float(share)

    def interval(start: int, end: int) -> tuple[float, int, int]:
        return (height(end) - height(start) if end > start + 1 else 0), start, end

    affordable = int(_OTHER_SECONDS / law.question_seconds)
    count = min(max(affordable, _FEWEST_THRESHOLDS), _MOST_THRESHOLDS)
    heap = [interval(0, int(1 / step))]
    for _ in progress.track(range(count), "evaluating Q", count):
        if not heap[0][0]:
            break
        _, start, end = heappop(heap)
        heappush(heap, interval(start, middle := (start + end) // 2))
        heappush(heap, interval(middle, end))
    steps = (Step(i * step, j * step, Q(j), Q(j if j == i + 1 else i)) for _, i, j in heap)
    return [Step(-2, 0, Q(0), Q(0)), *sorted(steps)]
