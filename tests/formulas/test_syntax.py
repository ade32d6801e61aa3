import pytest
from formula_trees import SYMBOLS, point, trees, value
from hypothesis import given

from combexact.formulas.evaluate import evaluate
from combexact.formulas.parse import parse
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    Name,
    Number,
    children,
    free_names,
    substitute,
    walk,
    with_children,
)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Sum(j*x, (j, 0, n))", {"x", "n"}),
        ("Sum(j, (j, 0, j))", {"j"}),
        ("C(n, P(d))", {"n", "P", "d"}),
        ("Sum(t(i), (t(j), j, D), (j, 1, p))", {"i", "D", "p"}),
        ("Sum(j, (t(j), 0, 1), (j, 1, 2))", {"j"}),
    ],
)
def test_free_names(text, names):
    assert free_names(parse(text)) == names


@pytest.mark.parametrize(
    ("text", "replacement", "expected"),
    [
        ("Sum(j*x, (j, 1, 3))", "j", 60),
        ("Sum(j*x + j1, (j, 1, 3))", "j", 360),
        ("Sum(Sum(j*x*j1, (j1, 1, 2)), (j, 1, 3))", "j + j1", 1980),
        ("Sum(x, (x, 1, x))", "j", 55),
        ("Sum(1, (t(j), j, x), (j, 1, 2))", "j", 90),
        ("Sum(t(1)*x, (t(j), 0, 2), (j, 1, 1))", "t(1)", 21),
    ],
)
def test_substitution_captures_nothing(text, replacement, expected):
    tree = substitute(parse(text), {"x": parse(replacement)})
    scope = {"j": 10, "j1": 100, "t": lambda _: 7}
    assert evaluate(tree, scope) == evaluate(parse(to_text(tree)), scope) == expected


def test_substitution_is_simultaneous():
    assert substitute(parse("x - y"), {"x": Name("y"), "y": Name("x")}) == parse("y - x")


@given(trees(depth=3, awkward=False))
def test_substituting_values_is_evaluating(tree):
    closed = substitute(tree, {name: Number(point(1)[name]) for name in SYMBOLS})
    assert not free_names(closed)
    assert value(parse(to_text(closed)), 2) == value(tree, 1)


@given(trees(depth=3))
def test_a_node_is_rebuilt_from_its_children(tree):
    assert all(with_children(node, children(node)) == node for node in walk(tree))
