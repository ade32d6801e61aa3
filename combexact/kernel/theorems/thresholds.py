"""Taking eps out of a formula, which then weighs the pairs (errors, train errors) that overfit.

The pair (n, s) overfits if s <= z(n) = l/L*(n - eps*k), or strictly if s < z(n). The test error
rate t/k reaches eps just when the pair (t, 0) overfits, so R needs nothing of its own.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

from gmpy2 import mpq

from combexact.algebra.polynomials import Polynomial, collect, collected, constant
from combexact.algebra.rings import exact_quotient
from combexact.algebra.smtlib import is_integer
from combexact.errors import Rejected
from combexact.exact import real
from combexact.kernel.identities.proposition import conjuncts
from combexact.syntax.building import ONE, ZERO, all_of, any_of, filled, fresh, number, times, total
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    Add,
    Bracket,
    Call,
    Compare,
    Div,
    Fold,
    Logic,
    Mul,
    Name,
    Neg,
    Node,
    Not,
    Number,
    free_names,
    map_children,
    spelled_names,
    substitute,
)

_L, _l, _EPS = map(Name, ("L", "l", "eps"))
_SHARE = Div(ONE, filled("C(L, l)"))


class Overfits(NamedTuple):
    errors: Node
    train_errors: Node
    strict: bool


class Index(NamedTuple):
    """A limit that depends on eps is missing here: it has become an `Overfits`.

    A `loose` index may be solved for, which asks the summand to be defined beyond the limits.
    """

    name: str
    low: Node | None
    high: Node | None
    loose: bool = False


@dataclass(frozen=True)
class Summand:
    """Factors and sums, each sum reaching to the end, and last the bracket of a pair."""

    chain: tuple[Node | Index, ...] = ()
    pair: Overfits | None = None

    def after(self, *links: Node | Index) -> "Summand":
        return replace(self, chain=(*links, *self.chain))

    def counted(self) -> "Summand":
        """Times C(L, l), with C(N, t)·h(N, t, m, s) as the count C(m, s)·C(N - m, t - s)."""
        chain = [*self.chain] if _SHARE in self.chain else [_SHARE.denominator, *self.chain]
        if _SHARE in chain:
            chain.remove(_SHARE)
        for link in [*chain]:
            if (sizes := _sizes(link, "h")) and isinstance(link, Call):
                for block in [x for x in chain if _sizes(x, "C") == sizes][:1]:
                    values = dict(zip("Ntms", link.arguments, strict=True))
                    chain[chain.index(link)] = filled("C(m, s)*C(N - m, t - s)", **values)
                    chain.remove(block)
        return replace(self, chain=tuple(chain))

    def formula(self, last: Node = ONE) -> Node:
        """With another factor in the place of the bracket."""
        for link in reversed(self.chain):
            if not isinstance(link, Index):
                last = times(link, last)
            elif link.low is None or link.high is None:
                raise Rejected(f"the sum over {link.name} has no end without eps")
            else:
                last = Fold("Sum", last, link.name, link.low, link.high)
        return last

    def weight(self, n: Node, s: Node) -> Node:
        """What it gives to the pair (n, s). A loose index goes if the pair fixes it."""
        assert self.pair
        gaps = [collect("x - y", x=x, y=y) for x, y in zip(self.pair[:2], (n, s), strict=True)]
        used, chain = free_names(total(gaps)), list(self.chain)
        at = max(
            (i for i, x in enumerate(chain) if isinstance(x, Index) and x.name in used), default=0
        )
        if chain and isinstance(index := chain[at], Index) and index.loose:
            for gap in gaps:
                slope, rest = collected(gap).apart(Name(index.name))
                if slope.value in (1, -1) and index.name not in free_names(rest.node):
                    value = {index.name: collect("-c*x", c=slope.node, x=rest.node)}
                    limits = [(index.low, Name(index.name)), (Name(index.name), index.high)]
                    inside = all_of(Compare((a, b), ("<=",)) for a, b in limits if a and b)
                    chain[at:] = (
                        with_values(x, value) for x in (Bracket(inside), *chain[at + 1 :])
                    )
                    gaps = [collected(substitute(x, value)).node for x in gaps]
                    break
        same = all_of(filled("x == 0", x=gap) for gap in gaps if gap != ZERO)
        return Summand(tuple(chain)).formula(Bracket(same))


def _sizes(link: Node | Index, function: str) -> list[Polynomial] | None:
    if isinstance(link, Call) and link.name == function and all(map(is_integer, link.arguments)):
        return [*map(collected, link.arguments[:2])]
    return None


def with_values(link: Node | Index, values: Mapping[str, Node]) -> Node | Index:
    if isinstance(link, Index):
        low, high = (x and substitute(x, values) for x in (link.low, link.high))
        return link._replace(low=low, high=high)
    return substitute(link, values)


def _varies(node: Node) -> bool:
    return "eps" in free_names(node)


def summands(node: Node, taken: frozenset[str]) -> list[Summand]:
    """They add up to the node, whose indices are distinct from its free names and `taken`."""
    if not _varies(node):
        return [Summand(tuple(_factors(node)))]
    match node:
        case Add(terms):
            return [summand for term in terms for summand in summands(term, taken)]
        case Neg(operand):
            return [summand.after(Neg(ONE)) for summand in summands(operand, taken)]
        case Mul(factors):
            return _product(*(summands(factor, taken | spelled_names(node)) for factor in factors))
        case Div(top, bottom) if not _varies(bottom):
            return [summand.after(*_factors(Div(ONE, bottom))) for summand in summands(top, taken)]
        case Bracket(condition):
            return _bracket(condition)
        case Fold("Sum"):
            return _sum(node, taken)
        case Call("H", (L, l, m, z)) if not _varies(Add((L, l, m))):
            s = Name(fresh(["s"], taken | spelled_names(node)))
            links = Index(s.name, ZERO, m, True), filled("h(L, l, m, s)", L=L, l=l, m=m, s=s)
            return [summand.after(*links) for summand in _bracket(Compare((s, z), ("<=",)))]
    raise Rejected(f"eps is not a threshold of overfitting in {to_text(node)}")


def _factors(node: Node) -> Iterator[Node]:
    match node:
        case Mul(factors):
            yield from (x for factor in factors for x in _factors(factor))
        case Div(top, Mul(factors)):
            yield from (*_factors(top), *(Div(ONE, factor) for factor in factors))
        case Div(top, bottom):
            yield from (*_factors(top), Div(ONE, bottom))
        case _:
            yield node


def _sum(node: Fold, taken: frozenset[str]) -> list[Summand]:
    j, ends, conditions = Name(node.index), [], []
    for limit, outer, sign in ((node.low, "max", ">="), (node.high, "min", "<=")):
        limits = limit.arguments if isinstance(limit, Call) and limit.name == outer else (limit,)
        steady = tuple(x for x in limits if not _varies(x))
        ends.append(Call(outer, steady) if len(steady) > 1 else (*steady, None)[0])
        for moving in filter(_varies, limits):
            if not is_integer(_rounded_away(moving)):
                raise Rejected(f"the limit {to_text(moving)} may not be a whole number")
            conditions.append(Compare((j, moving), (sign,)))
    inside = _product(*map(_bracket, conditions), summands(node.term, taken | {node.index}))
    index = Index(node.index, ends[0], ends[1], loose=None in ends)
    for end in filter(None, ends) if index.loose else ():
        if not is_integer(end):
            raise Rejected(f"the limit {to_text(end)} may not be a whole number")
    return [summand.after(index) for summand in inside]


def _rounded_away(node: Node) -> Node:
    """With a whole number in the place of each floor and ceil of eps. Other uses become 1/2."""
    if isinstance(node, Call) and node.name in ("floor", "ceil") and _varies(node):
        return Name("#whole")
    return number(mpq(1, 2)) if node == Name("eps") else map_children(node, _rounded_away)


def _product(*operands: list[Summand]) -> list[Summand]:
    def has_sum(summand: Summand) -> bool:
        return any(isinstance(link, Index) for link in summand.chain)

    found = []
    for chosen in product(*operands):
        # What has no sum goes first, so that an empty sum hides nothing that is undefined.
        *outer, inner = sorted(chosen, key=has_sum)
        if any(map(has_sum, outer)):
            raise Rejected("two sums that depend on eps are multiplied")
        pairs = [summand.pair for summand in chosen if summand.pair]
        chain = (*(link for summand in outer for link in summand.chain), *inner.chain)
        found.append(Summand(chain, _all_overfit(pairs) if pairs else None))
    return found


def _all_overfit(pairs: list[Overfits]) -> Overfits:
    """Of pairs with equal errors, all overfit if the one with the most train errors does."""
    first, *rest = pairs
    if any(
        (collected(x.errors), x.strict) != (collected(first.errors), first.strict) for x in rest
    ):
        raise Rejected("two thresholds of different kinds are multiplied")
    most = Call("max", tuple(pair.train_errors for pair in pairs))
    return first._replace(train_errors=most) if rest else first


def _bracket(condition: Node) -> list[Summand]:
    if not _varies(condition):
        return [Summand((Bracket(condition),))]
    match condition:
        case Not(operand):
            return _negated(_bracket(operand))
        case Logic("or", operands):
            return _bracket(Not(Logic("and", tuple(map(Not, operands)))))
        case Compare((left, right), (">=",)):
            return _nonnegative(Add((left, Neg(right))))
        case Compare((left, right), ("<=",)):
            return _nonnegative(Add((right, Neg(left))))
        case Compare((left, right), ("<" | ">" as sign,)):
            return _nonnegative(
                Add((left, Neg(right)) if sign == ">" else (right, Neg(left))), True
            )
        case Compare((_, _), _):
            raise Rejected(f"eps is not a threshold of overfitting in {to_text(condition)}")
    return _product(*map(_bracket, conjuncts(condition)))


def _negated(parts: list[Summand]) -> list[Summand]:
    return [Summand(), *(summand.after(Neg(ONE)) for summand in parts)]


def _nonnegative(node: Node, strict: bool = False) -> list[Summand]:
    """The bracket of node >= 0, or of node > 0."""
    for atom in collected(node).atoms:
        slope, rest = collected(node).apart(atom)
        if not (isinstance(atom, Call) and _varies(atom) and slope.value in (1, -1)):
            continue
        x, sign, rises = rest.node, slope.node, slope.value == 1
        if atom.name in ("min", "max"):
            each = (Add((x, Mul((sign, y)))) for y in atom.arguments)
            signs = (Compare((y, ZERO), (">" if strict else ">=",)) for y in each)
            return _bracket((all_of if rises == (atom.name == "min") else any_of)(signs))
        if atom.name in ("floor", "ceil") and is_integer(x) and not _varies(x):
            # For whole x: x + floor(y) >= 0 if x + y >= 0, and x + ceil(y) >= 0 if x + y + 1 > 0.
            upward = rises == (atom.name == "ceil")
            shifted = (x, number(upward - strict), Mul((sign, atom.arguments[0])))
            return _nonnegative(Add(shifted), upward)
    return _threshold(node, strict)


def _threshold(node: Node, strict: bool) -> list[Summand]:
    """The bracket, for a node a - b*eps in which b is made of the positive L, l and L - l."""
    slope, start = _over_sizes(node)[0].apart(_EPS)
    if not (sign := _sign(slope)):
        raise Rejected(f"eps is not a threshold of overfitting in {to_text(node)}")
    # The threshold (n - s)/k - s/l, times l*k, is n*l - s*L.
    scaled = exact_quotient(start * collected(filled("l*(L - l)")), -slope)
    complaint = f"{to_text(node)} does not compare whole numbers of errors"
    if scaled is None or scaled.denominator != 1:
        raise Rejected(complaint)
    errors, train_errors = [], []
    for monomial, coefficient in scaled.terms.items():
        others = [*monomial]
        # L*l can go to either, and goes where it makes a count grow.
        if _l in others and (_L not in others or coefficient > 0):
            others.remove(_l)
            errors.append(times(number(coefficient), *others))
        elif _L in others:
            others.remove(_L)
            train_errors.append(times(number(-coefficient), *others))
        else:
            raise Rejected(complaint)
    n, s = (collected(total(half)).node for half in (errors, train_errors))
    # If the node grows with eps, it is positive just where the pair does not overfit.
    falls = sign < 0
    found = [Summand(pair=Overfits(n, s, strict == falls))]
    return found if falls else _negated(found)


def _over_sizes(node: Node) -> tuple[Polynomial, Polynomial]:
    """The node as a fraction whose denominator is a positive product of L, l and L - l."""
    match node:
        case Neg(operand):
            top, bottom = _over_sizes(operand)
            return -top, bottom
        case Add(parts) | Mul(parts):
            top, bottom = constant(int(isinstance(node, Mul))), constant(1)
            for a, b in map(_over_sizes, parts):
                top, bottom = top * a if isinstance(node, Mul) else top * b + a * bottom, bottom * b
            return top, bottom
        case Div(numerator, denominator):
            c, d = _over_sizes(denominator)
            if sign := _sign(c):
                a, b = _over_sizes(numerator)
                return a * d * sign, b * c * sign
        case Number() | Name():
            return collected(node), constant(1)
    if _varies(node) or not is_integer(node):
        raise Rejected(f"{to_text(node)} is not a whole number of errors")
    return Polynomial({(node,): 1}), constant(1)


def _sign(value: Polynomial) -> int:
    """The sign of a constant times powers of L, l and L - l, and 0 for anything else."""
    for size in map(collected, (_L, _l, filled("L - l"))):
        while value.terms and (rest := exact_quotient(value, size)):
            value = rest
    return real.sign(value.value or 0)
