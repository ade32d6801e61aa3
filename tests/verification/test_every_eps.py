from contextlib import suppress
from fractions import Fraction

import pytest
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st

import combexact as cx
from combexact.errors import Undecided
from combexact.formulas.evaluate import evaluate
from combexact.formulas.parse import parse
from combexact.theory.statement import Thresholds
from combexact.verification.thresholds import sweep


def verify(relation, **keys):
    return cx.verify(cx.claim(relation, family="numbers", **keys), max_size=2)


@pytest.mark.parametrize(
    "relation",
    [
        "eps != 137/991",
        "[1/10**30 < eps < 2/10**30] == 0",
        "floor(7*eps) != ceil(7*eps)",
        "(eps - 1/3)**2 > 0",
        "(eps - 1/3)**2 > 1/10**20",
        "eps*(1 - eps) < 1/4",
        "not 1/2 < eps**2 < 1/2 + 1/10**12",
        "exp(-eps) > 0.36788",
        "exp(eps) - 2*eps > 0.6137057",
        "log(eps) > -20",
        "1/eps < 10**9",
        "floor(5*eps**2) != 3",
        "floor(1/eps) != 100",
        "floor(1/eps) != 77777",
        "abs(sqrt(eps) - 0.7) > 1/10**9",
        "abs(eps - exp(-1)) > 1/10**9",
    ],
)
def test_a_failure_on_a_point_or_a_sliver_is_found(relation):
    verdict = verify(relation)
    assert verdict.verdict == "refuted"
    assert not cx.formula(relation).evaluate(eps=verdict.counterexample.parameters["eps"])


@pytest.mark.parametrize(
    "relation",
    [
        "0 < eps < 1",
        "floor(7*eps) <= 7*eps <= ceil(7*eps)",
        "eps*(1 - eps) <= 1/4",
        "(eps + 1)**2 == eps**2 + 2*eps + 1",
        "eps/(1 + eps) + 1/(1 + eps) == 1",
        "exp(-eps) > 0.36787",
        "exp(eps) - 2*eps > 0.6137056",
        "(1/2)**eps > 1/2",
        "1/eps > 1",
        "log(eps) < 0",
        "sqrt(eps) > eps",
        "(1 - eps)**8 > 0",
        "1 - eps < exp(-eps)",
        "[eps**2 < 1/2] <= 1",
        "min(1, 2*exp(-eps)) > 0.7",
        "floor(3*eps**2) <= 2",
    ],
)
def test_a_true_relation_is_covered_for_every_eps(relation):
    verdict = verify(relation)
    assert verdict.verdict == "holds" and verdict.every_eps


@pytest.mark.parametrize("relation", ["floor(10**9*eps) >= 0", "floor(1/eps) >= 1"])
def test_a_claim_that_was_only_sampled_is_undecided(relation):
    verdict = verify(relation)
    assert (verdict.verdict, verdict.every_eps) == ("undecided", False)
    assert "only sampled" in verdict.summary


@pytest.mark.parametrize(
    ("interval", "verdict"),
    [
        ("(0, 1/2)", "holds"),
        ("[0, 1/2)", "refuted"),
        ("(0, 1/2]", "refuted"),
        ("[1/4, 1/4]", "holds"),
    ],
)
def test_the_ends_of_the_interval_count_only_when_closed(interval, verdict):
    assert verify("0 < eps < 1/2", eps=interval).verdict == verdict


def test_a_hypothesis_may_restrict_eps():
    assert verify("eps < 1/3", given=["3*eps < 1"]).verdict == "holds"
    assert verify("eps < 1/3", given=["3*eps <= 1"]).counterexample.parameters["eps"] == Fraction(
        1, 3
    )
    assert verify("eps < 1/3", given=["eps > 1"]).verdict == "undecided"


def test_a_failure_at_an_irrational_threshold_alone_is_no_pass():
    assert verify("eps**2 != 1/2").verdict == "undecided"
    assert verify("sqrt(abs(eps**2 - 1/2)) > 0").verdict == "undecided"


def test_a_point_without_a_value_is_no_pass():
    verdict = verify("1/(2*eps - 1) != 0")
    assert verdict.verdict == "undecided" and "division by zero (eps = 1/2)" in verdict.reason


EXPRESSIONS = st.recursive(
    st.sampled_from(["eps", "3*eps", "(1 - eps)", "1/2", "2", "(-1/3)"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                *("({} + {})", "({} - {})", "({}*{})", "min({}, {})", "[{} <= {}]", "[{} == {}]"),
                *("floor({} + {})", "ceil({} - {})", "abs({} - {})", "exp(-abs({}*{}))"),
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=5,
)


@settings(max_examples=80)
@given(EXPRESSIONS, EXPRESSIONS, st.sampled_from(["<", "<=", "=="]))
def test_the_answer_on_a_gap_is_the_answer_at_its_points(left, right, operator):
    tree, reached = parse(f"{left} {operator} {right}"), mpq(0)
    interval = Thresholds(mpq(0), mpq(1), with_low=True, with_high=True)

    def truth(eps):
        with suppress(Undecided):
            return evaluate(tree, {"eps": eps})

    for (low, high), answer in sweep(interval, truth):
        if low < high:
            assert low == reached
            reached = high
        if low < high and answer is not None:
            for share in (mpq(1, 10**6), mpq(1, 3), mpq(1, 2), 1 - mpq(1, 10**6)):
                assert truth(low + share * (high - low)) in (answer, None)
    assert reached == 1
