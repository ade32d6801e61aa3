"""The catalog's verdicts, and that each of its checks can fail."""

from dataclasses import replace
from fractions import Fraction

import pytest

import combexact as cx
from combexact.syntax.tree import Add, Compare, Name, Number, children, with_children

# From a separate brute force: the false statements, with a size at which each is known to fail.
REFUTED = {
    "generating-sets-general-as-printed": 2,
    "unimodal-chain-as-printed": 4,
    "pair-as-printed": 2,
    "local-growth-bound-as-printed": 2,
    "growth-function-bound-as-printed": 1,
    "interval-layer-as-printed": 3,
    "lattice-as-printed": 3,
    "randomized-chain-as-printed": 3,
    "ball-slice-as-printed": 4,
}
TRUE = [claim.id for claim in cx.statements() if claim.id not in REFUTED]
SLOW = ("vc-bound", "generating-sets", "generating-sets-general", "overestimation-factors")
FLIPPED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


@pytest.mark.parametrize("id", TRUE)
def test_a_true_statement_holds(id):
    verdict = cx.verify(id, max_size=3 if id in SLOW else 4)
    assert (verdict.verdict, verdict.claim.expect, verdict.every_eps) == ("holds", "holds", True)


@pytest.mark.parametrize("id", REFUTED)
def test_a_false_statement_is_refuted_and_has_a_true_twin(id):
    verdict = cx.verify(id)
    assert (verdict.verdict, verdict.claim.expect) == ("refuted", "refuted")
    assert verdict.counterexample.parameters["L"] <= REFUTED[id]
    assert verdict.claim.correction in TRUE


@pytest.mark.parametrize(
    ("id", "parameters", "l", "eps", "true", "printed"),
    [
        ("pair-as-printed", {"L": 2, "m0": 0, "m1": 0, "m2": 1}, 1, "1/2", "1/2", "0"),
        ("interval-layer-as-printed", {"L": 3, "m": 0, "r": 2, "D": 1}, 2, "1/2", "2/3", "1"),
        ("lattice-as-printed", {"L": 3, "m": 0, "p": 2, "D": 1}, 1, "1/2", "1", "4/3"),
        ("randomized-chain-as-printed", {"L": 3, "m": 0, "D": 1}, 1, "1/2", "1/3", "1/6"),
        ("ball-slice-as-printed", {"L": 4, "m": 3, "r": 2}, 2, "3/4", "0", "1/2"),
    ],
)
def test_the_known_counterexamples(id, parameters, l, eps, true, printed):
    claim = cx.statement(id)
    part = claim.parts[0]
    law = cx.law(cx.family(part.family.name, **parameters), l, part.methods[0], "reference")
    assert law.overfitting(eps) == Fraction(true)
    assert claim.right_side().evaluate(**parameters, l=l, eps=eps) == Fraction(printed)


def off_by_one(node):
    """The tree with one name or number raised by 1, innermost first."""
    if isinstance(node, Name | Number):
        yield Add((node, Number(1)))
    parts = children(node)
    for i in reversed(range(len(parts))):
        for mutant in off_by_one(parts[i]):
            yield with_children(node, (*parts[:i], mutant, *parts[i + 1 :]))


def mutants(relation):
    for i, operator in enumerate(relation.operators):
        if operator in FLIPPED:
            operators = (*relation.operators[:i], FLIPPED[operator], *relation.operators[i + 1 :])
            yield Compare(relation.operands, operators)
    yield from off_by_one(relation)


@pytest.mark.parametrize("id", TRUE)
def test_each_relation_of_a_true_statement_has_a_mutant_that_is_refuted(id):
    claim = cx.statement(id)
    for part in claim.parts:
        changed = (replace(part, relation=cx.Formula(t)) for t in mutants(part.relation.expanded))
        verdicts = (cx.verify(replace(claim, parts=(one,)), max_size=4) for one in changed)
        assert any(verdict.verdict == "refuted" for verdict in verdicts), part.relation


def test_the_limit_of_local_growth_needs_a_deterministic_method():
    claim = cx.claim("Delta_local <= C(L, l)", family="any-matrix", method="randomized")
    assert cx.verify(claim).verdict == "refuted"


def test_the_sc_bound_needs_equal_columns_merged():
    unmerged = "Sum([rho(a, b) == 1 and n(b) > n(a)], (b, 0, algorithms - 1))"
    claim = cx.statement("sc-bound")
    relation = claim.formula(str(claim.parts[0].relation).replace("upper(a)", unmerged))
    part = replace(claim.parts[0], relation=relation)
    assert cx.verify(replace(claim, parts=(part,)), 2)
    found = cx.verify(replace(claim, parts=(replace(part, given=()),)), 2).counterexample
    assert found.matrix.diversity < found.matrix.algorithms


def test_the_printed_ties_of_theorem_7_are_right_for_the_first_method():
    claim = cx.statement("pair-as-printed")
    first, _, second = str(claim.parts[0].relation).rpartition("m0 + m1")
    part = replace(claim.parts[0], relation=claim.formula(f"{first}m0 + m2{second}"))
    assert cx.verify(replace(claim, parts=(part,)), 4).verdict == "refuted"
    assert cx.verify(replace(claim, parts=(replace(part, methods=("first",)),)), 4)
