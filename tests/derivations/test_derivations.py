"""Every bundled derivation: what it ends in, how its steps are marked, and how it is written."""

import re

import pytest

import combexact as cx
from combexact import kernel
from combexact.catalog.quantities import QUANTITIES
from combexact.derivations.general import checked
from combexact.formulas.parse import parse
from combexact.formulas.simplifying.tidy import tidy
from combexact.kernel.theorems.outline import outline
from combexact.narration.argument import argument_table, derivable, read_argument
from combexact.syntax.text import to_text
from combexact.syntax.tree import substitute
from combexact.theory.elaboration import with_thresholds
from combexact.wording.numbering import objects_from_one

IDS = (
    "single-algorithm",
    "vc-bound",
    "generating-sets",
    "generating-sets-general",
    "monotone-chain-long",
    "monotone-chain-short",
    "unimodal-chain",
    "unit-neighborhood",
    "pair",
    "ccv-sandwich",
    "local-growth-bound",
    "gamma-monotone",
    "gamma-correct",
    "local-vc-bound",
    "monotone-ccv-bound",
    "monotone-ccv-correct",
)


def test_the_ids_come_in_the_order_of_the_papers():
    assert derivable() == IDS


@pytest.mark.parametrize("id", IDS)
@pytest.mark.slow
def test_a_derivation_reaches_every_formula_of_its_statement(id):
    parts = [x for x in cx.statement(id).parts if "conjecture2" not in x.relation.names]
    stated = [
        outline(tidy(objects_from_one(x.relation.expanded, x.statement.quantities))) for x in parts
    ]
    derived = [outline(tidy(step.formula.expanded)) for step in cx.derive(id).steps]
    assert derived[-1] == stated[0]
    assert set(stated) <= set(derived)


@pytest.mark.parametrize("id", IDS)
@pytest.mark.slow
def test_each_mark_has_its_evidence(id):
    for step in cx.derive(id).steps:
        assert step.sentence.endswith(".")
        if step.status == "proved" and "theorem" in step.check.certificate:
            accepted = [x.formula for x in kernel.check(step.check.certificate).walk()]
            shown = with_thresholds(step.formula.expanded, QUANTITIES)
            assert any(is_the_same(shown, x) for x in accepted)
        elif step.status == "proved":
            outcome = cx.recheck(step.check.certificate)
            assert outcome.verdict == "proved"
            assert outcome.claim.statement == parse(to_text(step.formula.expanded))
        else:
            assert step.status == "checked by enumeration"
            assert step.check.certificate is None
            assert step.check.cases >= 20
            assert re.search(r"L ≤ \d", step.check.covered)


def is_the_same(shown, accepted):
    """But for the order of terms and factors. A derivation has no name for L - l in a law."""
    sizes = {"k": parse("L - l")}
    return outline(tidy(substitute(shown, sizes))) == outline(tidy(substitute(accepted, sizes)))


def test_a_step_that_the_kernel_never_saw_is_not_called_proved():
    *retold, conclusion = cx.derive("monotone-chain-long").steps
    about_splits = [step for step in retold if "X" in step.formula.names]
    assert {step.status for step in about_splits} == {"checked by enumeration"}
    assert conclusion.status == "proved"


def test_the_number_of_cases_is_the_number_of_splits():
    # For each L <= 7 there are L + 1 values of m, and 2**L - 2 splits over all the train sizes.
    step = {"says": "So.", "formula": "errors(0, X) <= m"}
    table = {**argument_table("single-algorithm"), "step": [step]}
    (step,) = checked(read_argument(cx.statement("single-algorithm"), table)).steps
    assert step.check.cases == sum((L + 1) * (2**L - 2) for L in range(2, 8))


def test_sets_are_written_as_in_the_paper():
    step = cx.derive("monotone-chain-long").steps[1]
    assert str(step.formula) == "[mu(X) = a_d] = [{x_1, …, x_d} ⊆ X̄]*[x_(d + 1) ∈ X]"
    assert step.formula.latex().endswith(r"x_d\} \subseteq \bar{X}] [x_{d+1} \in X]")
    assert [str(x) for x in step.conditions] == ["0 <= d < D"]


@pytest.mark.parametrize("id", IDS)
@pytest.mark.slow
def test_every_format_has_every_step(id):
    derivation = cx.derive(id)
    proved = sum(step.status == "proved" for step in derivation.steps)
    each = derivation.text(), derivation.markdown(checks="each"), derivation.latex(checks="each")
    for written in each:
        assert written.count("Proved for") == proved
        assert written.count("Checked by enumeration") == len(derivation.steps) - proved
        assert "zq" not in written
    for step in derivation.steps:
        assert step.formula.latex(width=None)[:12] in derivation.markdown()
        assert step._repr_html_().count("$$") >= 2


def test_binomials_come_in_either_style():
    derivation = cx.derive("single-algorithm")
    assert r"C_{m}^{s}" in derivation.latex()
    assert "C_{" not in derivation.latex(binomials="binom") + derivation.markdown("binom")
    assert r"\documentclass" not in derivation.latex()


@pytest.mark.parametrize(
    "claim", [x for x in cx.statements() if x.expect == "refuted"], ids=lambda claim: claim.id
)
def test_a_false_statement_points_to_its_correction(claim):
    with pytest.raises(cx.InputError, match=f"is false.*correction, {claim.correction}(,|$)"):
        cx.derive(claim.id)


def test_an_id_without_a_derivation_lists_those_with_one():
    with pytest.raises(cx.InputError, match=", ".join(IDS)):
        cx.derive("uc-bound")
