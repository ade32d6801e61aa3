"""What hypotheses say about a comparison, by linear reasoning. It serves print, never a proof."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import ceil, floor, gcd, lcm

from combexact.exact.rational import Exact
from combexact.syntax.tree import (
    OPPOSITE,
    Add,
    Bracket,
    Call,
    Compare,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    children,
    conjuncts,
    free_names,
)

ZERO, ONE = Number(0), Number(1)
# Beyond this many inequalities, elimination gives up.
_MOST = 60

# The coefficient of each part that is not linear, and under ONE the constant.
Form = dict[Node, Exact]
# A form that is at least 0, and whether it is above 0.
_Bound = tuple[Form, bool]
# The same for elimination: whole coefficients, by a sorted text for each part and "" for ONE.
_Row = tuple[tuple[tuple[str, int], ...], bool]


@dataclass(frozen=True)
class Known:
    """Comparisons of two sides that hold, and the names that are whole numbers."""

    links: tuple[Compare, ...] = ()
    whole: frozenset[str] = frozenset()

    def supposing(self, conditions: Iterable[Node]) -> Known:
        found = (x for x in conjuncts(*conditions) if isinstance(x, Compare))
        return Known((*self.links, *found), self.whole)

    def without(self, name: str) -> Known:
        """What is left where a sum takes the name for its own."""
        return Known(tuple(x for x in self.links if name not in free_names(x)), self.whole - {name})

    def within(self, index: str, low: Node, high: Node) -> Known:
        """What holds for the term of a sum."""
        ends = ((low, Name(index)), (Name(index), high))
        links = [Compare(x, ("<=",)) for x in ends if sum(index in free_names(y) for y in x) == 1]
        return Known((*self.without(index).links, *links), self.whole | {index})

    def is_whole(self, node: Node) -> bool:
        match node:
            case Number(value):
                return value.denominator == 1
            case Name(name):
                return name in self.whole
            case Add() | Neg() | Mul() | Call("min" | "max" | "abs"):
                return all(map(self.is_whole, children(node)))
            case Bracket() | Call("floor" | "ceil" | "C"):
                return True
        return False

    def holds(self, left: Node, operator: str, right: Node) -> bool:
        """True means certainly true.

        >>> d, D = Name("d"), Name("D")
        >>> known = Known(whole=frozenset("dD")).supposing([Compare((d, D), ("<",))])
        >>> known.holds(Add((d, ONE)), "<=", D), known.holds(d, ">=", ZERO)
        (True, False)
        """
        if operator == "==":
            return self.holds(left, "<=", right) and self.holds(left, ">=", right)
        contrary = Compare((left, right), (OPPOSITE[operator],))
        return _contradict(self._inequalities | _rows(contrary, self.whole))

    @property
    def is_absurd(self) -> bool:
        """True means that the comparisons certainly contradict one another."""
        return _contradict(self._inequalities)

    @cached_property
    def _inequalities(self) -> frozenset[_Row]:
        return frozenset().union(*(_rows(link, self.whole) for link in self.links))

    def tightened(self, form: Form, is_strict: bool) -> _Bound:
        parts = {part: c for part, c in form.items() if part != ONE}
        if not all(c.denominator == 1 and self.is_whole(part) for part, c in parts.items()):
            return form, is_strict
        constant = form.get(ONE, 0)
        return {**parts, ONE: ceil(constant) - 1 if is_strict else floor(constant)}, False


def _facts(part: Node) -> Iterable[Compare]:
    match part:
        case Bracket():
            return Compare((ZERO, part, ONE), ("<=", "<=")).links
        case Call("min" | "max" as name, arguments):
            return (Compare((part, x), ("<=" if name == "min" else ">=",)) for x in arguments)
    return ()


def bounds_of(link: Compare) -> Iterator[_Bound]:
    (left, right), operator = link.operands, link.operators[0]
    for signs, larger, smaller in (
        ((">", ">=", "=="), left, right),
        (("<", "<=", "=="), right, left),
    ):
        if operator in signs:
            yield (
                combined((1, linear_form(larger)), (-1, linear_form(smaller))),
                operator == signs[0],
            )


def linear_form(node: Node) -> Form:
    match node:
        case Number(value):
            return {ONE: value} if value else {}
        case Add(terms):
            return combined(*((1, linear_form(term)) for term in terms))
        case Neg(operand):
            return combined((-1, linear_form(operand)))
        case Mul((Number(value), factor)) | Mul((factor, Number(value))):
            return combined((value, linear_form(factor)))
    return {node: 1}


def combined(*forms: tuple[Exact, Form]) -> Form:
    total: Form = {}
    for scale, form in forms:
        for part, c in form.items():
            total[part] = total.get(part, 0) + scale * c
    return {part: c for part, c in total.items() if c}


@lru_cache(maxsize=2**12)
def _rows(link: Compare, whole: frozenset[str]) -> frozenset[_Row]:
    """The link's inequalities, and those that its parts bring."""
    bounds = [*bounds_of(link)]
    facts = (fact for form, _ in bounds for part in form for fact in _facts(part))
    bounds += [bound for fact in facts for bound in bounds_of(fact)]
    tightened = (Known(whole=whole).tightened(*bound) for bound in bounds)
    return frozenset(
        _row({"" if x == ONE else repr(x): c for x, c in form.items()}, is_strict)
        for form, is_strict in tightened
    )


def _row(form: Mapping[str, Exact], is_strict: bool) -> _Row:
    scale = lcm(*(int(c.denominator) for c in form.values()))
    whole = {part: int(c * scale) for part, c in form.items() if c}
    common = gcd(*whole.values())
    return tuple(sorted((part, c // common) for part, c in whole.items())), is_strict


@lru_cache(maxsize=2**12)
def _contradict(rows: frozenset[_Row]) -> bool:
    """Fourier-Motzkin elimination."""
    signs: dict[str, tuple[list[_Row], list[_Row]]] = {}
    for row in rows:
        form, is_strict = row
        if form == (("", -1),) or (is_strict and not form):
            return True
        for part, c in form:
            if part:
                signs.setdefault(part, ([], []))[c < 0].append(row)
    if not signs or len(rows) > _MOST:
        return False
    if idle := [row for up, down in signs.values() if not (up and down) for row in up + down]:
        return _contradict(rows.difference(idle))
    x = min(sorted(signs), key=lambda part: len(signs[part][0]) * len(signs[part][1]))
    above, below = signs[x]
    return _contradict(
        rows.difference(above, below) | {_without(x, f, g) for f in above for g in below}
    )


def _without(x: str, above: _Row, below: _Row) -> _Row:
    f, g = dict(above[0]), dict(below[0])
    return _row({y: f[x] * g.get(y, 0) - g[x] * f.get(y, 0) for y in f | g}, above[1] or below[1])
