"""The size of numbers and the work of arithmetic on them, in operations on machine words.

Work is estimated, never timed, so a formula is refused on every machine or on none.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import TypeAlias

from gmpy2 import mpq

from combexact import limits
from combexact.budget import tick
from combexact.errors import TooLarge

# Is told of work before it is done, and may refuse it by raising `TooLarge`.
Spend: TypeAlias = Callable[[int], None]


def unmetered(work: int) -> None:
    """Allow any work that there is time for."""
    tick()


def bits(value: int | mpq | Fraction) -> int:
    """The length of a rational's numerator or denominator, whichever is longer."""
    top = value.numerator.bit_length()
    bottom = value.denominator.bit_length()
    return top if top > bottom else bottom


def too_long(what: str) -> TooLarge:
    return TooLarge(f"{what} exceeds the limit of {limits.NUMBER_BITS:,} bits")


def product_work(first: int, second: int) -> int:
    """To multiply integers of so many bits."""
    fewer, more = sorted((first // 64 + 1, second // 64 + 1))
    return more * min(fewer, 3 * fewer.bit_length() ** 2 // 2)


def gcd_work(first: int, second: int) -> int:
    """To reduce a fraction whose parts have so many bits."""
    fewer = min(first, second)
    halvings = (fewer // 64).bit_length()
    return 3 * product_work(first, second) + 2 * halvings * product_work(fewer, fewer)


def tree_work(length: int) -> int:
    """To multiply many short integers, neighbor by neighbor, into one of so many bits."""
    return product_work(length // 2, length // 2) * (length // 64).bit_length() // 3
