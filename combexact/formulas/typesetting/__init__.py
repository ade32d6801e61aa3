"""Formulas as LaTeX, and the documents that hold them."""
