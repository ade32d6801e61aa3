"""Theorem 4, D < k: the choice probabilities of a short monotone chain add up to 1."""

from _page import example, hypotheses, say, step

import combexact as cx

chain = cx.statement("monotone-chain-short")
given = hypotheses(chain)
say(__doc__)

step(
    "Below the top of the chain, Pascal's rule writes P_d as a difference:",
    chain.formula("P_d == (C(L - d, l) - C(L - d - 1, l))/C(L, l)"),
    [*given, "0 <= d < D"],
)
step(
    "So the first D probabilities telescope:",
    chain.formula("Sum(P_d, (d, 0, D - 1)) == 1 - C(L - D, l)/C(L, l)"),
    given,
)
step(
    "What is missing from 1 is P_D, the chance that the whole chain is in the test set:",
    chain.formula("Sum(P_d, (d, 0, D - 1)) + P_D == 1"),
    given,
)
example(chain.formula("Sum(P_d, (d, 0, D - 1)) + P_D"), 1, L=10, l=4, D=3)
