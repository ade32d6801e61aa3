"""A statement at given values: their names, the hypotheses that they break, and their family."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from combexact.errors import InputError, NotApplicable, unknown
from combexact.exact.rational import Exact, exact, integer
from combexact.formulas.hypotheses import broken
from combexact.formulas.simplifying.tidy import tidy
from combexact.model.family import Family, completed, family_at
from combexact.syntax.building import equal, filled
from combexact.syntax.tree import Name, Node, free_names
from combexact.theory.family import FamilyDefinition
from combexact.theory.statement import Statement

_SIZES = {"L": filled("l + k"), "l": filled("L - k"), "k": filled("L - l")}
# These say what the statement's range of l does, where only some of the sizes have values.
_OF_SIZES = [*map(filled, ["l >= 1", "k >= 1", "L >= 1", "k == L - l"])]


def read_values(
    id: str,
    statements: Iterable[Statement],
    values: Mapping[str, object],
    others: Collection[str] = (),
) -> dict[str, Exact]:
    """Exact numbers, with whichever of L, l and k follows from the other two.

    `others` are further names, for numbers that are not negative.
    """
    counts = [*_SIZES]
    for statement in statements:
        counts += [*statement.family.parameters, *statement.family.defaults, *statement.indices]
    names, scope = [*counts, *others, "eps"], dict[str, Exact]()
    for name, value in values.items():
        if name not in names:
            raise unknown(f"parameter of {id}", name, {*names})
        scope[name] = integer(value, name) if name in counts else exact(value)
        if name in others and scope[name] < 0:
            raise InputError(f"{id} needs {name} >= 0; got {scope[name]}")
    scope = completed(scope, _SIZES)
    return {name: scope[name] for name in names if name in scope}


def require_values(what: str, names: Iterable[str], values: Collection[str]) -> None:
    if missing := [name for name in names if name not in values]:
        words = ", ".join("the train size l" if name == "l" else name for name in missing)
        raise InputError(f"{what} needs a value for {words}")


@dataclass(frozen=True)
class AtPoint:
    """`values` are from `read_values`. A hypothesis that lacks one of them breaks nothing."""

    statement: Statement
    values: Mapping[str, Exact]

    @cached_property
    def scope(self) -> dict[str, Exact]:
        """The values, and the defaults of the family's optional parameters."""
        return completed(self.values, self.statement.family.defaults)

    @property
    def integers(self) -> dict[str, int]:
        """The values of L, the parameters, and the indices that the statement uses."""
        statement = self.statement
        names = [
            "L",
            *statement.parameters,
            *(x for x in statement.indices if x in statement.names),
        ]
        return {name: int(self.values[name]) for name in names if name in self.values}

    @property
    def needed(self) -> list[str]:
        """The names whose values give the quantities theirs."""
        return ["L", *self.statement.family.parameters, *["l"] * self.statement.uses_split]

    @cached_property
    def out_of_range(self) -> str | None:
        """Words for a broken hypothesis that goes without saying."""
        statement, (sizes, *ranges) = self.statement, self.statement.ranges
        ranges = [*map(tidy, ranges)] if statement.defaults else ranges
        ranges += [equal(Name(x), n) for x, n in statement.defaults.items() if x in self.values]
        eps = [statement.eps.condition] * statement.uses_eps
        return self._broken([sizes, *_OF_SIZES, *ranges, *eps])

    @cached_property
    def complaint(self) -> str | None:
        """Words for any broken hypothesis."""
        return self.out_of_range or self._broken(self.statement.stated)

    @cached_property
    def family(self) -> Family | None:
        """None if the statement is about no one family, or a parameter has no value."""
        definition = self.statement.family
        if not isinstance(definition, FamilyDefinition) or {*self.needed} - {"l", *self.values}:
            return None
        names = ("L", *self.statement.parameters)
        member = family_at(definition, {x: n for x, n in self.values.items() if x in names})
        if member.algorithms < 1:
            raise InputError("the family has no algorithm at these values")
        return member

    def _broken(self, hypotheses: Iterable[Node]) -> str | None:
        # A default is worked out only once the values themselves are known to be in range.
        for node in hypotheses:
            names = free_names(node)
            scope = self.scope if names & self.statement.family.defaults.keys() else self.values
            if names <= scope.keys() and (complaint := broken([node], scope)):
                return complaint
        return None


Point = TypeVar("Point", bound=AtPoint)


def applicable(id: str, points: Sequence[Point]) -> list[Point]:
    """Those that break no hypothesis. If all do, the error names the first."""
    if found := [point for point in points if not point.complaint]:
        return found
    raise NotApplicable(f"{id} {points[0].complaint}")
