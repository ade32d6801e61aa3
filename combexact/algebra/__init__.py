"""Polynomials, linear forms, projection, and what hypotheses imply."""
