"""Theorem 2 of 2004: the local growth bound."""

from _page import whole_theorem

whole_theorem(__doc__, "local-growth-bound")
