"""Counting modulo primes, so that kernels never meet a number that could overflow.

Once the primes' product exceeds a count, the Chinese remainder theorem gives the count exactly.
Products are as in Montgomery, "Modular multiplication without trial division".
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from gmpy2 import divexact, invert, is_prime, mpz
from numpy.typing import NDArray

from combexact.errors import TooLarge
from combexact.exact.counts import C
from combexact.exact.rational import Exact

Array: TypeAlias = NDArray[Any]

LANES = 16
PRIME_BITS = 31
# The kernels' product is Montgomery's, which divides by this number.
RADIX = 2**32
_CACHE_LINE = 64


def primes_beyond(bound: Exact, step: int = 2) -> list[int]:
    """The largest primes below 2^31 that are 1 modulo `step`, until their product exceeds `bound`.

    >>> primes_beyond(2**40)
    [2147483647, 2147483629]
    """
    primes, product = [], mpz(1)
    for p in filter(is_prime, range((2**PRIME_BITS - 2) // step * step + 1, 2, -step)):
        primes.append(p)
        product *= p
        if product > bound:
            return primes
    raise TooLarge("the counts are too large for the primes that the kernels can use")


def moduli(primes: Sequence[int]) -> Array:
    """The two vectors that the kernels' arithmetic needs, with the primes repeated to fill them."""
    rows = [primes, [-pow(p, -1, RADIX) % RADIX for p in primes]]
    return np.array([np.resize(row, LANES) for row in rows], np.uint32)


def vectors(count: int) -> Array:
    """Zeroed vectors of residues, none of which straddles two cache lines."""
    space = np.zeros((count + 1) * LANES, np.uint32)
    skip = -space.ctypes.data % _CACHE_LINE // space.itemsize
    return space[skip : skip + count * LANES].reshape(count, LANES)


def reconstruct(residues: Array, primes: Sequence[int]) -> Array:
    """The least natural numbers that are `residues[i]` modulo `primes[i]` for every i.

    >>> print(*reconstruct(np.array([[2, 0], [3, 1], [2, 1]]), [3, 5, 7]))
    23 36
    """

    def join(first: int, stop: int) -> tuple[Array, int]:
        if stop - first == 1:
            return residues[first].astype(np.int64), primes[first]
        # An even cut keeps primes in pairs, and a pair is joined within 64 bits.
        cut = first + 1 if stop - first == 2 else first + (stop - first + 2) // 4 * 2
        (x, m), (y, n) = join(first, cut), join(cut, stop)
        if stop - first == 2:
            return x + (y - x) * pow(m, -1, n) % n * m, m * n
        x, y, m, n = x.astype(object), y.astype(object), mpz(m), mpz(n)
        return x + (y - x) * invert(m, n) % n * m, m * n

    return join(0, len(primes))[0].astype(object)


def binomials(n: int, low: int, high: int) -> Array:
    """C(n, j) for j from `low` to `high`, as an array of exact integers.

    >>> print(*binomials(3, -1, 4))
    0 1 3 3 1 0
    """
    row, term = np.zeros(high - low + 1, object), C(n, max(low, 0))
    for j in range(max(low, 0), min(high, n) + 1):
        row[j - low] = term
        term = divexact(term * (n - j), j + 1)
    return row


def product_seconds(bits: float, other_bits: float) -> float:
    """About how long it takes to multiply and add two such entries of arrays of exact integers."""
    shorter, longer = sorted((bits / 64 + 1, other_bits / 64 + 1))
    return 1e-7 + 1e-9 * longer * min(shorter, 5 * float(shorter**0.5))
