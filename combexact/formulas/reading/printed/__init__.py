"""Reading formulas as printed: LaTeX in the notation of the papers."""
