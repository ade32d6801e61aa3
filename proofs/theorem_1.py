"""Theorem 1 of 2009: Q from generating and destroying sets."""

from _page import whole_theorem

whole_theorem(__doc__, "generating-sets")
