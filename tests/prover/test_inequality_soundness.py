"""The checker must refuse a false inequality by itself, with no help from sampled points."""

from contextlib import suppress
from dataclasses import replace
from random import Random

import pytest
from identities import BEYOND, grid, holds, outcome, shifted

import combexact as cx
from combexact.errors import InputError, Rejected
from combexact.formulas.parse import parse
from combexact.kernel.identities.proposition import Proposition
from combexact.kernel.identities.replay import check_steps, written
from combexact.search.identities import inequalities, proofs, samples
from combexact.search.solving import Stuck
from combexact.syntax.text import to_text
from combexact.syntax.tree import Compare

QUICK = [
    "binomial-positive", "central-binomial-lower", "power-over-square", "bernoulli",
    "bernoulli-strict", "inverse-squares", "geometric-limit", "even-power", "powers-in-order",
    "mean-of-two", "central-binomial-root", "rising-positive", "real-exponent", "roots-termwise",
    "largest-binomial", "floors", "absolute-power", "factorial-below-own-power",
]  # fmt: skip
OTHERS = [x["name"] for x in BEYOND if x["true"] and x["name"] not in QUICK]
STRICTER = {"<=": "<", ">=": ">", "<": "<", ">": ">", "==": "<"}
LOOSER = {"<": "<=", ">": ">="}


def variants(claim, generator):
    """Flipped, made strict, with a condition dropped or loosened, over the reals, and shifted."""
    statement, given = claim.statement, claim.conditions
    yield replace(claim, statement=Compare(statement.operands[::-1], statement.operators))
    yield replace(claim, statement=Compare(statement.operands, (STRICTER[statement.operators[0]],)))
    for i, node in enumerate(given):
        looser = Compare(node.operands, (LOOSER.get(node.operators[0], "!="),))
        for others in (), (looser,), (shifted(node, generator),):
            yield replace(claim, given=(*given[:i], *others, *given[i + 1 :]))
    yield replace(claim, real=frozenset(claim.names))
    for _ in range(3):
        yield replace(claim, statement=shifted(statement, generator))


def false_variants(name):
    for claim in variants(outcome(name).claim, Random(name)):
        if not all(holds(claim, point) for point in grid(claim, 60)):
            yield claim


def is_accepted(claim, find):
    with suppress(Rejected, Stuck, InputError):
        return bool(check_steps(claim, find(claim)))
    return False


def shown(claim):
    return [to_text(node) for node in (claim.statement, *claim.given)]


@pytest.mark.parametrize(
    "name", [*QUICK, *(pytest.param(name, marks=pytest.mark.slow) for name in OTHERS)]
)
def test_the_proof_of_a_claim_does_not_pass_for_its_false_variants(name):
    result, false = outcome(name), list(false_variants(name))
    assert is_accepted(result.claim, lambda _: result.certificate["proofs"])
    assert false
    for claim in false:
        assert not is_accepted(claim, lambda _: result.certificate["proofs"]), shown(claim)


@pytest.fixture
def blind(monkeypatch):
    """A short search that sees no point, and so offers the checker's rules every false step."""

    def search(claim):
        with monkeypatch.context() as patch:
            patch.setattr(samples.Samples, "points", [])
            patch.setattr(proofs, "seems_false", lambda _: False)
            patch.setattr(proofs, "_MOST_LEMMAS", 0)
            patch.setattr(inequalities, "_GOALS", 25)
            return written(proofs.find_steps(claim))

    return search


@pytest.mark.slow
@pytest.mark.parametrize("name", QUICK)
def test_a_search_that_sees_no_point_proves_no_false_variant(name, blind):
    for claim in false_variants(name):
        assert not is_accepted(claim, blind), shown(claim)


@pytest.mark.parametrize(
    ("true", "false", "given"),
    [
        ("factorial(n) >= 2**(n - 1)", "factorial(n) < 30**n", "n >= 1"),
        ("4**n >= C(2*n, n)", "4**n <= 1000*C(2*n, n)", "n >= 0"),
        ("Sum(1/j, (j, 1, n)) <= n", "Sum(1/j, (j, 1, n)) <= 20", "n >= 0"),
        pytest.param("n**2 + 1 >= 2*n", "(n - 5000)**2 > 0", "n >= 0", marks=pytest.mark.slow),
    ],
)
def test_a_search_that_sees_no_point_does_not_prove_what_fails_far_out(true, false, given, blind):
    true, false = (Proposition(parse(x), (parse(given),), frozenset()) for x in (true, false))
    assert is_accepted(true, blind)
    assert not is_accepted(false, blind)


SIGNS = {"rule": "signs"}


def then(**goals):
    return {"then": {name.replace("_", " "): proof for name, proof in goals.items()}}


def claims(**proofs):
    return then(**{name: {"part 1": proof} for name, proof in proofs.items()})


def induction(*coefficients, **fields):
    rule = {"rule": "induction", "direction": {"n": 1}, "differences": []}
    return rule | {"coefficients": list(coefficients), **fields}


def bound(indices=0, **fields):
    term = {"region": [], "top": "1", "divisors": [], "factorials": {}, "powers": {}, **fields}
    return {"rule": "bound", "indices": indices, "term": term, **then(rest=SIGNS, bound=SIGNS)}


def lemma(claim, given=(), real=(), **values):
    fields = {"claim": claim, "given": list(given), "real": list(real), "values": values}
    return {"rule": "lemma", **fields, **claims(lemma=SIGNS)}


def naming(name, formula, **proofs):
    return {"rule": "name", "name": name, "formula": formula, **claims(**proofs)}


@pytest.mark.parametrize(
    ("claim", "given", "step", "complaint"),
    [
        ("n**2 > 0", [], SIGNS, "wrong sign"),
        ("x**2 >= x", ["x >= 0"], SIGNS, "wrong sign"),
        ("x**n >= 0", ["n >= 0"], SIGNS, "wrong sign"),
        ("x**n > 0", ["n >= 0", "x >= 0"], SIGNS, "wrong sign"),
        ("n**m > 0", ["n >= 0", "m >= 0"], SIGNS, "wrong sign"),
        ("C(n, m) > 0", ["n >= 0", "m >= 0"], SIGNS, "wrong sign"),
        ("Sum(1, (j, 1, n)) > 0", ["n >= 0"], SIGNS, "wrong sign"),
        ("Product(j - 5/2, (j, 0, n)) >= 0", ["n >= 0"], SIGNS, "wrong sign"),
        ("Product(x + j, (j, 0, n)) > 0", ["n >= 0", "x >= 0"], SIGNS, "wrong sign"),
        ("1/x**2 > 0", [], SIGNS, "defined"),
        ("1/Product(n - j, (j, 0, m)) >= 0", ["n >= 0"], SIGNS, "defined"),
        # At x = 0 these conditions hold, though a part that they skip has no value.
        ("x**2 > 0", ["[x == 0 or [1/x > 0] == 1] == 1"], SIGNS, "wrong sign"),
        ("x**2 > 0", ["Sum([1/x > 0], (j, 1, 0)) == 0"], SIGNS, "wrong sign"),
        ("n > n", [], {"rule": "cancel"}, "do not cancel"),
        ("n > n", [], {"rule": "equality"}, "not above 0"),
        ("n**2 == 0", [], SIGNS, "for inequalities"),
        ("n >= 0", [], {"rule": "split", "polynomial": "j"}, "an index"),
        ("(-1)**n >= 0", ["n >= 0"], induction("1", "1"), "may be positive"),
        ("1 - n >= 0", ["n >= 0"], induction("-1", "0"), "may be negative"),
        ("[n == 0] > 0", ["n >= 0"], induction("1", "0"), "strictness"),
        ("1 - n >= 0", ["n >= 0", "x >= 0"], induction("x", "0"), "singular"),
        ("x >= 1", ["n >= 0", "x*n >= n"], induction("1", "-1", forget=True), "no proof"),
        ("x >= 1", ["n >= 0", "(x - 1)*(n - 1) >= 0"], induction("1", "-1"), "an earlier point"),
        ("n >= 0", [], bound(1, region=["j"]), "no end"),
        ("n >= 0", [], bound(divisors=["n"]), "pole"),
        ("n >= 0", [], bound(products=[{"factor": "j", "count": "n", "exponent": -1}]), "be 0"),
        ("n >= 0", [], lemma("n**2 >= 0"), "another formula"),
        ("n >= 0", [], lemma("m >= 0", ["m >= 0"], m="n"), "no proof"),
        ("x**2 >= x", [], lemma("m**2 >= m", m="x"), "whole value"),
        ("(1/n)**2 >= 0", [], lemma("y**2 >= 0", real=["y"], y="1/n"), "defined"),
        ("floor(x) >= n", [], naming("n", "floor(x)"), "not new"),
        ("floor(x) >= 0", [], naming("2", "floor(x)", rest=lemma("2 >= 0")), "something else"),
        ("sqrt(x) >= 0", [], naming("w", "sqrt(x)", rest=SIGNS, root=SIGNS), "wrong sign"),
        ("floor(1/x)**2 >= 0", [], naming("w", "floor(1/x)", rest=SIGNS), "defined"),
        ("[1/x > 0] >= 0", [], {"rule": "either", "formula": "[1/x > 0]"}, "defined"),
        ("Sum(1, (j, 1, n)) > 0", [], {"rule": "termwise"}, "empty sum"),
        ("Sum(1, (j, 1, n)) >= Sum(1, (j, 0, n))", [], {"rule": "termwise"}, "different limits"),
        ("Max(j, (j, 0, n)) >= n + 1", [], {"rule": "extreme", "at": "n + 1"}, "no proof"),
        ("Max(j, (j, 0, 1)) >= x", [], {"rule": "extreme", "at": "x"}, "whole value"),
        ("Min(j, (j, 0, n)) >= n", [], {"rule": "extreme", "at": "n"}, "no side"),
        ("n >= -n", [], {"rule": "squares", **claims(sign=SIGNS)}, "wrong sign"),
        ("2**x >= 2**ceil(x)", [], {"rule": "round", "side": "large", "to": "ceil"}, "no proof"),
    ],
)
def test_a_forged_proof_of_a_false_inequality_is_rejected(claim, given, step, complaint):
    names = set().union(*(cx.formula(text).names for text in (claim, *given)))
    result = cx.recheck({
        "format": "combexact-certificate", "version": 2, "claim": claim, "given": given,
        "real": sorted(names & {"x"}), "witness": dict.fromkeys(names, "1"),
        "proofs": {"part 1": step},
    })  # fmt: skip
    assert result.verdict == "undecided"
    assert complaint in result.reason
