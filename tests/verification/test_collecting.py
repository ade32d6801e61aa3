import pytest
from gmpy2 import mpq

from combexact.errors import Undefined
from combexact.formulas.evaluate import evaluate
from combexact.formulas.parse import parse
from combexact.theory.statement import Thresholds
from combexact.verification.collecting import separate
from combexact.verification.thresholds import sweep

TERMS = [
    "C(n, i)*[i + j <= 5*eps]/(j + 1)",
    "H(6, 3, m, (i + j)/2 - 3*eps)*(m - j)",
    "eps",
    "[7*eps == i + m] + [j*eps > 1]*eps",
    "i*Sum(j*u, (u, 0, floor(4*eps)))",
    "Max(i*eps + j, (j, 0, i))",
    "[i > 0 and j/i < eps]",
    "floor(eps**2*j*4 + m/2)",
    "Sum([t(1) + t(2) < 6*eps]*t(2), (t(u), 0, j), (u, 1, 2))",
    "Sum([t(floor(eps) + 1) < m], (t(u), 0, 1), (u, 1, 2))",
]
SHAPES = [
    "1 + Sum(Sum({}, (j, i, n)), (i, 0, n))",
    "Max(Sum({}, (j, i, n)), (i, 0, ceil(n*eps)))",
    "Sum(Sum(Sum({}, (j, m, n)), (i, 0, 1)), (m, 0, m))",
]


def collected(separated, scope):
    tree, folds = separated
    assert folds
    functions = {name: fold(scope, mpq(1)) for name, fold in folds.items()}
    return lambda eps: evaluate(tree, {**scope, **functions, "eps": eps})


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("term", TERMS)
def test_each_piece_of_a_sweep_has_the_formulas_value_throughout(term, shape):
    tree = parse(f"floor(3*({shape.format(term)}))")
    separated = separate(tree)
    # The later scopes and intervals meet what the earlier ones left in memory.
    for n, m, low in [(2, 1, mpq(1, 3)), (2, 2, 0), (1, 2, 0), (2, 1, 0)]:
        scope = {"n": n, "m": m}
        pieces = sweep(Thresholds(mpq(low), mpq(1), True, True), collected(separated, scope))
        for (start, end), value in pieces:
            for share in mpq(1, 1000), mpq(999, 1000):
                direct = evaluate(tree, {**scope, "eps": start + share * (end - start)})
                assert value == direct or (value is None and end - start < mpq(1, 2**50))


def test_an_irrational_slot_keeps_its_value():
    tree = parse("Sum(floor(sqrt(j)*eps*5), (j, 0, n))")
    assert collected(separate(tree), {"n": 3})(mpq(1, 2)) == 0 + 2 + 3 + 4


def test_terms_that_cancel_are_still_undefined():
    tree = parse("Sum(Sum((i - j)/(2*eps - 1), (j, 0, n)), (i, 0, n))")
    with pytest.raises(Undefined):
        collected(separate(tree), {"n": 3})(mpq(1, 2))
