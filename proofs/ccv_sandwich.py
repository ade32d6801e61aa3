"""Theorem 1 of 2004: cross-validation between two tail bounds."""

from _page import whole_theorem

whole_theorem(__doc__, "ccv-sandwich")
