"""A term's nested sums, pooled so that each set of splits is counted once.

Under the randomized method, all the algorithms that tie on a set of splits have a block of it. Such
blocks differ only in small numbers, so they are added up in machine integers. Summation by parts
then turns their hypergeometric tails into one series, whose coefficients are running sums.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from operator import mul
from typing import NamedTuple

import numpy as np
from gmpy2 import divexact, mpq

from combexact import progress
from combexact.budget import timed
from combexact.exact import binary_splitting
from combexact.exact.rational import Exact, exact
from combexact.exact.stepping import Binomials, Tails
from combexact.exact.work import unmetered
from combexact.formulas.evaluate import evaluate
from combexact.formulas.evaluator.arrays import Integers, Points
from combexact.formulas.evaluator.steps import Unfit
from combexact.model.pooling import Pooling
from combexact.model.terms import index_values, most_train_errors, rough_size
from combexact.syntax.tree import free_names
from combexact.theory.measures import Functional
from combexact.theory.terms import Term

_BLOCKS_AT_ONCE = 2**20
# A line takes as much memory as this many blocks.
_LINE_OVERHEAD = 8


class _Pool(NamedTuple):
    """Blocks of the same splits: the weight that they share, and each one's own factor."""

    weight: Exact
    neutral: int
    neutral_train: int
    neutral_errors: int
    factors: Integers
    errors: Integers
    forced_train_errors: Integers


@dataclass(frozen=True)
class PooledTerm:
    """Raises `Unfit` where a number that differs between pooled blocks is not small."""

    term: Term
    pooling: Pooling
    scope: dict[str, int]

    def total(self, functional: Functional, eps: Exact) -> Exact:
        """The sum of the functional's weight over the term's splits."""
        L, l = self.scope["L"], self.scope["l"]
        if not functional.relation:
            value, (splits, errors, train_errors) = functional.weight(L, l), self._moments
            # The weight is linear, and its constant counts once for each split.
            origin = value(0, 0)
            slopes = value(1, 0) - origin, value(0, 1) - origin
            return origin * splits + slopes[0] * errors + slopes[1] * train_errors
        tails, limits, total = Tails(Binomials(unmetered)), np.full(L + 1, -2), mpq(0)
        for pool in self._pools():
            for n in {*pool.errors[limits[pool.errors] == -2].tolist()}:
                limits[n] = min(max(most_train_errors(functional, L, l, eps, n), -1), L)
            tops = limits[pool.errors] - pool.forced_train_errors
            total += pool.weight * _weighted_tails(pool, tops, tails)
        return total

    @cached_property
    def _moments(self) -> tuple[Exact, Exact, Exact]:
        """The sums over the splits of 1, of the errors and of the train errors."""
        binomials, splits, errors, train_errors = Binomials(unmetered), mpq(0), mpq(0), mpq(0)
        for pool in self._pools():
            ways = pool.weight * binomials(pool.neutral, pool.neutral_train, None)
            drawn = mpq(pool.neutral_errors * pool.neutral_train, pool.neutral or 1)
            count = int(pool.factors.sum())
            splits += count * ways
            errors += int(pool.factors @ pool.errors) * ways
            train_errors += (int(pool.factors @ pool.forced_train_errors) + count * drawn) * ways
        return splits, errors, train_errors

    def _pools(self) -> Iterator[_Pool]:
        """From tables of blocks, with a line for each value of the outer indices."""
        outer, last = self.term.each[:-1], self.term.each[-1]
        count = rough_size(outer, self.scope)
        length = rough_size(self.term.each, self.scope) // count + _LINE_OVERHEAD
        lines = progress.track(index_values(outer, self.scope), "adding up ties", count)
        while batch := list(islice(lines, _BLOCKS_AT_ONCE // length + 1)):
            numbers = {x.name: np.array([[line[x.name]] for line in batch]) for x in outer}
            points = Points(self.scope, numbers, {}, np.ones((len(batch), 1), bool))
            low, high = points.whole(last.low), points.whole(last.high)
            # Some lines are longer than the typical one.
            starts = range(low.min(), high.max() + 1, 4 * _BLOCKS_AT_ONCE // len(batch) + 1)
            for start in timed(starts):
                row = np.arange(start, min(start + starts.step, starts.stop))[None]
                live = points.live & (low <= row) & (row <= high)
                yield from self._pooled(Points(self.scope, numbers | {last.name: row}, {}, live))

    def _pooled(self, points: Points) -> Iterator[_Pool]:
        term, L, l = self.term, self.scope["L"], self.scope["l"]
        factors, divisors = points.ratio(self.pooling.small)
        shared = sorted(free_names(self.pooling.large) & points.numbers.keys())
        train, test, marked = map(points.whole, (term.train, term.test, term.neutral_errors))
        keys = [marked, train, *(points.numbers[name] for name in shared), test, divisors]
        errors, forced = points.whole(term.errors), points.whole(term.train_errors)
        counts = points.live & (factors != 0) & (train <= l) & (test <= L - l)
        if not counts.any():
            return
        if int(abs(factors).max()) * L * counts.size >= 2**63:
            raise Unfit
        distinct, places = _grouped(keys)
        order = np.argsort(places := _selected(places, counts), kind="stable")
        places, *columns = (
            places[order],
            *(_selected(x, counts)[order] for x in (factors, errors, forced)),
        )
        if not 0 <= columns[1].min() <= columns[1].max() <= L:
            raise Unfit
        cuts = [0, *np.flatnonzero(np.diff(places)) + 1, len(places)]
        for start, stop in timed(pairwise(cuts)):
            m, f, *values, t, divisor = distinct[places[start]].tolist()
            point = {**self.scope, **dict(zip(shared, values, strict=True))}
            weight = exact(evaluate(self.pooling.large, point)) / divisor
            if weight:
                yield _Pool(weight, L - f - t, l - f, m, *(x[start:stop] for x in columns))


def _selected(values: Integers, chosen: np.ndarray) -> Integers:
    found: Integers = np.broadcast_to(values, chosen.shape)[chosen]
    return found


def _grouped(keys: list[Integers]) -> tuple[Integers, Integers]:
    """The distinct combinations of the keys, in order, and each point's place among them."""
    shape, places = np.broadcast_shapes(*(key.shape for key in keys)), np.zeros((1, 1), np.int64)
    for key in keys:
        span = int(key.max() - key.min()) + 1
        if (int(places.max()) + 1) * span >= 2**63:
            places = np.unique(places, return_inverse=True)[1].reshape(places.shape)
        places = places * span + (key - key.min())
    _, first, inverse = np.unique(places, return_index=True, return_inverse=True)
    at = np.unravel_index(first, shape)
    return np.column_stack([np.broadcast_to(key, shape)[at] for key in keys]), inverse.reshape(
        shape
    )


def _weighted_tails(pool: _Pool, tops: Integers, tails: Tails) -> int:
    """The sum of each block's factor times its splits with at most `top` neutral train errors."""
    L, l, m = pool.neutral, pool.neutral_train, pool.neutral_errors
    low, high = max(0, l - (L - m)), min(m, l)
    if low > high:
        return 0
    total = int(pool.factors[tops >= high].sum()) * tails.binomials(L, l, tails)
    cut = (low <= tops) & (tops < high)
    if not cut.any():
        return total
    first, last = int(tops[cut].min()), int(tops[cut].max())
    by_top = np.zeros(last - first + 1, np.int64)
    np.add.at(by_top, tops[cut] - first, pool.factors[cut])
    reaching = by_top[::-1].cumsum()[::-1]
    total += int(reaching[0]) * tails.counts(L, l, m, first)[0]
    if first < last:
        s = np.arange(first, last)
        ups, downs = ((m - s) * (l - s)).tolist(), ((s + 1) * (L - m - l + s + 1)).tolist()
        steps = [ups, downs, list(map(mul, ups, reaching[1:].tolist()))]
        _, down, added = binary_splitting.series(steps, unmetered)
        total += divexact(tails.point * added, down)
    return total
