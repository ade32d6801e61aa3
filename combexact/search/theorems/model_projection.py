"""Model-based projection: fix each min, max, bracket and quotient as it is at one point, and
collect the linear bounds under which that stays right.

Komuravelli, Gurfinkel and Chaki, "SMT-based model checking for recursive programs".
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from math import floor, gcd, lcm, prod

from gmpy2 import mpq

from combexact.algebra.polynomials import Polynomial, collected, constant
from combexact.algebra.rings import factored
from combexact.algebra.smtlib import ENTRY
from combexact.exact.rational import Exact, exact
from combexact.formulas.evaluate import evaluate
from combexact.search.solving import Stuck
from combexact.syntax.building import FALSE, TRUE, ZERO, all_of, alternatives, any_of
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    Add,
    Bracket,
    Call,
    Compare,
    Div,
    Logic,
    Mul,
    Name,
    Neg,
    Node,
    Not,
    Number,
    Pow,
    map_children,
)
from combexact.syntax.values import RELATIONS

# A bound says that its polynomial, which has whole coefficients, is not negative.
Bound = Polynomial


def condition(bounds: Iterable[Bound]) -> Node:
    return all_of(_comparison(bound) for bound in bounds)


def _comparison(bound: Bound) -> Node:
    """With no minus on either side."""
    is_strict = bound.terms.get((), 0) == -1 and any(c < 0 for x, c in bound.terms.items() if x)
    form = bound + 1 if is_strict else bound
    large = Polynomial({x: c for x, c in form.terms.items() if c > 0})
    small = large - form
    if small.value is not None:
        return Compare((large.node, small.node), (">=",))
    return Compare((small.node, large.node), ("<" if is_strict else "<=",))


def normal(form: Polynomial, strict: bool = False) -> Bound:
    """The bound form >= 0, or form > 0, with the smallest whole coefficients."""
    form = form * form.denominator - int(strict)
    common = gcd(*(int(c) for x, c in form.terms.items() if x)) or 1
    return Polynomial({x: whole for x, c in form.terms.items() if (whole := int(c) // common)})


def floored(form: Polynomial) -> Polynomial:
    """The floor, with its whole terms taken out."""
    whole = {x: int(c) if x else floor(c) for x, c in form.terms.items()}
    outside = Polynomial({x: c for x, c in whole.items() if c})
    if (rest := form - outside).value is not None:
        return outside
    if all(c < 0 for x, c in rest.terms.items() if x):
        return outside - floored(constant(1 - mpq(1, rest.denominator)) - rest)
    return outside + collected(Call("floor", (rest.node,)))


def solved(bound: Bound, name: str) -> tuple[int, Polynomial] | None:
    """(1, least value of the name) or (-1, its greatest), if the bound is linear in it."""
    if not (slope := bound.slope(name)):
        return None
    greatest = floored(bound.apart(Name(name))[1] * (1 / abs(mpq(slope))))
    return (1, -greatest) if slope > 0 else (-1, greatest)


class Projection:
    """`values` are formulas that stand for some names. `bounds` grows with each question."""

    def __init__(self, point: Mapping[str, int], values: Mapping[str, Polynomial] = {}) -> None:
        self.point, self.values = point, values
        self.bounds: list[Bound] = []

    def at(self, values: Mapping[str, Polynomial]) -> "Projection":
        """With more values, and the same list of bounds."""
        other = Projection(self.point, {**self.values, **values})
        other.bounds = self.bounds
        return other

    def value(self, form: Polynomial) -> Exact:
        terms = form.terms.items()
        return sum(c * prod(exact(evaluate(x, self.point)) for x in xs) for xs, c in terms)

    def close(self, bounds: Iterable[Bound]) -> list[Node]:
        """The bounds that only just hold."""
        return [*{x.node: None for x in bounds if x.value is None and self.value(x) < 1}]

    def form(self, node: Node) -> Polynomial:
        """The polynomial that the node equals around the point."""
        return collected(self._resolved(node))

    def _resolved(self, node: Node) -> Node:
        if choice := alternatives(node):
            test, yes, no = choice
            return self._resolved(yes if self.holds(test) else no)
        match node:
            case Name(name):
                return self.values[name].node if name in self.values else node
            case Mul((first, *rest)):
                # What follows a bracket that is 0 adds no bounds.
                form = self.form(first)
                return Mul((form.node, *map(self._resolved, rest))) if form.terms else ZERO
            case Call("floor", (Div(top, bottom),)) if self.form(bottom).value is None:
                return self._quotient(self.form(top), self.form(bottom)).node
            case Call("floor", (argument,)):
                return floored(self.form(argument)).node
            case Call("ceil", (argument,)):
                negated = (
                    Div(Neg(argument.numerator), argument.denominator)
                    if isinstance(argument, Div)
                    else Neg(argument)
                )
                return Neg(self._resolved(Call("floor", (negated,))))
            case Call(name, (position, *entries)) if name == ENTRY:
                place = self.form(position)
                self.compare(place - self.value(place), "==")
                return self._resolved(entries[int(self.value(place)) - 1])
            case Div(_, bottom) if not self.form(bottom).value:
                pass
            case Number() | Neg() | Add() | Div() | Pow(_, Number()):
                return map_children(node, self._resolved)
        raise Stuck(f"{to_text(node)} is not linear")

    def _quotient(self, top: Polynomial, bottom: Polynomial) -> Polynomial:
        whole = constant(0)
        if isinstance(bottom.node, Name):
            whole, top = top.apart(bottom.node)
        times = constant(self.value(top) // self.value(bottom))
        self.compare(top - times * bottom, ">=")
        self.compare(top - times * bottom - bottom, "<")
        return whole + times

    def holds(self, test: Node) -> bool:
        """Its truth, with bounds that are enough for it."""
        match test:
            case Not(operand):
                return not self.holds(operand)
            case Compare((left, right), (sign,)):
                return self.compare(self.form(left) - self.form(right), sign)
            case Compare(operands, signs):
                links = zip(pairwise(operands), signs, strict=True)
                return self.holds(all_of(Compare(pair, (sign,)) for pair, sign in links))
        assert isinstance(test, Logic)
        start, decisive = len(self.bounds), test.operator == "or"
        for operand in test.operands:
            before = len(self.bounds)
            if self.holds(operand) == decisive:
                del self.bounds[start:before]
                return decisive
        return not decisive

    def compare(self, form: Polynomial, sign: str) -> bool:
        """Whether form `sign` 0."""
        value = self.value(form)
        answers = [RELATIONS[sign](x, 0) for x in (-1, 0, 1)]
        truth = bool(RELATIONS[sign](value, 0))
        if (value >= 0 and answers[0] != truth) or value > 0:
            self._keep(form, strict=answers[1] != truth)
        if (value <= 0 and answers[2] != truth) or value < 0:
            self._keep(-form, strict=answers[1] != truth)
        return truth

    def _keep(self, form: Polynomial, strict: bool) -> None:
        if form.value is not None:
            return
        # Between whole numbers x + 1 > 0 is x >= 0, and only one of the two may factor.
        shifted = form + (-1 if strict else 1)
        if form.denominator == 1 and () not in shifted.terms and factored(shifted)[1][1:]:
            form, strict = shifted, not strict
        scale, factors = factored(form)
        values = [self.value(factor) for factor in factors]
        for n, (factor, value) in enumerate(zip(factors, values, strict=True)):
            others = scale * prod(values[:n] + values[n + 1 :])
            signs = [value or others] if value or others else [1, -1]
            for sign in signs:
                self.bounds.append(normal(factor * constant(1 if sign > 0 else -1), strict))

    def no_worse(
        self, rank: Sequence[Polynomial], other: Sequence[Polynomial], statistics: set[str]
    ) -> bool:
        """Whether the first rank is lexicographically at most the other."""
        gaps = [gap for x, y in zip(rank, other, strict=True) if (gap := y - x).terms]
        if next((x < 0 for x in map(self.value, gaps) if x), False):
            return False
        for n, gap in enumerate(gaps):
            if gap.names & statistics and not any(x.names & statistics for x in gaps[n + 1 :]):
                # A tie that the parameters break is one bound, with a bracket.
                loses = _is_negative(gaps[n + 1 :])
                certain: dict[Node, Polynomial] = {TRUE: constant(1), FALSE: constant(0)}
                handicap = certain.get(loses, collected(Bracket(loses)))
                self.bounds.append(normal(gap) - handicap)
                break
            self._keep(gap, strict=self.value(gap) > 0)
            if self.value(gap):
                break
        return True


def _is_negative(gaps: Sequence[Polynomial]) -> Node:
    """That the first which is not 0 is negative."""
    if not gaps:
        return FALSE
    first, later = gaps[0], _is_negative(gaps[1:])
    if first.value is not None:
        return TRUE if first.value < 0 else FALSE
    below, at_most = (condition([normal(-first, strict)]) for strict in (True, False))
    if later in (TRUE, FALSE):
        return at_most if later == TRUE else below
    return any_of([below, all_of([at_most, later])])


def charts(
    local: Projection, variables: Sequence[str], forms: Iterable[Polynomial]
) -> dict[str, int]:
    """For each variable, a period such that floors are linear on its remainder class."""
    periods = dict.fromkeys(variables, 1)
    for atom in (atom for form in (*forms, *local.bounds) for atom in form.atoms):
        if isinstance(atom, Call):
            inner = collected(atom.arguments[0])
            for name in inner.names & {*variables}:
                periods[name] = lcm(periods[name], inner.denominator)
    return periods
