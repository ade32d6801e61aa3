"""Whatever the checker accepts must agree with direct evaluation.

`prove` looks for small counterexamples first, which would hide a faulty checker. So these tests
hand false claims straight to the search and the checker.
"""

from contextlib import suppress
from itertools import product
from math import factorial, prod
from random import Random

import pytest
from gmpy2 import mpq
from identities import BY_NAME, grid, holds, shifted

from combexact.algebra.linear import INDICES
from combexact.errors import Rejected, Undefined
from combexact.formulas.evaluate import evaluate
from combexact.formulas.parse import parse
from combexact.kernel.identities.proposition import Proposition, conjuncts
from combexact.kernel.identities.replay import check_steps, written
from combexact.kernel.identities.translate import goals
from combexact.search import as_formulas
from combexact.search.identities.proofs import find_steps
from combexact.search.solving import Stuck
from combexact.syntax.text import to_text
from combexact.syntax.tree import Compare, Number, sum_of

SEEDS = [
    "long-chain-total", "short-chain-total", "unimodal-inner-sum", "hypergeometric-total",
    "wedge-total", "row-sum", "row-squares", "alternating-row", "half-row", "row-over-successor",
    "subset-of-a-subset", "binomial-inversion", "even-places", "parallel-summation",
    "upper-summation", "alternating-partial-row", "ratio-of-rows", "beta-integral", "harmonic",
    "binomial-theorem", "geometric", "three-to-the-n", "touchard", "factorial-weights",
]  # fmt: skip


def accepted(claim):
    """Whether the checker accepts what the search finds, with no look at any point."""
    with suppress(Rejected, Stuck):
        return bool(grid(claim) and check_steps(claim, written(find_steps(claim))))
    return False


def perturbed(identity, generator):
    statement = parse(identity["claim"])
    given = [part for text in identity["given"] for part in conjuncts(parse(text))]
    for _ in range(generator.choice([1, 1, 2])):
        change = generator.random() if given else 0
        if change < 0.55:
            statement = shifted(statement, generator)
        elif change < 0.8:
            i = generator.randrange(len(given))
            given[i] = shifted(given[i], generator)
        else:
            given.pop(generator.randrange(len(given)))
    return Proposition(statement, tuple(given), frozenset(identity.get("real", ())))


def test_perturbed_identities_are_accepted_only_if_true():
    generator, verdicts = Random(1), []
    for name in SEEDS * 7:
        claim = perturbed(BY_NAME[name], generator)
        true = all(holds(claim, point) for point in grid(claim))
        verdicts.append((accepted(claim), true))
        assert verdicts[-1] != (True, False), list(map(to_text, (claim.statement, *claim.given)))
    assert verdicts.count((True, True)) > 30
    assert verdicts.count((False, False)) > 80


def random_formula(generator, names=("m", "n"), size=3):
    def linear():
        terms = (f"{generator.choice([-1, 0, 0, 1, 1, 2])}*{name}" for name in names)
        return f"({' + '.join(terms)} + {generator.randint(-2, 2)})"

    def limit():
        return f"{generator.choice(['0', *names])} + {generator.randint(-2, 2)}"

    def factor():
        start = generator.choice(["t", "-t", "2*t", "t*t", "x + t", "x*t", "n - t", "m"])
        return f"({start} + {generator.choice(['0', '1', '-2', '1/2', '7/3'])})"

    def smaller(*more):
        return random_formula(generator, (*names, *more), size - 1)

    index = generator.choice("ij")
    leaves = [
        lambda: f"C({linear()}, {linear()})",
        lambda: f"C({limit()}, {limit()})",
        lambda: f"C({limit()}, {limit()})",
        lambda: f"factorial(abs({limit()}))",
        lambda: f"C({limit()}, ({limit()} + {limit()})/2)",
        lambda: f"1/factorial({limit()})",
        lambda: f"({generator.choice(['-1', '2', '-2/3', 'x', 'x + 1', '0'])})**{linear()}",
        lambda: f"[{linear()} {generator.choice(['<', '<=', '==', '!='])} 0]",
        lambda: f"[{limit()} < {limit()} or not {limit()} < 1]",
        lambda: f"{generator.choice(['floor', 'ceil'])}(({limit()})/{generator.randint(2, 3)})",
        lambda: f"{generator.choice(['min', 'max'])}({limit()}, {limit()}, 1)",
        lambda: f"{generator.choice('hH')}({limit()}, {limit()}, {limit()}, {limit()})",
        lambda: f"1/({limit()} + {generator.choice([0, 3, 5])})",
        lambda: f"({limit()})**abs({limit()})",
        lambda: f"Product({factor()}{generator.choice('*/')}{factor()}, (t, {limit()}, {limit()}))",
        linear,
    ]
    branches = [
        lambda: f"({smaller()} - {smaller()})",
        lambda: f"{smaller()}*{smaller()}",
        lambda: f"Sum({smaller(index)}, ({index}, {limit()}, {limit()}))",
    ]
    return generator.choice(branches if size > 1 else leaves)()


def value_of(term, goal, point):
    """A term by its definition. It raises if the term is undefined in its region."""
    space, total = goal.space, 0
    for indices in product(range(-22, 23), repeat=term.depth):
        values = [*indices, *[0] * (INDICES - term.depth), *map(point.get, space.names[INDICES:])]

        def at(form, values=values):
            return form.constant + sum(a * x for a, x in zip(form.slope, values, strict=False))

        if all(at(form) >= 0 for form in term.region):
            total += prod(
                [
                    *(1 / divisor(*values) for divisor in term.divisors),
                    *(base(*values) ** at(form) for base, form in term.powers),
                    *(
                        p(t, *values[1:]) ** (exponent if t >= 0 else -exponent)
                        for p, form, exponent in term.products
                        for t in range(min(at(form), 0), max(at(form), 0))
                    ),
                    *(
                        0 if at(form) < 0 > exponent else mpq(factorial(at(form))) ** exponent
                        for form, exponent in term.factorials
                    ),
                ],
                start=term.top(*values),
            )
    return total


@pytest.mark.parametrize("seed", range(4))
def test_a_goal_has_the_value_of_its_formula_and_is_shown_with_that_value(seed):
    generator, compared = Random(seed), 0
    for _ in range(25):
        side = parse(f"{random_formula(generator)} + 0*m*n*x")
        given = tuple(map(parse, generator.choice([(), ("m >= 0", "n >= 0"), ("2 <= m <= n",)])))
        claim = Proposition(Compare((side, Number(0)), ("==",)), given, frozenset("x"))
        try:
            (goal,) = goals(claim)
        except Rejected:
            continue
        for point in grid(claim, 6) if goal.depth < 3 else ():
            evaluate(side, point)  # Being translated, it must be defined.
            point["x"] = mpq(11, 13)  # No term has a pole there.
            expected = evaluate(side, point)
            assert sum(value_of(term, goal, point) for term in goal.terms) == expected, side
            shown = [as_formulas.summed(term, goal.space, goal.context) for term in goal.terms]
            # Shown formulas have conventions for 1/x! at negative x, and for a backward product.
            if not any(term.products for term in goal.terms):
                with suppress(Undefined):
                    assert evaluate(sum_of(shown), point) == expected, side
            compared += 1
    assert compared > 30
