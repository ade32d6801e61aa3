"""Handouts and slides: their order, their numbers, and that they fit the page."""

import re
from pathlib import Path

import pytest
from tex import assert_compiles, joined

import combexact as cx
from combexact.derivations.derivation import Derivation
from combexact.documents.blocks import Reference
from combexact.narration.steps import ENUMERATED, PROVED, Check, Step
from combexact.search.theorem_proofs import SHIPPED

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
ON_A_CHAIN = ["vc-bound", "generating-sets", "generating-sets-general", "ccv-sandwich"]
ON_A_CHAIN += ["local-growth-bound", "local-vc-bound", "sc-bound"]
BROOM = Path(__file__).parents[2] / "examples/families/broom.toml"
THEOREMS = ["monotone-chain-long", "monotone-chain-short", "unit-neighborhood", "pair", BROOM]


def worked(id):
    values = dict(word.split("=") for word in EXAMPLES.get(id, "L=8 m=1 D=5 l=4").split())
    return cx.derive(id, **values, **({} if "monotone-ccv" in id else {"eps": "1/4"}))


def pages(log):
    return int(re.search(r"\((\d+) pages?", log)[1])


@pytest.mark.slow
@pytest.mark.parametrize("format", ["latex", "beamer"])
def test_every_derivation_compiles(format, tmp_path):
    derivations = (cx.derive(path.stem) for path in sorted(SHIPPED.glob("*.json")))
    documents = [x.written(format, standalone=True) for x in derivations]
    assert_compiles(joined(documents), tmp_path)


@pytest.mark.parametrize(
    "source",
    ["unimodal-chain", *(pytest.param(x, marks=pytest.mark.slow) for x in THEOREMS)],
)
def test_a_theorem_takes_two_pages_and_twelve_frames(source, tmp_path):
    derivation = cx.derive(source)
    assert pages(assert_compiles(derivation.latex(standalone=True), tmp_path)) <= 2
    assert pages(assert_compiles(slides := derivation.beamer(standalone=True), tmp_path)) <= 12
    assert r"\times" not in slides and slides.count("tikzpicture") >= 4


def test_a_document_without_tikz_goes_without_the_pictures(tmp_path):
    document = cx.derive("monotone-chain-short").latex(standalone=True)
    assert_compiles(document.replace(r"\usepackage{tikz}", ""), tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(("format", "binomials"), [("latex", "binom"), ("beamer", "C")])
def test_everything_compiles_with_examples(format, binomials, tmp_path):
    matrix = cx.derive(Path(__file__).parents[2] / "examples/matrices/small.csv", 8, eps="0.2")
    derivations = [*map(worked, [*EXAMPLES, *ON_A_CHAIN]), matrix]
    style = {"binomials": binomials, "standalone": True}
    assert_compiles(joined([x.written(format, **style) for x in derivations]), tmp_path)


def test_each_slide_says_what_it_does(cli):
    words = "derive", "pair", "L=6", "m0=1", "m1=1", "m2=1", "--train=3", "--format=beamer"
    titles = re.findall(r"\\begin\{frame\}\{(.*)\}", cli(*words).out)
    assert titles[:3] == ["Two algorithms", "The family", "Theorem"] and "Example" in titles
    assert "When $a_{1}$ or $a_{2}$ is chosen" in titles and not any("Step" in x for x in titles)
    assert titles[-2:] == [
        "The probability of overfitting",
        "The probability of overfitting: example",
    ]
    assert cli(*words, "--standalone").out.startswith(r"\documentclass{beamer}")


def test_a_symbol_is_explained_once_where_it_is_first_needed():
    frames = cx.derive("sc-bound").beamer().split(r"\begin{frame}")
    for symbol, meaning in [
        (r"\mathcal{U}", "holds each object"),
        (r"\delta(", "test error rate of"),
    ]:
        first = next(frame for frame in frames if symbol in frame)
        assert [frame for frame in frames if meaning in frame] == [first]


def test_a_handout_states_the_theorem_first_and_numbers_what_it_refers_to():
    text = cx.derive("sc-bound").latex()
    assert re.search(r"\\textbf\{Theorem\.\}.*Proof.*Step 1\.", text, re.DOTALL)
    labels, references = (re.findall(rf"\\{x}\{{(.*?)\}}", text) for x in ("label", "eqref"))
    assert references and sorted(labels) == sorted(set(references))
    assert all(text.index(rf"\label{{{x}}}") < text.index(rf"\eqref{{{x}}}") for x in labels)
    assert text.count("Every step is proved") == 1
    with pytest.raises(cx.InputError, match="gathered"):
        cx.derive("sc-bound").latex(checks="none")


def test_pictures_are_drawn_in_every_format():
    derivation = cx.derive("monotone-chain-short")
    assert derivation._repr_html_().count("background: rgb(70, 70, 70)") == 14
    assert derivation.latex().count("red,70;") == derivation.text().count("■") == 14
    assert "| test | train | free |" in derivation.markdown()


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
    assert derivation.beamer().count(r"\begin{frame}") == 5
    with pytest.raises(cx.InputError, match="unknown label 'first'"):
        Derivation.of(claim, steps[2:])
