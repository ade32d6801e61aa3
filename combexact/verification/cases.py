"""The cases that a claim is tried on, for each number of objects."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from combexact.budget import Meter
from combexact.catalog.universes.universe import Universe
from combexact.formulas.evaluate import evaluate
from combexact.model.family import Family, completed
from combexact.sampling.ranges import Limits, Ranges
from combexact.syntax.tree import Node
from combexact.theory.family import FamilyDefinition


@dataclass(frozen=True)
class Case:
    """`parameters` include L. `subject` is a family, a matrix, a sample or a distribution."""

    parameters: Mapping[str, int] = field(hash=False)
    subject: Any = None

    @property
    def is_empty(self) -> bool:
        """Whether these values give the family no algorithm, or break its hypotheses."""
        if not isinstance(family := self.subject, Family):
            return False
        fits = all(evaluate(node, family.parameters) for node in family.definition.given)
        return not fits or family.algorithms < 1


def cases(
    family: FamilyDefinition | Universe,
    L: int,
    free: Sequence[str],
    given: Sequence[Node],
    limits: Limits | None = None,
    meter: Meter | None = None,
) -> Iterator[Case]:
    """Those with L objects, for the values of the `free` parameters that `given` allows."""
    sizes = {"l": (1, L - 1), "k": (1, L - 1)}
    ranges = Ranges(free, given, sizes)
    for found in ranges.every({"L": L}, limits or Limits(), meter):
        values = {"L": L, **found}
        if isinstance(family, Universe):
            yield from (Case(values, subject) for subject in family.cases(**values))
        else:
            yield member(family, values)


def member(family: FamilyDefinition, values: Mapping[str, int]) -> Case:
    return Case(values, Family(family, completed(values, family.defaults)))


def kept_defaults(family: FamilyDefinition | Universe, free: Sequence[str]) -> dict[str, Node]:
    """The optional parameters that do not range, with their values."""
    return {name: default for name, default in family.defaults.items() if name not in free}
