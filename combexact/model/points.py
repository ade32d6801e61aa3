"""Features and 0/1 labels as Python users pass them: lists, arrays, series or data frames."""

import math
from collections.abc import Iterable, Mapping, Set, Sized
from numbers import Integral, Rational, Real
from typing import Any

from combexact.errors import InputError
from combexact.exact.rational import Exact, exact


def datum(value: object) -> Exact:
    """A number in users' data. A float means the decimal that it prints as.

    >>> print(datum(1.150561), datum(0.1 + 0.2))
    1150561/1000000 7500000000000001/25000000000000000
    """
    is_float = isinstance(value, Real) and not isinstance(value, Rational) and math.isfinite(value)
    return exact(str(value) if is_float else value)


def widened(array: Any) -> Any:
    """The NumPy array or scalar, with narrow floats as the doubles that print the same."""
    if array.dtype.kind == "f" and array.dtype.itemsize < 8:
        return array.astype(str).astype(float)
    return array


def listed(values: Any, what: str) -> list[Any]:
    """A list of plain Python values, or of rows of them."""
    if not isinstance(values, str | bytes | Mapping | Set):
        if hasattr(values, "iter_columns") or hasattr(values, "itertuples"):
            # Unlike an array, this keeps each column's own type.
            return list(zip(*(listed(column, what) for column in _columns(values)), strict=True))
        if hasattr(values, "__array__") and (array := values.__array__()).dtype.kind == "f":
            values = widened(array)
        plain = values.tolist() if hasattr(values, "tolist") else values
        if isinstance(plain, Iterable):
            return list(plain)
    raise InputError(f"{what} must be a list or an array; got {type(values).__name__}")


def squeezed(values: list[Any]) -> list[Any]:
    """The values, out of their rows if these make a column of shape (n, 1)."""
    is_row = (isinstance(x, list | tuple) or getattr(x, "ndim", 0) == 1 for x in values)
    return [x[0] for x in values] if all(is_row) and all(len(x) == 1 for x in values) else values


def _columns(frame: Any) -> Iterable[Any]:
    """Those of a pandas or Polars data frame."""
    if hasattr(frame, "itertuples"):
        return [column for _, column in frame.items()]
    return list(frame.iter_columns())


def rows_of(table: object, row: str, cells: str) -> list[list[Any]]:
    """Rows of one length, for each of which a single value may stand. The words are for errors."""
    rows = [
        listed(x, f"{row} {i}") if isinstance(x, Sized) and not isinstance(x, str | bytes) else [x]
        for i, x in enumerate(listed(table, f"the {row}s"))
    ]
    for i, own in enumerate(rows):
        if len(own) != len(rows[0]):
            raise InputError(f"{row} {i} has {len(own)} {cells}, but {row} 0 has {len(rows[0])}")
    return rows


def binary_labels(labels: object) -> tuple[int, ...]:
    """The labels, each of which must equal 0 or 1."""
    values = squeezed(listed(labels, "the labels"))
    for i, label in enumerate(values):
        if label.__hash__ is None or label not in {0, 1}:
            raise InputError(f"the label of object {i} is {label!r}; labels must be 0 or 1")
    return tuple(map(int, values))


def feature_columns(points: object) -> list[list[Any]]:
    """Each feature's values on all the objects, from a row or a single number per object.

    The values are only ever compared, so floats stay floats unless they meet other fractions.
    """
    rows = rows_of(points, "point", "features")
    if not any(rows):
        raise InputError("the points need at least one object and one feature")
    return [_comparable(column, j) for j, column in enumerate(zip(*rows, strict=True))]


def _comparable(column: Iterable[Any], j: int) -> list[Any]:
    values = [_number(value, i, j) for i, value in enumerate(column)]
    if all(isinstance(value, int | float) for value in values):
        return values
    return [value if abs(value) == math.inf else datum(value) for value in values]


def _number(value: Any, i: int, j: int) -> Any:
    value = widened(value.__array__()).item() if hasattr(value, "item") else value
    if isinstance(value, Integral) or (isinstance(value, float) and not math.isnan(value)):
        return value
    try:
        return datum(value)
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
