"""Generated code and its step functions, against the plain evaluator at single thresholds."""

from itertools import pairwise

import pytest
from formula_trees import grow
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st

from combexact.catalog.quantity import Beyond
from combexact.formulas.evaluator.generated import generated
from combexact.formulas.evaluator.steps import Steps, Unfit
from combexact.formulas.parse import parse
from combexact.model.tail import Tail
from combexact.syntax.tree import Add, Call, Name, Number
from combexact.syntax.values import value_of

UNIT = (mpq(0), False), (mpq(1), True)
TAIL = Tail.of([(mpq(-1, 2), 1), (0, 2), (mpq(1, 3), 1), (1, 4)], mpq(1, 8))
TERMS = [
    "C(n, i)*[i + j <= 5*eps]/(j + 1)",
    "H(6, 3, m, (i + j)/2 - 3*eps)*(m - j)",
    "[7*eps == i + m] - [j*eps > 1]*3 + [1 - eps != j/4]",
    "H(6, 3, m, min(2 - 3*eps, i))*Q(1 - eps*j) + Q_strict(eps - i/3)",
    "i*Sum(j*u, (u, 0, floor(4*eps)))",
    "Max(ceil(i*eps) - j, (j, 0, i))",
    "[i > 0 and eps <= j/(i + 1) < 2*eps]",
    "2**floor(eps*j*4 - m/2)*Product(u + floor(2*eps), (u, ceil(eps), j))",
    "Sum([t(1) + t(2) < 6*eps]*t(2), (t(u), 0, j), (u, 1, 2))",
    "Sum([t(floor(eps) + 1) < m], (t(u), 0, u), (u, 1, 2))",
]
SHAPES = [
    "1 + Sum(Sum({}, (j, i, n)), (i, 0, n))",
    "Max(Sum({}, (j, i, n)), (i, 0, ceil(n*eps)))",
    "Sum(Sum(Sum({}, (j, m, n)), (i, 0, 1)), (m, 0, m))",
]


def agrees(tree, scope, window=UNIT):
    """Whether there is a value. Then it is the plain one at each cut, next to it, and on a grid."""
    function = generated(tree, (*scope, "eps"))
    try:
        found = function(*scope.values(), window)
    except Unfit:
        return False
    (low, is_open), (high, is_closed) = window
    cuts = [x for x, _ in found.cuts] if type(found) is Steps else []
    ends = sorted({*cuts, *(low + (high - low) * mpq(n, 6) for n in range(7))})
    near = [x + (y - x) * share for x, y in pairwise(ends) for share in (mpq(1, 99), mpq(98, 99))]
    for eps in [*ends[is_open : len(ends) - 1 + is_closed], *near]:
        expected = value_of(tree, {**scope, "eps": eps})
        assert (found(eps) if cuts else found) == expected, eps
    assert not cuts or (window[0] < found.cuts[0] and found.cuts[-1] < window[1])
    return True


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("term", TERMS)
def test_a_step_function_has_the_formulas_value_throughout(term, shape):
    tree, tails = (
        parse(shape.format(term)),
        {"Q": Beyond(TAIL, False), "Q_strict": Beyond(TAIL, True)},
    )
    # The later scopes and windows meet what the earlier ones left in memory.
    assert agrees(tree, {"n": 2, "m": 1, **tails}, ((mpq(1, 3), True), (mpq(1), False)))
    assert agrees(tree, {"n": 2, "m": 2, **tails})
    assert agrees(tree, {"n": 2, "m": 1, **tails}, ((mpq(1, 2), False), (mpq(1, 2), True)))


FORMS = ["({} + {})", "({} - {})", "({}*{})", "({}/{})", "min({}, {})", "[{} < {} or m == 1]"]
FORMS += ["Sum({}, (j, m - 1, floor({})))", "Min({} - {}, (j, 0, 2))", "Sum({}*{}, (m, j, 2))"]
LINES = st.sampled_from(["eps", "(j - 3*eps)", "(eps*m - 1/2)", "-eps/(j + 1)", "1/3", "j"])
OF_LINES = ["floor({} + {})", "ceil(2*{} - {})", "[{} == {}]", "[{} >= {}]", "Q({} + {})"]
STEPPED = st.recursive(
    st.builds(str.format, st.sampled_from(OF_LINES), LINES, LINES) | st.sampled_from("jm2"),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner),
    max_leaves=4,
)


@settings(max_examples=200)
@given(STEPPED, st.integers(0, 2), st.booleans(), st.booleans(), st.booleans())
def test_any_step_function_agrees_with_the_plain_evaluator(text, m, strict, is_open, is_closed):
    window = (mpq(-1, 2), is_open), (mpq(1), is_closed)
    has_value = agrees(parse(text), {"m": m, "j": 1, "Q": Beyond(TAIL, strict)}, window)
    assert has_value or "/" in text.replace("1/2", "").replace("1/3", "")


def test_random_formulas_agree_with_the_plain_evaluator():
    scope = {"L": 4, "l": 2, "m": 3, "x": mpq(-5, 3), "j": 2}
    trees = [grow(seed, 3, awkward=False) for seed in range(400)]
    assert sum(agrees(x, scope) for x in trees if generated(x, (*scope, "eps"))) > 100


@pytest.mark.parametrize(
    "text", ["eps", "[eps**2 < 1/2]", "floor(1/eps)", "exp(1)", "2**(1/2)", "Sum(eps, (eps, 0, 1))"]
)
def test_what_is_no_rational_step_function_gets_no_code(text):
    assert generated(parse(text), ("eps",)) is None


@pytest.mark.parametrize(
    "text",
    [
        *(
            "Sum(Sum((i - j)/floor(2*eps), (j, 0, 3)), (i, 0, 3))",
            "0*C(1/2, 1)",
            "Max(1, (j, 1, 0))",
        ),
        *("floor(10**9*eps)", "2**10**10", "C(10**9, 10**8)", "Sum(j, (j, 1, 10**12))"),
        *("Sum(1, (t(j), 0, 10), (j, 1, 100))", "Sum(t(0), (t(j), 0, 1), (j, 1, 2))"),
    ],
)
def test_what_is_undefined_or_large_is_left_to_the_ordinary_evaluator(text):
    with pytest.raises(Unfit):
        generated(parse(text), ("eps",))(UNIT)


def test_no_name_reaches_the_source():
    name = "__import__('os').abort()"
    tree = Add((Name(name), Call(f"{name} ", (Number(1),))))
    assert generated(tree, (name, f"{name} "))(2, lambda x: 10 * x) == 12
