"""Sums and products of tidy parts, collected as one writes them by hand."""

from collections.abc import Callable, Iterator, Sequence
from math import prod

from gmpy2 import mpq

from combexact.exact.rational import Exact
from combexact.syntax.building import ONE, ZERO
from combexact.syntax.tree import (
    OPPOSITE,
    Add,
    Bracket,
    Call,
    Compare,
    Div,
    Fold,
    Mul,
    Neg,
    Node,
    Number,
    VectorSum,
    children,
    product_of,
    sum_of,
)

# A coefficient, and what it multiplies.
_Term = tuple[Exact, Node]


def literal(value: Exact) -> Number:
    return Number(int(value) if value.denominator == 1 else value)


def collected_sum(node: Node) -> Node:
    """Like terms are added, a positive one comes first, and equal denominators are shared."""
    like: dict[Node, list[tuple[int, Node]]] = {}
    for sign, term in signed_terms(node):
        like.setdefault(_split(term)[1], []).append((sign, term))
    counts = {rest: sum(s * _split(x)[0] for s, x in terms) for rest, terms in like.items()}
    if joined := _joined_brackets(counts):
        return collected_sum(Add(tuple(collected_product(Mul((literal(c), x))) for x, c in joined)))
    parts = [
        like[rest][0] if len(like[rest]) == 1 else _scaled(c, rest)
        for rest, c in counts.items()
        if c
    ]
    parts.sort(key=lambda part: part[0] < 0 and isinstance(part[1], Number))
    if parts and parts[0][0] < 0 and (first := next((p for p in parts if p[0] > 0), None)):
        parts.insert(0, parts.pop(parts.index(first)))
    terms = [x if sign > 0 else _negated(x, len(parts)) for sign, x in _over_one_line(parts)]
    return sum_of(terms)


def signed_terms(node: Node, sign: int = 1) -> Iterator[tuple[int, Node]]:
    match node:
        case Add(terms):
            yield from (signed for term in terms for signed in signed_terms(term, sign))
        case Neg(operand):
            yield from signed_terms(operand, -sign)
        case Number(value) if value < 0:
            yield -sign, Number(-value)
        case _:
            yield sign, node


def terms_of(node: Node, change: Callable[[Node], Node] = lambda term: term) -> tuple[Node, ...]:
    """Each with its sign, which stays outside the `change`."""
    return tuple(change(x) if sign > 0 else Neg(change(x)) for sign, x in signed_terms(node))


def _negated(node: Node, terms: int = 1) -> Node:
    return Number(-node.value) if isinstance(node, Number) and terms == 1 else Neg(node)


def _split(term: Node) -> _Term:
    match term:
        case Number(value):
            return value, ONE
        case Mul((Number(value), *others)):
            return value, product_of(others)
        case Mul((Div() as first, *others)):
            c, rest = _split(first)
            return c, Mul((rest, *others))
        case Div(top, bottom):
            c, rest = _split(top)
            return c, Div(rest, bottom)
    return 1, term


def _scaled(c: Exact, rest: Node) -> tuple[int, Node]:
    return 1 if c > 0 else -1, collected_product(Mul((literal(abs(mpq(c))), rest)))


def _joined_brackets(counts: dict[Node, Exact]) -> list[tuple[Node, Exact]] | None:
    """The terms after one use of 1 - [a < b] = [a >= b] or of [a < b] + [a = b] = [a <= b]."""
    for part, c in counts.items():
        match part:
            case Bracket(Compare((_, _) as sides, (sign,))) if c:
                tie = Bracket(Compare(sides, ("==",)))
                gone: Node
                if counts.get(ONE) == -c:
                    gone, new = ONE, (Bracket(Compare(sides, (OPPOSITE[sign],))), -c)
                elif sign in ("<", ">") and counts.get(tie) == c:
                    gone, new = tie, (Bracket(Compare(sides, (sign + "=",))), c)
                else:
                    continue
                return [new if x == part else (x, n) for x, n in counts.items() if x != gone]
    return None


def _over_one_line(parts: Sequence[tuple[int, Node]]) -> list[tuple[int, Node]]:
    joined: list[tuple[int, Node]] = []
    for sign, part in parts:
        match joined[-1:], part:
            case [(1, Div(first, bottom))], Div(top, same) if same == bottom:
                total = collected_sum(Add((first, top if sign > 0 else Neg(top))))
                joined[-1:] = signed_terms(collected_product(Div(total, bottom)))
            case _:
                joined.append((sign, part))
    return [signed for signed in joined if signed[1] != ZERO]


def collected_product(node: Node) -> Node:
    """One fraction at most, with the numbers in front. Brackets and tall factors stay out of it."""
    factors = list(_factors(node, False))
    numbers = [(x, is_under) for x, is_under in factors if isinstance(x, Number)]
    if (ZERO, True) in numbers:
        return node
    c: Exact = prod((mpq(1, x.value) if is_under else x.value for x, is_under in numbers), start=1)
    if not c:
        return ZERO
    over: list[Node] = []
    under = [x for x, is_under in factors if is_under and not isinstance(x, Number)]
    # How many of the factors are written before the last line of a fraction.
    early = 0
    for x, is_under in factors:
        if is_under:
            early = len(over)
        elif x in under:
            under.remove(x)
        elif not (isinstance(x, Number) or (isinstance(x, Bracket) and x in over)):
            over.append(x)
    under.sort(key=lambda x: isinstance(x, Call))
    size = abs(mpq(c))
    if under or (over and size.denominator > 1 and any(is_under for _, is_under in numbers)):
        front = [x for x in over[:early] if _has_brackets(x)]
        top = [x for x in over[:early] if not (_has_brackets(x) or _is_tall(x))]
        back = [x for x in over[:early] if _is_tall(x) and not _has_brackets(x)]
        fraction = Div(
            _times(literal(size.numerator), top), _times(literal(size.denominator), under)
        )
        product = product_of([*front, fraction, *back, *over[early:]])
    else:
        # A number that is left alone stays a decimal.
        product = _times(next((x for x, _ in numbers if x.value == size), literal(size)), over)
    return product if c > 0 else _negated(product)


def factors_of(node: Node) -> list[Node]:
    """In the order written. A divisor x is the factor 1/x, and a sign is the factor -1."""
    return [Div(ONE, x) if is_under else x for x, is_under in _factors(node, False) if x != ONE]


def _factors(node: Node, is_under: bool) -> Iterator[tuple[Node, bool]]:
    match node:
        case Mul(factors):
            yield from (x for factor in factors for x in _factors(factor, is_under))
        case Div(top, bottom) if bottom != ZERO:
            yield from (*_factors(top, is_under), *_factors(bottom, not is_under))
        case Neg(operand):
            yield from ((Number(-1), False), *_factors(operand, is_under))
        case _:
            yield node, is_under


def _times(first: Number, factors: Sequence[Node]) -> Node:
    return product_of([first] * (first != ONE or not factors) + [*factors])


def _has_brackets(node: Node) -> bool:
    is_arithmetic = isinstance(node, Add | Neg | Mul | Div)
    return isinstance(node, Bracket) or (is_arithmetic and any(map(_has_brackets, children(node))))


def _is_tall(node: Node) -> bool:
    if isinstance(node, Number):
        return node.value.denominator > 1 and not node.text
    if isinstance(node, Call) and node.name == "C":
        return False
    return isinstance(node, Div | Fold | VectorSum) or any(map(_is_tall, children(node)))
