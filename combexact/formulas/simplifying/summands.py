"""Rules for one sum. Each offers other formulas with its value, wherever it is defined."""

from collections.abc import Iterator
from dataclasses import replace

from combexact.algebra.hypotheses import Hypotheses
from combexact.formulas.simplifying.collecting import collected_sum, factors_of, signed_terms
from combexact.formulas.simplifying.support import is_defined, vanishes
from combexact.formulas.simplifying.tidy import tidied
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
    for value in _only_values(varying, fold.index, known):
        inside = Bracket(Compare((fold.low, value, fold.high), ("<=", "<=")))
        if is_defined(only := tidied(Mul((inside, term_at(fold, value))), known), known):
            return only
    for factor in varying:
        if narrower := _narrowed(fold, factor, known):
            return replace(narrower, term=Mul((ONE, *(x for x in factors if x != factor))))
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


def _only_values(factors: list[Node], index: str, known: Hypotheses) -> Iterator[Node]:
    """The whole number at which a factor such as [a == D + d] is not 0."""
    for factor in factors:
        match factor:
            case Bracket(Compare((left, right), ("==",))):
                for x, y in ((left, right), (right, left)):
                    value = collected_sum(Add((x, Neg(y), Name(index))))
                    if index not in free_names(value) and known.is_whole(value):
                        yield value


def _narrowed(fold: Fold, factor: Node, known: Hypotheses) -> Fold | None:
    """The limits that a factor such as [d < D] leaves, if they need no min or max."""
    match factor:
        case Bracket(Compare((left, right), ("<" | "<=" | ">" | ">=" as sign,))):
            small, large = (left, right) if "<" in sign else (right, left)
            room = plus(minus(large, small), -(len(sign) == 1))
        case _:
            return None
    rest = collected_sum(substitute(room, {fold.index: ZERO}))
    if not (slope := _slope(room, fold.index)) or not (
        known.is_whole(rest) and is_defined(rest, known)
    ):
        return None
    if slope < 0:
        return replace(fold, high=rest) if known.holds(rest, "<=", fold.high) else None
    return replace(fold, low=minus(ZERO, rest)) if known.holds(Neg(rest), ">=", fold.low) else None


def _slope(node: Node, index: str) -> int | None:
    """The coefficient of the index, if it is -1, 0 or 1."""
    terms = [(sign, x) for sign, x in signed_terms(node) if index in free_names(x)]
    return 0 if not terms else terms[0][0] if [x for _, x in terms] == [Name(index)] else None


def _pascal(fold: Fold, varying: list[Node], known: Hypotheses) -> Node | None:
    """The sum of a constant, or of binomials along a line of Pascal's triangle.

    B(n, j) = C(n, j) H(n, j, m, z) obeys Pascal's rule too, for n >= m >= 0.
    """
    if not known.holds(plus(fold.high, 1), ">=", fold.low):
        return None
    match sorted(varying, key=lambda x: isinstance(x, Call) and x.name == "H"):
        case []:
            return plus(minus(fold.high, fold.low), 1)
        case [Call("C", (n, j))]:
            tail: tuple[Node, ...] = ()
        case [Call("C", (n, j)), Call("H", (N, J, m, z))] if (n, j) == (N, J):
            tail = m, z
        case _:
            return None
    slope, along = _slope(n, fold.index), _slope(j, fold.index)
    if not slope or along not in (0, slope) or any(fold.index in free_names(x) for x in tail):
        return None
    least, inner = (*tail, ZERO)[0], known.within(fold.index, fold.low, fold.high)
    if not (inner.holds(ZERO, "<=", least) and inner.holds(least, "<=", n)):
        return None
    sizes = plus(n, 1), j if along else plus(j, 1)
    partial = replace(
        fold, term=Mul((Call("C", sizes), *[Call("H", (*sizes, *tail))] * bool(tail)))
    )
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
