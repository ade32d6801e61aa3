from fractions import Fraction
from itertools import combinations

import pytest
import sympy
from definition import chosen, matrices_with_train_size
from hypothesis import given, settings
from hypothesis import strategies as st

import combexact as cx

DETERMINISTIC = ["pessimistic", "optimistic", "first", "max-deviation"]
CHAIN = cx.family("monotone-chain", L=6, m=1, D=2)
PAPER_SETS = [({0}, set()), ({1}, {0}), (set(), {0, 1})]


@settings(max_examples=200)
@given(matrices_with_train_size(8, 6), st.sampled_from(DETERMINISTIC))
def test_the_sets_satisfy_conjecture_2_and_give_p_and_q(case, method):
    rows, l = case
    sets = cx.generating_sets(rows, l, method)
    for train in map(set, combinations(range(len(rows)), l)):
        for a, terms in enumerate(sets.terms):
            total = sum(c for x, y, c in terms if x <= train and not y & train)
            assert total == (chosen(rows, train, method) == [a])
    assert not any(x & y for terms in sets.terms for x, y, _ in terms)
    law = cx.law(rows, l, method, "reference")
    assert sets.choice() == law.choice()
    assert [(eps, sets.overfitting(eps)) for eps, _ in law.steps()] == law.steps()


def test_the_piecewise_function_is_q_at_and_between_its_steps():
    piecewise, law = cx.generating_sets(CHAIN, 3).piecewise(), cx.law(CHAIN, 3, engine="reference")
    for sixths in range(-7, 8):
        at = piecewise.subs("eps", sympy.Rational(sixths, 6))
        assert at == law.overfitting(Fraction(sixths, 6))


@pytest.mark.parametrize(
    ("name", "most"), [("monotone-chain", 1), ("unit-neighborhood", 1), ("unimodal-chain", 2)]
)
def test_a_model_family_gets_as_few_terms_as_in_the_paper(name, most):
    family = cx.family(name, L=100, m=5, D=40)
    sets = cx.generating_sets(family, 50)
    assert {len(terms) for terms in sets.terms} == {1, most}
    assert sets.overfitting("0.1") == cx.law(family, 50).overfitting("0.1")


def test_the_papers_sets_for_a_chain_satisfy_conjecture_1():
    found = cx.check_sets(CHAIN, 3, PAPER_SETS)
    assert found.conjecture1 and found.conjecture2
    assert found.sets.choice() == [Fraction(1, 2), Fraction(3, 10), Fraction(1, 5)]


def test_a_sum_of_terms_satisfies_only_conjecture_2():
    terms = [[(set(), set(), 1), (set(), {0}, -1)], *PAPER_SETS[1:]]
    found = cx.check_sets(CHAIN, 3, terms)
    assert found.conjecture2 and not found.conjecture1


def test_wrong_sets_come_with_the_split_that_breaks_them():
    found = cx.check_sets(CHAIN, 3, [PAPER_SETS[0], ({1}, set()), PAPER_SETS[2]])
    assert not found and found.algorithm == 1
    assert {0, 1} <= set(found.split) and chosen(
        CHAIN.matrix().rows(), found.split, "pessimistic"
    ) == [0]


def test_a_sum_of_2_on_other_splits_is_not_accepted():
    terms = [[({0}, set(), 1), (set(), {0}, 2)], *PAPER_SETS[1:]]
    assert "add up to 2" in cx.check_sets(CHAIN, 3, terms).reason


def test_overlapping_sets_are_not_accepted():
    found = cx.check_sets([[0, 0], [1, 1]], 1, [(set(), set()), ({0}, {0})])
    assert not found and "both generate and destroy" in found.reason


@pytest.mark.parametrize("sets", [[], [({9}, set())] * 3, [3, 4, 5], {7: []}, [("x", "y")] * 3])
def test_malformed_sets_are_refused(sets):
    with pytest.raises(cx.InputError):
        cx.check_sets(CHAIN, 3, sets)
