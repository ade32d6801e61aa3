"""Claims about any matrix, and claims with steps, as users prove them."""

import json
from pathlib import Path

import pytest
from marks import slow_unless

import combexact as cx
from combexact import kernel
from combexact.search import theorem_proofs

CLAIMS = json.loads((Path(__file__).parents[1] / "data/any-matrix.json").read_text())
QUICK = 6
UNION = """
family = "any-matrix"
claim = "CCV >= Min(n(a), (a, 0, algorithms - 1))/L"
"""
BEST = """
[[steps]]
each = ["b"]
given = ["b < algorithms", "n(b) == Min(n(a), (a, 0, algorithms - 1))"]
claim = "CCV >= mean(rate(b, Xbar)) == n(b)/L"
"""


def claim_of(case):
    keys = {"family": "any-matrix"} | {k: x for k, x in case.items() if k not in ("true", "claim")}
    return cx.claim(case["claim"], **keys)


@pytest.mark.parametrize(
    "case",
    [
        slow_unless(not x["true"] or n % QUICK == 0, x, id=x["claim"][:60])
        for n, x in enumerate(CLAIMS)
    ],
)
def test_a_true_claim_is_proved_and_a_false_one_refuted(case):
    found = cx.prove(claim_of(case))
    assert found.verdict == ("proved" if case["true"] else "refuted"), found.reason
    if found:
        assert cx.recheck(json.loads(json.dumps(found.certificate))).verdict == "proved"


def test_a_counterexample_shows_its_split():
    claim = cx.claim("errors(mu(X), X) <= errors(mu(X), Xbar)", family="any-matrix")
    found = cx.verify(claim).counterexample
    (column,) = zip(*found.matrix.rows(), strict=True)
    assert sum(column[x] for x in found.parameters["X"]) == found.left == 1
    assert found.point == "L=2, l=1, X={x_2}"


def test_a_random_choice_is_shown_with_its_split():
    claim = cx.claim("mu(X) == 0 or ties(X) == 1", family="any-matrix", method="randomized")
    assert cx.verify(claim).counterexample.parameters["mu(X)"] == 1


@pytest.mark.parametrize(
    ("relation", "family"),
    [
        ("Q <= R", "lattice"),
        ("Q <= Sum(H(L, l, m + d, z(m + d)), (d, 0, D))", "monotone-chain"),
        ("Q <= H(L, l, m0 + m1, z(m0 + m1)) + H(L, l, m0 + m2, z(m0 + m2))", "pair"),
    ],
)
def test_a_general_theorem_applies_to_a_family_without_its_law(relation, family):
    certificate = cx.prove(cx.claim(relation, family=family)).certificate
    assert certificate["general"] and not certificate.get("laws")


def proved(tmp_path, text):
    (path := tmp_path / "claim.toml").write_text(text)
    return cx.prove(path)


def test_a_step_supplies_the_idea_and_is_in_the_proof(tmp_path):
    assert "steps in the claim file" in proved(tmp_path, UNION).reason
    step, claim = kernel.check(proved(tmp_path, UNION + BEST).certificate).then
    assert (step.name, claim.name) == ("step 1, pessimistic", "part 1, pessimistic")


def test_a_false_step_is_named_and_proves_nothing(tmp_path):
    found = proved(tmp_path, UNION + BEST.replace("CCV >=", "CCV =="))
    assert found.verdict == "undecided" and "CCV == mean" in found.reason
    assert found.check.verdict == "holds"


def test_an_assumed_step_leaves_the_claim_undecided(tmp_path):
    text = 'family = "any-matrix"\nclaim = "Q <= 2*R"\n[[steps]]\nclaim = "Q <= R"\nassumed = true'
    found = proved(tmp_path, text)
    assert (found.verdict, found.certificate) == ("undecided", None)
    assert found.reason == "all is proved but Q <= R, which is only checked"


@pytest.mark.slow
def test_a_statement_of_the_catalog_can_be_cited(tmp_path):
    text = 'family = "any-matrix"\nclaim = "Delta_local <= 2*C(L, l)"\n[[steps]]\ncite = "{}"'
    assert proved(tmp_path, text.format("local-growth-limits"))
    assert not proved(tmp_path, text.format("pair-as-printed"))
    with pytest.raises(cx.InputError, match="unknown statement"):
        proved(tmp_path, text.format("no-such-theorem"))


@pytest.mark.slow
@pytest.mark.parametrize("id", ["local-vc-bound", "uniform-vc-bound", "overestimation-factors"])
def test_the_classical_bounds_follow_from_the_estimate_with_exp(id):
    assert theorem_proofs.shipped(cx.statement(id)) is None
    assert cx.prove(id).reason.startswith("all is proved but Gamma(eps, 1) < 1.5*exp(")
