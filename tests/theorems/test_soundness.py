"""The checker accepts nothing false, with the search for counterexamples out of the way."""

import copy
from dataclasses import replace
from itertools import product
from random import Random

import pytest
from forging import forgeries, is_proved
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st
from law_checks import KINDS, METHODS, assert_is_the_law
from mutation import mutants

import combexact as cx
from combexact import kernel
from combexact.algebra.hypotheses import rising_products
from combexact.errors import Rejected
from combexact.formulas.evaluate import evaluate
from combexact.formulas.formula import Formula
from combexact.formulas.parse import parse
from combexact.kernel.certificate import encode
from combexact.kernel.theorems.outline import outline
from combexact.kernel.theorems.reasons import Link
from combexact.kernel.theorems.routes import LINES
from combexact.kernel.theorems.thresholds import summands
from combexact.search import theorem_proofs
from combexact.search.theorems import proofs
from combexact.syntax.building import filled
from combexact.syntax.tree import Number, walk


@pytest.fixture(autouse=True)
def no_look_at_any_point(monkeypatch):
    monkeypatch.setattr(proofs, "_fails", lambda instance, goal: False)


AS_PRINTED = [claim.id for claim in cx.statements() if claim.expect == "refuted"]


@pytest.mark.slow
@pytest.mark.parametrize("id", AS_PRINTED)
def test_no_misprint_is_proved(id):
    claim = cx.statement(id)
    assert not is_proved(claim)


@pytest.mark.parametrize(
    ("id", "many"),
    [
        ("monotone-chain-short", 2),
        *(
            pytest.param(id, 4, marks=pytest.mark.slow)
            for id in (
                "monotone-chain-long",
                "unit-neighborhood",
                "interval-layer",
                "unimodal-chain",
            )
        ),
    ],
)
def test_no_refuted_mutant_is_proved(id, many):
    claim = cx.statement(id)
    part = replace(claim.parts[0], methods=claim.parts[0].methods[:1])
    trees = [*mutants(part.relation.expanded)]
    Random(0).shuffle(trees)
    changed = (
        replace(claim, id="mutant", parts=(replace(part, relation=Formula(x)),)) for x in trees
    )
    refuted = (x for x in changed if cx.verify(x, max_size=6).counterexample)
    tried = [is_proved(x) for x, _ in zip(refuted, range(many), strict=False)]
    assert tried and not any(tried)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("relation", "keys"),
    [
        ("Q == Q_strict", {}),
        ("Q <= Q_strict", {}),
        ("R <= Q", {}),
        ("Q > 0", {}),
        ("Q_pessimistic <= Q_optimistic", {}),
        ("Q == 0", {"given": ["m == 0", "D == 0"], "eps": "[0, 1)"}),
        ("Q_strict == 1", {"given": ["m == 0", "D >= k", "l == 1", "L == 2"], "eps": "(0, 1]"}),
        ("1/m == 1/m", {}),
        ("P(D + 1) == 0", {}),
        ("Sum(P(d), (d, 0, L)) == 1", {}),
        ("Sum(Q, (m, 0, 1)) == Sum(H(L, l, m, z(m)), (m, 0, 1))", {"method": "optimistic"}),
    ],
)
def test_a_false_or_undefined_relation_is_accepted_by_no_route(relation, keys):
    claim = cx.claim(relation, family="monotone-chain", **keys)
    assert not cx.verify(claim, max_size=4)
    assert not is_proved(claim, seconds=0.3)


@pytest.mark.parametrize(
    ("kind", "method", "many"),
    [
        ("three-steps", "randomized", 25),
        *(
            pytest.param(kind, method, 100, marks=pytest.mark.slow)
            for kind in (
                "valley",
                "better-neighbors",
                "chain-and-rival",
                "band",
                "ladder",
                "triangle",
            )
            for method in METHODS[::3]
        ),
    ],
)
def test_whatever_altered_argument_passes_gives_the_true_law(kind, method, many):
    laws = list(forgeries(KINDS[kind], kind, method, many))
    assert laws.count(None) > many // 2
    for law in {id(law): law for law in laws if law}.values():
        # Hypotheses that were altered into a contradiction leave no family to compare.
        if not law.setting.known.shows(parse("L < 0")):
            assert_is_the_law(law)


def test_a_proof_does_not_pass_for_another_claim_or_route():
    proof = theorem_proofs.shipped(cx.statement("monotone-chain-short"))
    text = proof.certificate["theorem"]["claim"][0]["claim"]
    wrong = cx.claim(text.replace("D - 1", "D - 2"), family="monotone-chain", given=["D < k"])
    forged = copy.deepcopy({**proof.certificate, "theorem": theorem_proofs.claim_table(wrong)})
    del forged["witnesses"]
    (case,) = forged["proofs"]["part 1, pessimistic"]
    for route in ("same", "direct", *LINES, "other"):
        for link in (Link(route), Link(route, trimmed=True, complement=True)):
            case["links"] = [encode(link)]
            with pytest.raises(Rejected):
                kernel.check(forged)


def test_cases_must_cover_the_hypotheses():
    root = "P(0) == C(L - p, l - p)/C(L, l)"
    claim, wider = (cx.claim(root, family="pencil", given=[x]) for x in ("p == 1", "p <= 2"))
    wider = theorem_proofs.claim_table(wider)
    with pytest.raises(Rejected, match="a case without a proof"):
        kernel.check({**theorem_proofs.found(claim, 5).certificate, "theorem": wider})


WITH_EPS = [
    "H(L, l, m, l/L*(m + 1 - eps*(L - l)) - 1)",
    "H(L, l, m, ceil(l/L*(m - eps*(L - l))) - 1)",
    "H(L, l, m, min(l/L*(m - eps*(L - l)), 1))",
    "Sum(C(m, s), (s, ceil(eps*(L - l)), m))",
    "Sum(s + 1, (s, 0, floor(m - eps*(L - l))))",
    "[eps*(L - l) <= m <= L - eps*l]",
    "[(m - 1)/(L - l) - 1/l < eps or m == 2]",
    "[not m > eps*(L - l)]*3/(m + 1)",
    "Sum([s + l/L*2 <= l/L*(m + 3 - eps*(L - l))], (s, 0, m))",
]


@given(
    st.sampled_from(WITH_EPS),
    st.integers(1, 5),
    st.integers(1, 5),
    st.integers(0, 5),
    st.integers(0, 20),
)
def test_the_weights_of_the_pairs_that_overfit_add_up_to_the_formula(text, l, k, m, twentieths):
    tree, eps = parse(text), mpq(twentieths, 20)
    scope, total = {"L": l + k, "l": l, "m": m, "eps": eps}, 0
    for summand in summands(tree, frozenset("NS")):
        if not summand.pair:
            total += evaluate(summand.formula(), scope)
            continue
        weight = summand.weight(parse("N"), parse("S"))
        for n in range(-6, 12):
            for s in range(-6, 12):
                excess = mpq(n - s, k) - mpq(s, l) - eps
                if excess > 0 or (excess == 0 and not summand.pair.strict):
                    total += evaluate(weight, {**scope, "N": n, "S": s})
    assert total == evaluate(tree, scope)


def test_outlines_agree_only_for_the_same_formula():
    tree = filled("Sum(C(n - j, 2)/(j + 1)*H(n, j, m, x), (j, 0, n - 1))")
    assert outline(tree) == outline(
        filled("Sum(H(n, i, m, x)*C(-i + n, 2)/(1 + i), (i, 0, n - 1))")
    )
    assert sum(isinstance(x, Number) for x in walk(tree)) == len([*mutants(tree)])
    assert all(outline(x) != outline(tree) for x in mutants(tree))
    assert outline(parse("n/n")) != outline(parse("1")) != outline(parse("1 + 0/n"))


def test_the_facts_that_z3_is_told_about_products_are_true():
    facts = [*rising_products(parse("x*x + y*y + w*x + 2*w*y > 0"))]
    assert len(facts) > 4
    for fact, values in product(facts, product(range(-4, 5), repeat=3)):
        assert evaluate(fact, dict(zip("wxy", values, strict=True)))


@pytest.mark.parametrize("given", ["-2 <= d <= 2", "d > -2*L and d <= 0"])
def test_an_index_with_a_negative_limit_is_covered_below_zero(given):
    keys = {"family": "single", "each": ["d"]}
    false = cx.claim("CCV == m/L + [d < -1]", given=[given], **keys)
    assert cx.verify(false, max_size=3).verdict == "refuted"
    assert not is_proved(false)
    assert is_proved(cx.claim("CCV == m/L + [d > 2]", given=[given], **keys))
    natural = theorem_proofs.found(cx.claim("CCV == m/L + [d < -1]", **keys), 5).certificate
    with pytest.raises(Rejected):
        theorem_proofs.checked(natural, false)


@pytest.mark.parametrize(
    ("given", "is_true"),
    [([], True), (["d >= 1"], True), (["d <= 2**L"], False), (["d <= L**9"], False)],
)
@pytest.mark.slow
def test_an_index_stops_at_the_size_only_if_nothing_bounds_it(given, is_true):
    claim = cx.claim("CCV == m/L + [d > L]", family="single", each=["d"], given=given)
    assert cx.verify(claim, max_size=3).verdict == ("holds" if is_true else "refuted")
    assert is_proved(claim, seconds=1) == is_true
