import pytest
from gmpy2 import mpq

from combexact.errors import Undefined
from combexact.formulas.evaluate import evaluate
from combexact.formulas.parse import parse
from combexact.verification.collecting import separate


def collected(text, eps):
    tree, sums = separate(parse(text))
    assert sums
    return evaluate(tree, {"n": 3, "eps": eps, **{k: s.at({"n": 3}) for k, s in sums.items()}})


@pytest.mark.parametrize("eps", [mpq(1, 7), mpq(1, 2), mpq(9, 10)])
@pytest.mark.parametrize(
    "term",
    [
        "C(n, i)*[i + j <= 5*eps]/(j + 1)",
        "eps",
        "i*Sum(j*u, (u, 0, floor(4*eps)))",
        "Max(i*eps + j, (j, 0, i))",
        "[i > 0 and j/i < eps]",
        "floor(sqrt(j)*eps*5)",
        "Sum([t(1) + t(2) < 6*eps]*t(2), (t(u), 0, j), (u, 1, 2))",
    ],
)
def test_collecting_keeps_the_value(term, eps):
    text = f"1 + Sum(Sum({term}, (j, i, n)), (i, 0, n))"
    assert collected(text, eps) == evaluate(parse(text), {"n": 3, "eps": eps})


def test_terms_that_cancel_are_still_undefined():
    with pytest.raises(Undefined):
        collected("Sum(Sum((i - j)/(2*eps - 1), (j, 0, n)), (i, 0, n))", mpq(1, 2))
