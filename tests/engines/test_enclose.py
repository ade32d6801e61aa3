"""The enclose engine: the exact value lies inside every enclosure, however much is dropped."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from math import comb, inf
from random import Random

import pytest
from example_matrices import any_rows, chain_rows, example
from hypothesis import given
from hypothesis import strategies as st

import combexact as cx
from combexact.engines import chain
from combexact.engines.budget import Clock, OutOfReach
from combexact.engines.contest import contest
from combexact.engines.enclosing import engine, fourier, paths, pruned
from combexact.engines.enclosing.bernoulli import BernoulliSampling, rounding
from combexact.engines.enclosing.filling_series import FillingSeries
from combexact.engines.job import Job
from combexact.exact.rational import exact
from combexact.theory.measures import MEASURES
from combexact.theory.methods import METHODS

APPROXIMATIONS = {
    "paths": lambda job, allowed: paths.approximate(job, chain.line_up(job.contest), allowed),
    "pruned": lambda job, allowed: pruned.approximate(job, allowed, inf),
    "fourier": fourier.approximate,
}


def models(random, objects, rates):
    """Unrelated errors, with a copy of the first model and some undisputed objects."""
    rows = [[int(random.random() < rate) for rate in rates] for _ in range(objects)]
    rows += [[0] * len(rates)] * random.choice([0, 40]) + [[1] * len(rates)] * random.choice([0, 9])
    return cx.ErrorMatrix([[*row, row[0]] for row in rows])


def rules(random, objects, count):
    flips = [(random.random() < 0.4, random.randint(0, count)) for _ in range(objects)]
    return cx.ErrorMatrix([[int(errs != (a >= at)) for a in range(count)] for errs, at in flips])


def true_distance(law, weights):
    def gap(key):
        true = exact(law.counts.get(key, 0)) / law.splits
        return abs(true - exact(weights.counts.get(key, 0)) / weights.scale)

    return sum(map(gap, {*law.counts, *weights.counts}))


def assert_encloses(enclosed, law, eps):
    def answers(law):
        yield from (law.ccv(), law.mean_deviation(), law.optimism(), law.regret())
        yield from law.choice()
        for strict in False, True:
            yield from (law.overfitting(eps, strict), law.risk(eps, strict))
            yield from (law.tail(eps, of, strict) for of in MEASURES)
            yield from law.shares(eps, strict)

    for bounds, value in zip(answers(enclosed), answers(law), strict=True):
        assert bounds.low <= value <= bounds.high <= bounds.low + enclosed.width
    for e, bounds in enclosed.step_bounds():
        assert law.overfitting(e) in bounds
    for of in MEASURES:
        for eta in 0, "1/20", "1/2", 1, law.tail(eps, of):
            assert law.quantile(eta, of) in enclosed.quantile(eta, of), (of, eta)


@given(st.integers(2, 9), st.sampled_from(list(METHODS)), st.data())
def test_every_enclosure_holds_the_reference_value(objects, method, data):
    rows, l = (
        data.draw(any_rows(objects) | chain_rows(objects)),
        data.draw(st.integers(1, objects - 1)),
    )
    width = data.draw(st.sampled_from(["0.9", "0.2", "1e-3", "1e-6", "1e-30"]))
    enclosed = cx.law(rows, l, method, "enclose", width=width)
    assert_encloses(enclosed, cx.law(rows, l, method, "reference"), Fraction(1, objects))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", ["models", "rules"])
def test_loose_enclosures_drop_much_and_still_hold(kind, method):
    random = Random(method)
    matrix = rules(random, 70, 9) if kind == "rules" else models(random, 50, [0.2, 0.2, 0.3, 0.6])
    law = cx.law(matrix, 30, method, "blocks")
    for width in "1e-6", "0.01", "0.5":
        enclosed = cx.law(matrix, 30, method, "enclose", width=width)
        assert_encloses(enclosed, law, "1/20")
    assert true_distance(law, enclosed.weights) > 1e-4


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", APPROXIMATIONS)
@pytest.mark.parametrize("seeds", [range(4), pytest.param(range(4, 80), marks=pytest.mark.slow)])
def test_each_approximation_is_within_the_distance_that_it_claims(seeds, name, method):
    for seed in seeds:
        random = Random(f"{seed}{method}")
        rates = [random.choice([0.2, 0.3]) for _ in range(random.randint(2, 4))]
        matrix = rules(random, 50, 8) if name == "paths" else models(random, 30, rates)
        l = [matrix.objects // 2, random.randrange(1, matrix.objects)][seed % 2]
        law = cx.law(matrix, l, method, "blocks")
        job = Job(contest(matrix, l, method), l, Clock(cx.Budget()))
        for allowed in map(exact, ["0.5", "0.01", "1e-7"]):
            found = engine._rounded(job, APPROXIMATIONS[name](job, allowed))
            assert true_distance(law, found) <= found.distance <= allowed * exact("1.001"), seed


def test_an_outsider_is_set_aside_and_keeps_its_chance():
    matrix = models(Random(1), 60, [0.2, 0.2, 0.36])
    law, enclosed = cx.law(matrix, 30), cx.law(matrix, 30, engine="enclose", width="0.9")
    assert 2 not in {a for a, _ in enclosed.weights.counts}
    assert law.choice()[2] > 1e-4
    assert_encloses(enclosed, law, "1/10")


@pytest.mark.parametrize(("L", "l", "n"), [(1000, 500, 1000), (1000, 3, 400), (999, 900, 77)])
def test_binomial_chances_keep_to_their_rounding(L, l, n):
    for j, computed in enumerate(BernoulliSampling(L, l).joining(n).tolist()):
        true = Fraction(comb(n, j) * l**j * (L - l) ** (n - j), L**n)
        assert abs(Fraction(computed) - true) <= true * rounding(5 * n + 1) + Fraction(1, 2**1000)


@pytest.mark.parametrize(("name", "l"), [("cancer-svm25", 200), ("thresholds-300", 150)])
def test_real_matrices_to_the_default_width(name, l):
    law = cx.law(example(name), l)
    with ThreadPoolExecutor(1) as alone:
        enclosed = cx.law(example(name), l, engine="enclose", executor=alone)
    assert true_distance(law, enclosed.weights) <= enclosed.weights.distance <= exact("1e-6")
    assert law.overfitting("1/50") in enclosed.overfitting("1/50")


@pytest.mark.slow
def test_a_diagram_and_fourier_inversion_agree_beyond_the_exact_budget():
    matrix = example("digits-zoo8").columns([0, 1, 2, 3, 4, 7])
    job, allowed = Job(contest(matrix, 500, "first"), 500, Clock(cx.Budget())), exact("1e-7")
    x, y = (
        engine._rounded(job, APPROXIMATIONS[name](job, allowed)) for name in ("pruned", "fourier")
    )
    gaps = (abs(x.counts.get(key, 0) - y.counts.get(key, 0)) for key in {*x.counts, *y.counts})
    assert sum(gaps) <= (x.distance + y.distance) * x.scale


@pytest.mark.parametrize(("easy", "noisy", "l"), [(0, 0, 9), (900, 60, 500), (3, 300, 40)])
@pytest.mark.parametrize("tail", [1e-3, 1e-10])
def test_the_filling_series_keeps_to_its_misfit(easy, noisy, l, tail):
    n, rows = 20, [[0, 1]] * 20 + [[0, 0]] * easy + [[1, 1]] * noisy
    series, L = FillingSeries(contest(cx.ErrorMatrix(rows), l, "first"), l, tail), len(rows)
    gap = 0
    for u in range(min(n, l) + 1):
        joining = Fraction(comb(n, u) * l**u * (L - l) ** (n - u), L**n)
        found = (series.coefficients @ series.points**u).real * float(joining)
        by_common = dict(zip(series.likely, map(Fraction, found), strict=True))
        for x in range(min(noisy, l - u) + 1):
            true = Fraction(comb(n, u) * comb(noisy, x) * comb(easy, l - u - x), comb(L, l))
            gap += abs(true - by_common.get(x, 0))
    assert gap <= series.fit.misfit < 1000 * tail


@pytest.mark.slow
def test_a_grid_is_enclosed_under_the_randomized_method():
    matrix = example("digits-grid64")
    enclosed = cx.law(matrix, 500, "randomized", "enclose")
    drawn = cx.law(matrix, 500, "randomized", engine="sample")
    pairs = zip(enclosed.choice(), drawn.choice(confidence="99.999%"), strict=True)
    assert all(x.low <= y.high and y.low <= x.high for x, y in pairs)
    assert enclosed.overfitting("1/50").width <= cx.rational("1e-6")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["cancer-svm25", "digits-logreg30"])
def test_shared_ties_on_real_matrices(name):
    law, enclosed = (cx.law(example(name), 200, "randomized", x) for x in ("blocks", "enclose"))
    assert true_distance(law, enclosed.weights) <= enclosed.weights.distance <= exact("1e-6")


def test_many_models_on_few_objects_are_enumerated():
    random = Random(0)
    matrix = cx.ErrorMatrix.from_masks(18, [random.getrandbits(18) for _ in range(3000)])
    enclosed = cx.law(matrix, 9, engine="enclose")
    assert cx.law(matrix, 9, engine="enumerate").optimism() in enclosed.optimism()


def test_a_refusal_offers_an_estimate():
    matrix = models(Random(0), 400, [0.3] * 40)
    with pytest.raises(OutOfReach, match="no enclosure") as refusal:
        cx.law(matrix, 200, engine="enclose")
    assert refusal.value.offers == ("sample",)


@pytest.mark.parametrize("width", [0, 1, "-1e-6", "narrow", "1e-5000"])
def test_a_width_is_a_small_positive_number(width):
    with pytest.raises(cx.CombexactError, match=r"width|narrow"):
        cx.law(example("small"), 7, engine="enclose", width=width)


def test_an_enclosure_cannot_pass_for_exact_and_prints_outward():
    enclosed = cx.law(example("small"), 8, engine="enclose")
    assert not isinstance(enclosed, cx.Law) and "guaranteed" in enclosed.written()
    with pytest.raises(TypeError):
        enclosed.ccv() + 1
    for value in map(cx.Rational, ["1/3", "-2/3", "1/7000000000"]):
        low, high = map(Fraction, repr(cx.Enclosure(value, value)).strip("[]").split(", "))
        assert low <= value <= high
