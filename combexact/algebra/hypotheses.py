"""What hypotheses imply.

`holds` answers by Fourier-Motzkin elimination, at once and only for what is linear, and serves
print. `shows` and `require` ask z3 about integers, and serve the kernel. True means certainly true.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import permutations, product
from math import gcd
from typing import TypeAlias

from combexact.algebra.linear import Linear, Region
from combexact.algebra.polynomials import Monomial, collected, nonnegative_forms
from combexact.algebra.projection import projected
from combexact.algebra.smtlib import BITS, FAILS, is_integer, is_total, meaning_of
from combexact.errors import Rejected
from combexact.exact.rational import exact
from combexact.syntax.building import (
    ONE,
    ZERO,
    all_of,
    alternatives,
    equal,
    filled,
    implication,
    is_whole,
    times,
    total,
)
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    OPPOSITE,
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
    VectorSum,
    conjuncts,
    free_names,
    is_condition,
    map_children,
    walk,
)
from combexact.syntax.values import value_of

_MOST_REMAINDERS = 256
Point: TypeAlias = Mapping[str, int]
# A form with whole coefficients that is at least 0. Above 0 is at least `_SLACK`, a small real.
_Row = tuple[tuple[Monomial, int], ...]
_SLACK: Monomial = (Name("#slack"),)


class Unsettled(Rejected):
    """z3 found neither a point nor that there is none."""


class Fails(Rejected):
    """A side condition does not hold at this point."""

    def __init__(self, complaint: str, point: Point) -> None:
        shown = ", ".join(f"{name} = {x}" for name, x in point.items() if name.isalnum())
        super().__init__(f"{complaint}, as at {shown}" if shown else complaint)
        self.point = point


@dataclass(frozen=True)
class Hypotheses:
    """The points that meet some premises. `holds` takes only the names in `whole` for integers."""

    premises: tuple[Node, ...] = ()
    whole: frozenset[str] = frozenset()

    def given(self, *more: Node) -> "Hypotheses":
        return replace(self, premises=(*self.premises, *more))

    def without(self, name: str) -> "Hypotheses":
        """What is left where a sum takes the name for its own."""
        kept = (link for link in self.links if name not in free_names(link))
        return Hypotheses(tuple(kept), self.whole - {name})

    def within(self, index: str, low: Node, high: Node) -> "Hypotheses":
        """What holds for the term of a sum."""
        ends = ((low, Name(index)), (Name(index), high))
        links = [Compare(x, ("<=",)) for x in ends if sum(index in free_names(y) for y in x) == 1]
        return Hypotheses((*self.without(index).premises, *links), self.whole | {index})

    @cached_property
    def links(self) -> tuple[Compare, ...]:
        """The comparisons of two sides among the premises."""
        return tuple(x for x in conjuncts(*self.premises) if isinstance(x, Compare))

    def is_whole(self, node: Node) -> bool:
        return is_whole(node, free_names(node) - self.whole)

    def holds(self, left: Node, operator: str, right: Node) -> bool:
        """Wherever both sides have a value.

        >>> d, D = Name("d"), Name("D")
        >>> known = Hypotheses((Compare((d, D), ("<",)),), whole=frozenset("dD"))
        >>> known.holds(Add((d, ONE)), "<=", D), known.holds(d, ">=", ZERO)
        (True, False)
        """
        if operator == "==":
            return self.holds(left, "<=", right) and self.holds(left, ">=", right)
        return self._contradict(_rows(Compare((left, right), (OPPOSITE[operator],)), self.whole))

    @property
    def is_absurd(self) -> bool:
        """Whether elimination shows that nothing meets the premises."""
        return self._contradict(())

    def _contradict(self, more: tuple[_Row, ...]) -> bool:
        places, forms = self._numbered
        places = {**places}
        added = _numbered(more, places)
        padding = (0,) * (len(places) - len(self._numbered[0]))
        padded = (Linear(form.slope + padding, form.constant) for form in forms)
        return _have_no_point(_primitive(*padded, *added))

    @cached_property
    def _numbered(self) -> tuple[dict[Monomial, int], list[Linear]]:
        places = {_SLACK: 0}
        rows = [row for link in self.links for row in _rows(link, self.whole)]
        return places, _numbered(rows, places)

    def require(self, condition: Node, complaint: str) -> None:
        """The condition is defined and true at each of the points."""
        try:
            point = self.exception(condition)
        except Unsettled:
            raise Unsettled(f"z3 cannot settle whether {complaint}") from None
        if point is not None:
            raise Fails(complaint, point)

    def require_whole(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            if not (is_integer(node) or _is_whole_polynomial(node)):
                whole = equal(node, Call("floor", (node,)))
                self.require(whole, f"{to_text(node)} may not be a whole number")

    def shows(self, condition: Node) -> bool:
        """True only if `require` would pass."""
        try:
            return self.exception(condition) is None
        except Rejected:
            return False

    def exception(self, condition: Node) -> Point | None:
        """A point where the condition fails, or where it or a premise has no value."""
        return _exception(implication(all_of(self.premises), condition))

    def settled(self, node: Node) -> Node:
        """The same number, without the choices of min, max and brackets that always go one way."""
        if isinstance(node, Compare | Logic | Not | Fold | VectorSum):
            return node
        node = map_children(node, self.settled)
        if choice := alternatives(node):
            condition, yes, no = choice
            for value, case in ((yes, condition), (no, Not(condition))):
                if self.shows(equal(node, value) if isinstance(node, Call) else case):
                    return self.settled(value)
        return cleaned(node)


def cleaned(node: Node) -> Node:
    """The same formula, with like terms added and without the factors 1 and the terms 0."""
    node = map_children(node, cleaned)
    is_product = isinstance(node, Mul) and sum(bool(free_names(x)) for x in node.factors) > 1
    if not (is_product or is_condition(node)) and is_total(node):
        return collected(node).node
    match node:
        case Add(terms):
            return total(terms)
        case Mul(factors):
            return ZERO if ZERO in factors else times(*factors)
        case Div(top, Number(1)) | Neg(Neg(top)):
            return top
        case Call("C", (Number(0), Number(0))):
            return ONE
    return node


def _is_whole_polynomial(node: Node) -> bool:
    """One such as n*(n + 1)/2, whose remainders repeat with the period of its denominator."""
    form, names = collected(node), sorted(free_names(node))
    is_small = form.denominator ** len(names) <= _MOST_REMAINDERS
    if not (is_small and is_total(node) and all(isinstance(x, Name) for x in form.atoms)):
        return False
    points = product(range(form.denominator), repeat=len(names))
    values = (exact(value_of(node, dict(zip(names, point, strict=True)))) for point in points)
    return all(value.denominator == 1 for value in values)


@lru_cache(maxsize=20_000)
def _exception(condition: Node) -> Point | None:
    from combexact.algebra.smt import Solver

    solver = Solver([Call(FAILS, (condition,)), *rising_products(condition)])
    if (is_met := solver.check()) is None:
        raise Unsettled("z3 cannot settle a condition")
    names = sorted(x for x in meaning_of(condition).names if not x.endswith(BITS))
    return {x: int(n) for x, n in (solver.values(names) or {}).items()} if is_met else None


def rising_products(condition: Node) -> Iterator[Node]:
    """Facts that z3 seldom finds. Each says that x - y - 1 times w, or x + y, is not negative."""
    products = (node.factors for node in walk(condition) if isinstance(node, Mul))
    names = ([x.name for x in factors if isinstance(x, Name)] for factors in products)
    pairs = sorted({pair for some in names for pair in permutations(some, 2)})
    for (v, x), (w, y) in permutations(pairs, 2):
        values = {"w": Name(w), "x": Name(x), "y": Name(y)}
        if (v, w) == (x, y):
            yield filled("not 0 <= y < x or x*x >= y*y + x + y", **values)
        elif v == w:
            yield filled("w < 0 or x <= y or w*x >= w*y + w", **values)


@lru_cache(maxsize=2**12)
def _rows(link: Compare, whole: frozenset[str]) -> tuple[_Row, ...]:
    """The link's inequalities, and those that its brackets and extremes bring."""
    bounds = [*nonnegative_forms(link)]
    brought = (x for form, _ in bounds for atom in form.atoms for x in _bounds_on(atom))
    bounds += [bound for x in [*brought] for bound in nonnegative_forms(x)]
    rows = []
    for form, is_strict in bounds:
        terms = {x: int(c) for x, c in (form * form.denominator).terms.items()}
        if is_strict:
            real = form.names - whole
            slack = () if all(is_whole(atom, real) for atom in form.atoms) else _SLACK
            terms[slack] = terms.get(slack, 0) - 1
        rows.append(tuple(terms.items()))
    return tuple(rows)


def _bounds_on(atom: Node) -> Iterable[Compare]:
    match atom:
        case Bracket():
            return Compare((ZERO, atom, ONE), ("<=", "<=")).links
        case Call("min" | "max" as name, arguments):
            return (Compare((atom, x), ("<=" if name == "min" else ">=",)) for x in arguments)
    return ()


def _numbered(rows: Sequence[_Row], places: dict[Monomial, int]) -> list[Linear]:
    """With a variable for each monomial. The new ones are added to `places`."""
    for row in rows:
        for monomial, _ in row:
            if monomial:
                places.setdefault(monomial, len(places))
    forms = []
    for row in rows:
        slope = [0] * (len(places) + 1)
        for monomial, coefficient in row:
            slope[places[monomial] if monomial else -1] = coefficient
        forms.append(Linear(tuple(slope[:-1]), slope[-1]))
    return forms


def _primitive(*forms: Linear) -> Region:
    """Without common factors. Nothing is rounded, since a variable may be real."""
    kept = (form for form in forms if form.constant < 0 or not form.is_constant)
    scaled = ((form, gcd(form.constant, *form.slope)) for form in kept)
    return tuple(
        dict.fromkeys(
            form if c == 1 else Linear(tuple([a // c for a in form.slope]), form.constant // c)
            for form, c in scaled
        )
    )


@lru_cache(maxsize=2**12)
def _have_no_point(forms: Region) -> bool:
    width = len(forms[0].slope) if forms else 0
    left, _ = projected(forms, range(1, width), _primitive)
    return any(form.constant <= 0 for form in left if not any(form.slope[1:]))
