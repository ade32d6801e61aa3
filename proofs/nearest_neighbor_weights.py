"""The weights of the compactness profile in the nearest-neighbor CCV add up to 1."""

from _page import SIZES, Page

import combexact as cx

rule = cx.statement("nearest-neighbor-ccv")
page = Page(__doc__, SIZES, rule)
page.recall("w_j")

page.step(
    """The weight w_j is the chance that a test object's j-th neighbor is its nearest in the train
    set: its first j - 1 neighbors are test objects, but not all of its first j.""",
    "w_j == (C(L - j, l) - C(L - 1 - j, l))/C(L - 1, l)",
    "1 <= j <= k",
)
page.step(
    "The sum telescopes, and ends at j = k because there are only k - 1 other test objects:",
    "Sum(w_j, (j, 1, k)) == 1",
)
page.example("the total", "Sum(w_j, (j, 1, k))", 1, L=10, l=4)
