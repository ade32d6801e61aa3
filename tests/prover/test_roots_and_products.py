"""Fractional powers in proofs, and products in `sum`."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import combexact as cx
from combexact.errors import Rejected, Undefined
from combexact.formulas.evaluate import evaluate
from combexact.formulas.parse import parse
from combexact.kernel.identities.reductions import with_roots
from combexact.kernel.identities.replay import check_steps
from combexact.proving.formulas import read_proposition
from combexact.search.identities import proofs
from combexact.search.solving import Stuck


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("n**(1/2) == sqrt(n)", "n >= 0"),
        ("n**0.5 <= (n + 1)/2", "n >= 0"),
        ("n**(-3/2)*n*sqrt(n) == 1", "n >= 1"),
        ("(n**(1/3))**3 == n", "n >= 0"),
        ("n >= 4", ["n >= 0", "n**(1/2) >= 2"]),
    ],
)
def test_a_fractional_power_is_a_root(claim, given):
    assert cx.recheck(cx.prove(claim, given).certificate).text().startswith("proved")


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("n**(1/2) == sqrt(n)", []),
        ("(n**(1/3))**3 == n", []),
        ("(n**2)**(1/2) == n", []),
        ("n**(-1/2) >= 0", ["n >= 0"]),
        ("n**(1/3) == n**(1/2)", ["n >= 0"]),
        ("n**(2/3) <= n**(1/2)", ["n >= 0"]),
        ("n**(1/2 + 0/n) == sqrt(n)", ["n >= 0"]),
    ],
)
def test_nothing_false_or_undefined_is_accepted(claim, given, monkeypatch):
    monkeypatch.setattr(proofs, "seems_false", lambda claim: False)
    posed = read_proposition(claim, given, ())
    with pytest.raises((Stuck, Rejected)):
        check_steps(posed, proofs.find_proof(posed, 0.3))


@given(st.integers(-2, 9), st.integers(-5, 5), st.integers(1, 4))
def test_writing_roots_keeps_the_value_and_where_there_is_one(n, p, q):
    def value(node):
        with suppress(Undefined):
            return evaluate(node, {"n": n})

    power = parse(f"n**({p}/{q})")
    assert value(with_roots(power)) == value(power)


def test_the_two_spellings_of_a_root_are_equal_in_values():
    assert cx.formula("(1 + log(2))**(1/2) == sqrt(1 + log(2))").evaluate() is True
    assert cx.formula("(1 + log(2))**(1/2) == sqrt(1 + log(3))").evaluate() is False
    assert cx.verify(cx.claim("(1 + L**(1/2))**(1/2) == sqrt(1 + sqrt(L))", family="numbers"))


@pytest.mark.parametrize(
    ("product", "closed"),
    [
        ("Product(j, (j, 1, n))", "factorial(n)"),
        ("Product(1 - 1/j**2, (j, 2, n))", "(n + 1)/(2*n)"),
        ("Product(1 - 1/(2*j), (j, 1, n))", "C(2*n, n)/4**n"),
        ("Product((j + 1)/j, (j, 1, n))*sqrt(n)", "(n + 1)*sqrt(n)"),
    ],
)
def test_a_product_is_closed(product, closed):
    found = cx.summation(product, "n >= 1")
    assert str(found.closed_form) == closed and cx.recheck(found.certificate)


def test_a_product_with_no_closed_form_is_undecided():
    assert cx.summation("Product(j**2 + 1, (j, 1, n))", "n >= 1").exit_status == 3
