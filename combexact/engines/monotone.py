"""Complete cross-validation of the choice among all monotone rules."""

from combexact.engines.budget import Budget
from combexact.engines.select import law
from combexact.errors import InputError
from combexact.exact.rational import Rational
from combexact.model.law import train_size
from combexact.model.ordered import OrderedSample
from combexact.theory.methods import method_named


def monotone_ccv(
    sample: OrderedSample, train: int, method: str = "pessimistic", *, budget: Budget | None = None
) -> Rational:
    """The exact CCV of a method that chooses among all monotone rules on the sample.

    >>> monotone_ccv(OrderedSample([1, 2, 3, 4], [0, 0, 1, 1]), train=2)
    7/12
    """
    l = checked_train_size(sample, train)
    method_named(method)
    return law(sample.error_matrix(), l, method, budget=budget).ccv()


def checked_train_size(sample: OrderedSample, train: object) -> int:
    if not isinstance(sample, OrderedSample):
        raise InputError(f"expected an OrderedSample(points, labels); got {type(sample).__name__}")
    return train_size(train, sample.objects)
