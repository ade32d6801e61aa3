"""Whole theorems, as users prove, store and recheck them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import combexact as cx
from combexact.kernel.theorems import theorem as whole_proofs
from combexact.search import theorem_proofs
from combexact.search.theorem_proofs import claim_table

ROOT = Path(__file__).parents[2]
CHAIN = ROOT / "examples" / "families" / "two-step-chain.toml"
SHIPPED = sorted(path.stem for path in theorem_proofs.SHIPPED.glob("*.json"))
OF_2009 = ["single-algorithm", "monotone-chain-long", "monotone-chain-short", "unimodal-chain"]
OF_2009 += ["unit-neighborhood", "pair"]
TWO_STEPS = "Q == Sum(W(2*d, 0, m + 2*d) - [d < D]*W(2*d + 2, 0, m + 2*d), (d, 0, {}))"


def test_the_shipped_certificates_are_of_the_catalog_as_it_stands():
    assert {*OF_2009} < {*SHIPPED}
    for id in SHIPPED:
        certificate = json.loads((theorem_proofs.SHIPPED / f"{id}.json").read_text())
        assert certificate["theorem"] == claim_table(cx.statement(id)), id
        assert cx.statement(id).expect == "holds"


@pytest.mark.slow
@pytest.mark.parametrize("id", SHIPPED)
def test_a_shipped_certificate_passes_and_is_found_again(id):
    assert cx.recheck(theorem_proofs.SHIPPED / f"{id}.json").verdict == "proved"
    assert theorem_proofs.found(cx.statement(id), 60).tree.then


@pytest.mark.slow
@pytest.mark.parametrize("p", [1, 2, 5])
@pytest.mark.parametrize("id", ["lattice", "randomized-pencil", "randomized-box"])
def test_a_statement_on_arms_is_proved_for_a_fixed_number(id, p):
    assert cx.prove(id, given=f"p == {p}", timeout=300).verdict == "proved"


@pytest.mark.parametrize(
    ("relation", "keys"),
    [
        (TWO_STEPS.format("D"), {"family": CHAIN}),
        ("CCV == m/L", {"family": "single", "method": ["first", "randomized"]}),
        ("R_strict == H(L, l, m, ceil(m - eps*k) - 1)", {"family": "single"}),
        ("P(0) == 1 - C(L - 2, l)/C(L, l)", {"family": CHAIN, "given": ["D >= 1"]}),
        ("Q_strict <= Q <= R <= 1", {"family": "single"}),
        ("Q == 1", {"family": "cube"}),
        *(
            pytest.param(relation, keys, marks=pytest.mark.slow)
            for relation, keys in [
                (
                    "P(1) == P(D + 1)",
                    {"family": "unimodal-chain", "method": "randomized", "given": ["D >= 1"]},
                ),
                ("Sum(P(a), (a, 0, algorithms - 1)) == 1", {"family": "monotone-chain"}),
                ("Q_optimistic <= Q", {"family": "monotone-chain"}),
                ("CCV >= m/L", {"family": "monotone-chain", "method": "optimistic"}),
                ("Q_optimistic == Q_first", {"family": "box", "given": ["p <= 2"]}),
            ]
        ),
    ],
)
def test_a_true_claim_is_proved_and_its_certificate_passes(relation, keys):
    theorem = cx.prove(cx.claim(relation, **keys))
    assert theorem.verdict == "proved", theorem.reason
    assert cx.recheck(json.loads(json.dumps(theorem.certificate))).verdict == "proved"


def test_an_optional_parameter_that_the_claim_names_varies():
    keys = {"family": "unimodal-chain", "method": "randomized", "given": ["D >= 1", "D2 >= 1"]}
    assert cx.prove(cx.claim("P(1) == P(D + 1)", **keys)).verdict == "refuted"


def test_a_false_claim_gets_the_counterexample_of_verify(cli):
    run = cli("prove", "pair-as-printed", "--json")
    assert run.status == 1
    found = json.loads(run.out)["counterexample"]
    assert found == cx.verify("pair-as-printed").counterexample.as_json()
    assert "Counterexample." in cli("prove", "pair-as-printed").out


def test_a_claim_that_first_fails_past_the_small_sizes_is_refuted():
    theorem = cx.prove(cx.claim(TWO_STEPS.format("min(D, 3)"), family=CHAIN))
    assert theorem.verdict == "refuted"
    assert theorem.counterexample.parameters["L"] >= 9


@pytest.mark.slow
def test_an_undecided_claim_names_the_missing_link():
    claim = cx.claim("P(0) == C(L - p, l - p)/C(L, l)", family="pencil")
    theorem = cx.prove(claim)
    assert theorem.exit_status == 3
    assert "law under the pessimistic method is missing" in theorem.reason
    assert "does not tell its algorithms apart" in theorem.reason


@pytest.mark.slow
def test_an_undecided_claim_shows_the_identity_that_remains():
    one = "Sum((-1)**(L - j)*C(L, j)*j**L, (j, 0, L))/factorial(L)"
    theorem = cx.prove(cx.claim(f"CCV == m/L*{one}", family="single"))
    assert theorem.verdict == "undecided"
    assert "the law is proved" in theorem.reason
    assert "j**L" in theorem.as_json()["remaining"]
    assert "It remains to show" in theorem.text()


def test_the_command_saves_a_proof_that_is_rechecked_without_the_search(cli, tmp_path):
    path = tmp_path / "proof.json"
    run = cli("prove", "box", "--certificate", path)
    assert run.status == 2 and "unknown statement" in run.err
    run = cli("prove", "monotone-chain-short", "--certificate", path, "--steps")
    assert run.status == 0
    assert "[mu(X) = a_D] = [{x_1, ..., x_D} ⊆ X̄]" in run.out
    code = (
        f"import sys, combexact as cx; assert cx.recheck({str(path)!r});"
        "assert not [x for x in sys.modules if '.search.' in x and x.endswith('.proofs')]"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def stored():
    return json.loads((theorem_proofs.SHIPPED / "monotone-chain-short.json").read_text())


def test_a_certificate_proves_only_its_own_claim():
    certificate = stored()
    certificate["theorem"]["method"] = ["optimistic"]
    assert "rejected" in cx.recheck(certificate).reason
    certificate = stored()
    certificate["theorem"]["family"]["error"]["chain"] = "j <= a + 1"
    assert cx.recheck(certificate).verdict == "undecided"


def test_a_checker_at_fault_is_caught_by_enumeration(monkeypatch):
    monkeypatch.setattr(whole_proofs, "_check_case", lambda *_: ())
    certificate = stored()
    for key in ("proofs", "witnesses"):
        certificate[key] = {x.replace("pessi", "opti"): y for x, y in certificate[key].items()}
    certificate["theorem"]["method"] = ["optimistic"]
    assert cx.recheck(certificate).verdict == "refuted"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x: x["theorem"].update(family="mine.toml"), "written out"),
        (lambda x: x["theorem"].update(preamble="paper.tex"), "unknown key 'preamble'"),
        (lambda x: x.update(theorem=[]), "must be an object"),
        (lambda x: x.update(version=1), "another version"),
        (lambda x: x.pop("laws"), "lacks the key 'laws'"),
        (lambda x: x["laws"][0].update(axiom=True), "unknown key 'axiom'"),
        (lambda x: x["laws"][0]["looks"][0].update(name="x + 1"), "not a name"),
        (lambda x: x["laws"][0]["parts"][0].update(step="1"), "must be a whole number"),
        (lambda x: x["laws"][0]["picks"][0].update(when="1"), "cannot stand under 'when'"),
    ],
)
def test_a_malformed_certificate_is_bad_input(change, message):
    change(certificate := stored())
    with pytest.raises(cx.InputError, match=message):
        cx.recheck(certificate)


@pytest.mark.proofs
def test_verify_sets_proved_apart_from_checked(cli):
    run = cli("verify", "single-algorithm", "growth-function-bound", "--max-size=4", "--json")
    assert [(x["verdict"], x["proved"]) for x in json.loads(run.out)] == [
        ("holds", True),
        ("holds", False),
    ]
    verdict = cx.verify(cx.claim("CCV == m/L", family="single"), max_size=4)
    assert verdict.proved and verdict.cases
    assert verdict.summary.startswith("proved for all parameters; also checked")
    assert "proved" not in cli("verify", "single-algorithm", "--max-size=4", "--no-proof").out


def test_a_family_is_derived_and_saved_with_its_certificate(cli, tmp_path):
    path = tmp_path / "theorem.toml"
    run = cli("derive", CHAIN, "--save", path)
    assert run.status == 0, run.err
    assert "Theorem." in run.out and run.out.endswith("Proved for all admissible parameters.\n")
    assert cx.verify(path, max_size=6).verdict == "holds"
    assert cx.recheck(path.with_suffix(".json")).verdict == "proved"
    assert cx.recheck(path.with_suffix(".json")).claim.parts == cx.statement(path).parts


@pytest.mark.slow
@pytest.mark.parametrize("method", ["pessimistic", "optimistic", "randomized"])
@pytest.mark.parametrize(
    "kind",
    ["valley", "alternating-steps", "better-neighbors", "chain-and-rival", "square", "ladder"],
)
def test_the_steps_of_any_kind_of_proof_hold_on_every_split(kind, method):
    from law_checks import KINDS

    # Deriving tries each step on every split of the small cases, and fails on a false one.
    steps = cx.derive(KINDS[kind], method=method).steps
    assert steps[-1].status == "proved"
    assert {step.status for step in steps} <= {"proved", "checked by enumeration"}


@pytest.mark.proofs
@pytest.mark.slow
def test_a_claim_about_subsets_is_checked_and_not_proved():
    claim = cx.claim("CCV == m/L", family="single", subsets=["B"], given=["size(B) >= 1"])
    verdict = cx.verify(claim, max_size=3)
    assert (verdict.verdict, verdict.proved) == ("holds", False)
