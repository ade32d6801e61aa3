"""Claims that are true in every small case, and what the probes past those make of them."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import combexact as cx
from combexact.catalog.families import family_names
from combexact.catalog.universes.matrices import ANY_MATRIX
from combexact.engines import reference
from combexact.theory.methods import CLAIM_METHODS, METHODS
from combexact.verification import bit_slicing, merging, probe, probing

THEOREMS = Path(__file__).parents[1] / "data/theorems"
EXPECTED = json.loads((THEOREMS / "expected.json").read_text())
FALSE = {id: entry["L"] for id, entry in EXPECTED.items() if not entry["true"]}
LARGE = ["l >= 10", "k >= 10"]
# True in every small case, each with a size at which it fails. The first four run by default.
MISTAKES = [
    ("pair", "mean_deviation*min(l, k) <= 2", [], 24),
    ("interval-layer", "mean_deviation*min(l, k) <= 6", [], 14),
    ("any-matrix", "mean_deviation <= 2/sqrt(min(l, k))", [], 10),
    ("any-matrix", "Q <= 1/2", ["l >= 5", "k >= 5", "eps >= 9/10"], 10),
    # 1/l for 1/sqrt(l), or eps for its square.
    ("pair", "mean_deviation*min(l, k) <= 3", [], 54),
    ("pair", "mean_deviation*k <= 2", ["l == 2*k"], 51),
    ("box", "mean_deviation*min(l, k) <= 5", [], 12),
    ("cube-layer", "mean_deviation*min(l, k) <= 6", [], 14),
    ("monotone-chain", "Q*(eps*min(l, k))**2 <= 6", [], 108),
    ("unimodal-chain", "Q <= 8*exp(-eps*min(l, k))", [], 18),
    ("any-unimodal-chain", "Q*(eps*min(l, k))**2 <= 6", [], 108),
    ("any-matrix", "mean_deviation*min(l, k) <= 2*log(algorithms) + 1", [], 34),
    ("any-matrix", "mean_deviation*min(l, k) <= 2*shattered", [], 26),
    # No term for the complexity of the family.
    ("any-order", "mean_deviation <= 2/sqrt(min(l, k))", [], 10),
    ("any-order", "CCV <= delta + 4/min(l, k)", [], 10),
    ("interval-lower-layers", "mean_deviation*min(l, k) <= 5", [], 12),
    # Hypotheses that no small case meets.
    ("lattice", "CCV <= m/L + 1/4", [*LARGE, "D >= 2"], 20),
    ("interval-layer", "mean_deviation <= 1/3", LARGE, 20),
    ("any-matrix", "mean_deviation <= 1/2", ["shattered >= 7"], 7),
    ("any-matrix", "CCV <= 9/10", ["min(l, k) >= 6", "Min(n(a), (a, 0, algorithms - 1)) == 0"], 12),
]


@pytest.fixture
def few_probes():
    """These tests get the probes that users get."""


@pytest.mark.parametrize("id", FALSE)
def test_a_false_theorem_is_refuted_at_its_smallest_size(id):
    found = cx.verify(THEOREMS / f"{id}.toml").counterexample
    assert (found.parameters["L"], found.is_smallest) == (FALSE[id], True)


@pytest.mark.slow
@pytest.mark.parametrize("id", [id for id in EXPECTED if id not in FALSE])
def test_a_true_theorem_holds(id):
    assert cx.verify(THEOREMS / f"{id}.toml").verdict == "holds"


@pytest.mark.parametrize(
    ("family", "relation", "hypotheses", "L"),
    [*MISTAKES[:4], *(pytest.param(*x, marks=pytest.mark.slow) for x in MISTAKES[4:])],
)
def test_a_common_mistake_is_refuted(monkeypatch, family, relation, hypotheses, L):
    # Trying every smaller case afterwards would take most of the time.
    monkeypatch.setattr(probing, "_CLEARING", 0)
    verdict = cx.verify(cx.claim(relation, family=family, given=hypotheses))
    assert verdict.verdict == "refuted"
    assert verdict.counterexample.parameters["L"] <= L


@pytest.mark.slow
def test_a_counterexample_with_thousands_of_tied_algorithms_is_confirmed():
    keys = {"family": "cube-layer", "method": "randomized", "given": ["l >= 8", "k >= 8"]}
    # The middle layer has an algorithm that errs on just the test set.
    assert cx.verify(cx.claim("mean_deviation*l <= 7", **keys)).counterexample.left == 8


def test_a_claim_that_only_probes_reach_says_so(monkeypatch):
    monkeypatch.setattr("combexact.verification.verify.PROBING_WORK", 100_000)
    verdict = cx.verify(cx.claim("CCV == m/L", family="single", given=LARGE))
    assert (verdict.verdict, verdict.cases) == ("holds", verdict.probes) and verdict.cases > 0
    assert verdict.covered.startswith("no case meets the hypotheses among every parameter with L")
    assert cx.verify(verdict.claim, max_size=8).verdict == "undecided"


def test_the_evidence_gives_the_reach_of_the_costliest_boundary_values(monkeypatch):
    monkeypatch.setattr("combexact.verification.verify.PROBING_WORK", 600_000)
    tested, decide = [], probe._outcome

    def recorded(ready, point, *rest):
        outcome = decide(ready, point, *rest)
        tested.append(point.values)
        return outcome

    monkeypatch.setattr(probe, "_outcome", recorded)
    verdict = cx.verify(cx.claim("CCV <= m/k", family="cube-layer"))
    middle = max(x["L"] for x in tested if x["L"] == 2 * x["l"] == 2 * x["m"])
    assert verdict.covered.endswith(f"boundary values up to L = {middle}")
    assert max(x["L"] for x in tested) > 10 * middle
    assert verdict.probes == len({tuple(x.items()) for x in tested}) < len(tested)


def test_any_matrix_has_a_member_of_every_bundled_family_at_every_size():
    for L in range(2, 12):
        members = [extreme(L=L) for extreme in ANY_MATRIX.extremes]
        assert {member.name for member in members} == {*family_names()}
    claim = cx.claim("algorithms != C(9, 4)", family="any-matrix")
    assert cx.verify(claim, max_size=9).verdict == "refuted"


@settings(max_examples=200)
@given(st.data(), st.sampled_from([*range(2, 10), 37, 70]), st.sampled_from([*CLAIM_METHODS]))
def test_the_counts_of_the_probes_agree_with_the_definition(data, L, method):
    masks = data.draw(st.lists(st.integers(0, 2**L - 1), min_size=1, max_size=12))
    sizes = range(1, L) if L < 10 else [1, 2, L - 2, L - 1]
    matrix, l = cx.ErrorMatrix.from_masks(L, masks), data.draw(st.sampled_from(sizes))
    expected = reference.count(matrix, l, CLAIM_METHODS[method])
    assert bit_slicing.count(matrix, l, method) == expected
    assert method not in METHODS or merging.count(matrix, l, method, lambda work: None) == expected
