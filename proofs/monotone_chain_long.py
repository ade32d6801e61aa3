"""Theorem 4, D >= k: the choice probabilities of a long monotone chain add up to 1."""

from _page import Page, hypotheses

import combexact as cx

chain = cx.statement("monotone-chain-long")
page = Page(__doc__, hypotheses(chain), chain)
page.recall("P_d")

page.step(
    """By Pascal's rule, P_d is the chance that the first d objects of the chain are in the test
    set, less the chance that the first d + 1 are:""",
    "P_d == (C(L - d, l) - C(L - d - 1, l))/C(L, l)",
    "0 <= d <= D",
)
page.step(
    "So the sum telescopes. Its last term drops out, since k + 1 objects cannot all be tested:",
    "Sum(P_d, (d, 0, k)) == 1",
)
page.step(
    "For the same reason the algorithms after the k-th are never chosen:",
    "Sum(P_d, (d, 0, D)) == 1",
)
page.example("the total", "Sum(P_d, (d, 0, k))", 1, L=10, l=4)
