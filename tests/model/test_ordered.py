from fractions import Fraction
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from ordered_samples import at_most, errors, labelled_points, monotone_rules
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

import combexact as cx
from combexact import limits

# Tiny samples try every rule, and larger ones take a minimum cut.
both_sizes = labelled_points() | labelled_points(9, 10)


@given(both_sizes)
def test_rules_and_the_best_one_follow_the_definition(case):
    points, labels = case
    sample, rules = cx.OrderedSample(points, labels), monotone_rules(points)
    best = min(rules, key=lambda rule: (errors(rule, labels), sum(rule)))
    assert sample.best_classifier() == best
    assert sample.nonmonotonicity() == Fraction(errors(best, labels), len(labels))
    assert sample.is_monotone() == (tuple(labels) in rules)
    columns = sorted(zip(*sample.error_matrix().rows(), strict=True))
    assert columns == sorted(tuple(np.bitwise_xor(rule, labels)) for rule in rules)


@given(both_sizes)
def test_longest_antichain(case):
    points, labels = case

    def is_antichain(objects):
        return not any(at_most(points[i], points[j]) for i, j in permutations(objects, 2))

    found = cx.OrderedSample(points, labels).longest_antichain()
    assert is_antichain(found)
    assert not any(map(is_antichain, combinations(range(len(points)), len(found) + 1)))


@given(labelled_points())
def test_a_wedge_is_the_part_of_a_class_on_which_an_error_forces_errors(case):
    points, labels = case
    sample, rules = cx.OrderedSample(points, labels), monotone_rules(points)
    for i, label in enumerate(labels):
        wrong = [rule for rule in rules if rule[i] != label]
        mates = [j for j, other in enumerate(labels) if other == label and j != i]
        forced = tuple(j for j in mates if all(rule[j] != label for rule in wrong))
        assert sample.wedge(i) == forced
        assert sample.wedge_sizes()[i] == len(forced)


def test_equal_points():
    sample = cx.OrderedSample([5, 5, 5, 7], [0, 1, 1, 1])
    assert not sample.is_monotone()
    assert sample.is_linear()
    assert sample.wedge_profile() == {0: 1, 1: 2, 2: 1}
    assert (sample.fewest_errors(), len(sample.longest_antichain())) == (1, 1)


def test_two_thousand_objects_agree_with_the_theorems_of_konig_and_dilworth():
    random = np.random.default_rng(0)
    X = random.random((2000, 3))
    y = X.sum(axis=1) + random.normal(0, 0.3, 2000) > 1.5
    below = (X[:, None] <= X[None]).all(axis=2) & ~np.eye(2000, dtype=bool)

    def matched(graph):
        return (maximum_bipartite_matching(csr_array(graph)) >= 0).sum()

    sample = cx.OrderedSample(X, y)
    assert sample.fewest_errors() == matched(below[y][:, ~y])
    assert len(sample.longest_antichain()) == 2000 - matched(below)
    assert cx.OrderedSample(X, sample.best_classifier()).is_monotone()
    with pytest.raises(cx.TooLarge, match="monotone rules"):
        sample.error_matrix()


def test_the_limit_on_rules_is_exact(monkeypatch):
    monkeypatch.setattr(limits, "LISTED_ALGORITHMS", 5)
    assert cx.OrderedSample(range(4), [0] * 4).error_matrix().algorithms == 5
    with pytest.raises(cx.TooLarge, match="more than 5 monotone rules"):
        cx.OrderedSample(range(5), [0] * 5).error_matrix()


def test_decreasing_features_by_name_or_position():
    frame = pd.DataFrame({"size": [1, 2, 3], "price": [9.5, 4.0, 1.5]})
    chain = cx.OrderedSample([1, 2, 3], [0, 0, 1])
    for marked in ("price", ["price"], [1], np.array([1])):
        assert cx.OrderedSample(frame, [0, 0, 1], decreasing=marked) == chain
    assert cx.OrderedSample(frame, [0, 0, 1]) != chain


def test_values_that_floats_would_merge_stay_apart():
    assert cx.OrderedSample(["0.1", "0.10000000000000000001"], [0, 1]).is_monotone()
    frame = pd.DataFrame({"time": [2**60, 2**60 + 1], "x": [0.5, 0.5]})
    assert cx.OrderedSample(frame, [0, 1]).is_monotone()


def test_an_explicit_order_is_closed_under_transitivity():
    pairs = {("a", "b"), ("b", "c"), ("a", "a")}
    sample = cx.OrderedSample.from_order(pairs, {"a": 1, "b": 1, "c": 0})
    assert sample == cx.OrderedSample([1, 2, 3], [1, 1, 0])
    assert sample.precedes(0, 2)
    assert not sample.precedes(2, 0)


def test_a_cycle_is_named():
    with pytest.raises(cx.InputError, match="cycle: 1 < 2 < 3 < 1"):
        cx.OrderedSample.from_order([(0, 1), (1, 2), (2, 3), (3, 1)], [0, 0, 1, 1])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: cx.OrderedSample([1, 2], [0, 2]), "label of object 1 is 2"),
        (lambda: cx.OrderedSample([1, 2], [0, pd.NA]), "label of object 1"),
        (lambda: cx.OrderedSample([1, float("nan")], [0, 1]), "feature 0 of object 1 is nan"),
        (lambda: cx.OrderedSample([[1, 2], [1]], [0, 1]), "point 1 has 1 features"),
        (lambda: cx.OrderedSample([1, 2, 3], [0, 1]), "3 points and 2 labels"),
        (lambda: cx.OrderedSample([], []), "at least one object"),
        (lambda: cx.OrderedSample(np.zeros((2, 2, 2)), [0, 1]), "not a number"),
        (lambda: cx.OrderedSample([[1, 2]], [0], decreasing=[True, False]), "name or a position"),
        (lambda: cx.OrderedSample([1], [0], decreasing="x1"), "unknown feature"),
        (lambda: cx.OrderedSample.from_order([(0, 2)], [0, 1]), "2, which has no label"),
        (lambda: cx.OrderedSample.from_order([0, 1], [0, 1]), "list of pairs"),
        (lambda: cx.OrderedSample.from_order(np.eye(3), [0, 1, 1]), "list of pairs"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises(cx.InputError, match=message):
        make()


def test_html_keeps_names_as_text():
    assert "&lt;b&gt;" in cx.OrderedSample([1, 2], [0, 1], features=["<b>"])._repr_html_()
