"""The tree of a formula, its plain notation, and a plain evaluator."""
