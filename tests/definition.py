"""The theory's definitions in plain Fractions, sharing no code with the package."""

from fractions import Fraction
from itertools import combinations
from math import comb

from hypothesis import strategies as st


def chosen(rows, train, method):
    """The algorithms that the method picks with equal probability."""
    columns = range(len(rows[0]))
    s = [sum(rows[i][a] for i in train) for a in columns]
    n = [sum(row[a] for row in rows) for a in columns]
    l, k = len(train), len(rows) - len(train)
    if method == "randomized":
        return [a for a in columns if s[a] == min(s)]
    keys = {
        "pessimistic": lambda a: (s[a], -n[a], a),
        "optimistic": lambda a: (s[a], n[a], a),
        "first": lambda a: (s[a], a),
        "max-deviation": lambda a: (Fraction(s[a], l) - Fraction(n[a] - s[a], k), a),
    }
    return [min(columns, key=keys[method])]


def events(rows, l, method):
    """(probability, algorithm, train error rate, test error rate) for each split and choice."""
    L = len(rows)
    for train in combinations(range(L), l):
        picked = chosen(rows, train, method)
        for a in picked:
            s = sum(rows[i][a] for i in train)
            t = sum(rows[i][a] for i in range(L) if i not in train)
            yield Fraction(1, comb(L, l) * len(picked)), a, Fraction(s, l), Fraction(t, L - l)


@st.composite
def matrices_with_train_size(draw, most_objects=7, most_algorithms=5):
    L, D = draw(st.integers(2, most_objects)), draw(st.integers(1, most_algorithms))
    row = st.lists(st.integers(0, 1), min_size=D, max_size=D)
    return draw(st.lists(row, min_size=L, max_size=L)), draw(st.integers(1, L - 1))
