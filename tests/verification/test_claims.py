import json
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import pytest

import combexact as cx
from combexact.catalog.universes.matrices import any_matrices
from combexact.engines.parallel import pool
from combexact.model.law import CountedLaw
from combexact.verification import checking, verify

ROOT = Path(__file__).parents[2]
EXPECTED = json.loads((ROOT / "tests/data/claim-verdicts.json").read_text())


@pytest.mark.parametrize("id", EXPECTED)
def test_the_example_claims_get_their_verdicts(id):
    verdict = cx.verify(ROOT / f"examples/claims/{id}.toml")
    assert (verdict.id, verdict.verdict) == (id, EXPECTED[id]["verdict"])
    if verdict.verdict == "refuted":
        assert verdict.counterexample.parameters["L"] == EXPECTED[id]["L"]


def test_the_counterexample_has_the_smallest_size_over_all_relations():
    claim = cx.claim(["n(0) < 6", {"claim": "L < 4", "family": "numbers"}], family="single")
    assert cx.verify(claim).counterexample.parameters == {"L": 4}


def test_every_parameter_is_tried_up_to_the_default_size():
    claim = cx.claim("[L == 8 and l == 7 and m == 3 and D == 5] == 0", family="monotone-chain")
    assert cx.verify(claim).verdict == "refuted"
    assert cx.verify(claim, max_size=7).cases == sum(
        (L - 1) * (L + 1) * (L + 2) // 2 for L in range(2, 8)
    )


def test_the_optional_parameter_ranges_only_when_it_is_named():
    assert cx.verify(cx.claim("algorithms == 2*D + 1", family="unimodal-chain"), 4)
    assert not cx.verify(cx.claim("D2 == D", family="unimodal-chain"), 4)


def test_one_relation_without_cases_leaves_the_claim_undecided():
    claim = cx.claim(["CCV == m/L", {"claim": "Q == 5", "given": "m > L"}], family="single")
    verdict = cx.verify(claim)
    assert verdict.verdict == "undecided" and "Q == 5" in verdict.reason


@pytest.mark.parametrize(
    ("relation", "reason"),
    [
        ("CCV*L/m == 1", "at L=2, l=1, m=0: division by zero"),
        ("P(1) >= 0", "P takes 0 to 0 here, not 1"),
        ("Q < 2**10**10", "exceeds the limit"),
    ],
)
def test_a_case_without_a_value_leaves_the_claim_undecided(relation, reason):
    verdict = cx.verify(cx.claim(relation, family="single"))
    assert verdict.verdict == "undecided" and reason in verdict.reason


def test_a_chain_of_relations_shows_the_link_that_fails():
    found = cx.verify(cx.claim("0 <= CCV <= 1/3 <= 1", family="single")).counterexample
    assert (found.left, found.operator, found.right) == (Fraction(1, 2), "<=", Fraction(1, 3))


def test_an_own_family_of_vectors():
    family = {"layers": [0, 1], "vectors": {"a": ["L", 1]}, "error": "a(i + 1) == 1"}
    assert cx.verify(cx.claim("CCV == 1/k and algorithms == L + 1", family=family))


def test_an_own_family_of_absurd_size_is_refused():
    family = {"algorithms": "2**60", "error": "i == a"}
    assert "limit" in cx.verify(cx.claim("Q <= 1", family=family)).reason


def test_an_abbreviation_cannot_stand_in_for_the_enumerated_value():
    with pytest.raises(cx.InputError, match="already has a meaning"):
        cx.claim("Q == 1", family="single", define={"Q": "1"})
    claim = cx.claim("P(d) == P_d", family="single", each="d", given="d == 0", define={"P_d": "d"})
    assert cx.verify(claim).verdict == "refuted"


def test_any_matrix_lists_every_small_one():
    listed = {tuple(sorted(map(tuple, matrix.rows()))) for matrix in any_matrices(3)}
    for cells in range(2**9):
        rows = [tuple(cells >> 3 * i + a & 1 for a in range(3)) for i in range(3)]
        assert tuple(sorted(rows)) in listed


def test_a_counterexample_that_the_reference_engine_denies_is_not_reported(monkeypatch):
    def miscounted(family, l, method):
        return CountedLaw(family.matrix(), l, method, "enumeration", {(0, 0): 2})

    monkeypatch.setattr(checking, "by_enumeration", miscounted)
    with pytest.raises(AssertionError, match="does not confirm"):
        cx.verify("single-algorithm")


@pytest.mark.parametrize("executor", [lambda: ThreadPoolExecutor(3), pool])
def test_workers_give_the_same_verdicts(executor):
    late = cx.claim("Q + [L == 6 and m == 2] <= 1", family="monotone-chain")
    ids = ["monotone-chain-long", "lattice-as-printed", "lattice", "gamma-correct"]
    claims = [late, *map(cx.statement, ids)]
    with executor() as workers:
        shared = cx.verify_all(claims, 6, workers)
    alone = [cx.verify(claim, 6) for claim in claims]
    assert [v.as_json() for v in shared] == [v.as_json() for v in alone]


def test_no_larger_case_is_made_once_a_claim_is_refuted(monkeypatch):
    sizes, cases = [], verify.cases
    monkeypatch.setattr(verify, "cores", lambda: 1)
    monkeypatch.setattr(verify, "cases", lambda *x: sizes.append(x[1]) or cases(*x))
    assert cx.verify("pair-as-printed").counterexample.parameters["L"] == 2
    assert sizes == [2]
