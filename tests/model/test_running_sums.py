"""Pooled terms against the evaluator's plain sums, and against counting."""

from pathlib import Path

import pytest
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st

import combexact as cx
from combexact.engines import closed_form
from combexact.formulas.evaluate import evaluate
from combexact.model import running_sums
from combexact.model.pooling import pooling
from combexact.syntax.building import Span, filled
from combexact.theory.measures import FUNCTIONALS
from combexact.theory.term_formulas import term_formula
from combexact.theory.terms import Term

FAMILIES = Path(__file__).parents[2] / "examples" / "families"
RANGES = [
    [("t", "0", "D"), ("d", "0", "t")],
    [("d", "0", "D"), ("t", "d", "2*D - d")],
    [("u", "0", "1"), ("t", "u", "D"), ("d", "t - 3", "D - t")],
]
WEIGHTS = ["1/(t + 1)", "-(d - 2)/(2*t + 3)", "C(D, t)*max(0, t - d)", "[d < 3]/2**t"]


def term(ranges, weight, train="1", test="t", errors="m + 3 + d", forced="0", neutral="m"):
    return Term(
        each=tuple(Span(name, filled(low), filled(high)) for name, low, high in ranges),
        weight=filled(weight),
        train=filled(train),
        test=filled(test),
        errors=filled(errors),
        train_errors=filled(forced),
        neutral_errors=filled(neutral),
    )


@given(
    st.builds(
        term,
        st.sampled_from(RANGES),
        st.sampled_from(WEIGHTS),
        train=st.sampled_from(["0", "[t < D]", "t"]),
        test=st.sampled_from(["t", "2*t + 1"]),
        errors=st.sampled_from(["m + 3 + d", "m + d*d + t"]),
        forced=st.sampled_from(["0", "[d > 1]"]),
        neutral=st.sampled_from(["m", "0"]),
    ),
    st.integers(1, 79),
    st.integers(0, 25),
    st.fractions(-1, 1, max_denominator=40),
    st.sampled_from([8, 2**20]),
)
def test_a_pooled_term_equals_its_formula(term, l, m, eps, at_once):
    scope = {"L": 80, "l": l, "k": 80 - l, "m": m, "D": 6}
    pooled = running_sums.PooledTerm(term, pooling(term), scope)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(running_sums, "_BLOCKS_AT_ONCE", at_once)
        for name in "Q", "Q_strict", "R", "CCV":
            share = evaluate(term_formula(term, FUNCTIONALS[name]), scope | {"eps": mpq(eps)})
            assert pooled.total(FUNCTIONALS[name], mpq(eps)) == share * evaluate(
                filled("C(L, l)"), scope
            )


def test_blocks_with_splits_of_their_own_are_not_pooled():
    assert not pooling(term(RANGES[0], "1", train="d"))
    assert not pooling(term(RANGES[0], "C(t, d)"))


@pytest.mark.parametrize(
    "name",
    [
        "monotone-chain",
        "unimodal-chain",
        pytest.param(FAMILIES / "three-step-chain.toml", marks=pytest.mark.slow),
        pytest.param(FAMILIES / "three-arms.toml", marks=pytest.mark.slow),
    ],
)
def test_the_randomized_method_on_chains_equals_the_count(name, monkeypatch):
    monkeypatch.setattr(closed_form, "_FEWEST_POOLED", 0)
    lengths = {"A": 7, "B": 4, "E": 5} if "arms" in str(name) else {"D": 7}
    family = cx.family(name, L=150, m=30, **lengths)
    closed, counted = (cx.law(family, 64, "randomized", x) for x in ("formula", "blocks"))
    for ask in lambda x: x.overfitting("1/25"), lambda x: x.risk("1/4"), cx.Law.mean_deviation:
        assert ask(closed) == ask(counted)


def test_a_sum_beyond_the_budget_is_refused_at_once():
    law = cx.law(cx.family("monotone-chain", L=10**6, m=10**5, D=400_000), 500_000, "randomized")
    with pytest.raises(cx.TooLarge, match="too many terms to add up"):
        law.overfitting("0.01")
