"""The points of one part of a claim within a case: its subsets and the values of `each`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

from combexact.catalog.claims import Part
from combexact.errors import Undefined
from combexact.formulas.evaluate import evaluate
from combexact.sampling.ranges import Limits, Ranges, ValueOrder
from combexact.syntax.tree import free_names
from combexact.theory.outcomes import OUTCOME
from combexact.theory.statement import Statement
from combexact.theory.subsets import Objects, Subset
from combexact.verification.cases import Case
from combexact.verification.observation import Counting, Observation, by_reference
from combexact.verification.relation import Relation, Values
from combexact.verification.subsets import partitions_of, subsets_of
from combexact.verification.vacuity import vacuities


class Point(NamedTuple):
    """One case of one part. `values` are those of L, l, the parameters, `each`, subsets and eps."""

    part: Part
    case: Case
    values: Values
    method: str | None

    def observe(self, counting: Counting) -> Observation:
        L, l = self.values["L"], self.values.get("l", 0)
        return Observation(self.case.subject, L, l, self.method or "pessimistic", counting)

    @property
    def shown(self) -> Values:
        """Its values, with the train set for the number of an outcome."""
        values = {name: x for name, x in self.values.items() if name != "k" and name[0] != "#"}
        if OUTCOME in self.values:
            outcome = self.observe(by_reference).experiment.outcomes[self.values[OUTCOME]]
            values["X"] = Objects(outcome)
            values |= {"mu(X)": outcome.choice} if self.method == "randomized" else {}
        return values


def lookup(values: Values, seen: Observation) -> Callable[[str], Any]:
    """What gives the value of each name at a point."""
    return lambda name: values[name] if name in values else seen[name]


class Prepared:
    """A statement that is ready to be tried. It is tested once each of its `vacuities` is false."""

    def __init__(self, statement: Statement) -> None:
        self.relation = Relation(statement)
        found = vacuities(self.relation.tree, statement.quantities)
        self.vacuities = [(Relation(statement, condition), words) for condition, words in found]
        self.each = [name for name in statement.indices if name in statement.names]
        self._statement = statement
        self._given = [x for x in statement.given if free_names(x) & {*self.each}]
        needed = frozenset(["L"]).union(*map(free_names, self._given))
        defined = (x.name for x in statement.subsets if x.condition)
        self._needed = sorted(needed.union(self.each) - {"eps", *defined})
        self._every = lru_cache(maxsize=2**10)(self._every_index)

    def values(
        self, known: Values, seen: Observation, limits: Limits, order: ValueOrder | None = None
    ) -> Iterable[Values]:
        """`known` with each choice of subsets and indices, or with those that `order` gives."""
        if self._statement.others:
            known = {**known, **{x.symbol: x for x in self._statement.others}}
        if not (self.each or self._statement.subsets):
            return (known,)
        if not self._statement.subsets:
            return ({**known, **x} for x in self._indices(known, seen, limits, order))
        return (
            self._with_defined({**chosen, **indices}, seen)
            for chosen in self._with_subsets(known, seen)
            for indices in self._indices(chosen, seen, limits, order)
        )

    def _with_subsets(self, known: Values, seen: Observation) -> Iterator[Values]:
        ranging = [subset for subset in self._statement.subsets if not subset.condition]
        choices = (
            (partitions_of if subset.is_partition else subsets_of)(seen["algorithms"])
            for subset in ranging
        )
        for chosen in product(*choices):
            yield {**known, **{x.name: value for x, value in zip(ranging, chosen, strict=True)}}

    def _with_defined(self, values: Values, seen: Observation) -> Values:
        for name, condition, _ in self._statement.subsets:
            if condition:
                scope = {x: lookup(values, seen)(x) for x in free_names(condition) - {"a"}}
                everybody = range(seen["algorithms"])
                members = (a for a in everybody if evaluate(condition, {**scope, "a": a}))
                values = {**values, name: Subset(members)}
        return values

    def _indices(
        self, known: Values, seen: Observation, limits: Limits, order: ValueOrder | None
    ) -> Iterable[Values]:
        scope = {}
        for name in self._needed:
            if name in known:
                scope[name] = known[name]
            elif name not in self.each:
                # A hypothesis that has no value here is reported when the point is checked.
                with suppress(Undefined):
                    scope[name] = seen[name]
        if order:
            return self._ranges(scope).some(scope, scope["L"], order)
        found, met = self._every(tuple(scope.items()))
        limits.add(met)
        return found

    def _every_index(
        self, scope: tuple[tuple[str, Any], ...]
    ) -> tuple[list[dict[str, int]], Limits]:
        return list(self._ranges(dict(scope)).every(dict(scope), met := Limits())), met

    def _ranges(self, scope: Values) -> Ranges:
        names, eps = [x for x in self.each if x not in scope], self._statement.eps
        signed = [x for x in self.each if not self._statement.is_natural(x)]
        return Ranges(names, self._given, {"eps": (eps.low, eps.high)}, signed)


# A worker gets a new copy of the statement with each batch, and prepares only the first.
_prepared = lru_cache(maxsize=2**8)(Prepared)


def prepared(part: Part) -> Prepared:
    return _prepared(part.statement.evaluable)
