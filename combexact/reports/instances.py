"""A claim at given values: its hypotheses checked, and the value of each side."""

from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property

from combexact.catalog.claims import Claim, Part
from combexact.catalog.quantities import QUANTITIES
from combexact.catalog.universes.universe import Universe
from combexact.engines import select
from combexact.engines.budget import Budget
from combexact.errors import TooLarge
from combexact.exact.rational import exact
from combexact.exact.real import Value
from combexact.formulas.evaluate import evaluate
from combexact.model.at_point import AtPoint, applicable, read_values
from combexact.model.family import Family
from combexact.model.law import Law
from combexact.model.matrix import ErrorMatrix
from combexact.syntax.tree import Compare, Node, VectorSum, free_names, walk
from combexact.syntax.values import RELATIONS
from combexact.theory.family import FamilyDefinition
from combexact.theory.methods import METHODS
from combexact.theory.statement import Statement
from combexact.verification.observation import Observation

# The true value stands beside a user's formula only if it can be had this quickly.
_SECONDS_FOR_TRUTH = 10
_VECTORS = 100_000
_OF_LAW = {name for name, x in QUANTITIES.items() if x.kind in ("law", "part of a law")}


def instances_of(
    claim: Claim, point: Mapping[str, object], method: str | None, is_trusted: bool
) -> list["Instance"]:
    """The relations that speak of these values, or else an error with the broken hypothesis."""
    statements = [part.statement for part in claim.parts]
    free = [name for statement in statements for name in _free_quantities(statement)]
    values = read_values(claim.id, statements, point, free)
    every = [
        Instance(part.statement, values, part=part, method=method, is_trusted=is_trusted)
        for part in claim.parts
    ]
    # A value for an index such as d asks about the relations that have that index.
    indices = [statement.names & {*statement.indices} for statement in statements]
    given = frozenset().union(*indices) & values.keys()
    asked = [instance for instance, own in zip(every, indices, strict=True) if own == given]
    return applicable(claim.id, asked or every)


def _free_quantities(statement: Statement) -> list[str]:
    """With no family to fix them, numbers such as Delta are the author's to give."""
    numbers = [name for name in statement.quantities if not QUANTITIES[name].arguments]
    return numbers if isinstance(statement.family, Universe) else []


@dataclass(frozen=True, kw_only=True)
class Instance(AtPoint):
    """One relation at some values. `is_trusted` means that the catalog vouches for it."""

    part: Part
    method: str | None
    is_trusted: bool

    @property
    def tails(self) -> frozenset[str]:
        return frozenset(x for x in self.statement.quantities if QUANTITIES[x].has_threshold)

    @cached_property
    def complaint(self) -> str | None:
        methods = self.statement.methods
        if self.method not in (None, *methods):
            return f"is about the {' or '.join(methods)} method; got {self.method}"
        if complaint := super().complaint:
            return complaint
        for written, node in zip(self.part.hypotheses, self.statement.stated, strict=True):
            if self.value_of(node) is False:
                return f"needs {written}, which is false at these values"
        # Such values may belong to no matrix at all, so they refute nothing.
        if (free := self.values.keys() & _free_quantities(self.statement)) and self._is_false():
            return f"rules out these values of {', '.join(sorted(free))}"
        return None

    @property
    def missing(self) -> list[str]:
        """The names that need a value before every side can have one."""
        statement = self.statement
        names = {*free_names(statement.formula)} - {*statement.quantities}
        names -= {other.symbol for other in statement.others}
        if isinstance(statement.family, FamilyDefinition) and statement.quantities:
            names.update(self.needed)
        names |= {*_free_quantities(statement), *["eps"] * statement.uses_eps}
        return sorted({"l" if name == "k" else name for name in names} - self.scope.keys())

    @property
    def sides(self) -> tuple[Node, ...]:
        tree = self.part.relation.tree
        return tree.operands if isinstance(tree, Compare) else ()

    @cached_property
    def side_values(self) -> list[Value | None]:
        """Each side evaluated by itself, or None where that is not possible."""
        tree = self.statement.formula
        return list(map(self.value_of, tree.operands)) if isinstance(tree, Compare) else []

    @cached_property
    def common_value(self) -> Value | None:
        """The value of a trusted equation. The engine's comes first: a printed sum can be vast."""
        tree = self.statement.formula
        if not (self.is_trusted and isinstance(tree, Compare) and tree.operators == ("==",)):
            return None
        return next((x for x in map(self.value_of, tree.operands) if x is not None), None)

    @property
    def fails(self) -> bool:
        """Whether the hypotheses are all known to hold and the relation is known to be false."""
        if self.is_trusted or self.missing or self.complaint:
            return False
        return all(map(self.value_of, self.statement.stated)) and self._is_false()

    def _is_false(self) -> bool:
        tree = self.statement.formula
        if not isinstance(tree, Compare):
            return self.value_of(tree) is False
        links = zip(tree.operators, self.side_values, self.side_values[1:], strict=False)
        return any(not RELATIONS[op](x, y) for op, x, y in links if x is not None and y is not None)

    def value_of(self, node: Node) -> Value | None:
        scope = {**self.scope, **{other.symbol: other for other in self.statement.others}}
        needed = free_names(node) - scope.keys()
        if not needed <= _OF_LAW & {*self.statement.quantities}:
            return None
        if (seen := self._observed if needed else None) is None and needed:
            return None
        if not self.is_trusted and any(map(self._is_vast, walk(node))):
            return None
        # A user's formula is worth showing even where the true value is out of reach.
        with suppress(TooLarge) if needed and not self.is_trusted else nullcontext():
            return evaluate(node, {**scope, **{n: seen[n] for n in needed if seen}})
        return None

    def _is_vast(self, node: Node) -> bool:
        """Whether this is a sum over more vectors than anyone would wait for."""
        if not isinstance(node, VectorSum):
            return False
        limits = (node.low, node.high, node.first, node.last)
        if not all(free_names(limit) <= self.scope.keys() for limit in limits):
            return False
        low, high, first, last = (exact(evaluate(limit, self.scope)) for limit in limits)
        return bool(max(1, int(high - low) + 1) ** min(int(last - first) + 1, 64) > _VECTORS)

    @cached_property
    def _observed(self) -> Observation | None:
        method = self.method or self.statement.methods[0]
        if method not in METHODS or "l" not in self.values or not (member := self.family):
            return None
        engine, budget = (
            ("formula", None) if self.is_trusted else ("auto", Budget(_SECONDS_FOR_TRUTH))
        )

        def counted(source: Family | ErrorMatrix, l: int, method: str) -> Law:
            law = select.law(
                source, l, method, engine if source is member else "auto", budget=budget
            )
            assert isinstance(law, Law)
            return law

        seen = Observation(member, member.objects, int(self.scope["l"]), method, counted)
        with nullcontext() if self.is_trusted else suppress(TooLarge):
            return seen if seen.law is not None else None
        return None
