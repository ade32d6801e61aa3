import math
from fractions import Fraction
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import combexact as cx
from combexact import limits
from combexact.theory.methods import METHODS

THRESHOLDS = st.fractions(0, 1, max_denominator=12)


@st.composite
def matrices(draw):
    """Walks that change one error or none at a step, or jump: edges and equal columns abound."""
    objects = draw(st.integers(2, 8))
    steps = st.sampled_from([0, *(1 << i for i in range(objects))]) | st.integers(0, 2**objects - 1)
    masks = [draw(steps)]
    for step in draw(st.lists(steps, max_size=7)):
        masks.append(draw(st.sampled_from(masks)) ^ step)
    return cx.ErrorMatrix.from_masks(objects, masks)


def share(L, l, event):
    return Fraction(sum(event(set(train)) for train in combinations(range(L), l)), math.comb(L, l))


def overfits(errors, train, L, eps):
    deviation = Fraction(len(errors - train), L - len(train))
    return deviation - Fraction(len(errors & train), len(train)) >= eps


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=80)
@given(matrices(), THRESHOLDS, st.data())
def test_no_bound_falls_below_the_exact_value(method, matrix, eps, data):
    L = matrix.objects
    l = data.draw(st.just(L // 2) | st.integers(1, L - 1))
    table = cx.compare_bounds(matrix, l, eps, method)
    law = cx.law(matrix, l, method, engine="reference")
    values = {"Q": law.overfitting(eps), "Q_strict": law.overfitting(eps, strict=True)}

    assert table.exact == values
    expected = {"UC", "VC", "local growth"}
    expected |= {"SC"} if method != "max-deviation" else set()
    expected |= {"local VC", "uniform VC"} if 2 * l == L else set()
    assert {bound.name for bound in table.bounds} == expected
    for bound in table.bounds:
        assert bound.value >= values[bound.quantity]
        assert (bound.ratio is None) == (values[bound.quantity] == 0)
    assert bool(table.factors) == (2 * l == L and values["Q_strict"] > 0)
    if table.factors:
        assert all(factor >= 1 for factor in table.factors.values())
        assert math.prod(table.factors.values()) == table["uniform VC"].ratio


@given(matrices(), THRESHOLDS, st.data())
def test_sc_and_uc_count_the_splits_that_leave_each_algorithm_a_chance(matrix, eps, data):
    L, sets = matrix.objects, set(matrix.error_sets)
    l = data.draw(st.integers(1, L - 1))

    def chance(own, better):
        in_train = {i for x in sets if own < x and len(x - own) == 1 for i in x - own}
        in_test = {i for x in sets if x < own and better(own - x) for i in own - x}
        return share(L, l, lambda t: in_train <= t and not in_test & t and overfits(own, t, L, eps))

    assert cx.sc_bound(matrix, l, eps) == sum(chance(x, lambda gap: True) for x in sets)
    assert cx.uc_bound(matrix, l, eps) == sum(chance(x, lambda gap: len(gap) == 1) for x in sets)


def test_sc_is_exact_on_a_monotone_chain():
    chain = cx.family("monotone-chain", L=60, m=6, D=20)
    assert cx.sc_bound(chain, 25, "0.1") == cx.law(chain, 25).overfitting("0.1")


@given(st.integers(2, 30), THRESHOLDS, THRESHOLDS, st.data())
def test_gamma_and_the_vc_bound_follow_the_papers(L, eps, sigma, data):
    l = data.draw(st.integers(1, L - 1))
    k = L - l

    def tail(m, top):
        train_errors = range(max(0, m - k), min(math.floor(top), l) + 1)
        ways = sum(math.comb(m, s) * math.comb(L - m, l - s) for s in train_errors)
        return Fraction(ways, math.comb(L, l))

    errors = range(math.ceil(eps * k), math.floor(k + sigma * l) + 1)
    gamma = max(tail(m, min(Fraction(l, L) * (m - eps * k), sigma * l)) for m in errors)
    assert cx.combinatorial_factor(L, l, eps, sigma) == gamma
    worst = max(tail(m, Fraction(l, L) * (m - eps * k)) for m in range(L + 1))
    assert cx.vc_bound(cx.ErrorMatrix.from_masks(L, [0, 1, 1]), l, eps) == 2 * worst


def test_the_local_growth_counts_chosen_vectors_once():
    # The last column is never chosen, and the first two are equal.
    law = cx.law([[1, 1, 0, 1], [0, 0, 1, 1], [0, 0, 0, 1], [0, 0, 0, 1]], 2, "randomized")
    assert cx.local_family(law) == (0, 1, 2)
    assert cx.local_growth(law) == 2
    # One split in six trains on both errors, so σ = 1/2 and Γ is 1/2.
    assert cx.local_growth_bound(law, "1/4") == 1
    assert float(cx.local_vc_bound(law, "1/4")) == pytest.approx(3 * math.exp(-1 / 8))
    assert cx.overestimation_factors(law, "1/4").localization == Fraction(3, 2)


def test_a_family_and_its_matrix_give_the_same_table():
    family = cx.family("box", L=12, m=2, p=2, D=3)
    assert cx.compare_bounds(family, 6, "0.2").bounds == (
        cx.compare_bounds(family.matrix(), 6, "0.2").bounds
    )


def test_a_learner_gets_no_sc_bound():
    def last_label(X, y):
        return lambda x: y[-1]

    table = cx.compare_bounds(cx.Sample(range(6), [0, 0, 0, 1, 1, 1]), 3, "0.2", last_label)
    assert [b.name for b in table.bounds] == ["UC", "VC", "local growth", "local VC", "uniform VC"]
    assert all(bound.ratio >= 1 for bound in table.bounds)


def test_a_bound_beyond_its_limit_is_left_out():
    single = cx.family("single", L=limits.WORST_CASE_OBJECTS + 2, m=3)
    table = cx.compare_bounds(single, 1, "0.00001")
    assert [bound.name for bound in table.bounds] == ["SC", "UC"]
    assert "VC bound, local growth bound, splitting loss (the maximum over m" in table.notes[0]


def test_a_learners_name_stays_text_in_html():
    def learner(X, y):
        return lambda x: 0

    learner.__name__ = "<b>"
    html = cx.compare_bounds(cx.Sample(range(2), [0, 1]), 1, 0, learner)._repr_html_()
    assert "&lt;b&gt;" in html and "uniform VC" in html


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda rows: cx.uniform_vc_bound(rows, 1, 0), "needs l == k"),
        (lambda rows: cx.local_vc_bound(cx.law(rows, 1), 0), "needs l == k"),
        (lambda rows: cx.overestimation_factors(cx.law(rows, 2), 1), "Q_strict > 0"),
        (lambda rows: cx.sc_bound(rows, 4, 0), "1 <= l < L"),
        (lambda rows: cx.vc_bound(rows, 2, 5), "0 <= eps <= 1"),
        (lambda rows: cx.local_growth(cx.ErrorMatrix(rows)), "expected an exact law"),
        (lambda rows: cx.uc_bound(cx.Sample(rows, [0] * 4), 2, 0), "no algorithms of its own"),
        (lambda rows: cx.compare_bounds(rows, 2, 0, "frist"), "did you mean 'first'"),
    ],
)
def test_bad_requests_are_refused(call, message):
    with pytest.raises(cx.InputError, match=message):
        call([[0], [1], [0], [0]])
