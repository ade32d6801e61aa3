import json
import shutil
import subprocess

import pytest
from identities import BY_NAME, outcome

import combexact as cx

ROW = "Sum(C(n, j), (j, 0, n)) == 2**n"


def test_a_proof_is_saved_and_rechecked(cli, tmp_path):
    path = tmp_path / "proof.json"
    run = cli("prove", ROW, "--given", "n >= 0", "--certificate", path, "--json")
    assert (run.status, run.err) == (0, "")
    assert json.loads(run.out).items() >= {"verdict": "proved", "counterexample": None}.items()
    run = cli("recheck", path, "--steps")
    assert run.status == 0
    assert all(words in run.out for words in ("proved", ROW, "n >= 0", "induction on n"))

    path.write_text(path.read_text().replace("== 2**n", "== 3**n"))
    run = cli("recheck", path, "--json")
    assert (run.status, json.loads(run.out)["verdict"]) == (3, "undecided")


def test_a_refutation_exits_1_and_leaves_an_earlier_certificate(cli, tmp_path):
    path = tmp_path / "proof.json"
    path.write_text("earlier")
    run = cli("prove", ROW, "--json", "--certificate", path)
    assert run.status == 1
    expected = {"parameters": {"n": -1}, "left": "0", "right": "1/2"}
    assert json.loads(run.out)["counterexample"] == expected
    assert path.read_text() == "earlier"
    assert "not written" in run.err


def test_a_point_with_no_value_exits_3(cli):
    run = cli("prove", "-x/x == -1", "--real", "x", "--json")
    assert (run.status, json.loads(run.out)["undefined_at"]) == (3, {"x": 0})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["prove", "n + 1"], "left == right"),
        (["prove", "n == n +"], "ends too soon"),
        (["prove", "n == n", "--given", "n"], "a condition is a comparison"),
        (["prove", "n == n", "--real", "x"], "not a free name"),
        (["prove", "factorail(n) == 1"], "did you mean 'factorial'"),
        (["prove", "n == n", "--timeout", "0"], "positive number"),
        (["prove", "n == n", "--givn", "n > 0"], "--givn"),
        (["recheck", "missing.json"], "cannot read"),
    ],
)
def test_bad_input_exits_2(cli, arguments, message):
    run = cli(*arguments)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_a_claim_that_takes_too_long_is_undecided():
    identity = BY_NAME["double-convolution"]
    result = cx.prove(identity["claim"], identity["given"], timeout=0.2)
    assert result.verdict == "undecided"
    assert "out of time" in result.reason


def test_the_text_gives_the_recurrence_and_the_base_case():
    text = outcome("row-squares").text()
    assert "n*F(n) - 2*(2*n - 1)*F(n - 1) == 0" in text
    assert "G(j) == -((3*n - 2*j)*C(n - 1, j - 1)**2)" in text
    assert "Base case n == 0" in text


def test_html_escapes_the_claim_and_holds_the_proof():
    html = outcome("wedge-total")._repr_html_()
    assert r"\ell &lt; L" in html
    assert "<details>" in html
    assert "<details>" not in outcome("empty-range")._repr_html_()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(tmp_path):
    names = ["unimodal-total", "dixon", "binomial-theorem", "touchard", "row-cut-at-200"]
    body = "\n\n".join(outcome(name).latex() for name in names)
    document = (
        rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}{body}\end{{document}}"
    )
    (tmp_path / "proofs.tex").write_text(document)
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "proofs.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout


def test_a_formula_that_opens_the_reason_keeps_its_case():
    assert "\nexp(n) is not built from" in cx.prove("exp(n) > 0").text()
