"""Drawing random splits, for the `sample` engine: Bernoulli sampling, corrected to the right size.

Indices are as in Lemire, "Fast random integer generation in an interval".
"""

import numpy as np

from combexact.engines.kernels import kernel
from combexact.engines.kernels.instructions import count_ones
from combexact.engines.residues import Array


@kernel
def _random_word(state: Array) -> np.uint64:
    """Chris Doty-Humphrey's SFC64, so the words are those of `numpy.random.SFC64`."""
    a, b, c = state[0], state[1], state[2]
    word: np.uint64 = a + b + state[3]
    state[0], state[1] = b ^ b >> np.uint64(11), c + (c << np.uint64(3))
    state[2] = (c << np.uint64(24) | c >> np.uint64(40)) + word
    state[3] += np.uint64(1)
    return word


@kernel
def _random_below(state: Array, bound: int) -> int:
    """Exactly uniform, by Lemire's multiplication and rejection. The bound is below 2^31."""
    while True:
        product = np.int64(_random_word(state) >> np.uint64(32)) * bound
        if product & 0xFFFFFFFF >= bound or product & 0xFFFFFFFF >= 2**32 % bound:
            return int(product >> 32)


@kernel
def draw(
    state: Array,
    objects: int,
    l: int,
    digits: Array,
    columns: Array,
    handicaps: Array,
    shared: bool,
    outcomes: Array,
) -> None:
    """Fill `outcomes` with random splits' winners, each times l + 1, plus its train errors.

    Every object joins the smaller part independently, with the probability whose binary `digits`
    are given from the last. Random objects then join or leave until its size is right. No step
    tells objects apart, so all splits are equally likely. `columns` holds the errors in words of
    64 objects, and may omit the last words if they are zero.
    """
    part, size = np.empty((objects + 63) // 64, np.uint64), min(l, objects - l)
    one, flip = np.uint64(1), np.uint64(-(size < l))
    for number in range(len(outcomes)):
        members = 0
        for place in range(len(part)):
            word = np.uint64(0)
            for digit in digits:
                word = word | _random_word(state) if digit else word & _random_word(state)
            part[place] = word >> np.uint64(max(64 * (place + 1) - objects, 0))
            members += count_ones(part[place])
        while members != size:
            i = _random_below(state, objects)
            wrong = (part[i >> 6] >> np.uint64(i & 63) & one) ^ np.uint64(members < size)
            part[i >> 6] ^= wrong << np.uint64(i & 63)
            members += int(wrong != 0) if members < size else -int(wrong != 0)

        least, ties = 2**62, 0
        for a in range(len(columns)):
            errors = 0
            for place in range(columns.shape[1]):
                errors += count_ones(columns[a, place] & (part[place] ^ flip))
            if errors + handicaps[a] < least:
                least, ties, outcomes[number] = errors + handicaps[a], 1, a * (l + 1) + errors
            elif shared and errors == least:
                ties += 1
                if _random_below(state, ties) == 0:
                    outcomes[number] = a * (l + 1) + errors
