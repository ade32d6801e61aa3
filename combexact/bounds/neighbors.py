"""The compactness profile, which gives the exact CCV of the nearest-neighbor rule."""

from collections.abc import Iterable, Sequence
from typing import Any

from gmpy2 import mpq

from combexact import progress
from combexact.catalog.statements import statement
from combexact.errors import InputError, NotApplicable
from combexact.exact.rational import Exact, Rational, exact, result
from combexact.formulas.evaluate import evaluate
from combexact.model.law import train_size
from combexact.model.points import datum, listed
from combexact.model.sample import Predictor, Sample
from combexact.syntax.values import vector_entry


def compactness_profile(sample: Sample, metric: str = "euclidean") -> list[Rational]:
    """K(1), …, K(L-1): the share of objects whose j-th nearest neighbor has another label.

    Of two equally near objects, the one with the lower index is nearer. If `metric` is
    "precomputed", row i of the sample's X holds the distances from object i.

    >>> compactness_profile(Sample([0, 1, 2, 4], ["a", "a", "b", "b"]))
    [1/4, 1, 3/4]
    """
    import numpy as np

    from combexact.model.neighbors import neighbor_orders

    _check_classes(sample)
    classes: dict[Any, int] = {}
    labels = np.array([classes.setdefault(label, len(classes)) for label in sample.labels])
    orders = progress.track(neighbor_orders(sample.X, metric), "sorting neighbors", len(labels))
    others = np.zeros(len(labels) - 1, np.int64)
    for order, label in zip(orders, labels, strict=True):
        others += labels[order] != label
    return [result(mpq(count, len(labels))) for count in others.tolist()]


def nearest_neighbor_ccv(sample: Sample, train: int, metric: str = "euclidean") -> Rational:
    """The mean test error rate of the nearest-neighbor rule, with the profile's rule for ties.

    >>> nearest_neighbor_ccv(Sample([0, 1, 2, 4], ["a", "a", "b", "b"]), train=2)
    1/2
    """
    _check_classes(sample)
    L, l = sample.objects, train_size(train, sample.objects)
    profile = [exact(share) for share in compactness_profile(sample, metric)]
    scope = {"L": L, "l": l, "k": L - l, "K": vector_entry("K", range(1, L), profile)}
    return Rational(evaluate(statement("nearest-neighbor-ccv").right_side("CCV").expanded, scope))


def nearest_neighbor_rule(X: Any, y: Sequence[Any]) -> Predictor:
    """The rule as a learner for `law`: by Euclidean distance, and the first among equals.

    It shares no code with the profile, so each checks the other.

    >>> nearest_neighbor_rule([0.1, 0.3], ["a", "b"])(0.2)
    'a'
    """
    points, labels = [_point(x) for x in listed(X, "X")], list(y)

    def predict(x: Any) -> Any:
        own = _point(x)
        squares = [sum((a - b) ** 2 for a, b in zip(own, p, strict=True)) for p in points]
        return labels[squares.index(min(squares))]

    return predict


def _point(x: Any) -> list[Exact]:
    is_row = isinstance(x, Iterable) and not isinstance(x, str)
    return [datum(value) for value in (listed(x, "a point") if is_row else [x])]


def _check_classes(sample: Sample) -> None:
    if not isinstance(sample, Sample):
        raise InputError(f"expected a Sample(X, y); got {type(sample).__name__}")
    if sample.tolerance is not None:
        raise NotApplicable("the compactness profile needs class labels, not a tolerance")
