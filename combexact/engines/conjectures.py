"""Checking Conjectures 1 and 2 of the 2009 paper on every split."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from combexact import limits, progress
from combexact.engines import reference
from combexact.engines.generating import check_deterministic
from combexact.exact.counts import C
from combexact.exact.rational import exact, short
from combexact.model.family import as_matrix
from combexact.model.generating import GeneratingSets, SetPair, read_terms, set_text
from combexact.model.law import train_size
from combexact.model.matrix import ErrorMatrix
from combexact.theory.methods import Method, method_named


@dataclass(frozen=True, repr=False)
class SetsCheck:
    """Whether some sets satisfy Conjecture 2, and with one term each Conjecture 1 too.

    If they do, `sets` computes P and Q from them. If not, `reason` says why, and `split` is the
    train set that shows it for `algorithm`.
    """

    conjecture1: bool
    conjecture2: bool
    reason: str = ""
    algorithm: int | None = None
    split: tuple[int, ...] | None = None
    sets: GeneratingSets | None = None

    def __bool__(self) -> bool:
        return self.conjecture2

    def __repr__(self) -> str:
        if not self.conjecture2:
            return f"<Neither conjecture holds: {self.reason}>"
        if self.conjecture1:
            return "<Conjectures 1 and 2 hold on every split>"
        return f"<Conjecture 2 holds on every split, but not Conjecture 1: {self.reason}>"


def check_sets(source: Any, train: int, sets: Any, method: str = "pessimistic") -> SetsCheck:
    """Test the sets: for each algorithm a pair (generating, destroying), or a list of terms.

    >>> check_sets([[0, 1], [0, 0], [1, 1]], 1, [({0}, set()), (set(), {1})])
    <Neither conjecture holds: the train set {0} does not choose a1, but its terms add up to 1>
    """
    matrix = as_matrix(source)
    l = train_size(train, matrix.objects)
    check_deterministic(method)
    terms = read_terms(matrix, sets.terms if isinstance(sets, GeneratingSets) else sets)
    for a, name in enumerate(matrix.names):
        for term in terms[a]:
            if both := term.generating & term.destroying:
                reason = f"the objects {set_text(both)} both generate and destroy {name}"
                return SetsCheck(False, False, reason, a)
    weighted = [[(term, exact(term.coefficient)) for term in own] for own in terms]
    for train_set, chosen in _choices(matrix, l, method_named(method)):
        for a, name in enumerate(matrix.names):
            total = sum([c for term, c in weighted[a] if term.applies(train_set)])
            if total != (a == chosen):
                verb = "chooses" if a == chosen else "does not choose"
                found = f"the train set {set_text(train_set)} {verb} {name}"
                reason = f"{found}, but its terms add up to {total}"
                return SetsCheck(False, False, reason, a, tuple(sorted(train_set)))
    checked = GeneratingSets(matrix, l, method, terms)
    for a, name in enumerate(matrix.names):
        # An algorithm without a term is never chosen, as one with l + 1 generating objects.
        if len(terms[a]) > 1:
            return SetsCheck(False, True, f"{name} has {len(terms[a])} terms", a, sets=checked)
    return SetsCheck(True, True, sets=checked)


def single_sets(matrix: ErrorMatrix, l: int, method: Method) -> GeneratingSets | None:
    """Sets that satisfy Conjecture 1, if any do: the objects that the choosing splits agree on."""
    everything = frozenset(range(matrix.objects))
    chosen: list[list[frozenset[int]]] = [[] for _ in matrix.masks]
    for train_set, a in _choices(matrix, l, method):
        chosen[a].append(train_set)
    terms = []
    for train_sets in chosen:
        # No train set can hold l + 1 objects.
        generating = everything.intersection(*train_sets) if train_sets else frozenset(range(l + 1))
        destroying = everything.difference(*train_sets) if train_sets else frozenset()
        if len(train_sets) != C(len(everything - generating - destroying), l - len(generating)):
            return None
        terms.append((SetPair(generating, destroying),))
    return GeneratingSets(matrix, l, method.name, tuple(terms))


def _choices(matrix: ErrorMatrix, l: int, method: Method) -> Iterator[tuple[frozenset[int], int]]:
    total = C(matrix.objects, l)
    limits.check(f"checking all {short(total)}", total, limits.CHECKED_SPLITS, "splits")
    for split in progress.track(reference.splits(matrix, l), "checking splits", int(total)):
        yield split.train, method.pick(split)[0]
