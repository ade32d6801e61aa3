"""The one place that picks an engine."""

import sys
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from math import inf
from typing import Any, Literal, get_args, overload

from combexact import progress
from combexact.budget import Deadline
from combexact.engines import closed_form, reference
from combexact.engines.budget import (
    Budget,
    Clock,
    Cost,
    OutOfReach,
    read_budget,
    reason_of,
    seconds_for,
)
from combexact.engines.contest import contest
from combexact.engines.job import Job
from combexact.engines.sample import SAMPLES, SEED, EstimatedLaw
from combexact.errors import InputError, NotApplicable, TooLarge, unknown
from combexact.exact.counts import C
from combexact.exact.rational import NumberLike, integer
from combexact.model.enclosed import WIDTH, EnclosedLaw, allowed_distance, read_width
from combexact.model.family import Family, as_matrix
from combexact.model.law import CountedLaw, Counts, Law, train_size
from combexact.model.matrix import ErrorMatrix
from combexact.model.sample import Sample
from combexact.theory.methods import METHODS, Method, Split, method_named

ExactEngine = Literal["auto", "reference", "enumerate", "formula", "blocks", "chain", "pair"]
ENGINES = (*get_args(ExactEngine), "enclose", "sample")
AnyLaw = Law | EnclosedLaw | EstimatedLaw

# Forecast seconds. Below the first, the reference engine is done before Numba has loaded. Below
# the second, a trial of `blocks` cannot save much.
_TINY = 0.5
_QUICK = 0.15
_NUMBA_LOADING = 0.7
# One of many cases repays a call of the kernel from the first, and loading it from the second.
_KERNEL_CALL, _KERNEL_LOADING = 0.0005, 0.03
# A family's matrix that is not built in the first of these seconds is guessed to take the second.
_BUILDING_TRIAL, _SLOW_BUILDING = 1, 10


@overload
def law(
    source: Any,
    train: object,
    method: Any = ...,
    engine: ExactEngine = ...,
    *,
    budget: Budget | None = ...,
    executor: Executor | None = ...,
    learner: Any = ...,
) -> Law: ...


@overload
def law(
    source: Any,
    train: object,
    method: str = ...,
    *,
    engine: Literal["sample"],
    budget: Budget | None = ...,
    executor: Executor | None = ...,
    samples: int = ...,
    seed: int = ...,
) -> EstimatedLaw: ...


@overload
def law(
    source: Any,
    train: object,
    method: str = ...,
    *,
    engine: Literal["enclose"],
    budget: Budget | None = ...,
    executor: Executor | None = ...,
    width: NumberLike = ...,
) -> EnclosedLaw: ...


@overload
def law(
    source: Any,
    train: object,
    method: Any = ...,
    engine: str = ...,
    *,
    budget: Budget | None = ...,
    executor: Executor | None = ...,
    samples: int = ...,
    seed: int = ...,
    width: NumberLike = ...,
    learner: Any = ...,
) -> AnyLaw: ...


def law(
    source: Any,
    train: object,
    method: Any = "pessimistic",
    engine: str = "auto",
    *,
    budget: Budget | None = None,
    executor: Executor | None = None,
    samples: int = SAMPLES,
    seed: int = SEED,
    width: NumberLike = WIDTH,
    learner: Any = None,
) -> AnyLaw:
    """The law of a matrix, a family or a labelled sample, over all splits with this train size.

    `auto` takes the cheapest exact engine, which the result's `engine` names, or raises `TooLarge`
    if none fits the budget. `enclose` gives guaranteed bounds at most `width` apart, and `sample`
    an estimate from `samples` random splits. The fast engines run on all cores, or on the
    `executor`. For a `Sample`, the method is a learner.

    >>> found = law([[0, 1], [0, 1], [1, 0], [0, 0]], train=2, engine="reference")
    >>> found.overfitting("1/2"), found.engine
    (2/3, 'reference')
    """
    if engine not in ENGINES:
        raise unknown("engine", str(engine), ENGINES)
    if not isinstance(executor, Executor | None):
        raise InputError(f"executor must be a concurrent.futures.Executor; got {executor!r}")
    clock = Clock(read_budget(budget))
    if isinstance(source, Sample) or learner is not None:
        return _learned(source, train, method, learner, engine, clock.budget)
    if not isinstance(method, str):
        names = ", ".join(METHODS)
        raise InputError(f"a learner needs a Sample(X, y); a matrix's method is one of {names}")
    method_named(method)
    if not isinstance(source, ErrorMatrix | Family):
        source = ErrorMatrix(source)
    l = train_size(train, source.objects)
    case = _Case(source, l, method, clock, executor)
    if engine == "sample":
        from combexact.engines.drawing import hits

        samples, seed = integer(samples, "samples"), integer(seed, "the seed")
        job = case.job(engine)
        return EstimatedLaw(as_matrix(source), l, method, seed, hits(job, samples, seed))
    if engine == "enclose":
        from combexact.engines.enclosing.engine import weights

        widest, job = read_width(width), case.job(engine)
        allowance = allowed_distance(matrix := as_matrix(source), l, widest)
        found = weights(job, allowance, lambda job: _cheapest(job)[1])
        return EnclosedLaw(matrix, l, method, widest, found)
    try:
        return _best_exact(case) if engine == "auto" else case.law(engine)
    except OutOfReach as refusal:
        raise OutOfReach(refusal.reason, refusal.offers, case.encloses) from None


@dataclass(frozen=True)
class _Case:
    source: ErrorMatrix | Family
    l: int
    method: str
    clock: Clock
    executor: Executor | None

    def job(self, engine: str, why: str = "") -> Job:
        """`why` says why a family's matrix is needed, should it be too large."""
        try:
            with self.clock.holding("it cannot be built"):
                matrix = as_matrix(self.source)
        except TooLarge as refusal:
            why = why or f"the {engine} engine needs the matrix"
            raise TooLarge(f"{why}, and {refusal}") from None
        return Job(contest(matrix, self.l, self.method), self.l, self.clock, self.executor)

    def by_formula(self, counting: closed_form.Forecast | None = None) -> Law:
        budget = self.clock.budget
        by_matrix = partial(law, budget=budget)
        return closed_form.law(self.source, self.l, self.method, by_matrix, budget, counting)

    def law(self, engine: str, why: str = "") -> Law:
        """From this exact engine. Here `auto` chooses among those that count."""
        if engine == "formula":
            return self.by_formula()
        job, matrix = self.job(engine, why), as_matrix(self.source)
        seconds = _reference_seconds(matrix, self.l)
        if engine == "auto" and seconds < min(_TINY, self.clock.budget.seconds):
            engine = "reference"
        if engine == "reference":
            job.require(engine, Cost(seconds, 0))
            counts = _by_definition(matrix, self.l, method_named(self.method), self.clock)
        elif engine == "auto":
            engine, counts = _cheapest(job)
        else:
            counts = _compiled(job, engine)
        return CountedLaw(matrix, self.l, self.method, engine, counts)

    def counting_seconds(self) -> float:
        """The forecast of the cheapest engine that counts, or infinity if none fits."""
        try:
            with Deadline(_BUILDING_TRIAL) as trial:
                matrix = as_matrix(self.source)
        except TooLarge:
            return inf
        if trial.remaining < 0:
            return _SLOW_BUILDING
        if (seconds := _reference_seconds(matrix, self.l)) < _TINY:
            return seconds
        from combexact.engines.blocks import engine as blocks

        job = self.job("auto")
        known, _ = _affordable(job)
        seconds = min(known.values(), default=inf)
        if seconds > _QUICK:
            seconds = min(seconds, blocks.forecast(job, seconds))
        return min(seconds + _NUMBA_LOADING, known.get("pair", inf))

    def encloses(self) -> bool:
        """Whether `enclose` is forecast to fit, as it is when nothing else is asked of it."""
        from combexact.engines.enclosing.engine import fits

        job = replace(self.job("enclose"), clock=Clock(Budget()), executor=None)
        return fits(job, allowed_distance(as_matrix(self.source), self.l, read_width(WIDTH)))


def _best_exact(case: _Case) -> Law:
    """The formula, unless counting is forecast to be quicker and is not refused after all."""
    counting = cache(case.counting_seconds)
    try:
        return case.by_formula(counting)
    except (NotApplicable, OutOfReach) as refusal:
        why = reason_of(refusal)
    try:
        return case.law("auto", why)
    except TooLarge:
        if counting.cache_info().currsize and counting() < inf:
            with suppress(NotApplicable, OutOfReach):
                return case.by_formula()
        raise


def enumerated_counts(matrix: ErrorMatrix, l: int, method: str) -> Counts:
    """The counts from a visit to every split, with no closed form, for one of many small cases."""
    is_loaded = "combexact.engines.kernels.splits" in sys.modules
    if _reference_seconds(matrix, l) > (_KERNEL_CALL if is_loaded else _KERNEL_LOADING):
        return _compiled(Job(contest(matrix, l, method), l, Clock(Budget())), "enumerate")
    return reference.count(matrix, l, method_named(method))


def _learned(
    source: Any, train: object, method: Any, learner: Any, engine: str, budget: Budget
) -> Law:
    from combexact.engines import learners

    if not isinstance(source, Sample):
        raise InputError(f"a learner needs a Sample(X, y); got {type(source).__name__}")
    if learner is not None and method != "pessimistic":
        raise InputError("give a sample either a method or a learner, not both")
    if engine not in ("auto", "reference", "enumerate"):
        raise NotApplicable(f"the {engine} engine needs an error matrix, not a labelled sample")
    l = train_size(train, source.objects)
    return learners.law(source, l, method if learner is None else learner, budget)


def _reference_seconds(matrix: ErrorMatrix, l: int) -> float:
    nanoseconds = (
        2000 + 20 * l + matrix.algorithms * 100 + 15 * sum(min(n, l) for n in matrix.errors)
    )
    return seconds_for(C(matrix.objects, l), nanoseconds / 10**9)


def _by_definition(matrix: ErrorMatrix, l: int, method: Method, clock: Clock) -> Counts:
    """The reference engine, with progress and an eye on the clock."""
    with progress.task("enumerating splits", int(C(matrix.objects, l))) as advance:

        def pick(split: Split) -> list[int]:
            advance(1)
            clock.check()
            return method.pick(split)

        return reference.count(matrix, l, Method(method.name, pick))


def _compiled(job: Job, engine: str) -> Counts:
    from combexact.engines import chain, enumeration, pair
    from combexact.engines.blocks import engine as blocks

    if engine == "chain":
        return chain.count(job, chain.recognize(job.contest))
    if engine == "blocks":
        return blocks.count(job)
    return pair.count(job) if engine == "pair" else enumeration.count(job)


def _affordable(job: Job) -> tuple[dict[str, float], list[str]]:
    """Of the engines whose cost follows from the matrix's shape: their seconds, or why not."""
    from combexact.engines import chain, enumeration, pair

    costs, seconds, reasons = {}, {}, []
    with suppress(NotApplicable):
        costs["pair"] = pair.cost(job)
    with suppress(NotApplicable):
        costs["chain"] = chain.cost(job, chain.recognize(job.contest))
    for name, cost in (costs | {"enumerate": enumeration.cost(job)}).items():
        try:
            job.require(name, cost)
            seconds[name] = float(cost.seconds)
        except OutOfReach as refusal:
            reasons.append(refusal.reason)
    return seconds, reasons


def _cheapest(job: Job) -> tuple[str, Counts]:
    """Only a trial tells the cost of `blocks`, so it gets a share of what the others would take."""
    from combexact.engines.blocks import engine as blocks

    seconds, reasons = _affordable(job)
    # Of several that are quick, the first was made for this kind of matrix.
    best = min(seconds, key=lambda name: max(seconds[name], _QUICK), default=None)
    if best is None or seconds[best] > _QUICK:
        try:
            return "blocks", blocks.count(job, seconds[best] / 2 if best else inf)
        except OutOfReach as refusal:
            if best is None:
                reason = "; ".join([refusal.reason, *reasons])
                raise OutOfReach(f"no exact engine fits: {reason}") from None
    return best, _compiled(job, best)
