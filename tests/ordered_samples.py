"""Small ordered samples, and monotone rules straight from the definition."""

from itertools import product

from hypothesis import strategies as st


@st.composite
def labelled_points(draw, fewest=1, most=7):
    """So few coordinates that equal points, also with different labels, are common."""
    size, features = draw(st.integers(fewest, most)), draw(st.integers(1, 3))
    point = st.tuples(*[st.integers(0, 2)] * features)
    points = draw(st.lists(point, min_size=size, max_size=size))
    return points, draw(st.lists(st.integers(0, 1), min_size=size, max_size=size))


def at_most(p, q):
    return all(a <= b for a, b in zip(p, q, strict=True))


def monotone_rules(points):
    pairs = [(i, j) for (i, p), (j, q) in product(enumerate(points), repeat=2) if at_most(p, q)]
    rules = product((0, 1), repeat=len(points))
    return [rule for rule in rules if all(rule[i] <= rule[j] for i, j in pairs)]


def errors(rule, labels, objects=None):
    return sum(rule[i] != labels[i] for i in (range(len(labels)) if objects is None else objects))
