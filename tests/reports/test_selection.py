"""The report on a model selection, against a visit to every split."""

import json
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from pathlib import Path
from random import Random
from textwrap import dedent

import numpy as np
import pandas as pd
import pytest
from example_matrices import FOLDER, any_rows, example
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import hypergeom
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier

import combexact as cx
from combexact.engines import best
from combexact.engines.budget import OutOfReach

FILES = Path(__file__).parents[1] / "data" / "inputs"


def visited(rows, l):
    """Each split's winner by argmin, with its optimism."""
    errors = np.array(rows)
    for train in combinations(range(len(rows)), l):
        seen = errors[list(train)].sum(axis=0)
        a = int(seen.argmin())
        yield a, Fraction(int(errors[:, a].sum()), len(rows)) - Fraction(int(seen[a]), l)


def margin(rows, l, confidence):
    gaps = sorted(gap for _, gap in visited(rows, l))
    return next(gap for i, gap in enumerate(gaps, start=1) if i >= confidence * len(gaps))


@settings(max_examples=25)
@given(st.integers(2, 8), st.data())
def test_every_figure_is_that_of_argmin_on_every_split(L, data):
    rows, l = data.draw(any_rows(L)), data.draw(st.integers(1, L - 1))
    level, target = Fraction(4, 5), Fraction(1, data.draw(st.integers(3, 20)))
    report = cx.selection(rows, train=l, confidence=level, margin=target)
    winners, gaps = zip(*visited(rows, l), strict=True)
    errors = np.sum(rows, axis=0).tolist()
    best = errors.index(min(errors))
    assert report.kind == "exact" and report.optimism == sum(gaps) / len(gaps)
    assert report.regret == Fraction(sum(errors[a] - errors[best] for a in winners), L * len(gaps))
    assert report.chances == [Fraction(winners.count(a), len(gaps)) for a in range(len(errors))]
    assert report.single_margin == margin([[row[best]] for row in rows], l, level)
    assert all(size.margin == margin(rows, size.train, level) for size in [report, *report.sizes])
    enough = report.needed.train if report.needed else L
    assert enough == L or margin(rows, enough, level) <= target
    assert report.needed or all(size.margin > target for size in report.sizes)
    assert enough == 1 or margin(rows, enough - 1, level) > target
    assert "argmin" in str(report) and f"these {L} objects" in report.written("markdown")


def test_models_predictions_and_a_matrix_give_one_report():
    class Cut:
        def __init__(self, at):
            self.at = at

        def predict(self, X):
            return [int(x >= self.at) for (x,) in X]

    X, y = [[x] for x in range(10)], [0, 0, 1, 0, 0, 1, 1, 0, 1, 1]
    models = {f"cut {at}": Cut(at) for at in (2, 5, 8)}
    predictions = {name: model.predict(X) for name, model in models.items()}
    sources = (models, X, y), (predictions, y), (cx.from_models(models, X, y),)
    assert len({str(cx.selection(*source, train=4)) for source in sources}) == 1
    with pytest.raises(cx.InputError, match="need held-out objects"):
        cx.selection(models, X, train=4)


def test_one_model_s_margin_on_many_objects_is_hypergeometric():
    matrix = cx.ErrorMatrix.from_masks(6000, [2**90 - 1, 2**95 - 4])
    fewest = int(hypergeom.ppf(0.05, 6000, 90, 2000))
    report = cx.selection(matrix, train=2000, sizes=[])
    assert report.single_margin == Fraction(90, 6000) - Fraction(fewest, 2000)


def test_the_budget_decides_the_kind_and_the_report_says_which():
    random = Random(0)
    alike = cx.ErrorMatrix.from_masks(300, [random.getrandbits(300) for _ in range(30)])
    budget = cx.Budget(memory="20 MiB")
    for matrix, kind in (example("digits-grid64"), "enclosed"), (alike, "estimated"):
        report = cx.selection(matrix, train=matrix.objects * 9 // 10, sizes=[], budget=budget)
        assert report.kind == kind and f"figures are {kind}" in str(report)
        assert report.optimism.low > 0


def test_a_printed_margin_is_rounded_up():
    report = cx.selection([[1], [0], [0]], train=1, sizes=[])
    assert report.margin == Fraction(1, 3) and "plus 33.34 points" in " ".join(str(report).split())


def test_names_stay_text():
    report = cx.selection(cx.ErrorMatrix([[0, 1], [1, 0], [0, 1]], ["<b>a_1", "b"]), train=1)
    assert "<b>a" not in report.written("html") and "a_1" not in report.written("latex")


def test_the_command_gives_json_and_a_plot(cli, tmp_path):
    arguments = "selection", FOLDER / "small.csv", "--train", 8, "--margin", "20%"
    found = json.loads(cli(*arguments, "--method", "pessimistic", "--json").out)
    law = cx.law(example("small"), 8, engine="reference")
    assert (found["kind"], found["optimism"]) == ("exact", str(law.optimism()))
    assert Fraction(found["needed"]["margin"]) <= Fraction(1, 5)
    run = cli(*arguments, "--sizes", "2..12..5", "--plot", tmp_path / "margins.svg")
    assert "reaches a margin of 20%" in " ".join(run.out.split())
    assert "one model" in (tmp_path / "margins.svg").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--train", 14], "1 <= l < L"),
        (["--train", 5, "--margin", 2], "as 2% does"),
        (["--train", 5, "--confidence", 95], "as 95% does"),
        (["--train", 5, "--method", "max-deviation"], "unknown tie rule"),
        (["--train", 5, "--plot", "margins.txt"], ".png"),
    ],
)
def test_bad_options_are_named(cli, options, cause):
    run = cli("selection", FOLDER / "small.csv", *options)
    assert run.status == 2 and cause in run.err


def test_a_margin_that_rises_again_is_still_reached(cli):
    rows = cx.read_matrix(FILES / "margin.csv").rows()
    assert margin(rows, 16, 0.95) <= Fraction(4, 100) < margin(rows, 19, 0.95)
    run = cli("selection", FILES / "margin.csv", "--train", 16, "--margin", "4%")
    assert "A validation set of 16 reaches a margin of 4%" in " ".join(run.out.split())


def test_a_busy_machine_draws_fewer_splits(monkeypatch):
    def busy(matrix, l, method, engine, samples=0, **options):
        if engine != "sample" or samples > 10_000:
            raise OutOfReach("the count cannot finish within 60 s")
        return cx.law(matrix, l, method, engine, samples=samples, **options)

    monkeypatch.setattr(best, "law", busy)
    report = cx.selection(example("small"), train=8, sizes=[4])
    assert (report.kind, report.law.samples) == ("estimated", 10_000)


def test_zero_has_no_sign():
    report = cx.selection([[1], [0], [0]], train=1, sizes=[])
    assert "is 0.00 percentage" in str(replace(report, optimism=cx.Rational(-1, 10**6)))


def test_a_search_is_refused_with_the_lines_that_fit_its_candidates():
    X, y = np.arange(12).reshape(-1, 1), np.array([0, 0, 1, 0, 0, 0, 1, 1, 0, 1, 1, 1])
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 3]}, cv=2).fit(X, y)
    for source in (search, [search], {"knn": search}, [("knn", search)]):
        with pytest.raises(cx.InputError, match="winner alone") as refusal:
            cx.selection(source, X, y, train=4)
    scope = {"search": search, "X_train": X, "y_train": y}
    exec(dedent("\n".join(str(refusal.value).splitlines()[1:-1])), scope)
    assert cx.selection(scope["models"], X, y, train=4).matrix.errors == (0, 2)
    assert "nothing was chosen" not in str(cx.selection([search, search], X, y, train=4))
    alone = cx.selection(search.best_estimator_, X, y, train=4)
    assert "nothing was chosen" in " ".join(str(alone).split())


@pytest.mark.parametrize(
    ("options", "opening"),
    [
        ("", "svm, knn, Survived. In the table, 1 is an error."),
        ("--correct", "svm, knn, Survived. In the table, 1 is a right answer"),
        ("--truth Survived", "svm, knn. A prediction that differs from Survived is an error."),
    ],
)
def test_the_first_lines_say_how_the_file_was_read(cli, tmp_path, options, opening):
    (path := tmp_path / "t.csv").write_text("svm,knn,Survived\n0,1,0\n1,1,1\n0,0,0\n0,1,1\n")
    assert opening in cli("selection", path, "--train", 2, *options.split()).out.splitlines()[3]


def test_a_best_model_that_mostly_errs_is_a_question(cli, tmp_path):
    frame = pd.DataFrame({"big": [1, 1, 1, 1, 0], "small": [1, 0, 0, 1, 1]})
    frame.to_csv(path := tmp_path / "t.csv")
    run = cli("selection", path, "--train", 2)
    assert run.status == 2 and "--correct" in run.err and "--no-correct" in run.err
    for option, errors in ("--correct", [1, 2]), ("--no-correct", [4, 3]):
        run = cli("selection", path, "--train", 2, option, "--json")
        assert json.loads(run.out)["errors"] == errors
    with pytest.raises(cx.InputError, match="correct=True"):
        cx.selection(frame, train=2)
