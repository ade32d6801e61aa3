from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import combexact as cx


@given(st.integers(1, 7), st.data())
def test_the_graph_follows_the_definitions(objects, data):
    masks = data.draw(st.lists(st.integers(0, 2**objects - 1), min_size=1, max_size=80))
    matrix = cx.ErrorMatrix.from_masks(objects, masks)
    graph = cx.splitting_graph(matrix)
    sets = list(dict.fromkeys(matrix.error_sets))

    assert list(graph.matrix.error_sets) == sets
    assert tuple(sets[v] for v in graph.vertex_of) == matrix.error_sets
    pairs = product(enumerate(sets), repeat=2)
    assert list(graph.edges) == [(a, b) for (a, x), (b, y) in pairs if x < y and len(y - x) == 1]
    for a, own in enumerate(sets):
        assert a in graph.layers[len(own)]
        assert graph.upper_connectivity[a] == sum(own < x and len(x - own) == 1 for x in sets)
        assert graph.lower_connectivity[a] == sum(x < own and len(own - x) == 1 for x in sets)
        assert graph.inferiority[a] == len({i for x in sets if x <= own for i in own - x})
    assert sum(map(len, graph.layers.values())) == len(sets)


def test_a_grid_of_ten_thousand_algorithms_on_a_thousand_objects():
    depths = list(product(range(100), repeat=2))
    masks = [(2**i - 1) | (2**j - 1) << 400 | 1 << 999 for i, j in depths]
    graph = cx.splitting_graph(cx.ErrorMatrix.from_masks(1000, masks))
    assert graph.upper_connectivity == tuple((i < 99) + (j < 99) for i, j in depths)
    assert graph.lower_connectivity == tuple((i > 0) + (j > 0) for i, j in depths)
    assert graph.inferiority == tuple(i + j for i, j in depths)


def test_too_large_a_graph_is_refused(monkeypatch):
    monkeypatch.setattr("combexact.limits.GRAPH_WORK", 100)
    with pytest.raises(cx.TooLarge, match="8 different algorithms"):
        cx.splitting_graph(cx.ErrorMatrix.from_masks(3, range(8)))


def test_names_stay_text_in_html():
    graph = cx.splitting_graph(cx.ErrorMatrix([[0], [1]], names=["<b>"]))
    assert "&lt;b&gt;" in graph._repr_html_()
