"""Claims that a careless reading proves, and families whose names could collide with ours."""

import json
from pathlib import Path

import pytest

import combexact as cx
from combexact import kernel
from combexact.errors import Rejected

DATA = Path(__file__).parents[1] / "data"
CASES = DATA / "verdicts"


@pytest.mark.parametrize(
    ("name", "point"),
    [
        ("order-of-vectors", {"L": 2}),
        ("negative-index", {"d": -1}),
        ("negative-index-late", {"L": 10}),
    ],
)
def test_a_false_claim_is_refuted(name, point):
    for check in (cx.verify, cx.prove):
        found = check(CASES / f"{name}.toml")
        assert found.verdict == "refuted"
        assert point.items() <= found.counterexample.parameters.items()


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [("five", ["eps=0"], "meet the"), ("no-case", [], "meet the"), ("half-limit", [], "L=2")],
)
def test_an_empty_or_undefined_claim_is_not_proved(name, values, reason, cli):
    run = cli("prove", CASES / f"{name}.toml", *values, "--json")
    assert json.loads(run.out)["verdict"] == "undecided"
    assert reason in json.loads(run.out)["reason"]


@pytest.mark.parametrize(
    "path", sorted(DATA.glob("certificates-version-2/false/*.json")), ids=lambda path: path.stem
)
def test_a_stored_certificate_of_such_a_claim_no_longer_passes(path):
    with pytest.raises(Rejected):
        kernel.check(json.loads(path.read_text()))
    assert cx.recheck(path).verdict != "proved"


def test_the_certificate_of_a_sum_proves_the_equation_that_is_shown():
    found = cx.summation("Sum(j, (j, 1, n))/n", given=["n >= 1"])
    left, _ = kernel.check(found.certificate).formula.operands
    assert left == cx.formula("Sum(j, (j, 1, n))/n").tree
    assert not cx.summation("Sum(j, (j, 1, n))/n", given=["n >= 0"]).certificate


def test_a_parameter_may_have_the_name_of_a_method(cli):
    values = ["L=100", "first=10", "second=12", "--train=50", "--eps=0.05"]
    assert "0.3165085" in cli("compute", CASES / "family-with-first.toml", *values).out


@pytest.mark.parametrize(
    "command",
    [
        ("derive", "family-with-optional-n"),
        ("latex", "family-with-layer", "--quantity=CCV", "--method=randomized"),
    ],
)
def test_a_family_with_awkward_names_gets_its_formula(command, cli):
    run = cli(command[0], CASES / f"{command[1]}.toml", *command[2:])
    assert run.status == 0, run.err


def test_a_formula_whose_sums_are_short_is_its_law():
    path = CASES / "family-with-layer.toml"
    counted = cx.law(cx.family(path, L=7, e=2), 3, "randomized", "reference")
    assert cx.closed_form(path, "CCV", "randomized").evaluate(L=7, l=3, e=2) == counted.ccv()


@pytest.mark.slow
def test_a_formula_that_is_not_linked_to_its_law_is_refused(cli, monkeypatch):
    monkeypatch.setattr("combexact.search.theorems.proofs._routes", lambda *_: iter(()))
    path = CASES / "family-with-first.toml"
    with pytest.raises(cx.NotApplicable, match=r"no closed form was found.*link"):
        cx.closed_form(path, "CCV")
    assert "link from it to the claim is missing" in cli("derive", path).err
    assert cli("latex", path).out.startswith("% no closed form was found")


@pytest.mark.slow
def test_verify_gives_up_on_hypotheses_that_nothing_meets():
    verdict = cx.verify(cx.claim("Q <= 1", family="monotone-chain", given=["2**D < D"]))
    assert (verdict.verdict, verdict.cases) == ("undecided", 0)
