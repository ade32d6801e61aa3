"""Every proved statement has a derivation, and the kernel has accepted each of its steps."""

import json
from pathlib import Path

import pytest
from marks import slow_unless

import combexact as cx
from combexact import kernel
from combexact.catalog.quantities import QUANTITIES
from combexact.documents.pictures import Picture, Shade
from combexact.formulas.parse import parse
from combexact.kernel.theorems.arm_laws import Law
from combexact.kernel.theorems.outline import outline
from combexact.kernel.theorems.theorem import ByLaws
from combexact.narration.steps import relations_in
from combexact.search.theorem_proofs import SHIPPED
from combexact.syntax.text import to_text
from combexact.syntax.tree import substitute
from combexact.theory.elaboration import with_thresholds

PROVED = sorted(path.stem for path in SHIPPED.glob("*.json"))
QUICK = ("single-algorithm", "monotone-chain-short", "randomized-chain", "interval", "sc-bound")
FAMILIES = Path(__file__).parents[2] / "examples" / "families"


def shape(formula):
    return outline(substitute(parse(to_text(formula)), {"k": parse("L - l")}))


def assert_accepted(derivation):
    """Each relation that is shown stands in the tree that the kernel makes of its certificate."""
    trees = {}
    for step in derivation.steps:
        assert step.status == "proved" and step.title and step.sentence.endswith(".")
        text = json.dumps(step.check.certificate)
        if text not in trees:
            proof = kernel.check(json.loads(text))
            links = (x for part in proof.then for x in part.then if isinstance(x.rule, ByLaws))
            laws = (x for link in links for x in link.then if isinstance(x.rule, Law))
            trees[text] = {shape(r) for x in (*proof.then, *laws) for r in relations_in(x.formula)}
        for relation in relations_in(with_thresholds(step.formula.expanded, QUANTITIES)):
            assert shape(relation) in trees[text], relation


@pytest.mark.parametrize("id", [slow_unless(x in QUICK, x) for x in PROVED])
def test_the_kernel_accepted_each_step_and_the_last_is_the_theorem(id):
    derivation, claim = cx.derive(id), cx.statement(id)
    assert_accepted(derivation)
    shown = [x for step in derivation.steps for x in relations_in(step.formula.tree)]
    claimed = {x for part in claim.parts for x in relations_in(part.relation.tree)}
    assert claimed <= {*shown}
    assert {*relations_in(derivation.steps[-1].formula.tree)} <= claimed


@pytest.mark.slow
@pytest.mark.parametrize("method", ["pessimistic", "optimistic", "randomized"])
@pytest.mark.parametrize("name", ["broom", "two-step-chain", "three-arms", "triple"])
def test_so_it_did_for_a_family_of_the_users(name, method):
    derivation = cx.derive(FAMILIES / f"{name}.toml", method=method)
    assert len(derivation.steps) > 1
    assert_accepted(derivation)


def test_a_case_tells_which_objects_lie_where_and_why():
    case, end, *_ = cx.derive("monotone-chain-long").steps
    assert case.title == "When a_d is chosen"
    assert "are in the test set, so a_d makes no more train errors than a_0" in case.sentence
    assert "x_(d + 1) is in the train set, so every later algorithm makes more" in case.sentence
    assert str(case.formula) == "[mu(X) = a_d] = [{x_1, ..., x_d} ⊆ X̄]*[x_(d + 1) ∈ X]"
    assert [str(x) for x in case.conditions] == ["0 <= d < D"]
    ((_, strip),) = case.figures[0].rows
    assert [x.shade for x in strip] == [Shade.TEST, Shade.TRAIN, Shade.BLANK]
    assert "The chain ends here" in end.sentence and "Here we use D >= k" in end.sentence


def test_the_table_has_the_sizes_that_theorem_5_prints():
    steps = cx.derive("unimodal-chain").steps
    assert len(steps) == 6 and "Exchanging the branches gives a'_d" in steps[1].sentence
    _, table = steps[3].introduction
    assert [tuple(map(str, row[-3:])) for row in table.rows[:5]] == [
        ("L - 2", "l - 2", "m"),
        ("L - d - 1", "l - 1", "m"),
        ("L - 2*d - 2", "l - 1", "m"),
        ("L - d - 1", "l - 1", "m"),
        ("L - 2*d - 1", "l - 1", "m"),
    ]
    assert "[d < D]" not in cx.derive("unimodal-chain").text()


def test_a_family_has_a_picture_of_its_matrix():
    (picture,) = (x for x in cx.derive("monotone-chain-short").setting if isinstance(x, Picture))
    drawn = [[int(x.shade == Shade.ERROR) for x in row] for _, row in picture.rows]
    assert drawn == [[*[1] * d, *[0] * (5 - d), 1, 1] for d in range(4)]


def test_a_general_step_is_seen_on_a_small_matrix():
    picture, note = cx.derive("sc-bound").steps[0].figures
    assert [x.shade for x in picture.rows[0][1]].count(Shade.TRAIN) == 3
    # The chosen a_1 errs on x_1 and x_6, and a_2 also on the train object x_2.
    assert "𝒰_(a_1) is {x_2}, and the step reads 1 <= 1" in note.text


def test_a_claim_without_steps_is_told_by_the_rules_of_its_proof():
    union = "Q <= Sum(H(L, l, n(a), l/L*(n(a) - eps*k)), (a, 0, algorithms - 1))"
    (step,) = cx.derive(cx.claim(union, family="any-matrix")).steps
    assert "compare them on one split" in step.sentence
    assert cx.recheck(step.check.certificate).verdict == "proved"


def test_a_parameter_may_hide_the_words_for_a_split():
    chain = {"parameters": ["X", "mu"], "algorithms": "mu + 1"}
    chain |= {
        "blocks": {"chain": "mu", "common": "X"},
        "error": {"chain": "j <= a", "common": True},
    }
    assert_accepted(cx.derive(cx.claim("Q <= 1", family=chain).parts[0].family))


@pytest.mark.slow
def test_what_rests_on_an_assumed_step_is_not_called_proved():
    steps = cx.derive("local-vc-bound").steps
    assert [x.status == "proved" for x in steps] == [True] * 3 + [False] * 3
    assert all(x.check.cases and not x.check.certificate for x in steps[3:])
    remark = " ".join(
        cx.derive("local-vc-bound").text(checks="gathered").split("Remark.")[1].split()
    )
    assert remark.startswith("Steps 1–3 are proved") and remark.endswith("and no proof.")


def test_the_algebra_comes_on_request(cli):
    assert "The algebra" not in cli("derive", "monotone-chain-long").out
    assert "The prover shows that" in cli("derive", "monotone-chain-long", "--steps").out


def test_binomials_come_in_either_style():
    derivation = cx.derive("monotone-chain-short")
    assert r"C_{L-D}^{\ell}" in derivation.latex()
    assert "C_{" not in derivation.latex(binomials="binom") + derivation.markdown("binom")
    assert r"\documentclass" not in derivation.latex()


@pytest.mark.parametrize(
    "claim", [x for x in cx.statements() if x.expect == "refuted"], ids=lambda claim: claim.id
)
def test_a_false_statement_points_to_its_correction(claim):
    with pytest.raises(cx.InputError, match=f"is false.*correction, {claim.correction}(,|$)"):
        cx.derive(claim.id)
