"""The law of a model family, declared as hypergeometric terms.

A term stands for the splits that have `train` given objects in the train set and `test` given
objects in the test set. The other objects are neutral, so the chosen algorithm's errors on the
neutral part of the train set are hypergeometric.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import floor, lcm, prod
from typing import NamedTuple

from gmpy2 import mpq, mpz, pack, unpack

from combexact import limits
from combexact.errors import TooLarge
from combexact.exact.counts import C, tail_count
from combexact.exact.rational import Exact, exact
from combexact.formulas.evaluate import evaluate
from combexact.formulas.parse import parse
from combexact.syntax.building import Span
from combexact.syntax.tree import Node
from combexact.syntax.values import Scope, whole
from combexact.theory.measures import Functional


class Block(NamedTuple):
    """A set of splits, with the weight that it gets and the errors of its algorithm."""

    weight: Exact
    neutral: int
    neutral_train: int
    neutral_errors: int
    forced_train_errors: int
    errors: int

    def splits(self) -> Exact:
        return self.weight * C(self.neutral, self.neutral_train)

    def total(self, functional: Functional, L: int, l: int, eps: Exact) -> Exact:
        """The sum of the functional's weight over these splits."""
        n, s = self.errors, self.forced_train_errors
        if functional.relation:
            scope = {"L": L, "l": l, "k": L - l, "n": n, "eps": eps}
            top = floor(evaluate(parse(functional.most_train_errors), scope)) - s
            return self.weight * tail_count(
                self.neutral, self.neutral_train, self.neutral_errors, top
            )
        # The weight is linear, so it may be taken at the mean train errors.
        value = functional.weight(L, l)
        drawn = mpq(self.neutral_errors * self.neutral_train, self.neutral or 1)
        return value(n, s + drawn) * self.splits()

    def outcomes(self) -> Iterator[tuple[tuple[int, int], Exact]]:
        """The weighted splits by (errors, train errors)."""
        L, l, m = self.neutral, self.neutral_train, self.neutral_errors
        for s in range(max(0, l - (L - m)), min(m, l) + 1):
            ways = self.weight * C(m, s) * C(L - m, l - s)
            yield (self.errors, self.forced_train_errors + s), ways


@dataclass(frozen=True)
class Arms:
    """Independent choices on arms j = 1..count, whose weights multiply and whose totals add."""

    count: Node
    each: tuple[Span, ...]
    weight: Node
    totals: Mapping[str, Node]

    def collapsed(self, scope: Scope) -> Iterator[tuple[dict[str, int], Exact]]:
        """Each value of the totals, with the weight of all the vectors of choices that give it.

        An arm is a polynomial in the totals. Packed into integers, they multiply at once.
        """
        count = whole(evaluate(self.count, scope), "the number of arms")
        arms = [self._choices({**scope, "j": j}) for j in range(1, count + 1)]
        if not all(arms):
            return
        sizes = [
            1 + sum(max(totals[i] for totals, _ in arm) for arm in arms)
            for i in range(len(self.totals))
        ]
        strides = [prod(sizes[:i]) for i in range(len(sizes))]
        scales = [lcm(*(int(weight.denominator) for _, weight in arm)) for arm in arms]
        scale = prod(scales)
        bits = int(scale * prod(sum(weight for _, weight in arm) for arm in arms)).bit_length() + 1
        if bits * prod(sizes) > 20 * limits.NUMBER_BITS:
            raise TooLarge(f"the sum over {count} arms has too many distinct terms")
        product = mpz(1)
        for arm, arm_scale in zip(arms, scales, strict=True):
            places = [sum(map(int.__mul__, totals, strides)) for totals, _ in arm]
            coefficients = [0] * (max(places) + 1)
            for place, (_, weight) in zip(places, arm, strict=True):
                coefficients[place] += int(weight * arm_scale)
            product *= pack(coefficients, bits)
        for place, coefficient in enumerate(unpack(product, bits)):
            if coefficient:
                values = (place // s % size for s, size in zip(strides, sizes, strict=True))
                yield dict(zip(self.totals, values, strict=True)), mpq(coefficient, scale)

    def _choices(self, scope: Scope) -> list[tuple[list[int], Exact]]:
        return [
            (
                [whole(evaluate(total, point), "a total") for total in self.totals.values()],
                exact(evaluate(self.weight, point)),
            )
            for point in points(self.each, scope)
        ]


@dataclass(frozen=True)
class Term:
    """For each value of the indices, a block of splits for each of `algorithms` algorithms.

    They are the columns from `first` on or, in a family of vectors, the whole layer `first`.
    Without `first`, the term does not say which algorithms it counts.
    """

    each: tuple[Span, ...]
    arms: Arms | None
    first: Node | None
    algorithms: Node
    weight: Node
    train: Node
    test: Node
    errors: Node
    train_errors: Node
    neutral_errors: Node

    def rough_size(self, scope: Scope) -> int:
        """About how many values its indices take, judged by the middle of each range."""
        size, point = 1, dict(scope)
        for name, *ends in self.each:
            low, high = (_count(end, point) for end in ends)
            size, point[name] = size * max(high - low + 1, 1), (low + high) // 2
        return size

    def blocks(self, scope: Scope) -> Iterator[tuple[int, int, Block]]:
        """(first, algorithms, the block of one of them), for the blocks that hold a split."""
        for outer in points(self.each, scope):
            for totals, ways in self.arms.collapsed(outer) if self.arms else [({}, 1)]:
                point = {**outer, **totals}
                train, test = (_count(part, point) for part in (self.train, self.test))
                if train > scope["l"] or test > scope["k"]:
                    continue
                if weight := ways * exact(evaluate(self.weight, point)):
                    errors = (self.neutral_errors, self.train_errors, self.errors)
                    sizes = scope["L"] - train - test, scope["l"] - train
                    block = Block(weight, *sizes, *(_count(part, point) for part in errors))
                    first = _count(self.first, point) if self.first else 0
                    yield first, _count(self.algorithms, point), block


@dataclass(frozen=True)
class DeclaredLaw:
    """The terms for some methods. `own` are those of one algorithm, given by its vectors."""

    methods: tuple[str, ...]
    terms: tuple[Term, ...]
    own: tuple[Term, ...]


def points(spans: tuple[Span, ...], scope: Scope) -> Iterator[Scope]:
    """The scope with each value of the indices; a later index may depend on an earlier one."""
    if not spans:
        yield scope
        return
    name, low, high = spans[0]
    for value in range(_count(low, scope), _count(high, scope) + 1):
        yield from points(spans[1:], {**scope, name: value})


def _count(node: Node, scope: Scope) -> int:
    return whole(evaluate(node, scope), "a count")
