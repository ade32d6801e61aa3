"""The language of splits and sets: as papers print it, in the plain notation, and typeset."""

import re
from random import Random

import pytest
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st

import combexact as cx
from combexact.catalog.quantities import QUANTITIES
from combexact.documents.tex.displays import in_math
from combexact.errors import Undefined
from combexact.formulas.parse import parse
from combexact.formulas.quantity_symbols import SYMBOLS
from combexact.syntax.tree import free_names
from combexact.syntax.values import value_of
from combexact.theory.experiment import Experiment, Order
from combexact.theory.outcomes import OUTCOME
from combexact.theory.subsets import Subset
from combexact.wording.claims import scope_of
from combexact.wording.notation import Notation

KEYS = {"family": "any-order", "each": ["a", "b", "i", "s"], "subsets": ["B"]}
COLUMNS = ({0}, {0, 1}, {2, 3}, {0, 1, 3})
CHAIN = Order(frozenset((i, j) for i in range(4) for j in range(i, 4)), Subset({2, 3}))
EXPERIMENT = Experiment(tuple(map(Subset, COLUMNS)), 4, 2, "pessimistic", CHAIN)
POINTS = [
    {"a": a, "b": 3 - a, "i": (a + w) % 4, "s": w % 2, OUTCOME: w, "B": Subset({1, a})}
    for a, w in ((0, 4), (1, 0), (2, 5), (3, 2))
]


def claim(text, **keys):
    return cx.claim(text, **KEYS | keys)


def values(text, **keys):
    """At each point, the left side's value or the relation's truth. None is no value."""
    (part,) = claim(text, **keys).parts
    formula, found = part.statement.evaluable.formula, []
    for point in POINTS:
        scope = {"L": 4, "l": 2, "k": 2, "eps": mpq(1, 2)} | point
        scope |= {name: EXPERIMENT[name] for name in free_names(formula) - scope.keys()}
        try:
            found.append(value_of(formula.operands[0], scope))
        except Undefined:
            found.append(None)
    return found


OVER_A, OVER_X = "(c, 0, algorithms - 1)", "(j, 0, L - 1)"
SPELLINGS = {
    r"\nu(\mu X, \bar X) + \nu(\mu(X), \overline{X})": "2*rate(mu(X), Xbar)",
    r"\delta(\mu X, X) + \delta_\mu(X) + \delta(\mu(A, X), X, \bar X)": "3*deviation(mu(X), X)",
    r"n(a, X) + 10n(a, \mathbb{X}) + \nu(b, X^L)": "errors(a, X) + 10*n(a) + n(b)/L",
    r"\nu(\mu(X^l), X^k)": "rate(mu(X), Xbar)",
    r"n(a, \mathbb{X} \setminus X) + n(a, X \cap \{x_1, x_4\})": (
        "errors(a, Xbar) + error(a, 0)*member(0, X) + error(a, 3)*member(3, X)"
    ),
    r"[\mu X = a] + 2[\mu(X) \in B] + 4[\mu X = a_1]": (
        "chosen(a, X) + 2*member(mu(X), B) + 4*chosen(1, X)"
    ),
    r"\sum_{X \in [\mathbb{X}]^\ell} n(\mu X, \bar X)": "count(errors(mu(X), Xbar))",
    r"\sum_{(X, \bar X)} n(a, X) + \sum_X n(b, X)": "count(errors(a, X) + errors(b, X))",
    r"\sum_{X \subset \mathbb{X}, |X| = \ell} n(a, X)": "count(errors(a, X))",
    r"\sum_{X \colon n(a, X) > 0} \frac{1}{n(a, X)}": (
        "count([errors(a, X) > 0]/max(1, errors(a, X)))"
    ),
    r"\frac1N \sum_{n=1}^N \nu(\mu(X_n^l), X_n^k), \quad N = C_L^l": "CCV",
    r"\max_{X \in [\mathbb{X}]^\ell} \nu(\mu X, X)": "sigma",
    r"\min_{X : x_2 \in X} n(a, X)": "error(a, 1) + [n(a) - error(a, 1) == 3]",
    r"\mathsf{P}[n(a, X) = s] + \Pr\{n(a, X) = s\} + \mathbb{P}_X(n(a, X) = s)": (
        "3*h(L, l, n(a), s)"
    ),
    r"P[\mu X = a,\; x_1 \in X] \cdot n(a, X)": "Pr(chosen(a, X)*member(0, X))*errors(a, X)",
    r"\mathsf{P}[\delta(\mu X, X) \ge \nu(a, X)]": "Pr([deviation(mu(X), X) >= rate(a, X)])",
    r"\mathsf{E}\,\nu(\mu X, \bar X) + \mathbb{E}[\nu(\mu X, \bar X)] + E \nu(\mu X, \bar X)": (
        "3*CCV"
    ),
    r"\mathsf{E} n(a, X)^2 - (\operatorname{E} n(a, X))^2": (
        "mean(errors(a, X)**2) - mean(errors(a, X))**2"
    ),
    r"\sum_{x \in X} I(a, x) + \sum_{x_j \in \bar X} I(x_j, a(x_j))": "n(a)",
    r"\sum_{j=1}^L |I(a, x_j) - I(b, x_j)|": "rho(a, b)",
    r"\sum_{j=1}^L j [x_j \notin X] w_j": f"Sum((j + 1)*member(j, Xbar)*wedge(j), {OVER_X})",
    r"\sum_{x_j \in X,\, x \in W_j} y_x": (
        f"Sum(member(j, X)*Sum(member(t, wedge_set(j))*label(t), (t, 0, L - 1)), {OVER_X})"
    ),
    r"[x_1 \le x_{i+1}] + 2[x_{i+1} < x_3] + 4[x_1 = x_{i+1}]": "1 + 2*[i < 2] + 4*[i == 0]",
    r"[\{x_1, \dots, x_{s+1}\} \subseteq X]": "within(objects(0, s), X)",
    r"|X \cap \mathcal{E}_a| + 10|\bar X| + 100|\{x \in \mathbb{X} \mid I(a, x) = 0\}|": (
        "errors(a, X) + 10*k + 100*(L - n(a))"
    ),
    r"[X \cup \bar X = \mathbb{X}] + [X \cap \bar X = \varnothing] + [B \ne \{1\}]": "2 + [a != 1]",
    r"\min_{c \in A} n(c, X) + \sup_{c \in A} n(c) + \max_c n(c)": "errors(mu(X), X) + 6",
    r"[a \in \arg\min_{c \in A} n(c, X)] + [a \in A(X)] + 10|A(X)|": (
        "2*[errors(a, X) == errors(mu(X), X)] + 10*ties(X)"
    ),
    r"[\mu X = \operatorname{argmin}_{c \in A} n(c, X)]": "1",
    r"|A_L^\ell(\mu, X^L)|": f"Sum(local(c), {OVER_A})",
    r"[\mu X = a \Leftrightarrow n(a, X) = 0] + 2[\mu X = a \Rightarrow n(a, X) = 0]": (
        "[chosen(a, X) == [errors(a, X) == 0]] + 2*[chosen(a, X) <= [errors(a, X) == 0]]"
    ),
    r"\sum_{c \in A : n(c) = 2} c + \sum_{c \ne a} 10 n(c)": "3 + 10*(8 - n(a))",
    r"\sum_{c \in A_2} c, \quad A_m = \{c \in A : n(c) = m\}": "3",
    r"\sum_{c \in A,\, n(c) > 1} \frac{1}{n(c) - 1}": "5/2",
    r"\min_{c \in B} n(c) + \min_{c, e \in A : c < e} \rho(c, e)": "min(2, n(a)) + 1",
    r"\sum_{S \subseteq A} 2^{|S|} + \sum_{\emptyset \ne S \subseteq B} 100": (
        "81 + 100*(2**size(B) - 1)"
    ),
    r"\sum_{S \subseteq A, |S| = 1} Q_\varepsilon(S)": f"Sum(Q_of(c), {OVER_A})",
    r"\max_{S \subseteq B} \mathrm{CCV}(S)": "max(CCV_of(1), CCV_of(a), CCV_of(B))",
}


@pytest.mark.parametrize(("latex", "plain"), SPELLINGS.items())
def test_a_spelling_of_the_papers_has_the_value_of_its_plain_form(latex, plain):
    expected = values(f"{plain} >= 0")
    assert values(f"${latex}$ >= 0") == expected and None not in expected


@pytest.mark.parametrize(
    ("plain", "expected"),
    [
        ("Sum(c, (c, A), n(c) == 2)", "3"),
        ("Sum(1/(n(c) - 1), (c, all_algorithms), n(c) > 1, c > 1)", "3/2"),
        ("Min(n(c), (c, B))", "min(2, n(a))"),
        ("Max(j, (j, 0, 9), j*j < 20)", "4"),
        ("Product(n(c), (c, A), c != 3)", "4"),
        ("Sum(error(a, x), (x, X))", "errors(a, X)"),
        ("Max(rho(c, e), (e, B), (c, A), c < e)", "1 + [a > 1]*(2 + [a == 2])"),
        ("Sum(size(S), (S, subsets(A)))", "32"),
        ("Min(CCV_of(S), (S, subsets(A)), size(S) == 1)", "1/4"),
        ("Max(rate(mu(X), X), (X, splits))", "sigma"),
        ("Sum(1, (X, splits), member(0, X) == 1)", "3"),
        (
            "size(Set((c, A), n(c) == 2)) + errors(a, Set((x, all_objects), x > 0))",
            "2 + n(a) - error(a, 0)",
        ),
        ("Sum(c, (c, layer(2))) + Max(c, (c, S))", "3 + 2"),
    ],
)
def test_a_plain_sum_runs_over_a_set_or_under_a_condition(plain, expected):
    define = {"S": "without(layer(2), 1)", "layer(m)": "Set((c, A), n(c) == m)"}
    define = define if "layer" in plain else {}
    found = values(f"{plain} >= 0", define=define)
    assert found == values(f"{expected} >= 0") and None not in found


def test_a_definition_may_be_a_set_and_may_take_one():
    define = {
        "f": r"$\sum_{c \in A_2} g(X, c) + |A_2|$",
        "g(X, c)": r"$\sum_{x \in X} I(c, x) + 10n(c, \bar X)$",
        "A_m": r"$\{c \in A : n(c) = m\}$",
    }
    plain = "Sum(errors(c, X) + 10*errors(c, Xbar), (c, 1, 2)) + 2"
    assert values("f >= 0", define=define) == values(f"{plain} >= 0")
    where = r"$\nu(a, \bar X) + 0 \ge 0$ where $\nu(a, X) = \frac{1}{|X|} n(a, X)$"
    assert values(where) == values("rate(a, Xbar) >= 0")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"$\mathsf{P}[\mu X = a][n(a, X) = 0]$", "where the mean ends"),
        (r"$\mathsf{E}(n(a, X)) n(b, X)$", "where the mean ends"),
        (r"$\mathsf{E}(n(a, X))^2$", "what is raised"),
        (r"$I(a, i)$", "write x_i"),
        (r"$[i \in X]$", "write x_i"),
        (r"$[\{1, 2\} \subseteq X]$", "write x_i"),
        (r"$\sum_{x=1}^2 I(a, x)$", "write x_i"),
        (r"$\sum_{j \in X} I(a, x_j)$", "call it x"),
        (r"$\sum_{X \subseteq \mathbb{X}} n(a, X)$", "any size"),
        (r"$\sum_{Y \in [\mathbb{X}]^\ell} 1$", "must be called X"),
        (r"$\sum_{S \subset A} 1$", "two readings"),
        (r"$\sum_{j \in \{0, \dots, L\} \setminus \{s\}} j$", "two limits and a condition"),
        (r"$\sup_{0 \le t \le 1} t$", "finite set"),
        (r"$n(a, B)$", "not a set of objects"),
        (r"$[a = 1 \Rightarrow b = 1 \Rightarrow s = 1]$", "add brackets"),
        ("Sum(j, (j, 5))", "must run over a set"),
        ("Sum(1, (Y, splits))", r"write \(X, splits\)"),
        ("Sum(1, (S, subsets(X)))", "not of objects"),
        ("Sum(f, (S, subsets(A)))", "make S its parameter"),
        ("Sum(1, (c, A), 5)", "malformed Sum"),
    ],
)
def test_what_has_two_readings_or_none_is_refused(text, message):
    with pytest.raises(cx.InputError, match=message):
        claim(f"{text} >= 0", define={"f": "size(S)"} if "f," in text else {})


@pytest.mark.parametrize(
    ("latex", "keys", "plain"),
    [
        (r"\mu X + |X|", {"each": ["mu", "X"]}, "mu*X + abs(X)"),
        (r"\sum_{X=0}^2 X \mu", {"each": ["mu"]}, "Sum(X*mu, (X, 0, 2))"),
        (r"\nu(a, b) + \delta(a, b)", {"define": {"nu(p, q)": "p", "delta(p, q)": "q"}}, None),
        (r"|A| + u_a + x_1", {"define": {"A": "1", "u_a": "a", "x_1": "2"}}, "abs(A) + u_(a) + x1"),
        (r"\sum_{c \in A} c", {"subsets": ["A"]}, "Sum(member(c, A)*c, (c, 0, algorithms - 1))"),
        (r"E n(a, X)", {"each": ["a", "E"]}, "E*errors(a, X)"),
    ],
)
def test_a_users_name_hides_ours(latex, keys, plain):
    (part,) = claim(f"${latex}$ >= 0", **keys).parts
    assert part.relation.tree.operands[0] == parse(plain or "nu(a, b) + delta(a, b)")


def test_a_later_definition_and_a_vector_hide_our_letters_in_a_definition():
    define = {"f": "$u_a + w_1$", "g": r"$\sum_{j=1}^2 d_j$", "u_a": "7", "w_1": "1"}
    assert values("f + Sum(g, (d(j), 0, 1), (j, 1, 2)) >= 0", define=define) == [12] * 4


def test_a_notation_is_refused_if_the_users_name_hides_its_quantity():
    with pytest.raises(cx.InputError, match="your name member hides"):
        claim(r"$[a \in B] \ge 0$", define={"member(p, q)": "1"})


def test_an_algorithm_is_read_by_the_name_that_its_family_gives_it():
    chain = cx.claim(r"$n(a'_d) = n(a_d)$", family="unimodal-chain", each="d")
    assert chain.parts[0].relation.tree == parse("n(d + D) == n(d)")
    assert cx.verify(cx.claim("$n(a_1) = m_0 + m_1$", family="pair"), max_size=3)


def typeset(text, **keys):
    own = claim(text, **keys)
    return Notation(own).printed(own.parts[0].relation.tree)


@pytest.mark.parametrize(
    ("plain", "latex"),
    [
        ("rate(mu(X), Xbar) - deviation(a, X)", r"\nu(\mu X, \bar{X}) - \delta(a, X)"),
        ("count(chosen(a, X))", r"\sum_{X \in [\mathbb{X}]^\ell} [\mu X = a]"),
        ("Pr([errors(a, X) == s])*2", r"\mathsf{P}[n(a, X) = s] \cdot 2"),
        ("mean(errors(a, X))**2", r"(\mathsf{E}\,n(a, X))^2"),
        ("Min(n(c), (c, B))", r"\min_{c \in B} n(c)"),
        ("Sum(P(c), (c, A), n(c) == s)", r"\sum_{c \in A} [n(c) = s] P(c)"),
        ("Max(c, (c, A), n(c) == s)", r"\max_{\substack{c \in A \\ n(c) = s}} c"),
        ("Sum(Q_of(S), (S, subsets(A)))", r"\sum_{\emptyset \ne S \subseteq A} Q_\varepsilon(S)"),
        ("Sum(error(a, x), (x, X))", r"\sum_{x \in X} I(a, x)"),
        (f"Sum(j*wedge(j), {OVER_X})", r"\sum_{j=1}^{L} (j - 1) w_j"),
        ("error(a, 0) + member(i, X)", r"I(a, x_1) + [x_{i+1} \in X]"),
        (
            "size(without(union(X, 0), objects(1, i)))",
            r"\lvert (X \cup \{x_1\}) \setminus \{x_2, \dots, x_{i+1}\} \rvert",
        ),
        ("CCV_of(Set((c, B), c > 0))", r"\mathrm{CCV}(\{c \in B : c > 0\})"),
    ],
)
def test_a_formula_is_typeset_as_the_papers_print_it(plain, latex):
    assert typeset(f"{plain} >= 0").latex() == rf"{latex} \ge 0"


def test_a_sign_gives_way_to_a_users_name():
    shown = typeset("rate(a, X) + Sum(c, (c, all_algorithms)) >= nu + A", each=["a", "nu", "A"])
    assert shown.latex().startswith(r"\mathrm{rate}(a, X) + \sum_{c=0}^{\mathrm{algorithms}-1} c")


def test_a_theorem_says_that_it_is_about_every_split_and_explains_its_signs():
    text = cx.latex(cx.claim("errors(mu(X), X) <= errors(mu(X), Xbar)", family="any-matrix"))
    assert r"Suppose that $X \in [\mathbb{X}]^\ell$" in text
    assert r"$\mu X$ is the algorithm that the method chooses on $X$" in text
    assert r"$X = \{x_{2}\}$" in text


def test_a_counterexample_names_an_object_as_the_statement_does():
    text = cx.latex(cx.claim(r"$x \in X, \quad x \in \mathbb{X}$", family="any-matrix"))
    assert r"$x \in \mathbb{X}$" in text and r"$x = x_{1}$, $X = \{x_{2}\}$" in text


def test_the_steps_count_objects_from_one_and_stay_out_of_the_theorem():
    bound = cx.statement("monotone-ccv-bound")
    notation, (step,) = Notation(bound), bound.steps[2].parts
    assert notation.printed(step.relation.tree).latex() == r"I(\mu X, x_i) \le [t_i \le \delta L]"
    assert scope_of(notation, step)[0] == r"i \in \{1, \dots, L\}"
    definition = step.relation.abbreviations["t_"].definition
    assert notation.printed(definition).latex() == r"t_i = \lvert W_i \cap X \rvert"
    assert "t_i" not in cx.latex(bound)


@pytest.mark.parametrize("name", SYMBOLS)
def test_each_letter_reads_back_as_its_quantity(name):
    quantity = QUANTITIES[name]
    family = "any-distribution" if quantity.kind == "distribution" else "any-order"
    head = str(cx.Formula(quantity.written)).replace("S)", "X)")
    text = f"size({head}) >= 0" if quantity.gives else f"{head} >= 0"
    keys = {"family": family, "each": ["a", "v", "i"], "subsets": []}
    latex = typeset(text, **keys).latex()
    assert typeset(f"${latex}$", **keys).latex() in (
        latex,
        *(rf"{x} \ge 0" for x in ("L", r"\ell", "k")),
    )
    assert "mathrm" not in latex or "_" in SYMBOLS[name] or name in ("shattered", "antichain")


# Each pattern's letters are filled with a number, a condition, an algorithm, an object, or a set.
GRAMMAR = {
    "N": [
        *("s", "n({A})", "upper({A})", "errors({A}, {S})", "rate({A}, X)", "deviation({A}, X)"),
        *("error({A}, {O})", "wedge({O})", "label({O})", "precedes({O}, {O})", "ties(X)"),
        *("chosen({A}, X)", "member({A}, {F})", "member({O}, {S})", "within({S}, {S})"),
        *("size({S})", "size({F})", "local({A})", "distinct({A})", "local_distinct({A})"),
        *("Q_of({F})", "CCV_of({A})", "P({A})", "[{C}]", "({N})**2", "-{N}"),
        *("({N} + {N})", "{N}*{N}", "{N}*{N}*{N}", "{N}/(1 + abs({N}))"),
        *("Pr([{C}])", "Pr([{C}]*[{C}])", "Pr({N})", "mean({N})", "count({N})", "highest({N})"),
        *("Min({N}, (X, splits), {C})", "Sum({N}, (a, A))", "Sum({N}, (a, {F}), {C})"),
        *("Min({N}, (b, {F}))", "Max({N}, (a, A), {C})", "Product({N}, (b, B))"),
        *("Sum({N}, (i, {S}))", "Max({N}, (i, 1, 3), {C})", "Sum({N}*i, (i, all_objects))"),
        *("Sum(error({A}, x)*wedge(x), (x, {S}))", "Sum(x*error({A}, x), (x, 0, 2))"),
        *("Sum({N}, (B, subsets(span(0, 1))))", "Sum(errors(a, split(s)), (s, 0, 2))"),
    ],
    "C": ["a < b", "{N} <= {N}", "member({O}, {S}) == 0", "{C} and {C}", "({C} or {C})", "not {C}"],
    "A": ["a", "b", "1", "mu(X)", "mu(split(s))"],
    "O": ["i", "0", "3 - i"],
    "S": [
        *("X", "Xbar", "all_objects", "error_set({A})", "upper_set({A})", "wedge_set({O})"),
        *(
            "only({O})",
            "objects(1, 0)",
            "objects(1, {O})",
            "spaced(0, 2, 3)",
            "union({S}, {O})",
            "split(s)",
        ),
        *("common({S}, {S})", "without({S}, {S})", "Set((i, {S}), {C})"),
    ],
    "F": [
        "B",
        "all_algorithms",
        "union(B, {A})",
        "without({F}, {A})",
        "Set((a, {F}), {C})",
        "span(1, {A})",
    ],
}


def drawn(random, sort="N", depth=3):
    patterns = (
        GRAMMAR[sort] if depth > 0 else [x for x in GRAMMAR[sort] if x.count("{") < 1 - depth]
    )
    first, *rest = random.choice(patterns if depth > -1 else GRAMMAR[sort][:1]).split("{")
    return first + "".join(drawn(random, x[0], depth - 1) + x[2:] for x in rest)


def assert_reads_back(seed):
    text = f"{drawn(Random(seed))} >= 0"
    try:
        shown, expected = typeset(text), values(text)
    except cx.InputError as refusal:
        assert re.search("cannot depend on|not a list of numbers", str(refusal))
        return
    for latex in (shown.latex(), in_math(shown.lines(width=16))):
        pairs = zip(values(f"$${latex}$$"), expected, strict=True)
        assert all(found == x for found, x in pairs if x is not None), (text, latex)


@settings(max_examples=40)
@given(st.integers(0, 10**9))
def test_what_is_typeset_reads_back_to_the_same_value(seed):
    assert_reads_back(seed)


@pytest.mark.slow
def test_what_is_typeset_reads_back_in_many_more_cases():
    for seed in range(600):
        assert_reads_back(seed)


@pytest.mark.parametrize("method", ["pessimistic", "randomized"])
@pytest.mark.parametrize(
    "text",
    [
        r"$\min_{c \in A : n(c) > L} n(c) \ge 0$",
        r"$\max_{X : n(a_0, X) > L} 1 \ge 0$",
        r"$\sum_{S \subseteq A} \min_{c \in S} n(c) \ge 0$",
        "Max(n(c), (c, A), n(c) > 0) >= 0",
    ],
)
def test_an_empty_extreme_never_passes(text, method):
    empty = cx.claim(text, family="any-matrix", method=method, max_size=2)
    assert cx.verify(empty).verdict == "undecided"
