"""Exact numbers: rationals, binomials, hypergeometric counts and rigorous reals."""
