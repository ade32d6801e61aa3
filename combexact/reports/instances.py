"""A claim at given values: its hypotheses checked, and the value of each side."""

from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from combexact.catalog.claims import Claim, Part
from combexact.catalog.quantities import QUANTITIES
from combexact.catalog.universes.universe import Universe
from combexact.engines import select
from combexact.engines.budget import Budget
from combexact.errors import InputError, TooLarge, unknown
from combexact.exact.rational import Exact, exact, integer
from combexact.exact.real import Value
from combexact.formulas.evaluate import evaluate
from combexact.formulas.hypotheses import broken
from combexact.formulas.parse import parse
from combexact.model.family import completed, family_at
from combexact.model.law import Law
from combexact.syntax.tree import Compare, Node, VectorSum, free_names, walk
from combexact.syntax.values import RELATIONS
from combexact.theory.elaboration import with_thresholds
from combexact.theory.family import FamilyDefinition
from combexact.theory.methods import METHODS
from combexact.verification.observation import Observation

# The true value stands beside a user's formula only if it can be had this quickly.
_SECONDS_FOR_TRUTH = 10
_VECTORS = 100_000
_OF_LAW = {name for name, quantity in QUANTITIES.items() if quantity.kind == "law"}


def read_values(claim: Claim, values: Mapping[str, Any]) -> dict[str, Exact]:
    """The values as exact numbers, with whichever of L, l and k follows from the other two."""
    counts = ["L", "l", "k", *(name for part in claim.parts for name in _counts(part))]
    rates = ["eps", *(name for part in claim.parts for name in _free_quantities(part))]
    scope: dict[str, Exact] = {}
    for name, value in values.items():
        if name not in (*counts, *rates):
            raise unknown(f"parameter of {claim.id}", name, {*counts, *rates})
        scope[name] = integer(value, name) if name in counts else exact(value)
        if name != "eps" and scope[name] < 0:
            raise InputError(f"{claim.id} needs {name} >= 0; got {scope[name]}")
    scope = completed(scope, {"L": parse("l + k"), "l": parse("L - k"), "k": parse("L - l")})
    return {name: scope[name] for name in ("L", "l", "k") if name in scope} | scope


def _counts(part: Part) -> list[str]:
    return [
        *part.family.parameters,
        *part.each,
        *part.family.defaults.keys() & part.statement.names,
    ]


def _free_quantities(part: Part) -> list[str]:
    """With no family to fix them, numbers such as Delta are the author's to give."""
    numbers = [name for name in part.statement.quantities if not QUANTITIES[name].arguments]
    return numbers if isinstance(part.family, Universe) else []


def _hypotheses(part: Part) -> list[Node]:
    sizes = map(parse, ["l >= 1", "k >= 1", "L >= 1", "k == L - l"])
    eps = [part.eps.condition] * part.statement.uses_eps
    first, *others = part.statement.ranges
    return [first, *sizes, *others, *eps, *(formula.expanded for formula in part.given)]


@dataclass(frozen=True)
class Instance:
    """One relation at some values. `is_trusted` means that the catalog vouches for it."""

    part: Part
    values: Mapping[str, Exact]
    method: str | None
    is_trusted: bool

    @cached_property
    def numbers(self) -> dict[str, Exact]:
        """The values, and the defaults of the family's optional parameters."""
        return completed(self.values, self.part.family.defaults)

    @property
    def tails(self) -> frozenset[str]:
        return frozenset(
            name for name in self.part.statement.quantities if QUANTITIES[name].has_threshold
        )

    @cached_property
    def complaint(self) -> str | None:
        """Words for a hypothesis that the values break. One that lacks a value breaks nothing."""
        part = self.part
        if self.method not in (None, *part.methods):
            return f"is about the {' or '.join(part.methods)} method; got {self.method}"
        plain = [node for node in _hypotheses(part) if free_names(node) <= self.numbers.keys()]
        if complaint := broken(plain, self.numbers):
            return complaint
        for formula in part.given:
            if formula.expanded not in plain and self.value_of(formula.expanded) is False:
                return f"needs {formula}, which is false at these values"
        # Such values may belong to no matrix at all, so they refute nothing.
        if (free := self.values.keys() & _free_quantities(part)) and self._is_false():
            return f"rules out these values of {', '.join(sorted(free))}"
        return None

    @property
    def missing(self) -> list[str]:
        """The names that need a value before every side can have one."""
        part = self.part
        names = {*part.relation.names} - {*part.statement.quantities}
        if isinstance(part.family, FamilyDefinition) and part.statement.quantities:
            names |= {"L", *part.family.parameters}
            names |= {"l"} if part.statement.uses_split else set()
        names |= {*_free_quantities(part), *["eps"] * part.statement.uses_eps}
        return sorted({"l" if name == "k" else name for name in names} - self.numbers.keys())

    @property
    def sides(self) -> tuple[Node, ...]:
        tree = self.part.relation.tree
        return tree.operands if isinstance(tree, Compare) else ()

    @cached_property
    def side_values(self) -> list[Value | None]:
        """Each side evaluated by itself, or None where that is not possible."""
        tree = self.part.relation.expanded
        return list(map(self.value_of, tree.operands)) if isinstance(tree, Compare) else []

    @cached_property
    def common_value(self) -> Value | None:
        """The value of a trusted equation. The engine's comes first: a printed sum can be vast."""
        tree = self.part.relation.expanded
        if not (self.is_trusted and isinstance(tree, Compare) and tree.operators == ("==",)):
            return None
        return next((x for x in map(self.value_of, tree.operands) if x is not None), None)

    @property
    def fails(self) -> bool:
        """Whether the hypotheses are all known to hold and the relation is known to be false."""
        if self.is_trusted or self.missing or self.complaint:
            return False
        return all(self.value_of(f.expanded) for f in self.part.given) and self._is_false()

    def _is_false(self) -> bool:
        tree = self.part.relation.expanded
        if not isinstance(tree, Compare):
            return self.value_of(tree) is False
        links = zip(tree.operators, self.side_values, self.side_values[1:], strict=False)
        return any(not RELATIONS[op](x, y) for op, x, y in links if x is not None and y is not None)

    def value_of(self, node: Node) -> Value | None:
        node = with_thresholds(node, {name: QUANTITIES[name] for name in self.tails})
        needed = free_names(node) - self.numbers.keys()
        if not needed <= _OF_LAW & {*self.part.statement.quantities}:
            return None
        if (seen := self._observed if needed else None) is None and needed:
            return None
        if not self.is_trusted and any(map(self._is_vast, walk(node))):
            return None
        # A user's formula is worth showing even where the true value is out of reach.
        with suppress(TooLarge) if needed and not self.is_trusted else nullcontext():
            return evaluate(node, {**self.numbers, **{n: seen[n] for n in needed if seen}})
        return None

    def _is_vast(self, node: Node) -> bool:
        """Whether this is a sum over more vectors than anyone would wait for."""
        if not isinstance(node, VectorSum):
            return False
        limits = (node.low, node.high, node.first, node.last)
        if not all(free_names(limit) <= self.numbers.keys() for limit in limits):
            return False
        low, high, first, last = (exact(evaluate(limit, self.numbers)) for limit in limits)
        return bool(max(1, int(high - low) + 1) ** min(int(last - first) + 1, 64) > _VECTORS)

    @cached_property
    def _observed(self) -> Observation | None:
        family, method = self.part.family, self.method or self.part.methods[0]
        if not isinstance(family, FamilyDefinition) or method not in METHODS:
            return None
        if not {"L", "l", *family.parameters} <= self.numbers.keys():
            return None
        member = family_at(
            family, {n: self.numbers[n] for n in ("L", *family.parameters, *family.defaults)}
        )
        if member.algorithms < 1:
            raise InputError("the family has no algorithm at these values")
        engine, budget = (
            ("formula", None) if self.is_trusted else ("auto", Budget(_SECONDS_FOR_TRUTH))
        )
        with nullcontext() if self.is_trusted else suppress(TooLarge):
            law = select.law(member, self.numbers["l"], method, engine, budget=budget)
            assert isinstance(law, Law)
            return Observation(member, law.objects, law.train, method, lambda *_: law)
        return None


def applicable(
    claim: Claim, values: Mapping[str, Exact], method: str | None, is_trusted: bool
) -> list[Instance]:
    """The relations that speak of these values, or else an error with the broken hypothesis."""
    instances = [Instance(part, values, method, is_trusted) for part in claim.parts]
    # A value for an index such as d asks about the relations that have that index.
    indices = {name for part in claim.parts for name in part.each if name in part.statement.names}
    asked = [
        i
        for i in instances
        if indices & i.part.statement.names & {*i.part.each} == indices & {*values}
    ]
    asked = asked or instances
    if found := [instance for instance in asked if not instance.complaint]:
        return found
    raise InputError(f"{claim.id} {asked[0].complaint}")
