"""Ties as factors: a win that T algorithms share is worth 1/T, the integral of x^(T - 1).

So each rival that ties multiplies a win by x, and Gauss-Legendre quadrature does the integral:
Golub and Welsch, "Calculation of Gauss quadrature rules".
"""

from dataclasses import dataclass

import numpy as np
from gmpy2 import mpq

from combexact.engines.contest import Contest
from combexact.engines.enclosing.bernoulli import UNDERFLOW, rounding
from combexact.engines.residues import Array


@dataclass(frozen=True)
class Ties:
    """At each node of the rule, each contestant's weight as the winner and factor as a rival.

    Whoever ties, the rule gives from `least` to `most` times the winner's true share.
    """

    weights: Array
    factors: Array
    least: mpq
    most: mpq


def ties(contest: Contest, nodes: int) -> Ties:
    """Gauss's rule with at most this many nodes. It is checked here, and not taken on trust."""
    if not contest.shared:
        return Ties(np.ones((contest.size, 1)), np.ones((contest.size, 1)), mpq(1), mpq(1))
    copies = np.array([len(same) for same in contest.copies])
    total = int(copies.sum())
    x, w = np.polynomial.legendre.leggauss(min(nodes, (total + 1) // 2))
    x, w = np.clip((x + 1) / 2, 0, 1), abs(w) / 2
    powers = np.vstack([np.ones_like(x), np.tile(x, (total, 1))]).cumprod(axis=0)
    ratios = np.arange(1, total + 1) * (powers[:-1] @ w)
    least, most = (
        mpq(*float(ratio).as_integer_ratio()) for ratio in (ratios.min(), ratios.max(initial=1))
    )
    slack = rounding(4 * (total + len(x) + 4))
    weights = copies[:, None] * w * powers[copies - 1]
    return Ties(
        weights, powers[copies], least * (1 - slack) - UNDERFLOW, most * (1 + slack) + UNDERFLOW
    )
