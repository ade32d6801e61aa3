"""The example matrices, and random ones for the engines' tests."""

from pathlib import Path

from hypothesis import strategies as st

import combexact as cx

FOLDER = Path(__file__).parents[1] / "examples" / "matrices"


def example(name):
    return cx.read_matrix(FOLDER / f"{name}.csv")


@st.composite
def any_rows(draw, objects):
    """Few kinds of rows, so that blocks, ties and equal columns are common."""
    width = draw(st.integers(1, 7))
    row = st.lists(st.integers(0, 1), min_size=width, max_size=width)
    kinds = [*draw(st.lists(row, min_size=1, max_size=objects)), [0] * width, [1] * width]
    return [draw(st.sampled_from(kinds)) for _ in range(objects)]


@st.composite
def chain_rows(draw, objects):
    """Each object flips anywhere or never, and the columns come in any order."""
    width = draw(st.integers(1, 9))
    columns = draw(st.permutations(range(width)))
    flips = [draw(st.tuples(st.booleans(), st.integers(0, width))) for _ in range(objects)]
    return [[int(errs != (a >= flip)) for a in columns] for errs, flip in flips]
