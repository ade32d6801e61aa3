"""The terms of a family's law as numbers: blocks of splits, with sums over vectors collapsed."""

from collections import Counter
from collections.abc import Iterable, Iterator
from math import floor, prod
from typing import NamedTuple

from gmpy2 import divexact, mpq

from combexact.exact.counts import C, tail_count
from combexact.exact.rational import Exact, exact
from combexact.formulas.evaluate import evaluate
from combexact.model.arm_totals import Arm, Totals, added, with_extreme
from combexact.syntax.building import Span
from combexact.syntax.plain import read_plain
from combexact.syntax.tree import Node, free_names
from combexact.syntax.values import Scope, whole
from combexact.theory.measures import Functional
from combexact.theory.terms import Arms, Term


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
            top = most_train_errors(functional, L, l, eps, n) - s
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
        low = max(0, l - (L - m))
        ways = C(m, low) * C(L - m, l - low)
        for s in range(low, min(m, l) + 1):
            yield (self.errors, self.forced_train_errors + s), self.weight * ways
            ways = divexact(ways * ((m - s) * (l - s)), (s + 1) * (L - m - l + s + 1))


def most_train_errors(functional: Functional, L: int, l: int, eps: Exact, n: int) -> int:
    """With which an algorithm of n errors still meets the functional's relation."""
    scope = {"L": L, "l": l, "k": L - l, "n": n, "eps": eps}
    return floor(evaluate(read_plain(functional.most_train_errors), scope))


def middle(spans: tuple[Span, ...], scope: Scope) -> Scope:
    """The scope with each index in the middle of its range."""
    point = dict(scope)
    for name, low, high in spans:
        point[name] = (_count(low, point) + _count(high, point)) // 2
    return point


def rough_size(spans: tuple[Span, ...], scope: Scope) -> int:
    """About how many values the indices take, judged by the middle of each range."""
    point = middle(spans, scope)
    return prod(max(_count(high, point) - _count(low, point) + 1, 1) for _, low, high in spans)


def blocks_of(term: Term, scope: Scope) -> Iterator[tuple[int, int, Block]]:
    """(first, algorithms, the block of one of them), for the blocks that hold a split."""
    for outer in index_values(term.each, scope):
        for totals, ways in _collapsed(term.arms, outer) if term.arms else [({}, 1)]:
            point = {**outer, **totals}
            train, test = (_count(part, point) for part in (term.train, term.test))
            if train > scope["l"] or test > scope["k"]:
                continue
            if weight := ways * exact(evaluate(term.weight, point)):
                block = Block(
                    weight=weight,
                    neutral=scope["L"] - train - test,
                    neutral_train=scope["l"] - train,
                    neutral_errors=_count(term.neutral_errors, point),
                    forced_train_errors=_count(term.train_errors, point),
                    errors=_count(term.errors, point),
                )
                first = _count(term.first, point) if term.first else 0
                yield first, _count(term.algorithms, point), block


def _collapsed(arms: Arms, scope: Scope) -> Iterator[tuple[dict[str, int], Exact]]:
    """Each value of the totals, with the weight of all the vectors of choices that give it."""
    count = whole(evaluate(arms.count, scope), "the number of arms")
    parts = [arms.weight, *arms.totals.values(), *(x for span in arms.each for x in span[1:])]
    are_alike = not any(arms.index in free_names(x) for x in parts)
    kinds, names = Counter[Arm](), [*arms.totals]
    for j in range(1, (min(count, 1) if are_alike else count) + 1):
        choices = _choices(arms, {**scope, arms.index: j})
        kinds[tuple((tuple(totals), w) for totals, w in choices)] += count if are_alike else 1
    found: Iterable[tuple[Totals, Exact]]
    if arms.extreme:
        name, kind = arms.extreme
        found = with_extreme(kinds, len(names), names.index(name), 1 if kind == "Max" else -1)
    else:
        found = added(kinds, len(names)).items()
    return ((dict(zip(names, totals, strict=True)), weight) for totals, weight in found)


def _choices(arms: Arms, scope: Scope) -> list[tuple[list[int], Exact]]:
    return [
        (
            [whole(evaluate(total, point), "a total") for total in arms.totals.values()],
            exact(evaluate(arms.weight, point)),
        )
        for point in index_values(arms.each, scope)
    ]


def index_values(spans: tuple[Span, ...], scope: Scope) -> Iterator[Scope]:
    """The scope with each value of the indices; a later index may depend on an earlier one."""
    if not spans:
        yield scope
        return
    name, low, high = spans[0]
    for value in range(_count(low, scope), _count(high, scope) + 1):
        yield from index_values(spans[1:], {**scope, name: value})


def _count(node: Node, scope: Scope) -> int:
    return whole(evaluate(node, scope), "a count")
