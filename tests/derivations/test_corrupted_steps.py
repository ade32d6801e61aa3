"""A step that is false, or that cannot be checked, never gets into a derivation."""

from dataclasses import replace

import pytest

import combexact as cx
from combexact.derivations import checks, matrix, worked
from combexact.derivations.checks import StepFailed
from combexact.derivations.general import checked
from combexact.errors import Undecided
from combexact.narration.argument import argument_table, derivable, read_argument
from combexact.narration.theorems import proved_argument
from combexact.search.theorem_proofs import shipped
from combexact.syntax.tree import Add, Number
from combexact.theory.family import FamilyDefinition


def check_only(id, steps, max_size=5):
    steps = [{**x, "says": "Something."} for x in steps]
    table = {**argument_table(id), "step": steps, "max_size": max_size}
    return checked(read_argument(cx.statement(id), table))


def step(formula, **keys):
    return {"says": "Something.", "formula": formula, **keys}


@pytest.mark.parametrize(
    ("id", "right", "wrong"),
    [
        ("single-algorithm", "(s, 0, l)) == 1", "(s, 1, l)) == 1"),
        ("monotone-chain-long", "Sum(P_d, (d, 0, k))", "Sum(P_d, (d, 0, k - 1))"),
        ("generating-sets", "within(destroying_set(a), Xbar)", "1"),
        ("generating-sets-general", "coefficient(a, v)*J", "J"),
        ("ccv-sandwich", "Pr([r > eps])", "Pr([r >= eps])"),
        ("local-growth-bound", "<= Gamma(eps, sigma)", "<= Gamma(eps, 0)"),
        ("local-growth-bound", "Delta_local == Sum(local_distinct", "Delta_local == Sum(local"),
        ("local-growth-bound", "Pr(B(a)) <=", "Pr(B(a)) =="),
        ("vc-bound", "Delta == Sum(distinct(a)", "Delta == Sum(1"),
        ("gamma-monotone", "T(m, s) <= T(m, s + 1)", "T(m, s) >= T(m, s + 1)"),
        ("gamma-correct", "p(ceil(eps*k))", "p(floor(eps*k))"),
        ("local-vc-bound", "1.5*exp", "0.5*exp"),
        ("monotone-ccv-correct", "b(w, 0) == c(w)", "b(w, 1) == c(w)"),
        ("monotone-ccv-bound", "[t_i <= delta*L]", "[t_i < delta*L]"),
    ],
)
def test_a_corrupted_step_is_rejected(id, right, wrong):
    original = next(x for x in argument_table(id)["step"] if right in x.get("formula", ""))
    corrupted = {**original, "formula": original["formula"].replace(right, wrong)}
    with pytest.raises(StepFailed, match=f"step 1 of {id}: .* is false at L="):
        check_only(id, [corrupted])


@pytest.mark.parametrize("id", derivable())
def test_no_equation_survives_a_change_of_one_side(id):
    claim, table = cx.statement(id), {**argument_table(id), "max_size": 4}
    proof = shipped(claim) if isinstance(claim.parts[0].family, FamilyDefinition) else None
    argument = (
        proved_argument(proof, "pessimistic", table) if proof else read_argument(claim, table)
    )
    checker = checks.Checker(argument)
    for assertion in argument.assertions:
        tree = assertion.formula.tree
        if getattr(tree, "operators", ()) == ("==",):
            left, right = tree.operands
            tree = replace(tree, operands=(left, Add((right, Number(1)))))
            with pytest.raises(StepFailed):
                checker.check(replace(assertion, formula=replace(assertion.formula, tree=tree)))


def test_the_failure_names_the_split_and_the_threshold():
    wrong = step("[deviation(0, X) >= eps] == [deviation(0, X) >= eps]*[eps != 123/1000]")
    with pytest.raises(StepFailed, match=r"L=2, .*m=1, .*X=\{x_1\}, eps=123/1000"):
        check_only("single-algorithm", [wrong])


def test_no_argument_reaches_a_false_statement():
    table = {"step": [{"says": "So.", "statement": "Q"}], "max_size": 3}
    with pytest.raises(StepFailed, match="L=2, m0=0, m1=0, m2=1"):
        checked(read_argument(cx.statement("pair-as-printed"), table))


def test_what_is_true_only_for_small_sizes_is_not_proved():
    with pytest.raises(StepFailed, match="is false"):
        check_only("single-algorithm", [step("C(L, 7) == 0", prove=True)])


def test_what_the_prover_leaves_open_is_an_error():
    with pytest.raises(Undecided, match="could not be proved"):
        check_only(
            "single-algorithm",
            [step("Sum((-1)**j*C(L, j)*j**L, (j, 0, L)) == (-1)**L*factorial(L)", prove=True)],
            max_size=3,
        )


@pytest.mark.parametrize("prove", [False, True])
def test_a_step_without_a_case_is_an_error(prove):
    with pytest.raises(Undecided, match="no case meets"):
        check_only("single-algorithm", [step("s == 0", each="L < s <= l", prove=prove)])


def test_an_undefined_step_is_an_error():
    with pytest.raises(Undecided, match="could not be checked"):
        check_only("single-algorithm", [step("m/m == 1")])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (step("errors(0, Y) == 0"), "unknown name 'Y'"),
        (step("s == s", each="s >= 0"), "write a range"),
        ({"says": "So.", "statement": "CCV"}, "unknown left side"),
    ],
)
def test_a_malformed_step_is_an_error(keys, message):
    with pytest.raises(cx.InputError, match=message):
        check_only("single-algorithm", [keys])


def test_wrong_sets_of_a_matrix_are_rejected():
    sets = cx.generating_sets([[0, 1], [1, 0], [0, 1], [0, 0]], train=2)
    with pytest.raises(StepFailed, match="generating sets are wrong"):
        matrix.derive_from_sets(replace(sets, terms=sets.terms[::-1]), None)


def test_a_wrong_formula_for_a_matrix_is_rejected(monkeypatch):
    monkeypatch.setattr(matrix, "overfitting_formula", lambda sets: Number(0))
    with pytest.raises(StepFailed, match="Q = 0 is false"):
        cx.derive([[0, 1], [1, 0], [0, 1], [0, 0]], train=2)


@pytest.mark.parametrize("L", [6, 60])
def test_wrong_numbers_in_an_example_are_rejected(L, monkeypatch):
    cx.derive("single-algorithm")
    fill = worked.Filling.of

    def miscount(self, node):
        return Number(2) if getattr(node, "name", "") == "m" else fill(self, node)

    monkeypatch.setattr(worked.Filling, "of", miscount)
    with pytest.raises(StepFailed, match="in the example"):
        cx.derive("single-algorithm", train=L // 2, L=L, m=3, eps="1/100")
