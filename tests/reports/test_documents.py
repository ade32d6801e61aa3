"""What we typeset compiles with no overfull line, and the generated pages are current."""

import re
from pathlib import Path

import pytest
from tex import assert_compiles, joined

import combexact as cx
from combexact.catalog.families import family_definition, family_names
from combexact.documents.tex.document import standalone
from combexact.reports.audit import audit_document
from combexact.reports.pages import PAGES

ROOT = Path(__file__).parents[2]
AWKWARD = r"50% of a_1 & #2] {\input x} ~^ $ε$ Воронцов " + "long" * 40


def awkward_claim(folder, relation):
    path = folder / ("a_b%" + "w" * 70 + ".toml")
    texts = "".join(f"{key} = '{AWKWARD}'\n" for key in ("title", "source", "place", "notes"))
    path.write_text(f'{texts}family = "single"\nclaim = "{relation}"', encoding="utf-8")
    return cx.statement(path)


@pytest.mark.parametrize("binomials", ["C", "binom"])
@pytest.mark.parametrize("form", ["theorem", "formula"])
@pytest.mark.slow
def test_every_statement_and_family_compiles(tmp_path, form, binomials):
    style = {"form": form, "binomials": binomials, "standalone": True}
    documents = [cx.latex(claim.id, **style) for claim in cx.statements()]
    for name in family_names():
        for law in family_definition(name).laws:
            for quantity in ("Q", "R_strict", "CCV"):
                documents.append(cx.latex(name, method=law.method, quantity=quantity, **style))
    assert_compiles(joined(documents), tmp_path)


@pytest.mark.slow
def test_values_and_tables_compile(tmp_path):
    sizes = {"m": 10, "r": 60, "p": 5, "D": 20, "m0": 9, "m1": 12, "m2": 15}
    common = {"L": 200, "train": 100, "eps": "0.05", "standalone": True}
    documents = [
        cx.latex(name, quantity="Q", **{p: sizes[p] for p in family.parameters}, **common)
        for name in family_names()
        for family in [family_definition(name)]
    ]
    documents += [
        cx.latex("unimodal-chain", **{**common, "L": 300, "train": 200}, m=20, D=100),
        cx.latex("pair-as-printed", m0=3, m1=4, m2=6, **common),
        cx.latex("uniform-vc-bound", Delta=1000, **common),
        cx.latex("monotone-chain", m=20, D=range(1, 70), **common),
        cx.latex("single", **{**common, "eps": [0.1, 0.2, 0.3, 0.4]}, m=[90, 100]),
        cx.latex("C(n, 3000)/3**n", n=6000, standalone=True),
        cx.latex("exp(-n/3)", n=range(5), standalone=True),
    ]
    assert_compiles(joined(documents), tmp_path)


def test_users_claims_compile(tmp_path):
    claims = [awkward_claim(tmp_path, "CCV == m/L"), awkward_claim(tmp_path, "CCV == 0")]
    documents = [cx.latex(claim, standalone=True) for claim in claims]
    documents += [cx.latex(claims[0], L=9, l=4, m=range(3), standalone=True)]
    documents += [cx.latex(ROOT / "examples/claims/own-family.toml", standalone=True)]
    assert_compiles(joined(documents), tmp_path)


@pytest.mark.slow
def test_the_audit_compiles(tmp_path):
    undecided = cx.statement(ROOT / "examples/claims/no-cases.toml")
    claims = [*cx.statements(), undecided, awkward_claim(tmp_path, "CCV == 0")]
    verdicts = cx.verify_all(claims, max_size=3)
    document = audit_document(verdicts)
    assert document.count(r"\section[]") == len(claims)
    assert document.count("Counterexample.") == sum(v.verdict == "refuted" for v in verdicts)
    assert "refuted, unexpectedly" in document and "no case meets the hypotheses" in document
    assert_compiles(document, tmp_path)


def test_the_check_sees_an_overfull_line(tmp_path):
    with pytest.raises(AssertionError, match="Overfull"):
        assert_compiles(standalone(rf"\[{'x+' * 90}x\]"), tmp_path)


@pytest.mark.parametrize("name", PAGES)
def test_the_generated_pages_are_current(name):
    written = (ROOT / "docs" / name).read_text(encoding="utf-8")
    assert written == PAGES[name](), "run: python -m combexact.reports.pages docs"


def test_the_index_has_every_public_name_with_its_words():
    page = PAGES["api.md"]()
    for name in {*cx.__all__} - {"plots"} | {f"plots.{name}" for name in cx.plots.__all__}:
        assert re.search(rf"^- `cx\.{name}(\(.*\))?`: \S", page, re.MULTILINE), name
    assert "  - `.overfitting(eps, strict=False)`: Q: the probability" in page
