import random
from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_matrix
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

import combexact as cx
from combexact.engines import budget, learners

POINTS = np.random.default_rng(0).normal(size=(12, 2))
LABELS = np.array([0, 1, 1, 0, 1, 0, 0, 1, 1, 1, 0, 0])


def first_label(X, y):
    label = next(iter(y))
    return lambda x: label


def test_a_decision_tree_agrees_with_cross_val_score_over_all_splits():
    tree = DecisionTreeClassifier(max_depth=2, random_state=3)
    splits = [(list(t), sorted(set(range(12)) - set(t))) for t in combinations(range(12), 9)]
    wrong = sum(round(3 * (1 - s)) for s in cross_val_score(tree, POINTS, LABELS, cv=splits))
    law = cx.law(cx.Sample(POINTS, LABELS), train=9, method=tree)
    assert law.ccv() == Fraction(wrong, 3 * len(splits))
    assert law.method == "DecisionTreeClassifier"
    assert not hasattr(tree, "tree_")


@given(st.lists(st.integers(0, 63), min_size=1, max_size=5), st.integers(1, 5))
def test_a_learner_that_picks_a_column_has_the_law_of_the_matrix(masks, train):
    def minimizer(X, y):
        best = min(masks, key=lambda mask: sum(mask >> i & 1 for i in X))
        return lambda i: best >> i & 1

    learned = cx.law(cx.Sample(range(6), [0] * 6), train, minimizer)
    picked = cx.law(cx.ErrorMatrix.from_masks(6, masks), train, "first", "reference")
    assert learned.outcomes() == picked.outcomes()
    chosen = {mask: p for mask, p in zip(masks, picked.choice(), strict=True) if p}
    assert dict(zip(learned.matrix.masks, learned.choice(), strict=True)) == chosen


def test_regression_errs_at_the_tolerance_and_not_below():
    X, y = [[0], [1], [2]], [0.1, 0.2, 0.6]
    # The line through the first two points misses the third by 0.3.
    assert cx.holdout_error(cx.Sample(X, y, "0.3"), [0, 1], LinearRegression()) == 1
    assert cx.holdout_error(cx.Sample(X, y, "0.3001"), [0, 1], LinearRegression()) == 0


def test_ccv_is_the_mean_holdout_error():
    sample = cx.Sample(range(5), list("abbab"))
    errors = [cx.holdout_error(sample, t, first_label) for t in combinations(range(5), 2)]
    assert cx.law(sample, 2, first_label).ccv() == sum(errors) / 10


def test_containers_are_read_by_position():
    X, y, index = POINTS[:6], LABELS[:6], [9, 3, 5, 0, 1, 2]
    samples = [
        cx.Sample(X.tolist(), y.tolist()),
        cx.Sample(coo_matrix(X), y),
        cx.Sample(pd.DataFrame(X, index=index), pd.Series(y, index=index).map({0: "a", 1: "b"})),
    ]
    for learner in (DecisionTreeClassifier(), first_label):
        expected = cx.law(cx.Sample(X, y), 5, learner).matrix
        assert all(cx.law(sample, 5, learner).matrix == expected for sample in samples)


def test_an_open_seed_is_fixed_and_the_sample_is_left_alone():
    X = POINTS.copy()
    laws = [
        cx.law(cx.Sample(X, LABELS), 11, make_pipeline(StandardScaler(copy=False), tree))
        for tree in (ExtraTreeClassifier(), ExtraTreeClassifier(random_state=0))
    ]
    assert laws[0].matrix == laws[1].matrix
    assert (X == POINTS).all()


@pytest.mark.parametrize("seed", [None, 0])
def test_seeds_are_fixed_in_splitters_and_grids(seed):
    seen = []

    class Spy(ExtraTreeClassifier):
        def fit(self, X, y):
            seen.append((self.random_state, len(X), X.sum()))
            return super().fit(X, y)

    folds, grid = KFold(2, shuffle=True, random_state=seed), {"tree": [Spy(random_state=seed)]}
    search = GridSearchCV(Pipeline([("tree", DecisionTreeClassifier())]), grid, cv=folds)
    cx.holdout_error(cx.Sample(POINTS, LABELS), range(10), search)
    parts = [train for train, _ in KFold(2, shuffle=True, random_state=0).split(range(10))]
    assert seen[:2] == [(0, 5, POINTS[part].sum()) for part in parts]
    assert folds.random_state == grid["tree"][0].random_state == seed


def test_a_learner_that_does_not_repeat_is_refused():
    own = random.Random(0)
    with pytest.raises(cx.InputError, match=r"does not repeat.*random_state"):
        cx.law(cx.Sample(POINTS, LABELS), 6, lambda X, y: lambda x: own.randrange(2))


def test_a_learner_that_uses_a_global_generator_is_checked_on_every_split():
    calls = []

    def wavering_at_the_end(X, y):
        random.random()
        calls.append(X)
        return lambda x: len(calls) % 2 if [*range(6, 12)] == X else 0

    with pytest.raises(cx.InputError, match="twice on the train objects 6, 7"):
        cx.law(cx.Sample(range(12), LABELS), 6, wavering_at_the_end)


def test_too_many_splits_are_refused_before_any_training():
    calls = []
    with pytest.raises(cx.TooLarge, match="137846528820 splits"):
        cx.law(cx.Sample(range(40), [0] * 40), 20, lambda X, y: calls.append(X))
    assert not calls


def test_a_slow_learner_is_refused_once_its_pace_is_known(monkeypatch):
    calls = []

    def slow(X, y):
        calls.append(X)
        return first_label(X, y)

    monkeypatch.setattr(learners, "monotonic", lambda: 10 * len(calls))
    monkeypatch.setattr(budget.Clock, "remaining", 600)
    with pytest.raises(cx.TooLarge, match="924 splits"):
        cx.law(cx.Sample(POINTS, LABELS), 6, slow)
    assert len(calls) == 2


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (LogisticRegression(), "train objects 0: ValueError.*2 classes"),
        (LogisticRegression, "instead of a class"),
        (lambda X, y: 1, "must return a function"),
        (lambda train: None, "positional argument"),
        (lambda X, y: lambda x: None, "prediction for object 0: it is missing"),
        (lambda X, y: lambda x: 0.7, "tolerance"),
        (lambda X, y: lambda x: "1", "only one is text"),
        (lambda X, y: lambda x: np.array([1, 0]), "a single label"),
        (7, "estimator or a function"),
    ],
)
def test_a_faulty_learner_is_named(learner, message):
    with pytest.raises(cx.InputError, match=message):
        cx.law(cx.Sample(POINTS, LABELS), 1, learner)


@pytest.mark.parametrize(
    ("train", "message"),
    [
        (3, "lists the indices"),
        ([0, 0], "2 times"),
        ([-1], "no object -1"),
        ([], "1 <= l < L"),
        (range(12), "1 <= l < L"),
        (LABELS == 1, "whole number"),
    ],
)
def test_a_bad_split_is_refused(train, message):
    with pytest.raises(cx.InputError, match=message):
        cx.holdout_error(cx.Sample(POINTS, LABELS), train, first_label)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2, 3], [0, 1]), "2 labels for 3 objects"),
        ((pd.Series([1, 2]), pd.Series([0, 1])[::-1]), "in another order"),
        (([1], [0]), "at least 2"),
        (("data.csv", [0, 1]), "X needs an entry"),
        (([1, 2], [0, float("nan")]), "object 1: it is missing"),
        (([1, 2], [0, pd.NA]), "object 1: it is missing"),
        (([1, 2], [0.5, 1]), "give the sample a tolerance"),
        (([1, 2], np.zeros((2, 2))), "a single label"),
        (([1, 2], ["a", "b"], 1), "cannot read 'a'"),
        (([1, 2], [0, 1], 0), "above 0"),
    ],
)
def test_a_bad_sample_is_refused(arguments, message):
    with pytest.raises(cx.InputError, match=message):
        cx.Sample(*arguments)
