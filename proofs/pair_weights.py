"""Theorem 7: the weights of a pair of algorithms add up to 1."""

from _page import example, hypotheses, say, step

import combexact as cx

pair = cx.statement("pair")
given = hypotheses(pair)
say(__doc__)

over_s2 = "Sum(w(s0, s1, s2), (s2, 0, m2))"
step(
    "Vandermonde's convolution returns the m2 objects to the pool of those with no error:",
    pair.formula(f"{over_s2} == C(m0, s0)*C(m1, s1)*C(L - m0 - m1, l - s0 - s1)/C(L, l)"),
    given,
)
over_s1 = f"Sum({over_s2}, (s1, 0, m1))"
step(
    "Used again, it returns the m1 objects and leaves a hypergeometric probability:",
    pair.formula(f"{over_s1} == h(L, l, m0, s0)"),
    given,
)
total = f"Sum({over_s1}, (s0, 0, m0))"
step("A third use gives", pair.formula(f"{total} == 1"), given)
example(pair.formula(total), 1, L=9, l=4, m0=1, m1=2, m2=3)
