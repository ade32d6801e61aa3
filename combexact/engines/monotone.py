"""Complete cross-validation of the choice among all monotone rules."""

from combexact.engines.select import law
from combexact.exact.rational import Rational
from combexact.model.law import train_size
from combexact.model.ordered import OrderedSample


def monotone_ccv(sample: OrderedSample, train: int, method: str = "pessimistic") -> Rational:
    """The exact CCV of a method that chooses among all monotone rules on the sample."""
    l = train_size(train, sample.objects)
    return law(sample.error_matrix(), train=l, method=method).ccv()
