"""How much time and memory an exact count may take."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from math import inf
from time import monotonic
from typing import NamedTuple

from combexact.budget import Deadline, tick
from combexact.errors import InputError, TooLarge
from combexact.exact.rational import NumberLike, decimal, exact

_UNITS = {
    letter + suffix: base**power
    for power, letter in enumerate("kmgt", start=1)
    for suffix, base in (("", 1024), ("ib", 1024), ("b", 1000))
}
_LARGEST, _ENDLESS = 2**62, 10**305
GIVES = {"enclose": "guaranteed bounds", "sample": "an estimate"}


class OutOfReach(TooLarge):
    """The work does not fit the budget. `reason` says why, and `offers` names engines to try.

    `encloses` forecasts whether `enclose` fits. That takes a trial, so it is asked only on demand.
    """

    def __init__(
        self,
        reason: str,
        offers: tuple[str, ...] = ("sample",),
        encloses: Callable[[], bool] = lambda: False,
    ) -> None:
        super().__init__(reason)
        self.reason, self._offers, self._encloses = reason, offers, encloses

    @cached_property
    def offers(self) -> tuple[str, ...]:
        return ("enclose",) * self._encloses() + self._offers

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return OutOfReach, (self.reason, self.offers)

    def __str__(self) -> str:
        asks = [f", or ask the {name} engine for {GIVES[name]}" for name in self.offers]
        return f"{self.reason}; raise the budget{''.join(asks)}"


def reason_of(refusal: Exception) -> str:
    """Its words without the advice on other engines."""
    return refusal.reason if isinstance(refusal, OutOfReach) else str(refusal)


class Cost(NamedTuple):
    """A forecast from operation counts: seconds on the clock of a typical machine, and bytes."""

    seconds: float
    memory: float


def seconds_for(steps: int, seconds_each: float) -> float:
    """The time of a number of steps that may be beyond the range of floats."""
    return int(steps) * seconds_each if steps < _ENDLESS else inf


@dataclass(frozen=True, init=False)
class Budget:
    """Seconds on the clock, and memory as a number of bytes or as text with a unit.

    >>> print(Budget(seconds=30, memory="500 MiB"))
    30 s and 500 MiB
    """

    seconds: float
    memory: int

    def __init__(self, seconds: NumberLike = 600, memory: NumberLike = "4 GiB") -> None:
        time, size = exact(seconds), _bytes(memory)
        if time <= 0 or size <= 0:
            raise InputError(f"a budget must be positive; got {seconds} seconds, memory {memory}")
        object.__setattr__(self, "seconds", float(min(time, exact(_LARGEST))))
        object.__setattr__(self, "memory", min(size, _LARGEST))

    def __str__(self) -> str:
        return f"{self.seconds:g} s and {size_text(self.memory)}"

    def holding(
        self, work: str = "the formulas cannot be evaluated"
    ) -> AbstractContextManager[None]:
        return Clock(self).holding(work)


def require(budget: Budget, engine: str, cost: Cost) -> None:
    """Refuse work that the budget cannot cover."""
    if cost.seconds == inf:
        raise OutOfReach(f"{engine} would need more than 1e+290 s")
    if cost.seconds > budget.seconds:
        need, allowed = f"{decimal(exact(cost.seconds), 2)} s", f"{budget.seconds:g} s"
    elif cost.memory > budget.memory:
        need, allowed = size_text(int(cost.memory)), size_text(budget.memory)
    else:
        return
    raise OutOfReach(f"{engine} would need about {need}, and the budget is {allowed}")


def read_budget(budget: object) -> Budget:
    if not isinstance(budget, Budget | None):
        raise InputError(f"budget must be a Budget, such as Budget(seconds=60); got {budget!r}")
    return budget or Budget()


class Clock(Deadline):
    """A budget that is being spent, from the moment when the clock is made."""

    def __init__(self, budget: Budget) -> None:
        super().__init__(budget.seconds, clock=monotonic)
        self.budget = budget

    @contextmanager
    def holding(self, work: str) -> Iterator[None]:
        """Hold a block of work, which no other engine would spare, to the seconds that are left."""
        refusal = TooLarge(f"{work} within {self.seconds:g} s; raise the budget with --max-seconds")
        with Deadline(self.remaining, refusal, monotonic):
            yield

    def check(self, needed: float = 0) -> None:
        """Refuse to go on with work that needs this many more seconds."""
        tick()
        if self.remaining < needed:
            raise OutOfReach(f"the count cannot finish within {self.seconds:g} s")


def size_text(size: int) -> str:
    """A number of bytes, rounded for reading.

    >>> size_text(3 << 29)
    '1.5 GiB'
    """
    power = min(max(size.bit_length() - 1, 0) // 10, 4)
    return f"{decimal(exact(size) / 1024**power, 4)} {('bytes', 'KiB', 'MiB', 'GiB', 'TiB')[power]}"


def _bytes(memory: NumberLike) -> int:
    if not isinstance(memory, str):
        return int(exact(memory))
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+) *([a-z]+)", memory.strip().lower())
    if not match or match[2] not in _UNITS:
        raise InputError(f"cannot read {memory!r} as memory; give a unit, as in 500MiB or 8GiB")
    return int(exact(match[1]) * _UNITS[match[2]])
