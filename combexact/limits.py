"""Sizes beyond which input is refused. docs/limits.md lists them for users."""

# The length of a formula, also after its abbreviations are written out.
FORMULA_CHARACTERS = 100_000
# Brackets, calls and operations inside one another.
FORMULA_DEPTH = 100
# A numerator or a denominator; about 15 million digits.
NUMBER_BITS = 50_000_000
# The terms of one sum or product.
SUM_TERMS = 10_000_000
# Operations on machine words in one evaluation, estimated from the sizes of the numbers.
FORMULA_WORK = 60_000_000_000
# The part of that work which may lie outside long sums, where none can be forecast.
UNFORECAST_WORK = 8_000_000_000
# The operations that make up one irrational value, and the bits of all the rationals in it.
IRRATIONAL_OPERATIONS = 100_000
IRRATIONAL_BITS = 1_000_000_000
# L in a model family.
FAMILY_OBJECTS = 10_000_000
# Algorithms that are written out one by one.
LISTED_ALGORITHMS = 1_000_000
# Objects times algorithms in an error matrix.
MATRIX_CELLS = 50_000_000
