"""Sizes beyond which input is refused. docs/limits.md lists them for users."""

from combexact.errors import TooLarge

# The length of a formula, also after its abbreviations are written out.
FORMULA_CHARACTERS = 100_000
# Brackets, calls and operations inside one another.
FORMULA_DEPTH = 100
# The tokens that the macros in one formula may produce.
MACRO_TOKENS = 100_000
# Macros that are written with one another.
MACRO_DEPTH = 50
# A preamble together with the files that it loads.
PREAMBLE_BYTES = 5_000_000
PREAMBLE_FILES = 100
PREAMBLE_STEPS = 2_000_000
# A claim file or a family file.
CLAIM_BYTES = 5_000_000
# A file that holds a certificate.
CERTIFICATE_BYTES = 50_000_000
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
# The cells of a family's matrix, if its condition must be evaluated cell by cell.
FAMILY_CELLS = 5_000_000
# The most that one of a family's vectors can add up to.
VECTOR_TOTAL = 100_000
# The size of an input file, and of an .xlsx file when unpacked.
FILE_BYTES = 400_000_000
# The rows, or the columns, of an input file.
FILE_SIDE = 2_000_000
# The objects of an ordered sample, whose order takes two bits for each pair.
ORDERED_OBJECTS = 20_000
# The pairs of neighbors in an order, for a minimum cut.
COVERING_PAIRS = 5_000_000
# Different rows times the square of different columns, for the splitting graph.
GRAPH_WORK = 5 * 10**12
# L in the VC bound and the combinatorial factor.
WORST_CASE_OBJECTS = 30_000
# The steps of the search for generating sets.
GENERATING_TERMS = 1_000_000
# The splits on which given generating sets are checked.
CHECKED_SPLITS = 5_000_000
# The largest L that verify enumerates.
ENUMERATED_OBJECTS = 30
# The largest L for a claim about numbers alone.
NUMBERS_MAX_SIZE = 1_000
# The values of a claim's parameters at one L.
PARAMETER_COMBINATIONS = 10**9
# The objects of a matrix whose formula is derived.
DERIVED_OBJECTS = 200
# The algorithms of a matrix whose formula is derived.
DERIVED_ALGORITHMS = 100
# The pairs of sets in a derived formula.
DERIVED_TERMS = 1_000
# The splits that a derivation visits to find or check sets.
SEARCHED_SPLITS = 200_000
# The cells of the matrix of a worked example.
EXAMPLE_CELLS = 250_000
# The cases of one sweep or table.
LONGEST_SWEEP = 10_000


def check(what: object, size: int, limit: int, units: str, advice: str = "") -> None:
    """Refuse a size beyond its limit, as in "a sweep exceeds the limit of 10,000 cases"."""
    if size > limit:
        cause = f"{what} exceeds the limit of {limit:,} {units}"
        raise TooLarge(f"{cause}; {advice}" if advice else cause)
