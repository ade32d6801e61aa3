"""Monotone rules on a line: the wedges add up to the bound 2/(l + 1)."""

from _page import SIZES, example, say, step

import combexact as cx

line = cx.statement("monotone-ccv-linear")
say(__doc__)
say(
    """On a line, the objects of one class have wedges of 0, 1, 2, ... objects, counted from the
    border between the classes. An object with a wedge of w adds c(w)/L to the bound."""
)

step(
    "The terms c(w) run down a column of Pascal's triangle, so a class of k objects or more gives",
    line.formula("Sum(c(w), (w, 0, n - 1)) == L/(l + 1)"),
    [*SIZES, "n >= k"],
    explain=True,
)
step(
    "A smaller class falls short of that by a term that is not negative:",
    line.formula("Sum(c(w), (w, 0, n - 1)) == L/(l + 1) - C(L - n, l + 1)/C(L - 1, l)"),
    [*SIZES, "n >= 0"],
)
step(
    "So the two classes give at most",
    line.formula("2/L*Sum(c(w), (w, 0, k - 1)) == 2/(l + 1)"),
    SIZES,
)
example(line.formula("2/L*Sum(c(w), (w, 0, k - 1))"), "2/7", L=10, l=6)
