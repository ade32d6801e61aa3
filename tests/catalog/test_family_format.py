"""The language of families, against matrices written out from their descriptions."""

import json
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import combexact as cx
from combexact.catalog.claim_format import load_family
from combexact.catalog.families import family_names
from combexact.model.family import family_at
from combexact.model.layers import Box, Layers
from combexact.theory.family_format import FAMILY_KEYS, family_table, read_family
from combexact.theory.fields import Fields

BRANCHES = {
    "parameters": ["m", "D"],
    "algorithms": "2*D + 1",
    "names": ["a_{a} if a <= D", "a'_{a - D}"],
    "blocks": {"common": "m", "left": "D", "right": "D"},
    "error": {"common": True, "left": "j <= a <= D", "right": "j <= a - D"},
}
SIGNED = {
    "parameters": ["p", "D"],
    "vectors": {"w": ["p", "-D", "D"]},
    "define": {"norm": "Sum(abs(w(j)), (j, 1, p))"},
    "where": "norm <= D",
    "blocks": {"up": ["p", "D"], "others": "rest", "down": ["p", "D"]},
    "error": {"up": "j <= w(arm)", "down": "j <= -w(arm)"},
}
LISTED = {
    "parameters": ["A"],
    "vectors": {"u": [[-1, 0], [0, "A"]], "v": [2, 0, "j - 1"]},
    "blocks": {"one": 1, "chain": "A", "last": "A - 1"},
    "error": {"one": "u(1) < 0", "chain": "j <= u(2)", "last": "v(2) == 1"},
}


def errors(table, **values):
    return [set(x) for x in family_at(load_family(table), values).matrix().error_sets]


def test_blocks_stand_in_order_and_the_rest_is_free_of_errors():
    assert errors(BRANCHES, L=7, m=1, D=2) == [{0}, {0, 1}, {0, 1, 2}, {0, 3}, {0, 3, 4}]
    with pytest.raises(cx.InputError, match=r"needs m \+ 2\*D <= L"):
        errors(BRANCHES, L=4, m=1, D=2)
    with pytest.raises(cx.InputError, match="needs A - 1 >= 0"):
        errors(LISTED, L=4, A=0)


def test_signed_entries_and_where_give_a_diamond():
    def on_arm(arm, w):
        return {2 * arm + j + 5 * (w < 0) for j in range(abs(w))}

    points = [w for w in product(range(2, -3, -1), repeat=2) if abs(w[0]) + abs(w[1]) <= 2]
    expected = [on_arm(0, u) | on_arm(1, v) for u, v in sorted(points, key=sum)]
    assert errors(SIGNED, L=9, p=2, D=2) == expected


def test_without_layers_the_vectors_are_independent():
    expected = [x | y | z for x in ({0}, set()) for y in (set(), {1}, {1, 2}) for z in (set(), {3})]
    assert sorted(map(sorted, errors(LISTED, L=5, A=2))) == sorted(map(sorted, expected))


def test_a_family_names_its_algorithms():
    family = family_at(load_family(BRANCHES), {"L": 5, "m": 0, "D": 2})
    assert family.matrix().names == ("a0", "a1", "a2", "a'1", "a'2")
    assert cx.family("pair", L=2, m0=0, m1=0, m2=0).matrix().names == ("a1", "a2")


@settings(max_examples=100, derandomize=True)
@given(
    st.lists(
        st.lists(st.tuples(st.integers(-2, 1), st.integers(-1, 2)), max_size=3),
        min_size=1,
        max_size=2,
    )
)
def test_layers_list_and_index_every_vector_in_order(shapes):
    layers = Layers(
        range(-3, 4),
        tuple(Box(*map(tuple, zip(*s, strict=True))) if s else Box((), ()) for s in shapes),
    )
    each = [[*product(*(range(high, low - 1, -1) for low, high in shape))] for shape in shapes]
    expected = [
        (t, sum(vectors, ()))
        for t in range(-3, 4)
        for vectors in product(*([v for v in box if sum(v) == t] for box in each))
    ]
    assert list(layers) == expected
    assert [layers.algorithm(a) for a in range(layers.size)] == expected


@pytest.mark.parametrize("source", [*family_names(), BRANCHES, SIGNED, LISTED])
def test_a_table_reads_back_to_the_same_definition(source):
    definition = load_family(source)
    read = read_family(
        "family", Fields(json.loads(json.dumps(family_table(definition))), FAMILY_KEYS)
    )
    assert read == definition
    assert not read.laws
    assert read.name not in family_names()
