"""Handouts and slides: their order, their numbers, and that they fit the page."""

import re
from pathlib import Path

import pytest
from tex import assert_compiles, joined

import combexact as cx
from combexact.derivations.derivation import Derivation
from combexact.documents.blocks import Paragraph, Reference
from combexact.formulas.formula import Formula
from combexact.narration.argument import derivable
from combexact.narration.steps import ENUMERATED, PROVED, Check, Step
from combexact.syntax.tree import FUNCTIONS, Call, free_names, spelled_names, walk

EXAMPLES = {
    "single-algorithm": "L=6 m=3 l=3",
    "monotone-chain-long": "L=7 m=2 D=4 l=4",
    "monotone-chain-short": "L=200 m=20 D=5 l=100",
    "unimodal-chain": "L=12 m=2 D=5 l=7",
    "unit-neighborhood": "L=7 m=1 D=6 l=3",
    "pair": "L=8 m0=1 m1=1 m2=2 l=4",
    "gamma-monotone": "L=8 l=4",
    "gamma-correct": "L=9 l=4",
    "monotone-ccv-bound": "L=6 m=2 l=3",
    "monotone-ccv-correct": "L=6 m=2 l=3",
}


def worked(id):
    values = dict(word.split("=") for word in EXAMPLES.get(id, "L=8 m=1 D=5 l=4").split())
    return cx.derive(id, **values, **({} if "monotone-ccv" in id else {"eps": "1/4"}))


@pytest.mark.slow
def test_every_handout_compiles(tmp_path):
    assert_compiles(joined([cx.derive(id).latex(True) for id in derivable()]), tmp_path)


def test_theorem_5_fits_three_pages_and_its_slides_compile(tmp_path):
    derivation = cx.derive("unimodal-chain")
    log = assert_compiles(derivation.latex(standalone=True), tmp_path)
    assert int(re.search(r"\((\d+) pages", log)[1]) <= 3
    assert_compiles(derivation.beamer(standalone=True), tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(("format", "binomials"), [("latex", "binom"), ("beamer", "C")])
def test_everything_compiles_with_examples(format, binomials, tmp_path):
    matrix = cx.derive(Path(__file__).parents[2] / "examples/matrices/small.csv", 8, eps="0.2")
    derivations = [*map(worked, derivable()), matrix]
    style = {"binomials": binomials, "standalone": True}
    assert_compiles(joined([x.written(format, **style) for x in derivations]), tmp_path)


def test_slides_start_with_the_theorem_and_give_each_step_a_frame(cli):
    words = "derive", "pair", "L=6", "m0=1", "m1=1", "m2=1", "--train=3", "--format=beamer"
    slides = cli(*words).out
    titles = re.findall(r"\\begin\{frame\}\{(.*)\}", slides)
    assert titles[0] == "Theorem. Two algorithms" and "Example" in titles
    assert [x for x in titles if re.fullmatch(r"Step \d+", x)] == [f"Step {n}" for n in range(1, 9)]
    assert titles[titles.index("Step 6") + 1] == "Step 6: example"
    assert cli(*words, "--standalone").out.startswith(r"\documentclass{beamer}")


@pytest.mark.parametrize("id", derivable())
@pytest.mark.slow
def test_a_handout_states_the_theorem_first_and_numbers_what_it_refers_to(id):
    text = cx.derive(id).latex()
    assert re.search(r"\\textbf\{(Theorem|Corollary)\.\}.*Proof.*Step 1\.", text, re.DOTALL)
    labels, references = (re.findall(rf"\\{x}\{{(.*?)\}}", text) for x in ("label", "eqref"))
    assert references and sorted(labels) == sorted(set(references))
    assert all(text.index(rf"\label{{{x}}}") < text.index(rf"\eqref{{{x}}}") for x in labels)
    assert text.lower().count("remark.") == 1
    assert text.lower().count("by enumeration") <= 1


@pytest.mark.parametrize("id", derivable())
@pytest.mark.slow
def test_a_handout_introduces_every_symbol(id):
    derivation = cx.derive(id)
    blocks = [x for x in derivation.setting if isinstance(x, Paragraph)]
    items = [x for block in blocks for x in block.items if isinstance(x, Formula)]
    # Signs of sets, and subscripted objects and algorithms, explain themselves.
    known = {"only", "objects", "common", "without", "size", "within", "member", "algorithms"}
    known |= {"chosen", "x_", "a_", *FUNCTIONS.keys() - {"C", "H", "h"}}
    for step in derivation.steps:
        items += [x for x in step.prose if isinstance(x, Formula)]
        items += step.conditions
        heads = [Formula(x.tree.operands[0]) for x in step.definitions]
        known |= {name for x in (*items, *heads) for name in spelled_names(x.tree)}
        for tree in (x.tree for x in (step.formula, *step.definitions)):
            used = free_names(tree) | {x.name for x in walk(tree) if isinstance(x, Call)}
            sizes = {x for x in used if x.endswith(("generating", "destroying", "_errors"))}
            assert used - sizes <= known, step


def test_the_remark_tells_proved_steps_from_checked_ones():
    derivation = cx.derive("gamma-correct")
    cases = sum(step.check.cases for step in derivation.steps)
    remark = " ".join(derivation.text(checks="gathered").split("Remark.")[1].split())
    assert remark.startswith("Step 3 is proved for all admissible parameters.")
    assert f"Steps 1, 2 and 4–6 are checked by enumeration in {cases:,} cases" in remark
    with pytest.raises(cx.InputError, match="gathered"):
        derivation.latex(checks="none")


def test_any_list_of_steps_makes_a_handout_and_slides(tmp_path):
    claim = cx.claim("CCV == m/L", family="single", title="50% of a_1")
    first = Reference(label="first")
    steps = [
        Step(
            ("Unused.",), cx.formula("[k > 0] == 1"), Check(PROVED), reference=Reference(label="x")
        ),
        Step(("Count.",), cx.formula("C(L, l) == C(L, k)"), Check(PROVED), reference=first),
        Step(("Use ", first, "."), claim.parts[0].relation, Check(ENUMERATED, ("L < 9",), 42)),
    ]
    derivation = Derivation.of(claim, steps)
    assert derivation.steps[2].sentence == "Use (1)."
    text = derivation.latex(standalone=True)
    assert "square brackets" in text and "Step 3 is checked by enumeration in 42 cases" in text
    assert_compiles(text, tmp_path)
    assert derivation.beamer().count(r"\begin{frame}") == 6
    with pytest.raises(cx.InputError, match="unknown label 'first'"):
        Derivation.of(claim, steps[2:])
