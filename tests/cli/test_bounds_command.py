import json
import random
from fractions import Fraction
from pathlib import Path

TESTS = Path(__file__).parents[1]
MATRICES = TESTS.parent / "examples" / "matrices"


def test_real_data_get_the_exact_value_beside_the_bounds(cli):
    path = MATRICES / "cancer-logreg30.csv"
    report = json.loads(cli("bounds", path, "--train", 200, "--eps", "0.02", "--json").out)
    Q = Fraction(report["exact"]["Q"])
    known = json.loads((TESTS / "data" / "values.json").read_text())
    assert [str(Q)] == [case["overfitting"] for case in known if path.name in case["file"]]
    on_Q = [bound for bound in report["bounds"] if bound["quantity"] == "Q"]
    assert [bound["name"] for bound in on_Q] == ["SC", "UC", "VC"]
    assert all(Fraction(b["ratio"]) == Fraction(b["value"]) / Q >= 1 for b in on_Q)


def test_the_ratio_to_zero_is_undefined(cli):
    run = cli("bounds", "single", "L=4", "m=0", "--train", 2, "--eps", "1/2")
    assert ["Q", "VC", "1/2", "=", "0.5", "undefined"] in map(str.split, run.out.splitlines())
    assert "factors (needs Q_strict > 0" in run.out


def test_a_family_without_a_matrix_keeps_the_bounds_that_need_none(cli):
    run = cli("bounds", "interval", "L=200", "m=10", "r=60", "--train=100", "--eps=0.3", "--json")
    report = json.loads(run.out)
    assert 0 < Fraction(report["exact"]["Q"]) < 1
    assert [bound["name"] for bound in report["bounds"]] == ["VC", "uniform VC"]
    assert "SC bound, UC bound" in report["notes"][0]


def test_bounds_are_shown_when_the_exact_value_is_out_of_reach(cli, tmp_path):
    draw = random.Random(0)
    rows = (",".join(draw.choices("01", k=40)) for _ in range(100))
    path = tmp_path / "random.csv"
    path.write_text("\n".join(rows))
    run = cli("bounds", path, "--train", 50, "--eps", "0.2", "--max-seconds", "2")
    lines = [line.split() for line in run.out.splitlines()]
    assert ["Q", "exact", "out", "of", "reach"] in lines
    assert [line[1] for line in lines if line[-1:] == ["unknown"]] == ["SC", "UC", "VC", "uniform"]
    assert run.status == 0


def test_a_negative_threshold_is_refused(cli):
    run = cli("bounds", "single", "L=4", "m=1", "--train", 2, "--eps", "-0.1")
    assert (run.status, run.out) == (2, "")
    assert "0 <= eps <= 1" in run.err
