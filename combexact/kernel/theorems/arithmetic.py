"""Conditions on integers, put to z3. Only the answer "nothing meets them" is relied on."""

import threading
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache, reduce
from itertools import pairwise, permutations, product
from typing import Any, TypeAlias

import z3

from combexact.budget import tick
from combexact.exact.rational import exact
from combexact.formulas.evaluate import RELATIONS, evaluate
from combexact.kernel.identities.piecewise import alternatives
from combexact.kernel.identities.space import Rejected
from combexact.kernel.theorems.building import (
    ONE,
    ZERO,
    all_of,
    collected,
    equal,
    filled,
    implication,
    times,
    total,
)
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    Add,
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
    Pow,
    VectorSum,
    free_names,
    is_condition,
    map_children,
    walk,
)

# entry(j, x1, ..., xn) is xj. A function whose name ends in BITS takes (j, n), and is 0 or 1 for
# 1 <= j <= n. Neither has a value at another j.
ENTRY, BITS = "#entry", "#"
# z3 counts its own steps, so its answers do not depend on the machine's load.
STEPS = 20_000_000
_HIGHEST_POWER, _MOST_REMAINDERS = 8, 256
# z3 is not safe in threads. Whoever builds its terms or asks it holds this.
LOCK = threading.RLock()

Z3: TypeAlias = Any
Point: TypeAlias = Mapping[str, int]


class Unsettled(Rejected):
    """z3 found neither a point nor that there is none."""


class Fails(Rejected):
    """A side condition does not hold at this point."""

    def __init__(self, complaint: str, point: Point) -> None:
        shown = ", ".join(f"{name} = {x}" for name, x in point.items() if name.isalnum())
        super().__init__(f"{complaint}, as at {shown}" if shown else complaint)
        self.point = point


@dataclass(frozen=True)
class Known:
    """The integer points that meet some premises."""

    premises: tuple[Node, ...] = ()

    def given(self, *more: Node) -> "Known":
        return Known((*self.premises, *more))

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
            if not (is_whole(node) or _is_whole_polynomial(node)):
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
        case Div(top, Number(1)):
            return top
        case Call("C", (Number(0), Number(0))):
            return ONE
    return node


def as_z3(node: Node) -> Z3:
    """A whole number, or the truth of a condition that has a value."""
    meaning = _meaning(node)
    return _all([*meaning.needs, meaning.value]) if is_condition(node) else meaning.value


def is_arithmetic(node: Node) -> bool:
    """Whether z3 can be asked about it."""
    try:
        with LOCK:
            _meaning(node)
    except Rejected:
        return False
    return True


def is_total(node: Node) -> bool:
    """Whether it is arithmetic that has a value everywhere."""
    return is_arithmetic(node) and not _meaning(node).needs


def _is_whole_polynomial(node: Node) -> bool:
    """One such as n*(n + 1)/2, whose remainders repeat with the period of its denominator."""
    form, names = collected(node), sorted(free_names(node))
    is_small = form.denominator ** len(names) <= _MOST_REMAINDERS
    if not (is_small and is_total(node) and all(isinstance(x, Name) for x in form.atoms)):
        return False
    points = product(range(form.denominator), repeat=len(names))
    values = (exact(evaluate(node, dict(zip(names, point, strict=True)))) for point in points)
    return all(value.denominator == 1 for value in values)


def is_whole(node: Node) -> bool:
    """Whether its form shows that it is a whole number everywhere."""
    return is_total(node) and _meaning(node).under is None


@lru_cache(maxsize=20_000)
def _exception(condition: Node) -> Point | None:
    tick()
    with LOCK:
        solver = new_solver()
        solver.add(z3.Not(as_z3(condition)), *map(as_z3, _rising_products(condition)))
        answer = solver.check()
        if answer == z3.unsat:
            return None
        if answer != z3.sat:
            raise Unsettled("z3 cannot settle a condition")
        model = solver.model()
        names = (name for name in sorted(free_names(condition)) if not name.endswith(BITS))
        values = {x: model.eval(_meaning(Name(x)).value, True) for x in names if x != ENTRY}
        return {name: value.as_long() for name, value in values.items()}


def _rising_products(condition: Node) -> Iterator[Node]:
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


def new_solver() -> Z3:
    solver = z3.SimpleSolver(ctx=_context())
    solver.set(rlimit=STEPS, ctrl_c=False)
    return solver


@cache
def _context() -> Z3:
    return z3.Context()


@dataclass(frozen=True, eq=False)
class _Meaning:
    """A truth, or the number value/under, wherever all the `needs` hold. `under` is positive."""

    value: Z3
    under: Z3 | None = None
    needs: tuple[Z3, ...] = ()


@lru_cache(maxsize=100_000)
def _meaning(node: Node) -> _Meaning:
    if choice := alternatives(node):
        condition, yes, no = map(_meaning, choice)
        first, second, under = _over_one(yes, no)
        needs = condition.needs + yes.needs + no.needs
        return _Meaning(z3.If(condition.value, first, second), under, needs)
    match node:
        case Number(value):
            top, bottom = (
                z3.IntVal(int(x), _context()) for x in (value.numerator, value.denominator)
            )
            return _Meaning(top, None if value.denominator == 1 else bottom)
        case Name(name):
            return _Meaning(z3.Int(name, _context()))
        case Neg(operand):
            return replace(_meaning(operand), value=-_meaning(operand).value)
        case Add(terms):
            return reduce(_plus, map(_meaning, terms))
        case Mul(factors):
            return reduce(_times, map(_meaning, factors))
        case Pow(base, Number(int(exponent))) if 0 < exponent <= _HIGHEST_POWER:
            return reduce(_times, [_meaning(base)] * exponent)
        case Div(top, bottom):
            return _times(_meaning(top), _reciprocal(bottom))
        case Call("floor", (argument,)):
            x = _meaning(argument)
            return x if x.under is None else _Meaning(x.value / x.under, None, x.needs)
        case Call("ceil", (argument,)):
            return _meaning(Neg(Call("floor", (Neg(argument),))))
        case Call(name, (position, *rest)) if name == ENTRY or name.endswith(BITS):
            return _entry(name, position, rest)
        case Not(operand):
            return replace(_meaning(operand), value=z3.Not(_meaning(operand).value))
        case Compare(operands, signs):
            pairs = pairwise(map(_meaning, operands))
            return _in_turn(
                "and", [_compared(*x, sign) for x, sign in zip(pairs, signs, strict=True)]
            )
        case Logic(operator, operands):
            return _in_turn(operator, [*map(_meaning, operands)])
    raise Rejected(f"{to_text(node)} is beyond integer arithmetic")


def _scaled(value: Z3 | None, factor: Z3 | None) -> Z3:
    return factor if value is None else value if factor is None else value * factor


def _over_one(x: _Meaning, y: _Meaning) -> tuple[Z3, Z3, Z3 | None]:
    return _scaled(x.value, y.under), _scaled(y.value, x.under), _scaled(x.under, y.under)


def _plus(x: _Meaning, y: _Meaning) -> _Meaning:
    first, second, under = _over_one(x, y)
    return _Meaning(first + second, under, x.needs + y.needs)


def _times(x: _Meaning, y: _Meaning) -> _Meaning:
    return _Meaning(_product(x.value, y.value), _scaled(x.under, y.under), x.needs + y.needs)


def _product(x: Z3, y: Z3) -> Z3:
    """A product with a bracket is a choice, which keeps it linear."""
    for choice, other in ((x, y), (y, x)):
        if z3.is_app_of(choice, z3.Z3_OP_ITE) and not z3.is_int_value(other):
            condition, yes, no = choice.children()
            return z3.If(condition, _product(yes, other), _product(no, other))
    return x * y


def _reciprocal(node: Node) -> _Meaning:
    x, one = _meaning(node), _meaning(Number(1)).value
    always = isinstance(node, Number) and node.value > 0
    return _Meaning(_scaled(one, x.under), x.value, x.needs + (() if always else (x.value > 0,)))


def _entry(name: str, position: Node, rest: list[Node]) -> _Meaning:
    j, last = Call("floor", (position,)), Number(len(rest)) if name == ENTRY else rest[0]
    inside = _meaning(all_of([equal(j, position), Compare((Number(1), j, last), ("<=", "<="))]))
    needs, place = (*inside.needs, inside.value), _meaning(j).value
    value = _meaning(Number(0)).value
    if name != ENTRY:
        bit = z3.Function(name, place.sort(), z3.BoolSort(_context()))
        return _Meaning(z3.If(bit(place), _meaning(Number(1)).value, value), None, needs)
    for number, entry in enumerate(rest, 1):
        value = z3.If(place == number, _meaning(entry).value, value)
    return _Meaning(value, None, needs)


def _compared(x: _Meaning, y: _Meaning, sign: str) -> _Meaning:
    first, second, _ = _over_one(x, y)
    return _Meaning(RELATIONS[sign](first, second), None, x.needs + y.needs)


def _in_turn(operator: str, parts: list[_Meaning]) -> _Meaning:
    """A later part needs a value only if the earlier ones leave the answer open."""
    if len(parts) == 1:
        return parts[0]
    join, values = z3.And if operator == "and" else z3.Or, [part.value for part in parts]
    needs = list(parts[0].needs)
    for n, part in enumerate(parts):
        if n and part.needs:
            still_open = join(*values[:n]) if operator == "and" else z3.Not(join(*values[:n]))
            needs.append(z3.Implies(still_open, _all(part.needs)))
    return _Meaning(join(*values), None, tuple(needs))


def _all(conditions: Iterable[Z3]) -> Z3:
    return z3.And(*conditions)
