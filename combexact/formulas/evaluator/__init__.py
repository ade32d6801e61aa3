"""The parts of `formulas.evaluate`.

`code` turns a tree into closures, which `run` feeds with names and holds to the limits. `folds`
paces long sums and products. A long sum of binomials and tails goes to `products`, which reads
their arguments as `columns` and steps from each term to the next in `stretches`.
"""
