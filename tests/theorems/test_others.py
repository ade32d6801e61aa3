"""Two families in one claim, and spans of one: reading, verifying, proving and printing."""

import copy
import json
from contextlib import suppress
from dataclasses import replace
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from law_checks import BROOM

import combexact as cx
from combexact import kernel
from combexact.brute_force import Disagreement, try_statement
from combexact.errors import InputError, Rejected
from combexact.kernel.certificate import with_header
from combexact.kernel.general.rules import applies
from combexact.kernel.general.statements import goal_of
from combexact.kernel.general.world import World
from combexact.kernel.theorems.embedding import Marked, check_embedding, sides_of
from combexact.kernel.theorems.reasons import Embedding
from combexact.search import theorem_proofs
from combexact.search.theorems import proofs
from combexact.search.theorems.proofs import Missing
from combexact.syntax.building import ZERO, number
from combexact.syntax.text import to_text
from combexact.syntax.values import value_of
from combexact.theory.points import scope_at

CHAIN, UNIMODAL = "monotone-chain", "unimodal-chain"
EXAMPLE = "examples/claims/longer-chain.toml"
# Its algorithm 0 is no best one: the others do not make its error.
RIVALS = {
    "parameters": ["m", "D"],
    "algorithms": "D + 1",
    "blocks": {"common": "m", "own": "D + 1"},
    "error": {"common": True, "own": "j == a + 1"},
}


def comparing(relation, other, own=CHAIN, values=(), **keys):
    return cx.claim(relation, family=own, others={"U": {"family": other, **dict(values)}}, **keys)


def hypotheses(claim):
    return [*map(str, claim.parts[0].hypotheses)]


def test_the_other_family_shares_parameters_and_brings_its_hypotheses():
    assert hypotheses(comparing("Q <= Q_of(U)", UNIMODAL)) == ["m + 2*D <= L"]
    shorter = comparing("Q >= Q_of(U)", CHAIN, values={"D": "D - 1"})
    assert hypotheses(shorter) == ["D - 1 >= 0", "m + D - 1 <= L"]
    assert comparing("Q <= Q_of(U)", BROOM).parts[0].statement.indices == ("N",)


def test_an_optional_parameter_keeps_its_own_default_unless_it_is_named():
    def values(**keys):
        claim = comparing("Q <= Q_of(U)", UNIMODAL, UNIMODAL, {"D": "D + 1"}, **keys)
        return {name: to_text(x) for name, x in claim.parts[0].statement.others[0].values}

    assert values() == {"m": "m", "D": "D + 1"}
    assert values(given=["D2 >= 1"]) == {"m": "m", "D2": "D2", "D": "D + 1"}


def test_the_hypotheses_of_another_family_give_an_index_no_negative_values():
    assert cx.verify(comparing("Q <= Q_of(U)", CHAIN, values={"D": "D + d"}, each=["d"]), 5)


@given(st.integers(0, 2), st.integers(0, 2), st.integers(0, 2), st.integers(1, 6), st.data())
def test_its_quantities_are_those_of_its_own_law(m, D, N, l, data):
    method = data.draw(st.sampled_from(["pessimistic", "optimistic", "randomized"]))
    law = cx.law(cx.family(BROOM, L=7, m=D, D=m, N=N), train=l, method=method)
    relation = f"Q_of(U, 1/4) == {law.overfitting('1/4')} and CCV_of(U) == {law.ccv()}"
    claim = comparing(relation, BROOM, values={"m": "D", "D": "m"}, method=method)
    point, statement = {"L": 7, "l": l, "m": m, "D": D, "N": N}, claim.parts[0].statement
    assert cx.verify(claim, at=point)
    assert value_of(statement.formula, scope_at(statement, method, point, statement.names))


def test_one_name_for_two_families_mixes_up_nothing():
    families = (CHAIN, UNIMODAL, CHAIN)
    verdicts = [cx.verify(comparing("Q == Q_of(U)", x), 4).verdict for x in families]
    assert verdicts == ["holds", "refuted", "holds"]
    items = [{"claim": "Q == Q_of(U)", "others": {"U": x}} for x in families]
    verdict = cx.verify(cx.claim(items, family=CHAIN), 4)
    assert verdict.counterexample.part is verdict.claim.parts[1]


@pytest.mark.parametrize("name", ["C", "H", "n", "X", "A", "W", "span"])
def test_its_name_hides_ours(name):
    claim = cx.claim(f"Q >= Q_of({name})", family=CHAIN, others={name: UNIMODAL})
    assert cx.verify(claim, 3).counterexample.parameters["D"] == 1


def test_a_sum_captures_none_of_its_parameters():
    claim = comparing("Sum(CCV_of(U), (D, 0, 1)) == 2*CCV", CHAIN)
    assert cx.verify(claim, 4) and is_accepted(claim)


def test_a_path_is_relative_to_the_claim_and_latex_names_the_family(tmp_path, cli):
    (tmp_path / "one.toml").write_text('[family]\nalgorithms = 1\nerror = "i < 1"\n')
    (claim := tmp_path / "claim.toml").write_text(
        'family = "single"\ngiven = ["m == 1"]\nothers = { U = { family = "one.toml" } }\n'
        "claim = '$Q_\\varepsilon = Q_\\varepsilon(U)$'\n"
    )
    run = cli("verify", claim, "--max-size", 4, "--json")
    assert run.status == 0 and "one.toml" in json.loads(run.out)[0]["others"][0]["U"]


@pytest.mark.parametrize(
    ("relation", "others", "complaint"),
    [
        ("Q <= U", {"U": CHAIN}, "U is a family"),
        ("size(U) >= 1", {"U": CHAIN}, "U is a family"),
        ("Q <= Q_of(D)", {"D": CHAIN}, "others: D: that name already has a meaning"),
        ("Q <= Q_of(U)", {"U": {"D": "1"}}, "others: U: the key 'family' is missing"),
        ("Q <= Q_of(U)", {"U": "any-matrix"}, "is a collection"),
        ("Q <= Q_of(U)", {"U": "chain"}, "unknown family"),
        ("Q <= Q_of(U)", {"U": {"family": CHAIN, "L": "L + 1"}}, "unknown parameter 'L'"),
        ("Q <= Q_of(U)", {"U": {"family": CHAIN, "D": "E"}}, "unknown name 'E'"),
        ("Q <= Q_of(U)", {"U": {"family": CHAIN, "D": "eps"}}, "unknown name 'eps'"),
        ("Q <= Q_of(U)", {"U": {"family": CHAIN, "D": 1.5}}, "D must be text"),
        ("Q <= Q_of(U)", ["U"], "others must be a table"),
    ],
)
def test_bad_input_is_named(relation, others, complaint):
    with pytest.raises(InputError, match=complaint):
        cx.verify(cx.claim(relation, family=CHAIN, others=others), 2)


def test_a_family_with_no_algorithm_is_no_pass():
    empty = {"parameters": ["D"], "algorithms": "D", "error": "i < a"}
    assert "U has no algorithm" in cx.verify(comparing("Q_of(U) >= 0", empty), 3).reason


@pytest.fixture(scope="module")
def theorem():
    return cx.prove(EXAMPLE)


def test_the_example_is_proved_and_its_certificate_stands_alone(theorem):
    text = json.dumps(theorem.certificate)
    assert UNIMODAL not in text and cx.recheck(json.loads(text)).verdict == "proved"


def test_the_statement_introduces_the_families_and_has_their_hypotheses():
    text = cx.latex(EXAMPLE, L=8, train=4, m=1, D=2, eps="1/4")
    assert "Let $U$ be a unimodal chain" in text and "$m + 2D \\le L$" in text
    assert "Let $E$ be the same family, with $D + 1$ in the place of $D$" in text
    Q = cx.law(cx.family(UNIMODAL, L=8, m=1, D=2), train=4).overfitting("1/4")
    assert f"(U) = \\frac{{{Q.numerator}}}{{{Q.denominator}}}" in text


def is_accepted(claim, seconds=2):
    """By the kernel alone, with no look at any point."""
    with pytest.MonkeyPatch.context() as patch, suppress(Missing, Rejected):
        patch.setattr(proofs, "_fails", lambda instance, goal: False)
        reasons = proofs.find_reasons([part.statement for part in claim.parts], seconds)
        theorem = theorem_proofs.claim_table(claim)
        return bool(kernel.check(with_header(replace(reasons, theorem=theorem))))
    return False


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


SPAN = {"each": ["a"], "given": ["a <= D"]}


@pytest.mark.parametrize(
    "claim",
    [
        cx.claim("Q_of(a) == H(L, l, m + a, z(m + a))", family=CHAIN, **SPAN),
        slow(cx.claim("Q_of(span(0, a)) <= Q", family=CHAIN, **SPAN)),
        slow(comparing("R <= R_of(U)", BROOM)),
        slow(comparing("CCV <= CCV_of(U)", CHAIN, values={"m": "m + 1"})),
        slow(comparing("Q <= Q_of(U)", CHAIN, values={"D": "D + 1"}, method="randomized")),
        slow(comparing("Q <= Q_of(U)", "lattice", UNIMODAL, given=["p == 2"])),
        slow(comparing("Q == Q_of(U)", "pencil", UNIMODAL, {"p": 2})),
        slow(comparing("Q_of(span(0, D)) == Q_of(U)", CHAIN, UNIMODAL)),
        slow(
            comparing(
                "Q_of(span(a, D)) == Q_of(U)", CHAIN, values={"m": "m + a", "D": "D - a"}, **SPAN
            )
        ),
    ],
)
def test_a_true_comparison_is_proved(claim):
    assert theorem_proofs.found(claim, 10).unevaluated == ()


@pytest.mark.parametrize(
    "claim",
    [
        comparing("Q >= Q_of(U)", CHAIN, values={"D": "D + 1"}),
        cx.claim("Q_of(span(0, D + 1)) >= 0", family=CHAIN),
        slow(comparing("Q >= Q_of(U)", UNIMODAL)),
        slow(comparing("CCV < CCV_of(U)", UNIMODAL)),
        slow(comparing("Q <= Q_strict_of(U)", UNIMODAL)),
        slow(comparing("Q(1/3) <= Q_of(U, 1/2)", UNIMODAL)),
        slow(comparing("Q(1/m) <= Q_of(U, 1/m)", UNIMODAL)),
        slow(comparing("Q_pessimistic <= Q_of(U)", UNIMODAL, method="optimistic")),
        slow(comparing("Q <= Q_of(U)", CHAIN, values={"m": "m + 1"})),
        slow(comparing("Q == Q_of(U)", CHAIN, values={"m": "D", "D": "m"})),
        slow(comparing("Q <= Q_of(U)", "unit-neighborhood")),
        slow(comparing("Q <= Q_of(U)", RIVALS, "single", {"D": 1})),
        slow(cx.claim("CCV_of(2) <= CCV", family=CHAIN, given=["D >= 2"])),
        slow(cx.claim("CCV_of(span(1, D)) >= 0", family=CHAIN)),
        slow(cx.claim("CCV_of(D/2) >= 0", family=CHAIN)),
    ],
)
def test_a_false_or_undefined_comparison_is_accepted_by_no_route(claim):
    assert not cx.verify(claim, max_size=5)
    assert not is_accepted(claim, 0.2)


def with_claim(certificate, claim):
    """The proof of the first part, offered for another claim."""
    return {**copy.deepcopy(certificate), "theorem": theorem_proofs.claim_table(claim)}


def test_a_proof_serves_no_false_neighbor(theorem):
    assert kernel.check(with_claim(theorem.certificate, comparing("Q <= Q_of(U)", UNIMODAL)))
    for claim in (
        comparing("Q >= Q_of(U)", UNIMODAL),
        comparing("Q == Q_of(U)", UNIMODAL),
        comparing("R <= Q_of(U)", UNIMODAL),
        comparing("Q <= Q_of(U)", UNIMODAL, values={"D": "max(D - 1, 0)"}),
        comparing("Q <= Q_of(U)", UNIMODAL, values={"m": "2*m"}),
        comparing("Q <= Q_of(U)", "unit-neighborhood"),
    ):
        assert cx.verify(claim, 5).counterexample
        with pytest.raises(Rejected):
            kernel.check(with_claim(theorem.certificate, claim))


@pytest.mark.slow
def test_no_embedding_puts_two_branches_into_one():
    claim = comparing("Q <= Q_of(U)", UNIMODAL, values={"D": "2*D"})
    certificate = theorem_proofs.found(claim, 5).certificate
    false = comparing("Q_of(U) <= Q", UNIMODAL, values={"D": "floor(D/2)"})
    assert cx.verify(false, 5).counterexample
    images = ("a", "0", "a - floor(D/2)*[a > floor(D/2)]", "D")
    for places, image in product(([0], [0, 0], [0, 1], [0, -1], []), images):
        forged = with_claim(certificate, false)
        embedding = {"places": places, "image": [image], "best": ["0"]}
        forged["proofs"]["part 1, pessimistic"][0]["links"][0]["embedding"] = embedding
        with pytest.raises(Rejected):
            kernel.check(forged)


@pytest.mark.slow
def test_an_embedding_needs_the_best_algorithm():
    statement = cx.claim("CCV_of(2) <= CCV", family=CHAIN, given=["D >= 2"]).parts[0].statement
    instance = proofs.Instance(statement, "pessimistic")
    (subject,) = instance.subjects.values()
    laws = {
        "pessimistic": proofs.find_law(instance.setting, "pessimistic"),
        subject.key: proofs.find_law(subject.setting, "pessimistic"),
    }
    small, large = sides_of(instance, instance.relation, laws)
    # The algorithm 2 alone, with its own errors as marks.
    two = number(2)
    small = replace(small, parts=(Marked(two, two, ZERO),), common=large.common)
    with pytest.raises(Rejected, match="no best algorithm"):
        check_embedding(instance, small, large, Embedding((0,), (two,), (ZERO,)))


def test_the_brute_force_counts_the_other_family():
    statement = comparing("CCV == CCV_of(U)", UNIMODAL).parts[0].statement
    with pytest.raises(Disagreement):
        try_statement(statement, "pessimistic", {"L": 2, "l": 1, "m": 0, "D": 0})


def test_the_rules_on_sets_take_no_other_family():
    statement = comparing("Q_of(U) <= 1", UNIMODAL).parts[0].statement
    with pytest.raises(Rejected, match="one family"):
        goal_of(statement, ("pessimistic",), ())
    plain = cx.claim("Q <= 1", family=CHAIN).parts[0].statement
    world = World.of(plain, ("pessimistic",))
    assert applies(plain, world) and not applies(statement, world)


def test_a_certificate_names_no_file(theorem):
    forged = copy.deepcopy(theorem.certificate)
    forged["theorem"]["others"]["U"]["family"] = "examples/families/two-step-chain.toml"
    with pytest.raises(InputError, match="must be written out"):
        cx.recheck(forged)


def test_the_steps_and_the_derivation_tell_the_embedding(theorem):
    assert "holds a copy of the smaller" in " ".join(theorem.text().split())
    assert "holds a copy of the smaller" in " ".join(cx.derive(EXAMPLE).text().split())
