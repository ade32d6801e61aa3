from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import combexact as cx

CLEAN = 'title = "One"\nfamily = "single"\ngiven = ["m >= 1"]\nclaim = "CCV == m/L"\n'
OWN = '[family]\nparameters = ["m"]\nalgorithms = 1\nerror = "i < m"\n'
STORED = sorted((Path(__file__).parents[1] / "data/claims-format-1").glob("*.toml"))


def read(tmp_path, content):
    path = tmp_path / "mine.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return cx.statement(path)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace('["m >= 1"]', '"m ≥ 1"'),
        CLEAN.replace('"CCV == m/L"', '["CCV = m / L"]'),
        "# a comment\n\nformat = 1\n" + CLEAN.rstrip(),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, content):
    assert read(tmp_path, content).parts == read(tmp_path, CLEAN).parts


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("given", "gievn"), "unknown key 'gievn'; did you mean 'given'"),
        (CLEAN.replace("CCV", "ccv"), "unknown name 'ccv'; did you mean 'CCV'"),
        (CLEAN.replace("m/L", "D/L"), "unknown name 'D'"),
        (CLEAN.replace("m/L", "flor(m)"), "unknown function 'flor'; did you mean 'floor'"),
        (CLEAN.replace("m/L", "m(L - 1)"), r"write m\*\(...\) for a product"),
        (CLEAN.replace("m/L", "m/"), "column"),
        (CLEAN.replace(" == m/L", ""), "must be a relation"),
        (CLEAN.replace("single", "singel"), "did you mean 'single'"),
        (CLEAN.replace('"CCV == m/L"', "[]"), "no relation"),
        (CLEAN.replace('"CCV == m/L"', r'"CCV == $\frac{m}{L}$"'), "single quotes"),
        (CLEAN.replace('"CCV == m/L"', r'"CCV == $m/\ell$"'), "single quotes"),
        (CLEAN.replace('"One"', "“One”"), "straight quotes"),
        (CLEAN.replace("title =", "title\xa0="), r"title\\xa0="),
        (CLEAN + 'method = "random"', "did you mean 'randomized'"),
        (CLEAN + 'each = ["m"]', "already has a meaning"),
        (CLEAN + "eps = 0.05", "must be an interval"),
        (CLEAN + 'eps = "(1, 0)"', "is empty"),
        (CLEAN + 'expect = "true"', "unknown expected verdict"),
        (CLEAN + "format = 2", "reads claim format 1"),
        (CLEAN + "x = " + "[" * 10_000, "not valid TOML"),
        (OWN + 'claim = "CCV == m/L"', "move it above"),
        ('claim = "Q <= 1"\n' + OWN + 'given2 = "m > 0"', r"\[family\]: unknown key 'given2'"),
        ('claim = "Q <= 1"\n' + OWN.replace("i < m", "i < l"), "unknown name 'l'"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("", "'claim' is missing"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_faulty_file_is_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(cx.InputError, match=message):
        read(tmp_path, content)


def test_a_formula_is_never_executed(tmp_path):
    marker = tmp_path / "ran"
    with pytest.raises(cx.InputError):
        cx.claim(f"Q == open({str(marker)!r}, 'w')", family="single")
    assert not marker.exists()


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_stored_files_of_format_1_keep_their_verdicts(path):
    verdict = cx.verify(path, max_size=4)
    assert verdict.verdict == verdict.claim.expect


WORDS = [
    *("Q <= 1", "m", "d", "d < m", "L", "single", "any-matrix", "any-order", "numbers", "any"),
    *("any-points", "any-distribution", "randomized", "worst", "[0, 1]", "P(d) >= 0", "i < m"),
    *("W(1, 1, m) >= 0", "z", "s_d", "1/0", "terms(0) > 0", "a(1) == 1", "a", "holds", "$", ""),
]
KEYS = [
    *("claim", "given", "each", "family", "method", "eps", "max_size", "define", "expect"),
    *("format", "title", "parameters", "algorithms", "error", "layers", "vectors", "a", "z", "d"),
]
VALUES = st.recursive(
    st.sampled_from(WORDS) | st.integers(-1, 3) | st.booleans() | st.floats() | st.dates(),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3)
    ),
    max_leaves=5,
)
FAMILIES = st.sampled_from(["single", "any-matrix", "numbers"]) | st.builds(
    lambda changes: {"parameters": ["m"], "algorithms": 1, "error": "i < m", **changes},
    st.dictionaries(st.sampled_from(KEYS[-8:]), VALUES, max_size=2),
)


@settings(max_examples=400, suppress_health_check=list(HealthCheck))
@given(FAMILIES, st.dictionaries(st.sampled_from(KEYS[:11]), VALUES, max_size=2))
def test_any_table_gives_a_verdict_or_an_error_of_ours(family, changes):
    table = {"claim": "L > 0", "family": family, **changes}
    with suppress(cx.CombexactError):
        verdict = cx.verify(cx.claim(table.pop("claim"), **table), max_size=2)
        assert verdict.verdict != "holds" or verdict.cases > 0


def test_a_claim_reads_its_own_quantities_as_functions_in_latex():
    claim = cx.statement("monotone-chain-long")
    assert claim.formula("$P(d + 1)$").tree == claim.formula("P(d + 1)").tree
