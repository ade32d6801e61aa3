"""Derivations with the numbers filled in."""

from fractions import Fraction
from math import comb

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tex import assert_compiles

import combexact as cx
from combexact.documents.blocks import plain

ROWS = [[1, 0, 0], [0, 1, 0], [0, 1, 1], [0, 0, 1], [1, 0, 0], [0, 0, 0]]


def results(derivation):
    """The numbers on the last line of the example."""
    sides = derivation.steps[-1].examples[-1].tree.operands
    return [x.arguments[0].value for x in sides if getattr(x, "name", "") == "result"]


def test_one_algorithm_by_hand():
    steps = cx.derive("single-algorithm", train=3, L=6, m=3, eps="1/3").steps
    assert str(steps[2].examples[1]).endswith("[n(a_0, X) = 1], X ∈ [𝕏]^l) = C(3, 1)*C(3, 2) = 9")
    assert str(steps[-1].examples[0]) == "Q = H(6, 3, 3, 1) = 1/2 = 0.5"


def test_without_eps_the_threshold_stays_a_symbol():
    (line,) = cx.derive("single-algorithm", L=6, l=3, m=3).steps[-1].examples
    assert str(line) == "Q = H(6, 3, 3, 1/2*(3 - 3*eps))"


@pytest.mark.parametrize(
    ("id", "name", "train", "values"),
    [
        ("monotone-chain-long", "monotone-chain", 4, {"L": 7, "m": 2, "D": 4}),
        ("monotone-chain-short", "monotone-chain", 4, {"L": 8, "m": 2, "D": 0}),
        ("unimodal-chain", "unimodal-chain", 5, {"L": 8, "m": 2, "D": 3}),
        ("unit-neighborhood", "unit-neighborhood", 3, {"L": 7, "m": 1, "D": 4}),
        ("pair", "pair", 4, {"L": 8, "m0": 1, "m1": 1, "m2": 2}),
        ("generating-sets", "monotone-chain", 4, {"L": 7, "m": 1, "D": 4}),
        ("generating-sets-general", "monotone-chain", 7, {"L": 14, "m": 3, "D": 4}),
    ],
)
def test_an_example_ends_in_the_probability_by_definition(id, name, train, values):
    law = cx.law(cx.family(name, **values), train, engine="reference")
    assert results(cx.derive(id, train, eps="1/5", **values)) == [law.overfitting("1/5")]


@settings(max_examples=15)
@given(st.data())
def test_any_chain_can_be_worked(data):
    L = data.draw(st.integers(2, 7))
    l, m = data.draw(st.integers(1, L - 1)), data.draw(st.integers(0, L))
    D, eps = data.draw(st.integers(0, L - m)), Fraction(data.draw(st.integers(1, 11)), 12)
    id = "monotone-chain-long" if L - l <= D else "monotone-chain-short"
    law = cx.law(cx.family("monotone-chain", L=L, m=m, D=D), l, engine="reference")
    assert results(cx.derive(id, l, L=L, m=m, D=D, eps=eps)) == [law.overfitting(eps)]


def test_a_large_example(tmp_path):
    L, l, m, D = 2000, 1000, 100, 40
    derivation = cx.derive("unit-neighborhood", l, L=L, m=m, D=D, eps=0.02)
    # The best algorithm overfits with at most 40 train errors, and so does a neighbor.
    blocks = [(L - D, l - D), *((L - d, l - d + 1) for d in range(1, D + 1))]
    ways = sum(comb(m, s) * comb(N - m, t - s) for N, t in blocks for s in range(41))
    assert results(derivation) == [Fraction(ways, comb(L, l))]
    assert "too large to visit every split" in " ".join(derivation.text().split())
    assert_compiles(derivation.latex(standalone=True, binomials="binom"), tmp_path)


def test_a_bound_on_a_matrix_of_the_users(tmp_path):
    derivation = cx.derive("local-growth-bound", 3, example=ROWS, eps="1/4", method="optimistic")
    law = cx.law(ROWS, 3, "optimistic", engine="reference")
    expected = [law.overfitting("1/4", strict=True), cx.local_growth_bound(law, "1/4")]
    assert results(derivation) == expected
    assert_compiles(derivation.latex(standalone=True), tmp_path)


def test_the_sandwich_on_a_large_chain():
    law = cx.law(cx.family("monotone-chain", L=60, m=6, D=10), 30)
    risk, eps = law.risk("1/10", strict=True), Fraction(1, 10)
    derivation = cx.derive("ccv-sandwich", 30, L=60, m=6, D=10, eps=eps)
    assert results(derivation) == [eps * risk, law.ccv(), eps + (1 - eps) * risk]


def test_the_monotone_bound_on_a_line_and_on_a_sample_of_the_users():
    line = cx.OrderedSample([(i,) for i in range(6)], [0, 0, 0, 0, 1, 1])
    noisy = cx.OrderedSample([(1, 1), (2, 1), (1, 2), (2, 2), (3, 3)], [0, 1, 0, 1, 0])
    for sample, keys in (line, {"L": 6, "m": 2}), (noisy, {"example": noisy}):
        expected = [cx.monotone_ccv(sample, 3), cx.monotone_ccv_bound(sample, 3), 1]
        assert results(cx.derive("monotone-ccv-bound", 3, **keys)) == expected


@pytest.mark.parametrize(
    ("id", "keys", "message"),
    [
        ("monotone-chain-long", "L=8 m=1 D=2 l=4", "needs D >= k; got 2 < 4; monotone-chain-short"),
        ("monotone-chain-short", "L=8 m=1 D=4 l=4", "needs D < k; got 4 >= 4"),
        ("monotone-chain-long", "L=8 m=5 D=4 l=4", r"needs m \+ D <= L; got 5 \+ 4 > 8"),
        ("unimodal-chain", "L=8 m=1 D=4 l=4", r"needs m \+ 2\*D <= L"),
        ("unimodal-chain", "L=8 m=1 D=3 D2=2 l=5", "needs D2 == D; got 2 != 3"),
        ("single-algorithm", "L=8 m=1 l=8", "needs 1 <= l < L"),
        ("single-algorithm", "L=8 m=-1 l=4", "needs m >= 0"),
        ("single-algorithm", "L=8 m=1.5 l=4", "m must be a whole number"),
        ("single-algorithm", "L=8 m=1 l=4 eps=0", "needs 0 < eps < 1; got 0"),
        ("single-algorithm", "L=8 m=1 l=4 train=4", "given twice"),
        ("single-algorithm", "L=8 m=1 l=4 k=3", "needs k == L - l"),
        ("pair", "L=8 m0=1", "needs a value for m1, m2, the train size"),
        ("pair", "L=8 m0=1 m1=1 m2=1 l=4 method=first", "is stated for pessimistic"),
        ("monotone-ccv-bound", "L=8 m=1 l=4 eps=0.1", "has no eps"),
    ],
)
def test_a_broken_hypothesis_is_named(id, keys, message):
    with pytest.raises(cx.InputError, match=message):
        cx.derive(id, **dict(word.split("=") for word in keys.split()))


def test_the_test_size_may_be_given():
    by_test = cx.derive("single-algorithm", L=6, k=2, m=3)
    assert by_test == cx.derive("single-algorithm", 4, L=6, m=3)


@pytest.mark.parametrize(
    ("id", "message"),
    [
        ("generating-sets", "Conjecture 1 holds.*breaks; generating-sets-general"),
        ("pair", "about one family"),
        ("monotone-ccv-bound", "must be an OrderedSample"),
    ],
)
def test_an_unfit_matrix_is_refused(id, message):
    with pytest.raises(cx.InputError, match=message):
        cx.derive(id, 3, example=ROWS)


def test_an_example_keeps_its_cases_of_equality():
    steps = cx.derive("local-growth-bound", 3, L=6, m=1, D=2, eps="1/4").steps
    # The best algorithm overfits when its one error is in the test set, and no tail is larger.
    assert str(steps[3].examples[1]) == "1/2 = 0.5 <= 1/2 = 0.5 <= 1/2 = 0.5"


def test_the_corollaries_and_the_vc_bound_with_numbers():
    assert results(cx.derive("vc-bound", 3, example=ROWS, eps="1/4"))[1] == cx.vc_bound(
        ROWS, 3, "1/4"
    )
    # With 2 errors among 9 objects, both are among the 5 for testing in 5/9 * 4/8 of the splits.
    last = cx.derive("gamma-correct", 4, L=9, eps="1/4").steps[-1].examples[-1]
    assert str(last) == f"5/18 ≈ 0.277778 <= (5/9)**(5/4) ≈ {(5 / 9) ** 1.25:.6f}"
    bent = cx.OrderedSample([(1,), (2,), (3,)], [0, 1, 0])
    with pytest.raises(cx.InputError, match=r"sample is monotone.*breaks.*monotone-ccv-bound"):
        cx.derive("monotone-ccv-correct", 2, example=bent)


def test_an_example_shows_its_matrix_under_the_familys_names():
    table = cx.derive("unimodal-chain", 4, L=6, m=1, D=2).example[-1]
    assert [plain(x) for x in table.header[1:]] == ["errors", *(f"x_{i}" for i in range(1, 7))]
    assert [str(row[0]) for row in table.rows] == ["a_0", "a_1", "a_2", "a'_1", "a'_2"]
    assert table.rows[-1][1:] == (3, 0, 0, 1, 1, 0, 1)
    wide = cx.derive("single-algorithm", 100, L=200, m=20).example[-1]
    assert [plain(x) for x in wide.header[2:]] == ["x_1…x_180", "x_181…x_200"]


def test_algorithms_keep_their_names():
    lines = [x for step in cx.derive("pair", 3, L=6, m0=1, m1=1, m2=2).steps for x in step.examples]
    assert [str(x)[:6] for x in lines if str(x).startswith("P(")] == ["P(a_1)", "P(a_2)"]
    text = cx.derive(cx.family("unimodal-chain", L=6, m=1, D=2), 3).text()
    assert "P(a'_2) = " in text and "a_4" not in text and "x_0" not in text
