"""What the declaration of a quantity holds, and the values that it gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

from combexact.catalog.universes.distributions import Holdout
from combexact.errors import Undefined
from combexact.exact.rational import Exact, exact
from combexact.exact.real import Value
from combexact.formulas.evaluator.small import Entries
from combexact.formulas.evaluator.steps import Ramp
from combexact.model.generating import GeneratingSets
from combexact.model.graph import SplittingGraph
from combexact.model.law import Law
from combexact.model.matrix import ErrorMatrix
from combexact.model.tail import Tail
from combexact.syntax.tree import Call, Name, Node
from combexact.theory.experiment import Experiment
from combexact.theory.others import Member
from combexact.theory.signatures import Signature
from combexact.theory.subsets import Subset, as_subset


class Observed(Protocol):
    """One case with a train size and a method, as far as a quantity may look at it."""

    subject: Any
    l: int
    method: str
    counting: Any

    @property
    def algorithms(self) -> int: ...
    @property
    def matrix(self) -> ErrorMatrix: ...
    @property
    def law(self) -> Law: ...
    @property
    def experiment(self) -> Experiment: ...
    @property
    def graph(self) -> SplittingGraph: ...
    @property
    def profile(self) -> Sequence[Exact]: ...
    @property
    def single_sets(self) -> GeneratingSets | None: ...
    @property
    def general_sets(self) -> GeneratingSets: ...
    @property
    def sets_add_up(self) -> bool: ...
    @property
    def sample_laws(self) -> Sequence[tuple[Law, Exact]]: ...
    @property
    def holdouts(self) -> Sequence[Holdout]: ...
    def __getitem__(self, name: str) -> Any: ...
    def under(self, method: str) -> "Observed": ...
    def among(self, subset: Subset | Member) -> "Observed": ...


@dataclass(frozen=True)
class Quantity(Signature):
    """`measure` gives a number, a function, or a list for each argument.

    In `meaning`, backticks hold formulas. `as_condition` has the words for `name == 1`.
    """

    measure: Callable[[Observed], object]
    meaning: str = ""
    as_condition: str = ""
    is_probability: bool = False
    # The work of measuring it, where that grows faster than the number of algorithms.
    work: Callable[[ErrorMatrix], int] | None = None

    @property
    def written(self) -> Node:
        """The head as a claim would have it, with no threshold."""
        arguments = tuple(Name(name) for name in self.arguments if name != "eps")
        return Call(self.name, arguments) if arguments else Name(self.name)

    def value(self, observed: Observed) -> Any:
        """What a formula's scope holds for the name. Equal values decide a relation once."""
        return self._tabled(self.measure(observed), self.arguments)

    def _tabled(self, value: Any, arguments: tuple[str, ...]) -> Any:
        if callable(value) or isinstance(value, Subset):
            return value
        if arguments:
            entries = tuple(self._tabled(entry, arguments[1:]) for entry in value)
            return Entries(self.name, int(arguments[0] in "jv"), entries)
        return int(value) if isinstance(value, int) else exact(value)


@dataclass(frozen=True)
class Beyond:
    """A probability as a function of the threshold."""

    tail: Tail
    strict: bool

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.tail, self.strict))

    def __call__(self, threshold: Value | Ramp) -> Any:
        if isinstance(threshold, Ramp):
            return threshold.through(self.tail.values, self.tail.above, inclusive=self.strict)
        return self.tail.more_than(threshold) if self.strict else self.tail.at_least(threshold)


@dataclass(frozen=True)
class OfPart:
    """A quantity of the law when the method may choose only from a subset or another family."""

    name: str
    # What the value depends on.
    key: object
    measure: Callable[[Subset | Member], Any] = field(compare=False)

    def __call__(self, part: Subset | Member | Value, *threshold: Value) -> Any:
        if not (subset := part if isinstance(part, Member) else as_subset(part)):
            raise Undefined(f"{self.name} needs at least one algorithm, and its subset is empty")
        return self.measure(subset)(*threshold) if threshold else self.measure(subset)
