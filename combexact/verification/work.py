"""Work that is counted and never timed, so that the same probes run on every machine.

One unit is very roughly a third of a microsecond. Remembered results are charged like new ones.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

from combexact import budget
from combexact.catalog.quantities import QUANTITIES
from combexact.catalog.universes.samples import Points
from combexact.errors import CombexactError
from combexact.exact.counts import C
from combexact.formulas.evaluate import evaluate
from combexact.model.family import Family, as_matrix
from combexact.model.law import CountedLaw, Law
from combexact.model.matrix import ErrorMatrix
from combexact.model.ordered import OrderedSample
from combexact.syntax import tree as syntax
from combexact.syntax.tree import Node
from combexact.syntax.values import Scope, whole
from combexact.theory.experiment import Experiment
from combexact.theory.family import VectorAlgorithms
from combexact.theory.methods import METHODS
from combexact.theory.signatures import DEFINED
from combexact.verification import bit_slicing, merging
from combexact.verification.observation import Observation, visiting

_MOST_RULES, _OUTCOME_WORK, _SET_WORK = 5_000, 4, 8
_HEAVY = ("C", "H", "h", "exp", "log", "sqrt")
_OF_SETS = {x.name for x in DEFINED.values() if x.gives or {*x.arguments} & {"S", "X", "E"}}


class Spent(Exception):
    """The work would go past what is left."""


class Meter(budget.Meter):
    """One that also knows what it costs to count a law."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        # Whether something was left undone for lack of work.
        self.fell_short = False
        self._built: object = None

    def refusal(self) -> Spent:
        self.fell_short = True
        return Spent()

    @property
    def left(self) -> int:
        return self.limit - self.spent

    def law(self, source: Family | ErrorMatrix, l: int, method: str) -> Law:
        """A law from the matrix alone, whatever closed form its family has."""
        self.pay_for_matrix(source)
        matrix, counts = as_matrix(source), None
        visits = bit_slicing.work(matrix, l) + visiting(matrix, l) * (method == "arbitrary") // 4
        if method in METHODS:
            # Merging gives way to a visit to every split, where that is affordable and quicker.
            trial = Meter(self.left if visits > self.left else min(visits // 2, self.left - visits))
            with suppress(Spent):
                counts = merging.count(matrix, l, method, trial.spend)
            self.spend(trial.spent)
        if not counts:
            self.spend(visits)
            counts = bit_slicing.count(matrix, l, method)
        self.spend(30 + 5 * len(counts))
        return CountedLaw(matrix, l, method, "merging", counts)

    def pay_for_listing(self, subject: object) -> None:
        """For finding how many algorithms a family has."""
        if isinstance(subject, Family) and isinstance(
            subject.definition.algorithms, VectorAlgorithms
        ):
            self.spend(100 + sum(subject.parameters.values()) ** 2 // 200)
        if isinstance(subject, Family) and (where := subject.definition.where):
            candidates = replace(subject, definition=replace(subject.definition, where=None))
            self.spend(_cells_work(where, subject, candidates.algorithms, 1))

    def pay_for_matrix(self, subject: object) -> None:
        if subject is self._built:
            return
        if isinstance(subject, OrderedSample):
            most = self.left // (20 + subject.objects)
            rules = sum(1 for _ in islice(subject.order.up_sets(), min(most, _MOST_RULES)))
            self.spend(rules * (10 + subject.objects // 4))
            self.spend(40 * subject.objects if rules < min(most, _MOST_RULES) else self.left + 1)
        elif isinstance(subject, Family):
            error = subject.definition.error
            self.spend(_cells_work(error, subject, subject.algorithms, subject.objects))
        else:
            return
        self._built = subject


def _cells_work(condition: Node, family: Family, algorithms: int, objects: int) -> int:
    """Of a condition on each algorithm and object. Plain arithmetic goes many cells at once."""
    work = algorithms * objects * (1 + formula_work(condition, {**family.parameters, "i": 0}) // 4)
    is_plain = not any(
        isinstance(x, syntax.Call) and x.name in _HEAVY for x in syntax.walk(condition)
    )
    return 6 * algorithms + (min(work, 5_000 + work // 20) if is_plain else work)


class MeteredObservation(Observation):
    """One that pays for each quantity before it measures it."""

    def __init__(self, subject: Any, L: int, l: int, method: str, meter: Meter) -> None:
        super().__init__(subject, L, l, method, meter.law)
        self._meter = meter

    @cached_property
    def matrix(self) -> ErrorMatrix:
        self._meter.pay_for_matrix(self.subject)
        return super().matrix

    @cached_property
    def experiment(self) -> Experiment:
        self._meter.spend(_OUTCOME_WORK * visiting(self.matrix, self.l) * (self.l > 0))
        return super().experiment

    def _like(self, l: int, method: str) -> Observation:
        return MeteredObservation(self.subject, self.L, l, method, self._meter)

    def _measured(self, name: str) -> Any:
        self._meter.spend(self._work(name))
        return super()._measured(name)

    def _work(self, name: str) -> int:
        quantity, L, l = QUANTITIES[name], self.L, self.l
        if isinstance(self.subject, Points):
            return 5 * L * L + (12 * int(C(L, l)) * (l + 2) * (L - l + 2) if l else 0)
        if quantity.kind == "distribution":
            count: Callable[[int, bool], int] = self.subject.sample_count
            return 10 * (
                L * count(L, self.in_order) // 4 + 2 * count(l, False) * count(L - l, False)
            )
        if quantity.kind == "sets":
            return self._sets_work
        if name == "algorithms" or quantity.kind == "named method":
            return 10
        if quantity.kind == "order":
            return 60 * L
        return quantity.work(self.matrix) if quantity.work else 20 + 5 * self.matrix.algorithms

    @cached_property
    def _sets_work(self) -> int:
        return (visiting(self.matrix, self.l) + 10 * self.matrix.algorithms**2) // 2


def formula_work(node: Node, scope: Scope) -> int:
    """The work of one evaluation, with each sum's terms taken to be like its middle one."""
    L: int = scope["L"]
    if (work := _fixed_work(node, L)) is not None:
        return work
    if isinstance(node, syntax.Fold):
        low, high = _limits(node.low, node.high, scope)
        term = formula_work(node.term, {**scope, node.index: (low + high) // 2})
        return 8 + max(0, high - low + 1) * term
    if isinstance(node, syntax.VectorSum):
        first, last = _limits(node.first, node.last, scope)
        low, high = _limits(node.low, node.high, {**scope, node.index: first})
        term = formula_work(node.term, {**scope, node.vector: lambda _: (low + high + 1) // 2})
        vectors: int = max(1, high - low + 1) ** min(max(0, last - first + 1), 64)
        return 10 + vectors * (term + 3)
    return _own_work(node, L) + sum(formula_work(part, scope) for part in syntax.children(node))


@lru_cache(maxsize=2**14)
def _fixed_work(node: Node, L: int) -> int | None:
    """That of a formula without a sum, which needs no other value."""
    parts = [_fixed_work(part, L) for part in syntax.children(node)]
    if None in parts or isinstance(node, syntax.Fold | syntax.VectorSum):
        return None
    return _own_work(node, L) + sum(filter(None, parts))


def _own_work(node: Node, L: int) -> int:
    parts = syntax.children(node)
    name = node.name if isinstance(node, syntax.Call) else ""
    own = {"H": 4 + L // 4, "h": 4 + L // 16, "C": 1 + L // 64}.get(name, 1 if parts else 0)
    if name in _OF_SETS:
        own = _SET_WORK
    if name in ("exp", "log", "sqrt") or (
        isinstance(node, syntax.Pow) and "eps" in syntax.free_names(node)
    ):
        own = 150
    return own


def _limits(low: Node, high: Node, scope: Scope) -> tuple[int, int]:
    with suppress(CombexactError, KeyError):
        return whole(evaluate(low, scope), "a limit"), whole(evaluate(high, scope), "a limit")
    return 0, scope["L"]
