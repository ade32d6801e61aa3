"""Features and 0/1 labels as Python users pass them: lists, arrays, series or data frames."""

import math
from collections.abc import Iterable, Mapping, Set, Sized
from numbers import Integral
from typing import Any

from combexact.errors import InputError
from combexact.exact.rational import exact


def listed(values: Any, what: str) -> list[Any]:
    """A list of plain Python values, or of rows of them."""
    if not isinstance(values, str | bytes | Mapping | Set):
        if hasattr(values, "itertuples"):
            # Unlike an array, this keeps large integers exact beside a column of floats.
            return list(values.itertuples(index=False, name=None))
        plain = values.tolist() if hasattr(values, "tolist") else values
        if isinstance(plain, Iterable):
            return list(plain)
    raise InputError(f"{what} must be a list or an array; got {type(values).__name__}")


def binary_labels(labels: Any) -> tuple[int, ...]:
    """The labels, each of which must equal 0 or 1."""
    values = listed(labels, "the labels")
    for i, label in enumerate(values):
        if label.__hash__ is None or label not in {0, 1}:
            raise InputError(f"the label of object {i} is {label!r}; labels must be 0 or 1")
    return tuple(map(int, values))


def feature_columns(points: Any) -> list[list[Any]]:
    """Each feature's values on all the objects, from a row or a single number per object.

    The values are only ever compared, so a float stands for exactly itself.
    """
    rows = [
        listed(point, f"point {i}")
        if isinstance(point, Sized) and not isinstance(point, str)
        else [point]
        for i, point in enumerate(listed(points, "the points"))
    ]
    if not any(rows):
        raise InputError("the points need at least one object and one feature")
    for i, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise InputError(f"point {i} has {len(row)} features, but point 0 has {len(rows[0])}")
    return [
        [_number(value, i, j) for i, value in enumerate(column)]
        for j, column in enumerate(zip(*rows, strict=True))
    ]


def _number(value: Any, i: int, j: int) -> Any:
    value = value.item() if hasattr(value, "item") else value
    if isinstance(value, Integral) or (isinstance(value, float) and not math.isnan(value)):
        return value
    try:
        return exact(value)
    except InputError:
        raise InputError(f"feature {j} of object {i} is {value!r}, which is not a number") from None


def check_paired(values: Any, labels: Any) -> None:
    """Objects pair with labels by position, so refuse pandas objects that were sorted apart."""
    if hasattr(values, "iloc") and hasattr(labels, "iloc"):
        ours, theirs = list(values.index), list(labels.index)
        if ours != theirs and set(ours) == set(theirs):
            raise InputError(
                "the labels have the same index as the objects, in another order; "
                "align them with .loc, or pass .to_numpy() to pair them by position"
            )
