"""The law of any learning method: train it on every split of a labelled sample."""

import pickle
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from itertools import combinations
from time import monotonic
from typing import Any

import numpy as np
from gmpy2 import mpq

from combexact import extras, progress
from combexact.engines.budget import Budget, Clock, size_text
from combexact.errors import InputError, TooLarge
from combexact.exact.counts import C
from combexact.exact.rational import Rational, integer, result, short, unrounded
from combexact.model.law import CountedLaw, train_size
from combexact.model.matrix import ErrorMatrix
from combexact.model.order import mask_of
from combexact.model.sample import Sample

# Takes the indices of the train objects and gives a prediction for every object.
Trainer = Callable[[Sequence[int]], Iterable[Any]]

# No learner predicts more objects than this in a second.
_FASTEST_PREDICTIONS = 2_000_000
_TRIAL_SECONDS = 1
_BYTES_PER_OUTCOME = 800
# About this many splits are trained on twice, to see that the learner repeats itself.
_REPEATED_SPLITS = 100


def law(sample: Sample, l: int, learner: Any, budget: Budget) -> CountedLaw:
    """The law whose algorithms are the different error vectors, in the order that they occur.

    A learner is a scikit-learn estimator, or a function of the train objects and their labels that
    returns a predictor: a function of one object, or a model whose `predict` takes them all.
    """
    trainer = _trainer(sample, learner)
    columns: dict[int, int] = {}
    counts: Counter[tuple[int, int]] = Counter()
    stride, generators = int(C(sample.objects, l)) // _REPEATED_SPLITS + 1, _global_generators()
    for number, train in enumerate(_train_sets(sample.objects, l, budget), start=1):
        errors = _errors(sample, trainer, train)
        if number % stride == 0:
            _check_repeats(sample, trainer, train, errors)
            # A learner that draws from a global generator is checked on every split.
            stride = stride if _global_generators() == generators else 1
        mask = mask_of(errors)
        counts[columns.setdefault(mask, len(columns)), sum(errors[i] for i in train)] += 1
        if len(counts) * (_BYTES_PER_OUTCOME + sample.objects // 8) > budget.memory:
            raise TooLarge(f"the error vectors do not fit in {size_text(budget.memory)}")
    matrix = ErrorMatrix.from_masks(sample.objects, columns)
    name = getattr(learner, "__name__", type(learner).__name__)
    return CountedLaw(matrix, l, name, "reference", counts)


def holdout_error(sample: Sample, train: Iterable[int], method: Any) -> Rational:
    """The learner's error rate on the other objects, after training on those with these indices.

    >>> def first_label(X, y):
    ...     return lambda x: y[0]
    >>> holdout_error(Sample([1, 2, 3, 4], [0, 0, 1, 1]), train=[0], method=first_label)
    2/3
    """
    trainer = _trainer(sample, method)
    if isinstance(train, str) or not isinstance(train, Iterable):
        raise InputError(f"train lists the indices of the train objects, as in [0, 2]; got {train}")
    objects = sorted(integer(i, "the index of a train object") for i in train)
    for i, times in Counter(objects).items():
        if not 0 <= i < sample.objects:
            raise InputError(f"there is no object {i}; indices run from 0 to {sample.objects - 1}")
        if times > 1:
            raise InputError(f"object {i} is in the train set {times} times")
    k = sample.objects - train_size(len(objects), sample.objects)
    errors = _errors(sample, trainer, objects)
    _check_repeats(sample, trainer, objects, errors)
    return result(mpq(sum(errors) - sum(errors[i] for i in objects), k))


def _train_sets(L: int, l: int, budget: Budget) -> Iterator[tuple[int, ...]]:
    """Every train set, unless the pace so far shows that the budget cannot cover them."""
    splits, clock = int(C(L, l)), Clock(budget)
    refusal = TooLarge(
        f"training on all {short(splits)} splits would take more than {budget.seconds:g} s; "
        "take fewer objects or a train size nearer to 1 or L, or raise the budget"
    )
    if splits * L > budget.seconds * _FASTEST_PREDICTIONS:
        raise refusal
    train_sets = progress.track(combinations(range(L), l), "training on every split", splits)
    # The first split also pays for imports, so it does not set the pace.
    yield next(train_sets)
    started = monotonic()
    for timed, train in enumerate(train_sets):
        spent = monotonic() - started
        needed = spent / timed * (splits - 1 - timed) if timed and spent > _TRIAL_SECONDS else 0
        # Half, so that a slow start does not stop a count that would fit.
        if needed / 2 > clock.remaining:
            raise refusal
        yield train


def _errors(sample: Sample, trainer: Trainer, train: Sequence[int]) -> list[bool]:
    try:
        return sample.errors(trainer(train), unrounded)
    except (TooLarge, MemoryError):
        raise
    except Exception as error:
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"the learner failed with {_shown(train)}: {cause}") from error


def _check_repeats(
    sample: Sample, trainer: Trainer, train: Sequence[int], errors: list[bool]
) -> None:
    if _errors(sample, trainer, train) != errors:
        raise InputError(
            f"the learner does not repeat: trained twice on the {_shown(train)}, it made different "
            "errors, so it has no exact law; fix its seeds, as with random_state=0"
        )


def _global_generators() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))


def _shown(train: Sequence[int]) -> str:
    return f"train objects {', '.join(map(str, train[:20]))}" + ", …" * (len(train) > 20)


def _trainer(sample: Sample, learner: Any) -> Trainer:
    if not isinstance(sample, Sample):
        raise InputError(f"a learner needs a Sample(X, y); got {type(sample).__name__}")
    if hasattr(learner, "fit"):
        learner = _estimator_as_function(learner)
    if not callable(learner):
        raise InputError(
            "the method for a sample is a scikit-learn estimator or a function (X, y) -> "
            f"predictor; got {learner!r}"
        )

    def predictions(train: Sequence[int]) -> Iterable[Any]:
        predictor = learner(*sample.subset(train))
        # A copy, since a model may scale its input in place.
        X, _ = sample.subset(range(sample.objects))
        if hasattr(predictor, "predict"):
            return predictor.predict(X)  # type: ignore[no-any-return]
        if not callable(predictor):
            raise InputError(f"it must return a function of one object; got {predictor!r}")
        rows = getattr(X, "iloc", X)
        return [predictor(rows[i]) for i in range(sample.objects)]

    return predictions


def _estimator_as_function(estimator: Any) -> Callable[[Any, Any], Any]:
    clone = extras.require("sklearn.base", "sklearn").clone
    try:
        template = deepcopy(clone(estimator))
    except TypeError as error:
        raise InputError(str(error)) from None
    _fix_seeds(template)

    def fitted(X: Any, y: Any) -> Any:
        model = clone(template)
        model.fit(X, y)
        return model

    return fitted


def _fix_seeds(part: Any) -> None:
    """Set each open seed to 0, also in splitters and in a search's grid of estimators."""
    if hasattr(part, "get_params") and not isinstance(part, type):
        parameters = part.get_params(deep=False)
        if parameters.get("random_state", 0) is None:
            part.set_params(random_state=0)
        _fix_seeds(parameters)
    elif isinstance(part, dict | list | tuple):
        for inner in part.values() if isinstance(part, dict) else part:
            _fix_seeds(inner)
    elif getattr(part, "random_state", 0) is None:
        part.random_state = 0
