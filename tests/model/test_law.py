from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from definition import events, matrices_with_train_size
from hypothesis import given
from hypothesis import strategies as st

import combexact as cx
from combexact.theory.methods import METHODS


@given(matrices_with_train_size(), st.sampled_from(sorted(METHODS)), st.data())
def test_every_functional_follows_its_definition(case, method, data):
    rows, l = case
    law = cx.law(rows, train=l, method=method, engine="reference")
    found = list(events(rows, l, method))
    deviations = sorted({test - train for _, _, train, test in found})
    eps = data.draw(st.sampled_from([*deviations, *(test for *_, test in found), Fraction(1, 7)]))
    eta = data.draw(st.fractions(0, 1, max_denominator=12))

    def probability(event):
        return sum(p for p, a, train, test in found if event(a, test - train, test))

    assert law.overfitting(eps) == probability(lambda a, d, t: d >= eps)
    assert law.overfitting(eps, strict=True) == probability(lambda a, d, t: d > eps)
    assert law.risk(eps) == probability(lambda a, d, t: t >= eps)
    assert law.risk(eps, strict=True) == probability(lambda a, d, t: t > eps)
    assert law.ccv() == sum(p * test for p, _, _, test in found)
    assert law.mean_deviation() == sum(p * (test - train) for p, _, train, test in found)
    assert law.incorrectness() == max(train for _, _, train, _ in found)
    for b in range(len(rows[0])):
        assert law.choice()[b] == sum(p for p, a, _, _ in found if a == b)
        assert law.shares(eps)[b] == sum(p for p, a, s, t in found if a == b and t - s >= eps)
    assert law.steps() == [(e, sum(p for p, _, s, t in found if t - s >= e)) for e in deviations]
    assert law.quantile(eta) == min(
        e for e in deviations if sum(p for p, _, s, t in found if t - s > e) <= eta
    )


@given(matrices_with_train_size(), st.sampled_from(sorted(METHODS)), st.data())
def test_optimism_and_regret_follow_their_definitions(case, method, data):
    rows, l = case
    law = cx.law(rows, train=l, method=method, engine="reference")
    rates = [Fraction(sum(column), len(rows)) for column in zip(*rows, strict=True)]
    found = list(events(rows, l, method))
    eta = data.draw(st.fractions(0, 1, max_denominator=12))
    for of, pairs in {
        "optimism": [(p, rates[a] - train) for p, a, train, _ in found],
        "regret": [(p, rates[a] - min(rates)) for p, a, _, _ in found],
    }.items():
        eps = data.draw(st.sampled_from([x for _, x in pairs]))
        assert getattr(law, of)() == sum(p * x for p, x in pairs)
        assert law.tail(eps, of) == sum(p for p, x in pairs if x >= eps)
        assert law.tail(eps, of, strict=True) == sum(p for p, x in pairs if x > eps)
        assert law.quantile(eta, of) == min(
            e for _, e in pairs if sum(p for p, x in pairs if x > e) <= eta
        )


@pytest.mark.parametrize("method", ["pessimistic", "randomized"])
@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("unimodal-chain", {"m": 2, "D": 3}),
        ("pair", {"m0": 1, "m1": 4, "m2": 2}),
        ("interval", {"m": 2, "r": 3}),
        ("box", {"m": 1, "p": 2, "D": 2}),
    ],
)
def test_a_family_s_optimism_and_regret_are_its_matrix_s(name, parameters, method):
    family = cx.family(name, L=9, **parameters)
    closed, counted = (cx.law(family, 4, method, engine) for engine in ("formula", "reference"))
    assert (closed.optimism(), closed.regret()) == (counted.optimism(), counted.regret())
    for of in "optimism", "regret":
        eps = counted.quantile("1/3", of)
        for strict in False, True:
            assert closed.tail(eps, of, strict) == counted.tail(eps, of, strict)


def test_lists_arrays_and_data_frames_give_one_matrix():
    rows = [[0, 1], [1, 1], [0, 0]]
    frame = cx.ErrorMatrix(pd.DataFrame(rows, columns=["tree", "svm"]))
    assert frame == cx.ErrorMatrix(np.array(rows, bool)) == cx.ErrorMatrix(np.array(rows, float))
    assert (frame.rows(), frame.array().tolist(), frame.names) == (rows, rows, ("tree", "svm"))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[0, 1], [0]], "row 1 has 1 cells"),
        ([[0, 1], [0, 2]], "row 1, column 1 holds 2"),
        ([[0, float("nan")]], "row 0, column 1"),
        ([[0, [1]]], "row 0, column 1"),
        (["01", "10"], "row 0, column 0"),
        ([0, 1], "a row of 0s and 1s"),
        ([], "at least one object"),
        ("errors.csv", "read_matrix"),
    ],
)
def test_a_bad_matrix_is_refused_with_the_place(rows, message):
    with pytest.raises(cx.InputError, match=message):
        cx.ErrorMatrix(rows)


@pytest.mark.parametrize("train", [0, 3, -1, 1.5, True])
def test_the_train_size_must_leave_a_test_set(train):
    with pytest.raises(cx.InputError, match="train size"):
        cx.law([[0], [1], [0]], train=train)


def test_names_stay_text_in_html():
    html = cx.ErrorMatrix([[0], [1]], ["<script>$x$"])._repr_html_()
    assert "<script>" not in html and "$x$" not in html


@pytest.mark.parametrize("engine", ["formula", "reference"])
def test_by_errors_adds_up_the_algorithms_of_a_layer(engine):
    family = cx.family("unimodal-chain", L=9, m=2, D=3)
    law, errors = cx.law(family, 4, "randomized", engine), family.matrix().errors
    for pooled, each in (law.by_errors(), law.choice()), (law.by_errors("1/5"), law.shares("1/5")):
        pairs = list(zip(errors, each, strict=True))
        assert pooled == {n: sum(x for own, x in pairs if own == n) for n in set(errors)}
