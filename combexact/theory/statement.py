"""A statement: one relation of a claim, with every range and default written out.

The enumeration, the search, the kernel and the printers all take their ranges from it.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import ClassVar, NamedTuple

from combexact.errors import InputError
from combexact.exact.rational import Exact, exact
from combexact.syntax.building import ZERO, number
from combexact.syntax.tree import Compare, Name, Node, free_names
from combexact.theory.family import FamilyDefinition
from combexact.theory.fields import within
from combexact.theory.others import OtherFamily
from combexact.theory.outcomes import HIDDEN, OUTCOME, OUTCOMES, SPELLED_OUT, over_outcomes


@dataclass(frozen=True)
class Thresholds:
    """An interval of values of eps."""

    low: Exact
    high: Exact
    with_low: bool
    with_high: bool

    @property
    def condition(self) -> Compare:
        signs = tuple("<=" if closed else "<" for closed in (self.with_low, self.with_high))
        return Compare((number(self.low), Name("eps"), number(self.high)), signs)

    def __str__(self) -> str:
        return f"{'(['[self.with_low]}{self.low}, {self.high}{')]'[self.with_high]}"


_INTERVAL = re.compile(r"\s*([(\[])([^,]+),([^,]+)([)\]])\s*")


def read_thresholds(text: object) -> Thresholds:
    match = _INTERVAL.fullmatch(text) if isinstance(text, str) else None
    if not match:
        raise InputError('eps must be an interval in quotes, such as "(0, 1)" or "[0, 1/2]"')
    with within("eps"):
        interval = Thresholds(exact(match[2]), exact(match[3]), match[1] == "[", match[4] == "]")
    closed = interval.with_low and interval.with_high
    if interval.low > interval.high or (interval.low == interval.high and not closed):
        raise InputError(f"eps: the interval {interval} is empty")
    return interval


@dataclass(frozen=True)
class Domain:
    """What a claim ranges over in place of one family: any matrix, say, or numbers alone."""

    name: str
    parameters: tuple[str, ...] = field(default=(), compare=False, kw_only=True)
    least_size: int = field(default=2, compare=False, kw_only=True)
    # Whether a claim's method does the choosing.
    has_methods: bool = field(default=True, compare=False, kw_only=True)
    # Unlike a family, it has no optional parameter and no hypothesis.
    defaults: ClassVar[Mapping[str, Node]] = {}
    given: ClassVar[tuple[Node, ...]] = ()


# The domains that the kernel has rules for.
NUMBERS_ALONE = Domain("numbers", least_size=1)
ANY_MATRIX, ANY_ORDER = Domain("any-matrix"), Domain("any-order")
DOMAINS = {x.name: x for x in (NUMBERS_ALONE, ANY_MATRIX, ANY_ORDER)}


class SubsetName(NamedTuple):
    """A name for every subset, every partition, or the algorithms `a` that meet `condition`."""

    name: str
    condition: Node | None = None
    is_partition: bool = False


@dataclass(frozen=True, kw_only=True)
class Statement:
    """The relation is defined and true under each method, wherever the hypotheses hold.

    The integers are L, then l if it `has_split`, the `parameters` and the `indices`. Besides these,
    `k`, `eps`, the subsets and the calls of the `others`, a formula names only the `quantities`,
    which are ours. Each of them has all its arguments, as in Q(eps). Abbreviations are written out.
    """

    family: FamilyDefinition | Domain
    methods: tuple[str, ...]
    has_split: bool
    # Those that vary. The other optional ones keep their default, and no formula names them.
    parameters: tuple[str, ...]
    indices: tuple[str, ...]
    subsets: tuple[SubsetName, ...]
    # Those that a formula calls.
    others: tuple[OtherFamily, ...] = ()
    eps: Thresholds
    quantities: tuple[str, ...]
    # The hypotheses that the format and the family imply, and then those that the claim states,
    # with those of its other families last.
    ranges: tuple[Node, ...]
    stated: tuple[Node, ...]
    formula: Node
    # Whether the values of the relation and the stated hypotheses depend on these.
    uses_split: bool
    uses_method: bool

    @property
    def given(self) -> tuple[Node, ...]:
        """All the hypotheses, but for the range of eps."""
        return (*self.ranges, *self.stated)

    @property
    def restrictions(self) -> tuple[Node, ...]:
        """`given`, for whoever takes natural numbers as the parameters anyway."""
        plain = [*map(at_least_zero, self.parameters)]
        return tuple(node for node in self.given if node not in plain)

    @property
    def integers(self) -> tuple[str, ...]:
        return ("L", *(["l"] if self.has_split else []), *self.parameters, *self.indices)

    @property
    def defaults(self) -> dict[str, Node]:
        return {x: value for x, value in self.family.defaults.items() if x not in self.parameters}

    @cached_property
    def names(self) -> frozenset[str]:
        """Those that the claim itself uses."""
        defining = (free_names(x.condition) - {"a"} for x in self.subsets if x.condition)
        return free_names(self.formula).union(*map(free_names, self.stated), *defining)

    @cached_property
    def uses_eps(self) -> bool:
        return any("eps" in free_names(node) for node in (self.formula, *self.stated))

    @cached_property
    def evaluable(self) -> "Statement":
        """The same with sums over the outcomes, and with an index for a free X."""
        if SPELLED_OUT.isdisjoint(self.quantities):
            return self
        spelled = partial(over_outcomes, quantities={*self.quantities})
        formula, *stated = map(spelled, (self.formula, *self.stated))
        free = [OUTCOME] * any(OUTCOME in free_names(x) for x in (formula, *stated))
        ends = (at_least_zero(OUTCOME), Compare((Name(OUTCOME), Name(OUTCOMES)), ("<",)))
        return replace(
            self,
            indices=(*self.indices, *free),
            subsets=tuple(
                x._replace(condition=x.condition and spelled(x.condition)) for x in self.subsets
            ),
            quantities=(*(x for x in self.quantities if x not in SPELLED_OUT), *HIDDEN),
            ranges=(*self.ranges, *ends * len(free)),
            stated=tuple(stated),
            formula=formula,
        )

    def is_natural(self, index: str) -> bool:
        return at_least_zero(index) in self.ranges

    def stops_at_size(self, index: str) -> bool:
        return index in self.indices and at_most_size(index) in self.ranges


def at_least_zero(name: str) -> Node:
    return Compare((Name(name), ZERO), (">=",))


def at_most_size(name: str) -> Node:
    return Compare((Name(name), Name("L")), ("<=",))
