"""Ranges, drawn points and shrunk ones, against a visit to every point of a box."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import combexact as cx
from combexact.formulas.parse import parse
from combexact.sampling.ranges import Limits, Ranges
from combexact.sampling.sampler import Sampler, drawn
from combexact.sampling.shrinking import shrunk
from combexact.syntax.tree import Add, Compare, Name
from combexact.syntax.values import value_of

SIDES = st.sampled_from(["a", "b", "a + b", "a*b", "2*a - b", "abs(a - 3)", "floor(b/2)", "L", "4"])
LINKS = st.builds("{} {} {}".format, SIDES, st.sampled_from(["<", "<=", "==", "!=", ">="]), SIDES)
BOX = ["-7 <= a <= 9", "-2 <= b <= L"]


def solutions(conditions, least):
    points = ({"L": 6, "a": a, "b": b} for a, b in product(range(least, 10), repeat=2))
    return [(x["a"], x["b"]) for x in points if all(value_of(node, x) for node in conditions)]


@given(st.lists(LINKS, max_size=3), st.booleans())
def test_ranges_give_every_solution_once(links, is_signed):
    conditions, limits = [*map(parse, BOX + links)], Limits()
    found = Ranges("ab", conditions, {}, "ab" * is_signed).every({"L": 6}, limits)
    assert sorted((x["a"], x["b"]) for x in found) == solutions(conditions, -7 * is_signed)
    assert limits == Limits()


@given(st.lists(LINKS, max_size=3), st.integers(-20, 20))
def test_a_draw_finds_a_solution_if_there_is_one(links, aim):
    conditions = [*map(parse, BOX + links)]
    ranges, expected = Ranges("ab", conditions, {}, "ab"), solutions(conditions, -7)
    found = drawn(ranges, {"L": 6}, 6, lambda *_: aim, iter(range(1000)))
    assert (found["a"], found["b"]) in expected if expected else found is None


@pytest.mark.parametrize(
    "texts",
    [["n == 3*m + 1", "m >= 0"], ["0 < x < 1/2", "0 <= m <= n"], ["factorial(n) > 10**200"]],
)
def test_scattered_points_meet_narrow_or_distant_hypotheses(texts):
    conditions = [*map(parse, texts)]
    points = [*Sampler("mnx", conditions, "x").scattered(dict.fromkeys("mnx", 0), 100)]
    assert all(value_of(node, point) for node in conditions for point in points)
    assert len({point["n"] for point in points}) > 10


def test_a_sum_of_no_terms_is_zero_in_a_hypothesis():
    """The facts of a goal write the zero polynomial so."""
    at_most_zero = Compare((Name("a"), Add(())), ("<=",))
    assert [*Ranges("a", [at_most_zero], {}).every({"L": 3}, Limits())] == [{"a": 0}]


@given(st.integers(1, 10**6), st.integers(0, 10**6), st.sampled_from([1, -1]))
def test_shrinking_finds_where_a_failure_begins_in_few_tries(first, beyond, way):
    tried = []

    def fails(point):
        tried.append(point["n"])
        return way * (point["n"] - 5) >= first

    assert shrunk({"n": 5 + way * (first + beyond)}, {"n": 5}, fails) == {"n": 5 + way * first}
    assert len(set(tried)) == len(tried) < 150


def test_a_counterexample_on_an_equation_is_found_and_shrunk():
    found = cx.prove("C(L, l) <= 10**9", ["k == L - l", "l >= 0", "k >= 0"]).counterexample
    # C(32, 16) is 601,080,390, and C(33, 16) is 1,166,803,110.
    assert 33 <= found.parameters["L"] <= 36
