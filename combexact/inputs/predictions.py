"""Error matrices from predictions, fitted models and threshold rules."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from copy import deepcopy
from operator import eq
from typing import Any

from combexact.errors import InputError
from combexact.exact.rational import Exact, NumberLike
from combexact.inputs.cells import is_bit, meaning
from combexact.inputs.guards import miscoded, mistyped
from combexact.model.matrix import ErrorMatrix, check_cells
from combexact.model.order import mask_of
from combexact.model.points import (
    binary_labels,
    check_paired,
    feature_columns,
    listed,
    rows_of,
    squeezed,
)
from combexact.model.roles import is_no_model, marks_right_answers
from combexact.model.sample import Sample

Classes = Iterable[Hashable] | None


def from_predictions(
    predictions: Any, labels: Any, tolerance: NumberLike | None = None, *, classes: Classes = None
) -> ErrorMatrix:
    """The errors in a table with a row per object, or in a dictionary of each model's predictions.

    A prediction errs when it differs from the label or, if a `tolerance` is given, when
    |label - prediction| >= tolerance. `classes` lists every class, if no object has some of them.

    >>> matrix = from_predictions({"svm": ["a", "b"], "tree": ["b", "b"]}, ["a", "b"])
    >>> matrix.names, matrix.rows()
    (('svm', 'tree'), [[0, 1], [0, 0]])
    """
    classes = None if classes is None else list(classes)
    truth = listed(labels, "the labels")
    sample = Sample(range(len(truth)), truth, tolerance)
    if isinstance(predictions, Mapping):
        for column in predictions.values():
            check_paired(column, labels)
        columns = [(name, listed(x, f"{name}: the predictions")) for name, x in predictions.items()]
    else:
        check_paired(predictions, labels)
        columns = _columns(predictions, sample.objects)
    for name, column in columns:
        _check_role(str(name), squeezed(column), sample.labels)
    return _matrix(sample, [(name, column, classes) for name, column in columns])


def _check_role(name: str, column: list[object], labels: Sequence[object]) -> None:
    meanings, expected = ((meaning(str(x)) for x in values) for values in (column, labels))
    marks = marks_right_answers(name) and all(is_bit(str(x)) for x in column)
    if marks or is_no_model(name, repeats_labels=all(map(eq, meanings, expected))):
        raise InputError(f"the column {name!r} does not seem to be a model; drop or rename it")


def _columns(predictions: Any, objects: int) -> list[tuple[object, list[object]]]:
    """Each model's name and predictions, from a table with a row per object."""
    rows = rows_of(predictions, "row", "predictions")
    if len(rows) != objects:
        raise InputError(
            f"got {len(rows)} rows of predictions for {objects} labels; give a row per "
            "object, or a dictionary from each model's name to its predictions"
        )
    names = getattr(predictions, "columns", [f"a{a}" for a in range(len(rows[0]))])
    if getattr(predictions, "ndim", None) == 1 and getattr(predictions, "name", None) is not None:
        names = [predictions.name]
    return list(zip(names, map(list, zip(*rows, strict=True)), strict=True))


def from_models(
    models: Any, X: Any, y: Any, tolerance: NumberLike | None = None, *, classes: Classes = None
) -> ErrorMatrix:
    """The errors of fitted models, in a list or a dictionary by name, on held-out objects.

    A model is anything with a `predict` method, such as a scikit-learn estimator.
    """
    check_paired(X, y)
    classes = None if classes is None else list(classes)
    sample = Sample(X, y, tolerance)
    if isinstance(models, Mapping):
        named = list(models.items())
    else:
        single = hasattr(models, "predict")
        named = [_named(model) for model in ([models] if single else listed(models, "the models"))]
    columns = [
        (
            name,
            _predict(name, model, sample.X),
            _own_classes(model, sample) if classes is None else classes,
        )
        for name, model in named
    ]
    return _matrix(sample, columns)


def from_thresholds(feature: object, labels: object, decreasing: bool = False) -> ErrorMatrix:
    """The errors of every rule "class 1 from this value up", or down if `decreasing`.

    The rules run from the one that always says 1 to the one that never does.

    >>> matrix = from_thresholds([2, 1, 2], [1, 0, 0])
    >>> matrix.names, matrix.errors
    (('x >= 1', 'x >= 2', 'x > 2'), (2, 1, 1))
    """
    check_paired(feature, labels)
    y, (values, *others) = binary_labels(labels), feature_columns(feature)
    if others:
        raise InputError(f"threshold rules take one feature; got {len(others) + 1}")
    if len(values) != len(y):
        raise InputError(f"got {len(values)} values and {len(y)} labels")
    check_cells(len(y), len(set(values)) + 1)
    ties: dict[Exact | float, int] = defaultdict(int)
    for i, value in enumerate(values):
        ties[value] |= 1 << i
    thresholds = sorted(ties, reverse=decreasing)
    masks = [mask_of(label == 0 for label in y)]
    for threshold in thresholds:
        masks.append(masks[-1] ^ ties[threshold])
    name = getattr(feature, "columns", [getattr(feature, "name", None)])[0]
    rule = f"{'x' if name is None else name} {'<' if decreasing else '>'}"
    names = [*(f"{rule}= {threshold}" for threshold in thresholds), f"{rule} {thresholds[-1]}"]
    return ErrorMatrix.from_masks(len(y), masks, names)


def _named(model: Any) -> tuple[object, Any]:
    """A pair (name, model), as scikit-learn's ensembles take, stays as it is."""
    if isinstance(model, tuple) and len(model) == 2:
        return model
    text = " ".join(repr(model).split())
    return type(model).__name__ if text.startswith("<") else text, model


def _predict(name: object, model: Any, X: Any) -> Any:
    if not hasattr(model, "predict"):
        raise InputError(f"the model {name} has no predict method")
    try:
        # A copy, since a model may scale its input in place.
        return model.predict(deepcopy(X))
    except ValueError as error:
        raise InputError(f"the model {name} cannot predict: {error}") from error


def _own_classes(model: object, sample: Sample) -> Classes:
    """A scikit-learn classifier knows its classes, which are the labels' if it has them all."""
    classes = list(getattr(model, "classes_", ()))
    return classes if all(label in classes for label in set(sample.labels)) else None


def _matrix(sample: Sample, columns: list[tuple[object, Any, Classes]]) -> ErrorMatrix:
    if not columns:
        raise InputError("an error matrix needs at least one algorithm")
    check_cells(sample.objects, len(columns))
    masks = []
    for name, column, classes in columns:
        try:
            predictions = squeezed(listed(column, "the predictions"))
            masks.append(mask_of(sample.errors(predictions)))
            if sample.tolerance is None:
                _check_coding(sample.labels, predictions, None if classes is None else set(classes))
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
    return ErrorMatrix.from_masks(sample.objects, masks, [name for name, _, _ in columns])


def _check_coding(
    labels: Sequence[Hashable], predictions: Sequence[Hashable], classes: set[Hashable] | None
) -> None:
    for role, values, fault in (
        ("label", labels, mistyped(labels, classes, "classes=")),
        ("prediction", predictions, miscoded(labels, predictions, classes, "classes=")),
    ):
        if fault:
            place, cause = fault
            raise InputError(f"the {role} for object {place} is {values[place]!r}; {cause}")
