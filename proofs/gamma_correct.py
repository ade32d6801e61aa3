"""Corollary 1: at sigma = 0, the maximum that defines Gamma is at the smallest m."""

from _page import SIZES, example, rewritten, say, step

import combexact as cx
from combexact.formulas.syntax import Call

closed_form = cx.statement("gamma-correct").right_side("Gamma(eps, 0)")
given = [*SIZES, "0 <= m <= k"]
say(__doc__)


def at(errors):
    """The catalog's closed form with another number of errors in place of ceil(eps*k)."""
    value = cx.formula(errors).tree
    return rewritten(
        closed_form, lambda node: value if isinstance(node, Call) and node.name == "ceil" else node
    )


step(
    "With no train error allowed, the tail under the maximum has one term:",
    f"H(L, l, m, 0) == {at('m')}",
    given,
)
step(
    "Neighboring binomials are in a simple ratio:",
    "C(L - m - 1, l)*(L - m) == C(L - m, l)*(k - m)",
    given,
)
step(
    "So one more error takes away the share l/(L - m) of the term:",
    f"{at('m')} - {at('m + 1')} == l/(L - m)*{at('m')}",
    given,
)
say(f"The right side is not negative, so the terms fall as m grows, and Gamma is {closed_form}.")
example(at("m"), "1/6", L=10, l=4, m=3)
