import pytest
from formula_trees import grow, point, value
from hypothesis import given, settings
from hypothesis import strategies as st

from combexact.formulas.parse import parse
from combexact.formulas.simplifying.tidy import tidy
from combexact.syntax.text import to_text
from combexact.syntax.tree import Bracket, Not, is_condition

WHOLE = ("L", "l", "m", "j")


@pytest.mark.parametrize(
    ("text", "hypotheses", "tidied"),
    [
        ("m*x/C(L, l)/k", "", "m*x/(k*C(L, l))"),
        ("a/k - b/k + c", "", "(a - b)/k + c"),
        ("-[m1 >= m2] + 1", "", "[m1 < m2]"),
        ("[s2 - s1 > 0] + [s2 - s1 == 0]*[3 >= 2]", "", "[s2 >= s1]"),
        ("[2 >= 3]*x + 10 - d - 1", "", "9 - d"),
        ("C(L, m)*(1/C(L, m))*floor(r/2)", "", "floor(r/2)"),
        ("min(D, D - 1) + [0 < D < D]", "", "D - 1"),
        ("x/0", "", "x/0"),
        ("[d < D]*x", "d < D", "x"),
        ("[0 < d <= D]", "d < D", "[d > 0]"),
        ("[j < min(m, L)] + [l < m + 1]", "j < m", "[j < L] + [l <= m]"),
        ("[l + 1 <= L] + [x + 1 <= y]", "l < L and x < y", "1 + [x + 1 <= y]"),
        ("C(L - l - k, 0)", "k == L - l", "1"),
        ("Sum([d < D]*d, (d, 0, D - 1))", "", "Sum(d, (d, 0, D - 1))"),
        ("Sum([d < D], (d, 0, 5))", "d < D", "Sum([d < D], (d, 0, 5))"),
    ],
)
def test_a_rule(text, hypotheses, tidied):
    conditions = [parse(hypotheses)] if hypotheses else []
    assert to_text(tidy(parse(text), conditions, WHOLE)) == tidied


def assert_value_is_kept(seed):
    tree, at = grow(seed, 2 + seed % 3, awkward=False), point(seed)
    tree = Bracket(tree) if is_condition(tree) else tree
    near = [parse(f"{at[name] - seed % 2} <= {name} <= {at[name] + 1}") for name in WHOLE]
    guesses = [grow(5 * (seed + i), 2, awkward=False) for i in range(4)]
    truths = [(guess, value(guess, seed)) for guess in guesses]
    hypotheses = [x if truth else Not(x) for x, truth in truths if truth is not None]
    expected = value(tree, seed)
    for conditions in [], [*hypotheses, *near]:
        found = value(tidy(tree, conditions, WHOLE), seed)
        if isinstance(expected, str) or isinstance(found, str):
            continue  # An irrational part may have cancelled.
        assert expected is None or found == expected, to_text(tree)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.integers(0, 2**32))
def test_the_value_is_kept_wherever_the_hypotheses_hold(seed):
    assert_value_is_kept(seed)
