"""Inequalities, and the identities with products or with powers of a parameter."""

import json

import pytest
from identities import BEYOND, grid, holds, outcome
from marks import slow_unless

import combexact as cx

SLOW = {
    "one-term-of-vandermonde", "h-at-most-1", "alternating-positive", "inverse-squares-limit",
    "middle-is-largest", "binomial-over-ratio", "compound-interest", "binomial-tail",
    "H-at-real-thresholds", "smallest-binomial", "rising-convolution", "factorial-below-1000",
    "sauer", "mean-of-roots", "product-of-cubes", "factorial-over-power", "half-harmonic",
    "central-binomial-share", "slow-growth",
}  # fmt: skip


def names(true):
    return [slow_unless(x["name"] not in SLOW, x["name"]) for x in BEYOND if x["true"] == true]


@pytest.mark.parametrize("name", names(True))
def test_a_true_claim_is_proved_and_its_certificate_rechecks(name):
    result = outcome(name)
    assert (result.verdict, result.reason) == ("proved", None)
    assert all(holds(result.claim, point) for point in grid(result.claim, 10))
    again = cx.recheck(json.loads(json.dumps(result.certificate)))
    assert again.text() == result.text()


@pytest.mark.parametrize("name", names(False))
def test_a_false_claim_is_refuted_at_a_point_where_it_fails(name):
    result = outcome(name)
    assert result.verdict == "refuted"
    point = result.counterexample.parameters
    assert all(cx.Formula(node).evaluate(**point) for node in result.claim.given)
    assert not cx.Formula(result.claim.statement).evaluate(**point)


def test_a_claim_that_fails_far_out_is_refuted_where_it_first_fails():
    first, factorial = 1, 1
    while factorial < 30**first:
        first += 1
        factorial *= first
    assert outcome("factorial-below-30").counterexample.parameters == {"n": first}


def test_the_proof_shows_the_products_of_its_goals():
    assert "Product(j + 1/2, (j, 0, n - 1))" in outcome("odd-product").text()


def test_an_inequality_is_proved_and_rechecked_from_the_command_line(cli, tmp_path):
    path = tmp_path / "proof.json"
    run = cli("prove", "C(2*n, n) < 4**n", "--given", "n >= 1", "--certificate", str(path))
    assert run.status == 0
    run = cli("recheck", str(path), "--steps")
    assert run.status == 0
    assert "Take the larger side minus the smaller side" in run.out
    assert "Use induction on n" in run.out
