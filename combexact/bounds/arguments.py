"""Reading the arguments that the bounds share."""

from typing import Any

from combexact.errors import InputError
from combexact.exact.rational import Exact, NumberLike, exact, short
from combexact.model.family import Family
from combexact.model.law import train_size
from combexact.model.matrix import ErrorMatrix
from combexact.model.sample import Sample


def algorithms_in(source: Any) -> ErrorMatrix | Family:
    """A family as it is, and anything else as an error matrix."""
    if isinstance(source, Sample):
        raise InputError(
            "a sample has no algorithms of its own; take the matrix of a learner's law"
        )
    return source if isinstance(source, ErrorMatrix | Family) else ErrorMatrix(source)


def matrix_of(source: Any) -> ErrorMatrix:
    known = algorithms_in(source)
    return known.matrix() if isinstance(known, Family) else known


def rate(value: NumberLike, name: str) -> Exact:
    number = exact(value)
    if not 0 <= number <= 1:
        raise InputError(f"the bounds need 0 <= {name} <= 1; got {short(number)}")
    return number


def sizes(objects: int, train: object, eps: NumberLike) -> dict[str, Any]:
    """The values of L, l, k and eps, for a formula."""
    l = train_size(train, objects)
    return {"L": objects, "l": l, "k": objects - l, "eps": rate(eps, "eps")}
