"""A labelled sample, and the error indicator that says when a prediction is wrong."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from numbers import Number
from typing import Any

from combexact.errors import InputError
from combexact.exact.rational import Exact, NumberLike, Rational, exact, rational
from combexact.model.points import check_paired, datum, squeezed

# Takes an object and gives its label.
Predictor = Callable[[Any], Any]
_Reader = Callable[[object], Exact]


class Sample:
    """Objects `X` with labels `y`, each a list, an array or a pandas object, paired by position.

    A prediction errs when it differs from the label or, if a `tolerance` is given, when
    |label - prediction| >= tolerance.

    >>> Sample([[0], [1], [2]], ["cat", "dog", "dog"]).errors(["cat", "cat", "dog"])
    [False, True, False]
    >>> Sample([[0], [1]], [0.3, 0.3], tolerance=0.2).errors([0.1, 0.15])
    [True, False]
    """

    def __init__(self, X: Any, y: Any, tolerance: NumberLike | None = None) -> None:
        check_paired(X, y)
        self.X, self.y = _indexable(X, "X"), _indexable(y, "y")
        self.tolerance: Rational | None = None if tolerance is None else rational(tolerance)
        if self.tolerance is not None and self.tolerance <= 0:
            raise InputError(f"the tolerance must be above 0; got {self.tolerance}")
        self.objects: int = self.X.shape[0] if hasattr(self.X, "shape") else len(self.X)
        if self.objects < 2:
            raise InputError(f"a sample needs at least 2 objects to split; got {self.objects}")
        self.labels = self._read(self.y, "label")

    def subset(self, objects: Sequence[int]) -> tuple[Any, Any]:
        """These objects and their labels, in new containers of the kinds that were given."""
        return _take(self.X, objects), _take(self.y, objects)

    def errors(self, predictions: Iterable[Any], number: _Reader = datum) -> list[bool]:
        """For a prediction on each object, whether it is wrong. `number` reads a numeric one."""
        pairs = list(zip(self.labels, self._read(predictions, "prediction", number), strict=True))
        if self.tolerance is not None:
            tolerance = exact(self.tolerance)
            return [abs(label - guess) >= tolerance for label, guess in pairs]
        if len({isinstance(label, str) for label in self.labels}) == 1:
            for i, (label, guess) in enumerate(pairs):
                if isinstance(label, str) != isinstance(guess, str):
                    raise InputError(
                        f"the prediction for object {i} is {guess!r} and its label is {label!r}; "
                        "only one is text, so they could never agree"
                    )
        return [bool(label != guess) for label, guess in pairs]

    def _read(self, values: Any, role: str, number: _Reader = datum) -> tuple[Any, ...]:
        cells = squeezed(list(values.__array__() if hasattr(values, "__array__") else values))
        if len(cells) != self.objects:
            raise InputError(f"got {len(cells)} {role}s for {self.objects} objects")
        read = _class_label if self.tolerance is None else number
        for i, cell in enumerate(cells):
            try:
                cells[i] = read(cell)
            except InputError as error:
                raise InputError(f"the {role} for object {i}: {error}") from None
        return tuple(cells)

    def __repr__(self) -> str:
        if self.tolerance is None:
            return f"<Sample: {self.objects} objects, {len(set(self.labels))} classes>"
        return f"<Sample: {self.objects} objects, tolerance {self.tolerance}>"


def _indexable(values: Any, name: str) -> Any:
    if getattr(values, "shape", ()):
        return values.tocsr() if hasattr(values, "tocsr") else values
    if isinstance(values, str | Mapping | Set) or not isinstance(values, Iterable):
        raise InputError(
            f"{name} needs an entry for each object, in a list or an array; "
            f"got {type(values).__name__}"
        )
    return list(values)


def _take(values: Any, objects: Sequence[int]) -> Any:
    if isinstance(values, list):
        return [values[i] for i in objects]
    return getattr(values, "iloc", values)[list(objects)]


def _class_label(value: Any) -> Any:
    if value.__hash__ is None:
        raise InputError(f"expected a single label, got {value!r}")
    # NaN differs from itself, and pandas' NA does not know whether it does.
    if value is None or str(value == value) != "True":
        raise InputError(f"it is missing ({value})")
    if isinstance(value, Number) and value % 1:  # type: ignore[operator]
        raise InputError(f"{value} is no class label; for regression, give the sample a tolerance")
    return value
