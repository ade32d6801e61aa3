"""Rules for one sum. Each offers other formulas with its value, wherever it is defined."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from combexact.algebra.hypotheses import Hypotheses
from combexact.algebra.polynomials import collected, nonnegative_forms
from combexact.formulas.simplifying.collecting import collected_sum, factors_of
from combexact.formulas.simplifying.support import is_defined, vanishes
from combexact.formulas.simplifying.tidy import ascend, tidied
from combexact.syntax.building import ONE, ZERO
from combexact.syntax.tree import (
    Add,
    Bracket,
    Call,
    Compare,
    Fold,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    free_names,
    substitute,
    walk,
)

_WRITTEN_OUT = 3


def plus(node: Node, amount: int) -> Node:
    return collected_sum(Add((node, Number(amount))))


def minus(left: Node, right: Node) -> Node:
    return collected_sum(Add((left, Neg(right))))


def term_at(fold: Fold, value: Node) -> Node:
    return substitute(fold.term, {fold.index: value})


def with_limits(fold: Fold, low: Node, high: Node, known: Hypotheses) -> Fold | None:
    """The same sum between other limits, if every term that it gains or loses is 0."""
    index, moved = Name(fold.index), replace(fold, low=low, high=high)
    if moved == fold:
        return fold
    for inside, outside in ((fold, moved), (moved, fold)):
        there = known.within(fold.index, inside.low, inside.high)
        beyond = Compare((index, outside.low), ("<",)), Compare((index, outside.high), (">",))
        if not all(vanishes(fold.term, there.given(side)) for side in beyond):
            return None
    return moved if is_defined(moved, known) else None


def peeled(fold: Fold, known: Hypotheses) -> Iterator[tuple[Fold, Node]]:
    """The sum without its last term, and that term; then the same for the first."""
    if known.holds(fold.low, "<=", fold.high):
        yield replace(fold, high=plus(fold.high, -1)), term_at(fold, fold.high)
        yield replace(fold, low=plus(fold.low, 1)), term_at(fold, fold.low)


def collapsed(fold: Fold, known: Hypotheses) -> Node | None:
    """A formula with a sum fewer, or with a bracket fewer in this one."""
    factors = factors_of(fold.term)
    varying = [x for x in factors if fold.index in free_names(x)]
    fixed = [x for x in factors if x not in varying]
    if brackets := [x for x in fixed if isinstance(x, Bracket) and is_defined(x, known)]:
        rest = Mul((ONE, *(x for x in factors if x not in brackets)))
        return Mul((*brackets, replace(fold, term=rest)))
    limited = [(factor, *_limits(factor, fold.index, known)) for factor in varying]
    for value in (low for _, low, high in limited if low and high):
        inside = Bracket(Compare((fold.low, value, fold.high), ("<=", "<=")))
        if is_defined(only := tidied(Mul((inside, term_at(fold, value))), known), known):
            return only
    for factor, low, high in limited:
        first, last = low or fold.low, high or fold.high
        if (low or high) and ascend(known, fold.low, first) and ascend(known, last, fold.high):
            rest = Mul((ONE, *(x for x in factors if x != factor)))
            return Fold("Sum", rest, fold.index, first, last)
    total = _pascal(fold, varying, known) or _vandermonde(fold, varying, known)
    if total and is_defined(whole := Mul((total, *fixed)), known):
        return whole
    return None


def exchanged(fold: Fold, known: Hypotheses) -> Fold | None:
    """A double sum in the other order, if its new inner sum collapses."""
    match [x for x in factors_of(fold.term) if isinstance(x, Fold)]:
        case [Fold("Sum") as inner] if inner.index not in free_names(fold.term) | known.whole:
            others = [x for x in factors_of(fold.term) if x != inner]
        case _:
            return None
    # The inner limits become brackets, within the widest range that they ever have.
    ends = []
    for end, widest in (inner.low, (fold.low, fold.high)), (inner.high, (fold.high, fold.low)):
        if (slope := _slope(end, fold.index)) is None:
            return None
        ends.append(substitute(end, {fold.index: widest[slope < 0]}))
    sides = (inner.low, Name(inner.index)), (Name(inner.index), inner.high)
    term = Mul((*(Bracket(Compare(pair, ("<=",))) for pair in sides), *others, inner.term))
    there = known.within(inner.index, *ends)
    rest: Node = replace(fold, term=term)
    if inner.index in free_names(fold) or not is_defined(
        replace(inner, term=rest, low=ends[0], high=ends[1]), known
    ):
        return None
    while isinstance(rest := tidied(rest, there), Fold) and (simpler := collapsed(rest, there)):
        rest = simpler
    has_sum = any(isinstance(x, Fold) and x.index == fold.index for x in walk(rest))
    return None if has_sum else Fold("Sum", rest, inner.index, *ends)


def alternatives(fold: Fold, known: Hypotheses) -> Iterator[Node]:
    """Forms that may be shorter or longer."""
    if isinstance(span := minus(fold.high, fold.low), Number) and 0 < span.value < _WRITTEN_OUT:
        yield Add(tuple(term_at(fold, plus(fold.low, i)) for i in range(int(span.value) + 1)))
        return
    for rest, end in peeled(fold, known) if _brackets(fold.term) else ():
        if _brackets(tidied(rest, known)) < _brackets(fold):
            yield Add((end, rest) if rest.high == fold.high else (rest, end))
            return


def shortened(fold: Fold, known: Hypotheses) -> Fold:
    """The sum up to a letter beyond which its terms are 0, as k is for a run of test objects."""
    for letter in map(Name, sorted(known.whole - {fold.index})):
        is_lower = known.holds(letter, "<=", fold.high) and not known.holds(letter, ">=", fold.high)
        fold = (is_lower and with_limits(fold, fold.low, letter, known)) or fold
    return fold


def _brackets(node: Node) -> int:
    return sum(isinstance(part, Bracket) for part in walk(node))


def _limits(factor: Node, index: str, known: Hypotheses) -> tuple[Node | None, Node | None]:
    """The least and the greatest index that a factor such as [d < D] or [a == D + d] allows."""
    ends: dict[int | None, Node] = {}
    match factor:
        case Bracket(Compare((_, _)) as link):
            for form, is_strict in nonnegative_forms(link):
                slope, rest = _slope(form.node, index), form.apart(Name(index))[1] - is_strict
                if slope and known.is_whole(rest.node) and is_defined(rest.node, known):
                    ends[slope] = collected_sum((rest * -slope).node)
    return ends.get(1), ends.get(-1)


def _slope(node: Node, index: str) -> int | None:
    """The coefficient of the index, if it is -1, 0 or 1."""
    return next((unit for unit in (-1, 0, 1) if collected(node).slope(index) == unit), None)


class Block(NamedTuple):
    """C(n, j), times H(n, j, m, z) if `tail` is (m, z). It obeys Pascal's rule for n >= m >= 0."""

    n: Node
    j: Node
    tail: tuple[Node, ...]

    @property
    def factors(self) -> list[Node]:
        return [Call("C", self[:2]), *[Call("H", (self.n, self.j, *self.tail))] * bool(self.tail)]

    def obeys_pascal(self, known: Hypotheses) -> bool:
        return ascend(known, ZERO, *self.tail[:1], self.n)


def block_among(factors: list[Node]) -> Block | None:
    """The one tail with its binomial, or else the one binomial."""
    calls = [x for x in factors if isinstance(x, Call)]
    match [x for x in calls if x.name == "H"] or [x for x in calls if x.name == "C"]:
        case [Call(_, (n, j, *tail))] if factors.count(Call("C", (n, j))) == 1:
            return Block(n, j, tuple(tail))
    return None


def _pascal(fold: Fold, varying: list[Node], known: Hypotheses) -> Node | None:
    """The sum of a constant, or of blocks along a line of Pascal's triangle."""
    if not known.holds(plus(fold.high, 1), ">=", fold.low):
        return None
    if not varying:
        return plus(minus(fold.high, fold.low), 1)
    if not (block := block_among(varying)) or len(varying) > len(block.factors):
        return None
    n, j, tail = block
    slope, along = _slope(n, fold.index), _slope(j, fold.index)
    if not slope or along not in (0, slope) or any(fold.index in free_names(x) for x in tail):
        return None
    if not block.obeys_pascal(known.within(fold.index, fold.low, fold.high)):
        return None
    below = Block(plus(n, 1), j if along else plus(j, 1), tail)
    partial = replace(fold, term=Mul(tuple(below.factors)))
    ends = (fold.high, plus(fold.low, -1)) if slope > 0 else (fold.low, plus(fold.high, 1))
    return Add((term_at(partial, ends[0]), Neg(term_at(partial, ends[1]))))


def _vandermonde(fold: Fold, varying: list[Node], known: Hypotheses) -> Node | None:
    match varying:
        case [Call("C", (a, i)), Call("C", (b, j))] if _slope(i, fold.index):
            total = Call("C", (collected_sum(Add((a, b))), collected_sum(Add((i, j)))))
            if fold.index in free_names(Add((a, b, total))):
                return None
            index, inner = Name(fold.index), known.without(fold.index)
            inner = replace(inner, whole=inner.whole | {fold.index})
            beyond = Compare((index, fold.low), ("<",)), Compare((index, fold.high), (">",))
            is_full = all(vanishes(Mul(tuple(varying)), inner.given(x)) for x in beyond)
            if is_full and known.holds(a, ">=", ZERO) and known.holds(b, ">=", ZERO):
                return total
    return None
