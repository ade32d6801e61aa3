from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import combexact as cx

FRAME = pd.DataFrame({"svm": [1.0, 0.0, 2.0], "knn": [1, 1, 1]})
LABELS = [1, 1, 2]


def test_every_kind_of_table():
    for table in (FRAME, FRAME.to_numpy(), FRAME.to_numpy().tolist(), dict(FRAME.items())):
        assert cx.from_predictions(table, pd.Series(LABELS)).rows() == [[0, 0], [1, 0], [0, 1]]
    assert cx.from_predictions(FRAME, LABELS).names == ("svm", "knn")
    assert cx.from_predictions(FRAME["knn"], LABELS).names == ("knn",)


def test_an_error_of_exactly_the_tolerance_counts():
    assert cx.from_predictions([0.1, 0.11], [0.3, 0.3], tolerance=0.2).rows() == [[1], [0]]


def test_fitted_models():
    X, y = np.arange(8).reshape(-1, 1), np.array([*"aababbab"])
    models = [KNeighborsClassifier(k).fit(X[::2], y[::2]) for k in (1, 3)]
    matrix = cx.from_models(models, X + 0.1, y)
    assert matrix.array().T.tolist() == [(m.predict(X + 0.1) != y).tolist() for m in models]
    assert matrix.names[1] == "KNeighborsClassifier(n_neighbors=3)"
    assert cx.from_models({"near": models[0]}, X, y).names == ("near",)
    assert cx.from_models([("near", models[0])], X, y).names == ("near",)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 1)), min_size=1), st.booleans())
def test_threshold_rules(pairs, decreasing):
    x, y = np.array(pairs).T
    signed = -x if decreasing else x
    expected = [((signed >= t) != y).tolist() for t in [*np.unique(signed), np.inf]]
    assert cx.from_thresholds(x, y, decreasing).array().T.tolist() == expected


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: cx.from_predictions(FRAME.T, LABELS), "a row per object"),
        (lambda: cx.from_predictions({"svm": [1, 1]}, LABELS), "svm: got 2 predictions"),
        (lambda: cx.from_predictions(["1", "1", "2"], LABELS), "only one is text"),
        (lambda: cx.from_predictions([0.9, 0.2, 1], LABELS), "tolerance"),
        (lambda: cx.from_predictions([1, None, 1], LABELS), "missing"),
        (lambda: cx.from_predictions(FRAME, pd.Series(LABELS)[::-1]), "another order"),
        (lambda: cx.from_predictions({}, LABELS), "at least one algorithm"),
        (lambda: cx.from_models([KNeighborsClassifier()], FRAME, LABELS), "not fitted"),
        (lambda: cx.from_models([3], FRAME, LABELS), "no predict method"),
        (lambda: cx.from_thresholds(FRAME, [0, 1, 1]), "one feature"),
        (lambda: cx.from_thresholds([1, 2, 3], LABELS), "0 or 1"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises(cx.InputError, match=message):
        make()


def test_a_model_that_scales_in_place_leaves_the_objects_to_the_next():
    X, y = np.arange(100.0, 108).reshape(-1, 1), [0, 0, 0, 0, 1, 1, 1, 1]
    models = [
        make_pipeline(StandardScaler(copy=False), KNeighborsClassifier(k)).fit(X.copy(), y)
        for k in (1, 3)
    ]
    assert cx.from_models(models, X, y).errors == (0, 0)
    assert X[0, 0] == 100


@pytest.mark.parametrize("kind", [np.array, pd.DataFrame, list])
def test_columns_of_shape_n_by_1(kind):
    y, guesses = kind([[0], [1], [1]]), kind([[0], [0], [1]])
    model = SimpleNamespace(predict=lambda X: guesses)
    assert cx.from_predictions({"a": guesses}, y).rows() == [[0], [1], [0]]
    assert cx.from_models([model], [1, 2, 3], y).rows() == [[0], [1], [0]]
    assert cx.holdout_error(cx.Sample([1, 2, 3], y), [0, 2], lambda X, y: model) == 1
    assert cx.from_thresholds([1, 2, 3], y).errors == (1, 0, 1, 2)


@pytest.mark.parametrize("extra", [{"y": [0.0, 1.0, 1.0]}, {"is_correct": [True, False, True]}])
def test_labels_and_marks_are_no_predictions(extra):
    with pytest.raises(cx.InputError, match="does not seem to be a model"):
        cx.from_predictions(pd.DataFrame({"svm": [0, 0, 1], **extra}), [0, 1, 1])
