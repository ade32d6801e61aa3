"""What `verify` compiles, remembers or shares, against the definitions at single points."""

from random import Random

import pytest
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st

import combexact as cx
from combexact.bounds.neighbors import nearest_neighbor_rule
from combexact.catalog.universes.samples import ANY_POINTS
from combexact.syntax.values import value_of
from combexact.theory.experiment import Experiment
from combexact.theory.methods import CLAIM_METHODS
from combexact.theory.subsets import Subset
from combexact.verification.observation import Observation, by_enumeration
from combexact.verification.relation import Relation

SIDES = [
    *("Q", "Q_strict", "R(eps + sigma)", "R_strict(1 - eps)", "Q_optimistic", "CCV", "1/3"),
    *("Delta_local*Gamma(eps, sigma)", "eps*R + mean_deviation", "Q_of(0)", "Q_of(0)/2 + P(0)"),
    "Sum(P(a)*H(L, l, n(a), z(n(a))), (a, 0, algorithms - 1))",
    "Pr([deviation(mu(X), X) > eps])",
]
HYPOTHESES = [[], ["Q > 0"], ["2*eps != 1", "n(0) > 0"], ["eps < CCV"]]
# With at most 4 objects, these hold every breakpoint that is linear, and a point of every gap.
GRID = [mpq(n, 24) for n in range(1, 24)]


@settings(max_examples=60)
@given(st.data(), st.sampled_from(SIDES), st.sampled_from(SIDES), st.sampled_from(HYPOTHESES))
def test_a_relation_is_decided_as_the_definitions_have_it(data, left, right, hypotheses):
    sign, L = data.draw(st.sampled_from(["<=", "<", "=="])), data.draw(st.integers(2, 4))
    claim = cx.claim(f"{left} {sign} {right}", family="any-matrix", given=hypotheses)
    statement = claim.parts[0].statement.evaluable
    masks = data.draw(st.lists(st.integers(0, 2**L - 1), min_size=1, max_size=3))
    matrix, relation = cx.ErrorMatrix.from_masks(L, masks), Relation(statement)
    observation = Observation(matrix, L, 0, "pessimistic", by_enumeration)
    for method in data.draw(st.permutations([*CLAIM_METHODS]))[:2]:
        l = data.draw(st.integers(1, L - 1))
        values = {"L": L, "l": l, "k": L - l}
        outcome = relation.decide(values, observation.at(l, method))
        experiment = Experiment(tuple(map(Subset, matrix.error_sets)), L, l, method)
        scope = values | {name: experiment[name] for name in statement.quantities}
        assert not outcome.problem
        if outcome.failure is not None:
            point = {**scope, **outcome.failure}
            assert all(value_of(x, point) for x in statement.stated)
            assert not value_of(statement.formula, point)
            continue
        for point in ({**scope, "eps": eps} for eps in GRID):
            if all(value_of(x, point) for x in statement.stated):
                assert outcome.tried and value_of(statement.formula, point)


@pytest.mark.parametrize("width", range(3))
def test_the_law_of_the_nearest_neighbor_is_that_of_the_learner(width):
    points = ANY_POINTS.draw(Random(width), width, L=6)
    sample = cx.Sample(list(points.coordinates), points.labels)
    for l in range(1, 6):
        found, expected = (
            points.nearest_neighbor_law(l),
            cx.law(sample, l, learner=nearest_neighbor_rule),
        )
        assert (found.matrix, found.counts) == (expected.matrix, expected.counts)
