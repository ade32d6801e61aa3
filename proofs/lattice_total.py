"""The weights of a monotone lattice add up to 1 when D >= k or there is one arm."""

from _page import SIZES, Page, hypotheses, say, without_tails

import combexact as cx

lattice = cx.statement("lattice")
weights = without_tails(lattice.formula("B"))
page = Page(__doc__, [*SIZES, "p >= 1"])
say(
    """The layer d has C(p + d - 1, d) algorithms. One of them is chosen when its d extra errors
    are in the test set and, below the top layer, each of the p arms goes on with a train object."""
)

page.step(
    "Sort the splits by the number d of test objects that come before the p-th train object:",
    "Sum(C(p + d - 1, d)*C(L - p - d, l - p), (d, 0, k)) == C(L, l)",
    "p <= l",
    explain=True,
)
say(
    """That needs p <= l, which is clear for one arm. With D >= k, the arms fit only if p*k <= L,
    that is (p - 1)*(k - 1) <= l + 1 - p. So p <= l, or else k = D = 1 and p = L."""
)
page.step(
    """With each tail H set to 1, the catalog's formula for Q is that sum over C(L, l). For one
    arm it is the total of a monotone chain, and for p = L it has L equal terms:""",
    f"{weights} == 1",
    *hypotheses(lattice),
    "p <= l or (k == D == 1 and p == L)",
)
page.example("the total", str(weights), 1, L=12, l=9, p=3, D=4)
