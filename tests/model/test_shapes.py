from itertools import permutations

from definition import matrices_with_train_size
from hypothesis import given, settings
from hypothesis import strategies as st

import combexact as cx


def is_monotone(matrix, order):
    return all(
        matrix.distance(a, b) == 1 and matrix.errors[b] == matrix.errors[a] + 1
        for a, b in zip(order, order[1:], strict=False)  # noqa: RUF007
    )


@st.composite
def grown_matrices(draw):
    """Each column adds one error to an earlier one, so that the definitions often apply."""
    masks = [draw(st.integers(0, 3))]
    for _ in range(draw(st.integers(0, 4))):
        masks.append(draw(st.sampled_from(masks[-2:])) | 1 << draw(st.integers(1, 5)))
    return cx.ErrorMatrix.from_masks(6, draw(st.permutations(masks)))


@settings(max_examples=300)
@given(grown_matrices() | matrices_with_train_size(3, 4).map(lambda c: cx.ErrorMatrix(c[0])))
def test_the_definitions_agree_with_a_search_over_every_order(matrix):
    orders = list(permutations(range(matrix.algorithms)))
    assert cx.is_monotone_chain(matrix) == any(is_monotone(matrix, order) for order in orders)
    assert cx.is_unimodal_chain(matrix) == any(
        is_monotone(matrix, order[:cut]) and is_monotone(matrix, order[:1] + order[cut:])
        for order in orders
        for cut in range(2, len(order))
    )
    assert cx.is_unit_neighborhood(matrix) == any(
        len(set(matrix.masks)) == len(order)
        and all(is_monotone(matrix, (order[0], a)) for a in order[1:])
        for order in orders
    )
    assert cx.is_connected(matrix) == all(
        any(matrix.distance(a, b) == 1 for b in orders[0]) for a in orders[0]
    )


def test_a_chain_follows_the_order_of_its_columns():
    matrix = cx.ErrorMatrix([[1, 0, 0], [0, 0, 1]])
    assert cx.is_chain(matrix) and not cx.is_chain(matrix.columns([1, 0, 2]))


def test_branches_that_share_objects_are_no_model_family():
    sets = [set(), {1}, {1, 2}, {1, 2, 4}, {3}, {1, 3}, {1, 2, 3}]
    matrix = cx.ErrorMatrix([[i in errors for errors in sets] for i in range(6)])
    assert cx.is_unimodal_chain(matrix) and cx.recognize(matrix) is None
    assert cx.law(matrix, train=3).overfitting("2/3") == cx.rational("7/20")
    assert cx.statement("unimodal-chain").right_side().evaluate(
        L=6, l=3, m=0, eps="2/3"
    ) == cx.rational("2/5")
