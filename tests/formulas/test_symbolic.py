import pickle
import subprocess
import sys
from fractions import Fraction
from itertools import combinations, permutations

import pytest
import sympy
from formula_trees import SYMBOLS, point, trees, value
from hypothesis import assume, given, settings

import combexact as cx
from combexact.exact.rational import exact
from combexact.formulas.symbolic.conversion import to_sympy
from combexact.formulas.symbolic.functions import number
from combexact.syntax.tree import is_condition

CHAIN = "Sum(C(L-d-1, l-1)/C(L, l) * H(L-d-1, l-1, m, l/L*(m + d - eps*k)), (d, 0, k))"
SIZES = {"L": 8, "l": 5, "m": 2}


def symbolic(text):
    return cx.formula(text).sympy()


def chain_by_enumeration(eps):
    """Algorithm d errs on the first d and the last two of eight objects."""
    overfits = []
    for train in combinations(range(8), 5):
        errors, d = sum(i >= 6 for i in train), min(train)
        overfits.append(Fraction(d + 2 - errors, 3) - Fraction(errors, 5) >= eps)
    return Fraction(sum(overfits), len(overfits))


@pytest.mark.parametrize("eps", [Fraction(1, 3), Fraction(2, 15), Fraction(7, 15), Fraction(2, 3)])
def test_every_route_to_a_number_gives_the_enumerated_value(eps):
    Q, expected, values = symbolic(CHAIN), chain_by_enumeration(eps), {**SIZES, "eps": eps}
    assert Q.free_symbols == set(sympy.symbols("L l m eps"))
    routes = [
        Q.subs(values),
        Q.doit().subs(values),
        Q.subs(SIZES).doit().subs(sympy.Symbol("eps"), eps),
        Q.subs("eps", eps).doit().subs("m", 2).subs("l", 5).doit().subs("L", 8),
        Q.subs({**SIZES, "eps": float(eps)}),
        Q.subs("eps", float(eps)).subs(SIZES),
        Q.subs(SIZES).doit().subs("eps", float(eps)),
        Q.subs({**SIZES, "eps": float(eps)}, simultaneous=True),
        pickle.loads(pickle.dumps(Q)).subs(values),
    ]
    assert all(result.is_Rational and result == expected for result in routes)
    assert float(sympy.N(Q, subs=values)) == pytest.approx(float(expected))


def test_simplify_and_N_leave_the_value_alone():
    Q, values = symbolic(CHAIN), {**SIZES, "eps": Fraction(1, 3)}
    expected = chain_by_enumeration(Fraction(1, 3))
    assert sympy.simplify(Q).subs(values) == expected
    assert sympy.N(Q).subs(values) == expected
    assert sympy.simplify(symbolic("C(n, 1) - n")).subs("n", -1) == 1


def test_a_float_does_not_decide_a_floor_or_a_bracket():
    assert symbolic("floor(eps*100)").subs("eps", 0.29) == 29
    assert symbolic("[eps*3 - 3/10 == 0]").subs("eps", 0.1) == 1


def test_an_index_is_neither_replaced_nor_captured():
    total = symbolic("j + Sum(j*x, (j, 1, j))")
    assert total.subs("j", 3).subs("x", 2) == 15
    assert total.subs("x", sympy.Symbol("j")).subs("j", 3) == 21
    assert total.xreplace({sympy.Symbol("j"): 3, sympy.Symbol("x"): 2}) == 15


def test_k_is_the_test_size_only_beside_both_sizes():
    L, l, k = sympy.symbols("L l k")
    assert symbolic("k*l/L") == (L - l) * l / L
    assert symbolic("k*L") == k * L
    assert symbolic("L + l*Sum(k, (k, 0, 3))") == L + 6 * l


def test_what_has_no_value_is_nan_unless_it_is_never_reached():
    assert symbolic("C(n, 1)").subs("n", Fraction(1, 2)) is sympy.nan
    assert symbolic("[n > 0 and 1/n < 1]").subs("n", 0) == 0
    assert symbolic("Sum(1/x, (j, 1, n))").subs("x", 0).subs("n", 0) == 0


@pytest.mark.parametrize(
    ("text", "undefined", "defined"),
    [
        ("C(m, n)/C(L, l)", {"m": 1, "n": 2, "L": 2, "l": 3}, {"L": 3}),
        ("1 - 2*m/(L - l)", {"m": 0, "L": 2, "l": 2}, {"L": 3}),
        ("[m > 0]*H(L, 2, 1, 1/L)", {"m": 0, "L": 0}, {"L": 3}),
        ("m*(1 + log(n))", {"m": 0, "n": 0}, {"n": 1}),
        ("m*Sum(1/(n - j), (j, 0, 2))", {"m": 0, "n": 1}, {"n": 3}),
        ("Sum((j - m)/n, (j, m, m))", {"m": 1, "n": 0}, {"n": 3}),
        ("m*n/n", {"m": 1, "n": 0}, {"n": 3}),
        ("1/(1/n) + 1/m - 1/m", {"m": 1, "n": 0}, {"n": 3}),
        ("1/(1 + m/n)", {"m": 1, "n": 0}, {"n": 3}),
    ],
)
def test_no_order_of_substitution_makes_up_a_value(text, undefined, defined):
    formula, defined = cx.formula(text), undefined | defined
    with pytest.raises(cx.InputError):
        formula.evaluate(**undefined)
    for order in permutations(undefined):
        assert formula.sympy().subs([(x, undefined[x]) for x in order]).has(sympy.nan, sympy.zoo)
        assert formula.sympy().subs([(x, defined[x]) for x in order]) == formula.evaluate(**defined)


def test_a_quotient_takes_part_in_algebra_as_sympy_s_own():
    m, L = sympy.symbols("m L")
    ours, theirs = symbolic("m/L"), m / L
    assert (ours, theirs, hash(ours)) == (theirs, ours, hash(theirs))
    assert (ours - theirs, ours * L, ours.diff(m), str(ours)) == (0, m, 1 / L, "m/L")
    assert sympy.solve(ours - 2, m) == [2 * L]
    assert sympy.simplify(symbolic("m/L + (L - m)/L")) == 1


def test_a_condition_is_a_relation():
    relation = symbolic("C(n, 2) == n")
    assert relation.rhs == sympy.Symbol("n")
    assert [n for n in range(-2, 6) if relation.subs("n", n)] == [0, 3]


def test_sympy_prints_our_notation():
    square = symbolic("Sum(C(n, j) + [j < n], (j, 0, n))**2")
    assert str(square) == "Sum(C(n, j) + [j < n], (j, 0, n))**2"
    assert cx.formula(f"${sympy.latex(square)}$").evaluate(n=3) == 121
    assert "C(n, j)" in sympy.pretty(square)


@pytest.mark.parametrize("text", ["2**10**10", "factorial(10**9)", "Sum(j*x, (j, 1, 10**12))"])
def test_absurd_sizes_are_refused(text):
    with pytest.raises(cx.TooLarge):
        symbolic(text).doit()


@settings(max_examples=80)
@given(trees(depth=3, awkward=False))
def test_substitution_agrees_with_the_evaluator(tree):
    expected = value(tree, 1)
    assume(expected is not None and not isinstance(expected, str) and not is_condition(tree))
    values = [(name, number(point(1)[name])) for name in SYMBOLS]
    expr = to_sympy(tree)
    assert exact(sympy.simplify(expr.subs(values))) == expected
    assert exact(sympy.simplify(expr.subs(values[:3]).doit().subs(values[3:]))) == expected
    assert pickle.loads(pickle.dumps(expr)) == expr
    assert sympy.latex(expr)


def test_plain_formulas_load_neither_sympy_nor_the_latex_reader():
    program = (
        "import sys, combexact; combexact.formula('C(n, 2)').latex();"
        "print([m for m in sys.modules if m == 'sympy' or 'formulas.printed' in m])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
