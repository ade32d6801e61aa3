"""Claims that are written as papers write them."""

from pathlib import Path

import pytest

import combexact as cx
from combexact.formulas.parse import parse

PAPER = Path(__file__).parents[1] / "data/paper"


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("macros", "t {<} D", r"t {\le} D"),
        ("union-bound", r"\le", "="),
        ("ball-lower-layers", "<= 2*v + t", "<= 2*v + t + 1"),
    ],
)
def test_a_claim_holds_as_written_and_a_misprint_is_refuted(name, right, wrong, tmp_path):
    assert cx.verify(PAPER / f"{name}.toml", max_size=3).verdict == "holds"
    text = (PAPER / f"{name}.toml").read_text()
    assert text.count(right) == 1
    (tmp_path / "paper.tex").write_text((PAPER / "paper.tex").read_text())
    (tmp_path / "wrong.toml").write_text(text.replace(right, wrong))
    assert cx.verify(tmp_path / "wrong.toml", max_size=3).verdict == "refuted"


def read(latex, family="monotone-chain", **keys):
    (part,) = cx.claim(f"${latex}$", family=family, **keys).parts
    return part


@pytest.mark.parametrize(
    ("latex", "plain"),
    [
        (r"Q_\varepsilon(\mu, \mathbb{X}) = Q_\mu(\varepsilon, A)", "Q == Q"),
        (r"Q_{2\varepsilon}(a, \mathbb{X}) = R_\varepsilon{(\{a\})}", "Q_of(a, 2*eps) == R_of(a)"),
        (r"\mathop{\rm CCV}(\mu, X^L) = \mathrm{CCV}(B)", "CCV == CCV_of(B)"),
        (r"Q_\varepsilon(B \cup \{a\}) > 0", "Q_of(union(B, a)) > 0"),
        (r"Q_\varepsilon(A \setminus B) > 0", "Q_of(without(all_algorithms, B)) > 0"),
        (r"Q_\varepsilon(\{0, \dots, a\}) > 0", "Q_of(span(0, a)) > 0"),
        (r"Q_\varepsilon(A) < Q_\varepsilon(A_1) |A_a|", "Q < Q_of(A(1))*size(A(a))"),
        (r"|A| + |B| = |\mathbb{X}| - |a|", "algorithms + size(B) == L - abs(a)"),
        (r"\sum_{b \in B} P_b < 1", "Sum(member(b, B)*P(b), (b, 0, algorithms - 1)) < 1"),
        (r"\mathsf{P}[\delta(\mu X, X) \ge \varepsilon] = \Pr(\mu(X){=}a)", "Q == P(a)"),
        (r"\mathbb{P}\{\delta(a, X) > \varepsilon\} < 1", "Q_strict_of(a) < 1"),
        (r"\mathsf{E}[\delta(\mu(A, X), X) \ge 1] < 1", "Q(1) < 1"),
        (r"\Pr[\max_{b \in A} \delta(b, X) \ge \varepsilon] < 1", "Q_max_deviation < 1"),
        (r"Q_\varepsilon [m > 0] < \Delta \cdot (m + 1)", "Q*[m > 0] < Delta*(m + 1)"),
    ],
)
def test_the_papers_spellings_of_the_quantities(latex, plain):
    assert read(latex, each="a", subsets="B", partitions="A").relation.tree == parse(plain)


@pytest.mark.parametrize(
    "quantity",
    [
        r"Q_\varepsilon",
        "R_{1/2}",
        r"Q_\varepsilon^{>}",
        r"\mathrm{CCV}",
        r"\Delta",
        r"\sigma",
        r"\Delta_L^\ell",
        r"\mathrm{mean\_deviation}",
        r"Q_\varepsilon^{\text{optimistic}}",
    ],
)
@pytest.mark.parametrize("bracket", ["(m)", r"\left(1 - m\right)", "{(L)}", r"\,(a + 1)"])
@pytest.mark.parametrize("place", ["claim", "define"])
def test_a_quantity_before_a_bracket_is_never_a_product(quantity, bracket, place):
    text = quantity + bracket
    with pytest.raises(cx.InputError, match="for a product"):
        read("f > 0", each="a", define={"f": f"${text}$"}) if place == "define" else read(
            f"{text} > 0", each="a"
        )


@pytest.mark.parametrize(
    ("latex", "message"),
    [
        (r"Q(a) > 0", "unclear brackets after Q"),
        (r"Q_a > 0", "at the threshold a"),
        (r"P_a(\varepsilon) > 0", "P takes 1 arguments"),
        (r"Q_\varepsilon(a, A) > 0", "share in Q is not offered"),
        (r"Q_\varepsilon(E) > 0", "unknown name 'E'"),
        (r"Q_\varepsilon(A \cup \{a\}) > 0", "A is the whole family"),
        (r"Q_\varepsilon(A \setminus B \cup B) > 0", "order of these operations"),
        (r"Q_\varepsilon > 0 \text{ if } B \subset A", "subseteq"),
        (r"x > 0, \quad x \in [0, 1]", "unknown name 'x'"),
        (r"\sum_{d=0}^D s_{d+1} > 0, \quad s_d = qd", "q depends on d"),
    ],
)
def test_an_unclear_quantity_is_refused(latex, message):
    with pytest.raises(cx.InputError, match=message):
        read(latex, each="a", subsets="B", define={"q": "[d < D]"})


def verdict(claim, family="monotone-chain", **keys):
    return cx.verify(cx.claim(claim, family=family, **keys), max_size=3).verdict


def test_each_relation_of_a_display_runs_over_its_own_range():
    display = r"""\begin{align*} P_D &= C_{L-D}^\ell / C_L^\ell; \\
        P_d &= C_{L-d-1}^{\ell-1} / C_L^\ell, \quad d = 0, \ldots, LAST. \end{align*}"""
    assert verdict(display.replace("LAST", "D - 1")) == "holds"
    assert verdict(display.replace("LAST", "D")) == "refuted"
    assert verdict(r"$d \le L, \quad d = 0, \ldots, 2L$") == "refuted"


def test_a_where_clause_may_take_the_name_of_its_own_function():
    display = r"\[ \sum_{a \in A} n = \sum_{a \in A} (m + a) \] where $n = n(a)$."
    assert verdict(display) == "holds"


def test_a_notation_that_is_no_name_can_be_defined():
    define = {"$B_r^m(a_0)$": "all_algorithms", r"$\left|\omega_{d}\right|$": "d", "h": "D"}
    assert verdict(r"$Q_\varepsilon(B_r^{m}(a_0)) = Q_\varepsilon$", define=define) == "holds"
    assert verdict(r"$\sum_{d=0}^h 2|\omega_d| = h(h + 1)$", define=define) == "holds"
    assert verdict(r"$\sum_{d=0}^h |\omega_d| = h$", define=define) == "refuted"


def test_a_sum_binds_only_the_names_that_have_no_value():
    define = {"f": "g + m", "g": "t"}
    assert verdict("Sum(f, (t, 1, 2)) == 3 + 2*m", define=define) == "holds"
    assert verdict("Sum(Sum(f, (m, 5, 5)), (t, 1, 1)) == 1 + m", define=define) == "holds"
    assert verdict("Sum(f, (t, 1, 2)) == 2*t + 2*m", define=define, each="t") == "holds"
    entries = {"S": r"$\sum_{j=1}^2 t_j$"}
    assert verdict("Sum(S, (t(j), 0, 1), (j, 1, 2)) == 4", define=entries) == "holds"


def test_the_prover_takes_a_where_clause_too():
    claim = cx.formula("Sum(q, (t, 0, n)) == x*C(n + 1, 2)", {"q": "t*x"})
    assert cx.prove(claim, "n >= 0").verdict == "proved"
    assert cx.prove(claim, ["n >= 0", "t > 0"]).verdict == "refuted"
    total = cx.summation(cx.formula("Sum(q, (t, 0, n))", {"q": "t"}), "n >= 0")
    assert total.closed_form.evaluate(n=4) == 10


def test_the_referees_page_shows_the_example_as_it_is():
    root = Path(__file__).parents[2]
    page = (root / "docs/refereeing.md").read_text(encoding="utf-8")
    assert (root / "examples/paper/first.toml").read_text() in page


def test_a_name_that_nothing_binds_is_a_short_error_with_its_abbreviation():
    with pytest.raises(cx.InputError) as refusal:
        cx.claim("Sum(f, (t, 0, D)) == f", family="monotone-chain", define={"f": "g", "g": "t"})
    assert str(refusal.value) == (
        "claim: unknown name 't' in the abbreviation g; no sum around that use binds it"
    )


def test_a_family_file_finds_its_preamble_beside_it(tmp_path):
    (tmp_path / "one.tex").write_text(r"\def\size{D + 1}")
    (tmp_path / "two.tex").write_text(r"\def\errs#1{#1 < m + a}")
    family = "[family]\nparameters = ['m', 'D']\nalgorithms = '$\\size$'\nerror = '$\\errs i$'\n"
    (tmp_path / "mine.toml").write_text(f"preamble = ['one.tex', 'two.tex']\n{family}")
    assert cx.family(tmp_path / "mine.toml", L=5, m=1, D=2).matrix().errors == (1, 2, 3)
    (tmp_path / "mine.toml").write_text(f"{family}preamble = 'one.tex'")
    with pytest.raises(cx.InputError, match="move it above"):
        cx.family(tmp_path / "mine.toml", L=5, m=1, D=2)
