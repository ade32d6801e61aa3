"""The derivation for a user's own matrix, from Python and from the command line."""

from fractions import Fraction
from html.parser import HTMLParser
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tex import assert_compiles

import combexact as cx

MATRICES = Path(__file__).parents[2] / "examples" / "matrices"
ROWS = [[1, 0, 0], [0, 1, 0], [0, 1, 1], [0, 0, 1], [1, 0, 0], [0, 0, 0]]
NAMES = [r"50% & $x_1$ \textbf{b}", "<b>k|nn</b> *a*\n[b](c)", "W" * 60]


def by_definition(rows, l, eps):
    L, columns, overfit = len(rows), list(zip(*rows, strict=True)), []
    for train in combinations(range(L), l):
        best = min(columns, key=lambda column: (sum(column[i] for i in train), -sum(column)))
        s = sum(best[i] for i in train)
        overfit.append(Fraction(sum(best) - s, L - l) - Fraction(s, l) >= eps)
    return Fraction(sum(overfit), len(overfit))


@given(st.data())
def test_both_printed_formulas_give_the_probability_of_overfitting(data):
    L, D = data.draw(st.integers(2, 7)), data.draw(st.integers(1, 4))
    row = st.lists(st.integers(0, 1), min_size=D, max_size=D)
    rows, l = data.draw(st.lists(row, min_size=L, max_size=L)), data.draw(st.integers(1, L - 1))
    eps = Fraction(data.draw(st.integers(0, 12)), 12)
    for step in cx.derive(rows, train=l).steps[-2:]:
        printed = str(step.formula).removeprefix("Q = ")
        assert cx.formula(printed).evaluate(eps=eps) == by_definition(rows, l, eps)


@pytest.mark.parametrize("method", ["optimistic", "first", "max-deviation"])
def test_other_methods(method):
    rows = [[*row, 1 - row[0]] for row in ROWS]
    expected = cx.law(rows, 3, method, engine="reference").overfitting("1/3")
    assert f"= {expected}" in str(cx.derive(rows, 3, method=method, eps="1/3").steps[-1].formula)


def test_a_file(tmp_path):
    derivation = cx.derive(MATRICES / "small.csv", train=8, eps=0.2)
    assert str(derivation.steps[-1].formula) == "Q(1/5) = 765/1001 ≈ 0.764236"
    assert derivation.steps[0].check.cases == 3003 * 5
    assert_compiles(derivation.latex(standalone=True), tmp_path)


def test_names_stay_text_in_latex(tmp_path):
    document = cx.derive(cx.ErrorMatrix(ROWS, NAMES), train=3).latex(standalone=True)
    assert r"50\% \& \$x\_1\$" in document
    assert r"\textbf{b}" not in document
    assert_compiles(document, tmp_path)


def test_names_stay_text_in_markdown_and_html():
    derivation = cx.derive(cx.ErrorMatrix(ROWS, NAMES), train=3)
    assert r"| 50% \& \$x\_1\$ \\textbf{b} |" in derivation.markdown()
    assert r"| \<b\>k\|nn\</b\> \*a\* \[b\](c) |" in derivation.markdown()
    texts, parser = [], HTMLParser()
    parser.handle_data = texts.append
    parser.feed(derivation._repr_html_())
    assert all(name in "".join(texts) for name in NAMES)
    assert not any("& $x_1$" in text for text in texts)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "needs the train size"),
        ({"train": 6}, "needs 1 <= l < L"),
        ({"train": 3, "m": 1}, "takes only a train size"),
        ({"train": 3, "eps": 2}, "needs 0 <= eps <= 1"),
        ({"train": 3, "method": "randomized"}, "picks one algorithm"),
    ],
)
def test_bad_arguments(keys, message):
    with pytest.raises(cx.InputError, match=message):
        cx.derive(ROWS, **keys)


def test_the_command_prints_each_format(cli):
    derivation = cx.derive("single-algorithm", train=3, L=6, m=2, eps="1/4")
    words = "derive", "single-algorithm", "L=6", "m=2", "--train", 3, "--eps", "25%"
    assert cli(*words).out == derivation.text()
    assert cli(*words, "--format", "markdown").out == derivation.markdown()
    assert cli(*words, "--format", "latex").out == derivation.latex()
    assert cli(*words, "--standalone", "--binomials", "binom").out == derivation.latex(
        True, "binom"
    )


def test_the_command_reads_and_writes_files(cli, tmp_path):
    source, output = tmp_path / "errors.csv", tmp_path / "lecture.tex"
    source.write_text("\n".join(",".join(map(str, column)) for column in zip(*ROWS, strict=True)))
    reading = "--transpose", "--train", 3
    assert cli("derive", source, *reading, "--output", output).status == 0
    assert output.read_text(encoding="utf-8") == cx.derive(ROWS, 3).latex()
    worked = cli("derive", "ccv-sandwich", "--example", source, *reading)
    assert worked.out == cx.derive("ccv-sandwich", 3, example=ROWS).text()
    before = source.read_text()
    assert cli("derive", source, *reading, "--output", source).status == 2
    assert source.read_text() == before


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["pair-as-printed"], 2, "derive its correction, pair"),
        (["pair", "--format", "pdf"], 2, "unknown format"),
        (["pair", "--format", "text", "--standalone"], 2, "--standalone makes a LaTeX document"),
        (["pair", "--binomials", "choose"], 2, "unknown style of binomials"),
        (["pair", "--transpose"], 2, "--transpose is for a file"),
        (["pair", "train=3"], 2, "write --train 3"),
        (["pair", "eps=0.1", "--eps", "0.1"], 2, "eps is given twice"),
        (["missing.csv", "--train", 2], 2, "missing.csv"),
        ([MATRICES / "random-30.csv", "--train", 15], 3, "combexact compute"),
    ],
)
def test_the_command_refuses_clearly(cli, words, status, message):
    run = cli("derive", *words)
    assert (run.status, run.out) == (status, "")
    assert message in run.err
