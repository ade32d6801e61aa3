"""A step that is false, or that cannot be proved, never gets into a derivation."""

from dataclasses import replace

import pytest

import combexact as cx
from combexact.derivations import derive, matrix, worked
from combexact.errors import Rejected, Undecided
from combexact.narration import generating
from combexact.narration.laws import Telling
from combexact.narration.steps import StepFailed
from combexact.syntax.tree import Number


def test_a_false_step_of_a_file_is_named():
    claim = cx.claim("Q <= R", family="any-matrix", steps=["errors(mu(X), X) == 0"])
    with pytest.raises(Undecided, match=r"the step errors\(mu\(X\), X\) == 0 fails at L=2"):
        cx.derive(claim)


def test_a_false_assumed_step_is_an_error():
    claim = cx.claim("Q <= R", family="any-matrix", steps=[{"claim": "Q <= 1/2", "assumed": True}])
    with pytest.raises(StepFailed, match="Q <= 1/2 is refuted"):
        cx.derive(claim)


@pytest.mark.parametrize(
    ("says", "message"),
    [("By {missing}.", "unknown label 'missing'"), ("So `1 +`.", "step 1: says")],
)
def test_bad_words_are_named(says, message):
    claim = cx.claim("Q <= R", family="any-matrix", steps=[{"claim": "R <= 1", "says": says}])
    with pytest.raises(cx.InputError, match=message):
        cx.derive(claim)


def test_a_wrongly_told_case_is_dropped_or_else_rejected(monkeypatch):
    told = generating.condition_of
    monkeypatch.setattr(derive, "_of_statement", derive._of_statement.__wrapped__)
    monkeypatch.setattr(
        generating,
        "condition_of",
        lambda choice, case: told(choice, replace(case, placements=case.placements[:1])),
    )
    assert "Now count as in Theorem 2" in cx.derive("monotone-chain-short").text()
    monkeypatch.setattr(Telling, "accepts", lambda *_: True)
    with pytest.raises(Rejected, match="may fail on a split"):
        cx.derive("monotone-chain-short")


def test_wrong_sets_of_a_matrix_are_rejected():
    sets = cx.generating_sets([[0, 1], [1, 0], [0, 1], [0, 0]], train=2)
    with pytest.raises(StepFailed, match="generating sets are wrong"):
        matrix.derive_from_sets(replace(sets, terms=sets.terms[::-1]), None)


def test_a_wrong_formula_for_a_matrix_is_rejected(monkeypatch):
    monkeypatch.setattr(matrix, "overfitting_formula", lambda sets: Number(0))
    with pytest.raises(StepFailed, match="Q = 0 is false"):
        cx.derive([[0, 1], [1, 0], [0, 1], [0, 0]], train=2)


@pytest.mark.parametrize("L", [6, 60])
def test_wrong_numbers_in_an_example_are_rejected(L, monkeypatch):
    cx.derive("single-algorithm")
    fill = worked.Filling.of

    def miscount(self, node):
        return Number(2) if getattr(node, "name", "") == "m" else fill(self, node)

    monkeypatch.setattr(worked.Filling, "of", miscount)
    with pytest.raises(StepFailed, match="in the example"):
        cx.derive("single-algorithm", train=L // 2, L=L, m=3, eps="1/100")
