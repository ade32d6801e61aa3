import pytest
from formula_trees import ABBREVIATIONS, FUNCTIONS, trees, value
from hypothesis import given, settings

import combexact as cx
from combexact.documents.tex.displays import displayed, in_math
from combexact.documents.tex.escaping import escape
from combexact.exact.counts import C
from combexact.formulas.abbreviations import read
from combexact.formulas.parse import parse
from combexact.formulas.typesetting.breaking import break_lines
from combexact.formulas.typesetting.latex import to_latex
from combexact.syntax.tree import Add, Mul, Name, Number

QUANTITIES = {
    "Q": r"Q_\varepsilon",
    "Q_strict": r"Q_\varepsilon^{>}",
    "R": r"R_\varepsilon",
    "R_strict": r"R_\varepsilon^{>}",
    "Q(x)": "Q_x",
    "Q(0)": "Q_0",
    "Q_pessimistic": r"Q_\varepsilon^{\text{pessimistic}}",
    "Q_max_deviation": r"Q_\varepsilon^{\text{max-deviation}}",
    "CCV": r"\mathrm{CCV}",
    "n(a)": "n(a)",
    "P(d)": "P(d)",
    "P(D + d)": "P{(D + d)}",
    "Delta": r"\Delta",
    "Delta_local": r"\Delta_L^{\ell}",
    "Gamma(eps, sigma)": r"\Gamma_L^{\ell}(\varepsilon, \sigma)",
    "delta": r"\delta",
    "m0": "m_0",
    "D2": "D_2",
    "algorithms": r"\mathrm{algorithms}",
    "Pprime_d": "P'_d",
}


@pytest.mark.parametrize(("text", "latex"), QUANTITIES.items())
def test_quantities_print_and_parse_back_with_nothing_declared(text, latex):
    assert cx.formula(text).latex() == latex
    assert parse(f"${latex}$") == parse(text)


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("z*y*x - b - a", "z y x - b - a"),
        ("l/L*(m - eps*k)", r"\frac{\ell}{L}(m - \varepsilon k)"),
        ("a/b*c/d", r"\frac{a}{b} \cdot \frac{c}{d}"),
        ("2*3*x*4", r"2 \cdot 3x \cdot 4"),
        ("2*(1/2)", r"2 \cdot \frac{1}{2}"),
        ("a - (b - c)", "a - (b - c)"),
        ("(-1)**j", "(-1)^j"),
        ("-x**2", "-x^2"),
        ("(x**a)**b", "(x^a)^b"),
        ("C(n, j)**2", "(C_{n}^{j})^2"),
        ("factorial(n + 1)*factorial(n)", "(n + 1)! n!"),
        ("1.5*exp(-eps**2*l)", r"1.5e^{-\varepsilon^2 \ell}"),
        ("e**2 + exp(2)", r"(e)^2 + \exp(2)"),
        ("[1 <= j < n]", r"[1 \le j < n]"),
        ("floor(x/2)", r"\left\lfloor \frac{x}{2} \right\rfloor"),
        ("Sum(j, (j, 0, n))*j", r"\left(\sum_{j=0}^{n} j\right) j"),
        ("Max(j + 1, (j, 0, n))", r"\max_{j=0,\dots,n} (j + 1)"),
        ("5% + 2e-3", r"5\% + 2 \cdot 10^{-3}"),
    ],
)
def test_formulas_print_as_an_author_writes_them(text, latex):
    assert cx.formula(text).latex() == latex


def test_an_abbreviation_differs_from_the_true_probability_and_from_its_special_case():
    where = {"P_d": "d", "P_0": "5", "s_d(eps)": "d - eps"}
    claim = cx.formula("P(d) == P_d + P_0 + P_(0) + s_0(eps)", where)
    assert claim.latex() == r"P(d) = P_d + P_0 + P_{(0)} + s_0(\varepsilon)"


def test_binomials_come_in_two_styles():
    formula = cx.formula("C(n, 2)")
    assert formula.latex(binomials="binom") == r"\binom{n}{2}"
    assert formula._repr_latex_() == r"$\displaystyle C_{n}^{2}$"
    with pytest.raises(cx.InputError, match="did you mean 'binom'"):
        formula.latex(binomials="binomial")


def test_trees_with_no_terms_print():
    assert to_latex(Mul((Name("k"), Add((Name("x"),)), Add(()), Mul(())))) == r"k x \cdot 0 \cdot 1"


@pytest.mark.parametrize("opening", ["f(", "Q(", "exp(", "2**(", "sqrt(1 + ", "C(1, "])
def test_deep_nesting_is_typeset(opening):
    formula = cx.formula(opening * 40 + "x" + ")" * 40)
    assert read(f"${formula.latex()}$", {}, ["f"]) == formula.tree


def test_a_subscript_with_underscores_parses_back():
    formula = cx.formula("P_(a_b)", {"P_d": "d"})
    assert read(f"${formula.latex()}$", formula.abbreviations) == formula.tree


def test_a_long_number_is_broken_and_read_back():
    number = Number(C(14292, 7146))
    assert len(break_lines(number)) > 50
    assert parse(f"$${in_math(break_lines(number))}$$") == number


def test_lines_break_at_terms_and_align_at_relations():
    side = " + ".join(f"C(L - {i}, l)*x**{i}" for i in range(8))
    lines = break_lines(parse(f"Q == {side} == 1 + {side}"))
    assert lines[0].startswith(r"Q_\varepsilon &= C")
    assert sum(line.startswith("&= 1") for line in lines) == 1
    assert all(line.startswith((r"&\quad + C", "&= 1")) for line in lines[1:])


def test_breaking_can_be_turned_off_but_not_made_absurd():
    formula = cx.formula("+".join(["x"] * 99))
    assert "aligned" in formula.latex()
    assert formula.latex(width=None) == " + ".join(["x"] * 99)
    with pytest.raises(cx.InputError, match="at least 16"):
        formula.latex(width=0)


@settings(max_examples=200)
@given(trees(depth=3))
def test_what_we_typeset_parses_back(tree):
    printed = [
        f"${to_latex(tree, 'C', defined=ABBREVIATIONS)}$",
        f"$${in_math(break_lines(tree, 'binom', width=16, defined=ABBREVIATIONS))}$$",
        f"$${displayed(break_lines(tree, 'C', width=16, defined=ABBREVIATIONS))}$$",
    ]
    for text in printed:
        assert value(read(text, ABBREVIATIONS, FUNCTIONS), 1) == value(tree, 1), text


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("#$%&_", r"\#\$\%\&\_"),
        ("^^5c~", r"\textasciicircum{}\textasciicircum{}5c\textasciitilde{}"),
        ("a--b\n\nc", "a-{}-b c"),
        ("Щука ё", "Shchuka yo"),
        ("Erdo\u030bs", r"Erd\H{o}s"),
        ("ﬁ\x00", "fi{[}U+0000{]}"),
    ],
)
def test_users_text_stays_text(text, latex):
    assert escape(text) == latex
