"""Every exact engine against the definition, and against each other beyond its reach."""

import json
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from random import Random

import pytest
from example_matrices import any_rows, chain_rows, example
from hypothesis import given, settings
from hypothesis import strategies as st

import combexact as cx
from combexact.engines.blocks import search
from combexact.errors import NotApplicable
from combexact.theory.methods import METHODS

VALUES = json.loads((Path(__file__).parents[1] / "data" / "values.json").read_text())
DETERMINISTIC = [method for method in METHODS if method != "randomized"]


def table(law):
    return [dict(law.outcomes_of(a)) for a in range(law.algorithms)]


def random_rows(objects, algorithms, rate=0.3):
    random = Random(objects * algorithms)
    return [[int(random.random() < rate) for _ in range(algorithms)] for _ in range(objects)]


@settings(max_examples=100)
@given(st.integers(2, 10), st.booleans(), st.data())
def test_every_exact_engine_equals_the_reference(objects, is_chain, data):
    rows = data.draw(chain_rows(objects) if is_chain else any_rows(objects))
    l = data.draw(st.integers(1, objects - 1))
    for method in METHODS:
        expected = table(cx.law(rows, l, method, "reference"))
        engines = ["auto", "enumerate", "blocks"] + ["chain"] * (
            is_chain and method in DETERMINISTIC
        )
        for engine in engines:
            assert table(cx.law(rows, l, method, engine)) == expected, (engine, method)
        with suppress(NotApplicable):
            assert table(cx.law(rows, l, method, "formula")) == expected, method


@pytest.mark.parametrize("case", VALUES, ids=lambda case: case["file"])
def test_auto_matches_the_known_values(case):
    law = cx.law(example(Path(case["file"]).stem), case["train"])
    assert law.overfitting(case["eps"]) == Fraction(case["overfitting"])
    assert law.ccv() == Fraction(case["ccv"])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("objects", "algorithms", "l"), [(70, 5, 2), (70, 5, 68), (130, 3, 1), (9, 70, 4), (16, 6, 7)]
)
def test_many_objects_and_many_algorithms(objects, algorithms, l, method):
    rows = random_rows(objects, algorithms)
    expected = cx.law(rows, l, method, "reference").counts
    assert cx.law(rows, l, method, "enumerate").counts == expected
    assert cx.law(rows, l, method, "blocks").counts == expected


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("objects", "algorithms", "l"), [(24, 18, 11), (90, 4, 4), (70, 4, 66)])
def test_blocks_equals_enumerate_beyond_the_reference(objects, algorithms, l, method):
    rows = random_rows(objects, algorithms, 0.15)
    assert cx.law(rows, l, method, "blocks").counts == cx.law(rows, l, method, "enumerate").counts


@pytest.mark.parametrize("method", ["pessimistic", "randomized"])
def test_searched_orders_change_no_count(method, monkeypatch):
    rows = random_rows(20, 7)
    monkeypatch.setattr(search, "_PLAIN_SECONDS", 0)
    assert cx.law(rows, 9, method, "blocks").counts == cx.law(rows, 9, method, "enumerate").counts


@pytest.mark.parametrize("method", DETERMINISTIC)
@pytest.mark.parametrize(("easy", "noisy", "l"), [(0, 0, 25), (0, 0, 47), (560, 30, 300)])
def test_chain_equals_blocks_over_many_primes(easy, noisy, l, method):
    random = Random(l)
    flips = [(random.random() < 0.4, random.randint(1, 11)) for _ in range(60)]
    flips += [(False, 12)] * easy + [(True, 12)] * noisy
    rows = [[int(errs != (a >= flip)) for a in range(12)] for errs, flip in flips]
    assert cx.law(rows, l, method, "chain").counts == cx.law(rows, l, method, "blocks").counts


@given(st.lists(st.integers(0, 3), min_size=1, max_size=9), st.data())
def test_pair_equals_the_reference(kinds, data):
    columns = [0, 1, *data.draw(st.lists(st.integers(0, 1), max_size=3))]
    rows = [[kind >> a & 1 for a in columns] for kind in [*kinds, data.draw(st.integers(1, 2))]]
    l = data.draw(st.integers(1, len(kinds)))
    for method in METHODS:
        assert cx.law(rows, l, method, "pair").counts == cx.law(rows, l, method, "reference").counts


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("l", [7, 60, 111])
def test_pair_equals_blocks_beyond_the_reference(l, method):
    rows = [[0, 0, 0]] * 50 + [[1, 1, 1]] * 20 + [[1, 0, 1]] * 35 + [[0, 1, 0]] * 15
    assert cx.law(rows, l, method, "pair").counts == cx.law(rows, l, method, "blocks").counts


def test_keys_beyond_16_bits():
    random = Random(0)
    matrix = cx.ErrorMatrix.from_masks(300, [random.getrandbits(300) for _ in range(500)])
    assert max(matrix.errors) * matrix.algorithms > 2**16
    expected = cx.law(matrix, 299, engine="reference").counts
    assert cx.law(matrix, 299, engine="enumerate").counts == expected


def test_a_large_matrix_of_a_family_matches_its_formula():
    family = cx.family("unimodal-chain", L=600, m=40, D=12)
    expected = cx.law(family, 250, engine="formula")
    for engine in "blocks", "chain":
        assert cx.law(family, 250, engine=engine).outcomes() == expected.outcomes()


def test_digits_is_exact_and_within_the_interval_of_an_estimate():
    matrix = example("digits-logreg30")
    law, estimated = cx.law(matrix, 500), cx.law(matrix, 500, engine="sample", samples=100_000)
    estimate = estimated.overfitting("1/50", confidence="99.99%")
    assert law.engine == "blocks"
    assert estimate.low < law.overfitting("1/50") < estimate.high
