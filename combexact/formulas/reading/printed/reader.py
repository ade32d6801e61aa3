"""What every part of the grammar works with: the tokens at hand, and a way to read them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field

from combexact.formulas.reading.context import Context
from combexact.formulas.reading.printed.tokens import Token, Tokens
from combexact.syntax.tree import Call, Name, Node


@dataclass
class Reader(ABC):
    """Reads one stretch of tokens; each bracket and script inside gets a reader of its own."""

    tokens: Tokens
    context: Context
    # The value of a name at a position, if the display itself defines that name.
    defined: Callable[[Name | Call, Reader, int], Node | None] | None = None
    # Where the letter e was read as "exp" and where as a "symbol", in the whole formula.
    uses_of_e: dict[str, int] = field(default_factory=dict)
    # What follows the last bracket that closed a probability or a mean.
    after_mean: Token | None = None

    @abstractmethod
    def read(self, tokens: Tokens, context: Context | None = None) -> Node:
        """The tree of a whole stretch."""

    @abstractmethod
    def term(self, under: str = "") -> Node:
        r"""Read a signed product. `under` is the \prod, \max or \min whose term it is."""

    def read_list(self, tokens: Tokens) -> tuple[Node, ...]:
        return tuple(map(self.read, tokens.listed()))
