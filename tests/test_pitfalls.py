"""Small inputs on which SymPy, SciPy or gmpy2 go wrong, with the right values."""

import math
import sys
from decimal import Decimal
from fractions import Fraction

import pytest
import sympy
from gmpy2 import mpq

import combexact as cx
from combexact.exact.rational import exact, result
from combexact.exact.real import enclose, intervals
from combexact.formulas.symbolic.conversion import to_sympy
from combexact.formulas.typesetting.latex import to_latex
from combexact.syntax.tree import Number


@pytest.mark.parametrize(
    ("text", "values", "expected"),
    [
        ("Sum(C(51, i)*C(77, n - i)/C(128, n), (i, 0, n))", {"n": 64}, 1),
        ("Sum(j**2*C(2, j), (j, 0, n))", {"n": 1}, 2),
        ("Sum(C(n, i)*C(m, j - i), (i, 0, j))", {"n": 2, "m": 2, "j": 3}, 4),
        ("Sum((-1)**j*C(n, j), (j, 0, n))", {"n": 0}, 1),
        ("Sum(j, (j, 3, n))", {"n": 1}, 0),
        ("C(n, 1)", {"n": -1}, 0),
        ("[H(6, 3, 3, z) <= 1/2]", {"z": 1}, 1),
        ("[7*x == 3]", {"x": 3 / 7}, 1),
    ],
)
def test_the_evaluator_and_sympy_both_give_the_right_value(text, values, expected):
    formula = cx.formula(text)
    assert formula.evaluate(**values) == expected
    expr = formula.sympy()
    assert expr.subs(values).doit() == expected
    assert expr.doit().subs(values) == expected
    assert sympy.simplify(expr).subs(values) == expected
    assert float(sympy.N(expr, subs=values)) == expected


def test_a_float_means_the_simple_fraction():
    assert cx.rational(3 / 7) == Fraction(3, 7)


def test_rationals_cross_between_libraries_exactly():
    third = result(mpq(1, 3))
    for converted in (sympy.sympify(third), to_sympy(Number(mpq(1, 3)))):
        assert converted.is_Rational and (converted.p, converted.q) == (1, 3)
    assert exact(third) == exact(Fraction(mpq(1, 3))) == mpq(1, 3)
    assert 1 in enclose(third, intervals(64)) * 3


def test_a_number_of_4301_digits_prints_under_the_default_limit():
    limit = sys.get_int_max_str_digits()
    digits = format(Decimal(math.comb(14292, 7146)), "f")
    number = cx.formula("C(14292, 7146)").evaluate()
    assert len(digits) > 4300
    assert str(number) == to_latex(Number(number)) == str(cx.formula(digits)) == digits
    assert sys.get_int_max_str_digits() == limit


def test_negative_factors_are_bracketed():
    assert cx.formula("-5 + (-1)*(-1)").latex() == r"-5 + (-1) \cdot (-1)"


def test_text_is_parsed_and_never_run(tmp_path):
    marker = tmp_path / "ran"
    with pytest.raises(cx.InputError):
        cx.formula(f"open({str(marker)!r}, 'w')")
    assert not marker.exists()
    assert cx.formula("Q + N + S + E + I").sympy() == sum(sympy.symbols("Q N S E I"))


def test_a_printed_binomial_is_not_a_power():
    assert cx.formula("$C_n^k$").evaluate(n=5, k=2) == 10


def test_an_unfinished_printed_formula_is_an_error():
    with pytest.raises(cx.InputError, match="ends too soon at column 5"):
        cx.formula("$x -$")
