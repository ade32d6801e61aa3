"""A claim: relations that are said to hold for a family under some hypotheses."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from combexact.catalog.quantities import QUANTITIES, quantities_of
from combexact.catalog.universes.universe import Universe
from combexact.documents.shown import Shown
from combexact.errors import InputError, unknown
from combexact.formulas.abbreviations import Abbreviations, read
from combexact.formulas.formula import Formula
from combexact.formulas.simplifying.tidy import tidy
from combexact.syntax.text import to_text
from combexact.syntax.tree import Compare
from combexact.theory.elaboration import elaborate
from combexact.theory.family import FamilyDefinition
from combexact.theory.others import OtherFamily
from combexact.theory.outcomes import OUTCOME
from combexact.theory.statement import Statement, SubsetName, Thresholds


class WrittenSubset(NamedTuple):
    """A `SubsetName` whose condition may use abbreviations."""

    name: str
    condition: Formula | None = None
    is_partition: bool = False


@dataclass(frozen=True, kw_only=True)
class Part:
    """One relation of a claim, as it is written."""

    relation: Formula
    given: tuple[Formula, ...] = ()
    each: tuple[str, ...] = ()
    family: FamilyDefinition | Universe
    methods: tuple[str, ...]
    eps: Thresholds
    max_size: int | None = None
    subsets: tuple[WrittenSubset, ...] = ()
    others: tuple[OtherFamily, ...] = ()
    # The words that lead to it in a derivation.
    says: str = field(default="", compare=False)
    # Whether a proof may take it for granted. The claim is then not proved.
    is_assumed: bool = False

    @property
    def formulas(self) -> tuple[Formula, ...]:
        return self.relation, *self.given, *(x.condition for x in self.subsets if x.condition)

    @property
    def hypotheses(self) -> tuple[Formula, ...]:
        """Those that are given, and then those that the other families add."""
        joined = self.statement.stated[len(self.given) :]
        return *self.given, *(Formula(tidy(node)) for node in joined)

    @cached_property
    def statement(self) -> Statement:
        """What it says."""
        return elaborate(
            self.relation.expanded,
            family=self.family,
            methods=self.methods,
            given=[formula.expanded for formula in self.given],
            indices=self.each,
            eps=self.eps,
            offered={name: QUANTITIES[name] for name in quantities_of(self.family.name)},
            subsets=[
                SubsetName(name, condition.expanded if condition else None, is_partition)
                for name, condition, is_partition in self.subsets
            ],
            others=self.others,
        )


@dataclass(frozen=True)
class ProofStep:
    """A relation on the way to a claim, with its words. It may be a statement that is `cited`."""

    parts: tuple[Part, ...]
    title: str = ""
    says: str = ""
    label: str = ""
    cited: "Claim | None" = None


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
    # Advice for the values of an example that break a hypothesis.
    otherwise: str = ""
    position: int = 0
    # Its id or its path, as a command takes it. One made in Python has neither.
    argument: str = field(default="", compare=False)
    # Whether the catalog vouches for it. The loader sets this, and `replace` drops it.
    is_bundled: bool = field(default=False, init=False)
    # What its proof may build on, in order: the statements that it cites, and then its own steps.
    steps: tuple[ProofStep, ...] = ()

    @property
    def lemmas(self) -> tuple[Part, ...]:
        """The relations of the steps, each cited statement after those that prove it."""
        own = (
            (*step.cited.lemmas, *step.parts) if step.cited else step.parts for step in self.steps
        )
        return tuple(dict.fromkeys(part for parts in own for part in parts))

    @property
    def assumptions(self) -> tuple[Part, ...]:
        return tuple(part for part in (*self.lemmas, *self.parts) if part.is_assumed)

    def reading(self) -> dict[str, object]:
        """For JSON: its relations, and any other families that they name."""
        others = [{x.name: str(x) for x in part.statement.others} for part in self.parts]
        relations = {"read_as": [str(part.relation) for part in self.parts]}
        return {**relations, **({"others": others} if any(others) else {})}

    def granting_assumptions(self) -> "Claim":
        """The claim that is left, with each assumed step as a hypothesis of all that follows."""
        granted: list[Formula] = []

        def left(parts: tuple[Part, ...]) -> tuple[Part, ...]:
            kept = tuple(replace(x, given=(*x.given, *granted)) for x in parts if not x.is_assumed)
            for part in (x for x in parts if x.is_assumed):
                if part.each or part.subsets or OUTCOME in part.statement.evaluable.indices:
                    raise InputError(f"{part.relation} cannot be assumed, since it has an index")
                granted.append(part.relation)
            return kept

        steps = tuple(x if x.cited else replace(x, parts=left(x.parts)) for x in self.steps)
        return replace(self, steps=steps, parts=left(self.parts))

    def formula(self, text: str) -> Formula:
        """Parse text that may use the claim's abbreviations and quantities."""
        functions = {
            x for part in self.parts for x in part.statement.quantities if QUANTITIES[x].arguments
        }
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
