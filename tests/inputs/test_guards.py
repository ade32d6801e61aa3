"""What is no error of a model is never counted as one, and a bad model is still a model."""

import json
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import combexact as cx

FILES = Path(__file__).parents[1] / "data" / "inputs"


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (path := tmp_path / "file.csv").write_text(text, encoding="utf-8", newline="")
        return cx.read_matrix(path, **options)

    return read


@pytest.fixture(params=["file", "table", "models"])
def errors(request, read):
    """One model's errors, by each way that predictions come in."""

    def errors(labels, predictions, **options):
        if request.param == "file":
            text = pd.DataFrame({"y": labels, "a": predictions}).to_csv(index=False)
            matrix = read(text, truth="y", **options)
        elif request.param == "table":
            matrix = cx.from_predictions({"a": predictions}, labels, **options)
        else:
            model = SimpleNamespace(predict=lambda X: np.array(predictions))
            matrix = cx.from_models({"a": model}, labels, labels, **options)
        return [error for (error,) in matrix.rows()]

    return errors


@pytest.mark.parametrize(
    ("labels", "predictions"),
    [
        ([1, 2, 3, 1, 2, 3], [0, 1, 2, 0, 1, 2]),
        ([1, 2, 3, 1, 2, 3], [1, 2, 0, 2, 0, 1]),
        ([1, 2, 3, 1, 2, 3], [0, 1, 1, 0, 1, 1]),
        ([1, 2, 3, 1, 2, 3], [0, 1, 2, 0, 1, 3]),
        ([0, 1, 0, 1], [1, 2, 1, 1]),
        ([1, 2, 5, 1, 2, 5], [0, 1, 2, 0, 1, 1]),
        ([0, 1, 1, 1], [-1, 1, 1, 1]),
        ([-1, 1, 1, 1], [1, 1, 1, 0]),
        ([0, 1, 1, 1], [-1, -1, -1, -1]),
        ([0, 1, 1, 1], [42, 42, 42, 42]),
        ([0, 1, 1, 0, 1, 0], [1, 2, 3, 1, 2, 3]),
        (["cat", "dog", "dog"], ["Cat", "dog", "dog"]),
        (["big cat", "dog", "dog"], ["big_cat", "dog", "dog"]),
        (["Cat", "cat", "cat", "dog"], ["cat", "cat", "cat", "dog"]),
        (["cat.", "cat", "cat", "dog"], ["cat", "cat", "cat", "dog"]),
        (["benign", "benign", "malignant"], ["b", "b", "m"]),
        (["benign", "malignant", "malignant"], ["benign", "malign", "malign"]),
    ],
)
def test_other_codes_are_refused_unless_they_are_declared(errors, labels, predictions):
    with pytest.raises(cx.InputError, match=r"written.*classes"):
        errors(labels, predictions)
    expected = [a != b for a, b in zip(labels, predictions, strict=True)]
    assert errors(labels, predictions, classes={*labels, *predictions}) == expected


@pytest.mark.parametrize(
    ("labels", "predictions"),
    [
        ([0, 1, 0, 1], [1, 0, 1, 0]),
        ([1, 2, 3, 1, 2, 3], [2, 3, 1, 2, 3, 1]),
        ([1, 2, 3, 1, 2, 3], [1, 2, 2, 1, 2, 2]),
        ([1, 2, 3, 1, 2, 3], [1, 2, 0, 1, 2, 2]),
        ([0, 1, 0, 1], [2, 2, 2, 2]),
        ([1, 1, 1], [0, 0, 0]),
        ([1, 1, 1], [0, 0, 1]),
        ([True, False, True], [1, 1, 0]),
        (["cat", "dog", "dog"], ["dog", "dog", "fox"]),
        (["A", "A-", "B"], ["A-", "A", "B"]),
        (["a\nb", "ab", "ab"], ["ab", "a\nb", "ab"]),
    ],
)
def test_a_bad_model_is_accepted(errors, labels, predictions):
    assert errors(labels, predictions) == [a != b for a, b in zip(labels, predictions, strict=True)]


@given(st.lists(st.integers(-2, 5), min_size=2, max_size=12), st.data())
def test_any_prediction_among_the_labels_is_accepted(labels, data):
    guesses = [data.draw(st.sampled_from(labels)) for _ in labels]
    expected = [[a != b] for a, b in zip(labels, guesses, strict=True)]
    assert cx.from_predictions(guesses, labels).rows() == expected


def test_a_classifier_knows_its_classes():
    model = SimpleNamespace(predict=lambda X: [0, 1, 0], classes_=np.arange(3))
    assert cx.from_models([model], [1, 2, 3], [1, 2, 1]).errors == (3,)
    with pytest.raises(cx.InputError, match="written differently"):
        cx.from_models([model], [1, 2, 3], [1, 2, 3])


@pytest.mark.parametrize(
    ("file", "options", "advice", "settled", "ccv"),
    [
        ("codes-from-zero", "--truth y", "--classes", "--classes 0,1,2,3 --columns svm", "1"),
        ("fold-column", "--truth y", "--columns", "--columns svm", "2/3"),
        ("labels-without-truth", "", "--truth 'y'", "--truth y --columns knn", "1/4"),
        ("two-header-rows", "", "--header-rows", "--header-rows 2", "7/12"),
        ("row-per-model", "", "--transpose", "--transpose", "11/20"),
        ("row-per-model", "", "--no-transpose", "--no-transpose", "1"),
    ],
)
def test_the_message_names_the_option_that_settles_it(cli, file, options, advice, settled, ccv):
    command = "compute", FILES / f"{file}.csv", "--train", 2, "--json", *options.split()
    run = cli(*command)
    assert (run.status, advice in run.err) == (2, True)
    assert json.loads(cli(*command, *settled.split()).out)["ccv"] == ccv


@pytest.mark.parametrize("name", ["y", "Class", "actual", "outcome", "y_test", "true label"])
def test_labels_are_no_model(read, name):
    text = f"svm,{name}\n0,0\n1,1\n1,0\n"
    with pytest.raises(cx.InputError, match=f"--truth '{name}'.*--columns"):
        read(text)
    assert read(text, columns=[name, "svm"]).rows() == [[0, 0], [1, 1], [0, 1]]


@pytest.mark.parametrize("name", ["fold", "CV fold", "split", "seed", "is_test", "label"])
def test_bookkeeping_is_no_model(read, name):
    frame = pd.DataFrame({"svm": [1, 1, 0], name: [0, 1, 1]})
    with pytest.raises(cx.InputError, match=r"does not seem to be a model.*--columns"):
        read(frame.assign(y=[0, 1, 1]).to_csv(), truth="y")
    with pytest.raises(cx.InputError, match="does not seem to be a model"):
        cx.from_predictions(frame, [0, 1, 1])


def test_picked_columns_may_stand_among_any_others(read):
    text = "note,b,1,a\nok,0,7,1\n,1,7,1\nok,0,7,0\n"
    assert read(text, columns="a, B").rows() == [[1, 0], [1, 1], [0, 0]]
    assert read("1,1,0\n0,1,0\n", columns="column3").rows() == [[0], [0]]
    with pytest.raises(cx.InputError, match="unknown column 'c'"):
        read(text, columns="a,c")


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("names", [None, ["model", "C"]])
@pytest.mark.parametrize("first", [["svm", "svm", "knn"], ["svm", "knn", "lda"]])
@pytest.mark.parametrize("second", [[0, 1, 1], [False, True, True], [0.1, 10, 3], [*"abc"]])
def test_two_levels_of_names(tmp_path, suffix, names, first, second):
    cells = [[0, 1, 1], [1, 0, 0], [0, 0, 1], [1, 1, 0]]
    frame = pd.DataFrame(cells, columns=pd.MultiIndex.from_arrays([first, second], names=names))
    path = tmp_path / f"e.{suffix}"
    frame.to_csv(path) if suffix == "csv" else frame.to_excel(path)
    try:
        assert cx.read_matrix(path).rows() == cells
    except cx.InputError as error:
        assert "--header-rows" in str(error)
    matrix = cx.read_matrix(path, header_rows=2)
    assert matrix.rows() == cells
    assert [name.split()[0] for name in matrix.names] == first


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("svm,svm\n0,1\n1,1\n0,0\n", "--header-rows"),
        ("svm,knn\nFalse,True\n1,1\n0,0\n", "--header-rows"),
        ("model,p,q\nsvm,0,1\nknn,1,1\nlda,0,0\n", "--transpose"),
        (",x1,x2,x3\nm1,0,1,0\nm2,1,1,0\n", "--transpose"),
        ("svm,0,1,0\nknn,1,1,0\n", "--transpose"),
        (",,a,b\n0,0,0,1\n0,1,1,1\n1,0,0,0\n1,1,0,0\n", "--columns"),
        ("name,a,b\np,0,1\nq,1,0\nTotal,1,1\n", "remove that row"),
        ("a,note\n0,ok\n1,ok\n", "--columns"),
    ],
)
def test_other_layouts_are_refused(read, text, message):
    with pytest.raises(cx.InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    "text", ["x,y,z\n0,1,0\n1,1,0\n0,0,0\n", ",0,1,2\np1,0,1,0\np2,1,1,0\np3,0,0,0\n"]
)
def test_what_only_resembles_them_is_read(read, text):
    assert read(text).errors == (1, 2, 0)


def test_folds_are_no_feature(tmp_path):
    (path := tmp_path / "f.csv").write_text("x,fold,y\n1.5,1,0\n2.5,1,1\n")
    with pytest.raises(cx.InputError, match="--features"):
        cx.read_ordered_sample(path, "y")


@pytest.mark.parametrize(
    ("file", "encoding", "first"),
    [("excel-unicode-text.txt", None, "svm"), ("windows-1251.csv", "cp1251", "лес")],
)
def test_files_as_excel_saves_them(file, encoding, first):
    matrix = cx.read_matrix(FILES / file, encoding=encoding)
    assert (cx.law(matrix, 7).ccv(), matrix.names[0]) == (Fraction(1069, 3960), first)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y,a\nkg,kg\n0,0\n1,0\n1,1\n", "other labels are numbers"),
        ("y,a\n-,-\ncat,cat\ndog,cat\ndog,dog\n", "other labels are words"),
        ("y,a\ncat,cat\ndog,cat\ny,a\ndog,dog\n", "row 4.*repeats the names"),
        ("y,a,part\n" + "".join(f"{i % 2},1,{i % 3}\n" for i in range(12)), "'part'.*--columns"),
    ],
)
def test_what_is_no_object_or_model_among_predictions(read, text, message):
    with pytest.raises(cx.InputError, match=message):
        read(text, truth="y")


def test_a_rare_class_can_be_declared(read):
    assert read("y,a\n0,0\n1,1\n3+,2\n2,2\n", truth="y", classes="3+").errors == (1,)


def test_a_dictionary_has_the_same_guards():
    with pytest.raises(cx.InputError, match="does not seem to be a model"):
        cx.from_predictions({"svm": [0, 1, 1], "fold": [0, 1, 0]}, [0, 1, 1])


@pytest.mark.parametrize("values", [[0.1, 1, 10], [1, 3, 5]])
def test_a_row_per_value_of_a_parameter(read, values):
    frame = pd.DataFrame([[0, 1, 0, 0], [1, 1, 0, 0], [0, 0, 0, 1]], index=values)
    with pytest.raises(cx.InputError, match="--transpose"):
        read(frame.to_csv())
    assert read(frame.to_csv(), transpose=True).errors == (1, 2, 1)
    assert read(frame.reset_index(drop=True).to_csv()).errors == (1, 2, 0, 1)


def test_false_and_true_in_the_language_of_excel(read):
    assert read("a;b\nИСТИНА;ЛОЖЬ\nИСТИНА;ИСТИНА\n").rows() == [[1, 0], [1, 1]]
