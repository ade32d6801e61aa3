"""The one place that picks an engine."""

import sys
from concurrent.futures import Executor
from contextlib import suppress
from functools import partial
from math import inf
from typing import Any, Literal, overload

from combexact import progress
from combexact.engines import closed_form, reference
from combexact.engines.budget import Budget, Clock, OutOfReach, read_budget
from combexact.engines.contest import contest
from combexact.engines.job import Cost, Job, seconds_for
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

ExactEngine = Literal["auto", "reference", "enumerate", "formula", "blocks", "chain"]
ENGINES = ("auto", "reference", "enumerate", "formula", "blocks", "chain", "enclose", "sample")
AnyLaw = Law | EnclosedLaw | EstimatedLaw

# Forecast seconds. Below the first, the reference engine is done before Numba has loaded. Below
# the second, a trial of `blocks` cannot save much.
_TINY = 0.5
_QUICK = 0.5
# One of many cases repays a call of the kernel from the first, and loading it from the second.
_KERNEL_CALL, _KERNEL_LOADING = 0.0005, 0.03
_PAIR_DISTANCE = 100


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
    by_matrix = partial(law, budget=budget)
    if engine == "formula":
        return closed_form.law(source, l, method, by_matrix, clock.budget)
    why_a_matrix = f"the {engine} engine needs the matrix"
    if engine == "auto" and not _is_large_pair(source):
        try:
            if isinstance(source, Family):
                closed_form.require_gain(source, l, method, clock.budget)
            return closed_form.law(source, l, method, by_matrix, clock.budget)
        except NotApplicable as refusal:
            why_a_matrix = str(refusal)
    try:
        with clock.holding("it cannot be built"):
            matrix = as_matrix(source)
    except TooLarge as refusal:
        raise TooLarge(f"{why_a_matrix}, and {refusal}") from None

    if engine == "auto" and _reference_seconds(matrix, l) < min(_TINY, clock.budget.seconds):
        engine = "reference"
    job = Job(contest(matrix, l, method), l, clock, executor)
    if engine == "sample":
        from combexact.engines.drawing import hits

        samples, seed = integer(samples, "samples"), integer(seed, "the seed")
        return EstimatedLaw(matrix, l, method, seed, hits(job, samples, seed))
    if engine == "enclose":
        from combexact.engines.enclosing.engine import weights

        widest = read_width(width)
        found = weights(job, allowed_distance(matrix, l, widest), lambda job: _cheapest(job)[1])
        return EnclosedLaw(matrix, l, method, widest, found)
    if engine == "reference":
        job.require(engine, Cost(_reference_seconds(matrix, l), 0))
        counts = _by_definition(matrix, l, method_named(method), clock)
    elif engine == "auto":
        engine, counts = _cheapest(job)
    else:
        counts = _compiled(job, engine)
    return CountedLaw(matrix, l, method, engine, counts)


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


def _is_large_pair(source: ErrorMatrix | Family) -> bool:
    """The formula lists the law of two columns in quadratically many terms; counting is quicker."""
    if isinstance(source, Family) or source.algorithms != 2:
        return False
    return source.distance(0, 1) > _PAIR_DISTANCE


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
    from combexact.engines import chain, enumeration
    from combexact.engines.blocks import engine as blocks

    if engine == "chain":
        return chain.count(job, chain.recognize(job.contest))
    return enumeration.count(job) if engine == "enumerate" else blocks.count(job)


def _cheapest(job: Job) -> tuple[str, Counts]:
    """Only a trial tells the cost of `blocks`, so it gets a share of what the others would take."""
    from combexact.engines import chain, enumeration
    from combexact.engines.blocks import engine as blocks

    costs, reasons = {"enumerate": enumeration.cost(job)}, []
    with suppress(NotApplicable):
        costs["chain"] = chain.cost(job, chain.recognize(job.contest))
    for name, cost in list(costs.items()):
        try:
            job.require(name, cost)
        except OutOfReach as refusal:
            reasons.append(refusal.reason)
            del costs[name]
    best = min(costs, key=lambda name: costs[name].seconds, default=None)
    # When both are quick, prefer the engine that was made for this kind of matrix.
    if "chain" in costs and costs["chain"].seconds < _QUICK:
        best = "chain"
    if best is None or costs[best].seconds > _QUICK:
        try:
            return "blocks", blocks.count(job, float(costs[best].seconds) / 2 if best else inf)
        except OutOfReach as refusal:
            if best is None:
                reason = "; ".join([refusal.reason, *reasons])
                raise OutOfReach(f"no exact engine fits: {reason}") from None
    return best, _compiled(job, best)
