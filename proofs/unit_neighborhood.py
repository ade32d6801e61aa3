"""Theorem 6: the choice probabilities of a unit neighborhood add up to 1."""

from _page import Page, hypotheses

import combexact as cx

neighborhood = cx.statement("unit-neighborhood")
page = Page(__doc__, hypotheses(neighborhood), neighborhood)
page.recall("P_0", "P_d")

page.step(
    """By Pascal's rule, P_d is the chance that the first d - 1 extra errors are in the train set,
    less the chance that the first d are:""",
    "P_d == (C(L - d + 1, k) - C(L - d, k))/C(L, k)",
    "1 <= d <= D",
)
page.step(
    "The sum telescopes, and what it leaves at d = D is P_0:",
    "P_0 + Sum(P_d, (d, 1, D)) == 1",
)
page.example("the total", "P_0 + Sum(P_d, (d, 1, D))", 1, L=10, l=4, k=6, D=3)
