"""One sample with a train size and a method, and the value there of every name in a step."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

from gmpy2 import mpq

from combexact.bounds.growth import local_family
from combexact.catalog.quantities import QUANTITIES
from combexact.engines import reference
from combexact.engines.select import law
from combexact.exact.counts import C
from combexact.model.generating import GeneratingSets, SetPair
from combexact.model.matrix import ErrorMatrix
from combexact.narration.notation import LISTED, OVER_SPLITS, RESULT
from combexact.verification.methods import CLAIM_METHODS
from combexact.verification.observation import Counting, Observation, by_reference
from combexact.wording.numbering import OBJECT

# A set of objects is a mask, as in `ErrorMatrix`.
Objects = int


def _mask(objects: Iterable[int]) -> Objects:
    """A range may begin before the first object, where a bracket beside it is 0."""
    return sum(1 << int(i) for i in set(objects) if i >= 0)


_SET_ALGEBRA: Mapping[str, Callable[..., Any]] = {
    "only": lambda i: _mask([i]),
    "objects": lambda first, last: _mask(range(first, last + 1)),
    "spaced": lambda first, second, last: _mask(
        range(first, last + second - first, second - first)
    ),
    "common": lambda one, other: one & other,
    "without": lambda one, other: one & ~other,
    "size": lambda part: part.bit_count(),
    "within": lambda part, whole: int(not part & ~whole),
    "member": lambda i, whole: int(bool(whole & _mask([i]))),
    LISTED: lambda *elements: _mask(elements),
    RESULT: lambda number: number,
}
# Names that get their values split by split, or threshold by threshold.
_BOUND_LATER = frozenset(("X", "Xbar", "eps", *OVER_SPLITS))


class Situation:
    """`subject` is a family, a matrix, an ordered sample or None. `sizes` include L and l.

    Every value comes from the definition, by a visit to each split.
    """

    counting: Counting = staticmethod(by_reference)

    def __init__(self, subject: Any, sizes: Mapping[str, int], method: str) -> None:
        self.subject, self.method = subject, method
        self.L, self.l = sizes["L"], sizes["l"]
        self.sizes = {**sizes, "k": self.L - self.l}
        self._observation = Observation(subject, self.L, self.l, method, self.counting)

    def scope(self, names: Iterable[str]) -> dict[str, Any]:
        return {name: self.value(name) for name in names if name not in _BOUND_LATER}

    def value(self, name: str) -> Any:
        if name in self.sizes:
            return self.sizes[name]
        if name in self._signs:
            return self._signs[name]
        found = self._observation[name]
        # A derivation counts objects from 1, and a claim from 0.
        if QUANTITIES[name].arguments[-1:] == OBJECT:
            return lambda *arguments: found(*arguments[:-1], arguments[-1] - 1)
        return found

    @property
    def matrix(self) -> ErrorMatrix:
        return self._observation.matrix

    @property
    def split_count(self) -> int:
        return int(C(self.L, self.l))

    @cached_property
    def splits(self) -> list[dict[str, Objects]]:
        """The values of X and Xbar on each split."""
        everything = (1 << self.L) - 1
        return [{"X": train, "Xbar": everything ^ train} for train in self._choices]

    @cached_property
    def _choices(self) -> dict[Objects, int]:
        pick = CLAIM_METHODS[self.method].pick
        splits = reference.splits(self.matrix, self.l)
        return {_mask(split.train): pick(split)[0] for split in splits}

    @cached_property
    def _signs(self) -> Mapping[str, Callable[..., Any]]:
        return {
            **_SET_ALGEBRA,
            "mu": lambda X: self._choices[X],
            "chosen": lambda a, X: int(self._choices[X] == a),
            "all_errors": lambda a: self.matrix.errors[a],
            "ties": self._ties,
            "errors": self._errors,
            "rate": lambda a, part: mpq(self._errors(a, part), part.bit_count()),
            "deviation": self._deviation,
            "local": lambda a: int(a in self._local_family),
            "distinct": lambda a: self._is_first(a, range(a)),
            "local_distinct": lambda a: (
                (a in self._local_family) * self._is_first(a, self._local_family)
            ),
            "error_set": lambda a: self.matrix.masks[a],
            "wedge_set": lambda i: _mask(self.subject.wedge(i - 1)),
            "generating_set": lambda a: _mask(self._only_term(a).generating),
            "destroying_set": lambda a: _mask(self._only_term(a).destroying),
            "term_generating_set": lambda a, v: _mask(self._term(a, v).generating),
            "term_destroying_set": lambda a, v: _mask(self._term(a, v).destroying),
        }

    def _is_first(self, a: int, among: Iterable[int]) -> int:
        masks = self.matrix.masks
        return int(not any(b < a and masks[b] == masks[a] for b in among))

    def _ties(self, X: Objects) -> int:
        train_errors = [self._errors(a, X) for a in range(self.matrix.algorithms)]
        return train_errors.count(min(train_errors))

    def _errors(self, a: int, part: Objects) -> int:
        return (self.matrix.masks[a] & part).bit_count()

    def _deviation(self, a: int, X: Objects) -> Any:
        return mpq(self._errors(a, ~X), self.L - self.l) - mpq(self._errors(a, X), self.l)

    def _only_term(self, a: int) -> SetPair:
        return self.single_sets.terms[a][0]

    def _term(self, a: int, v: int) -> SetPair:
        return self.general_sets.terms[a][v - 1]

    @cached_property
    def _local_family(self) -> frozenset[int]:
        return frozenset(self._choices.values())

    @property
    def single_sets(self) -> GeneratingSets:
        sets = self._observation.single_sets
        assert sets is not None, "the derivation must assume Conjecture 1"
        return sets

    @property
    def general_sets(self) -> GeneratingSets:
        return self._observation.general_sets


class LargeSituation(Situation):
    """One with too many splits to visit. An exact engine gives the quantities of its law."""

    counting = staticmethod(law)

    @cached_property
    def _local_family(self) -> frozenset[int]:
        return frozenset(local_family(self._observation.law))
