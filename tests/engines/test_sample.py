"""The sample engine: fair draws, honest intervals, and no way to pass for exact."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from math import comb
from random import Random

import numpy as np
import pytest
from example_matrices import example
from scipy.stats import binomtest, chisquare

import combexact as cx
from combexact.engines.sample import proportion
from combexact.theory.methods import METHODS


def assert_fits(estimated, law):
    assert set(estimated.hits) <= set(law.counts)
    expected = {key: float(n / law.splits) * estimated.samples for key, n in law.counts.items()}
    common = [key for key, mean in expected.items() if mean >= 10]
    seen, means = [estimated.hits.get(key, 0) for key in common], [expected[key] for key in common]
    # The rare outcomes join the last common one.
    seen[-1] += estimated.samples - sum(seen)
    means[-1] += estimated.samples - sum(means)
    assert chisquare(seen, means).pvalue > 1e-4


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("objects", "l"), [(9, 4), (64, 3), (65, 50), (150, 75), (150, 149)])
def test_draws_follow_the_exact_law(objects, l, method):
    random = Random(objects)
    rows = [[int(random.random() < 0.25) for _ in range(3)] for _ in range(objects)]
    rows = [[*row, row[0]] for row in rows]
    estimated = cx.law(rows, l, method, "sample", samples=40_000, seed=l)
    assert estimated.samples == 40_000
    assert_fits(estimated, cx.law(rows, l, method, "blocks"))


@pytest.mark.parametrize("l", [1, 3, 5])
def test_every_split_is_equally_likely(l):
    # Each split has its own algorithm, which errs on just its test objects.
    masks = [mask for mask in range(2**7) if mask.bit_count() == 7 - l]
    hits = cx.law(cx.ErrorMatrix.from_masks(7, masks), l, engine="sample", samples=100_000).hits
    assert len(hits) == comb(7, l)
    assert chisquare(list(hits.values())).pvalue > 1e-4


def test_the_random_words_are_numpy_s():
    from combexact.engines.kernels.draws import _random_word

    stream = np.random.SFC64(7)
    state = stream.state["state"]["state"].copy()
    assert [_random_word(state) for _ in range(5)] == stream.random_raw(5).tolist()


def test_only_the_seed_decides_the_draws():
    def hits(**options):
        return cx.law(example("digits-zoo8"), 500, engine="sample", samples=150_000, **options).hits

    with ThreadPoolExecutor(1) as alone:
        assert hits(seed=1) == hits(seed=1, executor=alone) != hits(seed=2)


@pytest.mark.parametrize(("hits", "samples"), [(0, 10), (10, 10), (3, 17), (112_084, 10**6)])
def test_the_interval_is_clopper_and_pearson_s(hits, samples):
    estimate = proportion(hits, samples, "99%")
    expected = binomtest(hits, samples).proportion_ci(0.99, method="exact")
    assert (estimate.low, estimate.high) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("strict", [False, True])
def test_each_interval_holds_its_exact_value(strict):
    law, estimated = cx.law(example("small"), 7), cx.law(example("small"), 7, engine="sample")
    level = {"confidence": "99.99%"}
    pairs = [
        (law.overfitting("1/7", strict), estimated.overfitting("1/7", strict, **level)),
        (law.risk("3/7", strict), estimated.risk("3/7", strict, **level)),
        (law.ccv(), estimated.ccv(**level)),
        (law.mean_deviation(), estimated.mean_deviation(**level)),
        (law.optimism(), estimated.optimism(**level)),
        (law.regret(), estimated.regret(**level)),
        (law.tail("1/14", "regret", strict), estimated.tail("1/14", "regret", strict, **level)),
        (law.quantile("1/5", "optimism"), estimated.quantile("1/5", "optimism", **level)),
        *zip(law.choice(), estimated.choice(**level), strict=True),
        *zip(law.shares("1/7", strict), estimated.shares("1/7", strict, **level), strict=True),
    ]
    for value, estimate in pairs:
        assert estimate.low <= value <= estimate.high < estimate.low + 0.01


@pytest.mark.parametrize("samples", [1, 12, 150])
def test_few_draws_give_intervals_that_hold_as_often_as_they_say(samples):
    matrix, held = example("small"), Counter()
    law = cx.law(matrix, 7)
    # The third level lies on a step of the tail, where the quantile is hardest to place.
    levels = [0, "1/20", law.overfitting("1/7", strict=True), 1]
    for seed in range(60):
        estimated = cx.law(matrix, 7, engine="sample", samples=samples, seed=seed)
        pairs = [(law.quantile(eta), estimated.quantile(eta, confidence="90%")) for eta in levels]
        pairs.append((law.optimism(), estimated.optimism("90%")))
        held.update(i for i, (value, found) in enumerate(pairs) if found.low <= value <= found.high)
    assert min(held[i] for i in range(5)) >= 52


def test_an_estimate_cannot_pass_for_exact():
    estimated = cx.law(example("small"), 8, engine="sample", samples=100)
    estimate = estimated.overfitting("1/5")
    assert not isinstance(estimated, cx.Law)
    assert isinstance(estimate, cx.Estimate)
    for text in repr(estimated), estimated._repr_html_(), str(estimate):
        assert "estimate" in text.lower()
    with pytest.raises(TypeError):
        estimate + 1
    with pytest.raises(cx.InputError, match="strictly between 0 and 1"):
        estimated.overfitting("1/5", confidence=95)


@pytest.mark.parametrize("test", [3, 7, 10, 11])
@pytest.mark.parametrize("errors", [1, 2])
def test_an_interval_holds_a_value_on_its_edge(test, errors):
    # One draw says nothing, so the ends are the least and the most that a split can give.
    rows = [[int(i < errors)] for i in range(test + 1)]
    estimate = cx.law(rows, 1, engine="sample", samples=1).ccv()
    low, high = map(Fraction, re.search(r"interval (\S+) to (\S+),", repr(estimate)).groups())
    assert low <= estimate.low <= Fraction(errors - 1, test)
    assert high >= estimate.high >= Fraction(errors, test)


def test_a_printed_interval_is_rounded_outward():
    for hits in range(8):
        estimate = proportion(hits, 7)
        low, high = map(Fraction, re.search(r"interval (\S+) to (\S+),", repr(estimate)).groups())
        assert 0 <= estimate.low - low < 1e-6
        assert 0 <= high - estimate.high < 1e-6
    # With one hit in one draw, the lower end is exactly the tail's probability.
    assert proportion(1, 1).low <= Fraction(1, 40)
