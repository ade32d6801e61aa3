"""On average a train set holds the share l/L of an algorithm's m errors."""

from _page import example, say, step

import combexact as cx

given = ["0 <= m <= L", "1 <= l <= L"]
say(__doc__)

step(
    "The factor s goes into the binomials and leaves the law of a smaller sample:",
    "s*h(L, l, m, s) == m*l/L*h(L - 1, l - 1, m - 1, s - 1)",
    given,
)
step(
    "If there is an error at all, that law adds up to 1:",
    "Sum(h(L - 1, l - 1, m - 1, s - 1), (s, 0, m)) == 1",
    [*given, "m >= 1"],
)
step("So, and at m = 0 too,", "Sum(s*h(L, l, m, s), (s, 0, m)) == m*l/L", given)
example(cx.formula("Sum(s*h(L, l, m, s), (s, 0, m))"), "6/5", L=10, l=4, m=3)
