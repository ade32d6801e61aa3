"""What every part of the typesetting works with: the style, the room, and a way to set a tree."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

from combexact.formulas.typesetting.boxes import Row, fenced, flat
from combexact.syntax.tree import Add, Neg, Node


@dataclass(frozen=True, kw_only=True)
class Printer(ABC):
    """`names` are all those in the formula; `functions` are those that brackets may follow."""

    binomials: str
    room: float | None
    names: frozenset[str]
    functions: frozenset[str]
    indices: frozenset[str] = frozenset()
    vectors: frozenset[str] = frozenset()
    in_script: bool = False

    @abstractmethod
    def row(self, node: Node) -> Row: ...

    @abstractmethod
    def product(self, factors: tuple[Node, ...], closed: bool = False) -> Row:
        """A sum among the factors is bracketed unless it is the last and may stay open."""

    def whole(self, node: Node) -> str:
        return flat(replace(self, room=None).row(node))

    def small(self, node: Node) -> str:
        return replace(self, in_script=True).whole(node)

    def fence(self, row: Row, opening: str = "(", closing: str = ")") -> Row:
        # Brackets that take up most of a line are better broken than moved whole.
        return fenced(opening, row, closing, self.room and 0.75 * self.room)

    def grouped(self, node: Node, needed: bool = True) -> Row:
        return self.fence(self.row(node)) if needed else self.row(node)

    def term(self, node: Node) -> Row:
        return self.grouped(node, isinstance(node, Add | Neg))
