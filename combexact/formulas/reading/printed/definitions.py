"""The names that a display defines after its formula, written out wherever they are used."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import reduce
from typing import NamedTuple

from combexact import limits
from combexact.errors import TooLarge
from combexact.formulas.reading.context import Context, subscript_node
from combexact.formulas.reading.printed.cases import first_that_holds
from combexact.formulas.reading.printed.reader import Reader
from combexact.formulas.reading.printed.tokens import Tokens
from combexact.formulas.reading.ranges import WHOLE, sort_of
from combexact.syntax.checks import Misplaced, checked_size
from combexact.syntax.spelling import split_subscript
from combexact.syntax.tree import (
    FUNCTIONS,
    Add,
    Call,
    Compare,
    Name,
    Neg,
    Node,
    children,
    free_names,
    joined,
    spelled_names,
    substitute,
)


class Row(NamedTuple):
    body: Tokens
    conditions: tuple[Tokens, ...]


@dataclass(frozen=True)
class Definition:
    """If the name ends in "_", the first parameter is a subscript."""

    name: str
    parameters: tuple[str, ...]
    rows: tuple[Row, ...] = ()

    @property
    def head(self) -> Definition:
        return replace(self, rows=())

    @property
    def is_built_in(self) -> bool:
        """Whether this spells out a function such as H. A plain H is a name beside it."""
        return self.name in FUNCTIONS and bool(self.parameters)


@dataclass
class Definitions:
    """`outside` is what the names mean without these definitions."""

    by_name: dict[str, Definition]
    outside: Context
    used: set[str] = field(default_factory=set)
    unfinished: list[str] = field(default_factory=list)
    work_left: int = 2 * limits.FORMULA_CHARACTERS

    def written_out(self, use: Name | Call, reader: Reader, position: int) -> Node | None:
        """The body is read at the place of use, so that it sees the indices of the sums there."""
        context, definition = reader.context, self.by_name.get(use.name)
        if definition is None or use.name in context.indices | context.vectors:
            return None
        shown, arguments = use.name.rstrip("_"), children(use)
        if len(arguments) != len(definition.parameters):
            # As in q = q(a), a name may stand beside a function that is spelled like it.
            if use.name in FUNCTIONS or (arguments and self.outside.is_function(use.name)):
                return None
            raise Misplaced(f"{shown} does not have the arguments of its definition", position)
        if use.name in self.unfinished:
            raise Misplaced(f"{shown} is defined through itself", position)
        self.used.add(use.name)
        self.unfinished.append(use.name)
        rows = self.rows(definition, arguments, reader)
        self.unfinished.pop()
        # Under a sum over the very range of a definition, no other row can apply.
        within = [(value, None) for value, condition in rows if condition in context.ranges]
        rows = [*self.particular(use, reader, position), *rows]
        body = first_that_holds(within[:1] or rows)
        self.work_left -= sum(len(row.body.items) for row in definition.rows) + checked_size(body)
        if self.work_left < 0:
            raise TooLarge("the formula is too long once its abbreviations are written out")
        return body

    def rows(
        self, definition: Definition, arguments: tuple[Node, ...], reader: Reader
    ) -> list[tuple[Node, Node | None]]:
        # Q_\varepsilon in the body of f(\varepsilon) is at the parameter, as in [define].
        inner = reduce(Context.with_index, definition.parameters, reader.context)
        if self.outside.is_function(name := definition.name) and not definition.parameters:
            kept = {(other, arity) for other, arity in inner.abbreviations if other != name}
            outer = {pair for pair in self.outside.abbreviations if pair[0] == name}
            inner = replace(inner, abbreviations=frozenset(kept | outer))
        values = dict(zip(definition.parameters, arguments, strict=True))
        for parameter, value in values.items():
            if sort := sort_of(value, reader.context):
                inner = inner.with_value(parameter, WHOLE[sort])
        if {"L", "l"} <= values.keys() and "k" in self.outside.sizes:
            values.setdefault("k", Add((values["L"], Neg(values["l"]))))

        def read(tokens: Tokens) -> Node:
            body = reader.read(tokens.trimmed(), inner)
            moved = {name: x for name, x in values.items() if x != Name(name)}
            used = free_names(body)
            renamed = (spelled_names(body) - used) & free_names(Add(tuple(moved.values())))
            for other, loose in sorted(inner.loose):
                if other in used and loose in {*moved, *renamed}:
                    problem = f"{other.rstrip('_')} depends on {loose}; define it here too"
                    raise Misplaced(problem, tokens.peek().position)
            return substitute(body, values)

        return [
            (
                read(row.body),
                joined("and", [*map(read, row.conditions)]) if row.conditions else None,
            )
            for row in definition.rows
        ]

    def particular(
        self, use: Name | Call, reader: Reader, position: int
    ) -> list[tuple[Node, Node | None]]:
        """The rows that P_0 and P_D add to P_d."""
        rows: list[tuple[Node, Node | None]] = []
        for name in self.by_name:
            stem, subscript = split_subscript(name)
            if subscript and use.name == f"{stem}_" and name not in self.unfinished:
                index, *others = children(use)
                own = Call(name, tuple(others)) if others else Name(name)
                if value := self.written_out(own, reader, position):
                    rows.append((value, Compare((index, subscript_node(subscript)), ("==",))))
        return rows
