"""The parts of `formulas.evaluate`.

`code` turns a tree into closures, which `run` feeds with names and holds to the limits. `folds`
paces long sums and products. A long sum of binomials and tails goes to `products`, which reads
their arguments as `columns` and steps from each term to the next in `stretches`.

Two quicker ways serve many points at a time, and leave to those parts whatever they find `Unfit`.
`arrays` takes a condition on many cells. `generated` writes Python functions over the operations of
`small`; `ramps` rewrites eps for it, and `steps` holds the step functions that it gives.
"""
