"""Every command reads a source, and a claim's values, in the same way."""

import pytest

import combexact as cx
from combexact import limits
from combexact.catalog.resolving import kinds_of

EVERY = ("statement", "family", "matrix", "formula")
OWN = '[family]\nalgorithms = 1\nerror = "i < 1"\n'
FILES = {
    "claim.toml": 'family = "single"\nclaim = "CCV == m/L"',
    "claim.txt": 'family = "single"\nclaim = "CCV == m/L"',
    "family.toml": OWN,
    "both.toml": f'claim = "CCV == 1/L"\n{OWN}',
    "errors": "0,1\n1,0\n",
    "pair": "0,1\n1,0\n",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.mark.parametrize(
    ("source", "kinds"),
    [
        ("vc-bound", "statement"),
        ("pencil", "family"),
        ("pair", "statement family"),
        ("./pair", "matrix"),
        ("claim.toml", "statement"),
        ("claim.txt", "statement"),
        ("family.toml", "family"),
        ("both.toml", "statement family"),
        ("errors", "matrix"),
        ("missing.csv", "matrix"),
        ("a-beta", "formula"),
        ([[0, 1]], "matrix"),
        ({"algorithms": 1}, "family"),
    ],
)
def test_what_a_source_stands_for(source, kinds, folder):
    assert kinds_of(source, *EVERY) == kinds.split()


@pytest.mark.parametrize("command", ["latex", "derive", "prove", "verify"])
def test_a_misspelt_id_is_named(command, cli):
    assert "did you mean 'vc-bound'" in cli(command, "vc-bund").err


def test_a_matrix_may_be_longer_than_a_claim_file(folder, monkeypatch):
    monkeypatch.setattr(limits, "CLAIM_BYTES", 4)
    assert kinds_of("errors", *EVERY) == ["matrix"]


def test_an_optional_parameter_that_a_claim_does_not_name_keeps_its_default():
    point = {"L": 20, "l": 15, "m": 2, "D": 5}
    with pytest.raises(cx.InputError, match="needs D2 == D; got 3 != 5"):
        cx.verify("unimodal-chain", at={**point, "D2": 3})
    assert cx.verify("unimodal-chain", at={**point, "D2": 5})


@pytest.mark.parametrize(
    "check", [lambda x, at: cx.verify(x, at=at), lambda x, at: cx.latex(x, **at)]
)
def test_an_index_takes_the_values_of_its_range(check):
    claim = cx.claim("d*d >= CCV - 1", family="single", each="d", given="d >= -2", max_size=3)
    point = {"L": 4, "l": 2, "m": 1}
    assert check(claim, {**point, "d": -2})
    for d, hypothesis in ((-3, "d >= -2"), (5, "d <= L")):
        with pytest.raises(cx.InputError, match=f"needs {hypothesis}"):
            check(claim, {**point, "d": d})


def test_a_threshold_out_of_range_is_refused_though_some_relations_have_none():
    with pytest.raises(cx.InputError, match="needs 0 < eps < 1"):
        cx.verify("monotone-chain-short", at={"L": 9, "l": 3, "m": 2, "D": 2, "eps": 2})


def test_a_theorem_shows_the_range_that_is_checked():
    signed = cx.claim("d <= L", family="single", each="d", given="d >= -2", max_size=2)
    assert r"$d \in \mathbb{Z}$, $m \le L$, $d \ge -2$ and $d \le L$" in cx.latex(signed)
    parts = [{"claim": "d < 2*L", "given": "d < 2*L"}, "d <= L"]
    text = cx.latex(cx.claim(parts, family="single", each="d", max_size=2))
    assert r"d \in \{0, \dots, 2L - 1\}" in text and r"d \in \{0, \dots, L\}" in text
