"""The best laws that fit a budget: exact, or else enclosed, or else estimated."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from combexact.engines.budget import Budget, OutOfReach, reason_of
from combexact.engines.sample import SAMPLES, Estimate
from combexact.engines.select import AnyLaw, law
from combexact.errors import TooLarge
from combexact.exact.rational import NumberLike, Rational, rational
from combexact.model.enclosed import WIDTH, EnclosedLaw, Enclosure
from combexact.model.family import Family
from combexact.model.law import Law
from combexact.model.matrix import ErrorMatrix

Answer = Rational | Enclosure | Estimate


class Way(NamedTuple):
    engine: str
    width: NumberLike = WIDTH


_EXACT, _NARROW, _LOOSE = Way("auto"), Way("enclose", "1e-6"), Way("enclose", "1e-4")
_FEWEST_DRAWS = 2000
_SLOWDOWN_STEP = 10


class Laws(dict[int, AnyLaw]):
    """A matrix's laws by train size, each found when it is first asked for.

    The `first` gets half of the time, and about `others` more share the rest. A way that has been
    refused is not tried again, since each refusal takes time.
    """

    def __init__(
        self, matrix: ErrorMatrix, method: str, first: int, others: int, budget: Budget, seed: int
    ) -> None:
        self.matrix, self.method, self.budget, self.seed = matrix, method, budget, seed
        self._seconds, self._ways = budget.seconds / 2, [_EXACT, _NARROW, _LOOSE]
        self._ways_at: dict[int, Sequence[Way]] = {}
        self._slowdown = 1
        self.__missing__(first)
        self._seconds /= others
        self.resume_near(first)

    def resume_near(self, l: int) -> None:
        """Go on with the ways that were left at this size."""
        self._ways = [way for way in self._ways_at[l] if way != _NARROW]

    def __missing__(self, l: int) -> AnyLaw:
        self[l], self._ways_at[l] = self._best(l), list(self._ways)
        return self[l]

    def _best(self, l: int) -> AnyLaw:
        share = Budget(self._seconds, self.budget.memory)
        while self._ways:
            engine, width = self._ways[0]
            with suppress(TooLarge):
                found = law(self.matrix, l, self.method, engine, budget=share, width=width)
                # A law by formulas works out its table only when asked, and may be refused then.
                if isinstance(found, Law):
                    found.outcomes()
                return found
            del self._ways[0]
        return self._estimate(l)

    def _estimate(self, l: int) -> AnyLaw:
        """As many draws as the share of time allows, and fewer once the machine proves slower."""
        from combexact.engines.drawing import draws_within

        while True:
            samples = min(draws_within(self.matrix, self._seconds), SAMPLES) // self._slowdown
            is_last = samples <= _FEWEST_DRAWS
            # The fewest draws are worth having even if they come late.
            budget = Budget(memory=self.budget.memory) if is_last else self.budget
            sampled = partial(law, engine="sample", budget=budget, seed=self.seed)
            try:
                return sampled(self.matrix, l, self.method, samples=max(samples, _FEWEST_DRAWS))
            except OutOfReach as refusal:
                if is_last:
                    raise OutOfReach(f"not even an estimate fits: {refusal.reason}", ()) from None
                self._slowdown *= _SLOWDOWN_STEP


def enclosed(
    source: ErrorMatrix | Family, l: int, method: str, budget: Budget | None
) -> EnclosedLaw | None:
    """In place of an exact law that does not fit: the narrower of two enclosures, if one does."""
    for way in _NARROW, _LOOSE:
        with suppress(TooLarge):
            return law(source, l, method, engine="enclose", budget=budget, width=way.width)
    return None


def exact_or_enclosed(
    source: ErrorMatrix | Family, l: int, method: str, *, budget: Budget
) -> Law | EnclosedLaw:
    try:
        return law(source, l, method, budget=budget)
    except TooLarge as refusal:
        if near := enclosed(source, l, method, budget):
            return near
        raise TooLarge(f"{reason_of(refusal)}; no enclosure fits either") from None


def kind_of(found: AnyLaw) -> str:
    return {"enclose": "enclosed", "sample": "estimated"}.get(found.engine, "exact")


def ends(answer: Answer) -> tuple[Rational, Rational, Rational]:
    """The answer's low end, value and high end."""
    if isinstance(answer, Rational):
        return answer, answer, answer
    return rational(answer.low), answer.value, rational(answer.high)
