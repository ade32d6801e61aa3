"""The tree of a formula. It keeps terms and factors in the order written."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from operator import attrgetter
from typing import Any, TypeAlias, TypeVar, dataclass_transform

from combexact.exact.rational import Exact

# How many arguments each built-in function takes; None means two or more.
FUNCTIONS: Mapping[str, int | None] = {
    "C": 2,
    "H": 4,
    "h": 4,
    "min": None,
    "max": None,
    **dict.fromkeys(("factorial", "floor", "ceil", "abs", "exp", "log", "sqrt"), 1),
}
FOLDS = ("Sum", "Product", "Max", "Min")
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}

_Kind = TypeVar("_Kind")
_Found = TypeVar("_Found")


class _Remembering:
    """A node keeps what takes a walk over the whole of it. A pickle leaves that out."""

    __slots__ = ("_free_names", "_hash", "_written")


def remembered(slot: str, find: Callable[[Any], _Found]) -> Callable[[Node], _Found]:
    def found(node: Node) -> _Found:
        value: _Found | None = getattr(node, slot, None)
        if value is None:
            object.__setattr__(node, slot, value := find(node))
        return value

    return found


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def _node(kind: type[_Kind]) -> type[_Kind]:
    kind = dataclass(frozen=True, slots=True)(kind)
    kind.__hash__ = remembered("_hash", kind.__hash__)  # type: ignore[assignment,method-assign]
    return kind


@_node
class Number(_Remembering):
    """An int or mpq. `text` is how a decimal such as 1.5 was written."""

    value: Exact
    text: str = field(default="", compare=False)


@_node
class Name(_Remembering):
    name: str


@_node
class Sign(Name):
    """Notation that the language lacks, already written out. A printer copies it as one symbol."""


@_node
class Call(_Remembering):
    """A built-in function, an abbreviation, a quantity such as P(a), or a vector's entry."""

    name: str
    arguments: tuple[Node, ...]


@_node
class Add(_Remembering):
    """`a - b` is Add((a, Neg(b)))."""

    terms: tuple[Node, ...]


@_node
class Neg(_Remembering):
    operand: Node


@_node
class Mul(_Remembering):
    factors: tuple[Node, ...]


@_node
class Div(_Remembering):
    """`a*b/c*d` is Mul((Div(Mul((a, b)), c), d))."""

    numerator: Node
    denominator: Node


@_node
class Pow(_Remembering):
    base: Node
    exponent: Node


@_node
class Bracket(_Remembering):
    """1 if the condition holds, or else 0."""

    condition: Node


@_node
class Fold(_Remembering):
    """`Sum(term, (index, low, high))`, or another of `FOLDS`."""

    kind: str
    term: Node
    index: str
    low: Node
    high: Node


@_node
class VectorSum(_Remembering):
    """`Sum(term, (vector(index), low, high), (index, first, last))`.

    The sum over all vectors whose entry number `index`, for first <= index <= last, runs from
    `low` to `high`. Those limits may use `index`; the term reads entries as `vector(j)`.
    """

    term: Node
    vector: str
    low: Node
    high: Node
    index: str
    first: Node
    last: Node


@_node
class Compare(_Remembering):
    """A chain such as `1 <= l < L`, with one of == != < <= > >= between neighbors."""

    operands: tuple[Node, ...]
    operators: tuple[str, ...]

    @property
    def links(self) -> list[Compare]:
        """Each two neighbors with their relation."""
        return [Compare(self.operands[i : i + 2], (x,)) for i, x in enumerate(self.operators)]


@_node
class Logic(_Remembering):
    """Conditions joined by "and" or by "or"."""

    operator: str
    operands: tuple[Node, ...]


@_node
class Not(_Remembering):
    operand: Node


Node: TypeAlias = (
    Number | Name | Call | Add | Neg | Mul | Div | Pow | Bracket | Fold | VectorSum
    | Compare | Logic | Not
)  # fmt: skip
Binder = TypeVar("Binder", bound=Fold | VectorSum)

# The limits of a sum over the family, which the papers write as a ∈ A.
ALL_ALGORITHMS = (Number(0), Add((Name("algorithms"), Neg(Number(1)))))


def is_condition(node: Node) -> bool:
    return isinstance(node, Compare | Logic | Not)


def under_hypotheses(node: Node) -> tuple[tuple[Node, ...], Node]:
    """The hypotheses and the conclusion of `not hypotheses or conclusion`, or of a bare one."""
    match node:
        case Logic("or", (Not(Logic("and", hypotheses)), conclusion)):
            return hypotheses, conclusion
        case Logic("or", (Not(hypothesis), conclusion)):
            return (hypothesis,), conclusion
    return (), node


def conjuncts(*conditions: Node) -> Iterator[Node]:
    """What must hold for all the conditions to, with chains and `and` taken apart."""
    for node in conditions:
        if isinstance(node, Logic) and node.operator == "and":
            yield from conjuncts(*node.operands)
        else:
            yield from node.links if isinstance(node, Compare) else [node]


def negation(condition: Node) -> Node:
    if isinstance(condition, Compare) and len(condition.operators) == 1:
        return Compare(condition.operands, (OPPOSITE[condition.operators[0]],))
    return Not(condition)


def joined(operator: str, conditions: Sequence[Node]) -> Node:
    return conditions[0] if len(conditions) == 1 else Logic(operator, tuple(conditions))


def sum_of(terms: Sequence[Node]) -> Node:
    return Add(tuple(terms)) if len(terms) > 1 else terms[0] if terms else Number(0)


def product_of(factors: Sequence[Node]) -> Node:
    return factors[0] if len(factors) == 1 else Mul(tuple(factors))


_CHILDREN: Mapping[type, Callable[[Any], tuple[Node, ...]]] = {
    Add: attrgetter("terms"),
    Mul: attrgetter("factors"),
    Call: attrgetter("arguments"),
    **dict.fromkeys((Compare, Logic), attrgetter("operands")),
    **dict.fromkeys((Neg, Not), lambda node: (node.operand,)),
    Bracket: lambda node: (node.condition,),
    Div: attrgetter("numerator", "denominator"),
    Pow: attrgetter("base", "exponent"),
    Fold: attrgetter("term", "low", "high"),
    VectorSum: attrgetter("term", "low", "high", "first", "last"),
}


def children(node: Node) -> tuple[Node, ...]:
    return parts(node) if (parts := _CHILDREN.get(type(node))) else ()


def with_children(node: Node, parts: tuple[Node, ...]) -> Node:
    """The same kind of node over other children, given in the order of `children`."""
    match node:
        case Number() | Name():
            return node
        case Add() | Mul():
            return type(node)(parts)
        case Call():
            return Call(node.name, parts)
        case Compare():
            return Compare(parts, node.operators)
        case Logic():
            return Logic(node.operator, parts)
        case Fold():
            return Fold(node.kind, parts[0], node.index, parts[1], parts[2])
        case VectorSum():
            term, low, high, first, last = parts
            return VectorSum(term, node.vector, low, high, node.index, first, last)
    return type(node)(*parts)


def map_children(node: Node, change: Callable[[Node], Node]) -> Node:
    parts = children(node)
    return with_children(node, tuple(map(change, parts))) if parts else node


def walk(node: Node) -> Iterator[Node]:
    """The node and everything below it, parents first."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        pending.extend(reversed(children(current)))


def has_vectors(node: Node) -> bool:
    return any(isinstance(x, VectorSum) for x in walk(node))


def bound_names(node: Node) -> tuple[str | None, ...]:
    """For each child, the name that this node binds in it."""
    if isinstance(node, Fold):
        return node.index, None, None
    if isinstance(node, VectorSum):
        return node.vector, node.index, node.index, None, None
    return (None,) * len(children(node))


def free_uses(node: Node) -> Iterator[Name | Call]:
    """Each use of a symbol or function that is neither built in nor bound by a sum."""
    if isinstance(node, Name) or (isinstance(node, Call) and node.name not in FUNCTIONS):
        yield node
    for child, bound in zip(children(node), bound_names(node), strict=True):
        yield from (use for use in free_uses(child) if use.name != bound)


def _free_names(node: Node) -> frozenset[str]:
    parts = [*map(free_names, children(node))]
    if isinstance(node, Fold | VectorSum):
        parts = [names - {bound} for names, bound in zip(parts, bound_names(node), strict=True)]
    elif isinstance(node, Name) or (isinstance(node, Call) and node.name not in FUNCTIONS):
        parts.append(frozenset([node.name]))
    return parts[0] if len(parts) == 1 else frozenset().union(*parts)


free_names = remembered("_free_names", _free_names)


def substitute(node: Node, values: Mapping[str, Node]) -> Node:
    """Replace free symbols, renaming a summation index where it would capture a name."""
    if free_names(node).isdisjoint(values):
        return node
    if isinstance(node, Name):
        return values.get(node.name, node)
    if not isinstance(node, Fold | VectorSum):
        return with_children(node, tuple([substitute(child, values) for child in children(node)]))
    used = [values[name] for name in free_names(node) & values.keys()]
    node = avoiding(node, frozenset().union(*map(free_names, used)))
    parts = (
        substitute(child, {name: value for name, value in values.items() if name != bound})
        for child, bound in zip(children(node), bound_names(node), strict=True)
    )
    return with_children(node, tuple(parts))


def avoiding(node: Binder, names: frozenset[str]) -> Binder:
    """The same sum, with fresh names for whichever of `names` it binds."""
    for attribute in ("index", "vector"):
        old = getattr(node, attribute, None)
        if old in names:
            node = rebound(node, attribute, unused(old, names | spelled_names(node)))
    return node


def rebound(node: Binder, attribute: str, new: str) -> Binder:
    """The same sum, with its "index" or its "vector" under a name that it does not use yet."""
    old = getattr(node, attribute)
    parts = tuple(
        _renamed(child, old, new, attribute == "vector") if bound == old else child
        for child, bound in zip(children(node), bound_names(node), strict=True)
    )
    return replace(with_children(node, parts), **{attribute: new})  # type: ignore[return-value,arg-type]


def unused(stem: str, taken: Container[str]) -> str:
    """The first of x, x1, x2 and so on that is not taken."""
    return next(name for i in count() if (name := f"{stem}{i or ''}") not in taken)


def spelled_names(node: Node) -> frozenset[str]:
    """Every name in the tree, free or bound."""
    return frozenset(name for part in walk(node) for name in _spelled(part) if name)


def _spelled(node: Node) -> tuple[str | None, ...]:
    return (node.name,) if isinstance(node, Name | Call) else bound_names(node)


def _renamed(node: Node, old: str, new: str, calls: bool) -> Node:
    if isinstance(node, Name | Call) and node.name == old and isinstance(node, Call) == calls:
        node = replace(node, name=new)
    parts = (
        child if bound == old else _renamed(child, old, new, calls)
        for child, bound in zip(children(node), bound_names(node), strict=True)
    )
    return with_children(node, tuple(parts))
