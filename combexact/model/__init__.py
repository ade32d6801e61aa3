"""Error matrices, methods, families, ordered samples, and the law with its functionals."""
