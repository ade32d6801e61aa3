import json
import re
from fractions import Fraction
from pathlib import Path

import pytest
from sklearn.datasets import load_breast_cancer

import combexact as cx

CANCER = Path(__file__).parents[2] / "examples" / "breast-cancer.csv"


@pytest.fixture
def prices(tmp_path):
    path = tmp_path / "prices.csv"
    path.write_text("id;price;sold\n7;4,5;no\n8;3;no\n9;2,25;yes\n5;1;yes\n")
    return [path, "--label", "sold", "--positive", "yes", "--train", 2]


def test_a_monotone_line(cli, prices):
    run = cli("monotone", *prices, "--decreasing", "price", "--json")
    report = json.loads(run.out)
    # The six splits have 2, 2, 1, 1, 1 and 0 errors on two test objects.
    assert (report["ccv"], report["delta"], report["features"]) == ("7/12", "0", ["price"])
    assert [(bound["value"], bound["ratio"]) for bound in report["bounds"]] == [
        ("2/3", "8/7"),
        ("2/3", "8/7"),
        ("3/4", "9/7"),
        ("2/3", "8/7"),
    ]


def test_an_enclosure_stands_in_for_an_exact_value_that_does_not_fit(cli, tmp_path):
    path, labels = tmp_path / "line.csv", [int((x > 200) != (x % 9 == 0)) for x in range(400)]
    path.write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in enumerate(labels)))
    words = "monotone", path, "--label=y", "--train=200"
    ccv = Fraction(json.loads(cli(*words, "--json").out)["ccv"])
    report = json.loads(cli(*words, "--max-memory=6MiB", "--json").out)
    assert report["ccv"] is None
    low, high = map(Fraction, report["enclosed"]["CCV"].values())
    assert low <= ccv <= high <= low + Fraction(1, 10**6)
    assert re.search(r"CCV +enclosed +\[0\.", cli(*words, "--max-memory=6MiB").out)


def test_corollary_3_is_left_out_unless_the_sample_is_monotone(cli, prices):
    run = cli("monotone", *prices)
    assert run.status == 0
    assert "1/2 = 0.5" in run.out
    assert "Left out: Corollary 3" in run.out


def test_the_ratio_is_undefined_at_zero(cli, tmp_path):
    (path := tmp_path / "same.csv").write_text("x,y\n1,1\n1,1\n1,1\n")
    assert "undefined" in cli("monotone", path, "--label", "y", "--train", 2).out


def test_the_breast_cancer_example(cli):
    X, benign = load_breast_cancer(return_X_y=True)
    sample = cx.OrderedSample(X[:, [0, 1, 4]], 1 - benign)
    assert cx.read_ordered_sample(CANCER, "malignant") == sample
    run = cli("monotone", CANCER, "--label", "malignant", "--train", 500, "--json")
    report = json.loads(run.out)
    assert (run.status, report["L"], report["ccv"]) == (0, 569, None)
    assert Fraction(report["bounds"][0]["value"]) == cx.monotone_ccv_bound(sample, 500)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--decreasing", "prise"], "did you mean 'price'"),
        (["--method", "frist"], "did you mean 'first'"),
        (["--train", 4], "1 <= l < L"),
    ],
)
def test_bad_options(cli, prices, options, message):
    run = cli("monotone", *prices, *options)
    assert (run.status, run.out) == (2, "")
    assert message in run.err
