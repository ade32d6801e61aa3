"""Relations about one split of a family, which the kernel decides from the split's cell."""

from contextlib import suppress

import pytest
from mutation import mutants

import combexact as cx
from combexact.errors import Rejected
from combexact.kernel.theorems.instance import Instance
from combexact.kernel.theorems.splits import check_on_a_split
from combexact.search.theorems.laws import find_law

RUN = "Sum(within(objects(0, j - 1), Xbar), (j, 1, D))"
FIRST, SECOND = "size(common(objects(0, m1 - 1), X))", "size(common(X, objects(m1, m1 + m2 - 1)))"
EVERY_OTHER = {
    "parameters": ["D"],
    "given": ["2*D <= L"],
    "algorithms": "D + 1",
    "error": "i < 2*a and i == 2*floor(i/2)",
}
PREFIX, PAIR = "objects(0, d - 1)", "union(only(0), only(D))"
TRUE = [
    ("monotone-chain", "d < D", f"chosen(d, X) == within({PREFIX}, Xbar)*member(d, X)"),
    ("monotone-chain", "D >= 0", f"n(mu(X)) == m + {RUN}"),
    ("monotone-chain", "D >= 0", f"ties(X) == 1 + {RUN} and mu(X) <= {RUN}", "randomized"),
    ("monotone-chain", "d <= D", "errors(mu(X), Xbar) + 1 <= errors(d, Xbar) + 1", "first"),
    ("unit-neighborhood", "d < D", f"chosen(d + 1, X) == within({PREFIX}, X)*member(d, Xbar)"),
    ("unimodal-chain", "k <= D", f"chosen(0, X) == within({PAIR}, X)"),
    ("pair", f"{FIRST} < {SECOND}", "mu(X) == 0 and errors(0, X) < errors(1, X)"),
    ("interval", "r >= 0", "errors(mu(X), X) == size(common(objects(L - m, L - 1), X))"),
    ("interval", "r >= 0", "ties(X) == 2**(r - size(common(objects(0, r - 1), X)))", "randomized"),
    (EVERY_OTHER, "d < D", "chosen(d, X) == within(spaced(0, 2, 2*d - 2), Xbar)*member(2*d, X)"),
]


def made(family, given, relation, method="pessimistic"):
    return cx.claim(relation, family=family, method=method, given=[given], each=["d"])


def is_accepted(claim):
    """By the rule alone, with no search for counterexamples and no brute force."""
    instance = Instance(claim.parts[0].statement, claim.parts[0].methods[0])
    with suppress(Rejected):
        check_on_a_split(instance, find_law(instance.setting, instance.method))
        return True
    return False


@pytest.mark.parametrize("row", TRUE)
def test_a_true_relation_is_accepted(row):
    assert is_accepted(made(*row))


def test_its_certificate_is_rechecked():
    theorem = cx.prove(made(*TRUE[0]))
    assert not theorem.certificate.get("general")
    assert cx.recheck(theorem.certificate).verdict == "proved"


@pytest.mark.parametrize(
    ("given", "relation"),
    [
        ("d <= D", "chosen(d, X) == within(objects(0, d - 1), Xbar)*member(d, X)"),
        ("d < D", "member(d, X) <= chosen(d, X)"),
        ("d <= D + 1", "chosen(d, X) <= 1"),
        ("D >= 0", "ties(X) == 1"),
        ("D >= 0", "errors(mu(X), X) == 0"),
        ("D >= 2", "member(0, X) + member(1, X) >= 1"),
        ("D >= 0", "mu(X) <= eps*D + D - 1"),
        ("D >= 0", "mu(X) == Sum(member(j - 1, Xbar), (j, 1, D))"),
    ],
)
def test_a_false_or_undefined_relation_is_not(given, relation):
    assert not is_accepted(made("monotone-chain", given, relation))


@pytest.mark.slow
@pytest.mark.parametrize("row", TRUE)
def test_each_accepted_mutant_is_true(row):
    family, given, relation, *method = row
    rejected = 0
    for tree in mutants(cx.formula(relation).tree):
        with suppress(cx.InputError):
            claim = made(family, given, str(cx.Formula(tree)), *method)
            if is_accepted(claim):
                assert cx.verify(claim, max_size=5, prove=False).verdict == "holds", claim.parts
            else:
                rejected += 1
    assert rejected
