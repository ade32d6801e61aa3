"""One probe: an exact test of a claim at one parameter point or case, within a budget of work."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from random import Random

from gmpy2 import mpq

from combexact.catalog.claims import Part
from combexact.catalog.quantity import Beyond
from combexact.catalog.universes.universe import Universe
from combexact.errors import TooLarge, Undecided, Undefined
from combexact.exact.rational import Exact
from combexact.sampling.ranges import Limits
from combexact.syntax.values import Scope
from combexact.theory.statement import Thresholds
from combexact.verification.cases import Case, member
from combexact.verification.checking import Findings, settings
from combexact.verification.observation import Observation
from combexact.verification.parameter_points import Drawing, ParameterPoint
from combexact.verification.points import Point, Prepared, prepared
from combexact.verification.thresholds import Outcome
from combexact.verification.work import Meter, MeteredObservation, Spent, formula_work

_SAMPLED_THRESHOLDS = 6
# What makes a probe give up. A formula without a value is not among them: that is a finding.
OUT_OF_REACH = (Spent, TooLarge, RecursionError, Undefined, Undecided)


class Prober:
    """`parts` share a family, and come with their places in the claim."""

    def __init__(self, parts: dict[int, Part], free: Sequence[str], found: Findings) -> None:
        self.found, self.free = found, free
        self.family = next(iter(parts.values())).family
        self.parts = [(number, part, prepared(part)) for number, part in parts.items()]
        self.drawings = [Drawing(part, free) for part in parts.values()]
        # A point that is tried again counts once.
        self._tried: set[object] = set()
        self._is_drawn = isinstance(self.family, Universe)

    def fails_at(self, drawn: ParameterPoint, meter: Meter, sizes: Sequence[int] = ()) -> bool:
        """Test the case at this parameter point, with its train size and with these others."""
        before, values = self.found.failure, {x: drawn.values[x] for x in ("L", *self.free)}
        try:
            if isinstance(self.family, Universe):
                meter.spend(15 * values["L"] + 5 * drawn.width)
                draw = drawn.extreme or partial(self.family.draw, Random(drawn.seed), drawn.width)
                subject = draw(**values)
                if self.family.kinds and not subject:
                    return False
                case = Case(values, subject)
            else:
                case = member(self.family, values)
            own = [drawn.values["l"]] if "l" in drawn.values else []
            self._check(case, meter, [*dict.fromkeys([*own, *sizes])], drawn)
        except OUT_OF_REACH:
            meter.fell_short = True
        return self.found.failure is not before

    def fails_in(self, case: Case, meter: Meter) -> bool:
        """Try every point of the case for every eps, or raise one of `OUT_OF_REACH`."""
        before = self.found.failure
        self._check(case, meter, range(1, case.parameters["L"]), None)
        return self.found.failure is not before

    def _check(
        self, case: Case, meter: Meter, sizes: Sequence[int], drawn: ParameterPoint | None
    ) -> None:
        meter.pay_for_listing(case.subject)
        if case.is_empty:
            return
        L, random = case.parameters["L"], Random(drawn.seed) if drawn else None
        observation = MeteredObservation(case.subject, L, 0, "pessimistic", meter)
        for place, (number, part, ready) in enumerate(self.parts):
            methods = random.sample(part.methods, len(part.methods)) if random else part.methods
            order = partial(self.drawings[place].indices, drawn) if drawn else None
            # The first parts must leave some work for the others.
            floor = meter.left * (len(self.parts) - place - 1) // len(self.parts) if drawn else 0
            for known, method in settings(part, case, sizes, methods):
                seen = observation.at(known.get("l", 0), method)
                with suppress(*[Spent] * bool(drawn)):
                    for values in ready.values(known, seen, Limits(), order):
                        point = Point(part, case, values, method)
                        if self._is_false(number, ready, point, seen, meter, drawn):
                            return
                        if meter.left < floor:
                            break
                if meter.left < floor:
                    meter.fell_short = True
                    break
        observation.forget()

    def _is_false(
        self,
        number: int,
        ready: Prepared,
        point: Point,
        seen: Observation,
        meter: Meter,
        drawn: ParameterPoint | None,
    ) -> bool:
        meter.spend(10 + 10 * len(ready.relation.fixed))
        try:
            outcome, is_whole = _outcome(ready, point, seen, meter, drawn)
        except (Undefined, Undecided) as error:
            outcome, is_whole = Outcome(problem=str(error)), True
        if outcome.tried:
            self._tried.add(
                (point.method, self._is_drawn and point.case.subject, *point.values.items())
            )
            self.found.probes = len(self._tried)
        # A stretch of eps that a probe could only sample takes nothing from the smaller sizes.
        if outcome.failure is not None or outcome.every_eps:
            self.found.note(point, outcome)
        elif not drawn:
            raise Spent
        if is_whole and outcome.tried and not outcome.problem and outcome.failure is None:
            self.found.credit(number, ready, point.values, seen)
        return outcome.failure is not None


def _outcome(
    ready: Prepared, point: Point, seen: Observation, meter: Meter, drawn: ParameterPoint | None
) -> tuple[Outcome, bool]:
    """With whether it is for every eps. A probe that cannot afford that takes a few thresholds."""
    relation = ready.relation
    if not relation.admits(point.values, seen):
        return Outcome(), True
    arguments = relation.arguments(point.values, seen)
    scope = {"L": seen.L, **dict(zip(relation.names, arguments, strict=True))}
    interval = relation.thresholds
    work = 10 + formula_work(relation.tree, {**scope, "eps": mpq(interval.low + interval.high, 2)})
    meter.spend(min(work, 100))
    steps = _steps(scope, interval) if relation.uses_eps else []
    whole = work * (2 * max(len(steps), seen.L // 4) + 3 if relation.uses_eps else 1)
    if not (drawn and relation.uses_eps and 2 * whole > meter.left):
        meter.spend(whole)
        outcome = relation.decide(point.values, seen)
        meter.spent += max(0, outcome.work * work // 3 - whole)
        return outcome, True
    outcome = Outcome()
    for tries, eps in enumerate(_sampled(steps, interval, drawn)):
        if (tries and work > meter.left) or outcome.failure or outcome.problem:
            break
        meter.spend(work)
        found = relation.within(arguments, Thresholds(eps, eps, True, True))
        outcome = found if found.tried or found.problem else outcome
    return outcome, False


def _steps(scope: Scope, interval: Thresholds) -> list[Exact]:
    """The last threshold, or nearly, at which a tail has each of its values."""
    tails = (value for value in scope.values() if isinstance(value, Beyond))
    near = mpq(1, 4 * scope["L"] ** 3)
    ends = (
        min(x - near * tail.strict, interval.high - near)
        for tail in tails
        for x in tail.tail.values
    )
    return list(dict.fromkeys(x for x in ends if interval.low < x))


def _sampled(
    steps: Sequence[Exact], interval: Thresholds, drawn: ParameterPoint
) -> Iterator[Exact]:
    random, width = Random(drawn.seed), interval.high - interval.low
    seeded = (
        interval.low + width * mpq(random.randrange(1, 120), 120)
        for _ in range(_SAMPLED_THRESHOLDS)
    )
    ends = [*steps[:1], *steps[-1:], *random.sample(steps, min(len(steps), 3))]
    random.shuffle(ends)
    hint = [
        x for x in [drawn.values.get("eps")] if x is not None and interval.low < x < interval.high
    ]
    return islice(dict.fromkeys([*hint, *ends, *seeded]), _SAMPLED_THRESHOLDS)
