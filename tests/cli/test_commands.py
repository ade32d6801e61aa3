import csv
import json
import shlex
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import combexact as cx
from combexact import files

EXAMPLES = Path(__file__).parents[2] / "examples"
SMALL = EXAMPLES / "matrices/small.csv"
CHAIN = ["compute", "monotone-chain", "L=200", "m=20", "--train", 100]


def test_compute_prints_the_exact_fraction_and_its_decimal(cli):
    run = cli(*CHAIN, "D=100", "--eps", "0.01")
    _, rounded, fraction = next(line for line in run.out.splitlines() if "Q(1/100)" in line).split()
    assert float(Fraction(fraction)) == float(rounded) == 0.5259271425857946


def test_compute_reads_a_file_and_says_its_size(cli):
    result = json.loads(cli("compute", SMALL, "--train", 8, "--eps", "20%", "--json").out)
    assert (result["overfitting"], result["ccv"]) == ({"1/5": "765/1001"}, "4003/9009")
    assert "14 objects, 5 algorithms" in cli("compute", SMALL, "--train", 8).out


def test_compute_sweeps_a_range_and_several_thresholds(cli):
    arguments = [*CHAIN, "D=1..5..2", "--eps", "0.01", "--eps", "1/20"]
    results = json.loads(cli(*arguments, "--json").out)
    assert [result["parameters"]["D"] for result in results] == [1, 3, 5]
    printed = cx.statement("monotone-chain-short").right_side()
    expected = printed.evaluate(L=200, l=100, m=20, D=3, eps="1/20")
    assert results[1]["overfitting"]["1/20"] == str(expected)
    assert len(cli(*arguments).out.splitlines()) == 4 + len(results)


@pytest.mark.parametrize("train", ["20000", "20000,20001"])
def test_compute_prints_thousands_of_digits_only_on_request(cli, train):
    arguments = "compute", "single", "L=40000", "m=15000", "--train", train, "--eps", "0.001"
    assert max(map(len, cli(*arguments).out.splitlines())) < 100
    assert max(map(len, cli(*arguments, "--exact").out.split())) > 8600


def test_a_sweep_has_decimals_first_and_the_means(cli):
    header, _, _, last = cli("compute", SMALL, "--train", "7,8", "--eps", "0.2").out.splitlines()[
        2:
    ]
    assert header.split()[3:] == ["CCV", "mean", "deviation", "optimism", "regret"]
    assert last.split()[2:5] == ["0.764236", "≈", "765/1001"]


def test_an_enclosure_gives_rational_bounds(cli):
    arguments = ["compute", SMALL, "--train", 8, "--eps", "1/5", "--engine", "enclose"]
    result = json.loads(cli(*arguments, "--width", "0.01", "--json").out)
    bounds = result["overfitting"]["1/5"]
    low, high = Fraction(bounds["low"]), Fraction(bounds["high"])
    assert result["engine"] == "enclose"
    assert low <= Fraction(765, 1001) <= high <= low + Fraction(1, 100)
    assert "guaranteed bounds" in cli(*arguments, "--choice", "--eta", "5%").out
    assert "between 0 and 1" in cli(*arguments, "--width", "0").err
    assert "no step function" in cli(*arguments, "--steps").err


def test_an_estimate_is_labelled_and_is_no_plain_value(cli):
    arguments = ["compute", SMALL, "--train", 8, "--eps", "1/5", "--engine", "sample"]
    estimate = json.loads(cli(*arguments, "--samples", 20000, "--json").out)["overfitting"]["1/5"]
    assert estimate["low"] < 765 / 1001 < estimate["high"]
    assert "estimate" in cli(*arguments, "--samples", 100, "--choice").out


def test_a_count_beyond_the_budget_gives_the_commands_for_bounds_and_an_estimate(cli):
    matrix = EXAMPLES / "matrices/digits-logreg30.csv"
    run = cli("compute", matrix, "--train", 500, "--eps", "0.01", "--max-seconds", "0.01")
    enclosing, sampling = (shlex.split(line)[1:] for line in run.err.splitlines()[1::2])
    assert run.status == 3 and not run.out
    assert "guaranteed bounds" in cli(*enclosing, "--width", "0.1").out
    assert "estimate" in cli(*sampling, "--samples", 100).out


def test_csv_keeps_names_as_text(cli, tmp_path):
    (tmp_path / "errors.csv").write_text("=SUM(A1),tree\n0,1\n1,0\n0,0\n")
    outputs = ["--choice-csv", tmp_path / "p.csv", "--steps-csv", tmp_path / "q.csv"]
    assert cli("compute", tmp_path / "errors.csv", "--train", 1, *outputs).status == 0
    choice, steps = (
        list(csv.DictReader((tmp_path / name).read_text().splitlines()))
        for name in ("p.csv", "q.csv")
    )
    assert [(row["algorithm"], Fraction(row["P_exact"])) for row in choice] == [
        ("'=SUM(A1)", Fraction(2, 3)),
        ("tree", Fraction(1, 3)),
    ]
    assert [(row["eps"], row["Q"]) for row in steps] == [("0.5", "1")]


def test_an_output_never_replaces_the_input(cli, tmp_path):
    (path := tmp_path / "errors.csv").write_text(SMALL.read_text())
    assert cli("compute", path, "--train", 8, "--steps-csv", path).status == 2
    assert path.read_text() == SMALL.read_text()


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "out.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), files.replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.csv", "old")]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([*CHAIN, "D=190"], 2, "needs m + D <= L; got 20 + 190 > 200"),
        ([*CHAIN, "D=5", "--eps", "5"], 2, "write a percentage as 5%"),
        ([*CHAIN, "D=5", "--eps", "0,05"], 2, "cannot read '0,05'"),
        ([*CHAIN, "D=9..2"], 2, "LOW..HIGH"),
        ([*CHAIN, "D=1,000"], 2, "thousands"),
        ([*CHAIN, "D=5", "D=6"], 2, "given twice"),
        ([*CHAIN, "D", "5"], 2, "NAME=VALUE"),
        ([*CHAIN, "D=5", "--transpose"], 2, "is for a file"),
        ([*CHAIN, "D=1..99999999"], 3, "at most"),
        (["compute", "chain-monotone", "--train", 1], 2, "unknown family or file"),
        (["compute", "missing.csv", "--train", 1], 2, "missing.csv"),
        (
            ["compute", "interval", "L=200", "m=1", "r=60", "--train", 9, "--choice"],
            3,
            "cannot list",
        ),
        (["eval", "C(n, 2) +* 1"], 2, "column 10"),
        (["eval", "C(n, 2)"], 2, "no value for n"),
        (["eval", "2**10**10"], 3, "limit"),
        (["verify", "pair-as-prnted"], 2, "did you mean 'pair-as-printed'"),
        (["verify", "pair", "--max-size", 1], 2, "at least 2"),
        (["verify", "pair", "--max-size", 10**6], 3, "up to L = 30"),
        (["verify", "pair", "--report", "no/such/folder.tex"], 2, "folder does not exist"),
    ],
)
def test_bad_input_gets_a_message_and_no_result(cli, arguments, status, message):
    run = cli(*arguments)
    assert (run.status, run.out) == (status, "") and message in run.err


def test_eval_prints_the_value_alone(cli):
    assert cli("eval", "C(L-1, l-1)/C(L, l)", "L=10", "l=4").out == "2/5\n"
    assert cli("eval", "-h + eps", "h=1", "eps=5%").out == "-19/20\n"
    assert cli("eval", "exp(1)", "--digits", 5).out == "2.7183\n"


@pytest.mark.parametrize(
    ("ids", "status"),
    [
        (["own-family"], 0),
        (["no-cases"], 3),
        (["no-cases", "narrow-window"], 1),
        (["narrow-window", "absent"], 2),
    ],
)
def test_verify_exits_with_the_first_status_that_applies(cli, ids, status):
    assert cli("verify", *(EXAMPLES / f"claims/{id}.toml" for id in ids)).status == status


def test_an_expected_refutation_passes_and_its_absence_fails(cli):
    assert cli("verify", "lattice-as-printed").status == 0
    assert cli("verify", "lattice-as-printed", "--max-size", 2).status == 1


def test_the_table_of_the_catalog_fits_the_screen_and_explains_only_surprises(cli):
    lines = cli("verify", "--max-size", 2).out.splitlines()
    table = lines[: lines.index("In no paper")]
    assert max(map(len, table)) <= 100
    assert sum("Tight Bounds for the Probability of Overfitting" in line for line in table) == 1
    assert "pair-as-printed Theorem 7 refuted, as expected" in " ".join(" ".join(table).split())
    explained = {line.partition(":")[0] for line in lines}
    # The lattice first fails at L = 3.
    assert "lattice-as-printed" in explained and "pair-as-printed" not in explained
    asked = cli("verify", "pair", "pair-as-printed", "--max-size", 2, "--evidence").out
    assert "every parameter with L <= 2" in asked and "left side" in asked


def test_a_refutation_is_reproduced_by_its_commands(cli):
    (found,) = json.loads(cli("verify", "pair-as-printed", "--json").out)
    example = found["counterexample"]
    assert example["parameters"] == {"L": 2, "l": 1, "m0": 0, "m1": 0, "m2": 1, "eps": "1/2"}
    assert (example["left"], example["right"], example["matrix"]) == ("1/2", "0", [[0, 1], [0, 0]])
    assert (
        json.loads(cli(*shlex.split(example["command"])[1:], "--json").out)[0]["counterexample"]
        == example
    )
    compute = cli("verify", "pair-as-printed").out.partition("combexact compute")[2].splitlines()[0]
    assert json.loads(cli("compute", *compute.split(), "--json").out)["overfitting"] == {
        "1/2": "1/2"
    }


def test_list_names_every_statement_and_family(cli):
    words = cli("list").out.split()
    assert {claim.id for claim in cx.statements()} | {"monotone-chain", "box"} <= set(words)


def test_a_small_command_imports_no_heavy_library():
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "combexact",
        "compute",
        SMALL,
        "--train",
        "8",
    ]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "gmpy2" in imported
    assert not imported & {"sympy", "numba", "scipy", "z3", "matplotlib", "pandas"}


def test_every_public_name_exists():
    assert [name for name in cx.__all__ if getattr(cx, name) is None] == []
