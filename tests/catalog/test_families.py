from fractions import Fraction
from functools import cache
from itertools import product

import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import combexact as cx
from combexact.catalog.families import family_definition, family_names
from combexact.errors import NotApplicable
from combexact.theory.methods import METHODS

DECLARED = [(name, law.method) for name in family_names() for law in family_definition(name).laws]


@cache
def members(name, L):
    return list(each_member(name, L))


def each_member(name, L):
    definition = family_definition(name)
    names = (*definition.parameters, *definition.defaults)
    for values in product(range(L + 1), repeat=len(names)):
        try:
            yield cx.family(name, L=L, **dict(zip(names, values, strict=True)))
        except cx.InputError:
            continue


@pytest.mark.parametrize(("name", "method"), DECLARED)
def test_the_terms_give_the_enumerated_law(name, method):
    for family, l in product(members(name, 5), range(1, 5)):
        closed, counted = (cx.law(family, l, method, e) for e in ("formula", "reference"))
        assert closed.outcomes() == counted.outcomes(), (family, l)
        assert closed.choice() == counted.choice(), (family, l)
        for a in range(family.algorithms):
            assert closed.outcomes_of(a) == counted.outcomes_of(a), (family, l, a)


@pytest.mark.parametrize(("name", "method"), DECLARED)
@settings(max_examples=6)
@given(data=st.data())
def test_the_closed_forms_give_the_enumerated_values(name, method, data):
    family = data.draw(st.sampled_from(members(name, 6)))
    l, eps = data.draw(st.integers(1, 5)), data.draw(st.fractions(0, 1, max_denominator=9))
    closed, counted = (cx.law(family, l, method, e) for e in ("formula", "reference"))
    for strict in (False, True):
        assert closed.overfitting(eps, strict) == counted.overfitting(eps, strict)
        assert closed.risk(eps, strict) == counted.risk(eps, strict)
        assert closed.shares(eps, strict) == counted.shares(eps, strict)
    assert (closed.ccv(), closed.mean_deviation()) == (counted.ccv(), counted.mean_deviation())
    values = {**family.parameters, "l": l, "eps": eps}
    assert cx.closed_form(name, "Q", method, ["D2"]).evaluate(**values) == counted.overfitting(eps)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("monotone-chain", {"m": 1, "D": 2}),
        ("monotone-chain", {"m": 1, "D": 5}),
        ("unimodal-chain", {"m": 0, "D": 3}),
        ("unit-neighborhood", {"m": 1, "D": 4}),
        ("pair", {"m0": 1, "m1": 1, "m2": 2}),
    ],
)
def test_sympy_gives_q_and_each_p(name, parameters):
    law = cx.law(cx.family(name, L=6, **parameters), train=3, engine="reference")
    values = {"L": 6, "l": 3, "eps": sympy.Rational(1, 3), **parameters}
    assert cx.closed_form(name).sympy().subs(values).doit() == law.overfitting("1/3")
    choice = cx.closed_form(name, "P").sympy()
    assert [choice.subs({**values, "a": a}).doit() for a in range(law.algorithms)] == law.choice()


def test_the_families_hold_the_vectors_that_define_them():
    def vectors(name, **parameters):
        return sorted(cx.family(name, L=6, **parameters).matrix().masks)

    def where(condition):
        return [mask for mask in range(64) if condition(mask)]

    common, center = 0b100000, 0b111000
    assert vectors("cube") == where(lambda x: True)
    assert vectors("cube-layer", m=2) == where(lambda x: x.bit_count() == 2)
    assert vectors("interval", m=1, r=3) == where(lambda x: x & ~0b111 == common)
    assert vectors("interval-layer", m=1, r=3, D=2) == [common | x for x in (3, 5, 6)]
    assert vectors("interval-lower-layers", m=1, r=3, D=1) == [common | x for x in (0, 1, 2, 4)]
    assert vectors("ball-slice", m=3, r=3) == where(
        lambda x: x.bit_count() == 3 and (x ^ center).bit_count() <= 3
    )
    assert vectors("box", m=0, p=2, D=2) == sorted(x | y for x in (0, 1, 3) for y in (0, 4, 12))
    assert vectors("lattice", m=0, p=2, D=2) == [0, 1, 3, 4, 5, 12]
    assert vectors("pencil", m=0, p=2, D=2) == [0, 1, 2, 5, 10]


def test_an_interval_of_2_to_the_60_algorithms_needs_no_matrix():
    family = cx.family("interval", L=200, m=10, r=60)
    law = cx.law(family, train=100)
    printed = cx.statement("interval").right_side()
    assert law.overfitting("0.3") == printed.evaluate(L=200, l=100, m=10, r=60, eps="0.3")
    # The last algorithm is chosen when all 60 objects are in the test set.
    assert len(law.choice()) == 2**60
    assert law.choice()[-1] == cx.formula("C(140, 100)/C(200, 100)").evaluate()
    with pytest.raises(cx.TooLarge):
        family.matrix()
    with pytest.raises(cx.TooLarge):
        list(law.choice())


def test_a_large_box_and_pencil_collapse_their_vectors():
    box = cx.law(cx.family("box", L=200, m=10, p=5, D=20), train=100, method="randomized")
    assert box.overfitting(-1) == 1
    pencil = cx.family("pencil", L=200, m=10, p=2, D=20)
    chain = cx.family("unimodal-chain", L=200, m=10, D=20)
    for method in ("pessimistic", "randomized"):
        assert cx.law(pencil, 100, method).overfitting("0.05") == cx.law(
            chain, 100, method
        ).overfitting("0.05")


def test_the_formula_engine_refuses_what_auto_still_answers():
    chain = cx.family("monotone-chain", L=8, m=1, D=3)
    with pytest.raises(NotApplicable, match="needs one of the methods"):
        cx.law(chain, train=4, method="max-deviation", engine="formula")
    law = cx.law(chain, train=4, method="max-deviation")
    assert law.engine != "formula"
    assert law.steps() == cx.law(chain, 4, "max-deviation", "reference").steps()


@settings(max_examples=200)
@given(
    st.sampled_from(["single", "monotone-chain", "unimodal-chain", "unit-neighborhood", "pair"]),
    st.sampled_from(sorted(METHODS)),
    st.integers(1, 5),
    st.randoms(),
)
def test_a_shuffled_family_is_recognized_and_counted_rightly(name, method, l, random):
    rows = random.choice(members(name, 6)).matrix().rows()
    random.shuffle(rows)
    matrix = cx.ErrorMatrix(rows)
    matrix = matrix.columns(random.sample(range(matrix.algorithms), matrix.algorithms))
    found = cx.recognize(matrix)
    assert sorted(matrix.columns(found.columns).rows()) == sorted(found.family.matrix().rows())
    law = cx.law(matrix, l, method)
    assume(law.engine == "formula")
    assert law.counts == cx.law(matrix, l, method, "reference").counts


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("monotone-chain", {"L": 200, "m": 20, "D": 190}, r"m \+ D <= L; got 20 \+ 190 > 200"),
        ("monotone-chain", {"L": 5, "m": -1, "D": 1}, "needs m >= 0"),
        ("monotone-chain", {"L": 5, "m": 1}, "needs a value for D"),
        ("monotone-chain", {"L": 5, "m": 1, "d": 1}, "did you mean 'D'"),
        ("single", {"L": 5, "m": Fraction(1, 2)}, "whole number"),
        ("monotone_chain", {}, "did you mean 'monotone-chain'"),
    ],
)
def test_bad_parameters_are_named(name, parameters, message):
    with pytest.raises(cx.InputError, match=message):
        cx.family(name, **parameters)


def test_a_statements_formula_needs_no_value_for_k():
    choice = cx.statement("unit-neighborhood").right_side("P(d)").sympy()
    law = cx.law(cx.family("unit-neighborhood", L=7, m=1, D=3), train=3, engine="reference")
    assert choice.subs({"L": 7, "l": 3, "d": 2}).doit() == law.choice()[2]
