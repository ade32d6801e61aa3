"""A family's definition in words says what its matrix has."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import combexact as cx
from combexact.catalog.claim_format import load_family
from combexact.documents.blocks import Phrase
from combexact.formulas.evaluate import evaluate
from combexact.formulas.simplifying.tidy import hypotheses
from combexact.theory.points import columns_of
from combexact.theory.statement import at_least_zero
from combexact.wording.error_runs import error_runs
from combexact.wording.families import family_in_words

FOLDER = Path(__file__).parents[2] / "examples" / "families"
SPARSE = {
    "parameters": ["r", "D"],
    "given": ["r*D <= L"],
    "algorithms": "D + 1",
    "error": "i < r*a",
}
OWN = ["broom", "three-arms", "triple", "two-step-chain", "plateau-chain"]
SOURCES = [
    "unimodal-chain",
    "unit-neighborhood",
    "pair",
    SPARSE,
    *(FOLDER / f"{x}.toml" for x in OWN),
]


@pytest.mark.parametrize("source", SOURCES, ids=str)
def test_the_runs_are_the_columns(source):
    family = load_family(source)
    names = [*family.parameters, *family.defaults]
    runs = error_runs(
        family, hypotheses([*family.given, *map(at_least_zero, names)], ["L", *names]), {}
    )

    @given(st.fixed_dictionaries(dict.fromkeys(names, st.integers(0, 3))))
    def compare(values):
        point = {"L": 14, **values}
        told = [
            {i for ends in ranges for i in between(*ends, {**point, "a": a})}
            for low, high, ranges in runs
            for a in between(low, high, point)
        ]
        assert told == columns_of(family, point)

    compare()


def between(low, high, point):
    return range(int(evaluate(low, point)), int(evaluate(high, point)) + 1)


def test_a_chain_reads_as_an_author_would_write_it():
    assert Phrase(*family_in_words(load_family("monotone-chain"))) == (
        "The algorithm a_0 errs on m common objects, x_(L - m + 1), …, x_L. For 1 <= d <= D, "
        "the algorithm a_d errs on x_1, …, x_d and on the common objects. "
    )
    assert "block" not in cx.latex(FOLDER / "broom.toml")
