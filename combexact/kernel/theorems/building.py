"""Making formulas: conditions, templates, and polynomials in whatever is not a polynomial."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from math import lcm, prod

from gmpy2 import mpq

from combexact.exact.rational import Exact
from combexact.formulas.parse import parse
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    Add,
    Bracket,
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
    Pow,
    product_of,
    substitute,
    sum_of,
    unused,
)
from combexact.theory.terms import Span

ZERO, ONE = Number(0), Number(1)
TRUE, FALSE = Compare((ZERO, ZERO), ("==",)), Compare((ZERO, ONE), ("==",))
_HIGHEST_POWER = 8


def filled(template: str, /, **values: Node | int) -> Node:
    """A formula of ours, with nodes or numbers for some of its names."""
    nodes = {name: number(x) if isinstance(x, int) else x for name, x in values.items()}
    return substitute(parse(template), nodes)


def number(value: Exact) -> Node:
    """The tree that the parser would give this number."""
    if value < 0:
        return Neg(number(-value))
    top, bottom = Number(int(value.numerator)), int(value.denominator)
    return top if bottom == 1 else Div(top, Number(bottom))


def all_of(conditions: Iterable[Node]) -> Node:
    return _joined("and", conditions, TRUE, FALSE)


def any_of(conditions: Iterable[Node]) -> Node:
    return _joined("or", conditions, FALSE, TRUE)


def _joined(operator: str, conditions: Iterable[Node], neutral: Node, decisive: Node) -> Node:
    kept = tuple(condition for condition in conditions if condition != neutral)
    if len(kept) > 1:
        return decisive if kept[0] == decisive else Logic(operator, kept)
    return kept[0] if kept else neutral


def implication(premise: Node, conclusion: Node) -> Node:
    return any_of([Not(premise), conclusion])


def equal(left: Node, right: Node) -> Node:
    return Compare((left, right), ("==",))


def all_equal(lefts: Iterable[Node], rights: Iterable[Node]) -> Node:
    return all_of(equal(*pair) for pair in zip(lefts, rights, strict=True))


def precedes(lefts: Sequence[Node], rights: Sequence[Node]) -> Node:
    """The first sequence is lexicographically less."""
    if not lefts:
        return FALSE
    later = all_of([equal(lefts[0], rights[0]), precedes(lefts[1:], rights[1:])])
    return any_of([Compare((lefts[0], rights[0]), ("<",)), later])


def how_many(conditions: Iterable[Node]) -> Node:
    return total(map(Bracket, conditions))


def within(spans: Iterable[Span]) -> Node:
    return all_of(Compare((low, Name(name), high), ("<=", "<=")) for name, low, high in spans)


def total(terms: Iterable[Node]) -> Node:
    return sum_of([term for term in terms if term != ZERO])


def times(*factors: Node) -> Node:
    flat = (x for f in factors for x in (f.factors if isinstance(f, Mul) else [f]))
    return product_of([x for x in flat if x not in (ONE, Bracket(TRUE))] or [ONE])


def summed(term: Node, spans: Sequence[Span]) -> Node:
    for name, low, high in reversed(spans):
        term = Fold("Sum", term, name, low, high)
    return term


def fresh(wanted: Iterable[str], taken: Collection[str]) -> str:
    """The first of the wanted names that is free, or else the first of them with a number."""
    names = list(wanted)
    return next((name for name in names if name not in taken), unused(names[0], taken))


Monomial = tuple[Node, ...]


@dataclass(frozen=True)
class Collected:
    """A polynomial whose variables are names, and parts such as min(D, u) that it leaves alone."""

    terms: Mapping[Monomial, Exact]

    def __add__(self, other: Collected) -> Collected:
        return _added([*self.terms.items(), *other.terms.items()])

    def __mul__(self, other: Collected) -> Collected:
        pairs = product(self.terms.items(), other.terms.items())
        return _added((tuple(sorted(x + y, key=to_text)), a * b) for (x, a), (y, b) in pairs)

    def __sub__(self, other: Collected) -> Collected:
        return self + other * constant(-1)

    @property
    def value(self) -> Exact | None:
        """What it equals, if it is a constant."""
        return None if any(self.terms) else self.terms.get((), 0)

    @property
    def denominator(self) -> int:
        return lcm(*(int(c.denominator) for c in self.terms.values()))

    @property
    def atoms(self) -> Iterator[Node]:
        return (atom for monomial in self.terms for atom in monomial)

    def apart(self, atom: Node) -> tuple[Collected, Collected]:
        """(a, b) such that this is a·atom + b, and b has no such factor."""
        having = [(list(x), c) for x, c in self.terms.items() if atom in x]
        slope = _added((tuple(x[: x.index(atom)] + x[x.index(atom) + 1 :]), c) for x, c in having)
        return slope, _added((x, c) for x, c in self.terms.items() if atom not in x)

    @cached_property
    def node(self) -> Node:
        """Its formula, which starts with a plus where it can and ends with the constant."""
        if (bottom := self.denominator) > 1:
            return Div((self * constant(bottom)).node, Number(bottom))
        pairs = sorted(self.terms.items(), key=lambda pair: not pair[0])
        if leader := next((pair for pair in pairs if pair[1] > 0), None):
            pairs = [leader, *(pair for pair in pairs if pair is not leader)]
        sized = ((times(number(max(c, -c)), *x), c) for x, c in pairs)
        return total(term if c > 0 else Neg(term) for term, c in sized)


def constant(value: Exact) -> Collected:
    return _added([((), value)])


def _added(pairs: Iterable[tuple[Monomial, Exact]]) -> Collected:
    terms: dict[Monomial, Exact] = {}
    for monomial, coefficient in pairs:
        terms[monomial] = terms.get(monomial, 0) + coefficient
    return Collected({monomial: c for monomial, c in terms.items() if c})


@lru_cache(maxsize=50_000)
def collected(node: Node) -> Collected:
    """It equals the node wherever that is defined."""
    match node:
        case Number(value):
            return constant(value)
        case Neg(operand):
            return collected(operand) * constant(-1)
        case Add(terms):
            return sum(map(collected, terms), constant(0))
        case Mul(factors):
            return prod(map(collected, factors), start=constant(1))
        case Div(top, bottom) if divisor := collected(bottom).value:
            return collected(top) * constant(1 / mpq(divisor))
        case Pow(base, Number(int(exponent))) if 0 <= exponent <= _HIGHEST_POWER:
            return prod([collected(base)] * exponent, start=constant(1))
    return Collected({(node,): 1})


def linear(template: str, /, **values: Node | int) -> Node:
    """Like `filled`, with like terms added.

    >>> to_text(linear("L - (x + y) + 1", x=parse("u + 1"), y=parse("u")))
    'L - 2*u'
    """
    return collected(filled(template, **values)).node
