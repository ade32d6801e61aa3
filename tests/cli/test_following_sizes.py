"""In a sweep, a size may be a formula in the others."""

import json

import pytest

import combexact as cx


def test_the_train_size_and_a_parameter_follow_the_swept_names(cli):
    run = cli("compute", "monotone-chain", "D=L/4", "L=8..16..4", "m=1", "--train", "L/2", "--json")
    for L, result in zip((8, 12, 16), json.loads(run.out), strict=True):
        law = cx.law(cx.family("monotone-chain", L=L, m=1, D=L // 4), L // 2, engine="reference")
        assert (result["train"], result["ccv"]) == (L // 2, str(law.ccv()))


@pytest.mark.parametrize(
    ("train", "sizes"),
    [
        ("floor(L/2)", [2, 3]),
        ("L-2..L-1", [3, 4, 4, 5]),
        ("1,min(L,max(m,3))", [1, 3, 1, 3]),
        ("2e0", [2, 2]),
    ],
)
def test_any_number_of_a_range_or_a_list_may_be_a_formula(cli, train, sizes):
    run = cli("compute", "single", "L=5..6", "m=1", "--train", train, "--json")
    assert [result["train"] for result in json.loads(run.out)] == sizes


def test_a_file_of_errors_has_its_own_size(cli, tmp_path):
    (path := tmp_path / "errors.csv").write_text("a,b\n0,1\n1,0\n0,0\n1,1\n")
    assert json.loads(cli("compute", path, "--train", "L/2", "--json").out)["train"] == 2


@pytest.mark.parametrize(
    ("train", "complaint"),
    [
        ("L/2", "it is 5/2 at L=5; write floor(L/2)"),
        ("sqrt(L)", "write floor(sqrt(L))"),
        ("n/2", "unknown name 'n'"),
        ("L>2", "not a relation"),
        ("L/(m-1)", "division by zero"),
    ],
)
def test_a_size_that_is_no_whole_number_is_bad_input(cli, train, complaint):
    run = cli("compute", "single", "L=4..5", "m=1", "--train", train)
    assert run.status == 2 and complaint in run.err
