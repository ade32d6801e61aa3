"""Condensing keeps the value at every small point that meets the hypotheses."""

import re
from itertools import product
from random import Random

import pytest
from gmpy2 import mpq

from combexact.errors import Undefined
from combexact.formulas.evaluate import evaluate
from combexact.formulas.parse import parse
from combexact.formulas.simplifying.condensing import condense
from combexact.formulas.simplifying.tidy import hypotheses
from combexact.syntax.text import to_text

WHOLE = ("n", "m", "D", "t")


def block(n, t):
    return f"C({n}, {t})*H({n}, {t}, m, z)"


def assert_value_is_kept(tree, given):
    result = condense(tree, hypotheses(given, WHOLE))
    for values in product(range(-1, 6), range(-1, 3), range(-1, 4), range(-1, 4)):
        point = {**dict(zip(WHOLE, values, strict=True)), "z": mpq(sum(values) % 4, 2)}
        if all(evaluate(condition, point) for condition in given):
            try:
                expected = evaluate(tree, point)
            except Undefined:
                continue
            assert evaluate(result, point) == expected, (to_text(tree), to_text(result), point)
    return result


@pytest.mark.parametrize(
    ("text", "given", "condensed"),
    [
        ("Sum([m == d]*C(n, d), (d, 0, D))", "m >= 0", "[m <= D]*C(n, m)"),
        ("Sum([m == d]*(1/d), (d, 1, D))", "m >= 0", None),
        ("Sum([m == d]*(1/d), (d, 1, D))", "m >= 1", "[m <= D]*(1/m)"),
        ("Sum([z == d], (d, 1, D))", "m >= 0", None),
        ("Sum(z, (d, 1, D))", "D >= 0", "D*z"),
        ("Sum(z, (d, 1, D))", "D >= -1", None),
        ("Sum(C(n, d)*C(m, t - d), (d, 0, n))", "n >= 0 and m >= 0", "C(n + m, t)"),
        ("Sum(C(n, d)*C(m, t - d), (d, 1, n))", "n >= 0 and m >= 0", None),
        ("Sum(C(n - d, t), (d, 0, D))", "0 <= D <= n", "C(n + 1, t + 1) - C(n - D, t + 1)"),
        ("Sum(C(n - d, t), (d, 0, D))", "0 <= D <= n + 1", None),
        (
            f"Sum({block('n - d', 't')}, (d, 1, D))",
            "m >= 0 and 0 <= D <= n - m",
            f"{block('n', 't + 1')} - {block('n - D', 't + 1')}",
        ),
        (f"Sum({block('n - d', 't')}, (d, 1, D))", "m >= 0 and 0 <= D <= n", None),
        ("Sum(z**d, (d, 0, D)) + z**(D + 1)", "D >= 0", "Sum(z**d, (d, 0, D + 1))"),
        ("Sum(d**2*C(t, d), (d, 0, D))", "t <= D", "Sum(d**2*C(t, d), (d, 0, t))"),
        ("Sum(d**2, (d, 1, D)) - Sum(z*j, (j, 1, D))", "m >= 0", "Sum(d**2 - z*d, (d, 1, D))"),
        ("Sum(d**2, (d, 1, D)) + Sum(z*d, (d, 1, n))", "m >= 0", None),
        (
            "Sum(d*C(n - [d < D], d), (d, 0, D))",
            "D >= 0",
            "Sum(d*C(n - 1, d), (d, 0, D - 1)) + D*C(n, D)",
        ),
        ("Sum([d < t]*d**2, (d, 0, D))", "t <= D + 1", "Sum(d**2, (d, 0, t - 1))"),
        ("Sum([d < t]*d**2, (d, 0, D))", "t <= D + 2", None),
        ("Sum(Sum(j*j, (j, d, D)), (d, 1, D))", "m >= 0", "Sum(j**3, (j, 1, D))"),
        (
            "Sum(z**d, (d, 1, D)) + Sum(z**(j + 1), (j, 0, D - 1))",
            "m >= 0",
            "Sum(2*z**d, (d, 1, D))",
        ),
        (f"{block('n', 't')} - {block('n - 1', 't')}", "0 <= m < n", block("n - 1", "t - 1")),
        (f"{block('n', 't')} - {block('n - 1', 't')}", "0 <= m <= n", None),
        ("n*H(n, t, m, z) + D*H(n, t, m, z)", "m >= 0", "(n + D)*H(n, t, m, z)"),
    ],
)
def test_a_rule_applies_only_where_its_conditions_are_known(text, given, condensed):
    result = assert_value_is_kept(parse(text), [parse(given)])
    assert to_text(result) == (condensed or text)


def test_the_runs_on_two_branches_become_the_four_terms_of_theorem_5():
    sizes = "L - u - v - [u < D] - [v < D], l - [u < D] - [v < D]"
    left, right = (f"C({sizes})/C(L, l)*H({sizes}, m, e + {winner})" for winner in "uv")
    runs = f"Sum(Sum({left}, (v, 0, u)), (u, 0, D)) + Sum(Sum({right}, (u, 0, v - 1)), (v, 1, D))"
    given = parse("1 <= l < L and k == L - l and 0 <= m <= L - 2*D and k <= D")
    text = to_text(condense(parse(runs), hypotheses([given], "LlkmD")))
    tops = ["2, l - 2", "u - 1, l - 1", "2*u - 2, l - 1", "2*u - 1, l - 1"]
    assert re.findall(r"H\(L - (.*?), m", text) == tops
    assert text.count("Sum") == 1 and text.endswith("(u, 1, k))")


def random_sum(random, indices=()):
    def linear():
        names = random.sample(["n", "D", "t", "m", "1", *indices * 3], random.randint(1, 2))
        return random.choice([" + ", " - "]).join(names)

    index = "dj"[len(indices)]
    low, high = (
        random.choice(["0", "0", "1", linear(), *indices * 2]),
        random.choice(["D", "D - 1", "n", "1", linear(), *indices * 2]),
    )
    indices = (*indices, index)
    top, bottom = f"n - {index}", random.choice(["t", "t - 1", f"t - {index}", index])
    factors = [
        *(block(top, bottom), f"C({top}, {bottom})", f"C(n, {index})*C(m, t - {index})") * 2,
        f"C({linear()}, {linear()})",
        f"[{linear()} {random.choice(['==', '<', '<='])} {index}]",
        f"C(n - [{index} < D], t)",
        f"(1/({linear()}))",
        f"({linear()})",
        *[random_sum(random, indices)[0] if len(indices) < 2 else "2"] * 4,
    ]
    term = "*".join(random.sample(factors, random.randint(1, 2)))
    neighbor = f"Sum({term}, ({index}, {high} + 1, {high} + 1))"
    return f"Sum({term}, ({index}, {low}, {high}))", neighbor


def assert_random_values_are_kept(seeds):
    changed = 0
    for random in map(Random, seeds):
        (one, neighbor), (other, _) = random_sum(random), random_sum(random)
        tree = parse(one + random.choice(["", f" + {neighbor}", f" - 2*{other}", f" + {other}"]))
        facts = ["m >= 0", "D >= 0", "t >= 0", "m + D <= n", "t <= n", "n - t <= D", "D >= 1"]
        given = [parse(fact) for fact in facts if random.random() < 0.65]
        result = assert_value_is_kept(tree, given)
        changed += to_text(result).count("Sum") < to_text(tree).count("Sum")
    assert changed > len(seeds) / 5


def test_random_sums_keep_their_values():
    assert_random_values_are_kept(range(40))


@pytest.mark.slow
def test_many_random_sums_keep_their_values():
    assert_random_values_are_kept(range(40, 500))
