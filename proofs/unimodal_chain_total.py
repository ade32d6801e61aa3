"""Theorem 5: the choice probabilities of a unimodal chain add up to 1."""

from _page import example, hypotheses, say, step

import combexact as cx

chain = cx.statement("unimodal-chain")
given = hypotheses(chain)
say(__doc__)

step(
    """The numerators of P_d and P'_d begin with the same term. Over one branch it telescopes,
    and nothing is left at the far end because D >= k:""",
    "Sum(C(L - d - 1, l - 1), (d, 1, D)) == C(L - 1, l)",
    given,
)
step(
    "The subtracted terms interleave, so together they run down one column of Pascal's triangle:",
    "Sum(C(L - 2*d - 1, l - 1) + C(L - 2*d - 2, l - 1), (d, 1, D)) == C(L - 2, l)",
    given,
)
step(
    "Hence the two branches together have the probability",
    chain.formula("Sum(P_d + Pprime_d, (d, 1, D)) == (2*C(L - 1, l) - C(L - 2, l))/C(L, l)"),
    given,
)
step(
    "and Pascal's rule, used twice, shows that P_0 is the rest:",
    chain.formula("P_0 + Sum(P_d + Pprime_d, (d, 1, D)) == 1"),
    given,
)
example(chain.formula("P_0 + Sum(P_d + Pprime_d, (d, 1, D))"), 1, L=12, l=7, D=5)
