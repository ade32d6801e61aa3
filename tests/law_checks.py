"""Families of each kind, and the comparison of a proved law with the reference engine."""

import tomllib
from pathlib import Path
from random import Random

from gmpy2 import mpq

import combexact as cx
from combexact.formulas.evaluate import evaluate
from combexact.model.family import family_at

KINDS = tomllib.loads((Path(__file__).parent / "data/families/kinds.toml").read_text())
ARMS = tomllib.loads((Path(__file__).parent / "data/families/arms.toml").read_text())
METHODS = ("pessimistic", "optimistic", "first", "randomized")
_THRESHOLDS = (0, mpq(1, 6), mpq(1, 2))
BROOM = {
    "parameters": ["m", "D", "N"],
    "algorithms": "D + N + 1",
    "blocks": {"common": "m", "handle": "D", "fan": "N"},
    "error": {"common": True, "handle": "j <= a", "fan": "j == a - D"},
}


def small_families(setting, many, seed=0):
    """Seeded values with L <= 8 that meet the setting's hypotheses."""
    random, definition, found = Random(seed), setting.definition, 0
    for _ in range(200 * many):
        L = random.randint(2, 8)
        values = {name: random.randint(0, min(L, 4)) for name in setting.parameters} | {"L": L}
        for name, value in reversed(setting.fixed):
            values[name] = evaluate(value, values)
        l = random.randrange(1, L)
        try:
            family = family_at(definition, values)
            family.matrix()
        except cx.CombexactError:
            continue
        if all(evaluate(x, {**family.parameters, "l": l}) for x in setting.hypotheses):
            yield family, l
            if (found := found + 1) == many:
                return
    assert found, "no small family meets the hypotheses"


def assert_is_the_law(law, many=12, members=None):
    """Q, R, CCV and P of the terms are those of a visit to every split."""
    method, is_named = law.method, all(term.first for term in law.terms)
    formulas = {name: law.formula(name) for name in ["Q", "R_strict", "CCV", *["P"] * is_named]}
    for family, l in members or small_families(law.setting, many):
        expected = cx.law(family.matrix(), l, method, engine="reference")
        scope = {**family.parameters, "l": l, "k": family.objects - l}

        def value(name, scope=scope, **more):
            return evaluate(formulas[name], scope | more)

        place = f"{family}, l={l}, {method}"
        for eps in _THRESHOLDS:
            assert value("Q", eps=eps) == expected.overfitting(eps), place
            assert value("R_strict", eps=eps) == expected.risk(eps, strict=True), place
        assert value("CCV") == expected.ccv(), place
        if is_named:
            choice = [value("P", a=a) for a in range(family.algorithms)]
            assert choice == list(expected.choice()), place
