"""Theorem 7: the weights of a pair of algorithms add up to 1."""

from _page import Page, hypotheses

import combexact as cx

pair = cx.statement("pair")
page = Page(__doc__, hypotheses(pair), pair)
page.recall("w(s0, s1, s2)")

over_s2 = "Sum(w(s0, s1, s2), (s2, 0, m2))"
page.step(
    "Vandermonde's convolution returns the m2 objects to the pool of those with no error:",
    f"{over_s2} == C(m0, s0)*C(m1, s1)*C(L - m0 - m1, l - s0 - s1)/C(L, l)",
)
over_s1 = f"Sum({over_s2}, (s1, 0, m1))"
page.step(
    "Used again, it returns the m1 objects and leaves a hypergeometric probability:",
    f"{over_s1} == h(L, l, m0, s0)",
)
total = f"Sum({over_s1}, (s0, 0, m0))"
page.step("A third use gives", f"{total} == 1")
page.example("the total", total, 1, L=9, l=4, m0=1, m1=2, m2=3)
