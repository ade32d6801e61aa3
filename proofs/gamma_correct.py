"""Corollary 1: at sigma = 0, the maximum that defines Gamma is at the smallest m."""

from _page import SIZES, Page, rewritten, say

import combexact as cx
from combexact.formulas.syntax import Call

closed_form = cx.statement("gamma-correct").right_side("Gamma(eps, 0)")
page = Page(__doc__, [*SIZES, "0 <= m <= k"])


def at(errors):
    """The catalog's closed form with another number of errors in place of ceil(eps*k)."""
    value = cx.formula(errors).tree
    return rewritten(
        closed_form, lambda node: value if isinstance(node, Call) and node.name == "ceil" else node
    )


page.step(
    "With no train error allowed, the tail under the maximum has one term:",
    f"H(L, l, m, 0) == {at('m')}",
)
page.step(
    "Neighboring binomials are in a simple ratio:",
    "C(L - m - 1, l)*(L - m) == C(L - m, l)*(k - m)",
)
page.step(
    "So one more error takes away the share l/(L - m) of the term:",
    f"{at('m')} - {at('m + 1')} == l/(L - m)*({at('m')})",
)
say(
    f"""The right side is not negative, so the terms fall as m grows. Gamma is the first of them,
    {closed_form}."""
)
page.example("the term", str(at("m")), "1/6", L=10, l=4, m=3)
