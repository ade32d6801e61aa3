import math
import pickle
from fractions import Fraction
from random import Random

import gmpy2
import pytest
from gmpy2 import mpfr, mpq

from combexact.errors import TooLarge, Undecided, Undefined
from combexact.exact.enclosures import ends
from combexact.exact.rational import Rational
from combexact.exact.real import Real, enclose, exp, intervals, log, power, sign
from combexact.formulas.formula import formula


def sqrt(x):
    return power(x, mpq(1, 2))


def expression(random, depth):
    """A positive value, and the same by MPFR."""
    if not depth:
        x = mpq(random.randint(1, 30), random.randint(1, 30))
        return x, mpfr(x)
    (x, near_x), (y, near_y) = expression(random, depth - 1), expression(random, depth // 2)
    degree = mpq(random.randint(-5, 5), random.randint(1, 4))
    return random.choice(
        [
            lambda: (x + y, near_x + near_y),
            lambda: (x * y, near_x * near_y),
            lambda: (x * power(y, -1), near_x / near_y),
            lambda: (power(x, degree), near_x ** mpfr(degree)),
            lambda: (exp(-power(1 + x, -1)), gmpy2.exp(-1 / (1 + near_x))),
            lambda: (log(1 + x), gmpy2.log1p(near_x)),
        ]
    )()


def test_comparisons_agree_with_mpfr():
    for seed in range(150):
        with gmpy2.context(precision=1000):
            value, near = expression(Random(seed), 4)
        middle = mpq(near)
        for gap in (mpq(1, 10), mpq(1, 10**28), mpq(1, 10**100)):
            assert middle * (1 - gap) < value < middle * (1 + gap), seed
        if isinstance(value, Real):
            assert abs(mpq(value.decimal(30)) / middle - 1) < mpq(1, 10**29)
            assert abs(mpq(formula(str(value)).evaluate().decimal(30)) / middle - 1) < mpq(
                1, 10**29
            )


@pytest.mark.parametrize("precision", [64, 96, 128])
def test_intervals_hold_values_that_lie_just_off_a_binary_fraction(precision):
    for exponent in range(20, 130):
        x = mpq(1, 2**exponent)
        with gmpy2.context(precision=1000):
            pairs = (exp(x), gmpy2.exp(x)), (exp(-x), gmpy2.exp(-x)), (log(1 + x), gmpy2.log1p(x))
        for value, near in pairs:
            low, high = ends(enclose(value, intervals(precision)))
            assert low < mpq(near) < high


def test_what_cancels_is_rational():
    assert sqrt(2) * sqrt(8) == 4
    assert sqrt(8) - 2 * sqrt(2) == 0
    assert sqrt(2) ** 2000 == 2**1000
    assert (-sqrt(3)) ** -2 == mpq(1, 3)
    assert exp(mpq(1, 3)) ** 3 / exp(1) == 1
    assert exp(log(5)) == log(exp(2) * exp(3)) == 5
    assert power(1, exp(1)) == power(0, 0) == 1
    assert power(0, sqrt(2)) == 0


def test_what_cannot_be_settled_is_never_answered():
    zero = log(6) - log(2) - log(3)
    hidden = exp(10000) + 1 - exp(10000)
    for question in (zero.sign, zero.decimal, hidden.decimal, lambda: math.floor(zero + 1)):
        with pytest.raises(Undecided):
            question()


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: log(0),
        lambda: log(1 - sqrt(2)),
        lambda: sqrt(1 - exp(1)),
        lambda: power(-8, mpq(1, 3)),
        lambda: power(-2, sqrt(2)),
        lambda: power(0, -sqrt(2)),
        lambda: exp(1) / 0,
    ],
)
def test_undefined(attempt):
    with pytest.raises(Undefined):
        attempt()


def test_floor_ceiling_and_sign():
    assert (math.floor(-sqrt(2)), math.ceil(sqrt(10**40 + 1))) == (-2, 10**20 + 1)
    assert sign(exp(-(10**6)) - mpq(1, 10**500000)) == 1
    assert abs(1 - exp(1)).decimal(5) == "1.7183"


@pytest.mark.parametrize("kind", [Rational, Fraction, mpq])
def test_any_rational_mixes_in(kind):
    half, e = kind(1, 2), exp(1)
    for value, expected in (
        (half + e, 0.5 + math.e),
        (half / e, 0.5 / math.e),
        (e**half, math.e**0.5),
    ):
        assert float(value) == pytest.approx(expected)
    assert half < e


def test_a_long_running_sum_can_be_compared_and_pickled():
    total = sum(log(j) for j in range(1, 1001))
    assert float(pickle.loads(pickle.dumps(total))) == pytest.approx(math.lgamma(1001), rel=1e-14)


def test_repeated_squaring_is_refused_before_its_text_explodes():
    value = log(2)
    with pytest.raises(TooLarge):
        for _ in range(100):
            value = value * value + 1
