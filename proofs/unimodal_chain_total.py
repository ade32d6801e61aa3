"""Theorem 5: the choice probabilities of a unimodal chain add up to 1."""

from _page import Page, hypotheses

import combexact as cx

chain = cx.statement("unimodal-chain")
page = Page(__doc__, hypotheses(chain), chain)
page.recall("P_0", "P_d", "Pprime_d")

page.step(
    """The numerators of P_d and P'_d begin with the same term. Over one branch it telescopes,
    and nothing is left at the far end because D >= k:""",
    "Sum(C(L - d - 1, l - 1), (d, 1, D)) == C(L - 1, l)",
)
page.step(
    "The subtracted terms interleave, so together they run down one column of Pascal's triangle:",
    "Sum(C(L - 2*d - 1, l - 1) + C(L - 2*d - 2, l - 1), (d, 1, D)) == C(L - 2, l)",
)
page.step(
    "Hence the two branches together have the probability",
    "Sum(P_d + Pprime_d, (d, 1, D)) == (2*C(L - 1, l) - C(L - 2, l))/C(L, l)",
)
page.step(
    "and Pascal's rule, used twice, shows that P_0 is the rest:",
    "P_0 + Sum(P_d + Pprime_d, (d, 1, D)) == 1",
)
page.example("the total", "P_0 + Sum(P_d + Pprime_d, (d, 1, D))", 1, L=12, l=7, D=5)
