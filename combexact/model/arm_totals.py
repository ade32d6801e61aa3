"""The joint weights of totals over independent arms, by Kronecker substitution.

An arm is a polynomial in the totals. Packed into integers, the polynomials multiply at once.
"""

from collections import Counter
from collections.abc import Iterator
from math import gcd, lcm, prod
from typing import NamedTuple

from gmpy2 import mpq, mpz, pack, unpack

from combexact import limits
from combexact.budget import timed
from combexact.errors import TooLarge
from combexact.exact.rational import Exact

Totals = tuple[int, ...]
# For each choice on an arm, what it gives to the totals, and its weight, which is not negative.
Arm = tuple[tuple[Totals, Exact], ...]


class _Digit(NamedTuple):
    """A total takes `size` values, `unit` apart from `start` on."""

    start: int
    unit: int
    size: int


def added(arms: Counter[Arm], width: int) -> dict[Totals, Exact]:
    """The weight of each value of the `width` totals. Each arm is there so many times.

    >>> coin = ((0,), 1), ((3,), 1)
    >>> {totals: int(weight) for totals, weight in added(Counter({coin: 2}), 1).items()}
    {(0,): 1, (3,): 2, (6,): 1}
    """
    if not all(arms):
        return {}
    digits = [_digit(arms, n) for n in range(width)]
    strides = [prod(x.size for x in digits[:n]) for n in range(width + 1)]
    scales = {arm: lcm(*(int(weight.denominator) for _, weight in arm)) for arm in arms}
    masses = {arm: int(scales[arm] * sum(weight for _, weight in arm)) for arm in arms}
    bits = 1 + sum(many * masses[arm].bit_length() for arm, many in arms.items())
    if bits * strides[-1] > 20 * limits.NUMBER_BITS:
        raise TooLarge(f"the sum over {arms.total()} arms has too many distinct terms")
    product = mpz(1)
    for arm, many in timed(arms.items()):
        coefficients, lows = Counter[int](), [min(x[n] for x, _ in arm) for n in range(width)]
        for totals, weight in arm:
            place = sum((totals[n] - lows[n]) // digits[n].unit * strides[n] for n in range(width))
            coefficients[place] += int(weight * scales[arm])
        product *= pack([coefficients[n] for n in range(max(coefficients) + 1)], bits) ** many

    def totals_at(place: int) -> Totals:
        return tuple(x.start + place // strides[n] % x.size * x.unit for n, x in enumerate(digits))

    scale = prod(scales[arm] ** many for arm, many in arms.items())
    return {totals_at(n): mpq(c, scale) for n, c in enumerate(unpack(product, bits)) if c}


def _digit(arms: Counter[Arm], n: int) -> _Digit:
    values = [([totals[n] for totals, _ in arm], many) for arm, many in arms.items()]
    low, high = (sum(many * end(xs) for xs, many in values) for end in (min, max))
    unit = gcd(*(x - xs[0] for xs, _ in values for x in xs)) or 1
    return _Digit(low, unit, (high - low) // unit + 1)


def with_extreme(
    arms: Counter[Arm], width: int, at: int, sign: int
) -> Iterator[tuple[Totals, Exact]]:
    """The same where total number `at` is the greatest of its terms, or with sign -1 the least.

    It is within a bound if every arm is. Take away the weights for the bound before.
    """
    before: dict[Totals, Exact] = {}
    for bound in sorted({sign * totals[at] for arm in arms for totals, _ in arm}):
        kept = Counter[Arm]()
        for arm, many in arms.items():
            kept[tuple((x[:at] + x[at + 1 :], w) for x, w in arm if sign * x[at] <= bound)] += many
        within = added(kept, width - 1)
        for x, weight in within.items():
            if weight != before.get(x, 0):
                yield (*x[:at], sign * bound, *x[at:]), weight - before.get(x, 0)
        before = within
