"""A long formula as an author would print it: sums collapsed and merged, like terms joined.

It builds on `tidy` and gives the same promise. Unlike `tidy`, it changes a formula's shape.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import combinations, permutations, product

from combexact.algebra.hypotheses import Hypotheses
from combexact.formulas.simplifying.collecting import factors_of, terms_of
from combexact.formulas.simplifying.mirrors import with_powers, without_mirrors
from combexact.formulas.simplifying.summands import (
    alternatives,
    block_among,
    collapsed,
    exchanged,
    minus,
    peeled,
    plus,
    shortened,
    term_at,
    with_limits,
)
from combexact.formulas.simplifying.support import agree, is_defined, known_value, support, vanishes
from combexact.formulas.simplifying.tidy import tidied
from combexact.syntax.building import ONE, ZERO
from combexact.syntax.tree import (
    Add,
    Bracket,
    Call,
    Div,
    Fold,
    Mul,
    Name,
    Neg,
    Node,
    avoiding,
    children,
    free_names,
    map_children,
    walk,
)

# In symbols: what a reader minds as much as a sum sign, or as a bracket in a subscript.
_SUM_COST, _SCRIPT_BRACKET_COST = 25, 20

Simplifier = Callable[[Node, Hypotheses], Node]


def condense(node: Node, known: Hypotheses) -> Node:
    """The same value under the hypotheses.

    >>> from combexact.formulas.parse import parse
    >>> from combexact.syntax.text import to_text
    >>> both = parse("Sum(d*C(n, d), (d, 0, D)) + Sum(Sum(C(t, 2), (t, 0, j)), (j, 0, n))")
    >>> to_text(condense(both, Hypotheses((parse("0 <= n <= D"),), whole=frozenset("nD"))))
    'Sum(d*C(n, d), (d, 0, n)) + C(n + 2, 4)'
    """
    return with_powers(tidied(_with_short_sums(_condensed(node, known), known), known))


def mirrored(node: Node, known: Hypotheses) -> Node:
    """A quicker way, for a formula that is too deep to condense."""
    return with_powers(without_mirrors(node, known))


def _with_short_sums(node: Node, known: Hypotheses) -> Node:
    """This comes last, since the longer range may be the one on which a sum collapses."""
    if isinstance(node, Fold) and _is_plain(node, known):
        term = _with_short_sums(node.term, known.within(node.index, node.low, node.high))
        return shortened(replace(node, term=term), known)
    if isinstance(node, Add | Neg | Mul | Div):
        return map_children(node, lambda child: _with_short_sums(child, known))
    return node


def _is_plain(fold: Fold, known: Hypotheses) -> bool:
    """Whether the rules apply: this is a sum between whole numbers, with an index of its own."""
    limits = Add((fold.low, fold.high))
    return fold.kind == "Sum" and known.is_whole(limits) and fold.index not in known.whole


@lru_cache(maxsize=2**10)
def _condensed(node: Node, known: Hypotheses) -> Node:
    match node := tidied(node, known):
        case Fold("Sum") if not free_names(Add((node.low, node.high))) & {node.index}:
            return _sum(avoiding(node, known.whole), known)
        case Add() | Neg():
            return _joined(Add(terms_of(node, lambda term: _condensed(term, known))), known)
        case Mul() | Div():
            return _product(node, known)
    return tidied(known_value(node, known), known)


def _sum(fold: Fold, known: Hypotheses) -> Node:
    inner = known.within(fold.index, fold.low, fold.high)
    fold = replace(fold, term=_condensed(fold.term, inner))
    if not _is_plain(fold, known):
        return tidied(fold, known)
    terms = terms_of(fold.term)
    for i, term in enumerate(terms):
        part = replace(fold, term=term)
        if simpler := collapsed(part, known) or exchanged(part, known):
            rest = replace(fold, term=Add((*terms[:i], *terms[i + 1 :])))
            if not terms[1:] or (_tails(term) and folds(simpler) < folds(part)):
                return _condensed(Add((rest, simpler)), known)
    others = (_condensed(form, known) for form in alternatives(fold, known))
    return min([tidied(fold, known), *others], key=cost)


def _product(node: Node, known: Hypotheses) -> Node:
    """Each factor matters only where none of the others is 0."""
    if vanishes(node, known):
        return ZERO
    factors = factors_of(node)
    for i, factor in enumerate(factors):
        if isinstance(factor, Add | Fold):
            factors[i] = _condensed(factor, known)
        elif isinstance(factor, Call | Bracket):
            cases = support(Mul((*factors[:i], *factors[i + 1 :])))
            factors[i] = known_value(factor, known.given(*(cases[0] if len(cases) == 1 else ())))
    return tidied(Mul(tuple(_multiplied_out(factors))), known)


def _multiplied_out(factors: list[Node]) -> list[Node]:
    """A difference of tails takes in its common factors, so that each tail may meet its like."""
    for i, factor in enumerate(factors):
        if isinstance(factor, Add) and all(map(_tails, factor.terms)):
            others = [*factors[:i], *factors[i + 1 :]]
            if all(isinstance(x, Div) or not children(x) for x in others):
                return [Add(tuple(_times(others, term) for term in factor.terms))]
    return factors


def _times(factors: list[Node], node: Node) -> Node:
    """The product, with the node's tails at the end."""
    parts = [*factors, *factors_of(node)]
    return Mul(tuple(sorted(parts, key=lambda x: (_is_call(x, "H"), isinstance(x, Div)))))


def _joined(node: Node, known: Hypotheses) -> Node:
    """The terms after every step that makes one of two."""
    node = tidied(node, known)
    terms = [*terms_of(node)]
    ordered, unordered = ([*pairs(range(len(terms)), 2)] for pairs in (permutations, combinations))
    steps = (*product((_absorbed, _pascal), ordered), *product((_merged, _factored), unordered))
    for rule, (i, j) in steps:
        for both in rule(terms[i], terms[j], known):
            terms[min(i, j)], terms[max(i, j)] = both, ZERO
            return _joined(Add(tuple(terms)), known)
    return node


def _as_sum(term: Node, known: Hypotheses) -> Fold | None:
    """The term as one sum, with its sign and its other factors inside."""
    factors = factors_of(term)
    match [x for x in factors if isinstance(x, Fold) and x.kind == "Sum"]:
        case [fold] if known.is_whole(fold.low) and known.is_whole(fold.high):
            others = [x for x in factors if x != fold]
            if not any(isinstance(x, Bracket) for x in others):
                fold = avoiding(fold, free_names(term))
                return replace(fold, term=_times(others, fold.term) if others else fold.term)
    return None


def _absorbed(one: Node, other: Node, known: Hypotheses) -> Iterator[Node]:
    """A term that only continues a sum, at either end."""
    if (fold := _as_sum(one, known)) and known.holds(plus(fold.high, 1), ">=", fold.low):
        above, below = plus(fold.high, 1), plus(fold.low, -1)
        for value, longer in (above, replace(fold, high=above)), (below, replace(fold, low=below)):
            end = tidied(term_at(fold, value), known)
            if agree(end, other, known) and is_defined(end, known):
                yield _condensed(longer, known)


def _merged(one: Node, other: Node, known: Hypotheses) -> Iterator[Node]:
    """Two sums under one sign, where either can take the limits of the other."""
    first, second = _as_sum(one, known), _as_sum(other, known)
    if first is None or second is None:
        return
    first = avoiding(first, free_names(second))
    shift = minus(second.low, first.low)
    shift = shift if shift == minus(second.high, first.high) else ZERO
    term = term_at(second, Add((Name(first.index), shift)))
    second = Fold("Sum", term, first.index, minus(second.low, shift), minus(second.high, shift))
    for low, high in dict.fromkeys(
        (x.low, y.high) for x in (first, second) for y in (first, second)
    ):
        if with_limits(first, low, high, known) and with_limits(second, low, high, known):
            total = Fold("Sum", Add((first.term, second.term)), first.index, low, high)
            yield _condensed(total, known)
    for longer, shorter in (first, second), (second, first):
        for rest, end in peeled(longer, known):
            if (rest.low, rest.high) == (shorter.low, shorter.high):
                total = replace(rest, term=Add((first.term, second.term)))
                both = Add((_condensed(end, known), _condensed(total, known)))
                if cost(both) < cost(one) + cost(other):
                    yield both


def _pascal(one: Node, other: Node, known: Hypotheses) -> Iterator[Node]:
    """B(n + 1, j) - B(n, j) = B(n, j - 1), for blocks B with a tail."""
    if (block := block_among(factors_of(one))) and block.tail:
        rest = [x for x in factors_of(one) if x not in block.factors]
        above = block._replace(n=plus(block.n, -1))
        negated = tidied(Neg(_times(rest, Mul(tuple(above.factors)))), known)
        if Counter(factors_of(negated)) == Counter(factors_of(other)) and above.obeys_pascal(known):
            binomial, tail = above._replace(j=plus(block.j, -1)).factors
            yield _times([binomial, *rest], tail)


def _factored(one: Node, other: Node, known: Hypotheses) -> Iterator[Node]:
    """Two terms with the same tail, the same bracket or the same binomials, as one product."""
    own, others = factors_of(one), factors_of(other)
    shared = []
    for factor in list(own):
        if factor in others and children(factor):
            shared.append(factor)
            own.remove(factor)
            others.remove(factor)
    has_guard = any(isinstance(x, Bracket) or _is_call(x, "H") for x in shared)
    if has_guard or sum(_is_call(x, "C") for x in shared) > 1:
        rest = _joined(Add((Mul((ONE, *own)), Mul((ONE, *others)))), known)
        late = [x for x in shared if _is_call(x, "H") or (isinstance(x, Div) and not _tails(rest))]
        yield tidied(Mul((*(x for x in shared if x not in late), rest, *late)), known)


def folds(node: Node) -> int:
    return sum(isinstance(part, Fold) for part in walk(node))


def _is_call(node: Node, name: str) -> bool:
    return isinstance(node, Call) and node.name == name


def _tails(node: Node) -> list[Node]:
    return [part for part in walk(node) if _is_call(part, "H")]


def cost(node: Node, in_script: bool = False) -> int:
    """How long the formula feels. A sum within a sum counts double."""
    inside = sum(cost(child, in_script or isinstance(node, Call)) for child in children(node))
    if isinstance(node, Fold):
        return inside + _SUM_COST * folds(node)
    return inside + (_SCRIPT_BRACKET_COST if in_script and isinstance(node, Bracket) else 1)
