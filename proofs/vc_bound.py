"""Equation (4): the Vapnik-Chervonenkis bound, for any matrix and any method."""

from _page import whole_theorem

whole_theorem(__doc__, "vc-bound")
