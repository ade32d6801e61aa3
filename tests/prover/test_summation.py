import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from identities import TEXTBOOK, grid

import combexact as cx
from combexact.formulas.evaluate import evaluate
from combexact.formulas.parse import parse
from combexact.search.sums import simpler as api

N = ["n >= 0"]


def closed(formula, given=(), real=()):
    """The closed form, after comparing it with the sum at small points and rechecking its proof."""
    found = cx.summation(formula, given, real, timeout=120)
    assert (found.verdict, found.reason) == ("proved", None)
    text = found.as_json()["closed_form"]
    assert "Sum" not in text
    for point in grid(found.posed, 25):
        assert evaluate(parse(text), point) == evaluate(parse(formula), point), point
    assert cx.recheck(json.loads(json.dumps(found.certificate))).claim.statement.operands[1] == (
        parse(text)
    )
    return text


@pytest.mark.parametrize(
    ("formula", "given", "expected"),
    [
        ("Sum((-1)**j*C(n, j), (j, 0, n))", N, "[n == 0]"),
        ("Sum(C(n, j), (j, 0, n))", [], "[n >= 0]*2**n"),
        ("Sum(C(a, j)*C(b, n - j), (j, 0, n))", ["a >= 0", "b >= 0", *N], "C(a + b, n)"),
        ("Sum(C(n - j, j)*2**j, (j, 0, n))", N, "((-1)**n + 2**(n + 1))/3"),
        ("Sum(Sum(C(n, i)*C(i, j), (j, 0, i)), (i, 0, n))", N, "3**n"),
        ("Sum(C(n, j)*(n - 1)**j, (j, 0, n))", N, "n**n"),
        ("Sum(C(10, j), (j, 0, 10))", [], "1024"),
        (
            "Sum(C(L - 1 - d, l - 1)/C(L, l), (d, 0, D))",
            ["1 <= l < L", "0 <= D <= L - l"],
            "1 - C(L - D - 1, l)/C(L, l)",
        ),
    ],
)
def test_a_closed_form_is_written_as_in_the_books(formula, given, expected):
    assert closed(formula, given) == expected


@pytest.mark.parametrize(
    ("formula", "given", "real"),
    [
        ("Sum(x**j, (j, 0, n))", N, ["x"]),
        ("Sum((-1)**j*C(n, j)/(x + j), (j, 0, n))", [*N, "x > 0"], ["x"]),
        ("Sum((-1)**j*C(n, j)/(3*j + 1), (j, 0, n))", N, []),
        ("Sum((-1)**j*C(n, j)**2, (j, 0, n))", N, []),
        ("Sum(j**2*C(a, j)*C(b, m - j), (j, 0, m))", ["a >= 0", "b >= 0", "m >= 0"], []),
    ],
)
def test_a_closed_form_holds_at_the_exceptional_points_too(formula, given, real):
    closed(formula, given, real)


@settings(max_examples=6)
@given(st.integers(0, 2), st.integers(-2, 2), st.integers(-2, 2), st.sampled_from([1, -1, 2]))
def test_a_moment_of_a_row_has_a_closed_form_for_every_integer(degree, low, high, base):
    closed(f"Sum(j**{degree}*({base})**j*C(n, j), (j, {low}, n + {high}))")


# Two are out of time, and two are not hypergeometric.
UNSOLVED = {"andrews-paule", "double-convolution", "abel", "euler-difference"}
LEFT_SIDES = {
    x["name"]: (left, x["given"], x.get("real", ()))
    for x in TEXTBOOK
    for left, _, right in [x["claim"].partition(" == ")]
    if x["true"] and "Sum" in left and "Sum" not in right
}


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(LEFT_SIDES.keys() - UNSOLVED))
def test_the_left_side_of_a_textbook_identity_is_summed(name):
    closed(*LEFT_SIDES[name])


def test_a_double_sum_may_lose_one_index():
    found = cx.summation("Sum(Sum(1/i, (i, 1, j)), (j, 1, n))", N)
    assert str(found.closed_form).count("Sum") == 1
    assert found.closed_form.evaluate(n=3) == cx.rational("13/3")


def test_a_sum_with_no_closed_form_gets_its_recurrence():
    found = cx.summation("Sum(C(n, j)**3, (j, 0, n))", N)
    assert (found.verdict, found.closed_form, bool(found)) == ("undecided", None, False)
    # Franel's recurrence.
    assert str(found.recurrence) == (
        "(n + 2)**2*F(n + 2) - (7*n**2 + 21*n + 16)*F(n + 1) - 8*(n + 1)**2*F(n) == 0"
    )
    assert cx.recheck(found.certificate)


def test_a_candidate_that_the_checker_does_not_accept_is_not_shown(monkeypatch):
    monkeypatch.setattr(api, "candidates", lambda *_: [parse("2**n + [n == 500]")])
    found = cx.summation("Sum(C(n, j), (j, 0, n))", N)
    assert found.as_json()["closed_form"] is None
    assert "500" not in found.text()


@pytest.mark.parametrize(
    ("formula", "given", "reason"),
    [
        ("Sum(1/j, (j, 0, n))", N, "at n = 0 the claim is undefined"),
        ("Sum(sqrt(j), (j, 0, n))", N, "sqrt(j) is not built from"),
        ("Sum(j, (j, 0, n))", ["n > 0", "n < 1"], "no values satisfy"),
    ],
)
def test_a_sum_out_of_reach_is_undecided_with_the_reason(formula, given, reason):
    found = cx.summation(formula, given)
    assert (found.verdict, found.certificate) == ("undecided", None)
    assert reason in found.reason


def test_the_command_prints_json_and_saves_the_proof(cli, tmp_path):
    path = str(tmp_path / "proof.json")
    run = cli("sum", "Sum(C(n, j), (j, 0, n))", "--given=n >= 0", "--json", "--certificate", path)
    answer = json.loads(run.out)
    assert (run.status, answer["verdict"], answer["closed_form"]) == (0, "proved", "2**n")
    assert "Sum(C(n, j), (j, 0, n)) == 2**n" in cli("recheck", path).out


def test_the_command_exits_3_with_a_recurrence(cli):
    run = cli("sum", "Sum(1/j, (j, 1, n))", "--given=n >= 0")
    assert run.status == 3
    assert "F(n + 1) - F(n) == 1/(n + 1)" in run.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Sum(j, (j, 1, n)) == n"], "is a claim"),
        (["n + 1"], "has no Sum"),
        (["Sum(1/j**2, (j, 1, oo))"], "out of scope"),
        (["Sum(j, (j, 1, n))", "--real", "y"], "'y' is declared real"),
        (["Sum(j, (j, 1, n))", "--given", "n"], "a condition is a comparison"),
    ],
)
def test_bad_input_exits_2(cli, arguments, message):
    run = cli("sum", *arguments)
    assert run.status == 2
    assert message in run.err
