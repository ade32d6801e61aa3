"""Each engine against its baseline, in one process. A ratio counts only if the answers agree."""

from collections.abc import Callable, Iterator
from math import comb, isclose
from time import perf_counter
from typing import Any

import combexact as cx
from benchmarks import baselines, cases

HEADER = ("Engine", "Work", "Baseline", "Baseline's time", "Engine's time", "Ratio")


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    started = perf_counter()
    return work(), perf_counter() - started


def warm_up() -> None:
    """Load the libraries and the kernels, on other inputs than those that are timed."""
    for engine in "blocks", "chain", "enumerate":
        cases.half_for_training(cases.thresholds(20), engine)
    cases.half_for_training(cases.thresholds(20), "sample", samples=10)
    cases.monotone_chain(2000)
    # These take the three ways of `enclose`: paths, a diagram and Fourier inversion.
    cases.half_for_training(cases.thresholds(20), "enclose")
    cases.half_for_training(cases.example("small"), "enclose")
    cases.half_for_training(cases.random_matrix(600).columns(range(4)), "enclose", width="0.1")


def rows() -> Iterator[tuple[str, ...]]:
    warm_up()
    baselines.monotone_chain_scipy(20, 10, 2, cases.EPS)
    baselines.monotone_chain_sympy(20, 10, 2, cases.EPS)
    cancer, thresholds = list(map(cases.example, cases.CANCER)), cases.example("thresholds-300")
    yield _matrices("blocks", "the four `cancer-*` matrices", cancer, baselines.rival_by_rival)
    yield _matrices("chain", "`thresholds-300`", [thresholds], baselines.lattice_paths)
    yield _enumeration()

    floats, slow = timed(lambda: baselines.monotone_chain_scipy(100_000, 50_000, 10_000, cases.EPS))
    value, fast = timed(lambda: cases.monotone_chain(100_000))
    agree = isclose(floats, value, rel_tol=1e-6)
    yield _row("formula", "monotone chain, L = 100,000", "SciPy, in floats", slow, fast, agree)

    symbolic, slow = timed(lambda: baselines.monotone_chain_sympy(400, 200, 40, cases.EPS))
    value, fast = timed(lambda: cases.monotone_chain(400))
    yield _row("formula", "monotone chain, L = 400", "`sympy.stats`", slow, fast, symbolic == value)


def _matrices(
    engine: str, work: str, matrices: list[cx.ErrorMatrix], baseline: Callable[..., Any]
) -> tuple[str, ...]:
    expected, slow = timed(lambda: [baseline(m.masks, m.objects, m.objects // 2) for m in matrices])
    found, fast = timed(lambda: [cases.half_for_training(m, engine).counts for m in matrices])
    return _row(engine, work, "pure Python", slow, fast, found == expected)


def _enumeration() -> tuple[str, ...]:
    matrix = cases.example("random-30")
    head = cx.ErrorMatrix(matrix.rows()[:20])
    expected, slow = timed(lambda: baselines.every_split(head.masks, 20, 10))
    _, fast = timed(lambda: cases.half_for_training(matrix, "enumerate"))
    agree = cases.half_for_training(head, "enumerate").counts == expected
    slow *= comb(30, 15) / comb(20, 10)
    return _row("enumerate", "`random-30`", "pure Python, scaled from 20 rows", slow, fast, agree)


def _row(
    engine: str, work: str, baseline: str, slow: float, fast: float, agree: bool
) -> tuple[str, ...]:
    if not agree:
        raise AssertionError(f"{engine} and its baseline ({baseline}) disagree on {work}")
    return f"`{engine}`", work, baseline, f"{slow:.3g} s", f"{fast:.3g} s", f"{slow / fast:,.1f}"
