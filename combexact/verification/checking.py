"""Checking a batch of cases. This is the work that runs on every core."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from combexact.catalog.claims import Part
from combexact.errors import TooLarge, Undecided, Undefined
from combexact.sampling.ranges import Limits
from combexact.verification.cases import Case
from combexact.verification.observation import Observation, by_enumeration
from combexact.verification.points import Point, Prepared, prepared
from combexact.verification.relation import Values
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

    def credit(self, number: int, ready: Prepared, values: Values, seen: Observation) -> bool:
        """Count a point at which the part holds as evidence, and tell if that is now complete."""
        self.tried.add(number)
        for i, (vacuity, _) in enumerate(ready.vacuities):
            if (number, i) not in self.tested:
                outcome = vacuity.decide(values, seen)
                if outcome.failure is not None or (outcome.problem and outcome.every_eps):
                    self.tested.add((number, i))
        return all((number, i) in self.tested for i in range(len(ready.vacuities)))


class Batch(NamedTuple):
    """Cases for some parts of one claim. `numbers` are the parts' places in it."""

    claim: int
    numbers: tuple[int, ...]
    parts: tuple[Part, ...]
    cases: tuple[Case, ...]
    # What earlier batches have settled.
    tested: frozenset[Test] = frozenset()


def run_abreast(batches: Sequence[Batch]) -> list[Findings]:
    """Try each batch's cases in order, up to its first counterexample.

    Claims about one family mostly have the same cases, and then measure each of them once.
    """
    findings = [Findings(batch.claim, tested=set(batch.tested)) for batch in batches]
    parts = [[*zip(x.numbers, x.parts, map(prepared, x.parts), strict=True)] for x in batches]
    for abreast in zip_longest(*(batch.cases for batch in batches)):
        observed: list[tuple[Case, Observation]] = []
        for case, own, found in zip(abreast, parts, findings, strict=True):
            if case is None or found.is_final:
                continue
            L = case.parameters["L"]
            try:
                if not observed or case != observed[-1][0]:
                    if case.is_empty:
                        continue
                    seen = Observation(case.subject, L, 0, "pessimistic", by_enumeration)
                    observed.append((case, seen))
                check_case(case, own, range(1, L), observed[-1][1], found)
            except (Undefined, Undecided, TooLarge, RecursionError) as error:
                is_deep = isinstance(error, RecursionError)
                cause = "the formula is too intricate" if is_deep else error
                problem = f"at {point_text(case.parameters, None)}: {cause}"
                abandoned = not isinstance(error, Undefined | Undecided)
                found.add(Findings(found.claim, problem=problem, abandoned=abandoned))
        for _, seen in observed:
            seen.forget()
    return findings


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
    observation: Observation,
    found: Findings,
) -> None:
    # A point that several parts have counts once.
    counted: set[object] = set()
    try:
        for number, part, ready in parts:
            decide, is_credited = ready.relation.decide, False
            for known, method in settings(part, case, sizes, part.methods):
                seen = observation.at(known.get("l", 0), method)
                for values in ready.values(known, seen, found.limits):
                    outcome = decide(values, seen)
                    if outcome.tried:
                        counted.add((method, *values, *values.values()))
                    if outcome.problem or outcome.failure is not None:
                        found.every_eps &= outcome.every_eps
                        found.sampling += outcome.work * (not outcome.every_eps)
                        found.note(Point(part, case, values, method), outcome)
                        if found.is_final:
                            return
                    elif outcome.tried and not is_credited:
                        is_credited = found.credit(number, ready, values, seen)
    finally:
        found.cases += len(counted)
