"""Theorem 5: the inner sums that give P_d and P'_d."""

from _page import Page, hypotheses, say

import combexact as cx

chain = cx.statement("unimodal-chain")
page = Page(__doc__, [*hypotheses(chain), "1 <= d <= D"], chain)
page.recall("P_d", "Pprime_d")
say(
    """A branch's run is the number of its first objects that are in the test set. The longer run
    wins, and the left one wins a tie. Runs of d and t fix d + t test objects and the two train
    objects that end them, which leaves C(L - d - t - 2, l - 2) splits."""
)

page.step(
    "By Pascal's rule that count is a difference, so its sums over t telescope:",
    "C(L - d - t - 2, l - 2) == C(L - d - t - 1, l - 1) - C(L - d - t - 2, l - 1)",
    "l >= 2",
)
page.step(
    "The d-th algorithm on the left is chosen when the right run is at most d:",
    "Sum(C(L - d - t - 2, l - 2), (t, 0, d))/C(L, l) == P_d",
    "l >= 2",
)
page.step(
    "The d-th on the right needs the left run to be shorter than d:",
    "Sum(C(L - d - t - 2, l - 2), (t, 0, d - 1))/C(L, l) == Pprime_d",
    "l >= 2",
)
say("One train object cannot end two runs, so l = 1 is a case of its own.")
page.step("There the hypotheses leave a single size:", "L == 2", "l == 1")
for side, name in (("left", "P_d"), ("right", "Pprime_d")):
    page.step(
        f"One of the two splits chooses the {side} branch:",
        f"{name} == 1/2",
        "l == 1",
    )
page.example("the left probability", "P_d", "83/792", L=12, l=7, d=2)
