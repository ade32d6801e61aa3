"""Any number of arms, and any step: the laws are the enumeration's, and nothing false passes."""

import copy
import json
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import product
from math import prod
from pathlib import Path
from random import Random

import pytest
from forging import forgeries, is_proved
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st
from law_checks import ARMS, METHODS, assert_is_the_law
from marks import slow_unless
from mutation import mutants

import combexact as cx
from combexact import kernel
from combexact.catalog.claim_format import load_family
from combexact.errors import Rejected
from combexact.formulas.evaluate import evaluate
from combexact.formulas.formula import Formula
from combexact.formulas.parse import parse
from combexact.kernel.theorems.arm_laws import ArmsLaw, checked_any_law
from combexact.kernel.theorems.family import Setting
from combexact.model.arm_totals import added, with_extreme
from combexact.model.family import family_at
from combexact.search import theorem_proofs
from combexact.search.closed_forms import discovered
from combexact.search.theorems import proofs

EXAMPLES = Path(__file__).parents[2] / "examples" / "families"
CHAIN = EXAMPLES / "any-step-chain.toml"
QUICK = {("two-step-box", "randomized"), ("lattice", "pessimistic"), ("sunflower", "pessimistic")}
OUT_OF_REACH = {("petals-with-chains", "randomized")}
UNDER_EVERY_METHOD = ("two-step-box", "box-of-pairs", "sparse-lattice", "pencil", "sunflower")


@pytest.fixture(autouse=True)
def no_look_at_any_point(monkeypatch):
    monkeypatch.setattr(proofs, "_fails", lambda instance, goal: False)


def members(law):
    """For each number of arms up to 3, and each step up to 2, the richest one with L = 7."""
    definition, layout, richest = law.setting.definition, law.argument.arms, {}
    names = law.setting.parameters[1:]
    for values in product(range(4), repeat=len(names)):
        point = {"L": 7, **dict(zip(names, values, strict=True))}
        with suppress(cx.CombexactError):
            family = family_at(definition, point)
            place = evaluate(layout.count, point), point.get("r", 1)
            wealth = len(family.layers.sizes) if family.layers else family.algorithms
            wealth = min(wealth, 5), prod(min(x, 1) + 1 for x in values)
            if (
                place[1] <= 2
                and 0 < family.algorithms < 70
                and wealth > richest.get(place, [()])[0]
            ):
                richest[place] = wealth, family
    return {place: (family, 2 + sum(place) % 3) for place, (_, family) in richest.items()}


@pytest.mark.parametrize(
    ("kind", "method"),
    [
        slow_unless((kind, method) in QUICK, kind, method)
        for kind in ARMS
        for method in (METHODS if kind in UNDER_EVERY_METHOD else METHODS[::3])
        if (kind, method) not in OUT_OF_REACH
    ],
)
def test_each_kind_of_arms_gets_its_law_with_none_one_and_many(kind, method):
    law = discovered(load_family(ARMS[kind]), method, (), {})
    assert isinstance(law, ArmsLaw) and not law.setting.fixed
    tried = members(law)
    least = int(any(x in ARMS[kind].get("given", ()) for x in ("p >= 1", "N >= 1")))
    assert {arms for arms, _ in tried} == {*range(least, 4)}
    assert {r for _, r in tried} >= ({1, 2} if "r" in ARMS[kind]["parameters"] else {1})
    assert_is_the_law(law, members=tried.values())


@pytest.mark.parametrize(
    ("kind", "method", "values"),
    [
        ("sunflower", "pessimistic", {"m": 2, "N": 4, "r": 2}),
        slow_unless(False, "two-step-box", "randomized", {"m": 1, "p": 3, "D": 1}),
        slow_unless(False, "sparse-pencil", "randomized", {"m": 1, "p": 2, "D": 2, "r": 2}),
        slow_unless(False, "cut-box", "pessimistic", {"m": 1, "p": 4, "D": 2, "K": 3}),
        slow_unless(False, "cut-box", "randomized", {"m": 1, "p": 2, "D": 3, "K": 4}),
    ],
)
def test_the_formula_engine_counts_them(kind, method, values):
    family = cx.family(ARMS[kind], L=11, **values)
    closed, expected = (cx.law(family, 4, method, engine=x) for x in ("formula", "reference"))
    assert closed.outcomes() == expected.outcomes()
    assert closed.overfitting("1/5") == expected.overfitting("1/5")


choices = st.tuples(
    st.tuples(st.integers(-2, 4), st.integers(0, 3)), st.fractions(0, 3, max_denominator=4)
)


@given(
    st.lists(st.lists(choices, min_size=1, max_size=3), min_size=1, max_size=3), st.integers(1, 2)
)
def test_totals_over_arms_are_those_of_every_vector(arms, copies):
    arms = [tuple((x, mpq(weight)) for x, weight in arm) for arm in arms] * copies
    sums, least = Counter(), Counter()
    for vector in product(*arms):
        (first, second), weight = (
            zip(*(x for x, _ in vector), strict=True),
            prod(x for _, x in vector),
        )
        sums[sum(first), sum(second)] += weight
        least[min(first), sum(second)] += weight
    assert added(Counter(arms), 2) == +sums
    assert dict(with_extreme(Counter(arms), 2, 0, -1)) == +least


@pytest.mark.parametrize(
    ("kind", "method", "many"),
    [
        ("sunflower", "pessimistic", 15),
        *(
            slow_unless(False, kind, method, 40)
            for kind in ("two-step-box", "lattice", "cut-box", "pencil", "sparse-neighborhood")
            for method in METHODS[::3]
        ),
    ],
)
def test_whatever_altered_argument_on_arms_passes_gives_the_true_law(kind, method, many):
    laws = list(forgeries(ARMS[kind], kind, method, many))
    assert laws.count(None) > many // 2
    for law in {id(law): law for law in laws if law}.values():
        if tried := members(law):
            assert_is_the_law(law, members=tried.values())


@pytest.mark.parametrize(
    ("kind", "method", "changes", "layout"),
    [
        # Each of these would give a wrong law, or one with no value.
        ("sunflower", "pessimistic", {"given": []}, {}),
        ("sunflower", "pessimistic", {}, {"rooted": True}),
        ("sunflower", "pessimistic", {"error": {"common": True, "petal": "arm <= a + 1"}}, {}),
        ("sunflower", "pessimistic", {"algorithms": "N + 1"}, {}),
        ("two-step-box", "randomized", {"layers": [0, "D"]}, {}),
        ("two-step-box", "randomized", {"layers": [1, "p*D"]}, {}),
        ("two-step-box", "randomized", {"where": "Sum(w(q), (q, 2, p)) <= 0"}, {}),
        ("two-step-box", "randomized", {"vectors": {"w": ["p + 1", "D"]}}, {}),
        ("two-step-box", "randomized", {"vectors": {"w": ["p", 0, "min(j, D)"]}}, {}),
        ("two-step-box", "randomized", {"error": {"common": True, "arms": "j <= 2*w(1)"}}, {}),
        (
            "two-step-box",
            "randomized",
            {"error": {"common": "layer > 0", "arms": "j <= 2*w(arm)"}},
            {},
        ),
        ("lattice", "pessimistic", {}, {"joining": "all", "collapsed": False}),
        ("lattice", "pessimistic", {}, {"step": parse("2")}),
        ("lattice", "pessimistic", {"layers": [0, "D + 1"]}, {"budget": parse("D + 1")}),
        ("lattice", "pessimistic", {"layers": ["D", "D"]}, {}),
    ],
)
def test_a_layout_is_refused_for_a_family_that_it_does_not_describe(kind, method, changes, layout):
    argument = discovered(load_family(ARMS[kind]), method, (), {}).argument
    forged = replace(argument, arms=replace(argument.arms, **layout))
    with pytest.raises(Rejected):
        checked_any_law(Setting(load_family({**ARMS[kind], **changes})), method, forged)


def passes(certificate, claim):
    """Whether the kernel takes this proof for that claim."""
    forged = {**copy.deepcopy(certificate), "theorem": theorem_proofs.claim_table(claim)}
    del forged["witnesses"]
    with suppress(Rejected):
        return bool(kernel.check(forged))
    return False


def changed(claim, many):
    """Seeded mutants of the claim's first relation."""
    part = claim.parts[0]
    trees = [*mutants(part.relation.expanded)]
    Random(0).shuffle(trees)
    for tree in trees[:many]:
        parts = (replace(part, relation=Formula(tree)), *claim.parts[1:])
        yield replace(claim, id="mutant", parts=parts)


@pytest.mark.parametrize(
    ("id", "many"),
    [
        ("randomized-box", 6),
        slow_unless(False, "randomized-pencil", 40),
        slow_unless(False, "randomized-sparse-unimodal-box", 30),
        slow_unless(False, "lattice", 3),
        slow_unless(False, "hamming-ball", 3),
    ],
)
def test_a_shipped_proof_passes_for_no_false_mutant(id, many):
    claim = cx.statement(id)
    certificate = json.loads((theorem_proofs.SHIPPED / f"{id}.json").read_text())
    assert passes(certificate, claim)
    accepted = [x for x in changed(claim, many) if passes(certificate, x)]
    assert len(accepted) < many / 2
    assert all(cx.verify(x, max_size=6, prove=False) for x in accepted)


BOX = """Q == Sum(Sum({weight}*W(Sum(t(j), (j, 1, p)), {train}, m + 2*Sum(d(j), (j, 1, p))),
    (d(j), 0, {last}), (j, 1, p)), (t(j), 0, 2*D), (j, 1, p))"""
AS_IT_IS = {
    "weight": "Product(1/(floor(t(j)/2) + 1), (j, 1, p))",
    "train": "Sum([t(j) != 2*D], (j, 1, p))",
    "last": "floor(t(j)/2)",
}


@pytest.mark.parametrize(
    ("changes", "is_true"),
    [
        ({}, True),
        ({"last": "D", "weight": "Product([2*d(j) <= t(j)]/(floor(t(j)/2) + 1), (j, 1, p))"}, True),
        ({"train": "Sum([t(j) != 2*D], (j, 2, p))"}, False),
        ({"train": "Sum([t(1) != 2*D], (j, 1, p))"}, False),
        ({"last": "t(j)"}, False),
        ({"last": "t(j)/2"}, False),
        ({"weight": "1/Product(floor(t(j)/2) + 1, (j, 1, p))*[t(1) >= 0]"}, False),
        (
            {"weight": "1/Product(floor(t(j)/2) + 1, (j, 1, p))*(p/p)**Sum([d(j) > 0], (j, 1, p))"},
            False,
        ),
        ({"weight": "2**Sum([d(j) > 0], (j, 1, p))/Product(floor(t(j)/2) + 1, (j, 1, p))"}, False),
    ],
)
def test_a_sum_over_vectors_is_proved_only_if_it_is_defined_and_true(changes, is_true):
    relation = BOX.format(**AS_IT_IS | changes)
    claim = cx.claim(relation, family=ARMS["two-step-box"], method="randomized")
    assert bool(cx.verify(claim, max_size=4, prove=False)) == is_true
    assert is_proved(claim, seconds=0.2) == is_true


STEPS = "Q == Sum(W(r*d, 0, m + r*d) - [d < D]*W(r*(d + 1), 0, m + r*d), (d, 0, D))"


@pytest.mark.slow
def test_a_sum_with_any_step_is_proved_and_its_false_mutants_are_not():
    claim = cx.claim(STEPS, family=CHAIN)
    certificate = theorem_proofs.found(claim, 20).certificate
    assert certificate["proofs"]["part 1, pessimistic"][0]["links"][0]["step"] == "r"
    for wrong in ("m + r*d), (d", "m + d), (d"), ("r*(d + 1)", "r*d + 1"):
        true_for_one = STEPS.replace(*wrong)
        assert cx.verify(
            cx.claim(true_for_one, family=CHAIN, given=["r == 1"]), max_size=4, prove=False
        )
        assert not passes(certificate, cx.claim(true_for_one, family=CHAIN))
    accepted = [x for x in changed(claim, 8) if passes(certificate, x)]
    assert all(cx.verify(x, max_size=6, prove=False) for x in accepted)


@pytest.mark.slow
def test_a_sum_that_divides_must_not_vanish():
    """Past l the weight h is 0, but the claim has no value where its divisor is."""
    claim = cx.statement("hamming-ball")
    part = claim.parts[0]
    text = theorem_proofs.claim_table(claim)["claim"][0]["claim"]
    assert "(s, max(0, m - k), r)" in text
    longer = Formula(parse(text.replace("(s, max(0, m - k), r)", "(s, 0, r)")))
    wider = replace(claim, id="wider", parts=(replace(part, relation=longer),))
    assert cx.verify(wider, max_size=5, prove=False).verdict != "holds"
    assert not is_proved(wider)


@pytest.mark.parametrize(
    ("name", "method"),
    [
        slow_unless(name == "two-step-box" and method == "randomized", name, method)
        for name in ("any-step-chain", "two-step-box", "sunflower")
        for method in METHODS[::3]
    ],
)
def test_an_example_is_derived_with_every_parameter_symbolic(name, method, tmp_path):
    derivation = cx.derive(EXAMPLES / f"{name}.toml", method=method)
    assert {step.status for step in derivation.steps} == {"proved"}
    assert not derivation.proof.claim.parts[0].given
    derivation.save(tmp_path / "theorem.toml")
    assert cx.recheck(tmp_path / "theorem.json").verdict == "proved"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("lattice", "the budget runs out on some chain q"),
        ("randomized-pencil", "count those of the first arm"),
        ("randomized-unimodal-box", "-u_j <= d_j <= t_j"),
        (ARMS["sparse-pencil"], "inclusion and exclusion"),
        (ARMS["unimodal-lattice"], "the budget cuts it off"),
    ],
)
def test_a_derivation_tells_how_the_arms_are_joined(source, words):
    assert words in " ".join(str(cx.derive(source)).split())
