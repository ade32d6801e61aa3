"""Polynomials over atoms: names, and parts such as min(D, u) that are no polynomials themselves.

A linear form is one of degree 1. `linear` and `rings` have the same with numbered variables.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from math import lcm

from gmpy2 import mpq

from combexact.exact.rational import Exact
from combexact.exact.work import bits
from combexact.syntax.building import filled, number, times, total
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    Add,
    Compare,
    Div,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    Pow,
    free_names,
    substitute,
)

HIGHEST_POWER = 8
# A product stays an atom if it would have more terms, or coefficients of more bits.
_MOST_TERMS, _LONGEST_COEFFICIENT = 5000, 100_000

Monomial = tuple[Node, ...]


@dataclass(frozen=True)
class Polynomial:
    """The coefficient of each product of atoms. None is 0."""

    terms: Mapping[Monomial, Exact]

    def __add__(self, other: Polynomial | Exact) -> Polynomial:
        other = other if isinstance(other, Polynomial) else constant(other)
        return _added([*self.terms.items(), *other.terms.items()])

    def __mul__(self, other: Polynomial | Exact) -> Polynomial:
        if not isinstance(other, Polynomial):
            return _added((x, c * other) for x, c in self.terms.items())
        pairs = product(self.terms.items(), other.terms.items())
        return _added((_times(x, y), a * b) for (x, a), (y, b) in pairs)

    def __neg__(self) -> Polynomial:
        return self * -1

    def __sub__(self, other: Polynomial | Exact) -> Polynomial:
        return self + -other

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

    @property
    def names(self) -> frozenset[str]:
        return frozenset[str]().union(*map(free_names, self.atoms))

    def apart(self, atom: Node) -> tuple[Polynomial, Polynomial]:
        """(a, b) such that this is a·atom + b, and b has no such factor."""
        having = [(x, x.index(atom), c) for x, c in self.terms.items() if atom in x]
        slope = _added((x[:at] + x[at + 1 :], c) for x, at, c in having)
        return slope, _added((x, c) for x, c in self.terms.items() if atom not in x)

    def slope(self, name: str) -> Exact | None:
        """The name's coefficient, if that is a number and the name occurs nowhere else."""
        slope, rest = self.apart(Name(name))
        return None if name in rest.names else slope.value

    def substitute(self, values: Mapping[str, Polynomial]) -> Polynomial:
        return collected(substitute(self.node, {name: x.node for name, x in values.items()}))

    @cached_property
    def node(self) -> Node:
        """Its formula, which starts with a plus where it can and ends with the constant."""
        if (bottom := self.denominator) > 1:
            return Div((self * bottom).node, Number(bottom))
        pairs = sorted(self.terms.items(), key=lambda pair: not pair[0])
        if leader := next((pair for pair in pairs if pair[1] > 0), None):
            pairs = [leader, *(pair for pair in pairs if pair is not leader)]
        sized = ((times(number(max(c, -c)), *x), c) for x, c in pairs)
        return total(term if c > 0 else Neg(term) for term, c in sized)


def constant(value: Exact) -> Polynomial:
    return _added([((), value)])


def _times(first: Monomial, second: Monomial) -> Monomial:
    return tuple(sorted(first + second, key=to_text)) if first and second else first + second


def _added(pairs: Iterable[tuple[Monomial, Exact]]) -> Polynomial:
    terms: dict[Monomial, Exact] = {}
    for monomial, coefficient in pairs:
        terms[monomial] = terms.get(monomial, 0) + coefficient
    return Polynomial({monomial: c for monomial, c in terms.items() if c})


@lru_cache(maxsize=50_000)
def collected(node: Node) -> Polynomial:
    """It equals the node wherever that is defined."""
    match node:
        case Number(value):
            return constant(value)
        case Neg(operand):
            return -collected(operand)
        case Add(terms):
            return _added(pair for term in terms for pair in collected(term).terms.items())
        case Mul(factors) if found := _product(factors):
            return found
        case Div(top, bottom) if divisor := collected(bottom).value:
            return collected(top) * (1 / mpq(divisor))
        case Pow(base, Number(int(n))) if 0 <= n <= HIGHEST_POWER:
            return _product([base] * n) or Polynomial({(node,): 1})
    return Polynomial({(node,): 1})


def _product(factors: Iterable[Node]) -> Polynomial | None:
    result = constant(1)
    for factor in map(collected, factors):
        longest = max(map(bits, [1, *result.terms.values(), *factor.terms.values()]))
        if len(result.terms) * len(factor.terms) > _MOST_TERMS or longest > _LONGEST_COEFFICIENT:
            return None
        result *= factor
    return result


def collect(template: str, /, **values: Node | int) -> Node:
    """Like `filled`, with like terms added.

    >>> to_text(collect("L - (x + y) + 1", x=filled("u + 1"), y=filled("u")))
    'L - 2*u'
    """
    return collected(filled(template, **values)).node


def whole_value(node: Node) -> int | None:
    value = collected(node).value
    return int(value) if value is not None and value.denominator == 1 else None


def nonnegative_forms(link: Compare) -> Iterator[tuple[Polynomial, bool]]:
    """Each form that a comparison of two sides says is at least 0, and whether it is above 0."""
    (left, right), (sign,) = map(collected, link.operands), link.operators
    if sign in (">", ">=", "=="):
        yield left - right, sign == ">"
    if sign in ("<", "<=", "=="):
        yield right - left, sign == "<"
