"""Formulas near one point, where they have no choices, and the bounds that keep them so."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from math import floor, gcd, lcm, prod

import sympy
from gmpy2 import mpq

from combexact.exact.rational import Exact, exact
from combexact.formulas.evaluate import RELATIONS, evaluate
from combexact.kernel.identities.piecewise import alternatives
from combexact.kernel.theorems.arithmetic import ENTRY
from combexact.kernel.theorems.building import (
    FALSE,
    TRUE,
    Collected,
    all_of,
    any_of,
    collected,
    constant,
)
from combexact.search.identities.strategy import Stuck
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
    free_names,
)

# A bound says that its polynomial, which has whole coefficients, is not negative.
Bound = Collected
ONE, MINUS = constant(1), constant(-1)


def names_in(form: Collected) -> frozenset[str]:
    return frozenset[str]().union(*map(free_names, form.atoms))


def condition(bounds: Iterable[Bound]) -> Node:
    return all_of(_comparison(bound) for bound in bounds)


def _comparison(bound: Bound) -> Node:
    """With no minus on either side."""
    is_strict = bound.terms.get((), 0) == -1 and any(c < 0 for x, c in bound.terms.items() if x)
    form = bound + ONE if is_strict else bound
    large = Collected({x: c for x, c in form.terms.items() if c > 0})
    small = large - form
    if small.value is not None:
        return Compare((large.node, small.node), (">=",))
    return Compare((small.node, large.node), ("<" if is_strict else "<=",))


def normal(form: Collected, strict: bool = False) -> Bound:
    """The bound form >= 0, or form > 0, with the smallest whole coefficients."""
    form = form * constant(form.denominator) - constant(int(strict))
    common = gcd(*(int(c) for x, c in form.terms.items() if x)) or 1
    return Collected({x: whole for x, c in form.terms.items() if (whole := int(c) // common)})


def floored(form: Collected) -> Collected:
    """The floor, with its whole terms taken out."""
    whole = {x: int(c) if x else floor(c) for x, c in form.terms.items()}
    outside = Collected({x: c for x, c in whole.items() if c})
    if (rest := form - outside).value is not None:
        return outside
    if all(c < 0 for x, c in rest.terms.items() if x):
        return outside - floored(constant(1 - mpq(1, rest.denominator)) - rest)
    return outside + collected(Call("floor", (rest.node,)))


def solved(bound: Bound, name: str) -> tuple[int, Collected] | None:
    """(1, least value of the name) or (-1, its greatest), if the bound is linear in it."""
    slope, rest = bound.apart(Name(name))
    if not slope.value or name in names_in(rest):
        return None
    greatest = floored(rest * constant(1 / abs(mpq(slope.value))))
    return (1, greatest * MINUS) if slope.value > 0 else (-1, greatest)


class Near:
    """`values` are formulas that stand for some names. `bounds` grows with each question."""

    def __init__(self, point: Mapping[str, int], values: Mapping[str, Collected] = {}) -> None:
        self.point, self.values = point, values
        self.bounds: list[Bound] = []

    def at(self, values: Mapping[str, Collected]) -> "Near":
        """With more values, and the same list of bounds."""
        other = Near(self.point, {**self.values, **values})
        other.bounds = self.bounds
        return other

    def value(self, form: Collected) -> Exact:
        terms = form.terms.items()
        return sum(c * prod(exact(evaluate(x, self.point)) for x in xs) for xs, c in terms)

    def close(self, bounds: Iterable[Bound]) -> list[Node]:
        """The bounds that only just hold."""
        return [*{x.node: None for x in bounds if x.value is None and self.value(x) < 1}]

    def form(self, node: Node) -> Collected:
        if choice := alternatives(node):
            test, yes, no = choice
            return self.form(yes if self.holds(test) else no)
        match node:
            case Name(name) if name in self.values:
                return self.values[name]
            case Name() | Number():
                return collected(node)
            case Neg(operand):
                return self.form(operand) * MINUS
            case Add(terms):
                return sum(map(self.form, terms), constant(0))
            case Mul((first, *rest)):
                # What follows a bracket that is 0 adds no bounds.
                return prod(map(self.form, rest), start=x) if (x := self.form(first)).terms else x
            case Pow(base, Number(int(exponent))):
                return prod([self.form(base)] * exponent, start=ONE)
            case Div(top, bottom) if divisor := self.form(bottom).value:
                return self.form(top) * constant(1 / mpq(divisor))
            case Call("floor", (Div(top, bottom),)) if self.form(bottom).value is None:
                return self._quotient(self.form(top), self.form(bottom))
            case Call("floor", (argument,)):
                return floored(self.form(argument))
            case Call("ceil", (Div(top, bottom),)):
                return self.form(Call("floor", (Div(Neg(top), bottom),))) * MINUS
            case Call("ceil", (argument,)):
                return floored(self.form(argument) * MINUS) * MINUS
            case Call(name, (position, *entries)) if name == ENTRY:
                place = self.form(position)
                self.compare(place - constant(self.value(place)), "==")
                return self.form(entries[int(self.value(place)) - 1])
        raise Stuck(f"{to_text(node)} is not linear; fix the parameter that makes it so")

    def _quotient(self, top: Collected, bottom: Collected) -> Collected:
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

    def compare(self, form: Collected, sign: str) -> bool:
        """Whether form `sign` 0."""
        value = self.value(form)
        answers = [RELATIONS[sign](x, 0) for x in (-1, 0, 1)]
        truth = bool(RELATIONS[sign](value, 0))
        if (value >= 0 and answers[0] != truth) or value > 0:
            self._keep(form, strict=answers[1] != truth)
        if (value <= 0 and answers[2] != truth) or value < 0:
            self._keep(form * MINUS, strict=answers[1] != truth)
        return truth

    def _keep(self, form: Collected, strict: bool) -> None:
        if form.value is not None:
            return
        scale, factors = _factored(form.node)
        values = [self.value(factor) for factor in factors]
        for n, (factor, value) in enumerate(zip(factors, values, strict=True)):
            others = scale * prod(values[:n] + values[n + 1 :])
            signs = [value or others] if value or others else [1, -1]
            for sign in signs:
                self.bounds.append(normal(factor * constant(1 if sign > 0 else -1), strict))

    def no_worse(
        self, rank: Sequence[Collected], other: Sequence[Collected], looks: set[str]
    ) -> bool:
        """Whether the first rank is lexicographically at most the other."""
        gaps = [gap for x, y in zip(rank, other, strict=True) if (gap := y - x).terms]
        if next((x < 0 for x in map(self.value, gaps) if x), False):
            return False
        for n, gap in enumerate(gaps):
            if names_in(gap) & looks and not any(names_in(x) & looks for x in gaps[n + 1 :]):
                # A tie that the parameters break is one bound, with a bracket.
                loses = _is_negative(gaps[n + 1 :])
                certain: dict[Node, Collected] = {TRUE: ONE, FALSE: constant(0)}
                handicap = certain.get(loses, collected(Bracket(loses)))
                self.bounds.append(normal(gap) - handicap)
                break
            self._keep(gap, strict=self.value(gap) > 0)
            if self.value(gap):
                break
        return True


def _is_negative(gaps: Sequence[Collected]) -> Node:
    """That the first which is not 0 is negative."""
    if not gaps:
        return FALSE
    first, later = gaps[0], _is_negative(gaps[1:])
    if first.value is not None:
        return TRUE if first.value < 0 else FALSE
    below, at_most = (condition([normal(first * MINUS, strict)]) for strict in (True, False))
    if later in (TRUE, FALSE):
        return at_most if later == TRUE else below
    return any_of([below, all_of([at_most, later])])


@lru_cache(maxsize=4096)
def _factored(node: Node) -> tuple[Exact, tuple[Collected, ...]]:
    form = collected(node)
    if all(len(monomial) < 2 for monomial in form.terms):
        return 1, (form,)
    atoms = [*dict.fromkeys(form.atoms)]
    powers = {tuple(map(x.count, atoms)): int(c * form.denominator) for x, c in form.terms.items()}
    scale, factors = sympy.Poly(powers, sympy.symbols(f"x:{len(atoms)}")).factor_list()

    def terms(factor: sympy.Poly) -> Iterator[Collected]:
        for exponents, c in factor.terms():
            parts = (collected(x) for x, e in zip(atoms, exponents, strict=True) for _ in range(e))
            yield prod(parts, start=constant(int(c)))

    return int(scale), tuple(sum(terms(x), constant(0)) for x, e in factors for _ in range(e))


def charts(near: Near, variables: Sequence[str], forms: Iterable[Collected]) -> dict[str, int]:
    """For each variable, a period such that floors are linear on its remainder class."""
    periods = dict.fromkeys(variables, 1)
    for atom in (atom for form in (*forms, *near.bounds) for atom in form.atoms):
        if isinstance(atom, Call):
            inner = collected(atom.arguments[0])
            for name in names_in(inner) & {*variables}:
                periods[name] = lcm(periods[name], inner.denominator)
    return periods
