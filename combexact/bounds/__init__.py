"""Bounds on a given matrix or sample, from the catalog's formulas."""
