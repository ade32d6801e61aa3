"""The hypergeometric probabilities add up to 1."""

from _page import Page

page = Page(__doc__, ["0 <= m <= L", "0 <= l <= L"])

page.step(
    "Counting the train sets by how many of the m errors they hold is Vandermonde's convolution:",
    "Sum(C(m, s)*C(L - m, l - s), (s, 0, m)) == C(L, l)",
    explain=True,
)
page.step("Divide by the number of train sets:", "Sum(h(L, l, m, s), (s, 0, m)) == 1")
page.step("So the tail reaches 1 once it admits every error:", "H(L, l, m, t) == 1", "t >= m")
page.example("the total", "Sum(h(L, l, m, s), (s, 0, m))", 1, L=128, l=64, m=51)
