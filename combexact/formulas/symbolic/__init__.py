"""Formulas as SymPy expressions that keep our conventions."""
