from fractions import Fraction
from itertools import combinations
from math import comb

import pytest
from hypothesis import given
from ordered_samples import errors, labelled_points, monotone_rules

import combexact as cx
from combexact.bounds.monotone import compare_monotone_bounds
from combexact.errors import NotApplicable


def brute_ccv(points, labels, l, tie):
    L, rules, total = len(labels), monotone_rules(points), 0
    for train in combinations(range(L), l):
        fewest = min(errors(rule, labels, train) for rule in rules)
        best = [rule for rule in rules if errors(rule, labels, train) == fewest]
        total += tie(errors(rule, labels) - fewest for rule in best)
    return Fraction(total, (L - l) * comb(L, l))


@given(labelled_points(2, 6))
def test_exact_ccv_and_theorem_3_with_equal_points(case):
    sample = cx.OrderedSample(*case)
    L, e = sample.objects, sample.fewest_errors()
    for l in range(1, L):
        worst = brute_ccv(*case, l, max)
        assert cx.monotone_ccv(sample, l) == worst
        assert cx.monotone_ccv(sample, l, method="optimistic") == brute_ccv(*case, l, min)
        printed = sum(
            Fraction(comb(w, s) * comb(L - 1 - w, l - s), L * comb(L - 1, l))
            for w in sample.wedge_sizes()
            if w < e + L - l
            for s in range(min(e, l, w) + 1)
        )
        assert worst <= cx.monotone_ccv_bound(sample, l) == printed <= 1


@given(labelled_points(2, 6))
def test_every_bound_on_a_monotone_sample(case):
    points, labels = case[0], cx.OrderedSample(*case).best_classifier()
    sample, L = cx.OrderedSample(points, labels), len(labels)
    for l in range(1, L):
        table = compare_monotone_bounds(sample, l)
        powers = sum(Fraction(L - l, L) ** w for w in sample.wedge_sizes() if w < L - l)
        assert table["Corollary 3"].value == table["Theorem 3"].value
        assert table["Corollary 3, power form"].value == powers / L
        assert min(bound.value for bound in table.bounds) >= brute_ccv(points, labels, l, max)


def test_a_long_line_attains_the_linear_bound():
    sample = cx.OrderedSample(range(2000), [0] * 1000 + [1] * 1000)
    assert cx.monotone_ccv_bound(sample, 1500) == Fraction(2, 1501)
    assert cx.monotone_ccv_correct_bound(sample, 1500) == Fraction(2, 1501)


def test_hypotheses_are_checked():
    sample = cx.OrderedSample([1, 2, 3], [1, 0, 1])
    with pytest.raises(NotApplicable, match="δ is 1/3"):
        cx.monotone_ccv_correct_bound(sample, 2)
    with pytest.raises(cx.InputError, match="1 <= l < L"):
        cx.monotone_ccv_bound(sample, 3)
    with pytest.raises(cx.InputError, match="expected an OrderedSample"):
        cx.monotone_ccv([[0, 1], [1, 0]], 1)
    assert compare_monotone_bounds(sample, 2, "max-deviation").bounds == ()
