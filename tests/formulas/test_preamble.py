"""A paper's own macros."""

import json
from math import prod
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import combexact as cx
from combexact import limits
from combexact.formulas.parse import parse


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("paper") / "paper.tex"

    def read(preamble, latex):
        path.write_text(preamble, encoding="utf-8")
        return cx.formula(f"${latex}$", preamble=path)

    return read


@pytest.mark.parametrize(
    ("preamble", "latex", "plain"),
    [
        (r"\newcommand{\f}[2]{\frac{#2}{#1}}", r"\f a{b+c}", "(b + c)/a"),
        (r"\newcommand*\f[2][n]{C_{#1}^{#2}}", r"\f{j} + \f[m]2", "C(n, j) + C(m, 2)"),
        (r"\def\ways_#1^#2{\binom{#1}{#2}}", r"\ways_{n+1}^k x", "C(n + 1, k)*x"),
        (r"\def\pair(#1,#2){#1 - #2}", r"\pair(a,b)", "a - b"),
        (r"\def\s{a+b}", r"2\s + \frac 1\s", "2*a + b + 1/(a + b)"),
        (r"\def\l{\ell}", r"\l k", "l*k"),
        (r"\newcommand\x{1}\renewcommand\x{2}\providecommand\x{3}", r"\x", "2"),
        (r"\providecommand{\binom}[2]{0}\providecommand\y{3}", r"\binom n\y", "C(n, 3)"),
        (r"\def\x{1}\let\y=\x\def\x{2}", r"\x + \y", "2 + 1"),
        (r"\def\x{1}\edef\y{\x}\def\z{\x}\def\x{2}", r"\y + \z", "1 + 2"),
        (r"\def\x{1}\let\x\relax\newcommand\x{2}", r"\x", "2"),
        (r"\let\s\sum\renewcommand\sum{\s\limits}", r"\sum_{j=0}^n j", "Sum(j, (j, 0, n))"),
        (r"\DeclareMathOperator*{\cv}{CCV}", r"\cv", "CCV"),
        (r"\DeclarePairedDelimiter\fl\lfloor\rfloor", r"\fl*{x} + \fl{y}", "floor(x) + floor(y)"),
        (
            r"\def\op#1{\mathop{\operator@font #1}\limits}\def\max{\op{max}}",
            r"\max(a, b)",
            "max(a, b)",
        ),
        (
            r"\begingroup\catcode`\=\active\gdef={\mathchar12349}\endgroup"
            r"\def\cdot{\mathchar8705\discretionary{}{\char1}{}}\def\x{2}",
            r"a = b \cdot \x",
            "a == b*2",
        ),
        (r"\def\e{\ifmmode\varepsilon\else$\varepsilon$\fi}", r"\e k", "eps*k"),
        (r"\renewcommand{\le}{\leqslant}", r"a \le b", "a <= b"),
        (r"\renewcommand{\le}{\geqslant}", r"a \le b", "a >= b"),
        (r"\renewcommand{\min}{\operatorname{max}}", r"\min(a, b)", "max(a, b)"),
        (r"\def\b#1{#1\discretionary{}{\hbox{$\kern1pt#1$}}{}}", r"a \b- c", "a - c"),
        ("\\def\\x{1}% \\def\\x{2}\n\\def\\y{3% }\n}", r"\x + \y", "1 + 3"),
        (r"\def\x{1}{\def\x{2}}\def\later{\def\x{3}}\iffalse\def\x{4}\fi", r"\x", "1"),
        (r"\def\x{1}\begin{comment}\def\x{2}\end{comment}\end{document}\def\x{3}", r"\x", "1"),
        (r"\def\loop{\loop}\def\pic{\includegraphics{a}}\catcode`\!=12 \def\x{1}", r"\x", "1"),
    ],
)
def test_a_macro_means_what_tex_would_print(read, preamble, latex, plain):
    assert read(preamble, latex).tree == parse(plain)


@pytest.mark.parametrize(
    ("preamble", "latex", "value"),
    [
        (r"\let\exp\relax\DeclareMathOperator{\exp}{exp}", r"\exp(n - 5)", 1),
        (r"\NewDocumentCommand{\bn}{O{n} m}{\binom{#1}{#2}}", r"\bn{2}+\bn[4]{1}", 14),
        ("", r"\genfrac{(}{)}{0pt}{}{n}{2}", 10),
        ("", r"\genfrac{\lfloor}{\rfloor}{}{1}{n}{2} + \genfrac{}{}{1pt}{}{10}{n}", 4),
        (r"\input{lost}\def\w{2}", r"\w n", 10),
        (r"\documentclass{article}\providecommand\lt{<}", r"[n \lt 6]", 1),
    ],
)
def test_values_at_five(read, preamble, latex, value):
    assert read(preamble, latex).evaluate(n=5) == value


def test_a_long_preamble_about_other_things_refuses_nothing():
    latex = (
        r"$\sum_{j=0}^n \ways_n^j \cdot \left(\abs{\x} + \floor*{\R}\right) \le \eps"
        r"\quad \text{and } \max(\epsilon, 1) \ge \frac12 \label{a}$"
    )
    found = cx.formula(latex, preamble=Path(__file__).parents[1] / "data/paper/long-preamble.tex")
    plain = "Sum(C(n, j)*(abs(x) + floor(r)), (j, 0, n)) <= eps and max(eps, 1) >= 1/2"
    assert found.tree == parse(plain)


def test_only_the_inner_workings_of_a_published_package_are_trusted(tmp_path):
    package = r"\def\w{1}\def\set#1{\def\w{#1}}\expandafter\def\csname\jobname\endcsname{}"
    (paper := tmp_path / "paper.tex").write_text(r"\usepackage{own}")
    (tmp_path / "own.sty").write_text(f"% LaTeX Project Public License\n{package}")
    assert cx.formula(r"$\frac2\w$", preamble=paper).evaluate() == 2
    paper.write_text(r"\usepackage{own}\set2")
    with pytest.raises(cx.InputError, match=r"\\w has a definition that cannot be followed"):
        cx.formula(r"$\frac2\w$", preamble=paper)
    (tmp_path / "own.sty").write_text(package)
    with pytest.raises(cx.InputError, match=r"\\frac may be changed"):
        cx.formula(r"$\frac\w2$", preamble=paper)


@pytest.mark.parametrize(
    "loop",
    [
        r"\foreach\y in{A,...,Z}{\expandafter\gdef\csname c\y\endcsname{2}}",
        r"\def\one#1{\csdef{c#1}{2}}"
        r"\def\all#1{\ifx\all#1\else\one#1\expandafter\all\fi}\all AB\all",
        r"\@tfor\y:=AB\do{\expandafter\edef\csname c\y\endcsname{2}}",
        r"\def\do#1{\csdef{c#1}{2}}\docsvlist{A,B}",
        r"\loop\stepcounter{i}\@namedef{c\Alph{i}}{2}\ifnum\value{i}<26 \repeat",
    ],
)
def test_a_loop_puts_only_the_names_that_it_computes_in_doubt(read, loop):
    preamble = r"\def\cB{1}\def\cv{3}" + loop
    assert read(preamble, r"\cv \cdot 2").evaluate() == 6
    with pytest.raises(cx.InputError, match=r"\\cB may be changed by"):
        read(preamble, r"\cB")


def test_the_work_on_a_preamble_is_limited(read, monkeypatch):
    monkeypatch.setattr(limits, "PREAMBLE_STEPS", 1000)
    with pytest.raises(cx.TooLarge, match="too many to follow"):
        read("".join(rf"\ifodd{n} \def\x{{{n}}}\fi" for n in range(100)), "1")


DOUBLING = "".join(rf"\def\m{'i' * (n + 1)}{{\m{'i' * n}+\m{'i' * n}}}" for n in range(40))
NESTING = "".join(rf"\def\m{'i' * (n + 1)}{{\m{'i' * n}}}" for n in range(60))


@pytest.mark.parametrize(
    ("preamble", "latex", "message"),
    [
        (r"\def\x{1+\x}", r"\x", r"the macro \\x calls itself"),
        (r"\def\x{\y}\def\y{\x}", r"\x", r"the macro \\x calls itself"),
        (r"\def\x#1{#1#1}", r"\x\x", "expands beyond the limit"),
        (r"\def\m{1}" + DOUBLING, r"\m" + "i" * 40, "expands beyond the limit"),
        (r"\def\m{1}" + NESTING, r"\m" + "i" * 60, "levels deep"),
        (r"\def\x{\immediate\write18{ls}}", r"\x", r"the macro \\x uses \\immediate"),
        (r"\def\x{\input{paper}}", r"\x", r"the macro \\x uses \\input"),
        (r"\ifdraft\def\x{1}\else\def\x{2}\fi", r"\x", "defined in two ways"),
        (r"\def\x{1}\begin{document}\def\x{2}", r"\x", "defined in two ways"),
        (r"\newcommand\x{1}\newcommand\x{2}", r"\x", "defined in two ways"),
        (r"\def\ways_#1^#2{0}", r"\ways^a_b", "is defined with '_' after it"),
        (r"\newcommand\f[2]{#1}", r"{\f a}", "lacks an argument"),
        (r"\renewcommand\le{\prec}", r"a \le b", r"the macro \\le uses \\prec"),
        (r"\def\x{1}\input{lost}", r"\x", r"\\x may be changed by the file 'lost', which is not"),
        (r"\input{lost}", r"a \le b", r"\\le may be changed by the file 'lost'"),
        (r"\def\x{1}\usepackage{../lost}", r"\x", r"\\x may be changed by the file"),
        (r"\def\binom#1#2{0}\usepackage{amsmath}", r"\binom n2", "defined in two ways"),
        (r"\documentclass{article}\providecommand\binom[2]{0}", r"\binom n2", "in two ways"),
        (r"\newcommand\le{<}", r"a \le b", "defined in two ways"),
        (r"\usepackage{physics}", r"a \div b", "the package physics"),
        (r"\catcode`\+=13 \def+{-}", "a + b", r"\+ may be changed by its \\catcode"),
        (r"\newunicodechar{≤}{\ensuremath{<}}", "a ≤ b", "≤ may be changed"),
        (r"\def\x{1}\begin{document}\begin{proof}\def\x{2}\end{proof}", r"\x", "in two ways"),
        (r"\def\x{1}\renewenvironment{equation}{\def\x{2}\[}{\]}", r"\x", "in two ways"),
        (r"\NewDocumentCommand\x{r()}{#1}", r"\x(1)", "kinds of arguments"),
        ("", r"\genfrac[]{0pt}{}n2", "neither a fraction nor a binomial"),
        (r"\def\x{1}", r"\y", "give the paper as the preamble"),
    ],
)
def test_a_macro_that_cannot_be_used_is_named(read, preamble, latex, message, monkeypatch):
    monkeypatch.setattr(limits, "MACRO_TOKENS", 2000)
    with pytest.raises(cx.CombexactError, match=message):
        read(preamble, latex)


@pytest.mark.parametrize("encoding", ["windows-1251", "utf-8-sig", "utf-16"])
def test_a_paper_loads_its_style_files_as_they_are_saved(encoding, tmp_path):
    files = {
        "paper.tex": "\\usepackage[cp1251]{amsmath, own}\r\n\\input defs \r\n\\input{paper}",
        "own.sty": "% Стиль\r\\def\\when{\\text{если }}\r\\def\\x{1}\r\\endinput\r\\def\\when{}",
        "defs.tex": "\\renewcommand\\x{2}",
    }
    for name, text in files.items():
        (tmp_path / name).write_bytes(text.encode(encoding))
    read = cx.formula(r"$a = \x \when b > 0$", preamble=tmp_path / "paper.tex")
    assert read.tree == parse("not b > 0 or a == 2")


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "cannot read"), (b"\0", "not the text of a TeX file"), (b" ", "at most")],
)
def test_a_file_that_is_no_preamble_is_refused(content, message, tmp_path):
    if content:
        (tmp_path / "paper.tex").write_bytes(
            content.replace(b" ", b" " * (limits.PREAMBLE_BYTES + 1))
        )
    with pytest.raises(cx.CombexactError, match=message):
        cx.formula("1", preamble=tmp_path / "paper.tex")


def test_the_commands_take_a_preamble(cli, tmp_path):
    (paper := tmp_path / "paper.tex").write_text(r"\def\ways{\binom}\def\natural#1{#1 \ge 0}")
    options = ("--preamble", paper, "--given", r"$\natural n$", "--json")
    assert cli("eval", r"$\ways n2$", "n=5", "--preamble", paper).out == "10\n"
    proof = json.loads(cli("prove", r"$\sum_j \ways nj = 2^n$", *options).out)
    assert (proof["verdict"], proof["given"]) == ("proved", ["n >= 0"])
    assert json.loads(cli("sum", r"$\sum_j \ways nj$", *options).out)["closed_form"] == "2**n"


# A body is a sum of products of numbers, parameters and earlier macros.
FACTOR = st.one_of(st.integers(2, 9), st.sampled_from(["#1", "#2"]), st.tuples(st.integers(0, 2)))
BODY = st.lists(st.lists(FACTOR, min_size=1, max_size=2), min_size=1, max_size=2)
FORMS = {
    r"\newcommand{NAME}[2]{BODY}": "NAME{ONE}{TWO}",
    r"\providecommand*NAME[2][0]{BODY}": "NAME[{ONE}]{TWO}",
    r"\defNAME_#1^#2{BODY}": "NAME_{ONE}^{TWO}",
    "\\def NAME<#1;#2>% note\n{BODY}": "NAME<ONE;TWO>",
}


@given(st.lists(st.tuples(st.sampled_from(list(FORMS)), BODY), min_size=1, max_size=3))
def test_macros_in_any_form_compose_as_functions_do(read, macros):
    def call(number, one, two):
        use = FORMS[macros[number][0]].replace("NAME", "\\m" + "abc"[number])
        return use.replace("ONE", one).replace("TWO", two)

    def spelled(factor, number):
        if isinstance(factor, tuple):
            return call(factor[0] % number, "#2", "#1 + 1") if number else "1"
        return f"({factor})"

    def value(number, one, two):
        def of(factor):
            if isinstance(factor, tuple):
                return value(factor[0] % number, two, one + 1) if number else 1
            return {"#1": one, "#2": two}.get(factor, factor)

        return sum(prod(map(of, term)) for term in macros[number][1])

    preamble = ""
    for number, (form, body) in enumerate(macros):
        terms = " + ".join(r" \cdot ".join(spelled(x, number) for x in term) for term in body)
        preamble += form.replace("NAME", "\\m" + "abc"[number]).replace("BODY", f"({terms})")
    last = len(macros) - 1
    assert read(preamble, call(last, "2", "3 - 8")).evaluate() == value(last, 2, -5)


def soup(words, size):
    return st.lists(st.sampled_from([*words.split(), " ", "\n"]), max_size=size).map(" ".join)


PIECES = r"\x \y \x \y { } { } [ ] #1 #2 ## _ ^ 1 n % $ , \frac \text \sum \\ \mathop \overline"
DECLARING = (
    r" \def \def\x \def\y#1 \edef \let \newcommand \newcommand\x[1] \DeclareMathOperator \csname"
    r" \endcsname \DeclarePairedDelimiter \NewDocumentCommand \iffalse \else \fi \begin \end = *"
    r" \input \usepackage \AtBeginDocument \global \newif {comment} {document}"
    r" \expandafter \ifx \ifnum \catcode ` \mathcode \foreach in \appto \uppercase \verb \string"
    r" \bgroup \endgroup \endinput \@ifnextchar \newenvironment \DeclareMathSymbol \unless \loop"
)
DISPLAYED = (
    r" = = < - + ( ) | ; & \quad \dots \in \{ \} \cup A d P_d Q_\varepsilon \text{where} \text{if}"
    r" \text{otherwise} \land \begin{cases} \end{cases} \binom \underbrace \Pr"
)


@settings(max_examples=300)
@given(soup(PIECES + DECLARING, 25), soup(PIECES + DISPLAYED, 12))
def test_any_source_is_read_or_refused_without_a_crash(read, preamble, latex):
    try:
        found = read(r"\def\y#1{#1}" + preamble, latex)
    except cx.CombexactError as refusal:
        assert len(str(refusal)) < 400
    else:
        assert cx.formula(str(found)).names == found.names
