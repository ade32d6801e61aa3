"""The work that is measured."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

import combexact as cx

MATRICES = Path(__file__).parents[1] / "examples" / "matrices"
CANCER = ("cancer-zoo8", "cancer-knn15", "cancer-logreg30", "cancer-svm25")
EPS = Fraction(1, 100)


def example(name: str) -> cx.ErrorMatrix:
    return cx.read_matrix(MATRICES / f"{name}.csv")


def monotone_chain(L: int) -> Fraction:
    family = cx.family("monotone-chain", L=L, m=L // 10, D=L // 2)
    return cx.law(family, train=L // 2).overfitting(EPS)


def thresholds(L: int) -> cx.ErrorMatrix:
    """Every threshold rule on one feature, with a fifth of the labels flipped."""
    random = Random(0)
    positive = sum(((i >= L // 2) != (random.random() < 0.2)) << i for i in range(L))
    return cx.ErrorMatrix.from_masks(L, [positive ^ (2**L - 2**cut) for cut in range(L + 1)])


def random_matrix(L: int) -> cx.ErrorMatrix:
    random = Random(0)
    return cx.ErrorMatrix.from_masks(L, [random.getrandbits(L) for _ in range(32)])


def two_models() -> list[list[int]]:
    return [[0, 0]] * 8617 + [[0, 1]] * 267 + [[1, 0]] * 366 + [[1, 1]] * 750


def five_models() -> list[list[bool]]:
    """On 10,000 objects, of which some are hard for all."""
    random = Random(0)
    return [[i < 600 or random.random() < 0.04 for _ in range(5)] for i in range(10_000)]


def digits_grid(seed: int) -> Any:
    """The errors of 64 support vector machines on 1,000 digits, which the seed holds out."""
    from sklearn.datasets import load_digits
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    X, y = load_digits(return_X_y=True)
    held, fitted = np.split(np.random.default_rng(seed).permutation(len(y)), [1000])
    X = StandardScaler().fit(X[fitted]).transform(X)
    models = (SVC(C=C, gamma=x) for C in np.logspace(-1, 3, 8) for x in np.logspace(-4, -1, 8))
    return np.column_stack(
        [m.fit(X[fitted], y[fitted]).predict(X[held]) != y[held] for m in models]
    )


def half_for_training(matrix: cx.ErrorMatrix, engine: str = "auto", **options: Any) -> Any:
    return cx.law(matrix, matrix.objects // 2, engine=engine, **options)


def _padded(matrix: cx.ErrorMatrix, L: int) -> cx.ErrorMatrix:
    return cx.ErrorMatrix.from_masks(L, matrix.masks)


def _blocks(copies: int, L: int) -> Any:
    rows = example("cancer-zoo8").rows() * copies
    return half_for_training(_padded(cx.ErrorMatrix(rows), L), "blocks")


def _sample(samples: int) -> Any:
    return half_for_training(example("digits-zoo8"), "sample", samples=samples)


# For each engine, a case and then ten times its size.
GROWTH: dict[str, Callable[[], Any]] = {
    "`formula`, monotone chain, L = 100,000": partial(monotone_chain, 100_000),
    "`formula`, L = 1,000,000": partial(monotone_chain, 1_000_000),
    "`blocks`, `cancer-zoo8`, L = 400": partial(_blocks, 1, 400),
    "`blocks`, with easy objects added, L = 4,000": partial(_blocks, 1, 4000),
    "`blocks`, with every object ten times, L = 4,000": partial(_blocks, 10, 4000),
    "`chain`, threshold rules, L = 80": lambda: half_for_training(thresholds(80), "chain"),
    "`chain`, L = 800": lambda: half_for_training(thresholds(800), "chain"),
    "`enumerate`, 32 algorithms, 155 million splits": lambda: cx.law(
        random_matrix(30), 15, engine="enumerate"
    ),
    "`enumerate`, 1,476 million splits": lambda: cx.law(random_matrix(35), 13, engine="enumerate"),
    "`sample`, `digits-zoo8`, 1,000,000 splits": partial(_sample, 10**6),
    "`sample`, 10,000,000 splits": partial(_sample, 10**7),
}
