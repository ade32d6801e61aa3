"""Theorem 4, D < k: the choice probabilities of a short monotone chain add up to 1."""

from _page import Page, hypotheses

import combexact as cx

chain = cx.statement("monotone-chain-short")
page = Page(__doc__, hypotheses(chain), chain)
page.recall("P_d", "P_D")

page.step(
    "Below the top of the chain, Pascal's rule writes P_d as a difference:",
    "P_d == (C(L - d, l) - C(L - d - 1, l))/C(L, l)",
    "0 <= d < D",
)
page.step(
    "So the first D probabilities telescope:",
    "Sum(P_d, (d, 0, D - 1)) == 1 - C(L - D, l)/C(L, l)",
)
page.step(
    "What is missing from 1 is P_D, the chance that the whole chain is in the test set:",
    "P_D + Sum(P_d, (d, 0, D - 1)) == 1",
)
page.example("the total", "Sum(P_d, (d, 0, D - 1)) + P_D", 1, L=10, l=4, D=3)
