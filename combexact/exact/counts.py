"""Binomial coefficients and hypergeometric counts, extended by zero."""

import math

from gmpy2 import comb, divexact, mpq, mpz

from combexact import limits
from combexact.errors import TooLarge
from combexact.exact.rational import Exact, short

_SMALL = 64


def C(n: int, j: int) -> Exact:
    """The binomial coefficient, which is 0 unless 0 <= j <= n.

    >>> C(5, 2), C(-1, 1), C(2, 3)
    (10, 0, 0)
    """
    if not 0 <= j <= n:
        return 0
    if n < _SMALL:
        return math.comb(n, j)
    j = min(j, n - j)
    # C(n, j) is below both 2**n and (e*n/j)**j.
    if j and min(n, j * ((n // j).bit_length() + 2)) > limits.NUMBER_BITS:
        raise TooLarge(
            f"C({short(n)}, {short(j)}) exceeds the limit of {limits.NUMBER_BITS:,} bits"
        )
    return comb(n, j)


def tail_count(L: int, l: int, m: int, top: int) -> Exact:
    """How many l-subsets of L objects hold at most `top` of m marked ones."""
    low, high = max(0, l - (L - m)), min(m, l)
    if top < low or low > high:
        return 0
    if top >= high:
        return C(L, l)
    if high - top < top - low:
        return C(L, l) - tail_count(L, l, L - m, l - top - 1)
    term = total = mpz(C(m, low) * C(L - m, l - low))
    for s in range(low, top):
        term = divexact(term * ((m - s) * (l - s)), (s + 1) * (L - m - l + s + 1))
        total += term
    return total


def h(L: int, l: int, m: int, s: int) -> Exact:
    """The probability that l of L objects hold exactly s of m marked ones; 0 if C(L, l) is 0.

    >>> print(h(6, 3, 3, 1))
    9/20
    """
    splits = C(L, l)
    return mpq(C(m, s) * C(L - m, l - s), splits) if splits else 0


def H(L: int, l: int, m: int, z: Exact) -> Exact:
    """The sum of h(L, l, m, s) over s <= z.

    >>> print(H(6, 3, 3, 1), H(6, 3, 3, -1), H(2, 3, 0, 1))
    1/2 0 0
    """
    splits = C(L, l)
    return mpq(tail_count(L, l, m, math.floor(z)), splits) if splits else 0
