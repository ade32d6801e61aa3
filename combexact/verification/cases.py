"""The cases that a claim is tried on, for each number of objects."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from combexact.catalog.quantities import Universe
from combexact.errors import Undecided, Undefined
from combexact.formulas.evaluate import evaluate
from combexact.formulas.syntax import Node, free_names
from combexact.model.family import Family, FamilyDefinition
from combexact.verification import distributions, small_matrices, small_samples


@dataclass(frozen=True)
class Case:
    """`parameters` include L. `subject` is a family, a matrix, a sample or a distribution."""

    parameters: Mapping[str, int] = field(hash=False)
    subject: Any = None


def cases(
    family: FamilyDefinition | Universe, L: int, free: Sequence[str], given: Sequence[Node]
) -> Iterator[Case]:
    """Those with L objects. The `free` parameters run over 0..L, as far as `given` allows."""
    for values in _assignments({"L": L}, free, given):
        if isinstance(family, Universe):
            yield from (Case(values, subject) for subject in _subjects(family.name, values))
            continue
        scope = dict(values)
        for name, default in family.defaults.items():
            scope.setdefault(name, evaluate(default, scope))
        yield Case(values, Family(family, scope))


def describe(family: FamilyDefinition | Universe, max_size: int) -> str:
    """Which cases those are, up to this size, in words."""
    limit = f"L <= {max_size}"
    return {
        "any-matrix": small_matrices.describe(max_size),
        "any-order": small_samples.describe_orders(max_size),
        "any-points": f"seeded points with {limit}",
        "any-distribution": f"seeded distributions on 2 or 3 points, {limit}",
        "any-unimodal-chain": f"every pair of branches with {limit}",
        "numbers": f"every {limit}",
    }.get(family.name, f"every parameter with {limit}")


def _subjects(universe: str, values: Mapping[str, int]) -> Iterator[Any]:
    L = values["L"]
    match universe:
        case "any-matrix":
            return small_matrices.any_matrices(L)
        case "any-unimodal-chain":
            return small_matrices.unimodal_chains(L, values["m"], values["D"])
        case "any-order":
            return small_samples.ordered_samples(L)
        case "any-points":
            return small_samples.points_without_ties(L)
        case "any-distribution":
            return distributions.small_distributions(L)
    return iter([None])


def _assignments(
    values: dict[str, int], free: Sequence[str], given: Sequence[Node]
) -> Iterator[dict[str, int]]:
    ready = [hypothesis for hypothesis in given if free_names(hypothesis) <= values.keys()]
    # A hypothesis that has no value here is reported when the case is checked.
    with suppress(Undefined, Undecided):
        if not all(evaluate(hypothesis, values) for hypothesis in ready):
            return
    if not free:
        yield values
        return
    waiting = [hypothesis for hypothesis in given if hypothesis not in ready]
    for value in range(values["L"] + 1):
        yield from _assignments({**values, free[0]: value}, free[1:], waiting)
