"""LaTeX as it is pasted from a paper."""

from fractions import Fraction

import pytest

import combexact as cx
from combexact.catalog.quantities import QUANTITIES
from combexact.formulas.abbreviations import define, read
from combexact.formulas.parse import parse

S_D = {r"$s_d(\varepsilon)$": r"$\frac{\ell}{L}(m + d - \varepsilon k)$"}
CHAIN = {**S_D, "$P_d$": r"$\frac{C_{L-d-1}^{\ell-1}}{C_L^\ell},$"}
THEOREMS = {
    "monotone-chain-long": (
        r"$$\sum_{d=0}^k P_d H_{L-d-1}^{\ell-1, m}(s_d(\varepsilon)),$$",
        CHAIN,
    ),
    "monotone-chain-short": (
        r"$$\sum_{d=0}^{D-1} P_d H_{L-d-1}^{\ell-1, m}(s_d(\varepsilon))"
        r" + P_D H_{L-D}^{\ell, m}(s_D(\varepsilon)),$$",
        {**CHAIN, "$P_D$": r"$\frac{C_{L-D}^\ell}{C_L^\ell},$"},
    ),
    "unimodal-chain": (
        r"""$$\frac{C_{L-2}^{\ell-2}}{C_L^\ell} H_{L-2}^{\ell-2, m}(s_0(\varepsilon))$$

        $$+ \sum_{d=1}^k \left(2 \frac{C_{L-d-1}^{\ell-1}}{C_L^\ell}
        H_{L-d-1}^{\ell-1, m}(s_d(\varepsilon)) \right.$$

        $$- \frac{C_{L-2d-2}^{\ell-1}}{C_L^\ell} H_{L-2d-2}^{\ell-1, m}(s_d(\varepsilon))$$

        $$\left. - \frac{C_{L-2d-1}^{\ell-1}}{C_L^\ell}
        H_{L-2d-1}^{\ell-1, m}(s_d(\varepsilon)) \right).$$""",
        S_D,
    ),
    "unit-neighborhood": (
        r"""$$P_0 H_{L-D}^{\ell-D, m} \left(\frac{\ell}{L}(m - \varepsilon k) \right)$$

        $$+ \sum_{d=1}^D P_d H_{L-d}^{\ell-d+1, m}
        \left(\frac{\ell}{L}(m + 1 - \varepsilon k) \right),$$""",
        {"$P_0$": r"$\frac{C_{L-D}^k}{C_L^k}$", "$P_d$": r"$\frac{C_{L-d}^{k-1}}{C_L^k}$"},
    ),
    "pair-as-printed": (
        r"""$$\sum_{s_0=0}^{m_0} \sum_{s_1=0}^{m_1} \sum_{s_2=0}^{m_2}
        \frac{C_{m_0}^{s_0} C_{m_1}^{s_1} C_{m_2}^{s_2} C_{L-m_0-m_1-m_2}^{\ell-s_0-s_1-s_2}}
        {C_L^\ell} \\ \times \left([s_1 \leq s_2]
        \left[s_0 + s_1 \leq \frac{\ell}{L} (m_0 + m_1 - \varepsilon k) \right] \right. \\
        \left. + [s_1 > s_2]
        \left[s_0 + s_2 \leq \frac{\ell}{L} (m_0 + m_1 - \varepsilon k) \right] \right).$$""",
        S_D,
    ),
}


@pytest.mark.parametrize("id", THEOREMS)
def test_the_theorems_as_printed_have_the_catalogs_values(id):
    pasted, ours = cx.formula(*THEOREMS[id]), cx.statement(id).right_side("Q")
    sizes = {"L": 12, "l": 8, "m": 2, "D": 4, "m0": 1, "m1": 2, "m2": 4}
    values = [pasted.evaluate(**sizes, eps=Fraction(i, 8)) for i in range(1, 8)]
    assert values == [ours.evaluate(**sizes, eps=Fraction(i, 8)) for i in range(1, 8)]
    assert len(set(values)) > 2


def test_the_catalog_reads_back_from_its_own_latex():
    for statement in cx.statements():
        for part in statement.parts:
            functions = [name for name in part.statement.quantities if QUANTITIES[name].arguments]
            printed = part.relation.latex()
            again = read(f"${printed}$", statement.abbreviations, functions)
            assert cx.Formula(again, statement.abbreviations).latex() == printed
            assert cx.Formula(again, statement.abbreviations).names == part.relation.names


@pytest.mark.parametrize(
    ("latex", "plain"),
    [
        (r"C^k_n + \binom nk + {n \choose k}", "C(n, k) + C(n, k) + C(n, k)"),
        (r"h_L^{\ell, m}(s') + L^h/h!", "h(L, l, m, sprime) + L**h/factorial(h)"),
        (r"\frac12 x + \dfrac{a}{b}", "1/2*x + a/b"),
        (r"2d\varepsilon k(m+1)^2", "2*d*eps*k*(m + 1)**2"),
        (r"n2^{n-1}", "n*2**(n - 1)"),
        (r"\bigl\lfloor x \bigr\rfloor \lceil y \rceil", "floor(x)*ceil(y)"),
        (r"||a| - b| \left| c \right|", "abs(abs(a) - b)*abs(c)"),
        (r"0 \leqslant j \le n \text{ and } \neg j \neq 2", "0 <= j <= n and not j != 2"),
        (r"k \le D, \quad 2D + m \le L.", "k <= D and 2*D + m <= L"),
        (r"\sum_{j=0}^n j x + j", "Sum(j*x, (j, 0, n)) + j"),
        (r"\sum\limits_{0 < j < n} j", "Sum(j, (j, 1, n - 1))"),
        (r"\sum_{a \in A} P_a", "Sum(P(a), (a, 0, algorithms - 1))"),
        (r"\max_{n = 1, 2, ..., N} n (x + 1)", "Max(n*(x + 1), (n, 1, N))"),
        (r"\Delta \max_{m=0, \dots, L} m \quad (4)", "Delta*Max(m, (m, 0, L))"),
        (r"\min\{\delta L, l, w_{i}\}", "min(delta*L, l, w(i))"),
        (r"\sum_{\substack{i=1\\w_{i} < k}}^{L} i", "Sum([w(i) < k]*i, (i, 1, L))"),
        (r"1.5e^{-\varepsilon^2 l}", "1.5*exp(-(eps**2*l))"),
        (r"\sum_{e=1}^3 e^2", "Sum(e**2, (e, 1, 3))"),
        (r"\ln x + \log_2(x) + \sqrt[3]{x}", "log(x) + log(x)/log(2) + x**(1/3)"),
        (r"Q_{\nu, \varepsilon}^{l, k}(\mu, X^{L})", "Q_strict"),
        (r"\varepsilon Q_{\varepsilon}^{l,k} \leq Q_{c}^{l,k}", "eps*R_strict <= CCV"),
        (
            r"\Delta_{L}^{l}(\mu, X^{L}) \Gamma_L^l(\epsilon, \sigma_L^l)",
            "Delta_local*Gamma(eps, sigma)",
        ),
        (r"CCV + Q_{2\varepsilon}", "CCV + Q(2*eps)"),
        (r"n(a + 1) + m(a + 1) + P_0 + n_1", "n(a + 1) + m*(a + 1) + P(0) + n1"),
        (r"\begin{aligned} a &= b - \\[2pt] &\quad - c \end{aligned} \tag{2}", "a == b - c"),
        (r"ℓ·ε ≤ 5\%", "l*eps <= 5%"),
    ],
)
def test_notation(latex, plain):
    assert read(f"${latex}$", {}, ["P", "n", "w"]) == parse(plain)


def test_latex_is_one_operand_of_a_plain_formula():
    assert parse("Q == 2*$a + b$") == parse("Q == 2*(a + b)")
    assert parse(r"[$x \le 1$] + \(y\) + \[z\]") == parse("[x <= 1] + y + z")
    known = define({"P_d": "d"})
    assert read("Sum($P_0$, (P_0, 1, 2))", known) == parse("Sum(P0, (P0, 1, 2))")


def test_s_0_is_an_index_and_a_use_of_s_d_in_one_formula():
    both = cx.formula(r"$\sum_{s_0=1}^{3} s_0 s_0(\varepsilon)$", {"s_d(eps)": "d + 10*eps"})
    assert both.evaluate(eps=1) == 60
    with pytest.raises(cx.InputError, match="both a symbol and a function"):
        cx.formula(r"$\sum_{s_0=1}^{3} s_0 (m + 1)$", {"s_d(eps)": "d"})


def test_declared_symbols_are_never_called():
    assert parse("$k(m)$") == parse("k(m)")
    assert read("$k(m) + P_1$", {}, ["P"], symbols=["k", "P_1"]) == parse("k*m + P1")


def test_a_parameter_named_eps_is_the_threshold_of_Q():
    assert define({"f(eps)": r"$Q_\varepsilon$"})["f"].body == parse("Q(eps)")


@pytest.mark.parametrize(
    ("latex", "message", "column"),
    [
        (r"\frac{1}", "ends too soon", 10),
        (r"\frac{1}{2", "unclosed '{'", 10),
        (r"\left( x \right]", "'\\)' is missing", 17),
        ("x^{}", "ends too soon", 5),
        ("C_n", "unfinished C", 2),
        (r"H_L^{\ell,m} x", "unfinished H", 2),
        (r"H_L^\ell(s)", "unfinished H", 2),
        (r"\sum_j j", "needs a range", 2),
        (r"\sum_{j=0}^n", "ends too soon", 14),
        (r"\sum_{j=0,2,\dots,n} j", "steps of 1", 12),
        ("1/2k", "a/bc is ambiguous", 5),
        ("2^10", "in braces", 5),
        ("m0", "write m_0", 3),
        (r"2\frac{1}{2}", "between two numbers", 3),
        (r"1\,000", "between two numbers", 5),
        ("0,05", "with a point", 3),
        ("[x + 1]", "ambiguous", 2),
        ("{a + b}c", "braces do not show", 2),
        ("n!!", "add brackets", 4),
        ("x != 0", "ambiguous", 4),
        (r"\log 2x", "argument in brackets", 8),
        ("e + e^2", "both a symbol and the base", 6),
        (r"\prod_{j=1}^n j \prod_{j=1}^n j", "unclear where", 18),
        (r"x = 1 \\ y = 2", "give one formula", 11),
        (r"1 \le i, j \le n", "give one formula", 9),
        (r"\input{x}", r"unexpected '\\input'", 2),
    ],
)
def test_ambiguous_or_unfinished_latex_is_refused_at_its_place(latex, message, column):
    with pytest.raises(cx.InputError, match=message) as refusal:
        parse(f"${latex}$")
    assert f"at column {column}" in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        (r"$x^\binom{3}{2}$", "x**C(3, 2)"),
        (r"\frac{n}{2} + C_n^2", "n/2 + C(n, 2)"),
        ("2^{n} + ab", "2**n + a*b"),
        (r"\sum_{j=0}^n j \ge \mathrm{size}", "Sum(j, (j, 0, n)) >= size"),
        ("C_n^2", "(C_n)**2"),
        (r"ab + \begin{cases} 1 & n > 0 \\ 0 & \text{otherwise} \end{cases}", "ab + [n > 0]"),
    ],
)
def test_what_is_plainly_latex_needs_no_dollars(text, plain):
    assert cx.formula(text).tree == cx.formula(plain).tree


@pytest.mark.parametrize("text", [r"alpha + \beta", r"5% + \beta", r"mu \cdot x", r"2**n \cdot x"])
def test_a_mixture_with_the_plain_notation_still_needs_them(text):
    with pytest.raises(cx.InputError, match=r"between \$ signs"):
        cx.formula(text)


@pytest.mark.parametrize(("text", "value"), [(r"\ways_n^2", 10), (r"2\ways_n^2 + 1", 21)])
def test_a_macro_needs_no_dollars_though_it_stands_for_what_looks_plain(text, value, tmp_path, cli):
    (tmp_path / "paper.tex").write_text(r"\newcommand{\ways}{C}")
    assert cli("eval", text, "n=5", "--preamble", tmp_path / "paper.tex").out == f"{value}\n"
