"""On average a train set holds the share l/L of an algorithm's m errors."""

from _page import Page

page = Page(__doc__, ["0 <= m <= L", "1 <= l <= L"])

page.step(
    "The factor s goes into the binomials and leaves the law of a smaller sample:",
    "s*h(L, l, m, s) == m*l/L*h(L - 1, l - 1, m - 1, s - 1)",
)
page.step(
    "If there is an error at all, that law adds up to 1:",
    "Sum(h(L - 1, l - 1, m - 1, s - 1), (s, 0, m)) == 1",
    "m >= 1",
)
page.step("So, and at m = 0 too,", "Sum(s*h(L, l, m, s), (s, 0, m)) == m*l/L")
page.example("the mean", "Sum(s*h(L, l, m, s), (s, 0, m))", "6/5", L=10, l=4, m=3)
