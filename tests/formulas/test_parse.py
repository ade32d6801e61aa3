from contextlib import suppress
from random import Random

import pytest
from formula_trees import ABBREVIATIONS, FUNCTIONS, grow, trees, value
from hypothesis import given, settings

import combexact as cx
from combexact import limits
from combexact.formulas.abbreviations import expand, read
from combexact.formulas.parse import parse
from combexact.formulas.typesetting.latex import to_latex
from combexact.syntax.text import to_text


@pytest.mark.parametrize(
    ("text", "expected"),
    [("-2**2", -4), ("2^3^2", 512), ("2**-1*4", 2), ("8/2/2", 2), ("8/2*2", 8), ("1 - 2 - 3", -4),
     ("[not 1 > 2 and 1 > 2]", 0), ("[1 < 2 or 1 < 2 and 1 > 2]", 1), ("[1 < 3 > 2]", 1),
     ("Sum(i*j, (i, 1, j), (j, 1, 2))", 7)],
)  # fmt: skip
def test_precedence_is_pythons(text, expected):
    assert cx.formula(text).evaluate() == expected


@pytest.mark.parametrize(
    ("pasted", "typed"),
    [
        ("ℓ/L·(m − εk) ≤ 2ℓ", "l/L*(m - eps*k) <= 2*l"),
        ("exp(−ε²ℓ) × x⁻¹", "exp(-eps**2*l)*x**(-1)"),
        ("⌊δ⌋ ≠ ⌈σ⌉ ∧ ¬ Δ ⩾ 1", "floor(delta) != ceil(sigma) and not Delta >= 1"),
        ("m₀ + m_0 + P′_d + Q_ε", "m0 + m0 + Pprime_d + Q"),
        ("\ufeffx\u00a0+\u200b1", "x + 1"),
    ],
)
def test_pasted_unicode(pasted, typed):
    assert to_text(parse(pasted)) == to_text(parse(typed))


def test_values_may_use_any_spelling_of_a_name():
    assert cx.formula("m_0 + m1 + eps").evaluate(m0=1, m_1=2, ε=4) == 7
    with pytest.raises(cx.InputError, match="spellings of one name"):
        cx.formula("m0").evaluate(m0=1, m_0=2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2 x", "'x' at column 3; write * between factors"),
        ("2(x + 1)", "column 2; write * between factors"),
        ("m/εk", "column 4; write * between factors"),
        ("2^-εk", "column 5; write * between factors"),
        ("n!!", "!! is ambiguous at column 2"),
        ("0,05", "column 2; write a decimal with a point"),
        ("min(0,05, x)", "column 7; write a decimal with a point"),
        ("C(n, (k + 1)", "unclosed '(' at column 2"),
        ("x + 1)", "')' closes nothing at column 6"),
        (r"\frac{1}{2} + Sum(j, (j, 0, n))", "column 1; put LaTeX between $ signs"),
        ("C_{n}^{k} + 2**n", "column 3; put LaTeX between $ signs"),
        ("$x + 1", "needs the same $ or $$ at both ends"),
        ("x +\n y *", "ends too soon at line 2, column 5"),
        (" ", "the formula is empty"),
        ("C(n)", "C takes 2 arguments, not 1"),
        ("Sum(j, 0, n)", "write Sum(term, (index, low, high))"),
        ("Sum(1, ($j$, 0, n))", "write Sum(term, (index, low, high))"),
        ("Sum(t, (t(j), 0, 1), (j, 1, 2))", "t is a vector"),
        ("[x]", "square brackets hold a condition"),
        ("1 + (x > 0)", "write [condition]"),
        ("x and y", "take conditions"),
        ("ο + 1", "Latin letters"),
    ],
)
def test_a_syntax_error_says_where_and_what_to_try(text, message):
    with pytest.raises(cx.InputError) as refusal:
        parse(text)
    assert message in str(refusal.value)


def test_the_caret_stands_under_the_place():
    with pytest.raises(cx.InputError) as refusal:
        parse("x + " * 50 + "? + 1")
    _, excerpt, caret = str(refusal.value).splitlines()
    assert excerpt[caret.index("^")] == "?"


ABSURD = {
    "brackets": "(" * 10_000 + "1" + ")" * 10_000,
    "unclosed brackets": "(" * 10_000,
    "signs": "-" * 10_000 + "1",
    "powers": "2^" * 10_000 + "2",
    "quotients": "1/" * 10_000 + "1",
    "ranges": "Sum(1" + ", (j, 0, 1)" * 2_000 + ")",
    "exponents": "+".join(["1e9999999"] * 1_000),
    "length": "1" * (limits.FORMULA_CHARACTERS + 1),
    "LaTeX brackets": "$" + "(" * 10_000 + "1" + ")" * 10_000 + "$",
    "LaTeX braces": "$" + "{" * 10_000 + "1" + "}" * 10_000 + "$",
    "LaTeX bars": "$" + "|" * 10_000 + "1" + "|" * 10_000 + "$",
    "LaTeX sums": "$" + r"\sum_{j=0}^1" * 1_000 + "1$",
    "LaTeX logarithms": "$" + r"\log " * 5_000 + "1$",
}


@pytest.mark.parametrize("kind", ABSURD)
def test_absurd_formulas_are_refused(kind):
    with pytest.raises(cx.TooLarge, match=r"at most|limit"):
        parse(ABSURD[kind])


@pytest.mark.parametrize("mark", ["", "$"])
def test_a_formula_near_the_limit_on_depth_still_works(mark):
    formula = cx.formula(mark + "1 + (" * 95 + "1" + ")" * 95 + mark)
    assert formula.evaluate() == formula.sympy() == 96
    assert cx.formula(f"${formula.latex()}$").evaluate() == 96


def test_a_name_with_endless_primes_is_typeset():
    assert cx.formula("a" + "'" * 9_000 + "_1_").latex(width=None).startswith(r"\mathrm{aprime")


@settings(max_examples=150)
@given(trees(depth=3))
def test_plain_text_parses_back(tree):
    assert value(read(to_text(tree, ABBREVIATIONS), ABBREVIATIONS), 1) == value(tree, 1)


SIGNS = [
    *"()[]{}|_^'!,.;=<$%&-/0 eCHQs",
    "\\\\",
    r"\sum",
    r"\frac",
    r"\substack",
    r"\dots",
    r"\over",
    "²",
    "ε",
]


def mutant(seed):
    """A formula in either notation, with a few stretches dropped, doubled or replaced."""
    random, tree = Random(seed), grow(seed, depth=2)
    text = to_latex(tree) if seed % 3 else to_text(tree)
    for _ in range(random.randint(1, 3)):
        start = random.randrange(len(text) + 1)
        end = start + random.choice([0, 1, 1, 2, 5])
        text = (
            text[:start]
            + random.choice(["", 2 * text[start:end], random.choice(SIGNS)])
            + text[end:]
        )
    return f"${text}$" if seed % 3 else text


def test_a_damaged_formula_is_refused_or_prints_as_it_was_read():
    accepted = 0
    for seed in range(1500):
        try:
            tree = read(mutant(seed), ABBREVIATIONS, FUNCTIONS)
        except cx.CombexactError:
            continue
        accepted += 1
        assert read(to_text(tree), ABBREVIATIONS) == read(
            to_text(tree, ABBREVIATIONS), ABBREVIATIONS
        )
        assert to_latex(tree)
        with suppress(cx.CombexactError):
            expand(tree, ABBREVIATIONS)
    assert 100 < accepted < 1400
