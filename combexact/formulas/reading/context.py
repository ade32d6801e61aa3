"""What the names mean at one place in a formula."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from combexact.errors import InputError
from combexact.exact.rational import exact
from combexact.syntax.spelling import TAILS, canonical, split_subscript
from combexact.syntax.tree import Call, Name, Node, Number, free_names

if TYPE_CHECKING:
    from combexact.theory.family import Label


@dataclass(frozen=True)
class Context:
    """`abbreviations` pairs each name with its number of parameters, the subscript included."""

    abbreviations: frozenset[tuple[str, int]] = frozenset()
    functions: frozenset[str] = frozenset()
    symbols: frozenset[str] = frozenset()
    indices: frozenset[str] = frozenset()
    vectors: frozenset[str] = frozenset()
    # The symbols that size the sample or the family, and so never number an algorithm.
    sizes: frozenset[str] = frozenset()
    # The names of subsets of the family, and of its partitions.
    sets: frozenset[str] = frozenset()
    # Each abbreviation with each name in it that only a sum around its use can bind.
    loose: frozenset[tuple[str, str]] = frozenset()
    # Each spelling that is not a name, such as |\omega_d|, with its abbreviation.
    notations: frozenset[tuple[tuple[str, ...], str]] = frozenset()
    # The conditions low <= index <= high of the sums around this place.
    ranges: frozenset[Node] = frozenset()
    # What each name stands for that may be a set, each after those that it uses.
    values: tuple[tuple[str, Node], ...] = ()
    # In a file's definitions, all the names that the file gives a meaning, read yet or not.
    own: frozenset[str] = frozenset()
    # How the family names its algorithms, if a number can be told from such a name.
    labels: tuple[Label, ...] | None = None
    # True where a bare inequality after a formula is its hypothesis, and not one more relation.
    provisos: bool = False
    # True where a name is being introduced: in the key of an abbreviation, or under a sum.
    naming: bool = False

    def with_index(self, name: str) -> Context:
        ranges = frozenset(x for x in self.ranges if name not in free_names(x))
        indices, vectors = self.indices | {name}, self.vectors - {name}
        values = tuple(pair for pair in self.values if pair[0] != name)
        return replace(self, indices=indices, vectors=vectors, ranges=ranges, values=values)

    def with_value(self, name: str, value: Node) -> Context:
        return replace(self, values=(*self.values, (name, value)))

    def with_vector(self, name: str) -> Context:
        return replace(self, vectors=self.vectors | {name}, indices=self.indices - {name})

    def arity(self, name: str) -> int | None:
        """How many parameters the abbreviation has, or None if there is no such abbreviation."""
        return next((count for known, count in self.abbreviations if known == name), None)

    def is_function(self, name: str) -> bool:
        known = name in self.functions or name in self.vectors or bool(self.arity(name))
        return known and name not in self.indices and self.arity(name) != 0

    def is_symbol(self, name: str) -> bool:
        return name in self.indices or name in self.symbols or self.arity(name) == 0

    def knows(self, name: str) -> bool:
        return self.is_symbol(name) or self.is_function(name)

    def hides(self, name: str) -> bool:
        """Whether the user gives the name a meaning, so that ours does not apply."""
        is_declared = any(name in names for names in (self.vectors, self.sets, self.own))
        return is_declared or self.is_symbol(name) or self.arity(name) is not None

    def hides_subscripted(self, letter: str) -> bool:
        """The same for a letter with any subscript."""
        names = (*self.symbols, *self.indices, *self.sets, *self.own, *dict(self.abbreviations))
        is_sequence = letter in self.vectors or letter in self.sets & self.functions
        stems = (
            x.removesuffix("_") if x.endswith("_") else split_subscript(x)[0]
            for x in names
            if x != letter
        )
        return is_sequence or letter in stems

    def offers(self, quantity: str) -> bool:
        return quantity in self.functions and not self.hides(quantity)

    @property
    def has_sets(self) -> bool:
        """Whether this is a claim about a matrix or a family."""
        return "all_algorithms" in self.functions

    def is_pending(self, name: str) -> bool:
        """Whether it is a definition's parameter, or an abbreviation that is still to be read."""
        stem = name.removesuffix("_") if name.endswith("_") else split_subscript(name)[0]
        is_unread = (
            any(split_subscript(x)[0] == stem for x in self.own) and self.arity(name) is None
        )
        return bool(self.own) and (is_unread or name in self.indices)

    def reaches(self, index: str, node: Node) -> bool:
        """Whether an abbreviation in the node takes the index from a sum around it."""
        return any(x == index and name in free_names(node) for name, x in self.loose)

    def call(self, quantity: str, *arguments: Node) -> Name | Call:
        """A quantity that some notation stands for."""
        if self.hides(quantity):
            raise InputError(f"your name {quantity} hides a quantity that this needs; rename it")
        return Call(quantity, arguments) if arguments else Name(quantity)

    def resolve(self, written: str, arguments: tuple[Node, ...] = ()) -> Node:
        """The use of a name. If s_d(eps) is defined, s_0(x) is a use of it and s_0 a symbol."""
        name = canonical(written)
        stem, subscript = split_subscript(name)
        if not (self.is_function(name) if arguments else self.knows(name)):
            if stem in TAILS and subscript == "eps" and not arguments:
                return self.tail(stem, Name("eps"))
            arity = self.arity(f"{stem}_") if subscript else None
            if arity and (arguments or arity == 1 or not subscript.isdigit()):
                return Call(f"{stem}_", (subscript_node(subscript), *arguments))
        return Call(name, arguments) if arguments else Name(name)

    def tail(self, name: str, threshold: Node) -> Name | Call:
        """Q at the claim's own eps is plain Q."""
        own = threshold == Name("eps") and "eps" not in self.indices
        return Name(name) if own else Call(name, (threshold,))


def subscript_node(subscript: str) -> Node:
    return Number(int(exact(subscript))) if subscript.isdigit() else Name(canonical(subscript))
