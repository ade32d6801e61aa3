"""Checking a batch of cases. This is the work that runs on every core."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from combexact.catalog.claims import Part
from combexact.errors import TooLarge, Undecided, Undefined
from combexact.model.family import Family
from combexact.sampling.ranges import Limits
from combexact.verification.cases import Case
from combexact.verification.observation import Observation, by_enumeration
from combexact.verification.points import Point, Prepared, Values, lookup, prepared
from combexact.verification.thresholds import Outcome
from combexact.verification.verdict import point_text

# A part's place in its claim, and that of one of its vacuities.
Test = tuple[int, int]

# A claim that was only sampled cannot hold, so the search for its counterexample ends after this.
_MOST_SAMPLING = 60_000


@dataclass
class Findings:
    """`tried` has the parts that some case reached, and `tested` the vacuities that one escaped."""

    claim: int
    cases: int = 0
    tried: set[int] = field(default_factory=set)
    tested: set[Test] = field(default_factory=set)
    limits: Limits = field(default_factory=Limits)
    every_eps: bool = True
    failure: Point | None = None
    problem: str = ""
    # The first point at which the relation has no value.
    undefined: str = ""
    # The work was refused, so nothing later is tried.
    abandoned: bool = False
    # The work spent on points at which some eps were only sampled.
    sampling: int = 0
    # The number of probes, the L that each boundary design reached, and the tests only they met.
    probes: int = 0
    reach: list[int] = field(default_factory=list)
    late: set[Test] = field(default_factory=set)
    # A condition from the claim that no probe could afford to meet.
    missed: str = ""
    # Where a probe failed: the L up to which no case fails.
    cleared: int | None = None

    @property
    def is_final(self) -> bool:
        return self.failure is not None or self.abandoned or self.sampling > _MOST_SAMPLING

    def add(self, later: "Findings") -> None:
        if self.is_final:
            return
        self.cases, self.probes = self.cases + later.cases, self.probes + later.probes
        self.reach += later.reach
        self.cleared, self.missed = later.cleared, self.missed or later.missed
        self.sampling += later.sampling
        self.undefined = self.undefined or later.undefined
        self.late |= later.tested - self.tested if later.probes else set()
        self.tried |= later.tried
        self.tested |= later.tested
        self.limits.add(later.limits)
        self.every_eps &= later.every_eps
        self.failure, self.abandoned = later.failure, later.abandoned
        self.problem = later.problem if later.abandoned else self.problem or later.problem

    def note(self, point: Point, outcome: Outcome) -> None:
        """Keep the failure, or the first problem."""
        shown = {name: value for name, value in point.values.items() if name != "k"}
        if outcome.problem and not self.undefined:
            problem = f"at {point_text(point.shown, point.method)}: {outcome.problem}"
            self.problem = self.problem or problem
            self.undefined = problem * outcome.is_undefined
        if outcome.failure is not None:
            self.failure = point._replace(values={**shown, **outcome.failure})

    def credit(self, number: int, ready: Prepared, value_of: Callable[[str], Any]) -> None:
        """Count a point at which the part holds towards the evidence for it."""
        self.tried.add(number)
        for i, (vacuity, _) in enumerate(ready.vacuities):
            if (number, i) not in self.tested:
                outcome = vacuity.decide(value_of)
                if outcome.failure is not None or (outcome.problem and outcome.every_eps):
                    self.tested.add((number, i))


class Batch(NamedTuple):
    """Cases for some parts of one claim. `numbers` are the parts' places in it."""

    claim: int
    numbers: tuple[int, ...]
    parts: tuple[Part, ...]
    cases: tuple[Case, ...]
    # What earlier batches have settled.
    tested: frozenset[Test] = frozenset()

    def run(self) -> Findings:
        """Try the cases in order, and stop at the first counterexample."""
        found = Findings(self.claim, tested=set(self.tested))
        parts = list(zip(self.numbers, self.parts, map(prepared, self.parts), strict=True))
        for case in self.cases:
            try:
                if not case.is_empty:
                    check_case(case, parts, range(1, case.parameters["L"]), _observer(case), found)
            except (Undefined, Undecided, TooLarge, RecursionError) as error:
                cause = (
                    "the formula is too intricate" if isinstance(error, RecursionError) else error
                )
                problem = f"at {point_text(case.parameters, None)}: {cause}"
                abandoned = not isinstance(error, Undefined | Undecided)
                found.add(Findings(self.claim, problem=problem, abandoned=abandoned))
            if found.is_final:
                break
        return found


# Gives the observation of one case for a train size and a method.
Observer = Callable[[int, str], Observation]


def observer(case: Case, make: Callable[..., Observation], *rest: Any) -> Observer:
    L = case.parameters["L"]
    return lru_cache(maxsize=None)(lambda l, method: make(case.subject, L, l, method, *rest))


def _observer(case: Case) -> Observer:
    values = case.subject.parameters if isinstance(case.subject, Family) else case.parameters
    return _shared_observer(case, tuple(values.items()))


# The claims of one round have the same cases, and measure them once.
@lru_cache(maxsize=2**6)
def _shared_observer(case: Case, values: object) -> Observer:
    return observer(case, Observation, by_enumeration)


def settings(
    part: Part, case: Case, sizes: Iterable[int], methods: Sequence[str]
) -> Iterator[tuple[Values, str | None]]:
    """The case's values with each train size, and each method, as far as the part has them."""
    L = case.parameters["L"]
    for size in ({"l": l, "k": L - l} for l in sizes) if part.statement.uses_split else [{}]:
        values = {"L": L, **size, **case.parameters}
        for method in methods if part.statement.uses_method else [None]:
            yield values, method


def check_case(
    case: Case,
    parts: list[tuple[int, Part, Prepared]],
    sizes: Iterable[int],
    observe: Observer,
    found: Findings,
) -> None:
    counted: set[object] = set()
    try:
        for number, part, ready in parts:
            for known, method in settings(part, case, sizes, part.methods):
                seen = observe(known.get("l", 0), method or "pessimistic")
                for values in ready.values(known, seen, found.limits):
                    outcome = ready.relation.decide(value_of := lookup(values, seen))
                    if outcome.tried:
                        counted.add((method, *values.items()))
                    if outcome.problem or outcome.failure is not None:
                        found.every_eps &= outcome.every_eps
                        found.sampling += outcome.work * (not outcome.every_eps)
                        found.note(Point(part, case, values, method), outcome)
                        if found.is_final:
                            return
                    elif outcome.tried:
                        found.credit(number, ready, value_of)
    finally:
        found.cases += len(counted)
