"""A claim: relations that are said to hold for a family under some hypotheses."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from combexact.algebra.intervals import is_bounded
from combexact.catalog.quantities import QUANTITIES, at_eps, quantities_of
from combexact.catalog.universes.universe import Universe
from combexact.catalog.vocabulary import Arities
from combexact.documents.shown import Shown
from combexact.errors import unknown
from combexact.exact.rational import Exact
from combexact.formulas.abbreviations import Abbreviations, read
from combexact.formulas.formula import Formula
from combexact.model.family import FamilyDefinition
from combexact.syntax.text import to_text
from combexact.syntax.tree import Compare, Name, Number, free_names


@dataclass(frozen=True)
class Thresholds:
    """An interval of values of eps."""

    low: Exact
    high: Exact
    with_low: bool
    with_high: bool

    @property
    def condition(self) -> Compare:
        signs = tuple("<=" if closed else "<" for closed in (self.with_low, self.with_high))
        return Compare((Number(self.low), Name("eps"), Number(self.high)), signs)

    def __str__(self) -> str:
        return f"{'(['[self.with_low]}{self.low}, {self.high}{')]'[self.with_high]}"


class Selection(NamedTuple):
    """A name for every subset, every partition, or the algorithms `a` that meet `condition`."""

    name: str
    condition: Formula | None = None
    is_partition: bool = False


@dataclass(frozen=True)
class Part:
    """One relation of a claim, with everything that it ranges over."""

    relation: Formula
    given: tuple[Formula, ...]
    each: tuple[str, ...]
    family: FamilyDefinition | Universe
    methods: tuple[str, ...]
    eps: Thresholds
    max_size: int | None
    subsets: tuple[Selection, ...] = ()

    @property
    def formulas(self) -> tuple[Formula, ...]:
        return self.relation, *self.given, *(x.condition for x in self.subsets if x.condition)

    @cached_property
    def names(self) -> frozenset[str]:
        """The names that the relation and its hypotheses use."""
        defining = (x.condition.names - {"a"} for x in self.subsets if x.condition)
        return self.relation.names.union(*(f.names for f in self.given), *defining)

    def stops_at_size(self, name: str) -> bool:
        """Whether this index or parameter runs over 0..L, since no hypothesis bounds it."""
        given = [*self.family.given, *(f.expanded for f in self.given)]
        return not is_bounded(name, given, [name])

    @cached_property
    def quantities(self) -> Arities:
        """Those of the names whose values come from the case."""
        declared = (*self.each, *self.family.parameters, *(x.name for x in self.subsets))
        offered = quantities_of(self.family.name)
        return {name: offered[name] for name in sorted(self.names - {*declared}) if name in offered}

    @cached_property
    def uses_split(self) -> bool:
        by_split = (QUANTITIES[name].depends_on_split for name in self.quantities)
        return bool(self.names & {"l", "k"}) or any(by_split)

    @cached_property
    def uses_method(self) -> bool:
        chooses = isinstance(self.family, FamilyDefinition) or self.family.has_methods
        return chooses and any(QUANTITIES[name].depends_on_method for name in self.quantities)

    @cached_property
    def uses_eps(self) -> bool:
        trees = (at_eps(f.expanded, self.quantities) for f in (self.relation, *self.given))
        return any("eps" in free_names(tree) for tree in trees)


@dataclass(frozen=True)
class Claim(Shown):
    """`expect` is "holds" or "refuted". `correction` is the id of a refuted claim's true twin."""

    id: str
    title: str
    parts: tuple[Part, ...]
    abbreviations: Abbreviations = field(hash=False)
    expect: str = "holds"
    source: str = ""
    place: str = ""
    notes: str = ""
    correction: str = ""
    position: int = 0
    # The user's file; None for a bundled statement or one made in Python.
    path: Path | None = None

    def formula(self, text: str) -> Formula:
        """Parse text that may use the claim's abbreviations and quantities."""
        functions = {name for part in self.parts for name, n in part.quantities.items() if max(n)}
        tree = read(text, self.abbreviations, functions)
        return Formula(tree, self.abbreviations, about_splits=True)

    def right_side(self, left: str = "Q") -> Formula:
        """What the claim says about `left`, such as "Q" or "P(d)".

        >>> from combexact.catalog.statements import statement
        >>> statement("monotone-chain-long").right_side("P(d)").evaluate(L=6, l=3, d=1)
        3/10
        """
        trees = (part.relation.tree for part in reversed(self.parts))
        sides = {to_text(t.operands[0]): t.operands[1] for t in trees if isinstance(t, Compare)}
        wanted = str(self.formula(left))
        if wanted not in sides:
            raise unknown("left side", wanted, sides)
        return Formula(sides[wanted], self.abbreviations, about_splits=True)

    def __repr__(self) -> str:
        return f"<Claim {self.id}: {self.title}>"
