"""What the rules on sets take on trust, against the engines and the enumeration."""

from itertools import permutations, product
from random import Random

import pytest
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st

import combexact as cx
from combexact.errors import Undefined
from combexact.formulas.evaluate import evaluate
from combexact.kernel.general.definitions import (
    AXIOMS,
    FUNCTION_FACTS,
    INTEGER,
    REAL,
    UNIFORM,
    WINS,
)
from combexact.kernel.general.logic import axiom
from combexact.kernel.general.normal import normalized
from combexact.kernel.general.rules import Cell, Goal, OneTerm, Pigeonhole
from combexact.kernel.general.values import has_value
from combexact.kernel.general.world import World
from combexact.search.general.models import evaluable, model, seeded_experiment
from combexact.syntax.building import TRUE, filled
from combexact.syntax.tree import free_names
from combexact.theory.methods import CLAIM_METHODS, METHODS, method_symbol
from combexact.theory.signatures import DEFINED
from combexact.verification.observation import Observation, by_reference

SEEDS = range(12)
THRESHOLDS = (0, mpq(1, 3), mpq(1, 2))


def world_of(text="Q == 0", method="pessimistic", family="any-matrix", **keys):
    (part,) = cx.claim(text, family=family, method=method, **keys).parts
    return World.of(part.statement, (method,))


def scope_of(world, seed):
    """With every order of the algorithms, so that a tie is broken uniformly."""
    experiment = seeded_experiment(world, seed)
    places = range(len(experiment.columns))
    priorities = [places] if world.is_uniform else [*permutations(places)]
    return experiment, model(world, experiment, priorities, seed)


def value(node, world, scope):
    return evaluate(evaluable(world.unfolded(node)), scope)


def holds_everywhere(fact, world, scope):
    ranges = {sort: range(evaluate(size, scope)) for sort, size in world.sizes.items()}
    ranges |= {INTEGER: range(1, 3), REAL: range(3)}
    names = [name for name, _ in fact.variables]
    points = product(*(ranges[sort] for _, sort in fact.variables))
    return all(value(fact.formula, world, scope | dict(zip(names, x, strict=True))) for x in points)


OF_A_MATRIX = [
    "algorithms + 10*Delta + 100*distinct(a)",
    "n(a) + 10*error(a, i) + 100*rho(a, b)",
    "upper(a) + 10*lower(a) + 100*inferiority(a)",
    "size(error_set(a)) + 10*errors(a, union(only(0), objects(2, i)))",
    "size(without(upper_set(a), only(i))) + 10*size(common(lower_set(a), inferiority_set(b)))",
    "member(a, span(1, b)) + within(error_set(a), error_set(b)) + rate(a, all_objects)",
    "Min(provided(n(c), [n(c) >= n(a)]), (c, 0, algorithms - 1))",
    "count(ties(X)) + mean(deviation(a, X)*errors(b, Xbar)*member(i, X))",
    "highest(errors(a, X)) + 10*lowest(provided(errors(a, X), [member(i, X) == 1]))",
    "size(subset(i + 1)) + 10*Sum(member(a, subset(j))*j, (j, 0, 2**algorithms - 1))",
    "mean(rate(a, without(all_objects, X)))",
    "member(a, subset(Sum(2**c*[n(c) <= n(b)], (c, 0, algorithms - 1))))",
    "errors(a, object_subset(Sum(2**x*[error(b, x) == 1 or x == i], (x, 0, L - 1))))",
]
OF_A_METHOD = [
    *("Q", "Q_strict", "R", "R_strict", "CCV", "mean_deviation", "P(a)", "sigma", "Delta_local"),
    *("local(a)", "local_distinct(a)", "Pr(chosen(a, X)*rate(mu(X), X))", "CCV_optimistic"),
    *("Q_of(union(a, b))", "CCV_of(span(0, a))", "Delta_local_of(span(a, algorithms - 1))"),
]


def assert_is_measured(text, method, family="any-matrix", seeds=SEEDS):
    """The kernel reads the formula as `verify` does, and its normal form has that value too."""
    world = world_of(f"{text} == 0", method, family, each=["a", "b", "i"])
    statement, compared = world.statement, 0
    translated = world.translated(statement.formula.operands[0], statement)
    plain = statement.evaluable.formula.operands[0]
    for seed in seeds:
        experiment, scope = scope_of(world, seed)
        rows = [[int(x in own) for own in experiment.columns] for x in range(experiment.L)]
        seen = Observation(cx.ErrorMatrix(rows), experiment.L, experiment.l, method, by_reference)
        source, random = experiment if family == "any-order" else seen, Random(seed)
        for eps in THRESHOLDS:
            point = {x: random.randrange(len(experiment.columns)) for x in "ab"}
            point |= {"i": random.randrange(experiment.L), "eps": eps}
            point |= {x: scope[x] for x in "Llk"}
            if not value(has_value(translated, world), world, scope | point):
                continue
            expected = evaluate(plain, {x: source[x] for x in free_names(plain) - {*point}} | point)
            assert value(translated, world, scope | point) == expected, (seed, point)
            assert value(normalized(world.unfolded(translated)), world, scope | point) == expected
            compared += 1
    assert compared


@pytest.mark.parametrize("text", OF_A_MATRIX)
def test_a_quantity_of_the_matrix_is_defined_as_it_is_measured(text):
    assert_is_measured(text, "pessimistic")


@pytest.mark.parametrize("method", CLAIM_METHODS)
def test_a_quantity_of_the_method_is_defined_as_it_is_measured(method):
    for text in OF_A_METHOD:
        assert_is_measured(text, method, seeds=SEEDS[: 4 if method == "randomized" else 8])


@pytest.mark.parametrize("text", ["wedge(i)", "delta", "monotone", "linear", "label(i)"])
def test_a_quantity_of_an_order_is_defined_as_it_is_measured(text):
    assert_is_measured(text, "first", "any-order")


@pytest.mark.parametrize("which", ["generating", "destroying"])
def test_the_sets_of_a_choice_have_the_sizes_that_are_measured(which):
    assert_is_measured(f"{which}(a) + 10*{which}_errors(a)", "pessimistic")


def test_every_quantity_with_a_definition_is_compared():
    compared = " ".join([*OF_A_MATRIX, *OF_A_METHOD])
    kinds = ("matrix", "split", "choice", "law")
    left = {name for name, x in DEFINED.items() if x.kind in kinds and name not in compared}
    assert left == {"all_algorithms", "spaced", "split"}


@pytest.mark.parametrize("key", AXIOMS)
@pytest.mark.parametrize("method", ["pessimistic", "randomized"])
def test_an_axiom_holds_in_small_matrices(key, method):
    is_of_order = key in ("precedes", "in_wedge")
    if method == "randomized" and (is_of_order or key.startswith("conjecture")):
        method = "optimistic"
    world = world_of(method=method, family="any-order" if is_of_order else "any-matrix")
    texts, tried = [*AXIOMS[key], *[UNIFORM] * (key == "train" and world.is_uniform)], 0
    for seed in SEEDS[: 2 if method == "randomized" else 6]:
        _, scope = scope_of(world, seed)
        for text in texts:
            try:
                assert holds_everywhere(axiom(text, world), world, scope), (text, seed)
                tried += 1
            except Undefined:
                # The enumeration has no sets where a conjecture fails, and no terms past the last.
                assert key.startswith("conjecture")
    assert tried


@pytest.mark.parametrize("method", METHODS)
def test_the_choice_wins_against_every_rival_and_no_other_algorithm_does(method):
    world = world_of(method=method)
    wins = axiom(WINS[method_symbol(method)], world).formula
    for seed in SEEDS[:6]:
        experiment, scope = scope_of(world, seed)
        everybody = range(len(experiment.columns))
        for w in range(evaluate(world.outcomes, scope)):
            winners = [
                a
                for a in everybody
                if all(value(wins, world, scope | {"a": a, "b": b, "w": w}) for b in everybody)
            ]
            assert winners == [value(filled("mu(split(w))"), world, scope | {"w": w})]


SMALL = st.integers(-3, 6)


@given(SMALL, SMALL, SMALL, st.fractions(-2, 7, max_denominator=2))
def test_the_facts_about_functions_hold_outside_their_usual_range_too(p, q, m, z):
    def holds(name, f, p=p, q=q):
        return evaluate(filled(FUNCTION_FACTS[name]), {"f": f, "p": p, "q": q})

    scope = {"p": p, "q": q, "m": m, "z": mpq(z)}
    assert holds("C", evaluate(filled("C(p, q)"), scope))
    assert holds("H", tail := evaluate(filled("H(p, q, m, z)"), scope))
    assert tail <= evaluate(filled("H(p, q, m, z + 1/2)"), scope)
    assert holds("h", evaluate(filled("h(p, q, m, floor(z))"), scope))
    assert holds("product", p * mpq(z), q=mpq(z))
    assert holds("reciprocal", mpq(1, p) if p else 0)


@pytest.mark.parametrize("method", ["first", "randomized"])
@pytest.mark.parametrize("relation", ["", "<=", "=="])
def test_a_cell_has_its_probability(relation, method):
    """The sets may be empty, overlap, or be too large for their side."""
    world, random = world_of(method=method), Random(relation)
    goal, apart = Goal(TRUE, (), (), world), 0
    for seed in range(25):
        _, scope = scope_of(world, seed % 5)
        ends = sorted(random.randint(0, 4) for _ in range(3))
        train, test, marked = (
            filled("[p <= y < q]", p=p - (seed % 7 == 0), q=q)
            for p, q in zip([0, *ends], ends, strict=False)
        )
        threshold = filled("n/2", n=random.randint(-1, 5) * (2 if relation == "==" else 1))
        cell = Cell(
            "y", train=train, test=test, marked=marked, relation=relation, threshold=threshold
        )
        assert value(cell.fact(goal), world, scope), seed
        apart += value(cell.apart(world), world, scope)
    assert 0 < apart < 25


@given(st.sampled_from(["Sum", "Max", "Min"]), st.lists(SMALL, min_size=4, max_size=4), SMALL)
def test_one_term_bounds_a_fold(kind, values, at):
    term = " + ".join(f"({x})*[j == {j}]" for j, x in enumerate(values))
    world, fold = world_of(), filled(f"{kind}({term}, (j, 0, 3))")
    for scheme in (OneTerm(fold), OneTerm(fold, filled("n", n=at), filled("n", n=values[0]))):
        assert value(scheme.fact(Goal(TRUE, (), (), world)), world, {})


@pytest.mark.parametrize("counted", ["distinct(a) == 1", "0 == 0"])
def test_the_pigeonhole_bounds_only_different_sets(counted):
    world = world_of()
    fact = Pigeonhole(filled(counted), filled("error(a, x) == 1")).fact(Goal(TRUE, (), (), world))
    scope = {"L": 1, "algorithms": 3, "error": lambda a, x: a % 2, "twin": lambda a: a % 2}
    assert value(fact, world, scope)
    assert value(fact.operands[1], world, scope) == (counted != "0 == 0")
