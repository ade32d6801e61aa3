"""The layout of a state's entry in 64 bits: a contestant, its demand and its ties."""

# Where the first two fields begin, and the largest value of either.
CONTESTANT = 48
DEMAND = 32
FIELD = 2**15 - 1
# The mask of the third.
TIES = 2**DEMAND - 1
