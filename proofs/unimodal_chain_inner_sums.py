"""Theorem 5: the inner sums that give P_d and P'_d."""

from _page import example, hypotheses, say, step

import combexact as cx

chain = cx.statement("unimodal-chain")
given = [*hypotheses(chain), "1 <= d <= D"]
say(__doc__)
say(
    """A branch's run is the number of its first objects that are in the test set. The longer run
    wins, and the left one wins a tie. Runs of d and t fix d + t test objects and the two train
    objects that end them, which leaves C(L - d - t - 2, l - 2) splits."""
)

step(
    "The d-th algorithm on the left is chosen when the right run is at most d:",
    chain.formula("Sum(C(L - d - t - 2, l - 2), (t, 0, d))/C(L, l) == P_d"),
    [*given, "l >= 2"],
    explain=True,
)
step(
    "The d-th on the right needs the left run to be shorter than d:",
    chain.formula("Sum(C(L - d - t - 2, l - 2), (t, 0, d - 1))/C(L, l) == Pprime_d"),
    [*given, "l >= 2"],
)
say("One train object cannot end two runs, so l = 1 is a case of its own.")
step("There the hypotheses leave a single size:", "L == 2", [*given, "l == 1"])
for side, name in (("left", "P_d"), ("right", "Pprime_d")):
    step(
        f"One of the two splits chooses the {side} branch:",
        chain.formula(f"{name} == 1/2"),
        [*given, "l == 1"],
    )
example(chain.formula("P_d"), "83/792", L=12, l=7, d=2)
