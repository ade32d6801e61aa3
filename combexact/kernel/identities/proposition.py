"""A claim with its conditions, and the variables that they use."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, count, islice

from combexact.algebra.linear import INDICES
from combexact.errors import InputError, Rejected, Undefined, unknown
from combexact.exact.rational import Exact
from combexact.kernel.certificate import Condition
from combexact.kernel.identities.space import Space
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    FOLDS,
    FUNCTIONS,
    Bracket,
    Call,
    Compare,
    Fold,
    Node,
    Pow,
    children,
    free_names,
    free_uses,
    is_condition,
    walk,
)
from combexact.syntax.tree import conjuncts as conjuncts
from combexact.syntax.values import value_of

Point = Mapping[str, Exact]


@dataclass(frozen=True)
class Proposition:
    """The statement is defined and true wherever the conditions hold. Other names are integers."""

    statement: Condition = field(metadata={"key": "claim"})
    given: tuple[Condition, ...]
    real: frozenset[str]

    def __post_init__(self) -> None:
        if not is_condition(self.statement):
            raise InputError(
                f"a claim is a comparison, such as left == right; got {to_text(self.statement)}"
            )
        for node in self.given:
            if not is_condition(node):
                raise InputError(f"a condition is a comparison such as n >= 0; got {to_text(node)}")
        for use in chain.from_iterable(map(free_uses, (self.statement, *self.given))):
            if isinstance(use, Call):
                raise unknown("function", use.name, [*FUNCTIONS, *FOLDS])
        for name in sorted(self.real - set(self.names)):
            known = ", ".join(self.names) or "none"
            raise InputError(
                f"{name!r} is declared real but is not a free name; those are: {known}"
            )

    @property
    def formula(self) -> Node:
        return self.statement

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(sorted(free_names(self.statement).union(*map(free_names, self.given))))

    @cached_property
    def conditions(self) -> tuple[Node, ...]:
        return tuple(part for node in self.given for part in conjuncts(node))

    @property
    def is_equation(self) -> bool:
        parts = conjuncts(self.statement)
        return all(isinstance(part, Compare) and part.operators == ("==",) for part in parts)

    @cached_property
    def space(self) -> Space:
        nodes = list(walk(self.statement))
        bases = (free_names(n.base) for n in nodes if isinstance(n, Pow) and free_names(n.exponent))
        # An inequality needs the conditions on its integers, and only a parameter keeps them.
        in_bases = frozenset[str]().union(*bases) if self.is_equation else frozenset()
        generic = self.real | (in_bases - _counting_names(self.statement))
        written = [node.index for node in nodes if isinstance(node, Fold)]
        spare = (f"j{i}" for i in count(1))
        letters = chain(
            dict.fromkeys([*written, *"jistuv"]), (j for j in spare if j not in written)
        )
        return Space(
            tuple(islice((name for name in letters if name not in self.names), INDICES)),
            tuple(name for name in self.names if name not in generic),
            tuple(name for name in self.names if name in generic),
            self.real,
        )

    def stating(self, statement: Node, *conditions: Node) -> "Proposition":
        """Another statement about the same names, under the same conditions and these."""
        given = (*self.given, *conditions)
        names = free_names(statement).union(*map(free_names, given))
        return Proposition(statement, given, self.real & names)

    def allows(self, point: Point) -> bool:
        """Whether each name has a value of the right kind, and the conditions hold."""
        if any(point[name].denominator != 1 for name in self.names if name not in self.real):
            return False
        try:
            return all(value_of(node, point) for node in self.given)
        except Undefined:
            return False


def oriented(part: Node) -> tuple[Node, str, Node]:
    """A comparison with its larger side first, around "==", ">=" or ">"."""
    match part:
        case Compare((left, right), ("==" | ">=" | ">" as sign,)):
            return left, sign, right
        case Compare((left, right), ("<=" | "<" as sign,)):
            return right, sign.replace("<", ">"), left
    raise Rejected(f"{to_text(part)} is not an equation or an inequality")


def _counting_names(node: Node) -> frozenset[str]:
    """The free names in limits, arguments, exponents and brackets."""
    match node:
        case Call() | Bracket():
            return free_names(node)
        case Pow(base, exponent):
            return _counting_names(base) | free_names(exponent)
        case Fold(_, term, index, low, high):
            return _counting_names(term) - {index} | free_names(low) | free_names(high)
    return frozenset[str]().union(*map(_counting_names, children(node)))
