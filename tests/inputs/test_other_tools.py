"""Results as caret, tidymodels, OpenML, evaluation harnesses and pandas write them."""

import json
import re
import shlex
import sys
from pathlib import Path

import arff
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import combexact as cx

FILES = Path(__file__).parents[1] / "data" / "inputs"
CARET = "--by-model k --by-object rowIndex --truth obs --columns pred"
# Three models on twelve objects.
WRONG = np.array([[i in errors for i in range(12)] for errors in ({6}, {0, 6, 9}, {1, 2, 3, 7})])
N, Y = np.arange(12), np.array([0, 0, 1, 0, 1, 1, 1, 1, 0, 0, 1, 0])
CLASSES, FOLDS = np.array(["no", "så it's"]), [f"Fold{i % 3}" for i in range(12)]


def stacked(part, models=range(3)):
    return pd.concat([pd.DataFrame(part(a)) for a in models])


def guesses(a):
    return CLASSES[Y ^ WRONG[a]]


def saved(frame, path):
    if path.suffix == ".arff":
        kinds = [(x, "REAL" if frame[x].dtype.kind in "if" else "STRING") for x in frame]
        content = {"relation": "run", "attributes": kinds, "data": frame.to_numpy().tolist()}
        path.write_text(arff.dumps(content), encoding="utf-8")
    elif path.suffix == ".jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        getattr(frame, f"to_{path.suffix[1:]}")(path)
    return path


LONG = {
    "caret": lambda a: {
        "pred": guesses(a),
        "obs": CLASSES[Y],
        "no": N / 13,
        "rowIndex": N + 1,
        "sigma": 0.1,
        "C": 2.0**a,
        "Resample": FOLDS,
    },
    "tidymodels": lambda a: {
        "id": FOLDS,
        ".pred_no": N / 13,
        ".row": N + 1,
        "penalty": a / 10,
        ".pred_class": guesses(a),
        "Class": CLASSES[Y],
        ".config": f"Model{a}",
    },
    "harness": lambda a: {
        "model": f"m{a}",
        "task": np.repeat(["arc", "mmlu"], 6),
        "doc_id": N % 6,
        "target": Y,
        "acc": 1.0 - WRONG[a],
        "acc_norm": 1.0,
    },
    "any names": lambda a: {"q": N + 100, "depth": a + 2, "miss": 1 * WRONG[a]},
}


@pytest.mark.parametrize(
    ("file", "advice", "options", "errors"),
    [
        ("one-means-right.csv", "--correct", "--correct", [1, 3, 6]),
        ("one-means-right.csv", "--no-correct", "--no-correct", [11, 9, 6]),
        ("row-per-model-and-object.csv", CARET, CARET, [1, 3, 6]),
        ("one-model.jsonl", "--correct", "--correct --columns acc", [3]),
        ("one-model.arff", "--truth 'correct'", "--truth correct --columns prediction", [3]),
        ("booleans-in-cp1251.csv", "--encoding", "--encoding cp1251", [12, 6]),
    ],
)
def test_the_option_that_the_message_names_reads_the_file(cli, file, advice, options, errors):
    command = "selection", FILES / file, "--train", 6, "--sizes", 6, "--json"
    run = cli(*command)
    assert (run.status, advice in run.err) == (2, True)
    assert json.loads(cli(*command, *options.split()).out)["errors"] == errors


@pytest.mark.parametrize(
    "command", ["compute --eps 0.1", "bounds --eps 0.1", "derive --eps 0.1", "latex --eps 0.1"]
)
def test_every_command_takes_the_options(cli, tmp_path, command):
    long = saved(stacked(LONG["any names"]), tmp_path / "e.jsonl")
    (wide := tmp_path / "e.csv").write_text(pd.DataFrame(WRONG.T, columns=[2, 3, 4]).to_csv())
    name, *rest = *command.split(), "--train", 2
    run = cli(name, long, *rest, "--by-model", "depth", "--by-object", "q")
    assert (run.status, run.out.replace("jsonl", "csv")) == (0, cli(name, wide, *rest).out)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "arff", "parquet"])
@pytest.mark.parametrize("tool", LONG)
def test_our_own_advice_reads_a_long_table(tmp_path, tool, suffix):
    frame = stacked(LONG[tool]).reset_index(drop=True)
    path = saved(frame, tmp_path / f"long.{suffix}")
    with pytest.raises(cx.InputError, match="repeat its objects") as refusal:
        cx.read_matrix(path)
    advice = re.search(r"read it with (.*)\. If", str(refusal.value))[1]
    words = shlex.split(advice.replace("--correct", "--correct yes"))
    options = {x[2:].replace("-", "_"): y for x, y in zip(words[::2], words[1::2], strict=True)}
    matrix, twin = cx.read_matrix(path, **options), cx.read_matrix(frame, **options)
    assert matrix.rows() == twin.rows() == WRONG.T.tolist()
    with pytest.raises(cx.InputError, match="--by-model"):
        cx.read_matrix(path, **{x: y for x, y in options.items() if not x.startswith("by_")})


@given(st.integers(1, 4), st.integers(1, 5), st.data())
def test_rows_of_a_long_table_may_come_in_any_order(models, objects, data):
    cells = {(a, i): data.draw(st.booleans()) for a in range(models) for i in range(objects)}
    pairs = data.draw(st.permutations(list(cells)))
    frame = pd.DataFrame([(*pair, cells[pair]) for pair in pairs], columns=["k", "i", "wrong"])
    matrix = cx.read_matrix(frame, by_model="k", by_object="i")
    expected = [[cells[int(a), i] for a in matrix.names] for i in frame["i"].unique()]
    assert (matrix.rows(), matrix.algorithms) == (expected, models)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"14","no","no",2,7,"Fold2"\n', "", "no row with k=7, rowIndex=2"),
        ('"no",2,7', '"no",1,7', "rows 14 and 15 both have k=7, rowIndex=1"),
        ('"no",2,7', '"yes",2,7', "row 15, column 3.*row 3 gives that object 'no'"),
        ('"14","no"', '"14",NA', "row 15, column 2.*'NA'"),
        ('"14","no"', '"14","No"', "row 15, column 2.*written differently"),
    ],
)
def test_a_fault_in_a_long_table_is_named(tmp_path, old, new, message):
    text = (FILES / "row-per-model-and-object.csv").read_text()
    (path := tmp_path / "e.csv").write_text(text.replace(old, new))
    with pytest.raises(cx.InputError, match=message):
        cx.read_matrix(path, by_model="k", by_object="rowIndex", truth="obs", columns="pred")
    with pytest.raises(cx.InputError, match=CARET):
        cx.read_matrix(path, truth="obs", columns="pred")


@pytest.mark.parametrize(
    ("part", "advice"),
    [
        (lambda a: {"k": a, "q": N + 5}, "--by-model k --by-object q"),
        (lambda a: {"repeat": a, "row_id": N}, "--by-model repeat --by-object row_id"),
        (lambda a: {"model": f"m{a}"}, "--by-model model --by-object COLUMN"),
    ],
)
def test_other_repeats(part, advice):
    frame = stacked(lambda a: {**part(a), "y": Y, "v": Y ^ WRONG[a]}, range(2))
    with pytest.raises(cx.InputError, match=advice):
        cx.read_matrix(frame.reset_index(drop=True), truth="y", columns="v")


@pytest.mark.parametrize(
    ("part", "options"),
    [
        (lambda a: {"task": f"t{a}", "doc_id": N}, {}),
        (lambda a: {"fold": a}, {}),
        (lambda a: {"patient_id": N, "scan": a + 2, "knn": Y}, {}),
        (lambda a: {"id": N + 12 * a, "passage": N, "question": a + 2}, {}),
        (lambda a: {"doc_id": N, "page": a + 2, "target": (N + a) % 3}, {}),
        (lambda a: {"patient": N, "scan": a + 2}, {"by_object": "patient,scan"}),
    ],
)
def test_a_table_that_only_resembles_a_long_one_is_read(part, options):
    frame = stacked(lambda a: {**part(a), "svm": 1 * WRONG[a]})
    assert cx.read_matrix(frame, columns="svm", **options).rows() == WRONG.reshape(-1, 1).tolist()


def test_an_unnamed_column_may_stand_anywhere(tmp_path):
    for text in ("a,y,\n1,1,7\n0,1,8\n1,0,9\n", ",a,y\n,1,1\n8,0,1\n9,1,0\n"):
        (path := tmp_path / "e.csv").write_text(text)
        assert cx.read_matrix(path, truth="y", header_rows=1).rows() == [[0], [1], [1]]


def test_a_harness_log_with_nested_records(tmp_path):
    records = [
        {"doc_id": i, "doc": {"id": f"Q{i}", "text": "a\u2028b"}, "target": str(i % 3)}
        | {"resps": [[["-1.5", "False"]]], "filtered_resps": ["0"], "metrics": {"acc": i % 3 == 0}}
        for i in range(6)
    ]
    text = "".join(json.dumps(record, ensure_ascii=False) + "\r\n\n" for record in records)
    (path := tmp_path / "samples.jsonl").write_text(text, encoding="utf-8-sig", newline="")
    marks = cx.read_matrix(path, columns="metrics.acc", correct=True)
    assert marks == cx.read_matrix(path, truth="target", columns="filtered_resps")
    assert marks.rows() == [[0], [1], [1]] * 2


@pytest.mark.parametrize(
    ("file", "options", "message"),
    [
        ("one-model.jsonl", {"truth": "target"}, "--correct in place of --truth"),
        ("one-model.jsonl", {"columns": "acc"}, "--correct"),
        ("one-model.jsonl", {"truth": "target", "correct": True}, "only one"),
        ("one-model.jsonl", {"by_model": "target"}, "needs --by-object"),
        ("one-model.jsonl", {"by_object": "acc", "columns": "acc"}, "only one of"),
        ("one-model.arff", {"truth": "correct"}, "--columns"),
        ("labels-in-cp1251.csv", {}, "--encoding"),
        ("labels-in-cp1251.csv", {"encoding": "utf-8"}, "not text in utf-8"),
        ("labels-in-cp1251.csv", {"encoding": "cyril"}, "unknown --encoding"),
        ("labels-in-cp1251.csv", {"encoding": "cp1251"}, "--truth 'класс'"),
    ],
)
def test_wrong_options(file, options, message):
    with pytest.raises(cx.InputError, match=message):
        cx.read_matrix(FILES / file, **options)


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    [
        ("jsonl", '{"a": 1}\n{"a": \n', "line 2 is not one JSON object"),
        ("jsonl", "[0, 1]\n", "line 1 is not one JSON object"),
        ("jsonl", '{"a": 1, "b": 0}\n\n{"a": 1}\n', r"row 3, column 2 \('b'\) is empty"),
        ("jsonl", '{"a": 0.99999999999999999999}\n', "holds '0.9999"),
        ("jsonl", "", "needs rows and columns"),
        ("arff", "a,b\n0,1\n", "as ARFF"),
        ("arff", "@relation r\n@attribute a real\n@data\n", "needs rows and columns"),
        ("arff", "@relation r\n@attribute a real\n@data\n1\n?\n", "row 2, column 1 .* is empty"),
        ("parquet", "a,b\n0,1\n", "as Parquet"),
    ],
)
def test_damaged_files(tmp_path, suffix, text, message):
    (path := tmp_path / f"e.{suffix}").write_text(text)
    with pytest.raises(cx.InputError, match=message):
        cx.read_matrix(path)


def test_parquet_names_its_extra(tmp_path, monkeypatch):
    (path := tmp_path / "e.parquet").touch()
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(cx.CombexactError, match=r"\[parquet\]"):
        cx.read_matrix(path)


@pytest.mark.parametrize("name", ["y", "fold", "acc", "isCorrect", "pass@1", "y_pred"])
@pytest.mark.parametrize("use", [cx.law, cx.selection, lambda x, train: cx.ErrorMatrix(x)])
def test_a_frame_has_the_guards_of_a_file(use, name):
    frame = pd.DataFrame({"svm": [0, 1, 0], name: [0, 0, 1]})
    with pytest.raises(cx.InputError, match=f"'{name}'.*--"):
        use(frame, train=1)
    assert cx.read_matrix(frame, columns=frame.columns, correct=False).errors == (1, 1)


@pytest.mark.parametrize("index", [range(3), [7, 2, 2], ["p1", "p2", "p3"], [[0, 0, 1], [0, 1, 0]]])
@pytest.mark.parametrize(
    "names", [[0, 1], ["gmm_em", "two_pass"], ["incorrect", "not_correct"], ["right", "accel"]]
)
def test_an_honest_frame_is_read(tmp_path, names, index):
    rows = [[0, 1], [1, 0], [0, 0]]
    frame = pd.DataFrame(rows, index=index, columns=names)
    assert cx.read_matrix(frame).rows() == cx.ErrorMatrix(frame).rows() == rows
    assert cx.read_matrix(saved(frame, tmp_path / "e.parquet")).rows() == rows
    assert cx.read_matrix(frame.to_numpy().T, transpose=True).rows() == rows
