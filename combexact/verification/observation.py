"""The values of a claim's quantities in one case. They come from enumeration, never a formula."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from combexact.catalog.quantities import OF_LAW, SET_SIZES, UNDER_METHOD
from combexact.engines import conjectures, reference
from combexact.engines.generating import check_deterministic, generating_sets
from combexact.engines.select import enumerated_counts
from combexact.errors import Undefined
from combexact.exact.rational import Exact, exact
from combexact.exact.real import Value
from combexact.formulas.evaluate import whole
from combexact.model.family import Family
from combexact.model.generating import GeneratingSets, SetPair
from combexact.model.law import CountedLaw, Law
from combexact.model.matrix import ErrorMatrix
from combexact.model.methods import METHODS
from combexact.model.ordered import OrderedSample
from combexact.model.tail import Tail
from combexact.verification import distributions
from combexact.verification.methods import CLAIM_METHODS
from combexact.verification.small_samples import Points
from combexact.verification.structure import OF_MATRIX, OF_ORDER


@dataclass(frozen=True)
class Beyond:
    """A probability as a function of the threshold."""

    tail: Tail
    strict: bool

    def __call__(self, threshold: Value) -> Exact:
        return self.tail.more_than(threshold) if self.strict else self.tail.at_least(threshold)


@dataclass(frozen=True)
class Entries:
    """A function of whole numbers, the first of which is `start`. Entries may be `Entries`."""

    name: str
    start: int
    entries: tuple[Any, ...]

    def __call__(self, first: Value, *rest: Value) -> Exact:
        index = whole(first, f"the argument of {self.name}")
        last = self.start + len(self.entries) - 1
        if not self.start <= index <= last:
            raise Undefined(f"{self.name} takes {self.start} to {last} here, not {index}")
        entry = self.entries[index - self.start]
        return entry(*rest) if rest else entry


# Large enough for the cases of one round, which several claims share.
@lru_cache(maxsize=2**12)
def _law(matrix: ErrorMatrix, l: int, method: str, by_reference: bool) -> Law:
    if by_reference or method not in METHODS:
        counts = reference.count(matrix, l, CLAIM_METHODS[method])
    else:
        counts = enumerated_counts(matrix, l, method)
    return CountedLaw(matrix, l, method, "enumeration", counts)


_all_rules = lru_cache(maxsize=2**6)(OrderedSample.error_matrix)


class Observation:
    """One subject, train size and method. Values are hashable, so equal cases are decided once."""

    def __init__(self, subject: Any, L: int, l: int, method: str, by_reference: bool) -> None:
        self.subject, self.L, self.l, self.method = subject, L, l, method
        self.by_reference = by_reference
        self._known: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._known:
            self._known[name] = self._measure(name)
        return self._known[name]

    @cached_property
    def matrix(self) -> ErrorMatrix | None:
        if isinstance(self.subject, Family):
            return self.subject.matrix()
        if isinstance(self.subject, OrderedSample):
            return _all_rules(self.subject)
        return self.subject if isinstance(self.subject, ErrorMatrix) else None

    def _measure(self, name: str) -> Any:
        if isinstance(self.subject, distributions.Distribution):
            value = self._of_distribution[name]
            return Beyond(value, strict=True) if isinstance(value, Tail) else value
        if isinstance(self.subject, Points):
            return _of_points(name, self.subject, self.l)
        assert self.matrix is not None
        if name in OF_LAW or name in UNDER_METHOD:
            quantity, method = UNDER_METHOD.get(name, (name, self.method))
            return _of_law(quantity, _law(self.matrix, self.l, method, self.by_reference))
        if name in OF_MATRIX:
            return _numbered(name, OF_MATRIX[name](self.matrix))
        if name in OF_ORDER:
            return _numbered(name, OF_ORDER[name](self.subject))
        return self._of_sets(name, self.matrix)

    @cached_property
    def _of_distribution(self) -> Mapping[str, Exact | Tail]:
        def law(matrix: ErrorMatrix) -> Law:
            return _law(matrix, self.l, self.method, self.by_reference)

        return distributions.measure(self.subject, self.L, self.l, CLAIM_METHODS[self.method], law)

    @cached_property
    def _single_sets(self) -> GeneratingSets | None:
        assert self.matrix is not None
        check_deterministic(self.method)
        return conjectures.single_sets(self.matrix, self.l, CLAIM_METHODS[self.method])

    @cached_property
    def _general_sets(self) -> GeneratingSets:
        return generating_sets(self.matrix, self.l, self.method)

    def _of_sets(self, name: str, matrix: ErrorMatrix) -> Any:
        if name == "conjecture1":
            return int(self._single_sets is not None)
        if name in SET_SIZES:
            if self._single_sets is None:
                raise Undefined(f"{name} needs Conjecture 1; add the hypothesis conjecture1 == 1")
            pairs = zip(self._single_sets.terms, matrix.error_sets, strict=True)
            return _numbered(name, [_of_term(name, term, errors) for (term,), errors in pairs])
        sets = self._general_sets
        if name == "conjecture2":
            return int(conjectures.check_sets(matrix, self.l, sets, self.method).conjecture2)
        if name == "terms":
            return _numbered(name, list(map(len, sets.terms)))
        rows = (
            Entries(name, 1, tuple(_of_term(name.removeprefix("term_"), t, errors) for t in terms))
            for terms, errors in zip(sets.terms, matrix.error_sets, strict=True)
        )
        return Entries(name, 0, tuple(rows))


def _numbered(name: str, value: Any) -> Any:
    if isinstance(value, list | tuple):
        return Entries(name, 0, tuple(_numbered(name, entry) for entry in value))
    return int(value) if isinstance(value, int) else exact(value)


def _of_law(name: str, law: Law) -> Any:
    if name[0] in "QR":
        return Beyond(law.deviations if name[0] == "Q" else law.test_error_rates, "strict" in name)
    if name == "Delta_local":
        assert isinstance(law, CountedLaw)
        return len({law.matrix.masks[a] for a, _ in law.counts})
    questions: Mapping[str, Callable[[], Any]] = {
        "CCV": law.ccv,
        "mean_deviation": law.mean_deviation,
        "sigma": law.incorrectness,
        "P": lambda: list(law.choice()),
    }
    return _numbered(name, questions[name]())


def _of_term(name: str, term: SetPair, errors: frozenset[int]) -> int:
    if name == "coefficient":
        return int(term.coefficient)
    objects = term.generating if name.startswith("generating") else term.destroying
    return len(objects & errors if name.endswith("errors") else objects)


@lru_cache(maxsize=64)
def _of_points(name: str, points: Points, l: int) -> Any:
    from combexact.bounds.neighbors import compactness_profile, nearest_neighbor_rule
    from combexact.engines.select import law
    from combexact.model.sample import Sample

    sample = Sample(list(points.coordinates), points.labels)
    if name == "K":
        return Entries(name, 1, tuple(map(exact, compactness_profile(sample))))
    return _of_law(name, law(sample, l, learner=nearest_neighbor_rule))
