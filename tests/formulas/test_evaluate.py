import math
from contextlib import contextmanager
from fractions import Fraction
from random import Random

import pytest
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st
from naive_formulas import naive, outcome, random_sum

from combexact import progress
from combexact.errors import InputError, Undefined
from combexact.exact import real
from combexact.formulas.evaluate import evaluate
from combexact.formulas.evaluator import folds
from combexact.formulas.parse import parse

Z = "l/L*(m + d - eps*k)"
CHAIN = f"Sum(C(L-d-1, l-1)/C(L, l)*H(L-d-1, l-1, m, {Z}), (d, 0, k))"
THEOREMS = [
    CHAIN,
    f"Sum(C(L-d-1, l-1)*H(L-d-1, l-1, m, ceil({Z}) - 1), (d, 0, k))/C(L, l)",
    f"Sum(2*C(L-d-1, l-1)/C(L, l)*H(L-d-1, l-1, m, {Z}) - C(L-2*d-2, l-1)/C(L, l)"
    f"*H(L-2*d-2, l-1, m, floor({Z})), (d, 1, k))",
    "Sum(C(L-d, k-1)/C(L, k)*H(L-d, l-d+1, m, l/L*(m + 1 - eps*k)), (d, 1, L - m))",
    f"Sum(C(2+d, d)/(1+d)*C(L-d-[d<k], l-[d<k])*H(L-d-[d<k], l-[d<k], m, {Z}), (d, 0, k))",
    "Sum(Sum(C(m, s)*C(m, t)*C(L-2*m, l-s-t)/C(L, l)*([s <= t]*[s <= l/L*(m - eps*k)] + [s > t]/3),"
    " (t, 0, m)), (s, 0, m))",
    "Sum(Sum(C(L-t, l)/C(L-d, l), (t, d, 30)), (d, 0, 25))",
    "Max(H(L, l, n, l/L*(n - eps*k)), (n, 0, L))",
    "Sum(Product(t(j) + j, (j, 1, 3))*C(m, t(2)), (t(j), 0, j), (j, 1, 3))",
]


def value(text, **scope):
    return evaluate(parse(text), scope)


def sizes(L, l, m):
    return {"L": L, "l": l, "k": L - l, "m": m, "eps": mpq(1, 100)}


@pytest.mark.parametrize("batch", [1, 7, 512])
def test_random_sums_equal_their_terms_added_up(batch, monkeypatch):
    monkeypatch.setattr(folds, "_FIRST_BATCH", batch)
    defined = 0
    for seed in range(1000 * batch, 1000 * batch + 100):
        text, scope = random_sum(Random(seed))
        expected = outcome(naive, parse(text), scope)
        found = outcome(evaluate, parse(text), {**scope, "eps": mpq(scope["eps"])})
        assert found == expected, (text, scope)
        defined += expected not in (0, "undefined")
    assert defined > 45


FORMS = ["({} + {})", "({} - {})", "({}*{})", "({}/{})", "min({}, {})", "abs({} - {})"]
FORMS += ["floor({}/{})", "ceil({} + {}**2)", "[{} == {}]", "[{} <= 0 or 0 < 7/{} < 1]"]
PIECEWISE = st.recursive(
    st.sampled_from(["j", "j", "(2*j - 9)", "(1/2 - j/3)", "3", "(-5/2)"]),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner),
    max_leaves=6,
)


@settings(max_examples=200)
@given(PIECEWISE, st.integers(-15, 6))
def test_a_term_that_takes_several_paths_within_a_batch(term, low):
    tree = parse(f"Sum({term}*2**j, (j, {low}, 30))")
    assert outcome(evaluate, tree, {}) == outcome(naive, tree, {})


@pytest.mark.parametrize("text", THEOREMS)
@pytest.mark.parametrize("point", [(8, 3, 2), (90, 40, 25), (100, 75, 45)])
def test_the_shapes_of_the_theorems(text, point):
    scope = sizes(*point)
    expected = outcome(naive, parse(text), {**scope, "eps": Fraction(1, 100)})
    assert outcome(evaluate, parse(text), scope) == expected


def test_a_long_chain_is_exact_with_little_work():
    # The algorithm errs on s of the m objects, and is any a_d for which s is at most z.
    L, l, m = 20_000, 10_000, 300
    k, count = L - l, 0
    for s in range(m + 1):
        first = max(0, math.ceil(mpq(s * L, l) - m + mpq(k, 100)))
        count += math.comb(m, s) * value("C(n, j)", n=L - m - first, j=l - s)
    assert evaluate(parse(CHAIN), sizes(L, l, m), work=10**9) == count / value(
        "C(L, l)/1", L=L, l=l
    )


def test_the_large_chain_agrees_with_floats_and_shows_progress():
    done = []

    @contextmanager
    def display(description, total):
        yield done.append
        assert sum(done) == total == 50_001

    token = progress.display.set(display)
    try:
        found = evaluate(parse(CHAIN), sizes(100_000, 50_000, 10_000), work=2 * 10**9)
    finally:
        progress.display.reset(token)
    # From SciPy's hypergeometric distribution.
    assert float(found) == pytest.approx(7.465801892086093e-08, rel=1e-9)
    assert len(done) > 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sum(C(51, i)*C(77, 64 - i)/C(128, 64), (i, 0, 64))", 1),
        ("Sum((-1)**j*C(5000, j), (j, -3, 6000))", 0),
        ("Sum(C(3000, j)**2, (j, 0, 3000)) - C(6000, 3000)", 0),
        ("Sum(C(2000, j)*(1/3)**j*(2/3)**(2000 - j)*j, (j, 0, 2000))", Fraction(2000, 3)),
        ("Sum(h(5000, 2000, 1000, s), (s, 0, 5000))", 1),
        ("Sum(1/(j*(j + 1)), (j, 1, 5000))", Fraction(5000, 5001)),
        ("Sum(j*factorial(j), (j, 0, 2000)) - factorial(2001)", -1),
        ("Sum(j - 10**100, (j, 10**100, 10**100 + 30))", 465),
        ("Sum(1/2, (j, 1, 30)) + Product(-2, (j, 1, 31)) + Min(7, (j, 1, 30))", 22 - 2**31),
        ("Sum(1/0, (j, 3, 1)) + Product(1/0, (j, 3, 1))", 1),
        ("Sum(Sum(1/0, (i, 1, -j)), (j, 0, 30))", 0),
        ("Sum(j*Sum(j, (j, 1, 30)) + j, (j, 1, 30))", 465 * 466),
        ("Sum(sqrt(2)*C(30, j), (j, 0, 30))/sqrt(8)", 2**29),
        ("Sum(sqrt(j*j), (j, 1, 30)) + Sum(4**(j/2), (j, 0, 30))", 465 + 2**31 - 1),
        ("Sum(H(90, 40, 30, j/sqrt(2)) - H(90, 40, 30, sqrt(j*j/2)), (j, 0, 50))", 0),
    ],
)
def test_known_sums(text, expected):
    assert value(text) == expected


@pytest.mark.parametrize(
    "term",
    [
        *(
            "0*C(j, 2)/(j - 700)",
            "[j < 5]/C(900, j)",
            "1/(1/C(900, j))",
            "C(3, j)*factorial(900 - j)",
        ),
        *("C(5, j)*C(j/2, 1)", "C(-1, j)/0", "C(j, 2)/H(50, 20, 10, 900 - j)", "0**(900 - j)"),
    ],
)
def test_one_undefined_term_spoils_a_long_sum(term):
    with pytest.raises(Undefined):
        value(f"Sum({term}, (j, 0, 1000))")


def test_an_index_does_not_outlive_its_sum():
    assert value("Sum(j, (j, 1, 30)) + j + Sum(t(1), (t(j), 0, 1), (j, 1, 1)) + j", j=5) == 476
    for text in ("Sum(j, (j, 1, 30)) + j", "j"):
        with pytest.raises(InputError, match="no value for j"):
            value(text)


def test_one_tree_serves_small_large_and_irrational_values():
    for x in (3, 10**500, Fraction(1, 3), real.power(2, mpq(1, 2)), 4):
        assert value("Sum(x*j, (j, 1, 30))/x", x=x) == 465


class Watched(real.Operand):
    """A rational that records the floors taken of it."""

    rank = 1

    def __init__(self, number, floors):
        self.number, self.floors = number, floors

    def apply(self, operation, *operands):
        x, y = (getattr(operand, "number", operand) for operand in operands)
        return Watched({"+": x + y, "*": x * y}[operation], self.floors)

    def sign(self):
        return real.sign(self.number)

    def __floor__(self):
        self.floors.append(self.number)
        return math.floor(self.number)


def test_an_operand_sees_every_floor():
    scope, floors = sizes(80, 40, 10), []
    watched = value(CHAIN, **{**scope, "eps": Watched(scope["eps"], floors)})
    assert watched == value(CHAIN, **scope)
    assert floors == [(10 + d - mpq(2, 5)) / 2 for d in range(41)]
