"""Theorem 6: the choice probabilities of a unit neighborhood add up to 1."""

from _page import example, hypotheses, say, step

import combexact as cx

neighborhood = cx.statement("unit-neighborhood")
given = hypotheses(neighborhood)
say(__doc__)

step(
    """By Pascal's rule, P_d is the chance that the first d - 1 extra errors are in the train set,
    less the chance that the first d are:""",
    neighborhood.formula("P_d == (C(L - d + 1, k) - C(L - d, k))/C(L, k)"),
    [*given, "1 <= d <= D"],
)
step(
    "The sum telescopes, and what it leaves at d = D is P_0:",
    neighborhood.formula("P_0 + Sum(P_d, (d, 1, D)) == 1"),
    given,
)
example(neighborhood.formula("P_0 + Sum(P_d, (d, 1, D))"), 1, L=10, l=4, k=6, D=3)
