"""A family's theorem as it is printed: short, in the family's names, and true."""

import re
from itertools import product

import pytest
from gmpy2 import mpq

import combexact as cx
from combexact.catalog.families import family_definition, family_names
from combexact.derivations.family_claims import family_claim
from combexact.formulas.abbreviations import expand
from combexact.formulas.evaluate import evaluate


def assert_printed_theorem_holds(name, quantity, method, hypothesis, sizes=range(2, 7)):
    family = family_definition(name)
    claim = family_claim(family, quantity, method, [hypothesis] if hypothesis else [])
    used = set().union(*(part.statement.names for part in claim.parts))
    names = [*family.parameters, *(x for x in family.defaults if x in used)]
    cases = 0
    for L in sizes:
        for values, l in product(product(range(L), repeat=len(names)), range(1, L)):
            scope = {"L": L, **dict(zip(names, values, strict=True))}
            try:
                law = cx.law(cx.family(name, **scope), l, method, engine="reference")
            except cx.InputError:
                continue
            for part in claim.parts:
                for indices in product(range(L + 1), repeat=len(part.each)):
                    point = {**scope, "l": l, "k": L - l, "eps": mpq((L + l + sum(values)) % 3, 5)}
                    point |= dict(zip(part.each, indices, strict=True))
                    if not all(evaluate(f.expanded, point) for f in part.given):
                        continue
                    left, right = part.relation.tree.operands
                    if quantity == "P":
                        truth = law.choice()[evaluate(left.arguments[0], point)]
                    else:
                        truth = law.overfitting(point["eps"]) if quantity == "Q" else law.ccv()
                    assert evaluate(expand(right, claim.abbreviations), point) == truth, point
                    cases += 1
    assert cases


@pytest.mark.parametrize(
    "case",
    [
        ("unimodal-chain", "Q", "pessimistic", "k <= D"),
        ("unimodal-chain", "P", "pessimistic", ""),
        ("monotone-chain", "Q", "pessimistic", "D >= k"),
        ("unit-neighborhood", "Q", "pessimistic", "D > l"),
    ],
)
def test_the_printed_theorem_agrees_with_the_definition(case):
    assert_printed_theorem_holds(*case)


@pytest.mark.slow
@pytest.mark.parametrize("hypothesis", ["k <= D", "D < k", "D == 2"])
@pytest.mark.parametrize("method", ["pessimistic", "randomized"])
@pytest.mark.parametrize("name", ["monotone-chain", "unimodal-chain", "unit-neighborhood"])
def test_every_quantity_under_other_hypotheses(name, method, hypothesis):
    for quantity in "Q", "CCV", "P":
        assert_printed_theorem_holds(name, quantity, method, hypothesis, sizes=(4, 6))


def test_theorem_5_has_its_four_terms(cli):
    text = cli("latex", "unimodal-chain", "--given", "k <= D").out
    tails = re.findall(r"H_\{(.*?)\}\^\{(.*?)\}", text)
    assert tails == [
        ("L-2", r"\ell-2,m"),
        *((x, r"\ell-1,m") for x in ("L-d-1", "L-2d-2", "L-2d-1")),
    ]
    assert text.count(r"\sum") == 1 and r"\sum_{d=1}^{k}" in text
    assert r"$m + 2D \le L$, $k \le D$" in text


def test_a_hypothesis_replaces_brackets_unless_a_value_breaks_it():
    text = cx.latex("unimodal-chain", quantity="Q")
    assert r"$D \ge 1$, $D_2 \ge 1$" in text and not re.search(r"_\{[^{}]*\[", text)
    at_zero = cx.latex("unimodal-chain", quantity="Q", L=6, m=3, D=0, train=3, eps="1/3")
    assert r"D \ge 1" not in at_zero and r"D_2 \ge 1" not in at_zero and "= 0.5" in at_zero


def test_algorithms_go_by_their_names():
    for text in cx.latex("unimodal-chain"), cx.latex("unimodal-chain", quantity="P"):
        assert "P(a_0) = " in text and "P(a'_d) = " in text and "P(0)" not in text
        assert r"For $d \in \{1, \dots, D" in text and r"\dots, L" not in text
    assert re.findall(r"P\((a_\d)\)", cx.latex("pair")) == ["a_1", "a_2"]
    assert r"\sum_{i=1}^{L} b(w_i, e)" in cx.latex("monotone-ccv-bound")


def test_each_family_has_a_title_of_its_own():
    titles = {cx.latex(name, quantity="R").splitlines()[0] for name in family_names()}
    assert len(titles) == len(family_names())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["monotone-chain", "--given", "D < 0"], "no monotone-chain has D < 0"),
        (["monotone-chain", "--given", "D > k", "--given", "D < k"], "has D > k and D < k"),
        (["monotone-chain", "--given", "d > 0"], "unknown name 'd'"),
        (["monotone-chain", "--given", "D + 1"], "must be a relation"),
        (["monotone-chain", "--given", "D >= 3", "D=2"], "needs D >= 3; got 2 < 3"),
        (["vc-bound", "--given", "l == k"], "a claim has its own"),
    ],
)
def test_a_bad_hypothesis_is_named(cli, words, message):
    run = cli("latex", *words)
    assert (run.status, run.out) == (2, "") and message in run.err
