"""A user's name never collides with one of ours: it changes no number, or the file is refused."""

import inspect
import re
from fractions import Fraction
from functools import cache
from pathlib import Path
from random import Random
from string import ascii_letters

import pytest
import tomli_w

import combexact as cx
from combexact.catalog.claim_format import common_abbreviations, load_family
from combexact.catalog.quantities import QUANTITIES
from combexact.derivations.family_claims import family_claim
from combexact.engines.budget import GIVES
from combexact.engines.select import ENGINES
from combexact.formulas.abbreviations import expand
from combexact.formulas.evaluate import evaluate
from combexact.syntax.tree import FOLDS, FUNCTIONS
from combexact.theory.methods import METHODS, method_symbol

# Where a formula or a name of our own is given as text.
TEMPLATE = re.compile(
    r'\b(?:filled|collect|parse|read_plain|Name|Call|fresh|unused)\(\s*\[?"(.*?)"'
)
# Indices, statistics and entries are numbered letters.
NUMBERED = [f"{letter}{number}" for letter in "dstuwx" for number in (0, 1, 2, 11)]

# Each {name} gets a word. Only its first letter tells its role: parameter, optional, block, vector.
CHAIN = {
    "parameters": ["{p1}", "{p2}"],
    "defaults": {"{o1}": "1", "{o2}": "0"},
    "algorithms": "{p2} + 1",
    "blocks": {"{b1}": "{p1} + {o1} + {o2}", "{b2}": "{p2}"},
    "error": {"{b1}": True, "{b2}": "j <= a"},
}
BOX = {
    "parameters": ["{p1}", "{p2}"],
    "vectors": {"{v1}": [1, "{p1}"], "{v2}": [1, 1]},
    "error": "i < {v1}(1) or {p1} <= i < {p1} + {v2}(1) or i >= L - {p2}",
    "given": ["{p1} + {p2} < L"],
}
FAMILIES = {"chain": CHAIN, "box": BOX}
VALUES = {"p1": 1, "p2": 2, "o1": 0, "o2": 1}
L, TRAIN, EPS = 7, 3, Fraction(1, 5)


def our_words():
    words = {*QUANTITIES, *FUNCTIONS, *FOLDS, *common_abbreviations()}
    words |= {*ascii_letters, *NUMBERED, *map(method_symbol, METHODS), "layer", "arm", "rest"}
    for function in (cx.family, cx.closed_form, cx.latex, cx.derive, cx.Formula.evaluate):
        words |= {*inspect.signature(function).parameters}
    for path in Path(cx.__file__).parent.rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        bare = re.findall(r'"(\w+)"', source) if path.parent.name == "theorems" else []
        for text in [*TEMPLATE.findall(source), *bare]:
            words.update(re.findall(r"\b[A-Za-z]\w*", text))
    return sorted(words)


def roles(kind):
    return sorted({*re.findall(r"\{(\w\d)\}", repr(FAMILIES[kind]))})


def family_text(kind, names):
    def renamed(value):
        if isinstance(value, dict):
            return {renamed(key): renamed(x) for key, x in value.items()}
        if isinstance(value, list):
            return [*map(renamed, value)]
        return value.format(**names) if isinstance(value, str) else value

    return tomli_w.dumps({"family": renamed(FAMILIES[kind])})


def plain_names(kind):
    return {role: f"own{role}" for role in roles(kind)}


def accepted_names(kind, wanted, path):
    """The words for their roles, less those that the file's reader refuses by name."""
    names = plain_names(kind)
    for role, word in wanted.items():
        path.write_text(family_text(kind, {**names, role: word}))
        try:
            load_family(path)
            names[role] = word
        except cx.InputError as refusal:
            assert word in str(refusal).removeprefix(str(path)), refusal
    path.write_text(family_text(kind, names))
    return names


@cache
def shuffled_words():
    words = our_words()
    Random(0).shuffle(words)
    return words


def renamings():
    """Over all of them, each word takes each role in each family."""
    words = shuffled_words()
    for kind in FAMILIES:
        for start in range(0, len(words), 2):
            wanted = {role: words[(start + n) % len(words)] for n, role in enumerate(roles(kind))}
            method = [*METHODS][start // 2 % 4]
            marks = pytest.mark.slow if start else ()
            yield pytest.param(
                kind, method, wanted, marks=marks, id="-".join([kind, *wanted.values()])
            )


def at_point(names):
    return {"L": L, **{names[role]: x for role, x in VALUES.items() if role in names}}


@cache
def expected(kind, method, folder):
    """Under the plain names: Q by the definition, its estimate, and a counterexample."""
    names, path = plain_names(kind), folder / f"{kind}.toml"
    path.write_text(family_text(kind, names))
    member = cx.family(path, **at_point(names))
    Q = cx.law(member, TRAIN, method, "reference").overfitting(EPS)
    return Q, estimate(member, method), refutation(path, method, names)


def estimate(member, method):
    return cx.law(member, TRAIN, method, engine="sample", samples=100).overfitting(EPS).value


def refutation(path, method, names):
    claim = cx.claim("CCV + {p2} > {p1}".format(**names), family=path, method=method)
    found = cx.verify(claim, 4).counterexample
    return [*found.parameters.values()], found.left, found.right


@pytest.mark.parametrize(("kind", "method", "wanted"), [*renamings()])
def test_a_name_changes_nothing(kind, method, wanted, tmp_path, tmp_path_factory, cli):
    path = tmp_path / "renamed.toml"
    names = accepted_names(kind, wanted, path)
    point = at_point(names)
    Q, estimated, refuted = expected(kind, method, tmp_path_factory.getbasetemp())
    scope = {**point, "l": TRAIN, "k": L - TRAIN, "eps": cx.rational(EPS)}
    options = [*(f"{x}={n}" for x, n in point.items()), f"--train={TRAIN}", f"--eps={EPS}"]
    options.append(f"--method={method}")

    unfit = ["pair", *["chain"] * (kind != "chain" or method == "randomized")]
    for engine in sorted({*ENGINES} - {*unfit, *GIVES}):
        assert f" {Q}\n" in cli("compute", path, *options, f"--engine={engine}").out
    member = cx.family(path, **point)
    assert Q in cx.law(member, TRAIN, method, engine="enclose").overfitting(EPS)
    assert estimate(member, method) == estimated
    assert refutation(path, method, names) == refuted

    formula = cx.closed_form(path, "Q", method, [names[x] for x in names if x[0] == "o"])
    assert formula.evaluate(**scope) == Q
    claim = cx.claim(f"Q == {formula}", family=path, method=method)
    assert cx.verify(claim, at=scope) and cx.recheck(cx.prove(claim).certificate)

    shown = family_claim(load_family(path), "Q", method)
    assert (
        evaluate(expand(shown.parts[0].relation.tree.operands[1], shown.abbreviations), scope) == Q
    )
    assert f"${Q}$" in cli("latex", path, *options, "--form=table").out
