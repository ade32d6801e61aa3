"""The one place that picks an engine."""

from concurrent.futures import Executor
from typing import Any, Literal, overload

from combexact.engines import reference
from combexact.engines.budget import Budget, OutOfReach
from combexact.engines.sample import SAMPLES, SEED, EstimatedLaw
from combexact.errors import InputError, NotApplicable, unknown
from combexact.exact.counts import C
from combexact.model.law import CountedLaw, Counts, Law, train_size
from combexact.model.matrix import ErrorMatrix
from combexact.model.methods import method_named

ExactEngine = Literal["auto", "reference", "enumerate", "formula", "blocks", "chain"]
ENGINES = ("auto", "reference", "enumerate", "formula", "blocks", "chain", "sample")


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
    method: Any = ...,
    engine: str = ...,
    *,
    budget: Budget | None = ...,
    executor: Executor | None = ...,
    samples: int = ...,
    seed: int = ...,
    learner: Any = ...,
) -> Law | EstimatedLaw: ...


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
    learner: Any = None,
) -> Law | EstimatedLaw:
    """The law of a matrix, a family or a labelled sample, over all splits with this train size."""
    if engine not in ENGINES:
        raise unknown("engine", str(engine), ENGINES)
    budget = budget or Budget()
    if learner is not None or not isinstance(method, str):
        from combexact.engines import learners

        l = train_size(train, source.objects)
        return learners.law(source, l, method if learner is None else learner, budget)
    method_named(method)
    if not hasattr(source, "algorithms"):
        source = ErrorMatrix(source)
    l = train_size(train, source.objects)
    if engine in ("auto", "formula"):
        try:
            from combexact.engines import closed_form

            return closed_form.law(source, l, method)
        except (NotApplicable, ImportError):
            if engine == "formula":
                raise
    matrix = source if isinstance(source, ErrorMatrix) else source.matrix()
    if engine == "sample":
        raise InputError("the sample engine is not ready")
    if C(matrix.objects, l) > 10**7:
        raise OutOfReach(f"no exact engine fits the budget of {budget}")
    return CountedLaw(matrix, l, method, "reference", enumerated_counts(matrix, l, method))


def enumerated_counts(matrix: ErrorMatrix, l: int, method: str) -> Counts:
    """The counts from a visit to every split, with no closed form."""
    return reference.count(matrix, l, method_named(method))
