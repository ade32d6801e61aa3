"""One case with a train size and a method: what its quantities are measured from."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

from combexact.catalog.quantities import QUANTITIES
from combexact.catalog.universes.distributions import Holdout, holdouts
from combexact.catalog.universes.samples import Points
from combexact.engines import conjectures, reference
from combexact.engines.generating import check_deterministic, generating_sets
from combexact.errors import NotApplicable, TooLarge, Undefined
from combexact.exact.counts import C
from combexact.exact.rational import Exact, exact
from combexact.model.family import Family, as_matrix
from combexact.model.generating import GeneratingSets
from combexact.model.graph import SplittingGraph, splitting_graph
from combexact.model.law import CountedLaw, Law
from combexact.model.matrix import ErrorMatrix
from combexact.model.order import members
from combexact.model.ordered import OrderedSample
from combexact.model.sample import Sample
from combexact.theory.experiment import Experiment, Order
from combexact.theory.methods import CLAIM_METHODS, METHODS
from combexact.theory.others import Member
from combexact.theory.outcomes import HIDDEN
from combexact.theory.subsets import Subset
from combexact.verification import bit_slicing

# Gives the law of a family or a matrix, for a train size and a method.
Counting = Callable[[Family | ErrorMatrix, int, str], Law]

_QUICK_VISITS, _MOST_VISITS = 4_000_000, 300_000_000
# With more objects, a compiled kernel is quicker.
_MOST_SLICED = 16
# These depend only on how many splits give each number of errors and of train errors.
_OF_OUTCOMES = ("Q", "Q_strict", "R", "R_strict", "CCV", "mean_deviation", "sigma")


def visiting(matrix: ErrorMatrix, l: int) -> int:
    """The work of a visit to every split."""
    return int(C(matrix.objects, l)) * (3 + l // 24 + matrix.algorithms * (24 + l) // 64)


def by_reference(source: Family | ErrorMatrix, l: int, method: str) -> Law:
    return _law(as_matrix(source), l, method, True)


def by_enumeration(source: Family | ErrorMatrix, l: int, method: str) -> Law:
    return _law(as_matrix(source), l, method, False)


def by_engines(source: Family | ErrorMatrix, l: int, method: str) -> Law:
    """From the matrix at any size: by the definition if that is quick, or by a compiled engine."""
    matrix = as_matrix(source)
    if visiting(matrix, l) <= _QUICK_VISITS:
        return by_reference(matrix, l, method)
    if method not in METHODS:
        raise TooLarge(f"the {method} method is counted split by split, and there are too many")
    from combexact.engines import select

    for engine in ("chain", "blocks"):
        with suppress(NotApplicable, TooLarge):
            return select.law(matrix, l, method, engine)
    try:
        return select.law(matrix, l, method, "enumerate")
    except TooLarge:
        # Shared ties among thousands of algorithms take that engine too much memory.
        if visiting(matrix, l) > _MOST_VISITS:
            raise
    return by_reference(matrix, l, method)


# The parts of small matrices recur.
@lru_cache(maxsize=2**10)
def _law(matrix: ErrorMatrix, l: int, method: str, is_reference: bool) -> Law:
    if not is_reference and matrix.objects <= _MOST_SLICED:
        counts = bit_slicing.count(matrix, l, method)
    elif is_reference or method not in METHODS:
        counts = reference.count(matrix, l, CLAIM_METHODS[method])
    else:
        from combexact.engines import select

        counts = select.enumerated_counts(matrix, l, method)
    return CountedLaw(matrix, l, method, "enumeration", counts)


@lru_cache(maxsize=2**6)
def _other_family(member: Member) -> Family:
    if (family := Family(member.family.definition, member.sizes())).algorithms < 1:
        raise Undefined(f"{member.family.name} has no algorithm")
    return family


_all_rules = lru_cache(maxsize=2**6)(OrderedSample.error_matrix)
_graph = lru_cache(maxsize=16)(splitting_graph)


@lru_cache(maxsize=2**13)
def _shared_values(L: int, l: int, outcomes: object) -> dict[str, Any]:
    return {}


class Observation(dict[str, Any]):
    """The quantities by name, each measured when it is first asked for.

    `subject` is a family, a matrix, an ordered sample, some points or a distribution.
    """

    def __init__(self, subject: Any, L: int, l: int, method: str, counting: Counting) -> None:
        self.subject, self.L, self.l, self.method, self.counting = subject, L, l, method, counting
        self._parts: dict[Subset | Member, Observation] = {}
        self._siblings: dict[tuple[int, str], Observation] = {}

    def __bool__(self) -> bool:
        """Also before anything is measured."""
        return True

    def __missing__(self, name: str) -> Any:
        if name in HIDDEN:
            value = self.experiment[name]
        elif self.l and not QUANTITIES[name].depends_on_split:
            value = self.at(0)[name]
        else:
            value = self._measured(name)
        self[name] = value
        return value

    def _measured(self, name: str) -> Any:
        known = {}
        if name in _OF_OUTCOMES and isinstance(law := self.law, CountedLaw):
            known = _shared_values(self.L, self.l, frozenset(law.outcomes().items()))
        if name not in known:
            known[name] = QUANTITIES[name].value(self)
        return known[name]

    def at(self, l: int, method: str | None = None) -> "Observation":
        """The same case with this train size and method."""
        if (key := (l, method or "pessimistic")) not in self._siblings:
            self._siblings[key] = other = self._like(*key)
            other._siblings = self._siblings
        return self._siblings[key]

    def forget(self) -> None:
        """Let go of the case now. Its cycles would otherwise wait for the garbage collector."""
        for other in self._siblings.values():
            other.clear()
        self._siblings.clear()

    def _like(self, l: int, method: str) -> "Observation":
        return Observation(self.subject, self.L, l, method, self.counting)

    def under(self, method: str) -> "Observation":
        return self.at(self.l, method)

    def among(self, subset: Subset | Member) -> "Observation":
        if subset not in self._parts:
            part = _other_family(subset) if isinstance(subset, Member) else self._columns(subset)
            self._parts[subset] = Observation(part, self.L, self.l, self.method, self.counting)
        return self._parts[subset]

    def _columns(self, subset: Subset) -> ErrorMatrix:
        if not 0 <= min(subset) <= max(subset) < self.matrix.algorithms:
            last = self.matrix.algorithms - 1
            raise Undefined(f"the algorithms are 0 to {last} here, and {subset} has others")
        return self.matrix.columns(sorted(subset))

    @property
    def in_order(self) -> bool:
        """Whether the method's choice depends on the order of the objects."""
        return self.method == "arbitrary"

    @property
    def has_matrix(self) -> bool:
        return isinstance(self.subject, Family | ErrorMatrix | OrderedSample)

    @property
    def algorithms(self) -> int:
        """A family knows this without its matrix."""
        return (self.subject if isinstance(self.subject, Family) else self.matrix).algorithms

    @cached_property
    def matrix(self) -> ErrorMatrix:
        is_order = isinstance(self.subject, OrderedSample)
        return _all_rules(self.subject) if is_order else as_matrix(self.subject)

    @cached_property
    def law(self) -> Law:
        if isinstance(self.subject, Points):
            return self.subject.nearest_neighbor_law(self.l)
        source = self.subject if isinstance(self.subject, Family) else self.matrix
        return self.counting(source, self.l, self.method)

    @cached_property
    def experiment(self) -> Experiment:
        order = None
        if isinstance(sample := self.subject, OrderedSample):
            pairs = ((i, j) for i, above in enumerate(sample.order.above) for j in members(above))
            order = Order(frozenset(pairs), Subset(i for i, y in enumerate(sample.labels) if y))
        columns = tuple(map(Subset, self.matrix.error_sets))
        return Experiment(columns, self.L, self.l, self.method, order)

    @cached_property
    def graph(self) -> SplittingGraph:
        return _graph(self.matrix)

    @cached_property
    def profile(self) -> Sequence[Exact]:
        from combexact.bounds.neighbors import compactness_profile

        sample = Sample(list(self.subject.coordinates), self.subject.labels)
        return [*map(exact, compactness_profile(sample))]

    @cached_property
    def single_sets(self) -> GeneratingSets | None:
        check_deterministic(self.method)
        return conjectures.single_sets(self.matrix, self.l, CLAIM_METHODS[self.method])

    @cached_property
    def general_sets(self) -> GeneratingSets:
        return generating_sets(self.matrix, self.l, self.method)

    @cached_property
    def sets_add_up(self) -> bool:
        return bool(conjectures.check_sets(self.matrix, self.l, self.general_sets, self.method))

    @cached_property
    def sample_laws(self) -> Sequence[tuple[Law, Exact]]:
        samples = self.subject.samples(self.L, self.in_order)
        return [(self.counting(ErrorMatrix(rows), self.l, self.method), w) for rows, w in samples]

    @cached_property
    def holdouts(self) -> Sequence[Holdout]:
        return list(holdouts(self.subject, self.L, self.l, CLAIM_METHODS[self.method]))
