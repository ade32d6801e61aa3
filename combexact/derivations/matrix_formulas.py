"""Theorem 2 of the 2009 paper written out for given sets, with equal terms collected."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from gmpy2 import mpq

from combexact.exact.counts import C
from combexact.exact.rational import Exact
from combexact.model.generating import GeneratingSets
from combexact.model.tail import Tail
from combexact.syntax.tree import (
    Bracket,
    Call,
    Compare,
    Div,
    Name,
    Neg,
    Node,
    Number,
    product_of,
    sum_of,
)

_EPS, _ZERO = Name("eps"), Number(0)


def choice_formula(sets: GeneratingSets, a: int) -> Node:
    """The probability that algorithm `a` is chosen, in binomial coefficients."""
    weights: dict[tuple[int, int], Exact] = defaultdict(int)
    for block in sets.blocks(a):
        weights[block.neutral, block.neutral_train] += block.weight
    kinds = sorted(weights.items(), reverse=True)
    return _share(sets, signed_sum((c, _binomial(*sizes)) for sizes, c in kinds if C(*sizes)))


def overfitting_formula(sets: GeneratingSets) -> Node:
    """Q for eps >= 0, in hypergeometric tails."""
    L, l = sets.matrix.objects, sets.train
    weights: dict[tuple[mpq, int, int, int], Exact] = defaultdict(int)
    for a in range(sets.matrix.algorithms):
        for block in sets.blocks(a):
            # The most errors on neutral train objects with which the deviation is at least 0.
            most = mpq(l * block.errors, L) - block.forced_train_errors
            weights[most, block.neutral, block.neutral_train, block.neutral_errors] += block.weight
    slope, terms = mpq(l * (L - l), L), []
    for (most, N, t, M), c in sorted(weights.items(), reverse=True):
        if C(N, t) and most >= max(0, t - (N - M)):
            limit = signed_sum([(most,), (-slope, _EPS)])
            tail = Call("H", (Number(N), Number(t), Number(M), limit))
            terms.append((c, _binomial(N, t), tail))
    return _share(sets, signed_sum(terms))


def step_function(deviations: Tail) -> Node:
    """Q for eps >= 0, with a bracket for each stretch on which it is constant."""
    ends = [end for end in deviations.values if end >= 0]
    if not ends:
        return _ZERO
    first = Compare((_ZERO, _EPS, Number(ends[0])), ("<=", "<="))
    stretches = [first if ends[0] else Compare((_EPS, _ZERO), ("==",))]
    stretches += [Compare((Number(x), _EPS, Number(y)), ("<", "<=")) for x, y in pairwise(ends)]
    return signed_sum(zip(map(deviations.at_least, ends), map(Bracket, stretches), strict=True))


def signed_sum(terms: Iterable[tuple[Exact, *tuple[Node, ...]]]) -> Node:
    """The sum of products, each given as a coefficient and its factors."""
    parts: list[Node] = []
    for c, *factors in (term for term in terms if term[0]):
        # The first term keeps its sign in its coefficient, where it needs no brackets.
        number = max(c, -c) if parts or (c == -1 and len(factors) == 1) else c
        product = product_of([Number(number)] * (number != 1 or not factors) + factors)
        parts.append(product if number == c else Neg(product))
    return sum_of(parts)


def _binomial(n: int, j: int) -> Node:
    return Call("C", (Number(n), Number(j)))


def _share(sets: GeneratingSets, count: Node) -> Node:
    return count if count == _ZERO else Div(count, _binomial(sets.matrix.objects, sets.train))
