"""The other families of a claim, whose parameters are formulas in the claim's own names."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from combexact.errors import Undefined
from combexact.exact.real import Value
from combexact.syntax.text import to_text
from combexact.syntax.tree import Call, Name, Node
from combexact.syntax.values import value_of, whole
from combexact.theory.family import FamilyDefinition


@dataclass(frozen=True)
class OtherFamily:
    """`values` has the formulas that are given for its parameters.

    In a statement it has one for each parameter that does not keep its default, and a formula
    has the `call` in the place of the name.
    """

    name: str
    definition: FamilyDefinition
    values: tuple[tuple[str, Node], ...] = ()

    @property
    def symbol(self) -> str:
        return f"#family:{self.name}"

    @property
    def call(self) -> Call:
        return Call(self.symbol, (Name("L"), *dict(self.values).values()))

    @property
    def shared(self) -> tuple[str, ...]:
        """The parameters that are given no formula."""
        every = (*self.definition.parameters, *self.definition.defaults)
        return tuple(name for name in every if name not in dict(self.values))

    @property
    def defaults(self) -> dict[str, Node]:
        return {x: value for x, value in self.definition.defaults.items() if x in self.shared}

    def completed(self, varying: Collection[str], defaults: Mapping[str, Node]) -> OtherFamily:
        """With the claim's value for each shared parameter, unless that is optional and unnamed."""
        names = (x for x in self.shared if x in varying or x not in self.defaults)
        shared = ((name, defaults.get(name, Name(name))) for name in names)
        return replace(self, values=(*shared, *self.values))

    def __call__(self, *arguments: Value) -> Member:
        return Member(self, arguments)

    def __str__(self) -> str:
        values = (f"{name}={to_text(x).replace(' ', '')}" for name, x in self.values)
        return " ".join([self.definition.name, *values])


class Member(NamedTuple):
    """The value of an other family's call."""

    family: OtherFamily
    arguments: tuple[Value, ...]

    def sizes(self) -> dict[str, int]:
        """L and all the parameters, if they meet the family's hypotheses."""
        family, names = self.family, ("L", *dict(self.family.values))
        pairs = zip(names, self.arguments, strict=True)
        sizes = {name: whole(x, f"{name} in {family.name}") for name, x in pairs}
        sizes |= {name: whole(value_of(x, sizes), name) for name, x in family.defaults.items()}
        if min(sizes.values()) < 0 or not all(value_of(x, sizes) for x in family.definition.given):
            raise Undefined(f"the hypotheses of {family.name} fail")
        return sizes
