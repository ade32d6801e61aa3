"""The kernel alone must stop a false claim about any matrix."""

import json
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from random import Random

import pytest
from marks import slow_unless
from mutation import altered, mutants

import combexact as cx
from combexact import kernel
from combexact.budget import Deadline
from combexact.errors import Rejected
from combexact.formulas.formula import Formula
from combexact.kernel.certificate import with_header
from combexact.kernel.general.rules import Goal, Reasoning
from combexact.search import theorem_proofs
from combexact.search.general.models import is_false
from combexact.search.theorems.proofs import Missing, find_reasons
from combexact.syntax.text import to_text

GENERAL = [
    claim.id
    for claim in cx.statements()
    if claim.parts[0].family.name in ("any-matrix", "any-order")
    and (theorem_proofs.SHIPPED / f"{claim.id}.json").exists()
]
slow = pytest.mark.slow


@pytest.fixture
def unpruned(monkeypatch):
    """The search tries false goals too, and each that z3 closes is held against small models."""
    closes = Reasoning.closes

    def watched(reasoning, goal, *steps):
        if is_closed := closes(reasoning, goal, *steps):
            # A draft may suppose a lemma that is still to be shown, which is then a hypothesis.
            assert any(fact.variables for fact in goal.facts) or not is_false(goal)
        return is_closed

    monkeypatch.setattr(Reasoning, "closes", watched)
    for module in ("proofs", "leaves"):
        monkeypatch.setattr(f"combexact.search.general.{module}.is_false", lambda goal: False)


def is_accepted(claim, seconds=2):
    """With no search for counterexamples, and no brute force."""
    parts, steps = ([x.statement for x in own] for own in (claim.parts, claim.lemmas))
    with suppress(Missing, Rejected), Deadline(seconds):
        reasons = replace(find_reasons(parts, 1, steps), theorem=theorem_proofs.claim_table(claim))
        return bool(kernel.check(with_header(reasons)))
    return False


def refuted_mutants(claim):
    pairs = [(part, tree) for part in claim.parts for tree in mutants(part.relation.expanded)]
    Random(0).shuffle(pairs)
    for part, tree in pairs[:20]:
        mutant = replace(
            claim, id="mutant", steps=(), parts=(replace(part, relation=Formula(tree)),)
        )
        if cx.verify(mutant, max_size=4).counterexample:
            yield claim.parts.index(part), mutant


A, B = {"each": ["a"], "given": ["a < algorithms"]}, {"subsets": ["B"]}
RANDOM, EMPTY = {"method": "randomized"}, {"subsets": [{"B": "n(a) > L"}]}
FALSE_OR_UNDEFINED = [
    # Equal columns.
    ("Delta == algorithms", {}),
    (
        "Q <= Sum(distinct(a)*Pr(chosen(a, X)*[deviation(a, X) >= eps]), (a, 0, algorithms - 1))",
        RANDOM,
    ),
    ("local(a) == local_distinct(a)", A | RANDOM),
    ("algorithms <= 2**L", {}),
    ("Sum([rho(a, mu(X)) == 0], (a, 0, algorithms - 1)) == 1", {}),
    # Empty subsets.
    ("Q_of(B) <= 1", EMPTY),
    ("Q_of(without(all_algorithms, B)) <= 1", B),
    ("Min(provided(n(a), [n(a) > 0]), (a, 0, algorithms - 1)) >= 0", {}),
    ("rate(a, error_set(a)) <= 1", A),
    ("n(algorithms) >= 0", {}),
    ("Max(n(a), (a, A), n(a) > 0) >= 0", {}),
    ("Max(1, (X, splits), errors(0, X) > 0) == 1", {}),
    ("Max(Q_of(subset(j)), (j, 0, 2**algorithms - 1)) <= 1", {}),
    ("size(subset(j)) <= algorithms", {"each": ["j"]}),
    # Sets by a condition, subsets and extremes over the splits.
    ("Q == Max(Q_of(B), (B, subsets(A)))", {}),
    ("Sum(1, (B, subsets(A)), size(B) == algorithms) == 2", {}),
    ("Max(n(a), (a, A), lower(a) == 0) == Min(n(a), (a, A))", {}),
    ("size(Set((a, A), n(a) <= n(0))) == 1", {}),
    ("errors(0, Set((x, all_objects), x > 0)) == n(0)", {}),
    ("highest(mu(X)) == highest(Min(a, (a, A), errors(a, X) == errors(mu(X), X)))", RANDOM),
    # Ties.
    ("chosen(a, X) == Min([errors(a, X) <= errors(b, X)], (b, 0, algorithms - 1))", A),
    ("Q_pessimistic <= Q_first", {}),
    ("chosen(a, X) <= within(upper_set(a), X)", A | {"method": ["pessimistic", "optimistic"]}),
    ("Q <= R", {"method": "worst", "eps": "[-1, 1]", "given": ["Q > R"]}),
    ("errors(mu(X), X) <= errors(a, X)", A | {"method": "any"}),
    # The randomized method.
    ("Q == Q_first", RANDOM),
    ("P(a)*C(L, l) == floor(P(a)*C(L, l))", A | RANDOM),
    ("Delta_local <= C(L, l)", RANDOM),
    ("chosen(a, X) <= within(upper_set(a), X)", A | RANDOM),
    ("chosen(0, split(0)) <= 1", RANDOM),
    # Names of ours, as a user's.
    ("twin(0) == 0 and X == 0", {"each": ["X"], "define": {"twin(t)": "t"}}),
    ("Sum(error(0, train), (train, 0, L - 1)) == l", {}),
]


@pytest.mark.parametrize(
    ("relation", "keys"),
    [slow_unless(n % 5 == 0, *x) for n, x in enumerate(FALSE_OR_UNDEFINED)],
)
def test_a_false_or_undefined_claim_is_not_accepted(unpruned, relation, keys):
    claim = cx.claim(relation, family="any-matrix", **keys)
    assert not cx.verify(claim, max_size=4)
    assert not is_accepted(claim)


def test_a_true_claim_is_accepted_on_the_same_path(unpruned):
    assert is_accepted(cx.claim("Q <= R", family="any-matrix", **RANDOM), seconds=60)


@slow
@pytest.mark.parametrize("id", GENERAL)
def test_no_refuted_mutant_is_proved(unpruned, id):
    """Neither by a new search, nor by the statement's own proof."""
    genuine = json.loads((theorem_proofs.SHIPPED / f"{id}.json").read_text())
    for place, mutant in islice(refuted_mutants(cx.statement(id)), 2):
        assert not is_accepted(mutant, seconds=3)
        forged = json.loads(json.dumps(genuine))
        forged["theorem"]["claim"][place]["claim"] = to_text(mutant.parts[0].relation.tree)
        with pytest.raises(Rejected):
            kernel.check(forged)


@pytest.mark.parametrize(
    ("id", "many"),
    [
        ("ccv-sandwich", 10),
        *(pytest.param(x, 60, marks=slow) for x in ("faultless-bound", "vc-bound")),
    ],
)
def test_whatever_altered_proof_passes_has_only_true_goals(id, many):
    genuine, random = json.loads((theorem_proofs.SHIPPED / f"{id}.json").read_text()), Random(id)
    rejected = 0
    for _ in range(many):
        try:
            proof = kernel.check({**genuine, "general": altered(genuine["general"], random)})
        except (Rejected, cx.InputError):
            rejected += 1
            continue
        assert not any(is_false(x.claim) for x in proof.walk() if isinstance(x.claim, Goal))
    assert rejected


def test_a_step_cannot_use_itself_or_a_later_one():
    certificate = cx.prove(cx.claim("Q <= R", family="any-matrix")).certificate
    theorem = {**certificate["theorem"], "steps": [{"claim": "R <= Q"}]}
    for number in (0, 1, 2):
        general = {**certificate["general"], "step 1, pessimistic": {"steps": [{"step": number}]}}
        with pytest.raises(Rejected, match="there is no step"):
            kernel.check({**certificate, "theorem": theorem, "general": general})
