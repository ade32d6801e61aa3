"""Arithmetic formulas as SMT-LIB text, with the conditions under which they have a value."""

from collections.abc import Sequence
from functools import lru_cache, partial, reduce
from itertools import pairwise
from typing import NamedTuple

from gmpy2 import mpz

from combexact.algebra.polynomials import HIGHEST_POWER
from combexact.budget import tick
from combexact.errors import Rejected
from combexact.syntax.building import ONE, ZERO, all_of, equal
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
    Pow,
    VectorSum,
    children,
)

# entry(j, x1, ..., xn) is xj. A function whose name ends in BITS takes (j, n), and is 0 or 1 for
# 1 <= j <= n. Neither has a value at another j.
ENTRY, BITS = "#entry", "#"
# fails(condition) is true where the condition is false or has no value.
FAILS = "#fails"
_SIGNS = {"==": "=", "!=": "distinct"}


class _Term(NamedTuple):
    """`cases` are those of a term that is a choice: the condition and the two values."""

    text: str
    cases: tuple[str, "_Term", "_Term"] | None = None


class Meaning(NamedTuple):
    """A truth, or the number value/under, wherever all the `needs` hold. `under` is positive."""

    value: _Term
    under: _Term | None = None
    needs: tuple[str, ...] = ()
    # Its unknowns, and those of them that must be integers.
    names: frozenset[str] = frozenset()
    floored: frozenset[str] = frozenset()

    @property
    def holds(self) -> str:
        """That the condition has a value, and is true."""
        return _applied("and", *self.needs, self.value.text)


def unknown_name(name: str) -> str:
    """One that is no word of SMT-LIB."""
    return f"the {name}"


@lru_cache(maxsize=100_000)
def meaning_of(node: Node) -> Meaning:
    """Raises `Rejected` for what is beyond arithmetic."""
    if isinstance(node, Name):
        return Meaning(_Term(f"|{unknown_name(node.name)}|"), names=frozenset([node.name]))
    if isinstance(node, Fold | VectorSum):
        raise Rejected(f"{to_text(node)} is beyond integer arithmetic")
    parts = [*map(meaning_of, children(node))]
    meaning = _from_parts(node, parts)
    names = meaning.names.union(*(part.names for part in parts))
    is_floor = isinstance(node, Call) and node.name not in ("min", "max", "abs", FAILS)
    floored = names if is_floor else frozenset[str]().union(*(part.floored for part in parts))
    return meaning._replace(names=names, floored=floored)


def _from_parts(node: Node, parts: list[Meaning]) -> Meaning:
    match node:
        case Number(value):
            bottom = value.denominator
            return Meaning(_numeral(value.numerator), None if bottom == 1 else _numeral(bottom))
        case Neg():
            return _negative(parts[0])
        case Add():
            return reduce(_plus, parts) if parts else meaning_of(ZERO)
        case Mul():
            return reduce(_times, parts) if parts else meaning_of(ONE)
        case Pow(_, Number(int(exponent))) if 0 < exponent <= HIGHEST_POWER:
            return reduce(_times, parts[:1] * exponent)
        case Div(_, bottom):
            return _times(parts[0], _reciprocal(bottom))
        case Bracket():
            return Meaning(_choice(parts[0].value.text, _ONE, _ZERO), None, parts[0].needs)
        case Call("min" | "max" as name):
            return reduce(partial(_extreme, "<=" if name == "min" else ">="), parts)
        case Call("abs"):
            return _extreme(">=", parts[0], _negative(parts[0]))
        case Call("floor"):
            return _floor(parts[0])
        case Call("ceil"):
            return _negative(_floor(_negative(parts[0])))
        case Call(name, (position, *rest)) if name == ENTRY or name.endswith(BITS):
            return _entry(name, position, rest)
        case Call(name) if name == FAILS:
            return Meaning(_Term(_applied("not", parts[0].holds)))
        case Not():
            return parts[0]._replace(value=_term("not", parts[0].value))
        case Compare(_, signs):
            links = zip(pairwise(parts), signs, strict=True)
            return _in_turn("and", [_compared(*pair, sign) for pair, sign in links])
        case Logic(operator):
            return _in_turn(operator, parts)
    raise Rejected(f"{to_text(node)} is beyond integer arithmetic")


def _applied(operator: str, *operands: str) -> str:
    return f"({operator} {' '.join(operands)})"


def _term(operator: str, *operands: _Term) -> _Term:
    return _Term(_applied(operator, *(operand.text for operand in operands)))


def _numeral(value: int) -> _Term:
    return _Term(str(mpz(value)) if value >= 0 else f"(- {mpz(-value)})")


_ZERO, _ONE = _numeral(0), _numeral(1)


def _choice(condition: str, yes: _Term, no: _Term) -> _Term:
    return _Term(_applied("ite", condition, yes.text, no.text), (condition, yes, no))


def _scaled(value: _Term, factor: _Term | None) -> _Term:
    return _term("*", value, factor) if factor else value


def _common_under(x: Meaning, y: Meaning) -> _Term | None:
    return _scaled(x.under, y.under) if x.under else y.under


def _negative(x: Meaning) -> Meaning:
    return x._replace(value=_term("-", x.value))


def _plus(x: Meaning, y: Meaning) -> Meaning:
    value = _term("+", _scaled(x.value, y.under), _scaled(y.value, x.under))
    return Meaning(value, _common_under(x, y), x.needs + y.needs)


def _times(x: Meaning, y: Meaning) -> Meaning:
    return Meaning(_product(x.value, y.value), _common_under(x, y), x.needs + y.needs)


def _product(x: _Term, y: _Term) -> _Term:
    """A product with a bracket is a choice, which keeps it linear."""
    for choice, other in ((x, y), (y, x)):
        if choice.cases and not other.text.isdigit():
            tick()
            condition, yes, no = choice.cases
            return _choice(condition, _product(yes, other), _product(no, other))
    return _ZERO if _ZERO in (x, y) else _term("*", x, y)


def _reciprocal(node: Node) -> Meaning:
    x, always = meaning_of(node), isinstance(node, Number) and node.value > 0
    positive = () if always else (_term(">", x.value, _ZERO).text,)
    return Meaning(x.under or _ONE, x.value, x.needs + positive)


def _floor(x: Meaning) -> Meaning:
    return Meaning(_term("div", x.value, x.under), None, x.needs) if x.under else x


def _extreme(sign: str, x: Meaning, y: Meaning) -> Meaning:
    first, second = _scaled(x.value, y.under), _scaled(y.value, x.under)
    # `let` keeps the text short where extremes nest.
    bound = f"(let ((x {first.text}) (y {second.text})) "
    cases = f"{bound}({sign} x y))", first, second
    value = _Term(f"{bound}(ite ({sign} x y) x y))", cases)
    return Meaning(value, _common_under(x, y), x.needs + y.needs)


def _entry(name: str, position: Node, rest: list[Node]) -> Meaning:
    j, last = Call("floor", (position,)), Number(len(rest)) if name == ENTRY else rest[0]
    inside = meaning_of(all_of([equal(j, position), Compare((ONE, j, last), ("<=", "<="))]))
    place, value = meaning_of(j).value, _ZERO
    if name != ENTRY:
        bit = _choice(_term(f"|{unknown_name(name)}|", place).text, _ONE, _ZERO)
        return Meaning(bit, None, (inside.holds,), frozenset([name]))
    for number, entry in enumerate(rest, 1):
        value = _choice(_term("=", place, _numeral(number)).text, meaning_of(entry).value, value)
    return Meaning(value, None, (inside.holds,))


def _compared(x: Meaning, y: Meaning, sign: str) -> Meaning:
    sides = _scaled(x.value, y.under), _scaled(y.value, x.under)
    return Meaning(_term(_SIGNS.get(sign, sign), *sides), None, x.needs + y.needs)


def _in_turn(operator: str, parts: Sequence[Meaning]) -> Meaning:
    """A later part needs a value only if the earlier ones leave the answer open."""
    if len(parts) == 1:
        return parts[0]
    values, needs = [part.value.text for part in parts], list(parts[0].needs)
    for n, part in enumerate(parts):
        if n and part.needs:
            earlier = _applied(operator, *values[:n])
            still_open = earlier if operator == "and" else _applied("not", earlier)
            needs.append(_applied("=>", still_open, _applied("and", *part.needs)))
    return Meaning(_Term(_applied(operator, *values)), None, tuple(needs))


def is_arithmetic(node: Node) -> bool:
    """Whether z3 can be asked about it."""
    try:
        meaning_of(node)
    except Rejected:
        return False
    return True


def is_total(node: Node) -> bool:
    """Whether it is arithmetic that has a value everywhere."""
    return is_arithmetic(node) and not meaning_of(node).needs


def is_integer(node: Node) -> bool:
    """Whether its form shows that it has a whole value at all integers."""
    return is_total(node) and meaning_of(node).under is None
