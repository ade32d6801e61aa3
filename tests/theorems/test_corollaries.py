"""Closed sums in a family's formula, and the corollaries of its law."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from law_checks import BROOM

import combexact as cx
from combexact import kernel
from combexact.algebra.hypotheses import Hypotheses
from combexact.catalog.claim_format import load_family
from combexact.errors import InputError
from combexact.formulas.evaluate import evaluate
from combexact.formulas.parse import parse
from combexact.formulas.simplifying.condensing import folds, mirrored
from combexact.proving import corollaries as module
from combexact.proving.corollaries import corollaries
from combexact.search.sums import unasked
from combexact.syntax.text import to_text
from combexact.verification.verdict import Verdict

CHAIN_CCV = "m/L + 1/(l + 1) - C(L - D, l + 1)/(k*C(L, l))"
TWO_MINIMA = {
    "parameters": ["m", "u", "D"],
    "algorithms": "2*D + 2",
    "blocks": {"common": "m", "first": "u", "second": "u", "left": "D", "right": "D"},
    "error": {
        "common": True,
        "first": "a <= D",
        "second": "a > D",
        "left": "j <= a <= D",
        "right": "j <= a - D - 1",
    },
}
# Its chain is shorter by the parameter.
SHORTENED = {
    "parameters": ["m", "x"],
    "given": ["x <= L - m"],
    "algorithms": "L - m - x + 1",
    "error": "i < a or i >= L - m",
}


def test_the_ccv_of_a_chain_is_closed_in_python_and_in_latex():
    assert str(cx.closed_form("monotone-chain", "CCV")) == CHAIN_CCV
    assert cx.latex(CHAIN_CCV) in cx.latex("monotone-chain", quantity="CCV")


def test_a_closed_form_that_is_not_proved_is_not_taken(monkeypatch):
    statement = cx.claim("CCV >= 0", family="monotone-chain").parts[0].statement
    monkeypatch.setattr(unasked._Closing, "forms", lambda self, ccv: [parse("m/L")])
    monkeypatch.setattr(unasked, "seems_false", lambda claim: False)
    ccv = parse(CHAIN_CCV)
    assert unasked.closed.__wrapped__(ccv, ccv, statement) == ccv


@pytest.mark.slow
@pytest.mark.parametrize(
    ("family", "quantity", "method", "sums"),
    [
        (BROOM, "Q", "pessimistic", 1),
        (BROOM, "CCV", "pessimistic", 0),
        ("monotone-chain", "CCV", "randomized", 0),
        ("interval", "CCV", "pessimistic", 0),
        (TWO_MINIMA, "Q", "pessimistic", 5),
    ],
)
def test_a_formula_has_few_sums_and_the_values_of_the_matrix(family, quantity, method, sums):
    formula, names = cx.closed_form(family, quantity, method), load_family(family).parameters
    assert folds(formula.tree) == sums and ("**2" in str(formula)) == (family is TWO_MINIMA)
    for sizes, l in [((0, 0, 0), 1), ((1, 2, 1), 4), ((2, 1, 2), 7), ((0, 1, 3), 3)]:
        values = dict(zip(names, sizes, strict=False))
        law = cx.law(cx.family(family, L=8, **values), l, method, "reference")
        true = law.ccv() if quantity == "CCV" else law.overfitting("1/5")
        point = {"L": 8, "l": l, "eps": "1/5", **values}
        assert (
            formula.evaluate(**{x: n for x, n in point.items() if x in {*formula.names, "l"}})
            == true
        )


LIMITS = st.sampled_from(["0, n", "1, n", "0, {} - 1", "0, {}", "{} + 1, n", "{}, n"])
TERMS = st.sampled_from(["C(n, {0})*C(n, {1})*{0}", "C(n, {1})*C(n, {0})*{1}", "{1} - 2*{1}*{0}"])


@given(
    st.lists(
        st.tuples(st.sampled_from(["0, n", "1, n", "0, n - 1"]), LIMITS, TERMS),
        min_size=2,
        max_size=3,
    )
)
def test_merging_mirror_images_keeps_the_value(sums):
    terms = (
        f"Sum(Sum({term.format(i, j)}, ({j}, {inner.format(i)})), ({i}, {outer}))"
        for (outer, inner, term), (i, j) in zip(sums, ["ij", "ji", "st"], strict=False)
    )
    node = parse(" + ".join(terms))
    merged = mirrored(node, Hypotheses((parse("n >= 0"),), frozenset("n")))
    assert [evaluate(merged, {"n": n}) for n in range(4)] == [
        evaluate(node, {"n": n}) for n in range(4)
    ]


def test_a_sum_and_its_mirror_image_are_twice_the_sum():
    above = "Sum(Sum(i*C(n, j)**2, (j, i + 1, n)), (i, 0, n - 1))"
    both = "Sum(Sum(i*C(n, j)*C(n, j), (j, i + 1, n)), (i, 0, n - 1))"
    both += " + Sum(Sum(j*C(n, i)*C(n, i), (j, 0, i - 1)), (i, 1, n))"
    assert to_text(mirrored(parse(both), Hypotheses(whole=frozenset("n")))) == f"2*{above}"


def summary(found):
    return [(x.kind, x.parameter, x.direction) for x in found]


def test_a_derivation_ends_with_its_corollaries(cli):
    run = cli(
        "derive", "examples/families/two-step-chain.toml", "--corollaries", "--method", "first"
    )
    text = " ".join(run.out.split())
    assert run.status == 0 and "CCV = m/L" in text and "does not depend on D" in text
    assert "overfits just as often as its best algorithm" in text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("family", "given", "expected"),
    [
        ("monotone-chain", [], [("parameter", "D", "more")]),
        (BROOM, [], [("parameter", "N", "more")]),
        (SHORTENED, [], [("parameter", "x", "less")]),
        ("lattice", ["p == 2"], [("parameter", "D", "more")]),
    ],
)
def test_each_corollary_has_the_kernels_proof(family, given, expected):
    found = corollaries(load_family(family), "pessimistic", given)
    assert summary(found) == [("CCV", "", None), *expected, ("best", "", "more")]
    for corollary in found:
        assert kernel.check(corollary.proof.certificate) and cx.verify(corollary.claim, 5)


@pytest.mark.slow
def test_a_wrong_guess_is_not_shown(monkeypatch):
    unseen = Verdict(None, "holds", 0, "", True, None, "")
    monkeypatch.setattr(module, "glance", lambda claim: unseen)
    monkeypatch.setattr(module, "_SECONDS", 4)
    found = summary(corollaries(load_family("monotone-chain"), "pessimistic"))
    assert [x for x in found if x[0] == "parameter"] == [("parameter", "D", "more")]


@pytest.mark.parametrize(
    ("source", "values"), [("vc-bound", {}), ("single", {"L": 4, "m": 1, "train": 2})]
)
def test_only_a_family_theorem_has_corollaries(source, values):
    with pytest.raises(InputError, match="only the theorem of a family has corollaries"):
        cx.derive(source, corollaries=True, **values)
