"""Choice probabilities and shares of Q, by algorithm or by number of errors."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from combexact.bounds.arguments import exact_law
from combexact.errors import TooLarge
from combexact.exact.rational import NumberLike, Rational, latex_decimal
from combexact.model.law import Law
from combexact.model.per_algorithm import PerAlgorithm
from combexact.reports.plots import canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# With more algorithms than this, a bar is thinner than a dot of ink.
_SEPARATE_BARS = 500


def choice(law: Law, *, by_errors: bool = False, log: bool = False, ax: Axes | None = None) -> Axes:
    """Each algorithm's probability of being chosen.

    With `by_errors`, or over 500 algorithms, a bar holds all that make the same number of errors.
    """
    ax = _bars(exact_law(law), law.choice, law.by_errors, by_errors, log, ax)
    ax.set_ylabel("probability of being chosen")
    return ax


def shares(
    law: Law,
    eps: NumberLike,
    *,
    strict: bool = False,
    by_errors: bool = False,
    log: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Each algorithm's probability of being chosen and overfitting. The bars add up to Q."""
    pooled = partial(exact_law(law).by_errors, eps, strict)
    ax = _bars(law, lambda: law.shares(eps, strict), pooled, by_errors, log, ax)
    total = law.overfitting(eps, strict)
    relation = "=" if 10**4 % total.denominator == 0 else r"\approx"
    symbol = canvas.tail_symbol(eps, strict)
    ax.set_ylabel(f"share of ${symbol} {relation} {latex_decimal(total, 4)}$")
    return ax


def _bars(
    law: Law,
    separately: Callable[[], PerAlgorithm],
    pooled: Callable[[], dict[int, Rational]],
    by_errors: bool,
    log: bool,
    given: Axes | None,
) -> Axes:
    ax = canvas.axes(given)
    values = None if by_errors else _listed(law, separately)
    if values is None:
        values = pooled()
        ax.set_xlabel(f"errors of the chosen algorithm on all {law.objects:,} objects")
        canvas.whole_ticks(ax.xaxis)
    else:
        ax.set_xlabel("algorithm")
        canvas.name_columns(ax, [law.name_of(a) for a in values])
    heights = list(map(float, values.values()))
    ax.bar(list(values), heights, width=0.8 if len(values) < 150 else 1, log=log and any(heights))
    ax.set_xlim(min(values) - 1, max(values) + 1)
    if not any(heights):
        ax.set_ylim(0, 1)
    ax.set_axisbelow(True)
    ax.grid(axis="y", alpha=0.25)
    return ax


def _listed(law: Law, separately: Callable[[], PerAlgorithm]) -> dict[int, Rational] | None:
    try:
        return dict(enumerate(separately())) if law.algorithms <= _SEPARATE_BARS else None
    except TooLarge:
        return None
