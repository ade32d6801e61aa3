"""The sum of one product over a batch of indices.

The batch is cut into stretches on which no binomial is 0. There the product is its first value
times ratios of factorials, which are short, and binary splitting adds it up: Haible and
Papanikolaou, "Fast multiprecision evaluation of series of rational numbers".
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import mul, sub

from gmpy2 import mpq, mpz

from combexact.errors import Undefined
from combexact.exact import binary_splitting, counts
from combexact.exact.rational import Exact
from combexact.exact.real import Value, is_rational
from combexact.exact.stepping import NEAR
from combexact.exact.work import bits, gcd_work, product_work
from combexact.formulas.evaluator.columns import (
    Column,
    Line,
    Unsuited,
    entry,
    minus,
    nonnegative,
    part,
    plus,
    times,
    values,
    wholes,
)
from combexact.formulas.evaluator.run import Run

Wholes = Column[int]

# The longest ratio between neighboring terms that is worth stepping by.
_RATIO_BITS = 8192
_STRETCH_WORK, _TERM_WORK, _MOVE_WORK = 40_000, 300, 700


class Batch:
    """The factors of a product at the positions 0 to n - 1. An exponent is 1 or -1."""

    def __init__(self, run: Run, n: int, place: object) -> None:
        self.run, self.n, self.place = run, n, place
        self.spans = [range(n)]
        self.coefficient: Column[Exact] = Line(1)
        self.binomials: list[tuple[Wholes, Wholes, int]] = []
        self.factorials: list[tuple[Wholes, int]] = []
        self.powers: list[tuple[mpq, Wholes]] = []
        # The arguments of H, the last one rounded down.
        self.tail: list[Wholes] = []

    def scale(self, column: Column[Exact], inverted: bool, divides: bool) -> None:
        if divides and not all(values(column, self.n)):
            raise Undefined("division by zero")
        if inverted:
            column = [mpq(1, x) for x in values(column, self.n)]
        self.coefficient = times(self.coefficient, column, self.n)

    def include(self, kind: str, given: list[Column[Exact]], inverted: bool, divides: bool) -> None:
        """Multiply by C, h, H, factorial or `**` of the arguments. H's last one is whole too."""
        n, exponent = self.n, -1 if inverted else 1
        if kind == "**":
            base = entry(given[0], 0)
            if not base or any(x.denominator != 1 for x in values(given[1], n)):
                raise Unsuited
            self.powers.append((mpq(base) ** exponent, wholes(given[1], n, "an exponent")))
            return
        if kind == "H" and (divides or self.tail):
            raise Unsuited
        role = f"{'the' if kind == 'factorial' else 'an'} argument of {kind}"
        arguments = [wholes(column, n, role) for column in given]
        if kind == "factorial":
            if nonnegative(arguments[0], [range(n)]) != [range(n)]:
                counts.factorial(min(values(arguments[0], n)))
            self.factorials.append((arguments[0], exponent))
        elif kind == "C":
            self._include_binomial(arguments[0], arguments[1], exponent, divides)
        elif kind == "h":
            L, l, m, s = arguments
            self._include_binomial(m, s, exponent, divides)
            self._include_binomial(minus(L, m, n), minus(l, s, n), exponent, divides)
            self._include_binomial(L, l, -exponent, divides)
        else:
            self.tail = arguments

    def total(self) -> Value:
        total: Value = 0
        for span, tables in self._stretches():
            total = self.run.add(total, self._stretch_total(span, tables))
        return total

    def _include_binomial(self, upper: Wholes, lower: Wholes, exponent: int, divides: bool) -> None:
        rest = minus(upper, lower, self.n)
        everywhere = [range(self.n)]
        if divides and nonnegative(rest, nonnegative(lower, everywhere)) != everywhere:
            raise Undefined("division by zero")
        self.spans = nonnegative(rest, nonnegative(lower, self.spans))
        self.binomials.append((upper, lower, exponent))

    def _stretches(self) -> Iterator[tuple[range, list[Wholes]]]:
        """Where the product may not be 0, with the cells of H's table unless H is 1 there."""
        n, spans = self.n, self._without_zero_ends()
        if not (self.tail and spans):
            yield from ((span, []) for span in spans)
            return
        L, l, m, p = self.tail
        q, r, unmarked = minus(m, p, n), minus(l, p, n), minus(L, m, n)
        s = minus(unmarked, r, n)
        self.run.spend(2 * _TERM_WORK * n)
        for column in (l, minus(L, l, n), m, unmarked, p, s):
            spans = nonnegative(column, spans)
        q_less, r_less = plus(q, Line(-1), n), plus(r, Line(-1), n)
        for span in spans:
            start = span.start
            for inside in nonnegative(r_less, nonnegative(q_less, [span])):
                if start < inside.start:
                    yield range(start, inside.start), []
                yield inside, [p, q, r, s]
                start = inside.stop
            if start < span.stop:
                yield range(start, span.stop), []

    def _without_zero_ends(self) -> list[range]:
        if isinstance(self.coefficient, Line):
            return self.spans if any(self.coefficient) else []
        found = []
        for span in self.spans:
            counted = list(map(bool, self.coefficient[span.start : span.stop]))
            if True in counted:
                found.append(span[counted.index(True) : len(span) - counted[::-1].index(True)])
        return found

    def _stretch_total(self, span: range, cells: list[Wholes]) -> Exact:
        run, n = self.run, len(span)
        binomials = self.binomials + ([(self.tail[0], self.tail[1], -1)] if cells else [])
        binomials = [(part(a, span), part(b, span), exponent) for a, b, exponent in binomials]
        factorials = [(part(column, span), exponent) for column, exponent in self.factorials]
        powers = [(base, part(column, span)) for base, column in self.powers]
        run.spend(_STRETCH_WORK + _TERM_WORK * n)
        ups, downs = _ratios(n, binomials, factorials, powers)
        coefficients = values(part(self.coefficient, span), n)
        steps = _weighted(ups, downs, coefficients)
        if cells:
            top, down = self._tail_series([part(column, span) for column in cells], steps)
        elif binomials or factorials or powers or steps[1] is not downs:
            _, down, top = binary_splitting.series(steps, run.spend)
        else:
            return sum(steps[2])
        sides: dict[int, Value] = {1: mpz(1), -1: mpz(1)}
        for place, (upper, lower, exponent) in enumerate(binomials):
            binomial = run.binomials(entry(upper, 0), entry(lower, 0), (self.place, place))
            sides[exponent] = run.multiply(sides[exponent], binomial)
        for column, exponent in factorials:
            sides[exponent] = run.multiply(sides[exponent], run.factorial(entry(column, 0)))
        first = 1 if sides[1] == sides[-1] else run.divide(sides[1], sides[-1])
        for base, column in powers:
            first = run.multiply(first, run.power(base, entry(column, 0)))
        assert is_rational(first)
        return _quotient(run, top * first.numerator, down * first.denominator)

    def _tail_series(self, cells: list[Wholes], steps: binary_splitting.Steps) -> tuple[int, int]:
        n = len(steps[0])
        distance = sum(map(_longest_step, cells))
        if distance > NEAR or sum(entry(cell, 0) for cell in cells).bit_length() > 64:
            raise Unsuited
        self.run.spend(_MOVE_WORK * n * (1 + distance))
        tables = list(zip(*(values(cell, n) for cell in cells), strict=True))
        return self.run.tails(self.place).series(tables, steps)


def _quotient(run: Run, top: Exact, down: Exact) -> Exact:
    """Reducing is as quick as dividing when the fraction is nearly whole, as it mostly is."""
    run.spend(8 * product_work(max(bits(top) - bits(down), bits(down) // 2), bits(down)))
    value = mpq(top, down)
    run.spend(gcd_work(bits(down), bits(value.denominator)))
    return value.numerator if value.denominator == 1 else value


def _weighted(
    ups: list[int], downs: list[int], coefficients: Sequence[Exact]
) -> binary_splitting.Steps:
    """The steps for `binary_splitting.series` that add each term times its coefficient."""
    if set(map(type, coefficients)) <= {int, mpz}:
        return ups, downs, list(map(mul, ups, coefficients))
    tops, bottoms = [x.numerator for x in coefficients], [x.denominator for x in coefficients]
    return list(map(mul, ups, bottoms)), list(map(mul, downs, bottoms)), list(map(mul, ups, tops))


def _ratios(
    n: int,
    binomials: list[tuple[Wholes, Wholes, int]],
    factorials: list[tuple[Wholes, int]],
    powers: list[tuple[mpq, Wholes]],
) -> tuple[list[int], list[int]]:
    """For each position, the product there over the product before, as `up/down`; first 1/1."""
    factorials = list(factorials)
    for upper, lower, exponent in binomials:
        factorials += (upper, exponent), (lower, -exponent), (minus(upper, lower, n), -exponent)
    exponents: Counter[tuple[bool, tuple[int, ...]]] = Counter()
    for column, exponent in factorials:
        exponents[isinstance(column, Line), tuple(column)] += exponent
    sides: dict[int, list[Sequence[int]]] = {1: [], -1: []}
    length = 0
    for (is_line, entries), exponent in exponents.items():
        column = Line(*entries) if is_line else list(entries)
        if exponent and (step := _longest_step(column)):
            length += abs(exponent) * step * (entry(column, 0) + n * step).bit_length()
            if length > _RATIO_BITS:
                raise Unsuited
            for direction, factors in _factorial_ratios(values(column, n)):
                sides[direction if exponent > 0 else -direction] += [factors] * abs(exponent)
    for base, column in powers:
        length += _longest_step(column) * bits(base)
        if length > _RATIO_BITS:
            raise Unsuited
        changes = [new - old for old, new in pairwise(values(column, n))]
        ratio = {change: base**change for change in set(changes)}
        sides[1].append([ratio[change].numerator for change in changes])
        sides[-1].append([ratio[change].denominator for change in changes])
    return _row_products(sides[1], n), _row_products(sides[-1], n)


def _factorial_ratios(xs: Sequence[int]) -> list[tuple[int, Sequence[int]]]:
    """Factors of x! over the one before, with 1 for those above the bar and -1 for those below."""
    if isinstance(xs, range) and abs(xs.step) == 1:
        return [(1, xs[1:])] if xs.step == 1 else [(-1, xs[:-1])]
    rises = [math.perm(new, new - old) if new > old else 1 for old, new in pairwise(xs)]
    falls = [math.perm(old, old - new) if old > new else 1 for old, new in pairwise(xs)]
    return [(1, rises), (-1, falls)]


def _row_products(columns: list[Sequence[int]], n: int) -> list[int]:
    if not columns:
        return [1] * n
    products = columns[0]
    for column in columns[1:]:
        products = list(map(mul, products, column))
    return [1, *products]


def _longest_step(column: Wholes) -> int:
    if isinstance(column, Line):
        return abs(int(column.step))
    return max(map(abs, map(sub, column[1:], column)), default=0)
