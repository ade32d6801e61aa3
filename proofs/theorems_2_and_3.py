"""Theorems 2 and 3 of 2009: sums of such sets, which every matrix has."""

from _page import whole_theorem

whole_theorem(__doc__, "generating-sets-general")
