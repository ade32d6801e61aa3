"""Which engine runs, what is refused, and what is imported."""

import os
import pickle
import subprocess
import sys
from math import inf
from random import Random

import pytest
from example_matrices import FOLDER, example

import combexact as cx
from combexact.cli import options
from combexact.engines import reference, sample, select
from combexact.engines.budget import Clock, OutOfReach
from combexact.errors import NotApplicable
from combexact.search import closed_forms
from combexact.theory.methods import METHODS

FAMILIES = FOLDER.parent / "families"
ROWS = [[0, 1, 1], [1, 0, 1], [1, 1, 0], [0, 0, 1]]


def python(code, **environment):
    command = [sys.executable, "-c", code]
    run = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert run.returncode == 0, run.stderr
    return run.stdout


def noise(objects, algorithms):
    random = Random(1)
    masks = [random.getrandbits(objects) for _ in range(algorithms)]
    return cx.ErrorMatrix.from_masks(objects, masks)


@pytest.mark.parametrize(
    ("name", "l", "engine"),
    [
        ("small", 8, "reference"),
        ("random-30", 10, "enumerate"),
        ("cancer-knn15", 200, "blocks"),
        ("thresholds-300", 40, "chain"),
    ],
)
def test_auto_picks_the_cheapest_engine(name, l, engine):
    assert cx.law(example(name), l).engine == engine


def test_auto_takes_the_formula_of_a_family():
    assert cx.law(cx.family("monotone-chain", L=200, m=20, D=100), 100).engine == "formula"


@pytest.mark.parametrize(("objects", "algorithms"), [(200, 40), (2000, 600)])
def test_auto_refuses_and_never_estimates(objects, algorithms):
    with pytest.raises(OutOfReach, match=r"no exact .*blocks.*enumerate.*sample") as refusal:
        cx.law(noise(objects, algorithms), objects // 2)
    assert refusal.value.offers == ("sample",)


@pytest.mark.parametrize("name", ["thresholds-300", "cancer-zoo8", "digits-logreg30"])
def test_a_refusal_offers_an_enclosure_that_fits(name):
    with pytest.raises(OutOfReach, match="ask the enclose engine") as refusal:
        cx.law(example(name), 150, engine="enumerate")
    assert pickle.loads(pickle.dumps(refusal.value)).offers == ("enclose", "sample")
    assert cx.law(example(name), 150, engine="enclose").ccv().width <= cx.rational("1e-6")


@pytest.fixture
def discoveries(monkeypatch):
    """The seconds that each discovery is given. None succeeds."""
    given = []

    def discovered(family, method, optional, values, seconds):
        given.append(seconds)
        raise NotApplicable("no closed form")

    monkeypatch.setattr(closed_forms, "discovered", discovered)
    return given


def test_nothing_is_discovered_where_counting_is_quick(discoveries):
    rivals = cx.family(FAMILIES / "five-rivals.toml", L=60, m=1, A=1, B=1, E=2, F=1, G=2)
    assert cx.law(rivals, 30, "randomized").engine == "blocks"
    assert not discoveries


@pytest.mark.parametrize(("forecast", "seconds"), [(6, 4), (500, 40), (inf, 40)])
def test_a_discovery_gets_a_share_of_the_forecast(forecast, seconds, discoveries, monkeypatch):
    monkeypatch.setattr(select._Case, "counting_seconds", lambda case: forecast)
    chain = cx.family(FAMILIES / "three-step-chain.toml", L=9, m=1, D=2)
    assert cx.law(chain, 4).engine == "reference"
    assert discoveries == [seconds]


def test_the_formula_is_taken_after_all_if_the_count_is_refused(monkeypatch):
    monkeypatch.setattr(select._Case, "counting_seconds", lambda case: 0.1)
    chain = cx.family(FAMILIES / "two-step-chain.toml", L=400, m=40, D=60)
    assert cx.law(chain, 200, budget=cx.Budget(memory="1KiB")).engine == "formula"


def test_a_long_formula_gives_way_to_a_quicker_count():
    pair = cx.family("pair", L=700, m0=20, m1=150, m2=140)
    assert cx.law(pair, 350).engine == cx.law(pair.matrix(), 350).engine == "pair"


@pytest.mark.parametrize("engine", ["reference", "enumerate", "blocks", "chain", "sample"])
def test_each_engine_keeps_to_the_time_budget(engine):
    with pytest.raises(OutOfReach, match=f"{engine} would need about .* s, and the budget is"):
        cx.law(example("thresholds-300"), 150, engine=engine, budget=cx.Budget(seconds="1e-6"))


@pytest.mark.parametrize(("name", "l"), [("cancer-zoo8", 200), ("thresholds-300", 150)])
def test_the_memory_budget_is_kept(name, l):
    with pytest.raises(OutOfReach, match="the budget is 100 KiB"):
        cx.law(example(name), l, budget=cx.Budget(memory="100KiB"))


def test_counters_cannot_overflow_under_any_budget():
    with pytest.raises(OutOfReach, match=r"2\^62"):
        cx.law(noise(68, 3), 34, engine="enumerate", budget=cx.Budget(seconds=10**18))


def test_the_command_gives_the_way_to_an_estimate(cli):
    path = FOLDER / "digits-zoo8.csv"
    run = cli("compute", path, "--train", 500, "--eps", "0.02", "--max-memory", "9MiB")
    assert run.status == 3
    assert "blocks would need" in run.err
    assert "--engine sample" in run.err


def test_chain_refuses_what_it_does_not_serve():
    with pytest.raises(NotApplicable, match="flips at most once"):
        cx.law(ROWS, 2, engine="chain")
    with pytest.raises(NotApplicable, match="randomized"):
        cx.law([[0, 1], [1, 1]], 1, "randomized", "chain")


def test_pair_needs_two_distinct_columns():
    with pytest.raises(NotApplicable, match="two distinct columns"):
        cx.law(ROWS, 2, engine="pair")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"engine": "block"}, "did you mean 'blocks'"),
        ({"method": "frist"}, "did you mean 'first'"),
        ({"method": len}, "needs a Sample"),
        ({"learner": len}, "needs a Sample"),
        ({"budget": 60}, "must be a Budget"),
        ({"executor": "cluster"}, "must be a concurrent.futures.Executor"),
        ({"engine": "sample", "samples": 0}, "samples >= 1"),
        ({"engine": "sample", "seed": -1}, "seed >= 0"),
        ({"engine": "sample", "samples": 1.5}, "whole number"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(cx.InputError, match=message):
        cx.law(ROWS, 2, **arguments)


def test_a_sample_takes_its_learner_by_either_name():
    def first_label(X, y):
        return lambda x: y[0]

    objects = cx.Sample([1, 2, 3], [0, 0, 1])
    # Training on object 0 or 1 errs on one of two test objects, and on object 2, on both.
    assert cx.law(objects, 1, first_label).ccv() == cx.rational("2/3")
    assert cx.law(objects, 1, learner=first_label).ccv() == cx.rational("2/3")
    with pytest.raises(NotApplicable, match="needs an error matrix"):
        cx.law(objects, 1, first_label, "blocks")


@pytest.mark.parametrize("objects", [6, 16])
def test_enumerated_counts_are_the_definition_s(objects):
    matrix = noise(objects, 5)
    for name, method in METHODS.items():
        assert select.enumerated_counts(matrix, 5, name) == reference.count(matrix, 5, method)


def test_budgets_read_units_and_refuse_nonsense():
    assert cx.Budget(memory="1.5 GiB").memory == 3 * 2**29
    assert cx.Budget(memory="500MB").memory == 500_000_000
    for bad in {"memory": "4"}, {"memory": "4 parsecs"}, {"seconds": 0}, {"memory": -1}:
        with pytest.raises(cx.InputError):
            cx.Budget(**bad)
    with pytest.raises(OutOfReach, match="within 60 s"):
        Clock(cx.Budget(seconds=60)).check(needed=61)


def test_the_options_repeat_the_library_s_defaults():
    assert cx.Budget(options.MAX_SECONDS, options.MAX_MEMORY) == cx.Budget()
    assert (options.SAMPLES, options.SEED) == (sample.SAMPLES, sample.SEED)


def test_small_cases_do_not_import_numba():
    code = f"""
import sys, combexact as cx
from combexact.engines.select import enumerated_counts
matrix = cx.read_matrix({str(FOLDER / "small.csv")!r})
cx.law(matrix, 8).ccv(), enumerated_counts(matrix, 8, "first")
cx.law(cx.family("monotone-chain", L=200, m=20, D=100), 100).ccv()
print("numba" in sys.modules)
"""
    assert python(code) == "False\n"


@pytest.mark.slow
def test_kernels_are_cached_and_need_no_place_for_a_cache():
    code = """
import combexact as cx
from combexact.engines.kernels.chain import walk
print(cx.law([[0, 1], [1, 0], [0, 0]], 1, engine="chain").ccv(), len(walk.stats.cache_hits))
"""
    ccv = cx.law([[0, 1], [1, 0], [0, 0]], 1, engine="chain").ccv()
    assert python(code) == f"{ccv} 1\n"
    # As in a read-only install, the only place that Numba may try does not apply.
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": ""}
    assert python(code, **nowhere) == f"{ccv} 0\n"


def test_a_family_too_large_for_its_matrix_says_why_it_needed_one():
    box = cx.family("box", L=200, m=10, p=5, D=20)
    with pytest.raises(
        cx.TooLarge, match=r"no closed form .* box under the max-deviation .* and a matrix"
    ):
        cx.law(box, 100, "max-deviation")
    with pytest.raises(cx.TooLarge, match="the blocks engine needs the matrix, and"):
        cx.law(box, 100, engine="blocks")
