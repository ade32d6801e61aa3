"""Theorem 3 of 2004 and its Corollary 3: cross-validation of monotone rules."""

from _page import whole_theorem

whole_theorem(__doc__, "monotone-ccv-bound", "monotone-ccv-correct")
