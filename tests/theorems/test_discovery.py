"""A family's formula is found from its definition, and agrees with the definition."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from law_checks import KINDS, METHODS, assert_is_the_law
from marks import slow_unless

import combexact as cx
from combexact.catalog.claim_format import load_family
from combexact.catalog.families import family_names
from combexact.search.closed_forms import declared_law, discovered
from combexact.search.theorem_proofs import found

EXAMPLES = Path(__file__).parents[2] / "examples" / "families"
QUICK = ("three-steps", "valley", "neighbors-alone", "band")
# The order of its algorithms tells apart some that the counts do not.
OUT_OF_REACH = {("sphere", "first")}


@pytest.mark.parametrize(
    ("kind", "method"),
    [
        slow_unless(kind in QUICK and method in METHODS[::3], kind, method)
        for kind in KINDS
        for method in METHODS
        if (kind, method) not in OUT_OF_REACH
    ],
)
def test_each_kind_of_family_gets_its_law(kind, method):
    assert_is_the_law(discovered(load_family(KINDS[kind]), method, (), {}))


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS[::3])
@pytest.mark.parametrize("name", ["two-step-chain", "three-arms", "triple", "hamming-ball"])
def test_the_examples_get_a_proved_formula(name, method):
    path = EXAMPLES / f"{name}.toml"
    formula, definition = cx.closed_form(path, "Q", method), load_family(path)
    values = dict(zip(definition.parameters, (1, 2, 2, 3), strict=False))
    expected = cx.law(cx.family(path, L=9, **values), 4, method, "reference")
    assert formula.evaluate(L=9, l=4, eps="1/5", **values) == expected.overfitting("1/5")


@st.composite
def random_families(draw):
    """Arms with any steps from one root, perhaps beside a rival with errors of its own."""
    steps = draw(st.lists(st.integers(1, 3), min_size=1, max_size=2))
    lengths, is_product = ["A", "B"][: len(steps)], draw(st.booleans())
    blocks = {f"arm{n}": f"{c}*{x}" for n, (c, x) in enumerate(zip(steps, lengths, strict=True))}
    table = {"parameters": ["m", *lengths]}
    if is_product:
        table["vectors"] = {"a": [[0, x] for x in lengths]}
        depths, common = [f"a({n + 1})" for n in range(len(steps))], True
    else:
        has_rival, last = len(steps) == 1 and draw(st.booleans()), " + ".join(lengths)
        table["algorithms"] = f"{last} + {1 + has_rival}"
        depths, common = ["a*[a <= A]", "(a - A)"][: len(steps)], f"a <= {last}"
    error = {"common": common}
    for n, (c, depth) in enumerate(zip(steps, depths, strict=True)):
        is_reversed = draw(st.booleans())
        error[f"arm{n}"] = (
            f"{c}*{lengths[n]} - j < {c}*{depth}" if is_reversed else f"j <= {c}*{depth}"
        )
    blocks["common"] = "m"
    if not is_product and has_rival:
        table["parameters"].append("x")
        blocks["rival"], error["rival"] = "x", f"a > {last}"
    order = draw(st.permutations([*blocks.items(), ("others", "rest")]))
    return {**table, "blocks": dict(order), "error": error}


def check_random_family(table, method):
    assert_is_the_law(discovered(load_family(table), method, (), {}), many=8)


@settings(max_examples=3)
@given(random_families(), st.sampled_from(METHODS))
def test_a_few_random_families_get_their_law(table, method):
    check_random_family(table, method)


@pytest.mark.slow
@settings(max_examples=40)
@given(random_families(), st.sampled_from(METHODS))
def test_many_random_families_get_their_law(table, method):
    check_random_family(table, method)


def test_the_formula_is_the_engine_of_a_long_chain():
    chain = cx.family(EXAMPLES / "two-step-chain.toml", L=100_000, m=300, D=200)
    assert cx.law(chain, 50_000).engine == "formula"
    smaller = cx.family(EXAMPLES / "two-step-chain.toml", L=60, m=6, D=9)
    by_formula, counted = (cx.law(smaller, 25, engine=x) for x in ("formula", "blocks"))
    assert by_formula.overfitting("1/10") == counted.overfitting("1/10")
    assert by_formula.choice() == counted.choice()


def test_a_family_without_a_formula_is_told_why_and_is_still_counted():
    path = EXAMPLES / "plateau-chain.toml"
    with pytest.raises(cx.NotApplicable, match=r"no runs or counts .*`combexact compute`"):
        cx.closed_form(path)
    assert cx.law(cx.family(path, L=40, m=3, w=4, D=5), 20).engine != "formula"


def test_a_given_step_goes_in_before_discovery():
    table = {**KINDS["any-step"], "given": ["m + 2**w*D <= L"], "error": "i < 2**w*a or i >= L - m"}
    with pytest.raises(cx.NotApplicable) as refusal:
        cx.closed_form(table)
    assert "fix" not in str(refusal.value).replace("fixed number", "")
    expected = cx.law(cx.family(table, L=7, m=1, w=1, D=2), 3, engine="reference")
    assert cx.closed_form(table, "CCV", w=1).evaluate(L=7, l=3, m=1, D=2) == expected.ccv()
    assert cx.law(cx.family(table, L=10**5, m=1, w=1, D=2), 3, engine="formula").ccv() > 0


def declared():
    for name in family_names():
        family = load_family(name)
        for method in METHODS:
            if declared_law(family, method):
                yield name, method


@pytest.mark.slow
@pytest.mark.parametrize(("name", "method"), list(declared()))
def test_a_declared_law_follows_from_its_definition(name, method):
    relation = f"Q == {cx.closed_form(name, 'Q', method)}"
    proof = found(cx.claim(relation, family=name, method=method, eps="[0, 1]"), 60)
    assert cx.recheck(proof.certificate, timeout=120).verdict == "proved"
