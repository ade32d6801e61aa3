"""Rules that act on a claim's formula, for what terms cannot express.

Each turns one comparison into named claims that together imply it, or is rejected.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import TypeAlias

from combexact.algebra.polynomials import collected
from combexact.algebra.smtlib import is_total
from combexact.errors import Rejected
from combexact.kernel.certificate import INLINE
from combexact.kernel.identities.piecewise import PIECEWISE
from combexact.kernel.identities.proposition import Proposition, oriented
from combexact.kernel.identities.rules import require
from combexact.syntax.building import ONE, ZERO, alternatives, equal, is_whole, raised_to, replaced
from combexact.syntax.plain import read_plain
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    Add,
    Bracket,
    Call,
    Compare,
    Div,
    Fold,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    Pow,
    avoiding,
    children,
    free_names,
    is_condition,
    map_children,
    negation,
    spelled_names,
    substitute,
    walk,
    with_children,
)

_HIGHEST_ROOT = 12


@dataclass(frozen=True)
class Lemma:
    """The comparison is the lemma with these values for some of its names."""

    claim: Proposition = field(metadata=INLINE)
    values: Mapping[str, Node]


@dataclass(frozen=True)
class Naming:
    """A new name stands for the floor, ceil or root that is printed so."""

    name: str
    formula: str


@dataclass(frozen=True)
class Roots:
    """Write each power with a fraction for its exponent as a whole power of a root."""


@dataclass(frozen=True)
class Either:
    """Take the two cases of the bracket, min, max or abs that is printed so."""

    formula: str


@dataclass(frozen=True)
class BothWays:
    """An equation is two inequalities."""


@dataclass(frozen=True)
class Termwise:
    """Compare two sums over one range, or a sum and 0, term by term."""


@dataclass(frozen=True)
class Extreme:
    """Bound every term of a Max or Min, or else use its term `at` one index."""

    at: Node | None = None


@dataclass(frozen=True)
class Squares:
    """Compare the squares of the two sides, which takes out their factors sqrt(u)."""


@dataclass(frozen=True)
class Rounding:
    """Round the exponent of the small or the large side, `to` its floor or its ceil."""

    side: str
    to: str


@dataclass(frozen=True)
class Congruence:
    """Both sides of an equation apply one operation to equal operands."""


Reduction: TypeAlias = (
    Lemma | Naming | Roots | Either | BothWays | Termwise | Extreme | Squares | Rounding
    | Congruence
)  # fmt: skip
Claims: TypeAlias = Iterator[tuple[str, Proposition]]


def claims_left(claim: Proposition, part: Node, rule: Reduction) -> list[tuple[str, Proposition]]:
    claim = claim.stating(part)
    match rule:
        case Lemma():
            return list(_lemma(claim, rule))
        case Naming():
            return list(_naming(claim, rule))
        case Roots():
            statement, *given = map(with_roots, (claim.statement, *claim.given))
            return [("rest", Proposition(statement, (*given,), claim.real))]
        case Either():
            return list(_either(claim, rule))
    large, relation, small = oriented(part)
    if isinstance(rule, Congruence):
        require(relation == "==", "the rule is for equations")
        return list(_congruence(claim, large, small))
    if isinstance(rule, BothWays):
        require(relation == "==", "only an equation is two inequalities")
        ways = {"at most": "<=", "at least": ">="}
        return [(name, claim.stating(_is(large, sign, small))) for name, sign in ways.items()]
    require(relation != "==", "the rule is for inequalities")
    match rule:
        case Termwise():
            return list(_termwise(claim, large, relation, small))
        case Extreme(at):
            return list(_extreme(claim, large, relation, small, at))
        case Squares():
            return list(_squares(claim, large, relation, small))
        case Rounding():
            return list(_rounding(claim, large, relation, small, rule))


def _lemma(claim: Proposition, rule: Lemma) -> Claims:
    lemma = rule.claim
    values = {name: rule.values.get(name, Name(name)) for name in lemma.names}
    instance = substitute(lemma.statement, values)
    require(to_text(instance) == to_text(claim.statement), "the lemma is about another formula")
    for name, value in values.items():
        _require_known(claim, value)
        require(name in lemma.real or is_whole(value, claim.real), f"{name} needs a whole value")
    yield "lemma", lemma
    yield from _defined(claim, *values.values())
    for number, condition in enumerate(lemma.conditions, 1):
        if (needed := substitute(condition, values)) not in claim.conditions:
            yield f"condition {number}", claim.stating(needed)


def _naming(claim: Proposition, rule: Naming) -> Claims:
    formulas, new = with_whole_thresholds(claim), Name(rule.name)
    require(all(rule.name not in spelled_names(x) for x in formulas), "the name is not new")
    require(read_plain(rule.name) == new, "the new name would be read as something else")
    real = claim.real
    match piece := _part(claim, rule.formula):
        case Call("floor", (u,)):
            meaning = [Compare((new, u, Add((new, ONE))), ("<=", "<"))]
        case Call("ceil", (u,)):
            meaning = [Compare((Add((new, Neg(ONE))), u, new), ("<", "<="))]
        case Call("sqrt", (u,)) | Pow(u, _) if degree := degree_of(piece):
            meaning = [_is(Mul((new,) * degree), "==", u), _is(new, ">=", ZERO)]
            real |= {rule.name}
            yield "root", claim.stating(_is(u, ">=", ZERO))
        case _:
            raise Rejected(f"{rule.formula} is no floor, ceil or root")
    yield from _defined(claim, u)
    statement, *given = (replaced(formula, piece, new) for formula in formulas)
    yield "rest", Proposition(statement, (*given, *meaning), real)


def with_roots(node: Node) -> Node:
    """u**(3/2) as sqrt(u)**3, which has a value at just the same points."""
    node = map_children(node, with_roots)
    if not (isinstance(node, Pow) and is_total(node.exponent)):
        return node
    if (exponent := collected(node.exponent).value) is None or exponent.denominator == 1:
        return node
    power, degree = int(exponent.numerator), int(exponent.denominator)
    root = Pow(node.base, Div(ONE, Number(degree))) if degree > 2 else Call("sqrt", (node.base,))
    return raised_to(root, power) if power > 0 else Div(ONE, raised_to(root, -power))


def degree_of(root: Node) -> int:
    """2 for sqrt(u), q for u**(1/q), and 0 for what is no root."""
    match root:
        case Call("sqrt"):
            return 2
        case Pow(_, Div(Number(1), Number(int(degree)))) if 1 < degree <= _HIGHEST_ROOT:
            return degree
    return 0


def _either(claim: Proposition, rule: Either) -> Claims:
    piece = _part(claim, rule.formula)
    if not (choice := alternatives(piece)):
        raise Rejected(f"{rule.formula} is no bracket, min, max or abs")
    condition, *values = choice
    yield from _defined(claim, piece)
    cases = zip(("holds", "fails"), (condition, negation(condition)), values, strict=True)
    for name, assumed, value in cases:
        statement = replaced(with_whole_thresholds(claim)[0], piece, value)
        yield name, claim.stating(statement, assumed)


def _part(claim: Proposition, text: str) -> Node:
    """The part of the statement or of a condition that is printed so."""
    for node in chain.from_iterable(map(walk, with_whole_thresholds(claim))):
        if isinstance(node, Call | Bracket | Pow) and to_text(node) == text:
            _require_known(claim, node)
            return node
    raise Rejected(f"the claim has no part {text}")


def with_whole_thresholds(claim: Proposition) -> list[Node]:
    """The statement and the conditions, with H(L, l, m, z) as H(L, l, m, floor(z))."""

    def visit(node: Node) -> Node:
        match node := map_children(node, visit):
            case Call("H", (*sizes, z)) if not is_whole(z, claim.real):
                return Call("H", (*sizes, Call("floor", (z,))))
        return node

    return [visit(formula) for formula in (claim.statement, *claim.given)]


def _congruence(claim: Proposition, left: Node, right: Node) -> Claims:
    shapes = {with_children(x, (ZERO,) * len(children(x))) for x in (left, right)}
    require(len(shapes) == 1, "the sides are different operations")
    match right:
        case Fold("Sum" | "Product") if isinstance(left, Fold):
            require((left.low, left.high) == (right.low, right.high), "the limits differ")
            (one, inside), (other, _) = (_opened(claim, x) for x in (left, right))
            require(one.index == other.index, "the indices differ")
            yield from _defined(claim, one.low, one.high)
            yield "rest", claim.stating(equal(one.term, other.term), inside)
            return
        case Div(_, bottom):
            yield "value", claim.stating(equal(Div(ONE, bottom), Div(ONE, bottom)))
        case Call("sqrt" | "log" as name, (argument,)):
            yield "value", claim.stating(_is(argument, ">=" if name == "sqrt" else ">", ZERO))
        case Call("H", (*sizes, _)):
            require(all(is_whole(x, claim.real) for x in sizes), "a size may not be whole")
        case Pow(base, exponent) if not _is_natural(exponent):
            yield "value", claim.stating(_is(base, ">", ZERO))
        case _:
            has_value = isinstance(right, Pow) or _is_total(right)
            require(has_value and not isinstance(right, Bracket), "the operation may have no value")
    for number, pair in enumerate(zip(children(left), children(right), strict=True), 1):
        yield f"operand {number}", claim.stating(equal(*pair))


def _is_natural(node: Node) -> bool:
    return isinstance(node, Number) and node.value.denominator == 1 and node.value >= 0


def _is_total(node: Node) -> bool:
    """Whether it has a value wherever its operands have."""
    is_call = isinstance(node, Call) and node.name in (*PIECEWISE, "exp")
    return (
        is_call or is_condition(node) or isinstance(node, Number | Name | Add | Neg | Mul | Bracket)
    )


def _termwise(claim: Proposition, large: Node, relation: str, small: Node) -> Claims:
    sums = [side for side in (large, small) if isinstance(side, Fold) and side.kind == "Sum"]
    require(sums and all(side in (*sums, ZERO) for side in (large, small)), "a side is not a sum")
    require(relation == ">=", "an empty sum is not strictly smaller")
    require(len({(x.low, x.high) for x in sums}) == 1, "the sums have different limits")
    first, inside = _opened(claim, sums[0])
    a, b = (
        substitute(x.term, {x.index: Name(first.index)}) if isinstance(x, Fold) else x
        for x in (large, small)
    )
    yield from _defined(claim, first.low, first.high)
    yield "rest", claim.stating(_is(a, ">=", b), inside)


def _extreme(
    claim: Proposition, large: Node, relation: str, small: Node, at: Node | None
) -> Claims:
    kinds = ("Min", "Max") if at is None else ("Max", "Min")
    sides = [large, small]
    fitting = [i for i, x in enumerate(sides) if isinstance(x, Fold) and x.kind == kinds[i]]
    require(fitting, "no side is a Max or Min that can be bounded so")
    side = sides[fitting[0]]
    assert isinstance(side, Fold)
    fold, inside = _opened(claim, side)
    if at is None:
        sides[fitting[0]] = fold.term
        yield "range", claim.stating(_is(fold.low, "<=", fold.high))
        yield "rest", claim.stating(_is(sides[0], relation, sides[1]), inside)
        return
    _require_known(claim, at)
    require(is_whole(at, claim.real), "an index needs a whole value")
    sides[fitting[0]] = substitute(fold.term, {fold.index: at})
    yield "range", claim.stating(Compare((fold.low, at, fold.high), ("<=", "<=")))
    yield "terms", claim.stating(_is(fold.term, "==", fold.term), inside)
    yield "rest", claim.stating(_is(sides[0], relation, sides[1]))


def _opened(claim: Proposition, fold: Fold) -> tuple[Fold, Node]:
    """The fold with an index that is new to the claim, and the condition that it is in range."""
    require(is_whole(Add((fold.low, fold.high)), claim.real), "a limit may not be whole")
    fold = avoiding(fold, frozenset(claim.names))
    return fold, Compare((fold.low, Name(fold.index), fold.high), ("<=", "<="))


def _squares(claim: Proposition, large: Node, relation: str, small: Node) -> Claims:
    roots: list[Node] = []

    def squared(node: Node) -> Node:
        if isinstance(node, Call) and node.name == "sqrt":
            roots.append(node.arguments[0])
            return node.arguments[0]
        return map_children(node, squared) if isinstance(node, Mul | Div) else Pow(node, Number(2))

    def same_sign(node: Node) -> Node:
        if isinstance(node, Call) and node.name == "sqrt":
            return node.arguments[0]
        return map_children(node, same_sign) if isinstance(node, Mul | Div) else node

    yield "rest", claim.stating(_is(squared(large), relation, squared(small)))
    yield "sign", claim.stating(_is(same_sign(large), ">=", ZERO))
    for number, root in enumerate(roots, 1):
        yield f"root {number}", claim.stating(_is(root, ">=", ZERO))


def _rounding(
    claim: Proposition, large: Node, relation: str, small: Node, rule: Rounding
) -> Claims:
    sides = {"large": large, "small": small}
    power = sides.get(rule.side)
    if not isinstance(power, Pow) or rule.to not in ("floor", "ceil"):
        raise Rejected("only the exponent of a power can be rounded, to its floor or its ceil")
    sides[rule.side] = replace(power, exponent=Call(rule.to, (power.exponent,)))
    if (rule.side == "large") == (rule.to == "ceil"):
        yield "base", claim.stating(Compare((ZERO, power.base, ONE), ("<", "<=")))
    else:
        yield "base", claim.stating(_is(power.base, ">=", ONE))
    yield "rest", claim.stating(_is(sides["large"], relation, sides["small"]))


def _defined(claim: Proposition, *nodes: Node) -> Claims:
    """That the nodes have values. A claim u == u says just that."""

    def doubtful(node: Node) -> Iterator[Node]:
        if _is_total(node):
            yield from (part for child in children(node) for part in doubtful(child))
        else:
            yield node

    parts = dict.fromkeys(part for node in nodes for part in doubtful(node))
    for number, part in enumerate(parts, 1):
        yield f"defined {number}", claim.stating(equal(part, part))


def _require_known(claim: Proposition, node: Node) -> None:
    require(
        free_names(node) <= set(claim.names), f"{to_text(node)} has a name that the claim lacks"
    )


def _is(left: Node, sign: str, right: Node) -> Compare:
    return Compare((left, right), (sign,))
