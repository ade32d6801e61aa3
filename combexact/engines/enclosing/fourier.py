"""Fourier inversion, for a few contestants who differ on many objects: in several dimensions, the
method of Davies, "Numerical inversion of a characteristic function".

A contestant wins if each rival's lead in train errors is large enough. On the likely leads that
step is a square wave, which is a sum of harmonics. Choosing one harmonic for each rival gives a
term that is a product over the objects. A search by rival drops the many terms that are tiny.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import inf, log
from typing import NamedTuple

import numpy as np
from gmpy2 import context, mpq

from combexact.engines.budget import Cost
from combexact.engines.contest import Contest
from combexact.engines.enclosing.bernoulli import BernoulliSampling, at_most, rounding
from combexact.engines.enclosing.tables import Approximation, Filling, Table, TooNarrow
from combexact.engines.enclosing.ties import Ties, ties
from combexact.engines.job import Job
from combexact.engines.residues import Array

_MOST_CONTESTANTS, _MOST_NODES = 10, 200
_CHUNK = 2**11
# A piece of work is the last levels of the search below a few paths, each about this long.
_PATH_SECONDS, _PATHS_PER_PIECE, _BRANCHING = 0.02, 16, 8
_SECONDS_PER_TERM, _SECONDS_PER_CELL = 1e-6, 2e-10
# The dropped terms' sum, and the number of kept ones, vary about as these powers of the threshold.
_SLOPE, _GROWTH = 0.8, -0.24
# The farthest that a threshold is extrapolated.
_LEAP = 1000


class _Branch(NamedTuple):
    """Paths of one length, each with the product of its coefficients at each node of the ties."""

    paths: Array
    weights: Array


class _Total(NamedTuple):
    """Terms' sum and number, a bound on the dropped ones, the kept ones' weight, and chunks."""

    cells: Array
    terms: int = 0
    dropped: float = 0
    weight: float = 0
    chunks: int = 1


@dataclass(frozen=True)
class _Series:
    """One winner's sum. A block holds the objects on which the same contestants err."""

    sampling: BernoulliSampling
    start: _Branch
    differs: Array
    roots: Array
    # For each rival, the coefficients by harmonic and node.
    coefficients: list[Array]
    # For each rival, what multiplies those to bound all the terms below a path.
    reach: Array
    sizes: Array
    groups: list[Array]
    wrong: Array
    right: Array
    e: range
    g: range
    # The chance that a lead is beyond the period of its square wave.
    aliased: float


def forecast(job: Job, allowance: mpq) -> Cost:
    """A rough guess, from the volume of the ball of harmonics that matter."""
    size = job.contest.size
    if size > _MOST_CONTESTANTS or sum(map(len, job.contest.copies)) > 20 * _MOST_NODES:
        return Cost(inf, 0)
    terms = 2 * size * (0.63 * log(size**2 / float(allowance))) ** (size - 1)
    return _cost(job, terms)


def _cost(job: Job, terms: float) -> Cost:
    cells = job.contest.disputed**2 / 4
    seconds = terms * (_SECONDS_PER_TERM + _SECONDS_PER_CELL * cells) / job.workers
    return Cost(seconds, job.local_workers * (2**26 + 16 * cells))


def approximate(job: Job, allowance: mpq) -> Approximation:
    contest, sampling = job.contest, BernoulliSampling(job.contest.matrix.objects, job.l)
    rule, inflation = ties(contest, _MOST_NODES), sampling.inflation(contest.disputed)
    # The kept terms' weights add up to less than about 4 for each rival.
    tail = float(allowance) * sampling.exactly_l / (100 * contest.size * 4**contest.size)
    aliasing = float(allowance) / (3 * inflation * contest.size**2)
    series = [_series(contest, sampling, rule, a, aliasing, tail) for a in range(contest.size)]
    filling = Filling(contest, job.l, tail)
    fixed = at_most(inflation * sum(own.aliased for own in series)) * rule.most
    fixed += max(rule.most - 1, 1 - rule.least)
    if 2 * fixed > allowance:
        raise TooNarrow

    # Searches that only bound the terms come first, to find the threshold and the cost.
    threshold, adds = 1e-5, False
    while True:
        totals = _totals(job, series, threshold, adds)
        dropped = at_most(sum(total.dropped for total in totals))
        noise = sum(map(partial(_noise, filling, inflation), series, totals), mpq(0))
        if adds and fixed + noise + dropped <= allowance:
            break
        if 4 * noise > allowance:
            raise TooNarrow
        step = float(min(mpq(9, 10) * (allowance - fixed - noise) / dropped, mpq(1))) ** (
            1 / _SLOPE
        )
        job.require("enclose", _cost(job, sum(total.terms for total in totals) * step**_GROWTH))
        adds = step * _LEAP > 1
        threshold *= step if adds else step * _LEAP / 3
    rows = {
        a: filling.row(Table(total.cells, own.e.start, own.g.start))
        for a, (own, total) in enumerate(zip(series, totals, strict=True))
    }
    return Approximation(rows, fixed + noise + dropped)


def _noise(filling: Filling, inflation: float, series: _Series, total: _Total) -> mpq:
    """The kept terms' rounding, and their parts outside the tables."""
    sampling, rivals, n = series.sampling, len(series.roots), len(series.wrong) + len(series.right)
    depth = (n + 2) * (6 * rivals + 12) + _MOST_NODES + 2 * _CHUNK + 2 * total.chunks
    sides = (series.wrong, series.e), (series.right, series.g)
    outside = sum(sampling.outside(len(objects), counts) for objects, counts in sides)
    relative = rounding(depth + filling.roundings) * at_most(inflation)
    return at_most(total.weight) * (
        relative + at_most((outside + filling.omitted) / sampling.exactly_l)
    )


def _totals(job: Job, series: Sequence[_Series], threshold: float, adds: bool) -> list[_Total]:
    terms = _PATH_SECONDS / (_cost(job, 1).seconds * job.workers)
    levels = max(int(log(terms, _BRANCHING)), 1)
    pieces, parts = [], []
    for a, own in enumerate(series):
        dropped: list[float] = []
        for paths, weights in _search(own, own.start, len(own.roots) - levels, threshold, dropped):
            # Dealt out like cards, so that the hands cost about the same.
            hands = -(-len(paths) // _PATHS_PER_PIECE)
            pieces += [(a, _Branch(paths[i::hands], weights[i::hands])) for i in range(hands)]
        parts.append([_Total(np.zeros((len(own.e), len(own.g))), dropped=sum(dropped))])
    work = partial(_piece, series, threshold, adds)
    found = job.map(work, pieces, "adding harmonics" if adds else "bounding harmonics")
    for (a, _), total in zip(pieces, found, strict=True):
        parts[a].append(total)
    return [_Total._make(map(sum, zip(*own, strict=True))) for own in parts]


def _piece(
    series: Sequence[_Series], threshold: float, adds: bool, piece: tuple[int, _Branch]
) -> _Total:
    from combexact.engines.kernels.fourier import add_terms

    own, dropped = series[piece[0]], list[float]()
    cells = np.zeros((len(own.e), len(own.g)) if adds else (1, 1))
    sides = own.wrong, own.right, own.sampling.p, own.sampling.q, own.e.start, own.g.start
    terms, weight, chunks = 0, 0.0, 1
    for paths, weights in _search(own, piece[1], len(own.roots), threshold, dropped):
        terms, weight, chunks = terms + len(paths), weight + abs(weights).sum(), chunks + 1
        if adds:
            add_terms(paths, weights.sum(axis=1), own.differs, own.roots, *sides, cells)
    return _Total(cells, terms, sum(dropped), weight, chunks)


def _search(
    series: _Series, branch: _Branch, length: int, threshold: float, dropped: list[float]
) -> Iterator[_Branch]:
    """The paths of this length below the branch, in chunks. `dropped` gets bounds on the rest."""
    from combexact.engines.kernels.fourier import bound_children

    rival = branch.paths.shape[1]
    for start in range(0, len(branch.paths), _CHUNK):
        paths, weights = (x[start : start + _CHUNK] for x in branch)
        if rival >= length:
            yield _Branch(paths, weights)
            continue
        coefficients, groups = series.coefficients[rival], series.groups[rival]
        count, spread = len(coefficients), 2 * series.sampling.p * series.sampling.q
        bounds, sizes = np.empty((len(paths), count)), np.bincount(groups, series.sizes).astype(int)
        bound_children(
            paths, series.differs, series.roots, series.sizes, groups, sizes, spread, bounds
        )
        bounds *= np.einsum("in,jn->ij", abs(weights), abs(coefficients) * series.reach[rival])
        # Terms come in conjugate pairs. The one whose first harmonic is lower stands for both.
        is_real = paths.sum(axis=1) == 0
        twice = np.repeat([1, 2, 0], [1, count // 2, count // 2])
        bounds[is_real] *= twice
        parents, harmonics = np.nonzero(bounds >= threshold)
        bounds[parents, harmonics] = 0
        dropped.append(float(bounds.sum()))
        below = weights[parents] * coefficients[harmonics]
        below *= np.where(is_real[parents], twice[harmonics], 1)[:, None]
        children = _Branch(np.column_stack([paths[parents], harmonics]), below)
        yield from _search(series, children, length, threshold, dropped)


def _series(
    contest: Contest, sampling: BernoulliSampling, rule: Ties, a: int, aliasing: float, tail: float
) -> _Series:
    table = contest.matrix.array().astype(np.int64)
    rivals = sorted(set(range(contest.size)) - {a}, key=lambda b: -contest.matrix.distance(a, b))
    rows, sizes = np.unique(table[:, [a, *rivals]], axis=0, return_counts=True)
    errs, differs = rows[:, 0], np.ascontiguousarray((rows[:, 1:] ^ rows[:, :1]).T)
    is_disputed = differs.any(axis=0)
    wrong, right = (
        np.repeat(np.arange(len(rows)), sizes * is_disputed * x) for x in (errs, 1 - errs)
    )

    harmonics, aliased = [], 0.0
    for b, row in zip(rivals, differs, strict=True):
        lead = contest.handicaps[a] - contest.handicaps[b] + (b < a and not contest.shared)
        gains, losses = int(sizes @ (row > errs)), int(sizes @ (row & errs))
        gaps = abs(np.arange(-losses, gains + 1) - lead)
        by_gap = np.bincount(gaps, sampling.leads(gains, losses), gaps.max() + 4)
        beyond = by_gap[::-1].cumsum()[::-1]
        half = 2 + 2 * int(np.argmax(beyond[2::2] <= aliasing))
        harmonics.append(_square_wave(half, lead, rule.factors[b]))
        aliased += float(beyond[half])
    roots = np.ones((len(rivals), max(len(own) for own, _ in harmonics)), complex)
    for row, (own, _) in zip(roots, harmonics, strict=True):
        row[: len(own)] = own
    coefficients = [own for _, own in harmonics]

    # A quarter of the undisputed objects carries a bound on a polynomial over to its coefficients.
    held = sizes // 4 * ~is_disputed
    norms = np.prod([np.sqrt((sampling.joining(n) ** 2).sum()) for n in held.tolist()])
    later = [abs(own).sum(axis=0) for own in coefficients[:0:-1]]
    reach = np.cumprod([np.full(len(rule.weights[a]), norms / sampling.exactly_l), *later], axis=0)
    groups = [
        np.unique(np.vstack([errs, differs[m + 1 :]]), axis=1, return_inverse=True)[1].ravel()
        for m in range(len(rivals))
    ]
    start = _Branch(np.zeros((1, 0), np.int64), rule.weights[a][None].astype(complex))
    e, g = sampling.likely(len(wrong), tail), sampling.likely(len(right), tail)
    return _Series(
        sampling=sampling,
        start=start,
        differs=differs,
        roots=roots,
        coefficients=coefficients,
        reach=reach[::-1],
        sizes=sizes - held,
        groups=groups,
        wrong=wrong,
        right=right,
        e=e,
        g=g,
        aliased=aliased,
    )


def _square_wave(half: int, lead: int, factors: Array) -> tuple[Array, Array]:
    """Roots z and coefficients c, such that the sum of c * z^d is 0 for d below the lead, the
    factor at the lead, and 1 above it, wherever |d - lead| < half.

    >>> roots, coefficients = _square_wave(4, 1, np.array([0.25]))
    >>> print(*(abs(roots**d @ coefficients[:, 0]).round(9) for d in range(-2, 5)))
    0.0 0.0 0.0 0.25 1.0 1.0 1.0
    """

    def turns(parts: int, times: int) -> Array:
        """The odd powers of a root of unity, with both parts correctly rounded."""
        root = context(precision=53).root_of_unity
        return np.array([complex(root(parts, j * times % parts)) for j in range(1, 2 * half, 2)])

    halves = turns(4 * half, 1)[:, None]
    odd = (factors - 0.5 - 0.5j * (halves.real / halves.imag)) / half
    coefficients = np.vstack([np.full(len(factors), 0.5), odd * turns(2 * half, -lead)[:, None]])
    return np.append(1, turns(2 * half, 1)), coefficients
